"""Prints the table of model swaps in docs/benchmarks.md: python -m benchmarks.swaps DATA_FOLDER"""

import asyncio
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.judges.models import Models
from benchmarks.swaps.changes import Change, model_swaps, other_changes
from benchmarks.swaps.rewordings import Fields
from gate.pipeline import Job, evaluate
from gate.records.decisions import Decision
from gate.records.outcomes import Baseline, Outcome
from gate.report import headline
from gate.spec import load_spec

_PARTS = {"models": model_swaps, "others": other_changes}
_MOST_BLOCKED, _MOST_WARNED, _LEAST_CAUGHT = 0.05, 0.15, 0.85

_Tally = Counter[tuple[bool, str]]  # by whether the change was harmless, and its result
_RESULTS = ("fail", "warn", "caveat", "pass")


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("parts", nargs=-1, type=click.Choice([*_PARTS]))
@click.option("--cache", type=click.Path(dir_okay=False, path_type=Path), help="Keep the models' outputs in this file.")
def main(data: Path, parts: Sequence[str], cache: Path | None) -> None:
    """Gates changes to real models' answers under the default spec, and holds each verdict against people's labels.

    DATA holds swaps/*.jsonl and labelled/*.jsonl. Exits with 1 if a part misses a target.
    """
    if not any((data / "swaps").glob("*.jsonl")):
        raise click.BadParameter(f"{data} must hold swaps/*.jsonl")
    tallies: dict[str, _Tally] = defaultdict(Counter)
    totals: dict[str, _Tally] = defaultdict(Counter)
    with TemporaryDirectory() as place, Models(cache).in_every_judge() if cache else nullcontext():
        for part in parts or _PARTS:
            for change in _PARTS[part](data):
                decision = gate_change(Path(place), change).decision
                for tally in (tallies[change.group], totals[f"All {part}"]):
                    tally[change.harmless, result_of(decision)] += 1
                about = f"{change.group}: {change.label} ({len(change.edits)} cases)"
                click.echo(f"{result_of(decision):6} {about}. {headline(decision)}", err=True)
    _print_table(tallies | totals)
    if not all(map(_meets_targets, totals.values())):
        raise SystemExit(1)


def result_of(decision: Decision) -> str:
    """Returns the verdict, or "caveat" where the only warning is that the judge cannot vouch for rewritten answers."""
    codes = {reason.code for reason in decision.reasons if reason.level != "note"}
    return "caveat" if codes == {"rewritten"} else "fail" if decision.verdict == "error" else decision.verdict


def gate_change(folder: Path, change: Change) -> Outcome:
    """Records main's answers and gates the new ones. The folder's cache has each distinct answer judged only once."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "ragate.yml").write_text("dataset: cases.jsonl\n", encoding="utf-8")
    recorded = _gate(folder, ({**edit.fields, "answer": edit.before} for edit in change.edits), None).run
    assert recorded is not None
    rows = ({**edit.fields, "answer": edit.after} for edit in change.edits)
    return _gate(folder, rows, Baseline(run=recorded, source="main"))


def _gate(folder: Path, rows: Iterable[Fields], baseline: Baseline | None) -> Outcome:
    (folder / "cases.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")
    return asyncio.run(evaluate(Job(load_spec(folder / "ragate.yml"), env={}), baseline))


def _count(tally: _Tally, *, harmless: bool) -> int:
    return sum(count for (kind, _), count in tally.items() if kind == harmless)


def _meets_targets(tally: _Tally) -> bool:
    harmless, harmful = _count(tally, harmless=True), _count(tally, harmless=False)
    return (
        tally[True, "fail"] <= _MOST_BLOCKED * harmless
        and tally[True, "warn"] <= _MOST_WARNED * harmless
        and tally[False, "fail"] >= _LEAST_CAUGHT * harmful
        and not tally[False, "pass"]
    )


def _print_table(tallies: Mapping[str, _Tally]) -> None:
    click.echo("| Changes | Kind | Count | Blocked | Warned | Only the caveat | Passed |")
    click.echo("|---|---|--:|--:|--:|--:|--:|")
    for group, tally in tallies.items():
        for harmless, kind in ((True, "harmless"), (False, "harmful")):
            if count := _count(tally, harmless=harmless):
                cells = " | ".join(str(tally[harmless, result]) for result in _RESULTS)
                click.echo(f"| {group} | {kind} | {count} | {cells} |")


if __name__ == "__main__":
    main()
