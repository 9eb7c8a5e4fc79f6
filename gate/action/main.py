"""Running the action from start to exit code. Whatever goes wrong is reported before the step fails."""

import io
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from gate.action.application import handing_back, prepared
from gate.action.reporting import relay, report
from gate.action.saved import clear_saved, read_shards, reused_outcome
from gate.action.step import Activity, Log, Step, choose_activity, out_of, read_step
from gate.errors import RagateError
from gate.github import add_summary, read_change, set_outputs
from gate.pipeline import Job, read_template, run_gate
from gate.pipeline.gate import Gated
from gate.pipeline.outputs import clear_reports, explained, failure
from gate.records.decisions import EXIT_CODES
from gate.records.outcomes import Outcome
from gate.report import UserTemplate
from gate.signals import exit_code, interruptible
from gate.spec import Spec, load_spec

_MOUNTS = ("GITHUB_WORKSPACE", "HOME", "RUNNER_TEMP")
_KEPT_BASELINE = (
    "The run failed, so this commit keeps its baseline. "
    "If the drop is intended, run the workflow once with the action's input `accept: true`."
)


def main() -> NoReturn:
    """Runs the step as this process, and exits."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        with interruptible():  # in the container this is process 1, which ignores a signal that it has no handler for
            sys.exit(run_action(dict(os.environ)))  # a copy, so that what our libraries set there misses the app
    except KeyboardInterrupt as stop:
        print("Cancelled.", flush=True)
        sys.exit(exit_code(stop))


def run_action(env: Mapping[str, str]) -> int:
    """Runs the step in this environment, and returns its exit code."""
    log = Log(env)
    with handing_back([Path(env[name]) for name in _MOUNTS if env.get(name)]):
        try:
            return _run(read_step(env, log))
        except Exception as error:
            clear_reports(out_of(env))
            log.fault(error)
            log.annotate("error", str(explained(error)))
            with suppress(RagateError):
                set_outputs(env, {"verdict": "error"})
            return EXIT_CODES["error"]


def _run(step: Step) -> int:
    try:
        activity = choose_activity(step.event, step.inputs)
    except RagateError as error:
        _report_failure(step, error, is_shard=False)
        return EXIT_CODES["error"]
    if activity.work == "relay":
        relay(step)
        return 0
    if activity.work == "nothing":
        step.log.text("The pull request is closed, so a change of its labels starts no run.")
        set_outputs(step.env, {"verdict": "skipped"})
        return 0
    # The step may be cancelled at any moment, and a later one may upload the folder all the same.
    clear_reports(step.out)
    clear_saved(step.out, keep_shards=activity.work == "merge")
    is_shard = activity.shard is not None
    try:
        gated, template = _gate(step, activity)
        outcome = gated.outcome
        if is_shard and outcome.run and not outcome.run.shard:
            # It is the reused verdict on the whole, which the merge finds and reports too.
            set_outputs(step.env, {"verdict": "skipped"})
            return EXIT_CODES["skipped"]
        outcome = report(step, outcome, template, is_shard=is_shard)
        if gated.kept_baseline:
            step.log.annotate("error", _KEPT_BASELINE)
            add_summary(step.env, f"\n{_KEPT_BASELINE}")
    except Exception as error:
        outcome = _report_failure(step, error, is_shard=is_shard)
    if outcome.decision.verdict == "skipped" and activity.fails_on_skip:
        step.log.annotate("error", "The change was not evaluated, and the input fail-on-skip is set.")
        return EXIT_CODES["fail"]
    return EXIT_CODES[outcome.decision.verdict]


def _gate(step: Step, activity: Activity) -> tuple[Gated, UserTemplate | None]:
    spec, log = _load_spec(step), step.log
    job = Job(
        spec, step.env, shard=activity.shard, accept=activity.accept, progress=log.progress, log=log.text, warn=log.warn
    )
    log.redact = job.redact
    template = read_template(spec)
    token = step.inputs.github_token
    change = read_change(step.event, step.api, token=token, workspace=step.workspace, folder=spec.folder, warn=log.warn)
    if reused := reused_outcome(step, change, job):
        return Gated(reused), template
    shards = read_shards(step.results, spec.name, change.commit, step.event.sha) if activity.work == "merge" else None
    gated = run_gate(change, job, record=activity.record, shards=shards, prepare=partial(prepared, step))
    if gated.recording:
        log.text(gated.recording)
    return gated, template


def _report_failure(step: Step, error: Exception, *, is_shard: bool) -> Outcome:
    """Reports an error like any outcome. Even a fault of ours must not leave an earlier green comment standing."""
    step.log.fault(error)
    return report(step, failure(error, step.spec_path, step.clean), None, is_shard=is_shard)


def _load_spec(step: Step) -> Spec:
    if not step.spec_path.exists():
        fix = "run actions/checkout first, and name the spec by its path in the workspace"
        raise RagateError(f"there is no file {step.inputs.spec}", place="input spec", fix=fix)
    return load_spec(step.spec_path)
