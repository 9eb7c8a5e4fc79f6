from pathlib import Path

import pytest

from gate.storage.runfile import read_run, write_run
from tests.support.project import invented


def run_shards(project, count):
    for index in range(1, count + 1):
        project.ragate("run", "--shard", f"{index}/{count}", "--out", f"shard{index}")
    return [f"shard{index}/run.json" for index in range(1, count + 1)]


def essence(result):
    cases = [{key: value for key, value in case.items() if key != "latency"} for case in result["cases"]]
    return cases, [result[key] for key in ("verdict", "reasons", "cause", "metrics", "trials")]


@pytest.mark.parametrize(("spoiled", "trials", "exits"), [(0, 1, 0), (7, 3, 1)])
def test_merged_shards_equal_the_whole_run_and_its_early_stop(project, spoiled, trials, exits):
    project.spec |= {"gate": {"trials": 3}, "limits": {"token_f1": {"max_broken": 2}}}
    project.ragate("baseline", "update")
    project.spoil(range(spoiled), invented)
    whole = project.run(exits=exits)
    project.ragate("merge", *reversed(run_shards(project, 5)), exits=exits)
    assert essence(project.result()) == essence(whole)
    assert whole["trials"] == trials


def test_a_merged_run_can_be_the_baseline_even_with_an_empty_shard(project):
    project.cases, project.replies = project.cases[:2], project.replies[:2]
    shards = run_shards(project, 3)
    project.ragate("baseline", "update", "--from", shards[0], exits=2)
    project.ragate("merge", *shards, "--all-trials")
    project.ragate("baseline", "update", "--from", "last")
    assert project.run()["metrics"]["mrr"]["paired"] == 2


def test_shards_must_be_all_of_one_run_and_each_once(project):
    first, second, third = run_shards(project, 3)
    assert "shard 2 of 3: is missing" in project.ragate("merge", first, third, exits=2)
    assert "shard 1 of 3: is given 2 times" in project.ragate("merge", first, first, second, third, exits=2)
    assert "is one shard of a run" in project.ragate("compare", first, first, exits=2)
    write_run(Path("cut.json"), (run := read_run(Path(third))).replace(cases=run.cases[:-1]))
    assert "do not add up" in project.ragate("merge", first, second, "cut.json", exits=2)
    project.cases[0]["reference"] = "Edited."
    project.ragate("run", "--shard", "2/3", "--out", "shard2")
    assert "shard 2: has another dataset" in project.ragate("merge", first, second, third, exits=2)


@pytest.mark.parametrize("shard", ["0/3", "4/3", "2", "a/b"])
def test_a_bad_shard_is_refused(project, shard):
    assert "such as 2/8" in project.ragate("run", "--shard", shard, exits=2)


def test_shards_merge_in_a_folder_that_has_no_spec(project, monkeypatch):
    shards = [str(project.folder / path) for path in run_shards(project, 2)]
    (elsewhere := project.folder / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    assert "12 cases" in project.ragate("merge", *shards, "--out", "whole")
    assert len(read_run(elsewhere / "whole" / "run.json").cases) == 12
