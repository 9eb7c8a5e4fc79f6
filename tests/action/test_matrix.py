import shutil

import pytest

from tests.support.workflow import CASES, answers, spec


def shards(team, trigger, *numbers, count=2):
    return [team.run(trigger, shard=f"{number}/{count}") for number in numbers]


def merge(team, trigger, parts, folder=".ragate/out", **inputs):
    step = team.prepare(trigger, mode="merge", **inputs)
    for index, part in enumerate(parts):
        shutil.copytree(part.out, step.workspace / folder / f"artifact-{index}")
    return step.run()


def test_shards_and_a_merge_give_the_unsharded_verdict_in_one_comment(team):
    trigger = team.pull({"answers.jsonl": answers(wrong=5)})
    parts = shards(team, trigger, 3, 1, 2, count=3)
    assert [(part.code, part.commands, part.summary) for part in parts] == [(0, [], "")] * 3
    assert team.github.bodies() == []
    merged = merge(team, trigger, parts, "shards", results="shards")
    assert "Penguins" in team.comment
    whole = team.run(trigger)
    assert merged.status == whole.status == (1, "fail")
    assert (merged.result["metrics"], merged.result["cases"]) == (whole.result["metrics"], whole.result["cases"])


def test_on_main_the_merged_run_is_recorded(team):
    trigger = team.push()
    assert merge(team, trigger, shards(team, trigger, 1, 2)).status == (0, "pass")
    assert [(each.commit.sha, each.cases) for each in team.baselines()][1:] == [(trigger.sha, CASES)]


def test_a_missing_doubled_or_stale_shard_is_an_error(team):
    stale = shards(team, team.pull({"notes.md": "earlier"}), 1, count=1)
    trigger = team.pull({})
    first, second = shards(team, trigger, 1, 2)
    for parts, message in [
        ([], "holds no shard"),
        ([first], "shard 2 of 2: is missing"),
        ([first, second, second], "is given 2 times"),
        (stale, "evaluated commit"),
    ]:
        assert merge(team, trigger, parts).status == (2, "error")
        assert message in team.comment


@pytest.mark.parametrize(("who", "status"), [({}, (2, "error")), ({"source": "visitor/bot"}, (0, "skipped"))])
def test_the_merge_tells_why_the_shards_did_not_run(team, who, status):
    team.push({"ragate.yml": spec(target={"python": "app:answer", "requires_env": ["INDEX_KEY"]})})
    trigger = team.pull({"notes.md": "harmless"}, **who)
    parts = shards(team, trigger, 1, count=1)
    assert parts[0].status == status
    assert merge(team, trigger, parts).status == status
    assert "INDEX_KEY" in team.comment


def test_an_unwatched_change_passes_in_every_job(watching):
    team = watching
    trigger = team.pull({"notes.md": "harmless"})
    assert merge(team, trigger, shards(team, trigger, 1, 2)).status == (0, "pass")
    assert "ragate: pass, unchanged" in team.comment


def test_the_downloaded_artifacts_are_no_change_of_what_is_watched(team):
    team.run(team.push({"ragate.yml": spec(watch=["**", "!/notes.md"])}))
    pushed = team.push({"notes.md": "harmless"})
    merged = merge(team, pushed, shards(team, pushed, 1, count=1), "shards", results="shards")
    assert merged.status == (0, "pass")
    assert f"Carried the baseline forward to {pushed.sha[:7]}" in merged.log


def test_shards_that_ran_are_judged_even_if_the_merge_job_sees_no_change(watching):
    team = watching
    trigger = team.pull({"notes.md": "A step before each shard records the answers anew."})
    part = team.prepare(trigger, shard="1/1")
    (part.workspace / "answers.jsonl").write_text(answers(wrong=6))
    assert merge(team, trigger, [part.run()]).status == (1, "fail")


def test_another_commits_unchanged_shards_pass_nothing(watching):
    team = watching
    stale = shards(team, team.pull({"notes.md": "harmless"}), 1, count=1)
    assert merge(team, team.pull({"answers.jsonl": answers(wrong=6)}), stale).status == (2, "error")
    assert "download only this workflow run's artifacts" in team.comment
