"""What a step exchanges with its runner: outputs, the job summary, annotations and earlier runs' artifacts.

Only a run's own jobs can add to its artifacts, and GitHub itself says which commit and workflow a run belongs to. A
comment, a branch or a cache could also be written by another workflow, or by a commit that was since pushed away.
"""

import io
import secrets
import zipfile
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Literal

from gate.errors import RagateError
from gate.github.api import Api, ApiError
from gate.github.events import Artifact, Event, ListedRun

AnnotationLevel = Literal["error", "warning", "notice"]

_LONGEST_MESSAGE = 4000
_LARGEST_SUMMARY = 1_000_000  # the runner drops a summary of over 1 MiB whole
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY_ESCAPES = _MESSAGE_ESCAPES | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(
    level: AnnotationLevel, message: str, *, title: str, file: str | None = None, line: int | None = None
) -> str:
    """Returns the workflow command that shows `message` on the run's page, and in the diff if it has a file."""
    properties = {"title": title, "file": file, "line": line}
    listed = ",".join(f"{key}={str(value).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items() if value)
    return f"::{level} {listed}::{message[:_LONGEST_MESSAGE].translate(_MESSAGE_ESCAPES)}"


def set_outputs(env: Mapping[str, str], outputs: Mapping[str, str]) -> None:
    _append(env, "GITHUB_OUTPUT", "".join(_output(name, value) for name, value in outputs.items()))


def _output(name: str, value: str) -> str:
    if "\n" not in value and "\r" not in value:
        return f"{name}={value}\n"
    delimiter = secrets.token_hex(16)
    return f"{name}<<{delimiter}\n{value}\n{delimiter}\n"


def add_summary(env: Mapping[str, str], markdown: str) -> None:
    fitting = markdown.encode("utf-8", "replace")[:_LARGEST_SUMMARY].decode("utf-8", "ignore")
    _append(env, "GITHUB_STEP_SUMMARY", f"{fitting}\n")


def _append(env: Mapping[str, str], variable: str, text: str) -> None:
    if not env.get(variable):
        return
    try:
        with Path(env[variable]).open("a", encoding="utf-8", errors="replace") as file:
            file.write(text)
    except OSError as error:
        raise RagateError(f"cannot be written ({error.strerror})", place=variable) from error


ARTIFACT_PREFIX = "ragate"

_MOST_RUNS = 10  # each costs a request
_LARGEST = 256 * 2**20


def earlier_runs(api: Api, event: Event) -> list[ListedRun]:
    """Lists the other runs of this workflow on the pull request's head, with the last to start first."""
    assert event.pull is not None
    head = event.pull.head
    query = {"head_sha": head.sha, "event": event.name, "per_page": "100"}
    runs = list(map(ListedRun.from_api, api.items(f"{api.repository_url}/actions/runs", "workflow_runs", **query)))
    own = next((run for run in runs if run.id == event.run_id), None)
    others = [run for run in runs if own and run.id != own.id and _origin(run) == _origin(own)]
    others.sort(key=lambda run: (run.run_started_at or "", run.id), reverse=True)
    return list(islice((run for run in others if run.status in ("completed", "in_progress")), _MOST_RUNS))


def _origin(run: ListedRun) -> tuple[object, ...]:
    return run.workflow_id, run.event, run.head_sha, run.head_branch, run.head_repository


def files_of_run(api: Api, run: ListedRun, filename: str) -> Iterator[bytes]:
    """Yields each file of that name in the run's artifacts whose names start with `ARTIFACT_PREFIX`."""
    listed = api.items(f"{api.repository_url}/actions/runs/{run.id}/artifacts", "artifacts", per_page="100")
    oldest_first = sorted(map(Artifact.from_api, listed), key=lambda each: each.created_at or "")
    newest = {each.name: each for each in oldest_first}  # a re-run uploads under the same name again
    for artifact in newest.values():
        if artifact.name.startswith(ARTIFACT_PREFIX) and not artifact.expired and artifact.size_in_bytes <= _LARGEST:
            yield from _unpack(api.download(f"{api.repository_url}/actions/artifacts/{artifact.id}/zip"), filename)


def _unpack(content: bytes, filename: str) -> list[bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            named = [member for member in archive.infolist() if PurePosixPath(member.filename).name == filename]
            return [archive.read(member) for member in named if member.file_size <= _LARGEST]
    except Exception as error:  # each method of compression has errors of its own
        raise ApiError("an artifact is not a readable zip file") from error
