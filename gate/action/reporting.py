"""Reports an outcome: the files, the comment, the job summary, the outputs and the annotations.

A fork controls those files. So they are only ever parsed as records and rendered by ragate's own template, and the
pull request is the one that the event names.
"""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gate.action.saved import OUTCOME, UNEVALUATED_SHARD, find_saved, read_outcome, save_outcome, save_unevaluated_shard
from gate.action.step import Step
from gate.errors import RagateError
from gate.files import discard, write_atomically
from gate.github import AnnotationLevel, ApiError, DeniedError, Stamp, add_summary, post_comment, set_outputs
from gate.github.changes import pull_of_run
from gate.github.events import PullRequest
from gate.pipeline import default_out, write_outputs
from gate.pipeline.outputs import clear_reports, with_error
from gate.records.decisions import Reason, severity
from gate.records.outcomes import Outcome
from gate.report import UserTemplate, headline, render_comment, statements

_LEVELS: dict[str, AnnotationLevel] = {"error": "error", "fail": "error", "warn": "warning"}
_ANNOTATIONS = 8  # the runner shows ten of a level, and a step has others to make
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
    if not (is_shard and outcome.decision.verdict != "error"):
        _annotate(step, shown)
        add_summary(step.env, text)
    set_outputs(step.env, verdict_outputs(outcome) | files)
    if step.event.pull and not is_shard:
        _comment(step, step.event.pull, outcome, text)
    return outcome


def verdict_outputs(outcome: Outcome) -> dict[str, str]:
    """Gives the step's outputs that describe the verdict."""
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
    # What a shard or an earlier attempt left here must not speak for this outcome.
    for name in (OUTCOME, UNEVALUATED_SHARD, *(() if outcome.run else ("run.json",))):
        discard(out / name)
    if is_shard and outcome.run is None:
        save_unevaluated_shard(out / UNEVALUATED_SHARD, outcome, step.event.sha)
    elif step.event.pull and not is_shard:
        # The job that posts it does not know this one's secrets.
        save_outcome(out / OUTCOME, step.log.masked(outcome))
    return {"report": step.relative(out / "report.md"), "result": step.relative(out / "result.json")}


def _comment(step: Step, pull: PullRequest, outcome: Outcome, text: str) -> None:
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
    decision = outcome.decision
    if decision.verdict == "skipped":
        step.log.annotate("warning", f"Not evaluated. {headline(decision)}")
    for said in [one for one in statements(decision) if one.level in _LEVELS][:_ANNOTATIONS]:
        step.log.annotate(_LEVELS[said.level], f"{said.text} {said.todo}".rstrip(), *_place(step, said.reason))


def _place(step: Step, reason: Reason) -> tuple[str | None, int | None]:
    """Returns the file and the line of bad input. The error names the file from the spec or from the workspace."""
    if reason.code == "input" and reason["file"]:
        for path in (step.spec_path.parent / reason["file"], step.workspace / reason["file"]):
            with suppress(OSError):  # a place that is no file can be too long for a name
                if path.is_file():
                    return step.relative(path), reason["line"]
    return None, None


_MOST_SPECS = 20
_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
_ORIGIN = "\n<sub>Posted from the result that this pull request's own workflow run saved.</sub>\n"


def relay(step: Step) -> None:
    """Posts each saved outcome on the pull request that the finished workflow run tested."""
    run = step.event.payload.workflow_run
    if run is None or run.event != "pull_request":
        step.log.text("The workflow run was not a pull request's, so there is nothing to post.")
        return
    pull = step.api.retrying(lambda: pull_of_run(step.api, run))
    if pull is None:
        step.log.text("No open pull request has the run's commit as its head, so there is nothing to post.")
        return
    # Every file is checked before anything is posted.
    comments = [_read(step, path, run.id) for path in _saved(step.results)]
    stamp = Stamp(run.head_sha, run.id, rerun=run.run_attempt > 1, relayed=True)
    try:
        for outcome, text in comments:
            post(step, pull.number, outcome, text, stamp)
    except DeniedError as error:
        raise RagateError(f"the comment was not posted: {error}", fix="give the job `pull-requests: write`") from error
    gravest = max((outcome for outcome, _ in comments), key=lambda each: severity(each.decision.verdict))
    set_outputs(step.env, verdict_outputs(gravest))


def _saved(folder: Path) -> list[Path]:
    paths = find_saved(folder, OUTCOME)
    if not paths:
        fix = "download the run's artifact there, or name its folder in the input `results`"
        raise RagateError(f"holds no {OUTCOME}", place=str(folder), fix=fix)
    if len(paths) > _MOST_SPECS:
        raise RagateError(f"holds {len(paths)} results, and at most {_MOST_SPECS} are posted", place=str(folder))
    return paths


def _read(step: Step, path: Path, run_id: int) -> tuple[Outcome, str]:
    outcome = read_outcome(path)
    if not _NAME.fullmatch(outcome.name):
        raise RagateError("does not hold the name of a spec", place=str(path))
    try:
        text = render_comment(step.log.masked(outcome), report_url=step.event.run_url(run_id))
    except Exception as error:  # records that are each valid can still contradict one another
        raise RagateError("holds a result that contradicts itself", place=str(path)) from error
    return outcome, text + _ORIGIN
