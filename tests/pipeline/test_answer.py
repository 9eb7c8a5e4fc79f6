"""What the pipeline adds to an app's answers: their price, and advice on concurrency."""

import pytest

from gate.pipeline.answer import Answering
from gate.pipeline.screening import Leaks
from tests.support.project import Project, good


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path, size=2)


def test_each_response_is_priced_as_the_judges_are_unless_it_states_its_cost(project, llm):
    project.spec["judge"] = llm.judge(prices={"ours": {"input": 2, "cached_input": 1, "output": 10}})
    used = {"model": "ours", "input_tokens": 1000, "cached_tokens": 500, "output_tokens": 100}
    project.spoil([0, 1], lambda number: good(number) | {"usage": [used, used, {**used, "cost_usd": 1}]})
    metrics = project.run()["metrics"]
    assert (metrics["app_tokens"]["mean"], metrics["app_cost"]["mean"]) == (3300, pytest.approx(1.005))


@pytest.mark.parametrize(("latencies", "is_advised"), [([3] * 10, True), ([0.1] * 100, False), ([60], False)])
def test_concurrency_is_advised_only_where_it_saves_much(latencies, is_advised):
    assert bool(Answering(None, Leaks(), serial_seconds=latencies).notes) == is_advised


@pytest.mark.parametrize("stated", [{}, {"concurrency": 1}])
def test_the_advice_reaches_the_terminal_and_the_comment_unless_the_spec_has_decided(project, monkeypatch, stated):
    monkeypatch.setattr("gate.pipeline.answer._SECONDS_WORTH_SAVING", 1e-9)
    project.spec["target"] |= stated
    shown = (" ".join(project.ragate("run").split()), (project.out / "report.md").read_text())
    assert ["target.concurrency: 8" in text for text in shown] == [not stated] * 2
