"""Reports an outcome in files, the comment, the summary and annotations, and reads what other jobs saved."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from gate.action.step import AnnotationLevel, Step, add_summary, set_outputs
from gate.errors import RagateError
from gate.files import discard, write_atomically
from gate.github import ApiError, DeniedError, Stamp, post_comment
from gate.github.changes import ARTIFACT_PREFIX, earlier_runs, files_of_run
from gate.github.events import PullRequest
from gate.pipeline import Job, default_out, write_outputs
from gate.pipeline.gate import Shards, reuse
from gate.pipeline.outputs import clear_reports, with_error
from gate.records.base import Record
from gate.records.decisions import Reason, severity
from gate.records.outcomes import Outcome
from gate.records.runs import Commit
from gate.report import UserTemplate, render_comment, statements
from gate.storage.change import Change
from gate.storage.runfile import read_run

_LEVELS: dict[str, AnnotationLevel] = {"error": "error", "fail": "error", "warn": "warning"}
_MAX_ANNOTATIONS = 8  # the runner shows ten of a level, and a step has others to make
_POSTINGS = {
    "created": "Posted the comment.",
    "edited": "Edited the comment.",
    "outdated": "Left the comment alone: it is up to date, or the pull request has a later commit.",
}

OUTCOME = "outcome.json"
_UNEVALUATED_SHARD = "shard.json"
"""The file that says why a shard has no run."""

_MAX_BYTES = 256 * 2**20

R = TypeVar("R", bound=Record)


def report(step: Step, outcome: Outcome, template: UserTemplate | None, *, is_shard: bool) -> Outcome:
    """Reports the outcome everywhere, and returns it. One that cannot be rendered or saved becomes an error."""
    try:
        text = _render(step, outcome, template)
    except RagateError as error:
        outcome = with_error(outcome, error, step.clean)
        text = _render(step, outcome, None)
    try:
        files = _write_files(step, outcome, text, is_shard=is_shard)
    except RagateError as error:
        outcome, files = with_error(outcome, error, step.clean), {"report": "", "result": ""}
        clear_reports(step.out)  # some were written, and state the verdict from before this error
        text = _render(step, outcome, None)
    shown = step.log.masked(outcome)
    step.log.outcome(shown)
    if not is_shard or outcome.decision.verdict == "error":
        _annotate(step, shown)
        add_summary(step.env, text)
    set_outputs(step.env, verdict_outputs(outcome) | files)
    if step.event.pull and not is_shard:
        _post_or_warn(step, step.event.pull, outcome, text)
    return outcome


def verdict_outputs(outcome: Outcome) -> dict[str, str]:
    """Returns the step's outputs that describe the verdict."""
    overall = outcome.decision.overall
    figure = "" if overall is None or overall.counted is None else str(round(overall.counted, 4))
    return {"verdict": outcome.decision.verdict, "overall": figure, "verdict-overall": figure}


def post(step: Step, number: int, outcome: Outcome, text: str, stamp: Stamp) -> None:
    """Creates or edits the spec's comment, and logs which it did."""
    stamp = replace(stamp, provisional=outcome.run is None and outcome.decision.verdict == "error")
    step.log.text(_POSTINGS[post_comment(step.api, number, outcome.name, text, stamp)])


def _render(step: Step, outcome: Outcome, template: UserTemplate | None) -> str:
    shown = step.log.masked(outcome)
    return render_comment(shown, template=template, report_url=step.event.run_url(step.event.run_id))


def _write_files(step: Step, outcome: Outcome, text: str, *, is_shard: bool) -> dict[str, str]:
    out = step.out if step.inputs.out else default_out(step.spec_path.parent)
    write_outputs(outcome, out)
    write_atomically(out / "report.md", text)
    # What a shard or an earlier attempt left here must not be taken for this outcome's.
    for name in (OUTCOME, _UNEVALUATED_SHARD, *(() if outcome.run else ("run.json",))):
        discard(out / name)
    if is_shard and outcome.run is None:
        shard = _UnevaluatedShard(event_sha=step.event.sha, outcome=outcome)
        write_atomically(out / _UNEVALUATED_SHARD, shard.model_dump_json())
    elif step.event.pull and not is_shard:
        # The job that posts it does not know this one's secrets.
        write_atomically(out / OUTCOME, step.log.masked(outcome).model_dump_json())
    return {"report": step.relative(out / "report.md"), "result": step.relative(out / "result.json")}


def _post_or_warn(step: Step, pull: PullRequest, outcome: Outcome, text: str) -> None:
    """Posts the comment, or warns that it could not. That never changes the verdict."""
    event = step.event
    try:
        post(step, pull.number, outcome, text, Stamp(pull.head.sha, event.run_id, rerun=event.attempt > 1))
    except DeniedError as error:
        if event.from_fork:  # `permissions:` raises the token of any other job, even Dependabot's
            fix = "this pull request's token is read-only; a workflow_run job with mode: comment can post it"
            step.log.annotate("notice", f"The report is in the job summary, not in a comment: {fix}.")
        else:
            step.log.annotate("warning", f"The comment was not posted: {error}; give the job `pull-requests: write`.")
    except ApiError as error:
        step.log.annotate("warning", f"The comment was not posted: {error}. The report is in the job summary.")


def _annotate(step: Step, outcome: Outcome) -> None:
    found = statements(outcome.decision)
    if outcome.decision.verdict == "skipped":
        step.log.warn(f"Not evaluated. {found[0].text} {found[0].todo}")
    for statement in [one for one in found if one.level in _LEVELS][:_MAX_ANNOTATIONS]:
        text = f"{statement.text} {statement.todo}".rstrip()
        step.log.annotate(_LEVELS[statement.level], text, *_file_and_line(step, statement.reason))


def _file_and_line(step: Step, reason: Reason) -> tuple[str | None, int | None]:
    """Returns the file and the line of bad input. The error names the file from the spec or from the workspace."""
    if reason.code == "input" and reason["file"]:
        for path in (step.spec_path.parent / reason["file"], step.workspace / reason["file"]):
            with suppress(OSError):  # a place that is no file can be too long for a name
                if path.is_file():
                    return step.relative(path), reason["line"]
    return None, None


class _UnevaluatedShard(Record):
    event_sha: str
    outcome: Outcome


def find_saved(folder: Path, filename: str) -> list[Path]:
    """Finds the files of that name at any depth, since each artifact is unpacked into a folder of its own."""
    paths = (Path(parent, filename) for parent, _, files in os.walk(folder) if filename in files)
    # A fork may have planted a link, so none is followed.
    return sorted(path for path in paths if not path.is_symlink() and path.is_file())


def clear_saved(folder: Path, *, keep_shards: bool) -> None:
    """Removes what an earlier step left for other jobs. A merge keeps the shards' files, which it is about to read."""
    for name in (OUTCOME,) if keep_shards else (OUTCOME, _UNEVALUATED_SHARD, "run.json"):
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
    for path in find_saved(folder, _UNEVALUATED_SHARD):
        shard = read_saved(path, _UnevaluatedShard)
        if shard.outcome.name == name:
            _check_commit(shard.event_sha, event_sha, str(path))
            outcomes.append(shard.outcome)
    return max(outcomes, key=lambda outcome: severity(outcome.decision.verdict), default=None)


def read_saved(path: Path, kind: type[R]) -> R:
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
