"""The `ragate` command. A subcommand's module is imported only when it runs, which keeps `--help` quick."""

import atexit
import gc
import os
import pkgutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from gate.errors import RagateError
from gate.signals import exit_code, interruptible
from gate.version import VERSION

__all__ = ["main"]

COMMANDS = {
    "demo": ("demo:command", "See a harmless change pass and a bad one fail. Needs no key."),
    "init": ("init:command", "Write a spec and a workflow for this repository."),
    "generate": ("generate:command", "Write cases from your documents."),
    "add": ("add:command", "Add cases, by hand or from traces and logs."),
    "validate": ("validate:validate_command", "Check the spec, try one case, and estimate a full run."),
    "run": ("run:run_command", "Evaluate the app, compare it with the baseline, and give a verdict."),
    "show": ("history:show_command", "Show one case beside main's."),
    "override": ("override:command", "Record that the judge was wrong on an answer."),
    "baseline": ("run:baseline_command", "Record or show the baseline."),
    "compare": ("history:compare_command", "Give a verdict on two stored runs, or rank three or more."),
    "merge": ("run:merge_command", "Join the shards of a run, and give the verdict."),
    "history": ("history:history_command", "List or export past runs."),
    "serve": ("serve:command", "Browse the history and evaluate datasets in a browser."),
    "calibrate": ("calibrate:command", "Measure how well the judge agrees with labels."),
    "schema": ("validate:schema_command", "Print the spec's JSON Schema, for editors."),
}
"""Where each command is defined, and its line in the help."""

SPEC_PATH = "ragate.spec_path"
"""Where click's context keeps the `--spec` of the subcommand."""
_READER_GONE = 141  # as if by SIGPIPE


class _Ragate(click.Group):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Runs the program with rarer garbage collections, because little of what it allocates is garbage."""
        gc.set_threshold(400_000, 10, 10)
        atexit.register(gc.freeze)  # spares the collections of interpreter teardown
        return super().__call__(*args, **kwargs)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = pkgutil.resolve_name(f"gate.cli.{COMMANDS[cmd_name][0]}")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, line) for name, (_, line) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        """Runs the subcommand and turns any trouble into exit code 2, since 1 means only that the gate failed."""
        try:
            with interruptible():
                return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush fails too
            ctx.exit(_READER_GONE)
        except (KeyboardInterrupt, click.Abort) as stop:
            _say("\nStopped. The findings so far are kept for the next run.")
            ctx.exit(exit_code(stop))
        except Exception as error:
            if os.environ.get("RAGATE_DEBUG"):
                raise
            _say(f"Error: {_explain(error, ctx.meta.get(SPEC_PATH))}")
            ctx.exit(2)


def _say(text: str) -> None:
    with suppress(BrokenPipeError):
        click.echo(text, err=True)


def _explain(error: Exception, spec_path: Path | None) -> str:
    from gate.pipeline.outputs import explained, logs_text
    from gate.report import as_log_text
    from gate.secrets import Redactor

    if spec_path and not logs_text(spec_path, os.environ):
        error = explained(error).without_text()
    fault = f"ragate itself failed ({type(error).__name__}: {error}); set RAGATE_DEBUG=1 to see where, and report it"
    return as_log_text(Redactor(os.environ)(str(error) if isinstance(error, RagateError) else fault))


@click.group("ragate", cls=_Ragate, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="ragate")
def main() -> None:
    """A quality gate for RAG applications.

    Start with `ragate init` in your app's repository, or see `ragate demo`.

    Exits with 0 on pass or warn, 1 on fail, and 2 when it could not evaluate.
    """
