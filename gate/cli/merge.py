"""`ragate merge`."""

import os
from pathlib import Path

import click

from gate.cli import session as options
from gate.cli.session import finish, open_job, optional_spec, show, warn
from gate.pipeline import default_out, local_change, read_template, replacing_reports, run_gate, write_outputs
from gate.pipeline.lookup import find_run


@click.command("merge", cls=options.ReportingCommand)
@click.argument("runs", nargs=-1, required=True, metavar="RUN.json...")
@options.spec_option
@options.baseline_option
@options.out_option
@options.accept_option
@click.option("--all-trials", is_flag=True, help="Keep every trial, for a run that is to become the baseline.")
def command(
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
