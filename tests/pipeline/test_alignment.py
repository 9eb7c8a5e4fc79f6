"""Like is compared with like."""

import gzip
import shutil
import sqlite3
from contextlib import closing

from gate.records.runs import Score
from gate.storage.runfile import read_run, write_run
from tests.support.llm_server import error
from tests.support.project import case, codes, good, invented


def test_an_edited_reference_is_applied_to_the_baseline_too(project):
    project.ragate("baseline", "update")
    for row in project.cases[:8]:
        row["reference"] = "Something else entirely."
    result = project.run()
    f1 = result["metrics"]["token_f1"]
    assert (f1["delta"], f1["paired"]) == (0, 12)
    assert f1["baseline"] < 0.5
    assert len(result["dataset"]["rejudged"]) == 8


def test_added_and_removed_cases_stay_out_of_the_comparison_and_a_reworded_one_stays_in(project):
    project.ragate("baseline", "update")
    project.cases[0], project.replies[0] = case(99), invented(99)
    project.cases[1]["question"], project.replies[1] = "What is aboard barge1?", invented(1)
    result = project.run()
    assert result["dataset"] == {"added": ["c99"], "removed": ["c0"], "edited": ["c1"], "rejudged": []}
    assert (result["metrics"]["token_f1"]["worse"], result["metrics"]["token_f1"]["paired"]) == (1, 11)


def test_only_the_edited_cases_of_the_baseline_are_scored_again(project):
    project.ragate("baseline", "update")
    assert "Scoring the baseline" not in project.ragate("run")
    project.cases[0]["reference"] = "Something else entirely."
    assert "Scoring the baseline: 1 case" in project.ragate("run")
    assert "Scoring the baseline: 12 cases" in project.ragate("run", "--no-cache")


def test_a_new_metric_is_computed_for_the_baseline(project):
    project.ragate("baseline", "update")
    project.spec["metrics"].append("exact_match")
    project.spoil(range(8), invented)
    exact = project.run(exits=1)["metrics"]["exact_match"]
    assert (exact["baseline"], exact["status"]) == (1, "fail")


def test_another_judge_judges_the_baseline_again_and_the_run_keeps_those_findings(project, llm):
    project.use_llm(llm)
    project.spec |= {"metrics": ["faithfulness"], "gate": {"trials": 1}}
    project.ragate("baseline", "update")
    llm.calls.clear()
    project.spec["judge"]["model"] = "another-model"
    project.spoil([0], invented)
    result = project.run()
    faithfulness = result["metrics"]["faithfulness"]
    assert result["reasons"][codes(result).index("judge_changed")]["level"] == "warn"
    assert [call.body["model"] for call in llm.chats] == ["another-model"] * 13
    assert (faithfulness["paired"], faithfulness["recorded"]) == (12, 1)

    shutil.copy(project.out / "run.json", "new.json")
    shutil.rmtree(".ragate")
    project.ragate("compare", project.baseline_path, "new.json", "--out", project.out)
    assert project.result()["metrics"]["faithfulness"] == faithfulness
    assert len(llm.chats) == 13


def test_a_baseline_that_the_new_judge_fails_on_serves_with_its_recorded_scores(project, llm):
    project.use_llm(llm)
    project.spec["metrics"] = ["faithfulness"]
    project.ragate("baseline", "update")
    project.spec["judge"]["model"] = "another-model"
    project.spoil(range(12), invented)
    llm.script = lambda call: None if "elephants" in call.prompt else error(400, "not today")
    result = project.run(exits=1)
    assert "not today" in result["reasons"][codes(result).index("compared_as_recorded")]["text"]


def test_compare_asks_the_specs_judge_for_what_neither_run_holds(project, llm):
    project.use_llm(llm)
    project.spec["metrics"] = ["faithfulness"]
    project.ragate("run", "--out", "old")
    project.spec["judge"]["model"] = "another-model"
    project.spoil(range(8), invented)
    project.ragate("run", "--out", "new")
    project.ragate("compare", "old", "new", exits=1)
    project.spec["judge"]["model"] = "a-third-model"
    assert "--spec" in project.ragate("compare", "old", "new", exits=1)


def stored_bytes(project):
    files = [project.baseline_path, *(path for path in (project.folder / ".ragate").rglob("*") if path.is_file())]
    with closing(sqlite3.connect(project.folder / ".ragate" / "ragate.db")) as db:
        runs = db.execute("SELECT run FROM runs UNION ALL SELECT run FROM baselines").fetchall()
    return b"".join([*(path.read_bytes() for path in files), *(gzip.decompress(run) for (run,) in runs)]).lower()


def test_a_private_corpus_is_in_no_file_and_the_gate_still_works(project, llm):
    project.use_llm(llm)
    project.spec["store_text"] = False
    printed = project.ragate("baseline", "update")
    shutil.rmtree(".ragate")
    llm.calls.clear()
    assert project.run()["verdict"] == "pass"
    assert llm.calls == []
    project.spoil(range(8), invented)
    project.replies[11] = "crash"
    printed += project.ragate("run", exits=1)
    assert project.result()["cause"] == "generation"
    everything = stored_bytes(project) + printed.lower().encode()
    assert [word for word in (b"barge", b"cargo", b"elephants", b"doc1", b"index is gone") if word in everything] == []


def test_a_private_baseline_follows_a_change_of_judge_by_hashes_and_recorded_scores(project, llm):
    project.use_llm(llm)
    project.spec |= {"store_text": False, "metrics": ["faithfulness", "mrr"]}
    project.ragate("baseline", "update")
    project.spec["judge"]["model"] = "another-model"
    same = project.run()
    assert (same["verdict"], same["metrics"]["faithfulness"]["paired"]) == ("pass", 12)
    assert "compared_as_recorded" not in codes(same)
    project.spoil(range(8), invented)
    broken = project.run(exits=1)
    assert broken["reasons"][codes(broken).index("compared_as_recorded")]["text"].startswith("8 of 12 questions")


def test_an_edit_to_a_private_case_leaves_out_only_the_metrics_that_it_can_affect(project):
    project.spec |= {"store_text": False, "metrics": ["token_f1", "mrr"]}
    project.ragate("baseline", "update")
    project.spoil(range(8), invented)
    for row in project.cases:
        row["relevant_ids"].append("appendix")
    project.cases[0]["reference"] = project.cases[11]["reference"] = "Something else."
    result = project.run(exits=1)
    assert {name: result["metrics"][name]["paired"] for name in ("token_f1", "mrr")} == {"token_f1": 11, "mrr": 12}
    assert "1 of 12 questions could not be compared on token_f1" in (project.out / "report.md").read_text()


def test_shards_of_a_change_that_turns_private_merge_to_the_whole_runs_verdict(project):
    project.ragate("baseline", "update")
    project.spec["store_text"] = False
    project.spoil(range(8), invented)
    project.cases[0]["reference"] = "Something else."
    whole = project.run(exits=1)
    for index in (1, 2):
        project.ragate("run", "--shard", f"{index}/2", "--out", f"s{index}")
    project.ragate("merge", "s1", "s2", exits=1)
    assert [project.result()[key] for key in ("reasons", "metrics")] == [whole["reasons"], whole["metrics"]]


def test_compare_shows_no_text_under_a_private_spec(project):
    project.ragate("baseline", "update")
    project.spoil(range(8), invented)
    project.run(exits=1)
    project.spec["store_text"] = False
    assert "elephants" not in project.ragate("compare", "baseline", "last", exits=1)


def test_store_text_can_be_switched_either_way(project):
    for store_text in (False, True):
        project.spoil(range(8), good)
        project.spec["store_text"] = not store_text
        project.ragate("baseline", "update")
        project.spec["store_text"] = store_text
        project.spoil(range(8), invented)
        result = project.run(exits=1)
        assert result["metrics"]["token_f1"]["paired"] == 12
        assert ("barge" in (project.out / "report.md").read_text().lower()) == store_text


def test_a_run_without_texts_has_the_texts_of_an_earlier_release_judged_again(project, llm):
    project.use_llm(llm)
    project.spec |= {"metrics": ["faithfulness"], "gate": {"trials": 1}}
    project.spoil(range(8), invented)
    project.ragate("baseline", "update")
    main = read_run(project.baseline_path)
    lenient = {"faithfulness": Score(value=1.0)}
    cases = tuple(one.with_trials(lambda trial: trial.replace(scores=trial.scores | lenient)) for one in main.cases)
    judge = main.judge.replace(fingerprints=dict.fromkeys(main.judge.fingerprints, "earlier"))
    write_run(project.baseline_path, main.replace(version="0.0.1", judge=judge, cases=cases, findings={}))
    project.spec["store_text"] = False
    project.spoil(range(8), lambda number: invented(number) | {"answer": invented(number)["answer"][:-1] + "!"})
    assert project.run()["verdict"] == "pass"
    for index in (1, 2):
        project.ragate("run", "--shard", f"{index}/2", "--out", f"s{index}")
    project.ragate("merge", "s1", "s2")
    assert project.result()["verdict"] == "pass"
