"""Reads the artifacts that this workflow's earlier runs uploaded for the same commit.

Only a run's own jobs can add to its artifacts, and GitHub itself says which commit and workflow a run belongs to. A
comment, a branch or a cache could also be written by another workflow, or by a commit that was since pushed away.
"""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import PurePosixPath

from gate.github.api import Api, ApiError
from gate.github.events import Artifact, Event, ListedRun

ARTIFACT_PREFIX = "ragate"

_MAX_RUNS = 10  # each costs a request
_MAX_BYTES = 256 * 2**20


def earlier_runs(api: Api, event: Event) -> list[ListedRun]:
    """Lists the other runs of this workflow on the pull request's head, with the last to start first."""
    assert event.pull is not None
    head = event.pull.head
    query = {"head_sha": head.sha, "event": event.name, "per_page": "100"}
    runs = list(map(ListedRun.from_api, api.items(f"{api.repository_url}/actions/runs", "workflow_runs", **query)))
    own = next((run for run in runs if run.id == event.run_id), None)
    others = [run for run in runs if own and run.id != own.id and _identity(run) == _identity(own)]
    others.sort(key=lambda run: (run.run_started_at or "", run.id), reverse=True)
    return list(islice((run for run in others if run.status in ("completed", "in_progress")), _MAX_RUNS))


def _identity(run: ListedRun) -> tuple[object, ...]:
    return run.workflow_id, run.event, run.head_sha, run.head_branch, run.head_repository


def files_of_run(api: Api, run: ListedRun, filename: str) -> Iterator[bytes]:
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
