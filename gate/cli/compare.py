"""`ragate compare`."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import click

from gate.cli import session as options
from gate.cli.session import Terminal, finish, open_job, optional_spec, point_to, show, warn
from gate.files import discard, write_atomically
from gate.pipeline import compare, default_out, read_template, replacing_reports, run_to_end, write_outputs
from gate.pipeline.lookup import find_whole_run, local_summaries, named_baseline, with_present_overrides
from gate.pipeline.review import as_comparison, compare_many
from gate.report.html import render_standings
from gate.report.standings import StandingsView
from gate.report.terminal import standings_summary

_PAGE = "compare.html"
_METRIC, _RUN = 40, 18  # the columns' widths, which a pipe has room for


@click.command("compare", cls=options.ReportingCommand, has_default_out=False)
@click.argument("old")
@click.argument("new")
@click.argument("more", nargs=-1)
@options.spec_option
@click.option("--out", type=click.Path(path_type=Path, file_okay=False), help="Write the reports to this folder.")
@options.accept_option
def command(old: str, new: str, more: tuple[str, ...], spec_path: Path, out: Path | None, accept: bool) -> None:
    """Decide NEW against OLD, by NEW's rules, without calling the app.

    With MORE runs, show each against the first, and say which is best.

    Each is a run.json, a baseline file, an id from `ragate history`, `last` or `baseline`.
    """
    if not more:
        _decide(old, new, spec_path, out, accept)
    elif accept:
        raise click.UsageError("three or more runs get no verdict, so there is nothing to accept; leave out --accept")
    else:
        _rank((old, new, *more), spec_path, out)


def _decide(old: str, new: str, spec_path: Path, out: Path | None, accept: bool) -> None:
    with replacing_reports(spec_path, out, os.environ) if out else nullcontext():
        spec = optional_spec(spec_path)
        template = read_template(spec)
        baseline = named_baseline(old, spec, os.environ, warn)
        run = with_present_overrides(find_whole_run(new, spec, os.environ, warn), spec)
        with open_job(spec, accept=accept) as job:
            outcome = run_to_end(compare(run, baseline, job))
        outcome = as_comparison(outcome, local_summaries(spec.folder)).replace(spec=spec.path and str(spec.path))
        if out:
            write_outputs(outcome, out, template)
    show(outcome, out)
    finish(outcome)


def _rank(typed: Sequence[str], spec_path: Path, out: Path | None) -> None:
    spec = optional_spec(spec_path)
    page = (out or default_out(spec.folder)) / _PAGE
    discard(page)
    *earlier, last = (find_whole_run(name, spec, os.environ, warn) for name in typed)
    with open_job(spec) as job:
        standings = run_to_end(compare_many([*earlier, with_present_overrides(last, spec)], job))
    view = StandingsView(standings, [name.removesuffix("/run.json") for name in typed])
    console = Terminal()
    console.width = console.width if console.is_terminal else max(console.width, _METRIC + _RUN * len(typed))
    console.print(standings_summary(view))
    write_atomically(page, render_standings(view))
    point_to(page)
