"""`mode: comment`: posts the outcome that a pull request's own job saved, from a job whose token may write.

A fork controls the saved files. So they are only parsed as records and rendered by ragate's own template, and the pull
request is the one that the event names.
"""

import re
from pathlib import Path

from gate.action.reporting import post, verdict_outputs
from gate.action.saved import OUTCOME, find_saved, read_outcome
from gate.action.step import Step
from gate.errors import RagateError
from gate.github import DeniedError, Stamp, set_outputs
from gate.github.changes import pull_of_run
from gate.records.decisions import severity
from gate.records.outcomes import Outcome
from gate.report import render_comment

_MAX_SPECS = 20
_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
_FOOTER = "\n<sub>Posted from the result that this pull request's own workflow run saved.</sub>\n"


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
    comments = [_read_and_render(step, path, run.id) for path in _find_outcomes(step.results)]
    stamp = Stamp(run.head_sha, run.id, rerun=run.run_attempt > 1, relayed=True)
    try:
        for outcome, text in comments:
            post(step, pull.number, outcome, text, stamp)
    except DeniedError as error:
        raise RagateError(f"the comment was not posted: {error}", fix="give the job `pull-requests: write`") from error
    worst = max((outcome for outcome, _ in comments), key=lambda each: severity(each.decision.verdict))
    set_outputs(step.env, verdict_outputs(worst))


def _find_outcomes(folder: Path) -> list[Path]:
    paths = find_saved(folder, OUTCOME)
    if not paths:
        fix = "download the run's artifact there, or name its folder in the input `results`"
        raise RagateError(f"holds no {OUTCOME}", place=str(folder), fix=fix)
    if len(paths) > _MAX_SPECS:
        raise RagateError(f"holds {len(paths)} results, and at most {_MAX_SPECS} are posted", place=str(folder))
    return paths


def _read_and_render(step: Step, path: Path, run_id: int) -> tuple[Outcome, str]:
    outcome = read_outcome(path)
    if not _NAME.fullmatch(outcome.name):
        raise RagateError("does not hold the name of a spec", place=str(path))
    try:
        text = render_comment(step.log.masked(outcome), report_url=step.event.run_url(run_id))
    except Exception as error:  # records that are each valid can still contradict one another
        raise RagateError("holds a result that contradicts itself", place=str(path)) from error
    return outcome, text + _FOOTER
