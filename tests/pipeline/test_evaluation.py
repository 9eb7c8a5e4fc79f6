"""Whole runs: what is asked of the app and the judge, and what is not."""

import json
import shutil
from collections import Counter

import pytest

from gate.metrics import ON_BY_DEFAULT
from gate.verdict import probe_size
from tests.support.git import Clone
from tests.support.llm_server import error
from tests.support.project import codes, good, invented, misretrieved


def kinds(llm):
    counts = Counter(call.kind for call in llm.chats)
    llm.calls.clear()
    return counts


def test_nine_metrics_cost_four_requests_a_case(project, llm):
    project.use_llm(llm)
    result = project.run()
    assert list(result["metrics"]) == [*ON_BY_DEFAULT, "answered"]
    assert result["usage"]["requests"] == len(llm.calls)
    assert kinds(llm) == dict.fromkeys(["retrieval", "grounding", "reference", "reverse"], 12)


def test_on_a_bare_runner_the_baseline_is_the_cache(project, llm):
    project.use_llm(llm)
    project.ragate("baseline", "update")
    shutil.rmtree(project.folder / ".ragate")
    llm.calls.clear()
    result = project.run()
    assert llm.calls == []
    assert len(project.asked()) == 12
    assert (result["verdict"], result["usage"]["saved_requests"]) == ("pass", 48)
    assert {metric["delta"] for metric in result["metrics"].values()} == {0}


def test_changed_answers_cost_their_own_requests_and_none_for_retrieval(project, llm):
    project.use_llm(llm)
    project.spec["gate"] = {"trials": 1}
    project.ragate("baseline", "update")
    llm.calls.clear()
    project.spoil([3], invented)
    project.run()
    assert kinds(llm) == {"grounding": 1, "reference": 1, "reverse": 1}


def test_the_local_cache_serves_a_run_without_a_baseline_unless_told_not_to(project, llm):
    project.use_llm(llm)
    project.run()
    llm.calls.clear()
    project.run()
    assert kinds(llm).total() == 0
    project.run("--no-cache")
    assert kinds(llm).total() == 48


def test_one_request_serves_every_case_that_needs_it(project, llm):
    project.use_llm(llm)
    project.spec["metrics"] = ["faithfulness"]
    project.cases = [project.cases[0] | {"id": f"twin{number}"} for number in range(12)]
    assert project.run()["metrics"]["faithfulness"]["scored"] == 12
    assert kinds(llm) == {"grounding": 1}


def test_a_failure_to_judge_is_null_with_its_reason_and_is_not_cached(project, llm):
    project.use_llm(llm)
    llm.script = lambda call: error(400, "no barges") if call.kind == "retrieval" and "barge7" in call.prompt else None
    result = project.run()
    assert result["cases"][7]["scores"]["context_recall"] is None
    assert "no barges" in result["cases"][7]["errors"]["context_recall"]
    assert (result["metrics"]["context_recall"]["mean"], result["metrics"]["context_recall"]["errors"]) == (1, 1)
    llm.calls.clear()
    llm.script = lambda call: None
    assert project.run()["metrics"]["context_recall"]["errors"] == 0
    assert kinds(llm) == {"retrieval": 1}


def test_too_many_crashes_are_an_error_and_never_a_baseline(project):
    project.spoil([1, 2], lambda number: "crash")
    result = project.run(exits=2)
    assert result["verdict"] == "error"
    assert "the index is gone" in result["cases"][1]["error"]
    project.ragate("baseline", "update", exits=2)
    project.ragate("baseline", "update", "--from", project.out / "run.json", exits=2)
    assert not project.baseline_path.exists()


@pytest.mark.parametrize(("how", "cause"), [(misretrieved, "retrieval"), (invented, "generation")])
def test_a_regression_fails_with_its_cause(project, llm, how, cause):
    project.use_llm(llm)
    project.ragate("baseline", "update")
    project.spoil(range(8), how)
    result = project.run(exits=1)
    assert (result["verdict"], result["cause"]) == ("fail", cause)
    assert project.run("--accept")["accepted"]


def test_main_records_every_trial_each_judged_afresh_and_a_clean_pr_stops_after_one(project, llm):
    project.use_llm(llm)
    project.spec |= {"metrics": ["faithfulness"], "gate": {"trials": 3}}
    project.ragate("baseline", "update")
    assert (len(project.asked()), kinds(llm)) == (36, {"grounding": 36})
    assert project.run()["trials"] == 1
    assert (len(project.asked()), kinds(llm)) == (12, {})
    project.spoil(range(8), invented)
    assert project.run(exits=1)["trials"] == 3


@pytest.mark.parametrize(("replies", "exits"), [([invented(0)], 1), ([invented(0), good(0)], 0)])
def test_a_critical_break_counts_only_when_reruns_confirm_it(project, replies, exits):
    project.cases[0]["critical"] = True
    project.ragate("baseline", "update")
    project.replies[0] = replies
    result = project.run(exits=exits)
    assert ("flaky" in codes(result), result["cases"][0]["change"] is None) == (not exits, not exits)
    assert [question for question, times in Counter(project.asked()).items() if times > 1] == [
        project.cases[0]["question"]
    ]


def test_stored_answers_are_judged_again_without_the_app(project):
    project.spoil([0], invented)
    project.run()
    project.spec |= {"metrics": ["exact_match"], "target": {"python": "gone:answer"}}
    result = project.run("--answers", project.out / "run.json")
    assert result["metrics"]["exact_match"]["mean"] == pytest.approx(11 / 12)
    project.cases[4]["question"] = "Another question?"
    assert 'did not answer the case "c4"' in project.ragate("run", "--answers", "last", exits=2)


def test_a_secret_in_an_answer_reaches_neither_the_judge_nor_a_file(project, llm, monkeypatch):
    monkeypatch.setenv("SEARCH_TOKEN", "tok-31415926535")
    project.use_llm(llm)
    project.replies[0] = {"answer": "Use tok-31415926535.", "contexts": ["The token is tok-31415926535."]}
    assert project.run()["cases"][0]["answer"] == "Use ***."
    assert not any("31415926535" in json.dumps(call.body) for call in llm.calls)
    assert not any(b"31415926535" in file.read_bytes() for file in project.out.iterdir())


def test_a_required_variable_whose_value_the_dataset_holds_is_not_masked(project, monkeypatch):
    monkeypatch.setenv("INDEX", "handbook")
    project.spec["target"]["requires_env"] = ["INDEX"]
    project.cases[0]["relevant_ids"] = ["handbook/barges"]
    project.replies[0]["contexts"][0]["id"] = "handbook/barges"
    assert project.run()["metrics"]["mrr"]["mean"] == 1


def test_cases_that_lose_their_contexts_retrieved_nothing(project):
    project.ragate("baseline", "update")
    project.spoil(range(5), lambda number: good(number)["answer"])
    result = project.run(exits=1)
    assert (result["metrics"]["mrr"]["broken"], result["cause"]) == (5, "retrieval")


def test_stored_answers_keep_the_commit_of_the_app_that_gave_them(project):
    clone = Clone.create(project.folder)
    first = clone.commit()
    project.run()
    clone.commit()
    assert project.run("--answers", "last")["run"]["commit"]["sha"] == first


def test_a_rubric_and_an_evaluator_are_gated_like_any_metric(project, llm):
    project.use_llm(llm)
    (project.folder / "graders.py").write_text("def about(outputs):\n    return 'cargo' in outputs['answer']\n")
    project.spec["metrics"] = {"tone": {"rubric": "It names the cargo."}, "about": {"python": "graders:about"}}
    project.ragate("baseline", "update")
    assert kinds(llm) == {"rubric": 12 + probe_size(12)}
    project.spoil(range(8), invented)
    assert project.run(exits=1)["metrics"]["about"]["status"] == "fail"
    (project.folder / "graders.py").write_text("def about(outputs):\n    return 0.25\n")
    project.ragate("run", "--accept")
    assert project.result()["metrics"]["about"]["baseline"] == 0.25
