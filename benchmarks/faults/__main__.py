"""Prints the table of real faults in docs/benchmarks.md: python -m benchmarks.faults DATA_FOLDER"""

import asyncio
import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from benchmarks.faults.handbook import answer_all
from benchmarks.faults.variants import FAULTS, HARMLESS, MAIN, Variant
from benchmarks.judges.models import Models
from gate.pipeline import Job, evaluate, write_outputs
from gate.records.decisions import Decision
from gate.records.outcomes import Baseline, Outcome
from gate.spec import load_spec

_EVERY = 5  # one question in five: 238, spread over the whole corpus
_SPEC = "dataset: cases.jsonl\ntarget: {recorded: answers.jsonl}\njudge: local\n"


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--keep", type=click.Path(file_okay=False, path_type=Path), help="Keep each variant's reports here.")
@click.option("--cache", type=click.Path(dir_okay=False, path_type=Path), help="Keep the models' outputs in this file.")
def main(data: Path, keep: Path | None, cache: Path | None) -> None:
    """Gates each variant of the example app against the unchanged one, with the keyless judge and default rules.

    DATA holds corpus/passages.jsonl and corpus/questions.jsonl. Exits with 1 if a target is missed.
    """
    corpus, questions = data / "corpus" / "passages.jsonl", data / "corpus" / "questions.jsonl"
    if not (corpus.is_file() and questions.is_file()):
        raise click.BadParameter(f"{data} must hold corpus/passages.jsonl and corpus/questions.jsonl")
    cases = [json.loads(line) for line in questions.read_text(encoding="utf-8").splitlines()[::_EVERY]]
    cached = Models(cache).in_every_judge() if cache else nullcontext()
    with cached, nullcontext(keep) if keep else TemporaryDirectory() as place:
        decisions = _gate_all(Path(place), corpus, cases)
    caught = [fault for fault in FAULTS if decisions[fault.label].verdict == "fail"]
    explained = sum(decisions[fault.label].cause == fault.cause for fault in caught)
    passed = sum(decisions[change.label].verdict == "pass" for change in HARMLESS)
    click.echo(
        f"\nOn {len(cases)} questions, {len(caught)} of {len(FAULTS)} faults fail the gate, {explained} of them with "
        f"the right cause, and {passed} of {len(HARMLESS)} harmless changes pass."
    )
    if len(caught) < 10 or explained < 9 or passed < 5:
        raise SystemExit(1)


def _gate_all(folder: Path, corpus: Path, cases: Sequence[Mapping[str, Any]]) -> dict[str, Decision]:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ragate.yml").write_text(_SPEC, encoding="utf-8")
    _write_rows(folder / "cases.jsonl", cases)
    on_main = [*answer_all(MAIN, corpus, cases)]
    recorded = _gate(folder, on_main, None).run
    assert recorded is not None
    baseline = Baseline(run=recorded, source="main")

    click.echo("| Change | At fault | Outputs changed | Verdict | Cause given | Largest drop |")
    click.echo("|---|---|--:|---|---|---|")
    decisions = {}
    for number, variant in enumerate((*FAULTS, *HARMLESS), 1):
        rows = [*answer_all(variant, corpus, cases)]
        outcome = _gate(folder, rows, baseline)
        write_outputs(outcome, folder / f"{number:02}")
        decisions[variant.label] = outcome.decision
        changed = sum(row != old for row, old in zip(rows, on_main, strict=True))
        if not changed:
            raise click.ClickException(f'"{variant.label}" changes no output, so it tests nothing')
        click.echo(_table_row(variant, changed, outcome.decision))
    return decisions


def _gate(folder: Path, rows: Iterable[Mapping[str, Any]], baseline: Baseline | None) -> Outcome:
    _write_rows(folder / "answers.jsonl", rows)
    return asyncio.run(evaluate(Job(load_spec(folder / "ragate.yml"), env={}), baseline))


def _write_rows(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


def _table_row(variant: Variant, changed: int, decision: Decision) -> str:
    delta, name = min((result.delta or 0.0, name) for name, result in decision.metrics.items())
    drop = f"`{name}` {-delta:.3f}" if delta < 0 else "none"
    cells = (variant.label, variant.cause or "nothing", str(changed), decision.verdict, decision.cause or "", drop)
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
