"""The files that one job saves for another: a shard to merge, an outcome to post, or a verdict to reuse."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from gate.action.step import Step
from gate.errors import RagateError
from gate.files import discard, write_atomically
from gate.github import ApiError, DeniedError
from gate.github.artifacts import ARTIFACT_PREFIX, earlier_runs, files_of_run
from gate.pipeline import Job
from gate.pipeline.gate import Shards, reuse
from gate.records.base import Record
from gate.records.decisions import severity
from gate.records.outcomes import Outcome
from gate.records.runs import Commit
from gate.storage.change import Change
from gate.storage.runfile import read_run

OUTCOME = "outcome.json"
UNEVALUATED_SHARD = "shard.json"
"""The file that says why a shard has no run."""

_MAX_BYTES = 256 * 2**20

R = TypeVar("R", bound=Record)


class _UnevaluatedShard(Record):
    event_sha: str
    outcome: Outcome


def save_outcome(path: Path, outcome: Outcome) -> None:
    write_atomically(path, outcome.model_dump_json())


def save_unevaluated_shard(path: Path, outcome: Outcome, event_sha: str) -> None:
    write_atomically(path, _UnevaluatedShard(event_sha=event_sha, outcome=outcome).model_dump_json())


def find_saved(folder: Path, filename: str) -> list[Path]:
    """Finds the files of that name at any depth, since each artifact is unpacked into a folder of its own."""
    paths = (Path(parent, filename) for parent, _, files in os.walk(folder) if filename in files)
    # A fork may have planted a link, so none is followed.
    return sorted(path for path in paths if not path.is_symlink() and path.is_file())


def read_outcome(path: Path) -> Outcome:
    return _read(path, Outcome)


def clear_saved(folder: Path, *, keep_shards: bool) -> None:
    """Removes what an earlier step left for other jobs. A merge keeps the shards' files, which it is about to read."""
    for name in (OUTCOME,) if keep_shards else (OUTCOME, UNEVALUATED_SHARD, "run.json"):
        discard(folder / name)


def read_shards(folder: Path, name: str, commit: Commit | None, event_sha: str) -> Shards:
    """Reads what the shards of this spec saved, and refuses any that evaluated another commit."""
    if stopped := _worst_unevaluated_shard(folder, name, event_sha):
        return stopped
    runs = (read_run(path) for path in find_saved(folder, "run.json"))
    shards = [run for run in runs if run.shard and run.name == name]
    for run in shards:
        if run.shard and run.commit and commit:
            _check_commit(run.commit.sha, commit.sha, f"shard {run.shard.index}")
    if not shards:
        fix = "download the shards' artifacts there, or name their folder in the input `results`"
        raise RagateError(f'holds no shard of "{name}"', place=str(folder), fix=fix)
    return shards


def _worst_unevaluated_shard(folder: Path, name: str, event_sha: str) -> Outcome | None:
    """Finds the worst outcome among the shards that stopped on an error, were skipped or saw no change."""
    outcomes = []
    for path in find_saved(folder, UNEVALUATED_SHARD):
        shard = _read(path, _UnevaluatedShard)
        if shard.outcome.name == name:
            _check_commit(shard.event_sha, event_sha, str(path))
            outcomes.append(shard.outcome)
    return max(outcomes, key=lambda outcome: severity(outcome.decision.verdict), default=None)


def _read(path: Path, kind: type[R]) -> R:
    """Reads a saved record. Its errors never quote the file, because a fork may have written it."""
    fix = "use the same version of ragate in the job that saved it"
    if path.stat().st_size > _MAX_BYTES:
        raise RagateError(f"is over {_MAX_BYTES // 2**20} MiB", place=str(path))
    try:
        return kind.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise RagateError("is not a result that ragate saved", place=str(path), fix=fix) from error


def _check_commit(theirs: str, ours: str, place: str) -> None:
    if theirs != ours:
        raise RagateError(
            f"evaluated commit {theirs[:7]}, and this job has {ours[:7]}",
            place=place,
            fix="download only this workflow run's artifacts, and check out the same commit in every job",
        )


def reused_outcome(step: Step, change: Change, job: Job) -> Outcome | None:
    """Returns the commit's outcome under the present labels, or `None` if the step has to do its usual work."""
    # Whoever starts a re-run wants a new evaluation.
    if not step.event.is_label_change or step.event.attempt > 1:
        return None
    try:
        earlier = step.api.retrying(lambda: _latest_outcome(step, job.spec.name))
    except ApiError as error:
        fix = "; give the job `actions: read`" if isinstance(error, DeniedError) else ""
        step.log.warn(f"This label starts a whole run, because the commit's verdict cannot be read: {error}{fix}.")
        return None
    outcome = earlier and reuse(earlier, change, job)
    if outcome:
        step.log.text("Only the labels changed, so this commit's verdict is reused. Re-run the job to evaluate anew.")
    else:
        step.log.text(f"No artifact named {ARTIFACT_PREFIX}* holds a verdict on this commit and its present baseline.")
    return outcome


def _latest_outcome(step: Step, name: str) -> Outcome | None:
    """Finds the spec's outcome in the last run that saved one. If that run saved several, none is chosen."""
    for run in earlier_runs(step.api, step.event):
        outcomes = []
        for content in files_of_run(step.api, run, OUTCOME):
            with suppress(ValidationError):  # another release wrote it
                outcomes.append(Outcome.model_validate_json(content))
        if named := [outcome for outcome in outcomes if outcome.name == name]:
            return named[0] if len(named) == 1 else None
    return None
