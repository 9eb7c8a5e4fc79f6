"""What the commands share: their options, reading the spec, showing progress and printing the outcome."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from gate.cli import SPEC_PATH
from gate.pipeline import Job
from gate.records.decisions import EXIT_CODES
from gate.records.outcomes import Outcome
from gate.report import as_log_text
from gate.report.terminal import summary
from gate.spec import Spec, default_spec, load_spec

DEFAULT_SPEC = Path("ragate.yml")


class ReportingCommand(click.Command):
    """A command that writes reports. A mistake in its arguments removes the earlier ones, as any failure does."""

    def __init__(self, *args: Any, has_default_out: bool = True, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._has_default_out = has_default_out

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except click.UsageError:
            from gate.pipeline.outputs import clear_reports, out_folder

            given = self.make_context(ctx.info_name, args, resilient_parsing=True, ignore_unknown_options=True).params
            if given.get("out") or self._has_default_out:
                clear_reports(out_folder(given.get("spec_path") or DEFAULT_SPEC, given.get("out")))
            raise


def _remember_spec(ctx: click.Context, param: click.Parameter, path: Path) -> Path:
    ctx.meta[SPEC_PATH] = path
    return path


spec_option = click.option(
    "--spec",
    "spec_path",
    type=click.Path(path_type=Path),
    default=DEFAULT_SPEC,
    show_default=True,
    callback=_remember_spec,
    help="The spec.",
)


def spec_arguments(path: Path) -> list[str]:
    """Returns what a suggested command needs in order to find the same spec."""
    return [] if path == DEFAULT_SPEC else ["--spec", str(path)]


out_option = click.option(
    "--out",
    type=click.Path(path_type=Path, file_okay=False),
    help="The folder for the run and its reports.  [default: .ragate/out beside the spec]",
)
baseline_option = click.option(
    "--baseline",
    "baseline_name",
    metavar="RUN",
    help="Compare with this instead of the recorded baseline: a run.json, an id from `ragate history`, or `last`.",
)
accept_option = click.option("--accept", is_flag=True, help="Let an intended regression or a loosened spec through.")
no_cache_option = click.option("--no-cache", is_flag=True, help="Judge every answer afresh.")
label_option = click.option("--label", help="A name for this run in the history.")


def _pairs(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str]:
    pairs = [value.partition("=") for value in values]
    for key, equals, value in pairs:
        if not (key and equals):
            raise click.BadParameter(f'"{key}{equals}{value}" is not KEY=VALUE; write, say, --meta top_k=5')
    return {key: value for key, _, value in pairs}


meta_option = click.option(
    "--meta", multiple=True, metavar="KEY=VALUE", callback=_pairs, help="Kept with the run. May be repeated."
)


class Terminal(Console):
    """A console that never fails the command, even in an encoding that lacks a character or after `| head`."""

    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, highlight=False)
        if isinstance(self.file, io.TextIOWrapper) and self.file.errors != "backslashreplace":
            self.file.reconfigure(errors="replace")

    def on_broken_pipe(self) -> None:
        """Goes quiet when the reader has left. rich would exit with 1, which means that the gate failed."""
        self.quiet = True
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())


def warn(text: str, console: Console | None = None) -> None:
    """Prints a warning on standard error. Give the console of a progress bar, so that it appears above the bar."""
    (console or Terminal(stderr=True)).out(f"Warning: {as_log_text(text)}")


def optional_spec(path: Path) -> Spec:
    """Loads the spec, or gives the defaults where there is none and none was named."""
    return default_spec(Path.cwd()) if path == DEFAULT_SPEC and not path.exists() else load_spec(path)


@contextmanager
def open_job(spec: Spec, **settings: Any) -> Iterator[Job]:
    """Builds a job in this process's environment, with its progress and the app's prints on standard error."""
    console = Terminal(stderr=True)
    columns = (TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    phases: dict[str, TaskID] = {}

    def progress(phase: str, done: int, total: int) -> None:
        if phase not in phases:
            phases[phase] = bar.add_task(phase)
            if not console.is_terminal:
                console.out(f"{phase}: {total} case{'s' * (total != 1)}")
        bar.update(phases[phase], completed=done, total=total)

    def remark(line: str) -> None:
        console.out(as_log_text(line), style="dim")

    def log(line: str) -> None:
        if console.is_terminal:
            remark(f"app | {line}")
        else:  # rich takes far longer over a line than an app does to print it
            with suppress(OSError):
                console.file.write(as_log_text(f"app | {line}") + "\n")

    with bar if console.is_terminal else nullcontext():
        yield Job(
            spec,
            dict(os.environ),
            progress=progress,
            log=log,
            remark=remark,
            warn=partial(warn, console=console),
            **settings,
        )


def show(outcome: Outcome, out: Path | None) -> None:
    """Prints the summary, and where the full report is."""
    Terminal().print(summary(outcome))
    if out:
        point_to(out / "report.html")


def point_to(page: Path) -> None:
    """Prints where a page is."""
    where = page.relative_to(Path.cwd()) if page.is_relative_to(Path.cwd()) else page
    Terminal().out(f"Report: {as_log_text(str(where))}", style="dim")


def finish(outcome: Outcome) -> NoReturn:
    """Exits with the verdict's code."""
    click.get_current_context().exit(EXIT_CODES[outcome.decision.verdict])
