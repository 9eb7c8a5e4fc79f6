"""The commands that read stored runs: `ragate show`, `ragate compare` and `ragate history`."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from datetime import UTC, datetime
from pathlib import Path

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gate.cli.session import (
    ReportingCommand,
    Terminal,
    accept_option,
    baseline_option,
    finish,
    open_job,
    optional_spec,
    point_to,
    show,
    spec_arguments,
    spec_option,
    warn,
)
from gate.files import discard, write_atomically
from gate.pipeline import compare, default_out, read_template, replacing_reports, run_to_end, write_outputs
from gate.pipeline.lookup import (
    FoundCase,
    baseline_summaries,
    find_case,
    find_whole_run,
    join_history,
    local_summaries,
    named_baseline,
    with_present_overrides,
)
from gate.pipeline.review import as_comparison, compare_many
from gate.records.rules import OVERALL
from gate.report import as_log_text, wording
from gate.report.cases import Cases
from gate.report.history import ESTIMATE, PastRun, history_csv, history_json, metric_names
from gate.report.html import render_standings
from gate.report.standings import StandingsView
from gate.report.terminal import case_beside_main, labelled, paragraphs, plain, standings_summary
from gate.report.text import one_line

_PAGE = "compare.html"
_METRIC, _RUN = 40, 18  # the columns' widths, which a pipe has room for

_TABLE_ROWS = 20
_UNWRAPPED = 10_000  # a pipe has no width to keep to
_LEAST_ABOUT = 20
_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "error": "red"}


@click.command("show")
@click.argument("case_id", metavar="ID")
@click.argument("run_name", metavar="[RUN]", required=False)
@spec_option
@baseline_option
def show_command(case_id: str, run_name: str | None, spec_path: Path, baseline_name: str | None) -> None:
    """Show one case beside main's: both answers, the passages gained and lost, and the judge's reasons.

    RUN is a run.json, an id from `ragate history`, `last` or `baseline`. Default: the newest run that has the case.
    """
    with open_job(optional_spec(spec_path)) as job:
        found = find_case(job, case_id, run_name, baseline_name)
    cases = Cases(found.outcome)
    view = cases[found.id]
    own_label = "main" if found.only_on_main else "now" if view.main else "answer"
    lines = [(plain(label, "dim"), plain(text, "dim")) for label, text in _origins(found, spec_path).items() if text]
    Terminal().print(paragraphs([[case_beside_main(cases, view, own_label=own_label)], [labelled(lines)]]))


def _origins(found: FoundCase, spec_path: Path) -> dict[str, str]:
    outcome, run = found.outcome, found.outcome.run
    assert run is not None
    made = [run.id, run.label, wording.commit(run), wording.age(datetime.now(UTC) - run.created_at)]
    origins = {"baseline" if found.only_on_main else "run": ", ".join(filter(None, made))}
    if outcome.baseline:
        main = outcome.baseline
        origins["baseline"] = ", ".join(filter(None, [wording.commit(main.run), f"from {main.source}"]))
    if found.only_on_main:
        again = shlex.join(["ragate", "run", *spec_arguments(spec_path), "--only", found.id])
        origins["note"] = f"This machine has not run the case. To see your own answer: {again}"
    return origins


@click.command("compare", cls=ReportingCommand, has_default_out=False)
@click.argument("old")
@click.argument("new")
@click.argument("more", nargs=-1)
@spec_option
@click.option("--out", type=click.Path(path_type=Path, file_okay=False), help="Write the reports to this folder.")
@accept_option
def compare_command(old: str, new: str, more: tuple[str, ...], spec_path: Path, out: Path | None, accept: bool) -> None:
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


@click.command("history")
@spec_option
@click.option("--all", "every_name", is_flag=True, help="Also other specs' runs in this folder, and the server's.")
@click.option("--local", is_flag=True, help="Only this machine's runs: do not fetch the recorded baselines.")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="The newest N.  [default: 20; exports: all]")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--out", type=click.Path(path_type=Path, dir_okay=False), help="Write to this .csv or .json file.")
def history_command(
    spec_path: Path, every_name: bool, local: bool, limit: int | None, as_csv: bool, as_json: bool, out: Path | None
) -> None:
    """List this machine's runs and the recorded baselines, the newest first.

    With no spec, it lists every run made in this folder. `ragate compare` takes any two of the ids.
    """
    export = _export_format(as_csv, as_json, out)
    spec = optional_spec(spec_path)
    own = local_summaries(spec.folder, None if every_name or spec.path is None else spec.name)
    runs = join_history(own, [] if local else baseline_summaries(spec, os.environ, warn))
    if export is None:
        _print_table(runs[: limit or _TABLE_ROWS], len(runs))
        return
    text = history_csv(runs[:limit]) if export == "csv" else history_json(runs[:limit])
    if out:
        write_atomically(out, text.encode("utf-8-sig" if export == "csv" else "utf-8"))
        click.echo(f"Wrote {wording.count(len(runs[:limit]), 'run')} to {out}")
    else:
        click.echo(text.encode(), nl=False)


def _export_format(as_csv: bool, as_json: bool, out: Path | None) -> str | None:
    if as_csv and as_json:
        raise click.UsageError("--csv and --json cannot be combined; keep one")
    if as_csv or as_json:
        return "csv" if as_csv else "json"
    if out and out.suffix.lower() not in (".csv", ".json"):
        raise click.UsageError("--out must end in .csv or .json; or add --csv or --json")
    return out.suffix.lower()[1:] if out else None


def _print_table(runs: Sequence[PastRun], total: int) -> None:
    console = Terminal()
    if not runs:
        console.print("No runs yet. `ragate run` makes one.")
        return
    if not console.is_terminal:
        console.width = _UNWRAPPED
    first, *others = _tables(runs, console)
    console.print(first)
    for table in others:
        console.print("", table)
    if any(run.summary.figures is None for run in runs):
        console.print(ESTIMATE, style="dim")
    if len(runs) < total:
        console.print(f"The newest {len(runs)} of {total:,}; --limit shows more.", style="dim")


def _tables(runs: Sequence[PastRun], console: Console) -> Iterator[Table]:
    """Yields as many tables as it takes to show every metric within the terminal's width."""
    unbounded = console.options.update_width(_UNWRAPPED)
    names = [OVERALL]
    for name in metric_names(runs):
        if console.measure(_table(runs, [*names, name]), options=unbounded).minimum > console.width:
            yield _table(runs, names)
            names = []
        names.append(name)
    yield _table(runs, names)


def _table(runs: Sequence[PastRun], names: Sequence[str]) -> Table:
    """Builds a table of these metrics. The one with the overall score also describes the runs."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    table.add_column("Run", min_width=12, no_wrap=True)
    if is_first := OVERALL in names:
        table.add_column("When (UTC)", min_width=16, no_wrap=True)
        table.add_column("Verdict", min_width=7, no_wrap=True)
        table.add_column("About", min_width=_LEAST_ABOUT, overflow="fold")
    for name in names:
        table.add_column(_text(name).markup.replace("_", "_\n"), justify="right", no_wrap=True)
    several_names = len({run.summary.name for run in runs}) > 1
    for run in runs:
        summary = run.summary
        # A run that could not be evaluated has means of only some cases.
        scores = [Text(run.figure(name), "dim" if summary.verdict == "error" else "") for name in names]
        verdict = _text(run.verdict or wording.MISSING, _COLOURS.get(run.verdict or "", ""))
        described = (f"{run.utc:%Y-%m-%d %H:%M}", verdict, _about(run, several_names)) if is_first else ()
        table.add_row(_text(summary.id), *described, *scores)
    return table


def _about(run: PastRun, with_name: bool) -> Text:
    summary = run.summary
    parts = [
        (summary.name if with_name else "", "cyan"),
        (summary.label or "", "bold"),
        (run.commit, ""),
        *((f"{key}={value}", "dim") for key, value in summary.meta.items()),
        *((f"[{mark}]", "yellow") for mark in run.marks),
    ]
    return Text(" ").join(_text(text, style) for text, style in parts if text)


def _text(text: str, style: str = "") -> Text:
    return Text(as_log_text(one_line(text, 80)), style)
