"""Reports an outcome: the files, the comment, the job summary, the outputs and the annotations."""

from contextlib import suppress
from dataclasses import replace

from gate.action.saved import OUTCOME, UNEVALUATED_SHARD, save_outcome, save_unevaluated_shard
from gate.action.step import Step
from gate.errors import RagateError
from gate.files import discard, write_atomically
from gate.github import AnnotationLevel, ApiError, DeniedError, Stamp, add_summary, post_comment, set_outputs
from gate.github.events import PullRequest
from gate.pipeline import default_out, write_outputs
from gate.pipeline.outputs import clear_reports, with_error
from gate.records.decisions import Reason
from gate.records.outcomes import Outcome
from gate.report import UserTemplate, render_comment, statements

_LEVELS: dict[str, AnnotationLevel] = {"error": "error", "fail": "error", "warn": "warning"}
_MAX_ANNOTATIONS = 8  # the runner shows ten of a level, and a step has others to make
_POSTINGS = {
    "created": "Posted the comment.",
    "edited": "Edited the comment.",
    "outdated": "Left the comment alone: it is up to date, or the pull request has a later commit.",
}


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
    for name in (OUTCOME, UNEVALUATED_SHARD, *(() if outcome.run else ("run.json",))):
        discard(out / name)
    if is_shard and outcome.run is None:
        save_unevaluated_shard(out / UNEVALUATED_SHARD, outcome, step.event.sha)
    elif step.event.pull and not is_shard:
        # The job that posts it does not know this one's secrets.
        save_outcome(out / OUTCOME, step.log.masked(outcome))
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
