from gate.github.changes import pull_of_run, pulls_merged_by, queued_pulls
from gate.github.events import MergeGroup, WorkflowRun


def numbers(pulls):
    return [pull.number for pull in pulls]


def test_a_merge_group_names_its_pull_request_and_those_ahead(api, github):
    queue = "gh-readonly-queue/release/2.x/"
    main, first, second, third, fourth = (digit * 40 for digit in "01234")
    for number, (parent, sha) in enumerate([(main, first), (first, second), (second, third), (third, fourth)], 11):
        github.add_pull(number)
        github.branches[f"{queue}pr-{number}-{parent}"] = sha
    group = MergeGroup(head_ref=f"refs/heads/{queue}pr-13-{second}", base_sha=second)
    assert numbers(queued_pulls(api, group)) == [13, 12, 11]


def test_a_queue_branch_of_another_form_names_none(api, github):
    group = MergeGroup(head_ref="refs/heads/queue/17", base_sha="0" * 40)
    assert numbers(queued_pulls(api, group)) == []
    assert github.exchanges == []


def test_only_a_merged_pull_request_counts_for_a_commit(api, github):
    github.add_pull(2, merged=True)
    github.merged_by = {"open": 1, "merged": 2}
    assert [numbers(pulls_merged_by(api, sha)) for sha in ("open", "merged", "direct")] == [[], [2], []]


def test_a_workflow_run_belongs_to_the_pull_request_with_its_repository_branch_and_commit(api, github):
    github.add_pull(2, source="visitor/other")["head"]["ref"] = "change-3"
    github.add_pull(3, source="visitor/bot")

    def found(**changes):
        fields = {"head_sha": "a" * 40, "head_branch": "change-3", "head_repository": {"full_name": "visitor/bot"}}
        pull = pull_of_run(api, WorkflowRun.model_validate({"event": "pull_request", **fields, **changes}))
        return pull and pull.number

    assert found() == 3
    assert found(head_sha="c" * 40) is None
    assert found(head_branch="change-1") is None
    assert found(head_repository=None) is None
