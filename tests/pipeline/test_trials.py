"""`trials: auto`, through the command line: who is asked how often, and what is stored."""

import json
from collections import Counter

import pytest

from gate.storage.runfile import read_run
from tests.pipeline.test_shards import essence, run_shards
from tests.support.project import codes, good, invented


def chatty(number):
    """The right answer, in other words each time."""
    return [good(number) | {"answer": good(number)["answer"] + "!" * times} for times in range(4)]


def asked_again(project):
    times = Counter(project.asked())
    return {case["id"]: times[case["question"]] - 1 for case in project.cases if times[case["question"]] > 1}


def test_an_app_that_does_not_vary_pays_for_a_probe_once_and_stores_no_repeats(project):
    project.ragate("baseline", "update")
    assert sum(asked_again(project).values()) == 3
    project.ragate("baseline", "update")
    assert asked_again(project) == {}
    assert not any(entry.repeats or entry.reruns for entry in read_run(project.baseline_path).cases)

    project.spoil([4], invented)
    assert codes(project.run())[0] == "confirmed_breaks"
    assert asked_again(project) == {"c4": 2}


@pytest.mark.parametrize("store_text", [True, False])
def test_an_app_that_varies_is_confirmed_alike_whole_and_in_shards(project, store_text):
    project.spec |= {"store_text": store_text, "limits": {"token_f1": {"max_drop": 0.5}}}
    project.spoil(range(12), chatty)
    project.replies[0] = [good(0), invented(0), good(0)]
    project.ragate("baseline", "update")
    assert set(asked_again(project).values()) == {3}
    project.ragate("baseline", "update")
    assert asked_again(project) == {}

    project.spoil([0, 1, 2], invented)
    project.replies[3] = [invented(3), invented(3), good(3)]
    whole = project.run()
    assert asked_again(project) == {"c1": 5, "c2": 5, "c3": 2}
    assert whole["reasons"][0]["text"].startswith("2 questions broke (c1 and c2), also when asked again.")
    project.ragate("merge", *run_shards(project, 2))
    assert essence(project.result()) == essence(whole)


def test_recorded_answers_are_never_asked_for_again(project, llm):
    project.use_llm(llm)
    project.spec["metrics"] = ["faithfulness"]
    del project.spec["target"]
    project.cases = [case | good(number) for number, case in enumerate(project.cases)]
    project.ragate("baseline", "update")
    project.cases[0] |= invented(0)
    assert codes(project.run())[0] == "confirmed_breaks"
    assert len(llm.chats) == 13


def test_a_budget_that_covers_one_trial_still_records_a_baseline(project, llm):
    project.use_llm(llm, model="priced", prices={"priced": {"input": 1000, "output": 0}})
    project.spec["metrics"] = ["faithfulness"]
    project.spoil(range(12), chatty)
    project.spec["budget_usd"] = budget = 3 * project.run()["usage"]["cost_usd"]
    project.ragate("baseline", "update", "--no-cache")

    baseline = json.loads(project.baseline_path.read_text())
    assert baseline["usage"]["cost_usd"] <= budget
    assert any("budget_usd ran out during the reruns" in note for note in baseline["notes"])


def test_the_estimate_says_what_reruns_may_add(project):
    assert "a first baseline takes 4 full runs" in project.ragate("validate")
