"""Which baseline a change meets, and which runs become one."""

import shutil
from dataclasses import replace

import pytest

from tests.support.github import Reply
from tests.support.workflow import Trigger, answers, app, project, spec

BROKEN = {"answers.jsonl": answers(wrong=6)}
LABEL = ["ragate:accept"]


def baseline_mean(step):
    return step.result["metrics"]["exact_match"]["baseline"]


def test_the_base_is_the_merge_commits_parent_even_when_the_payload_lags(team):
    stale = team.server.sha("main")
    pushed = team.push(BROKEN)
    assert team.run(pushed).status == (1, "fail")
    assert [summary.verdict for summary in team.baselines()][-1] == "fail"
    step = team.run(team.pull({"notes.md": "harmless"}, base=stale))
    assert (step.status, baseline_mean(step)) == ((0, "pass"), 0.5)
    assert pushed.sha[:7] in team.comment


def test_a_later_baseline_of_main_is_not_an_older_pull_requests_bar(team):
    opened = team.pull({"notes.md": "harmless"})
    team.run(team.push(BROKEN))
    assert baseline_mean(team.run(opened)) == 1


def test_a_base_with_no_baseline_gives_way_to_its_nearest_recorded_ancestor(team):
    recorded = team.server.sha("main")
    team.push()
    team.push()
    assert team.run(team.pull(BROKEN)).status == (1, "fail")
    assert recorded[:7] in team.comment and "2 commits behind" in team.comment


def test_a_checkout_of_the_head_meets_the_payloads_base(team):
    opened = team.pull(BROKEN)
    assert team.run(replace(opened, checkout="refs/pull/1/head")).status == (1, "fail")


def test_a_workspace_without_git_is_compared_too(team):
    step = team.prepare(team.pull(BROKEN))
    shutil.rmtree(step.workspace / ".git")
    assert step.run().status == (1, "fail")


def test_a_baseline_that_cannot_be_fetched_is_an_error(team, tmp_path):
    step = team.run(team.pull(BROKEN), {"GITHUB_SERVER_URL": (tmp_path / "elsewhere").as_uri()})
    assert step.status == (2, "error")


def test_what_is_never_recorded(team):
    sha = team.push({"notes.md": "unrecorded"}).sha
    on_main = team.on_main("push")
    team.pull({})
    steps = [
        team.run(Trigger("push", "refs/tags/v1", sha)),
        team.run(Trigger("push", "refs/heads/topic", sha)),
        team.run(on_main, mode="check"),
        team.run(on_main, shard="1/2"),
        team.run(replace(on_main, checkout="refs/pull/1/head")),
        team.run(team.push({"answers.jsonl": answers().splitlines()[0]})),
    ]
    assert [step.code for step in steps] == [0, 0, 0, 0, 0, 2]
    assert "No baseline is recorded" in steps[4].log
    assert len(team.baselines()) == 1
    assert team.github.bodies() == []


def test_a_refused_write_is_an_error_that_keeps_the_scores(team):
    team.server.protect("ragate-baselines")
    step = team.run(team.push())
    assert step.status == (2, "error")
    assert "ragate-baselines" in step.commands[0]
    assert step.result["metrics"]["exact_match"]["mean"] == 1


def test_a_baseline_file_is_committed_on_main_and_a_pull_request_cannot_rewrite_it(new_team):
    team = new_team
    assert team.run(team.push(project(baseline={"file": "bar.json"}))).code == 0
    team.clone.git("pull", "--quiet", "origin", "main")
    assert "bar.json" in team.clone.files()
    first = team.run(team.pull(BROKEN))
    second = team.run(team.pull({**BROKEN, "bar.json": (first.out / "run.json").read_text()}))
    assert first.status == second.status == (1, "fail")


@pytest.mark.parametrize(
    ("keys", "callout"),
    [
        ({"name": "fresh"}, 'renames the spec from "default" to "fresh"'),
        ({"baseline": {"branch": "empty"}}, "moves the baseline"),
        ({"baseline": {"file": "none.json"}}, "moves the baseline"),
        ({"watch": ["cases.jsonl"]}, "is new: a change outside cases.jsonl"),
    ],
)
def test_editing_the_spec_does_not_dodge_the_bar(team, keys, callout):
    assert team.run(team.pull({**BROKEN, "ragate.yml": spec(**keys)})).status == (1, "fail")
    assert callout in team.comment


def test_moving_the_spec_file_does_not_dodge_the_bar(team):
    moved = {"ragate.yml": None, "gate.yml": spec(), **BROKEN}
    assert team.run(team.pull(moved), spec="gate.yml").status == (1, "fail")


def test_after_a_rename_main_records_under_the_new_name(team):
    assert team.run(team.push({"ragate.yml": spec(name="fresh")})).status == (0, "pass")
    assert len(team.baselines("fresh")) == 1


def test_watch_spares_a_change_elsewhere_but_not_a_schedule(new_team):
    team = new_team
    watched = spec(target={"python": "app:answer"}, watch=["app.py"])
    first = team.push({**project(), "ragate.yml": watched, "app.py": app("open('ran', 'w')")})
    team.run(first)

    def ran(trigger):
        step = team.run(trigger)
        assert step.status == (0, "pass")
        return (step.workspace / "ran").exists()

    assert not ran(team.push({"notes.md": "one"}))
    assert not ran(team.pull({"notes.md": "two"}))
    assert (
        "has changed since main's last run (" in team.comment
        and " old)" in team.comment
        and first.sha[:7] in team.comment
    )
    assert "behind" not in team.comment, "main carried the baseline forward"
    assert ran(team.pull({"app.py": app("open('ran', 'a')")}))
    assert ran(team.on_main("schedule"))
    assert team.baselines()[-1].commit.sha == team.server.sha("main")


def test_the_label_accepts_a_regression_and_the_comment_says_so(team):
    step = team.run(team.pull(BROKEN, labels=["docs", "Ragate:Accept"]))
    assert step.code == 0
    assert "ragate:accept" in team.comment


def test_a_rerun_reads_the_labels_anew(team):
    opened = team.pull(BROKEN, labels=LABEL)
    team.github.add_pull(1, head=opened.payload["pull_request"]["head"]["sha"])
    assert team.run(opened, {"GITHUB_RUN_ATTEMPT": "2"}).status == (1, "fail")


def queue(team, number, files, behind=None, labels=()):
    """Puts a pull request in the merge queue, on top of main or of another entry."""
    parent = behind.sha if behind else team.server.sha("main")
    name = f"gh-readonly-queue/main/pr-{number}-{parent}"
    team.clone.git("switch", "--quiet", "--create", name, parent)
    sha = team.github.branches[name] = team.clone.push(files)
    team.github.add_pull(number, labels=labels)
    group = {"head_ref": f"refs/heads/{name}", "head_sha": sha, "base_sha": parent}
    return Trigger("merge_group", f"refs/heads/{name}", sha, {"merge_group": group})


@pytest.mark.parametrize(("labels", "code"), [([], 1), (LABEL, 0)])
def test_the_label_holds_in_the_merge_queue_and_for_those_behind(team, labels, code):
    first = queue(team, 1, BROKEN, labels=labels)
    second = queue(team, 2, {"notes.md": "harmless"}, behind=first)
    assert [team.run(first).code, team.run(second).code] == [code, code]
    assert len(team.baselines()) == 1
    assert team.github.bodies(1) == team.github.bodies(2) == []


def test_a_label_that_cannot_be_read_does_not_count(team):
    team.github.disturb("GET", "{pull_number}", Reply(403, {"message": "Resource not accessible by integration"}))
    step = team.run(queue(team, 1, BROKEN, labels=LABEL))
    assert step.status == (1, "fail")
    assert "could not be looked for" in step.commands[0]


def test_an_accepted_regression_does_not_turn_main_red(team):
    merged = team.push(BROKEN)
    team.github.add_pull(1, labels=LABEL, merged=True)
    team.github.merged_by[merged.sha] = 1
    assert team.run(merged).code == 0
    assert team.baselines()[-1].means["exact_match"] == 0.5


def test_a_push_of_several_commits_is_compared_with_what_main_had_before(new_team):
    team = new_team
    team.run(team.push(project(baseline={"file": "bar.json"})))
    team.clone.git("pull", "--quiet", "origin", "main")
    before = team.clone.sha()
    team.clone.commit({**BROKEN, "bar.json": None})
    assert team.run(replace(team.push(), payload={"before": before})).status == (1, "fail")


def test_the_label_counts_when_the_queue_merges_several_pull_requests_in_one_push(team):
    before = team.server.sha("main")
    accepted = team.clone.commit(BROKEN)
    pushed = team.push({"notes.md": "harmless"})
    for number, sha, labels in ((1, accepted, LABEL), (2, pushed.sha, [])):
        team.github.add_pull(number, labels=labels, merged=True)
        team.github.merged_by[sha] = number
    payload = {"before": before, "commits": [{"id": accepted}, {"id": pushed.sha}]}
    assert team.run(replace(pushed, payload=payload)).status == (0, "warn")


def test_an_error_is_not_shown_as_accepted(team):
    step = team.run(team.pull(BROKEN, labels=LABEL), out="cases.jsonl/out")
    assert step.status == (2, "error")
    assert "ragate: error" in team.comment


def test_a_change_that_passes_only_by_a_lower_limit_needs_the_label(team):
    team.run(team.push({"ragate.yml": spec(limits={"exact_match": {"min": 0.95}})}))
    files = {"ragate.yml": spec(limits={"exact_match": {"min": 0.5}}), "answers.jsonl": answers(wrong=1)}
    assert team.run(team.pull(files)).status == (1, "fail")
    assert "lowered from 0.95 to 0.50" in team.comment
    assert team.run(team.pull(files, labels=LABEL)).status == (0, "warn")
    assert "lowered from 0.95 to 0.50" in team.comment and "ragate:accept" in team.comment


def test_a_synced_folder_serves_as_the_branch_does(new_team):
    team = new_team
    recording = team.run(team.push(project(baseline={"dir": "runs"})))
    step = team.prepare(team.pull(BROKEN))
    shutil.copytree(recording.workspace / "runs", step.workspace / "runs")
    assert step.run().status == (1, "fail")
    assert "ragate-baselines" not in team.server.branches()


@pytest.mark.parametrize("content", [None, "<<<<<<< HEAD\n"])
def test_main_writes_a_deleted_or_damaged_baseline_file_anew_even_under_watch(new_team, content):
    team = new_team
    team.run(team.push(project(baseline={"file": "bar.json"}, watch=["answers.jsonl"])))
    team.clone.git("pull", "--quiet", "origin", "main")
    assert team.run(team.push({"bar.json": content})).status == (0, "pass")
    team.clone.git("pull", "--quiet", "origin", "main")
    assert team.run(team.pull(BROKEN)).status == (1, "fail")
    assert "ragate: pass, unchanged" in team.run(team.pull({"notes.md": "harmless"})).summary


DRIFTING_APP = f"""{app()}
right = answer
def answer(question):
    import os
    return "Ask someone else." if os.getenv("DRIFT") else right(question)
"""
DRIFT = {"DRIFT": "1"}


@pytest.mark.parametrize("store", [None, {"file": "bar.json"}])
def test_a_drop_on_an_unchanged_commit_fails_every_night_until_it_is_accepted(new_team, store):
    team = new_team
    pushed = team.push({**project(target={"python": "app:answer"}, baseline=store), "app.py": DRIFTING_APP})
    team.run(pushed)
    nights = [team.run(team.on_main("schedule"), DRIFT) for _ in range(2)]
    assert [night.status for night in nights] == [(1, "fail")] * 2
    assert "`accept: true`" in nights[1].commands[-1] and "`accept: true`" in nights[1].summary
    assert team.run(team.on_main("workflow_dispatch"), DRIFT, accept="true").status == (0, "warn")
    assert baseline_mean(team.run(team.on_main("schedule"), DRIFT)) == 0


def test_a_failing_rerun_of_a_push_keeps_the_commits_baseline(team):
    pushed = team.push({"ragate.yml": spec(target={"python": "app:answer"}), "app.py": DRIFTING_APP})
    assert [team.run(pushed).code, team.run(pushed, DRIFT).code] == [0, 1]
    assert [summary.verdict for summary in team.baselines()][1:] == ["pass"]


def test_a_baseline_that_was_carried_forward_is_kept_too(new_team):
    team = new_team
    team.run(team.push({**project(target={"python": "app:answer"}, watch=["app.py"]), "app.py": DRIFTING_APP}))
    assert "Carried" in team.run(team.push({"notes.md": "harmless"})).log
    assert [team.run(team.on_main("schedule"), DRIFT).code for _ in range(2)] == [1, 1]


def test_the_input_accept_does_not_stand_in_for_a_pull_requests_label(team):
    assert team.run(team.pull(BROKEN), accept="true").status == (1, "fail")
    assert team.run(queue(team, 2, BROKEN), accept="true").status == (1, "fail")
