"""`ragate init`.

`survey.py` finds the candidates, `interview.py` chooses among them, and `starter.py` renders the files.
"""

import os
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from gate.cli.init.interview import Interview
from gate.cli.init.starter import ADAPTER, PLACEHOLDER, Starter, choose_action
from gate.cli.session import spec_arguments, spec_option
from gate.errors import RagateError
from gate.files import write_atomically
from gate.report import as_log_text
from gate.spec import parse_spec


@click.command("init")
@spec_option
@click.option("--dataset", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The file of questions.")
@click.option("--target", metavar="MODULE:NAME", help="The app's function or chain.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Your copy of ragate on GitHub, for the workflow.")
def command(spec_path: Path, dataset: Path | None, target: str | None, action: str | None) -> None:
    """Look for the app, a dataset and documents, and write a spec and a GitHub workflow. No file is overwritten.

    At a terminal it asks which candidates to use. Elsewhere it takes the likeliest, and lists the others.
    """
    if target is not None and ":" not in target:
        raise RagateError("must be module:name", place="--target", fix="write it like app.rag:answer")
    action = choose_action(action, os.environ)
    folder, is_new = spec_path.parent.resolve(), not os.path.lexists(spec_path)
    asks = is_new and sys.stdin.isatty() and sys.stdout.isatty()
    interview = Interview(folder / spec_path.name, os.environ, asks=asks, prints=is_new)
    starter = interview.run(os.path.relpath(dataset.resolve(), folder) if dataset else None, target, action)
    spec_text = starter.spec_text()
    parse_spec(spec_text, spec_path)  # a bad --target stops here, before anything is written
    lines = [""] * is_new + [_create(starter.spec_path, spec_text)]
    if is_new and starter.app is ADAPTER:
        lines.append(_create(starter.adapter_path, starter.adapter_text()))
    about_action = [] if os.path.lexists(starter.workflow_path) else [_about_action(action)]
    lines += [_create(starter.workflow_path, starter.workflow_text()), *about_action]
    click.echo(as_log_text("\n".join([*lines, "", *_next_steps(starter, spec_path, is_new=is_new)])))


def _create(path: Path, text: str) -> str:
    if os.path.lexists(path):
        return f"Kept {os.path.relpath(path)}, which already exists."
    write_atomically(path, text)
    return f"Wrote {os.path.relpath(path)}"


def _about_action(action: str) -> str:
    if action == PLACEHOLDER:
        return (
            f"  It cannot run yet: replace the placeholder {action} with the repository and tag of your copy of ragate."
        )
    return f"  It uses {action}. If that repository is private, allow it under its Settings, Actions, Access."


def _next_steps(starter: Starter, spec_path: Path, *, is_new: bool) -> Iterator[str]:
    steps = {"validate": "try one case, and estimate a full run", "baseline update": "score the app as it is"}
    if is_new and starter.corpus and starter.dataset is None:
        steps = {"generate": "write cases from the documents", **steps}
    yield (
        f"Next, fill in {os.path.relpath(starter.adapter_path)} and run:"
        if is_new and starter.app is ADAPTER
        else "Next:"
    )
    commands = {shlex.join(["ragate", *name.split(), *spec_arguments(spec_path)]): why for name, why in steps.items()}
    yield from (f"  {command.ljust(max(map(len, commands)))}  # {why}" for command, why in commands.items())
    if secrets := [name for name, example in starter.variables.items() if not example]:
        yield f"The workflow passes these repository secrets, so add those that are needed: {', '.join(secrets)}."
    yield f"Then commit the spec, the cases and the workflow. A push to {starter.branch} records the baseline for CI."
