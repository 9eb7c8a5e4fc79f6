"""Looks up what an event leaves out: the commit to compare with, the pull requests, and earlier runs' artifacts."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from gate.errors import RagateError
from gate.github.api import Api, ApiError, NotFoundError
from gate.github.events import Artifact, Event, MergeGroup, PullRequest, Reference, WorkflowRun
from gate.records.runs import Commit
from gate.storage.change import Change, Origin, Trigger, Warn
from gate.storage.git import Remote, find_checkout, parents

_EVENTS_WITH_NEW_CODE = ("pull_request", "pull_request_target", "merge_group", "push")
# Only these are known to check out the branch that they name. issue_comment, for one, often checks out a pull request.
_BRANCH_EVENTS = ("push", "schedule", "workflow_dispatch", "repository_dispatch")
_MAX_COMMITS = 20  # each costs a request
_QUEUE_REF = re.compile(r"(?:refs/heads/)?(?P<queue>gh-readonly-queue/.+/)pr-(?P<number>\d+)-(?P<parent>[0-9a-f]+)")

ARTIFACT_PREFIX = "ragate"

_MAX_RUNS = 10  # each costs a request
_MAX_BYTES = 256 * 2**20


def read_change(event: Event, api: Api, *, token: str, workspace: Path, folder: Path, warn: Warn) -> Change:
    """Describes what is checked out in `folder`, and the commit that it is to be compared with."""

    def has_label(label: str) -> bool:
        try:
            return api.retrying(lambda: any(pull.has_label(label) for pull in _included_pulls(api, event)))
        except NotFoundError:
            return False  # Gitea, for one, cannot list the pull requests of a commit
        except ApiError as error:
            warn(f"The label {label} could not be looked for, so it does not count: {error}.")
            return False

    # Without git, actions/checkout unpacks an archive of the event's commit.
    checkout = find_checkout(folder)
    commit = ((checkout and checkout.head()) or Commit(sha=event.sha)).replace(branch=event.branch)
    if event.pull and checkout:
        commit = commit.replace(tree=checkout.git.ask("rev-parse", "--verify", "HEAD^{tree}"))
    remote = Remote(event.repository_url, token or None)
    origin = Origin(remote, _base_commit(event, commit, folder), event.default_branch, workspace)
    return Change(commit, origin, read_trigger(event), has_label)


def read_trigger(event: Event) -> Trigger:
    """Says what started the job. It needs neither the checkout nor the API."""
    on_main = _is_on_main(event)
    return Trigger(
        sha=event.sha,
        new_code=event.name in _EVENTS_WITH_NEW_CODE,
        reviewed=event.pull is not None,
        on_main=on_main,
        outsider=None if on_main else "fork" if event.from_fork else "dependabot" if event.from_dependabot else None,
    )


def _is_on_main(event: Event) -> bool:
    if event.branch is None or event.branch != event.default_branch:
        return False
    if upstream := event.payload.workflow_run:
        return upstream.event in _BRANCH_EVENTS and upstream.head_branch == event.default_branch
    return event.name in _BRANCH_EVENTS


def _base_commit(event: Event, commit: Commit, folder: Path) -> str:
    if pull := event.pull:
        merged = parents(folder, commit.sha)
        # The payload's base can lag hours behind the commit that the change was really merged with.
        if merged[1:] == [pull.head.sha]:
            return merged[0]
        if event.name == "pull_request_target" and commit.sha != pull.head.sha:
            raise RagateError(
                "the checkout does not hold this pull request: pull_request_target checks out the default branch",
                fix="run under pull_request instead",
            )
        return pull.base.sha
    if group := event.payload.merge_group:
        return group.base_sha
    if event.name == "push" and event.branch and event.branch == event.default_branch:
        return _tip_before_push(event) or next(iter(parents(folder, commit.sha)), commit.sha)
    return commit.sha


def _tip_before_push(event: Event) -> str | None:
    """Finds where the branch stood. The first parent will not do: after a rebase merge it is part of the change."""
    before = event.payload.before
    return before if before and before.strip("0") and not event.payload.forced else None


def _included_pulls(api: Api, event: Event) -> Iterator[PullRequest]:
    """Yields the pull requests whose changes are in this run and not yet in its baseline."""
    if event.pull:
        # A re-run replays the old payload, with the labels of that time.
        yield event.pull if event.attempt == 1 else get_pull(api, event.pull.number)
    elif group := event.payload.merge_group:
        yield from queued_pulls(api, group)
    elif event.name == "push" and event.branch == event.default_branch:
        # The merge queue brings several pull requests in one push.
        pushed = dict.fromkeys([event.sha, *(commit.id for commit in reversed(event.payload.commits or ()))])
        for sha in islice(pushed, _MAX_COMMITS):
            yield from pulls_merged_by(api, sha)


def get_pull(api: Api, number: int) -> PullRequest:
    return PullRequest.from_api(api.request("GET", f"{api.repository_url}/pulls/{number}"))


def pulls_merged_by(api: Api, sha: str) -> list[PullRequest]:
    pulls = map(PullRequest.from_api, api.items(f"{api.repository_url}/commits/{sha}/pulls"))
    return [pull for pull in pulls if pull.merged_at]


def queued_pulls(api: Api, group: MergeGroup) -> Iterator[PullRequest]:
    """Yields the group's own pull request, then those ahead in the queue. Only the branches' names tell them."""
    own = _QUEUE_REF.fullmatch(group.head_ref)
    if not own:
        return
    yield get_pull(api, int(own["number"]))
    listed = api.items(f"{api.repository_url}/git/matching-refs/heads/{quote(own['queue'])}")
    entries = {branch.object.sha: _QUEUE_REF.fullmatch(branch.ref) for branch in map(Reference.from_api, listed)}
    sha = group.base_sha
    while entry := entries.pop(sha, None):
        yield get_pull(api, int(entry["number"]))
        sha = entry["parent"]


def pull_of_run(api: Api, run: WorkflowRun) -> PullRequest | None:
    """Finds the open pull request whose head a workflow run tested. The event's own list is empty for a fork."""
    source = run.head_repository.full_name if run.head_repository else None
    if not source:
        return None
    head = f"{source.partition('/')[0]}:{run.head_branch}"
    for pull in map(PullRequest.from_api, api.items(f"{api.repository_url}/pulls", state="open", head=head)):
        if pull.head.sha == run.head_sha and pull.head.repo and pull.head.repo.full_name == source:
            return pull
    return None


def earlier_runs(api: Api, event: Event) -> list[WorkflowRun]:
    """Lists the other runs of this workflow on the pull request's head, with the last to start first.

    Their artifacts can be trusted: only a run's own jobs add to them, and GitHub says which commit a run belongs to.
    """
    assert event.pull is not None
    head = event.pull.head
    query = {"head_sha": head.sha, "event": event.name, "per_page": "100"}
    runs = list(map(WorkflowRun.from_api, api.items(f"{api.repository_url}/actions/runs", "workflow_runs", **query)))
    own = next((run for run in runs if run.id == event.run_id), None)
    others = [run for run in runs if own and run.id != own.id and _identity(run) == _identity(own)]
    others.sort(key=lambda run: (run.run_started_at or "", run.id), reverse=True)
    return [run for run in others if run.status in ("completed", "in_progress")][:_MAX_RUNS]


def _identity(run: WorkflowRun) -> tuple[object, ...]:
    return run.workflow_id, run.event, run.head_sha, run.head_branch, run.head_repository


def files_of_run(api: Api, run: WorkflowRun, filename: str) -> Iterator[bytes]:
    """Yields each file of that name in the run's artifacts whose names start with `ARTIFACT_PREFIX`."""
    listed = api.items(f"{api.repository_url}/actions/runs/{run.id}/artifacts", "artifacts", per_page="100")
    oldest_first = sorted(map(Artifact.from_api, listed), key=lambda each: each.created_at or "")
    newest = {each.name: each for each in oldest_first}  # a re-run uploads under the same name again
    for artifact in newest.values():
        if artifact.name.startswith(ARTIFACT_PREFIX) and not artifact.expired and artifact.size_in_bytes <= _MAX_BYTES:
            yield from _unpack(api.download(f"{api.repository_url}/actions/artifacts/{artifact.id}/zip"), filename)


def _unpack(content: bytes, filename: str) -> list[bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            named = [member for member in archive.infolist() if PurePosixPath(member.filename).name == filename]
            return [archive.read(member) for member in named if member.file_size <= _MAX_BYTES]
    except Exception as error:  # each method of compression has errors of its own
        raise ApiError("an artifact is not a readable zip file") from error
