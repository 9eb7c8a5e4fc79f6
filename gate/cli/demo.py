"""`ragate demo`: the handbook example, with a harmless change and a bad one."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path

import click
from rich.console import Console
from rich.markdown import Markdown
from rich.panel import Panel
from rich.text import Text

from gate.cli.session import Terminal, open_job
from gate.errors import RagateError
from gate.files import write_atomically
from gate.judges.keyless.entailment import fetch_default_models
from gate.pipeline import default_out, evaluate, run_to_end, write_outputs
from gate.records.decisions import Verdict
from gate.records.outcomes import Baseline, Outcome
from gate.report import headline, render_comment, wording
from gate.report.terminal import summary
from gate.spec import load_spec
from gate.storage.baselines import as_baseline
from gate.storage.runfile import write_run


@dataclass(frozen=True)
class DemoChange:
    """A pull request against the example's settings.py."""

    title: str
    old: str
    new: str
    expected: Verdict


CHANGES = (
    DemoChange("A pull request shrinks the index to a third", "dimensions: int = 384", "dimensions: int = 128", "pass"),
    DemoChange("Another goes too far", "dimensions: int = 384", "dimensions: int = 12", "fail"),
)

# With a key the example would call a paid model, and its own variables would change the story.
_HIDDEN_VARIABLES = ("OPENAI_", "HANDBOOK_")
_MAX_WIDTH = 100


@click.command("demo")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Work in this new folder and leave it there, with the app, its baseline and the reports.",
)
def command(keep: Path | None) -> None:
    """Record a baseline for a small RAG app, then see a harmless change pass and a worse retriever fail.

    It needs no key and spends nothing. The first run downloads the keyless judge's models (470 MB).
    """
    console = Terminal()
    console.width = min(console.width, _MAX_WIDTH)
    fetch_default_models()
    with _copy_of_example(keep) as folder:
        baseline = _record_baseline(console, folder)
        for number, change in enumerate(CHANGES, 2):
            _heading(console, f"{number}. {change.title}")
            outcome = _try_change(console, folder, change, baseline)
    _heading(console, "The comment on that pull request")
    _print_comment(console, render_comment(outcome))
    if keep:
        console.print(
            Text(f"\nOpen {default_out(keep) / 'report.html'}, or mend settings.py there and try `ragate run`.")
        )
    else:
        console.print("\nNext: `ragate init` in your repository, or `ragate demo --keep DIR` to explore this app.")


@contextmanager
def _copy_of_example(keep: Path | None) -> Iterator[Path]:
    if keep and keep.exists() and any(keep.iterdir()):
        raise RagateError("is not empty", place=str(keep), fix="give --keep a new folder")
    leftovers = shutil.ignore_patterns("__pycache__", ".ragate", "*.baseline.json")
    with tempfile.TemporaryDirectory(prefix="ragate-demo-") as scratch:
        folder = keep or Path(scratch)
        try:
            source = str(resources.files("gate.examples") / "handbook")
            shutil.copytree(source, folder, ignore=leftovers, copy_function=shutil.copyfile, dirs_exist_ok=True)
        except OSError as error:
            problem = f"cannot be written ({error.strerror})"
            raise RagateError(problem, place=str(folder), fix="give --keep a folder that you can write to") from error
        yield folder


def _record_baseline(console: Console, folder: Path) -> Baseline:
    _heading(console, "1. Record a baseline on main")
    console.print("A small RAG app answers questions about a handbook, and the keyless judge scores it.")
    outcome = _evaluate(folder, None)
    _expect(outcome, "pass")
    assert outcome.run is not None and outcome.decision.overall is not None
    baseline = Baseline(run=as_baseline(outcome.run), source=f"{outcome.name}.baseline.json")
    write_run(folder / baseline.source, baseline.run)
    figures = f"{len(outcome.run.cases)} cases, overall {wording.score(outcome.decision.overall.counted)}"
    console.print(Text.assemble("\n", ("Recorded", "bold green"), f" {figures}, in {baseline.source}"))
    return baseline


def _try_change(console: Console, folder: Path, change: DemoChange, baseline: Baseline) -> Outcome:
    console.print(Text.assemble(("settings.py\n", "dim"), (f"- {change.old}\n", "red"), (f"+ {change.new}", "green")))
    settings = folder / "settings.py"
    original = settings.read_text("utf-8")
    write_atomically(settings, original.replace(change.old, change.new))
    outcome = _evaluate(folder, baseline)
    if change is not CHANGES[-1]:  # the last one stays, so that the comment's command fails as the comment says
        write_atomically(settings, original)
    console.print(summary(outcome))
    _expect(outcome, change.expected)
    return outcome


def _evaluate(folder: Path, baseline: Baseline | None) -> Outcome:
    spec = load_spec(folder / "ragate.yml")
    assert spec.target is not None
    # The example needs ragate's own packages, whatever environment is active.
    spec = spec.replace(target=spec.target.replace(interpreter=sys.executable))
    with open_job(spec) as job:
        env = {name: value for name, value in job.env.items() if not name.startswith(_HIDDEN_VARIABLES)}
        outcome = run_to_end(evaluate(replace(job, env=env), baseline))
    write_outputs(outcome, default_out(folder))
    return outcome


def _expect(outcome: Outcome, expected: Verdict) -> None:
    decision = outcome.decision
    if decision.verdict != expected:
        raise RagateError(
            f'the demo expected "{expected}" and got "{decision.verdict}" ({headline(decision)})',
            fix="this is a fault in ragate or its installation: reinstall it, and report it if that does not help",
        )


def _heading(console: Console, title: str) -> None:
    console.print()
    console.rule(Text(title, "bold"), align="left", style="dim")
    console.print()


def _print_comment(console: Console, comment: str) -> None:
    """Prints the comment as GitHub shows it, with its sections folded. A pipe gets the Markdown instead."""
    if not console.is_terminal:
        click.echo(comment.encode(console.encoding, "replace"), nl=False)
        return
    folded = re.sub(r"<details.*?<summary>(.*?)</summary>.*?</details>\s*", r"▸ \1  \n", comment, flags=re.DOTALL)
    folded = re.sub("</?b>", "**", folded).replace("<br>", "  \n").replace("  \n|", "\n\n|")
    console.print(Panel(Markdown(folded.replace("&#8203;", "")), border_style="dim", padding=(1, 2)))
