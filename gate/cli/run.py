"""The commands that evaluate the app: `ragate run`, `ragate merge` and `ragate baseline`."""

import os
import shlex
from pathlib import Path
from typing import Any, NoReturn

import click
from rich.table import Table
from rich.text import Text

from gate.cli.session import (
    ReportingCommand,
    Terminal,
    accept_option,
    baseline_option,
    finish,
    label_option,
    meta_option,
    no_cache_option,
    open_job,
    optional_spec,
    out_option,
    show,
    spec_arguments,
    spec_option,
    warn,
)
from gate.metrics.summary import case_values, counted_figures
from gate.pipeline import (
    NotRecordedError,
    compare,
    default_out,
    local_change,
    read_template,
    replacing_reports,
    run_gate,
    run_to_end,
    write_outputs,
)
from gate.pipeline.lookup import WORSE, find_run, require_baseline, with_present_overrides
from gate.pipeline.shards import parse_shard
from gate.records.outcomes import Baseline, Outcome
from gate.records.rules import OVERALL
from gate.report import wording
from gate.report.cases import Cases
from gate.report.text import as_log_text, one_line
from gate.spec import Spec, load_spec
from gate.storage.baselines import Baselines


@click.command("run", cls=ReportingCommand)
@spec_option
@baseline_option
@out_option
@click.option(
    "--only",
    multiple=True,
    metavar="ID|TAG",
    help="Run just these cases; `worse` means those that got worse. Repeat it, or list with commas.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Run just the first N cases.")
@click.option("--shard", metavar="I/N", help="Run just share I of N; `ragate merge` joins the shares.")
@click.option("--answers", metavar="RUN", help="Judge this stored run's answers instead of calling the app.")
@no_cache_option
@accept_option
@label_option
@meta_option
def run_command(
    spec_path: Path,
    baseline_name: str | None,
    out: Path | None,
    shard: str | None,
    answers: str | None,
    no_cache: bool,
    **settings: Any,
) -> None:
    """Run the app on the dataset, judge it, compare it with the baseline, and decide."""
    with replacing_reports(spec_path, out, os.environ) as folder:
        spec = load_spec(spec_path)
        template = read_template(spec)
        settings["shard"] = parse_shard(shard, "--shard") if shard else None
        settings["answers"] = find_run(answers, spec, os.environ, warn) if answers else None
        with open_job(spec, use_cache=not no_cache, **settings) as job:
            outcome = run_gate(local_change(spec), job, against=baseline_name).outcome
        write_outputs(outcome, folder, template)
    show(outcome, folder)
    _suggest(outcome, spec_path, baseline_name)
    finish(outcome)


def _suggest(outcome: Outcome, spec_path: Path, baseline_name: str | None) -> None:
    """Prints the commands that lead on from a run whose cases got worse, or from a partial run that is clean."""
    assert outcome.run is not None
    spec, worst = spec_arguments(spec_path), [case.id for case in Cases(outcome).worst]
    # `last` would mean this run by then.
    against = outcome.baseline.run.id if outcome.baseline and baseline_name == "last" else baseline_name
    again = ["run", *spec, *(["--baseline", against] if against else [])]
    if worst and outcome.decision.verdict != "pass":
        commands = [["show", *spec, *["--"] * worst[0].startswith("-"), worst[0]], [*again, "--only", WORSE]]
    else:
        commands = [again] if outcome.run.subset else []
    for command in commands if not outcome.run.shard else ():
        Terminal().out(as_log_text(f"Next:   {one_line(shlex.join(['ragate', *command]))}"), style="dim")


@click.command("merge", cls=ReportingCommand)
@click.argument("runs", nargs=-1, required=True, metavar="RUN.json...")
@spec_option
@baseline_option
@out_option
@accept_option
@click.option("--all-trials", is_flag=True, help="Keep every trial, for a run that is to become the baseline.")
def merge_command(
    runs: tuple[str, ...], spec_path: Path, baseline_name: str | None, out: Path | None, accept: bool, all_trials: bool
) -> None:
    """Join the runs of `ragate run --shard`, and decide as one whole run would have."""
    with replacing_reports(spec_path, out, os.environ) as folder:
        spec = optional_spec(spec_path)
        template = read_template(spec)
        shards = [find_run(name, spec, os.environ, warn) for name in runs]
        with open_job(spec, all_trials=all_trials, accept=accept) as job:
            outcome = run_gate(local_change(spec), job, against=baseline_name, shards=shards).outcome
        write_outputs(outcome, folder if out else default_out(spec.folder), template)
    show(outcome, folder)
    finish(outcome)


@click.group("baseline")
def baseline_command() -> None:
    """Record or show the run that changes are compared with."""


@baseline_command.command(cls=ReportingCommand)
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
    advice = " If the drop is intended, add --accept." * outcome.decision.is_acceptable
    Terminal().out(f"The run failed, so this commit keeps its baseline.{advice}")
    finish(outcome)


@baseline_command.command("show")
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
        table.add_row(Text(as_log_text(name)), wording.score(figure, name), str(len(case_values(baseline.run, name))))
    if overall is not None:
        table.add_row(OVERALL, wording.score(overall), "", style="bold")
    return table
