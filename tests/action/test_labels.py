"""A label event reuses the verdict that an earlier run of the workflow uploaded."""

import json
from dataclasses import replace

import pytest

from tests.support.github import Reply
from tests.support.workflow import answers, spec

BROKEN = {"answers.jsonl": answers(wrong=6)}
ACCEPT = "ragate:accept"


@pytest.fixture
def job(team):
    """Runs the step and uploads its folder, as the workflow does. `run` edits how GitHub lists the workflow run."""

    def run_job(trigger, env=None, run=None, **inputs):
        step = team.prepare(trigger, env, **inputs)
        team.github.add_run(step.run_id, trigger.payload["pull_request"], **(run or {}))
        if step.run().outputs.get("report"):
            step.artifact = team.github.add_artifact(step.run_id, step.out)
        return step

    return run_job


def evaluation(step):
    return json.loads((step.out / "run.json").read_bytes())["id"]


def test_labels_apply_and_withdraw_the_acceptance_without_another_evaluation(team, job):
    opened = team.pull(BROKEN)
    first = job(opened)
    red = team.comment
    # Any attempt to install the app would be an error.
    steps = [job(team.relabel(opened, *labels), requirements="absent.txt") for labels in (["docs"], [ACCEPT])]
    assert ACCEPT in team.comment and "ragate: fail" not in team.comment
    steps.append(job(team.relabel(opened), requirements="absent.txt"))
    assert [step.status for step in steps] == [(1, "fail"), (0, "warn"), (1, "fail")]
    assert {evaluation(step) for step in steps} == {evaluation(first)}
    assert steps[-1].result == first.result
    assert team.comment.splitlines()[2:] == red.replace("runs/1", "runs/4").splitlines()[2:]


def test_a_reused_acceptance_is_what_an_evaluation_under_the_label_gives(team, job):
    team.run(team.push({"ragate.yml": spec(limits={"exact_match": {"min": 0.95}})}))
    opened = team.pull({**BROKEN, "ragate.yml": spec(watch=["*.jsonl"])})
    job(opened)
    labeled = team.relabel(opened, ACCEPT)
    reused, fresh = job(labeled), job(labeled, {"GITHUB_RUN_ATTEMPT": "2"})
    assert evaluation(reused) != evaluation(fresh)
    decisions = [json.loads((step.out / "outcome.json").read_bytes())["decision"] for step in (reused, fresh)]
    assert decisions[0] == decisions[1]
    assert evaluation(job(team.relabel(opened))) == evaluation(fresh)


def test_anything_but_this_workflows_verdict_on_this_commit_is_passed_over(team, job):
    opened = team.pull(BROKEN)
    out = job(opened, run={"workflow_id": 8}).out
    others = [
        ({"head_sha": "c" * 40}, {}),
        ({"head_repository": {"full_name": "stranger/bot"}}, {}),
        ({"event": "workflow_dispatch"}, {}),
        ({}, {"expired": True}),
        ({}, {"name": "coverage"}),
    ]
    for number, (run, artifact) in enumerate(others, 100):
        team.github.add_run(number, opened.payload["pull_request"], **run)
        team.github.add_artifact(number, out, **artifact)
    step = job(team.relabel(opened, "docs"))
    assert (step.status, "Evaluating" in step.log) == ((1, "fail"), True)


def test_an_error_is_not_reused(team, job):
    opened = team.pull(BROKEN)
    job(opened, requirements="absent.txt")
    step = job(team.relabel(opened, "docs"))
    assert (step.status, "Evaluating" in step.log) == ((1, "fail"), True)


def test_a_pass_is_not_reused_for_another_merge_with_main(team, job):
    harmless = team.pull({"notes.md": "harmless"})
    assert job(harmless).status == (0, "pass")
    other_merge = team.pull(BROKEN, number=2).sha
    assert job(replace(team.relabel(harmless, "docs"), sha=other_merge)).status == (1, "fail")


def test_a_pass_is_not_reused_once_the_base_has_a_better_baseline(team, job):
    team.run(team.push(BROKEN))
    mended = team.push({"answers.jsonl": answers()})
    opened = team.pull(BROKEN)
    assert job(opened).status == (0, "pass")
    team.run(mended)
    assert job(team.relabel(opened, "docs")).status == (1, "fail")


def test_a_new_commit_is_evaluated_even_if_the_commit_has_a_verdict(team, job):
    opened = team.pull(BROKEN)
    again = replace(opened, payload={**opened.payload, "action": "reopened"})
    assert evaluation(job(opened)) != evaluation(job(again))


def test_without_the_permission_it_evaluates_and_names_the_permission(team, job):
    opened = team.pull(BROKEN)
    job(opened)
    team.github.disturb("GET", "actions/runs", Reply(403, {"message": "Resource not accessible by integration"}))
    step = job(team.relabel(opened, "docs"))
    assert step.status == (1, "fail")
    assert "`actions: read`" in step.commands[0]


def test_a_damaged_artifact_leads_to_an_evaluation(team, job):
    opened = team.pull(BROKEN)
    first = job(opened)
    team.github.archives[first.artifact] = team.github.archives[first.artifact][:100]
    step = job(team.relabel(opened, "docs"))
    assert step.status == (1, "fail") and evaluation(step) != evaluation(first)


def test_shards_stand_down_and_the_merge_gives_the_verdict_again(team, job):
    opened = team.pull(BROKEN)
    job(opened)
    labeled = team.relabel(opened, "docs")
    assert job(labeled, shard="1/2", requirements="absent.txt").status == (0, "skipped")
    assert job(labeled, mode="merge").status == (1, "fail")
    team.github.artifacts.clear()
    assert job(labeled, mode="merge").status == (2, "error")


def test_the_verdict_is_reused_after_github_makes_the_test_merge_again(team, job):
    opened = team.pull(BROKEN)
    first = job(opened)
    parents = ("-p", f"{opened.sha}^1", "-p", f"{opened.sha}^2")
    remade = team.clone.git("commit-tree", *parents, "-m", "A day later", f"{opened.sha}^{{tree}}")
    team.clone.git("push", "--quiet", "origin", f"+{remade}:refs/pull/1/merge")
    step = job(replace(team.relabel(opened, ACCEPT), sha=remade), requirements="absent.txt")
    assert (step.status, evaluation(step)) == ((0, "warn"), evaluation(first))


def test_a_label_on_a_closed_pull_request_starts_no_run_and_leaves_the_comment(team, job):
    opened = team.pull(BROKEN, labels=[ACCEPT])
    job(opened)
    comment, unlabeled = team.comment, team.relabel(opened)
    unlabeled.payload["pull_request"]["state"] = "closed"
    step = job(replace(unlabeled, ref="refs/heads/main", sha=team.push(BROKEN).sha), requirements="absent.txt")
    assert (step.status, team.comment) == ((0, "skipped"), comment)
