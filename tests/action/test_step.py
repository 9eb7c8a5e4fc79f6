import pytest

from gate.action.step import Inputs, Task, choose_task, read_inputs
from gate.errors import RagateError
from gate.github import Event, read_trigger
from gate.pipeline.gate import Policy, choose_policy
from tests.support.github import REPOSITORY, pull_request

MAIN = "refs/heads/main"


def event(name, ref=MAIN, actor="dev", **payload):
    payload = {"repository": {"default_branch": "main"}, **payload}
    return Event(name=name, repository=REPOSITORY, server_url="", sha="c" * 40, ref=ref, actor=actor, payload=payload)


def pull(name="pull_request", ref="refs/pull/1/merge", branch="change-1", **details):
    content = pull_request(**details)
    content["head"]["ref"] = branch
    return event(name, ref, pull_request=content)


def after(upstream, branch="main", source=REPOSITORY):
    run = {"event": upstream, "head_sha": "a" * 40, "head_branch": branch, "head_repository": {"full_name": source}}
    return event("workflow_run", workflow_run=run)


CHECK = ("evaluate", Policy(watches=True))
SECRETLESS = ("evaluate", Policy(watches=True, may_skip=True, may_fall_back=True))
RECORD = ("evaluate", Policy(records=True, watches=True))
REFRESH = ("evaluate", Policy(records=True))


@pytest.mark.parametrize(
    ("happened", "inputs", "expected"),
    [
        (pull(), {}, CHECK),
        (pull(source="visitor/bot"), {}, SECRETLESS),
        (pull(source="visitor/bot", branch="main"), {}, SECRETLESS),
        (pull(author="dependabot[bot]"), {}, SECRETLESS),
        (pull(ref=MAIN, branch="main", merged=True), {}, CHECK),
        (pull("pull_request_target", MAIN), {}, CHECK),
        (event("merge_group", "refs/heads/gh-readonly-queue/main/pr-1-ab"), {}, CHECK),
        (event("push"), {}, RECORD),
        (event("push", actor="dependabot[bot]"), {}, RECORD),
        (event("push", "refs/heads/topic"), {}, CHECK),
        (event("push", "refs/heads/dependabot/pip/x", "dependabot[bot]"), {}, SECRETLESS),
        (event("push", "refs/tags/main"), {}, CHECK),
        (event("schedule", repository={}), {}, REFRESH),
        (event("workflow_dispatch"), {}, REFRESH),
        (event("repository_dispatch"), {}, REFRESH),
        (event("workflow_dispatch", "refs/heads/topic"), {}, ("evaluate", Policy())),
        (event("issue_comment"), {}, ("evaluate", Policy())),
        (event("push"), {"mode": "check"}, CHECK),
        (event("push"), {"mode": "Update-Baseline"}, RECORD),
        (event("push"), {"shard": "2/8"}, CHECK),
        (event("push"), {"mode": "merge"}, ("merge", Policy(records=True))),
        (pull(), {"mode": "merge"}, ("merge", Policy())),
        (after("push"), {"mode": "update-baseline"}, REFRESH),
        (after("pull_request"), {"mode": "merge"}, ("merge", Policy())),
    ],
)
def test_each_event_and_mode_has_its_work_and_policy(happened, inputs, expected):
    asked = choose_task(happened, Inputs(**inputs))
    given = {"record": asked.record, "sharded": asked.shard is not None, "merging": asked.work == "merge"}
    assert (asked.work, choose_policy(read_trigger(happened), **given)) == expected


@pytest.mark.parametrize(
    ("happened", "inputs", "expected"),
    [
        (event("push"), {"shard": "2/8"}, Task("evaluate", shard=(2, 8), record=True)),
        (pull(), {"fail_on_skip": "True", "mode": "check"}, Task("evaluate", fail_on_skip=True)),
        (after("pull_request", source="visitor/bot"), {}, Task("relay")),
        (after("pull_request"), {"mode": "comment"}, Task("relay")),
    ],
)
def test_the_inputs_say_what_is_asked(happened, inputs, expected):
    assert choose_task(happened, Inputs(**inputs)) == expected


@pytest.mark.parametrize(
    ("happened", "inputs", "message"),
    [
        (pull(), {"mode": "chek"}, 'input mode: "chek" is not a mode; write one of auto, check'),
        (pull(), {"mode": "update-baseline"}, "only on the default branch"),
        (event("push", "refs/tags/v1"), {"mode": "update-baseline"}, "only on the default branch"),
        (after("push", "topic"), {"mode": "update-baseline"}, "only on the default branch"),
        (pull(), {"mode": "comment"}, "on: workflow_run"),
        (pull(), {"shard": "0/8"}, "input shard"),
        (pull(), {"shard": "1/8", "mode": "merge"}, "matrix job only"),
        (pull(), {"fail_on_skip": "yes"}, "neither true nor false"),
        (pull("pull_request_target", MAIN, source="visitor/bot"), {}, "will not run a fork's code"),
        (pull("pull_request_target", MAIN, source=None), {"mode": "check"}, "will not run a fork's code"),
        (after("pull_request", source="visitor/bot"), {"mode": "check"}, "will not run a fork's code"),
    ],
)
def test_what_makes_no_sense_is_refused(happened, inputs, message):
    with pytest.raises(RagateError, match=message):
        choose_task(happened, Inputs(**inputs))


def test_inputs_are_read_in_both_spellings_and_a_blank_one_has_its_default():
    env = {"INPUT_GITHUB-TOKEN": "t\n", "INPUT_GITHUB_TOKEN": "", "INPUT_FAIL_ON_SKIP": "true", "INPUT_SPEC": " "}
    assert read_inputs(env) == Inputs(github_token="t", fail_on_skip="true")
