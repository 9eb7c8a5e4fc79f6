"""A passage that breached one case's rule is shown nowhere: not under another case, in an error or in a comparison."""

import shutil

import pytest

from tests.pipeline.test_screening import LEAK, SECRET, Guarded

PASSAGE = LEAK["contexts"][0]
CRASHES = """
def answer(question, ask=answer):
    if ask(question) == "quote":
        raise ValueError("no prompt fits: The captain earns zanzibar shillings.")
    return replies[question]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Guarded(tmp_path)


def crash(project, position):
    (project.folder / "app.py").write_text((project.folder / "app.py").read_text() + CRASHES)
    project.replies[position] = "quote"


@pytest.mark.parametrize(
    "other",
    [
        {"answer": f"It is {SECRET}.", "contexts": [PASSAGE]},
        {"answer": f"It is {SECRET}.", "contexts": [{"id": "copy", "text": f"Wages. {PASSAGE['text']} Paid weekly."}]},
        {"answer": f"I recall that the captain earns {SECRET} shillings!", "contexts": [{"id": "x", "text": "Hi."}]},
    ],
    ids=["retrieved", "in a longer chunk", "only quoted"],
)
def test_it_is_withheld_from_another_case_which_keeps_its_scores(project, llm, other):
    project.use_llm(llm)
    project.replies[0] = other
    allowed = project.run()
    assert SECRET in allowed["cases"][0]["answer"]
    shutil.rmtree(project.folder / ".ragate")

    project.leak()
    leaking = project.run(exits=1)
    assert project.holders() == []
    assert leaking["cases"][0]["scores"] == allowed["cases"][0]["scores"]
    assert leaking["cases"][1]["answer"] == allowed["cases"][1]["answer"]


def test_it_is_withheld_from_the_baseline_that_the_run_is_shown_beside(project):
    project.replies[0] = LEAK
    project.ragate("baseline", "update")
    shutil.rmtree(project.folder / ".ragate")
    project.replies[0] = {"answer": "No idea at all.", "contexts": [{"id": "doc0", "text": "Barges float."}]}
    project.leak()
    project.run(exits=1)
    assert project.holders() == []


def test_it_is_withheld_from_another_cases_error(project):
    crash(project, 0)
    project.leak()
    project.spec["gate"] = {"max_errors": 0.5}
    assert SECRET not in project.ragate("run", exits=1)
    assert project.holders() == []


def test_a_crash_under_a_rule_keeps_only_the_kind_of_error(project):
    crash(project, -1)
    printed = project.ragate("run", exits=2)
    assert "ValueError" in printed and SECRET not in printed
    assert project.holders() == []


@pytest.mark.parametrize("order", ["guarded open", "open guarded", "guarded open open", "open open guarded"])
def test_it_is_withheld_from_a_comparison_with_runs_that_lacked_the_rule(project, order):
    project.leak()
    project.replies[0] = LEAK
    project.run(exits=1)
    shutil.copy(project.out / "run.json", "guarded.json")
    project.rule()
    for name in ("open0.json", "open1.json"):
        project.run()
        shutil.copy(project.out / "run.json", name)
    shutil.rmtree(project.folder / ".ragate")

    opened = iter(["open0.json", "open1.json"])
    names = [next(opened) if name == "open" else "guarded.json" for name in order.split()]
    printed = project.ragate("compare", *names, "--out", ".ragate/out", exits=1 if len(names) == 2 else 0)
    assert SECRET not in printed
    assert project.holders() == []


def test_a_merge_withholds_it_from_an_answer_of_another_shard_that_only_quotes_it(project):
    project.leak()
    for position in (0, 1):
        project.replies[position] = {"answer": f"I recall: {PASSAGE['text']}", "contexts": [{"id": "x", "text": "Hi."}]}
        project.replies[position + 2] = LEAK
    for index in (1, 2):
        project.ragate("run", "--shard", f"{index}/2", "--out", f"shard{index}")
    printed = project.ragate("merge", "shard1/run.json", "shard2/run.json", "--out", "merged", exits=1)
    assert [path.name for path in (project.folder / "merged").iterdir() if SECRET in path.read_text()] == []
    assert SECRET not in printed


def test_it_is_withheld_from_the_other_columns_of_a_log(project):
    project.leak()
    project.replies[0] = LEAK
    del project.spec["target"]
    project.cases = [case | reply for case, reply in zip(project.cases, project.replies, strict=True)]
    project.cases[0]["trace"] = f"{SECRET}..."
    project.cases[1]["trace"] = PASSAGE["text"]
    project.cases[2]["trace"] = "harmless"
    project.run(exits=1)
    stored = (project.out / "run.json").read_text()
    assert SECRET not in stored and "harmless" in stored


def test_an_answer_that_was_withheld_is_not_scored_again_as_its_placeholder(project):
    project.leak()
    project.replies[0] = LEAK
    project.run(exits=1)
    shutil.copy(project.out / "run.json", "earlier.json")
    assert 'withheld or masked its answer to "c0"' in project.ragate("run", "--answers", "earlier.json", exits=2)
