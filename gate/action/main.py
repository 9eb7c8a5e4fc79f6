"""Runs the action from start to exit code. Whatever goes wrong is reported before the step fails."""

import io
import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from gate.action.application import prepare_app, restoring_ownership
from gate.action.reporting import (
    OUTCOME,
    clear_saved,
    find_saved,
    post,
    read_saved,
    read_shards,
    report,
    reused_outcome,
    verdict_outputs,
)
from gate.action.step import Log, Step, Task, add_summary, choose_task, read_step, reports_folder, set_outputs
from gate.errors import RagateError
from gate.github import DeniedError, Stamp, read_change
from gate.github.changes import pull_of_run
from gate.pipeline import Job, read_template, run_gate
from gate.pipeline.outputs import clear_reports, explained, failure, stores_text
from gate.records.decisions import EXIT_CODES, Verdict, severity
from gate.records.outcomes import Outcome
from gate.report import render_comment
from gate.signals import exit_code, interruptible
from gate.spec import Spec, load_spec

_MOUNTS = ("GITHUB_WORKSPACE", "HOME", "RUNNER_TEMP")
_KEPT_BASELINE = "The run failed, so this commit keeps its baseline."
_HOW_TO_ACCEPT = " If the drop is intended, run the workflow once with the action's input `accept: true`."

_MAX_SPECS = 20
_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
_FOOTER = "\n<sub>Posted from the result that this pull request's own workflow run saved.</sub>\n"


def main() -> NoReturn:
    """Runs the step as this process, and exits."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        with interruptible():  # in the container this is process 1, which ignores a signal that it has no handler for
            sys.exit(run_action(dict(os.environ)))  # a copy, so that the app gets nothing that our libraries set
    except KeyboardInterrupt as stop:
        print("Cancelled.", flush=True)
        sys.exit(exit_code(stop))


def run_action(env: Mapping[str, str]) -> int:
    """Runs the step in this environment, and returns its exit code."""
    log = Log(env)
    with restoring_ownership([Path(env[name]) for name in _MOUNTS if env.get(name)]):
        try:
            return _run(read_step(env, log))
        except Exception as error:
            clear_reports(reports_folder(env))
            log.traceback(error, with_message=False)
            log.annotate("error", str(explained(error).without_text()))
            with suppress(RagateError):
                set_outputs(env, {"verdict": "error"})
            return EXIT_CODES["error"]


def _run(step: Step) -> int:
    try:
        task = choose_task(step.event, step.inputs)
    except RagateError as error:
        _report_error(step, error, is_shard=False)
        return EXIT_CODES["error"]
    if task.work == "relay":
        _relay(step)
        return 0
    if task.work == "nothing":
        step.log.text("The pull request is closed, so a change of its labels starts no run.")
        return EXIT_CODES[_skip(step)]
    # Old reports go first: this step may be cancelled at any moment, and a later one may still upload the folder.
    clear_reports(step.out)
    clear_saved(step.out, keep_shards=task.work == "merge")
    try:
        verdict = _gate_and_report(step, task)
    except Exception as error:
        verdict = _report_error(step, error, is_shard=task.shard is not None)
    return EXIT_CODES[verdict]


def _gate_and_report(step: Step, task: Task) -> Verdict:
    spec, log = _load_spec(step), step.log
    job = Job(spec, step.env, shard=task.shard, accept=task.accept, progress=log.progress, log=log.text, warn=log.warn)
    log.redact = job.redact
    template = read_template(spec)
    token = step.inputs.github_token
    change = read_change(step.event, step.api, token=token, workspace=step.workspace, folder=spec.folder, warn=log.warn)
    if reused := reused_outcome(step, change, job):
        # A shard has nothing to add: the job that merges the shards finds the same verdict, and reports it.
        return _skip(step) if task.shard else report(step, reused, template, is_shard=False).decision.verdict
    shards = read_shards(step.results, spec.name, change.commit, step.event.sha) if task.work == "merge" else None
    gated = run_gate(change, job, record=task.record, shards=shards, prepare=partial(prepare_app, step))
    if gated.recording:
        log.text(gated.recording)
    verdict = report(step, gated.outcome, template, is_shard=task.shard is not None).decision.verdict
    if gated.kept_baseline:
        kept = _KEPT_BASELINE + _HOW_TO_ACCEPT * gated.outcome.decision.is_acceptable
        log.annotate("error", kept)
        add_summary(step.env, f"\n{kept}")
    if verdict == "skipped" and task.fail_on_skip:
        log.annotate("error", "The change was not evaluated, and the input fail-on-skip is set.")
        return "fail"
    return verdict


def _skip(step: Step) -> Verdict:
    set_outputs(step.env, {"verdict": "skipped"})
    return "skipped"


def _report_error(step: Step, error: Exception, *, is_shard: bool) -> Verdict:
    """Reports an error like any outcome, so that even a bug in ragate leaves no earlier green comment standing."""
    step.log.traceback(error, with_message=stores_text(step.spec_path, step.env))
    return report(step, failure(error, step.spec_path, step.env, step.clean), None, is_shard=is_shard).decision.verdict


def _load_spec(step: Step) -> Spec:
    if not step.spec_path.exists():
        fix = "run actions/checkout first, and name the spec by its path in the workspace"
        raise RagateError(f"there is no file {step.inputs.spec}", place="input spec", fix=fix)
    return load_spec(step.spec_path)


def _relay(step: Step) -> None:
    """Posts each saved outcome on the pull request that the finished workflow run tested.

    A fork controls the saved files. So they are only parsed as records and rendered by ragate's own template, and the
    pull request is the one that the event names.
    """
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
    outcome = read_saved(path, Outcome)
    if not _NAME.fullmatch(outcome.name):
        raise RagateError("does not hold the name of a spec", place=str(path))
    try:
        text = render_comment(step.log.masked(outcome), report_url=step.event.run_url(run_id))
    except Exception as error:  # records that are each valid can still contradict one another
        raise RagateError("holds a result that contradicts itself", place=str(path)) from error
    return outcome, text + _FOOTER
