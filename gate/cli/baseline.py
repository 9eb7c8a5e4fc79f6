"""`ragate baseline update` and `ragate baseline show`."""

import os
from pathlib import Path
from typing import Any

import click
from rich.table import Table
from rich.text import Text

from gate.cli import session as options
from gate.cli.session import Terminal, open_job, show, warn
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
from gate.records.outcomes import Baseline
from gate.records.rules import OVERALL
from gate.report.history import unit
from gate.report.terminal import as_log_text
from gate.spec import Spec, load_spec
from gate.storage.baselines import Baselines


@click.group("baseline")
def command() -> None:
    """Record or show the run that changes are compared with."""


@command.command(cls=options.ReportingCommand)
@options.spec_option
@click.option("--from", "source", metavar="RUN", help="Record this stored run instead of making a new one.")
@options.out_option
@options.no_cache_option
@options.label_option
@options.meta_option
def update(spec_path: Path, source: str | None, out: Path | None, no_cache: bool, **settings: Any) -> None:
    """Record a new baseline. A run that fails is recorded too; one that could not be evaluated is not."""
    if source is None:
        _update_by_running(spec_path, out, use_cache=not no_cache, **settings)
    elif out or no_cache or any(settings.values()):
        raise click.UsageError("--from records a run as it is; leave out --out, --no-cache, --label and --meta")
    else:
        _update_from(source, load_spec(spec_path))


def _update_by_running(spec_path: Path, out: Path | None, **settings: Any) -> None:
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
    Terminal().out(as_log_text(gated.recording or ""))


def _update_from(source: str, spec: Spec) -> None:
    run = with_present_overrides(find_run(source, spec, os.environ, warn), spec)
    outcome = run_to_end(compare(run, None))
    with Baselines(spec, None, os.environ, warn=warn) as baselines:
        Terminal().out(as_log_text(baselines.record(run, outcome.decision.verdict, baselines.find())))
    if (made := outcome.decision.trials) < (wanted := spec.gate.full_trials):
        warn(f"That run has {made} of the {wanted} trials, so no more will be compared. Without --from, all are made.")


@command.command("show")
@options.spec_option
def show_baseline(spec_path: Path) -> None:
    """Show the baseline that a run here would be compared with."""
    baseline = require_baseline(load_spec(spec_path), os.environ, warn)
    Terminal().print(_facts(baseline), "", _means(baseline))


def _facts(baseline: Baseline) -> Table:
    run = baseline.run
    facts = {
        "Baseline": run.name,
        "From": baseline.source,
        "Run": f"{run.id} ({run.label})" if run.label else run.id,
        "Commit": run.commit and run.commit.sha[:12] + " with uncommitted changes" * run.commit.dirty,
        "Recorded": f"{run.created_at:%Y-%m-%d %H:%M %Z}",
        "Judge": run.judge.label,
        "Cases": str(len(run.cases)),
    }
    table = Table.grid(padding=(0, 2))
    for name, value in facts.items():
        if value:
            table.add_row(Text(name, "bold"), Text(as_log_text(value)))
    return table


def _means(baseline: Baseline) -> Table:
    figures = counted_figures(baseline.run)
    overall = figures.pop(OVERALL, None)
    table = Table("Metric", "Mean", "Scored", box=None, pad_edge=False)
    for name, figure in figures.items():
        table.add_row(Text(as_log_text(name)), f"{figure:.3f}{unit(name)}", str(len(case_values(baseline.run, name))))
    if overall is not None:
        table.add_row(OVERALL, f"{overall:.3f}", "", style="bold")
    return table
