"""`ragate init`."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from gate.cli.init.action_name import PLACEHOLDER, choose_action
from gate.cli.init.choices import choose, explain
from gate.cli.init.starter import StarterFiles
from gate.cli.init.survey import survey
from gate.cli.session import DEFAULT_SPEC, spec_option
from gate.errors import RagateError
from gate.files import write_atomically
from gate.report import as_log_text
from gate.spec import parse_spec


@click.command("init")
@spec_option
@click.option("--dataset", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Instead of a guess.")
@click.option("--target", metavar="MODULE:NAME", help="The app's function or chain, instead of a guess.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Your copy of ragate on GitHub, for the workflow.")
def command(spec_path: Path, dataset: Path | None, target: str | None, action: str | None) -> None:
    """Look for a dataset, an app and its documents, and write a spec and a GitHub workflow. No file is overwritten."""
    if target is not None and ":" not in target:
        raise RagateError("must be module:name", place="--target", fix="write it like app.rag:answer")
    folder = spec_path.parent.resolve()
    found = survey(folder, os.environ)
    named = _relative(dataset.resolve(), folder) if dataset else None
    starter = choose(folder / spec_path.name, found, named, target, choose_action(action, os.environ))
    is_new = not _exists(starter.spec_path)
    lines = []
    if is_new:
        parse_spec(starter.spec_text(os.environ), spec_path)  # a bad --target stops here, before anything is written
        lines += [*explain(starter, dataset_given=bool(dataset), target_given=bool(target)), ""]
    lines.append(_create(starter.spec_path, starter.spec_text(os.environ)))
    about_action = [] if _exists(starter.workflow_path) else _about_action(starter.action)
    lines += [_create(starter.workflow_path, starter.workflow_text()), *about_action]
    click.echo(as_log_text("\n".join([*lines, "", *_next_steps(starter, spec_path, is_new)])))


def _create(path: Path, text: str) -> str:
    shown = _relative(path, Path.cwd())
    if _exists(path):
        return f"Kept {shown}, which already exists."
    write_atomically(path, text)
    return f"Wrote {shown}"


def _exists(path: Path) -> bool:
    return path.is_symlink() or path.exists()


def _about_action(action: str) -> list[str]:
    if action == PLACEHOLDER:
        return [
            f"  It cannot run yet: replace the placeholder {action} with the GitHub repository and tag of",
            "  your copy of ragate, or delete the file and run `ragate init --action OWNER/REPO@REF`.",
        ]
    return [f"  It uses {action}. If that repository is private, allow it under its Settings, Actions, Access."]


def _next_steps(starter: StarterFiles, spec_path: Path, is_new: bool) -> Iterator[str]:
    option = "" if spec_path == DEFAULT_SPEC else f" --spec {shlex.quote(str(spec_path))}"
    steps = {"validate": "try one case, and estimate a full run", "run": "get a verdict"}
    generates = is_new and starter.corpus and starter.dataset is None
    if generates:
        steps = {"generate": "write cases from the documents", "validate": steps["validate"]}
        steps["baseline update"] = "score the app as it is, to compare changes with"
    yield "Next:"
    yield from (
        f"  ragate {(name + option).ljust(max(map(len, steps)) + len(option))}  # {steps[name]}" for name in steps
    )
    files = "the cases and both files" if generates else "both files"
    secrets = f", add the repository secret {' and '.join(starter.secrets)}," if starter.secrets else ""
    yield f"Then commit {files}{secrets} and push. A push to {starter.found.branch} records the baseline."


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()
