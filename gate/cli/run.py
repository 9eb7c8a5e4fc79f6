"""`ragate run`."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from gate.cli import session as options
from gate.cli.session import Terminal, finish, open_job, show, warn
from gate.pipeline import local_change, read_template, replacing_reports, run_gate, write_outputs
from gate.pipeline.lookup import WORSE, find_run
from gate.pipeline.shards import parse_shard
from gate.records.outcomes import Outcome
from gate.report.cases import Cases
from gate.report.text import as_log_text, one_line
from gate.spec import load_spec


@click.command("run", cls=options.ReportingCommand)
@options.spec_option
@options.baseline_option
@options.out_option
@click.option(
    "--only",
    multiple=True,
    metavar="ID|TAG",
    help="Run just these cases; `worse` means those that got worse. Repeat it, or list with commas.",
)
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="Run just the first N cases.")
@click.option("--shard", metavar="I/N", help="Run just share I of N; `ragate merge` joins the shares.")
@click.option("--answers", metavar="RUN", help="Judge this stored run's answers instead of calling the app.")
@options.no_cache_option
@options.accept_option
@options.label_option
@options.meta_option
def command(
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
    spec, worst = options.spec_arguments(spec_path), [case.id for case in Cases(outcome).worst]
    # `last` would mean this run by then.
    against = outcome.baseline.run.id if outcome.baseline and baseline_name == "last" else baseline_name
    again = ["run", *spec, *(["--baseline", against] if against else [])]
    if worst and outcome.decision.verdict != "pass":
        commands = [["show", *spec, *["--"] * worst[0].startswith("-"), worst[0]], [*again, "--only", WORSE]]
    else:
        commands = [again] if outcome.run.subset else []
    for command in commands if not outcome.run.shard else ():
        Terminal().out(as_log_text(f"Next:   {one_line(shlex.join(['ragate', *command]))}"), style="dim")
