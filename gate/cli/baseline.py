"""`ragate baseline update` and `ragate baseline show`."""

import os
from pathlib import Path
from typing import Any, NoReturn

import click
from rich.table import Table
from rich.text import Text

from gate.cli.session import (
    ReportingCommand,
    Terminal,
    finish,
    label_option,
    meta_option,
    no_cache_option,
    open_job,
    out_option,
    show,
    spec_option,
    warn,
)
from gate.metrics.summary import case_values, counted_figures
from gate.pipeline import (
    NotRecordedError,
    compare,
    local_change,
    read_template,
    replacing_reports,
    run_gate,
    run_to_end,
    write_outputs,
)
from gate.pipeline.lookup import find_run, require_baseline, with_present_overrides
from gate.records.outcomes import Baseline, Outcome
from gate.records.rules import OVERALL
from gate.report.history import unit
from gate.report.terminal import as_log_text
from gate.spec import Spec, load_spec
from gate.storage.baselines import Baselines


@click.group("baseline")
def command() -> None:
    """Record or show the run that changes are compared with."""


@command.command(cls=ReportingCommand)
@spec_option
@click.option("--from", "source", metavar="RUN", help="Record this stored run instead of making a new one.")
@click.option("--accept", is_flag=True, help="Replace this commit's baseline even if the run fails against it.")
@out_option
@no_cache_option
@label_option
@meta_option
def update(spec_path: Path, source: str | None, accept: bool, out: Path | None, no_cache: bool, **labels: Any) -> None:
    """Record a new baseline.

    A new commit is recorded even if its run fails. If the commit already has a baseline, a failing run does not
    replace it and exits with 1, unless you give --accept.
    """
    if source is None:
        _record_new_run(spec_path, out, accept=accept, use_cache=not no_cache, **labels)
    elif out or no_cache or any(labels.values()):
        raise click.UsageError("--from records a run as it is; leave out --out, --no-cache, --label and --meta")
    else:
        _record_stored_run(source, load_spec(spec_path), accept=accept)


def _record_new_run(spec_path: Path, out: Path | None, **settings: Any) -> None:
    try:
        with replacing_reports(spec_path, out, os.environ) as folder:
            spec = load_spec(spec_path)
            template = read_template(spec)
            with open_job(spec, **settings) as job:
                gated = run_gate(local_change(spec), job, record=True)
            write_outputs(gated.outcome, folder, template)
    except NotRecordedError as error:
        show(error.outcome, folder)
        raise
    show(gated.outcome, folder)
    if gated.kept_baseline:
        _exit_without_recording(gated.outcome)
    Terminal().out(as_log_text(gated.recording or ""))


def _record_stored_run(source: str, spec: Spec, *, accept: bool) -> None:
    run = with_present_overrides(find_run(source, spec, os.environ, warn), spec)
    with Baselines(spec, None, os.environ, warn=warn) as baselines, open_job(spec, accept=accept) as job:
        previous = baselines.find()
        replaces = previous is not None and previous.run.id != run.id and baselines.has_baseline(run.commit)
        outcome = run_to_end(compare(run, previous if replaces else None, job))
        if replaces and outcome.decision.verdict == "fail":
            show(outcome, None)
            _exit_without_recording(outcome)
        Terminal().out(as_log_text(baselines.record(run, outcome.decision.verdict, previous)))
    if (made := outcome.decision.trials) < (wanted := spec.gate.full_trials):
        warn(f"That run has {made} of the {wanted} trials, so no more will be compared. Without --from, all are made.")


def _exit_without_recording(outcome: Outcome) -> NoReturn:
    Terminal().out("The run failed, so this commit keeps its baseline. If the drop is intended, add --accept.")
    finish(outcome)


@command.command("show")
@spec_option
def show_baseline(spec_path: Path) -> None:
    """Show the baseline that a run here would be compared with."""
    baseline = require_baseline(load_spec(spec_path), os.environ, warn)
    Terminal().print(_details_table(baseline), "", _means_table(baseline))


def _details_table(baseline: Baseline) -> Table:
    run = baseline.run
    details = {
        "Baseline": run.name,
        "From": baseline.source,
        "Run": f"{run.id} ({run.label})" if run.label else run.id,
        "Commit": run.commit and run.commit.sha[:12] + " with uncommitted changes" * run.commit.dirty,
        "Recorded": f"{run.created_at:%Y-%m-%d %H:%M %Z}",
        "Judge": run.judge.label,
        "Cases": str(len(run.cases)),
    }
    table = Table.grid(padding=(0, 2))
    for name, value in details.items():
        if value:
            table.add_row(Text(name, "bold"), Text(as_log_text(value)))
    return table


def _means_table(baseline: Baseline) -> Table:
    figures = counted_figures(baseline.run)
    overall = figures.pop(OVERALL, None)
    table = Table("Metric", "Mean", "Scored", box=None, pad_edge=False)
    for name, figure in figures.items():
        table.add_row(Text(as_log_text(name)), f"{figure:.3f}{unit(name)}", str(len(case_values(baseline.run, name))))
    if overall is not None:
        table.add_row(OVERALL, f"{overall:.3f}", "", style="bold")
    return table
