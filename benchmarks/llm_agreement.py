"""Measures how well an LLM judge agrees with people, and how much it writes, without calling a provider.

    python -m benchmarks.llm_agreement record DATA FOLDER PROGRAM
    python -m benchmarks.llm_agreement score DATA FOLDER PROGRAM [FOLDER PROGRAM]

`record` runs the `ragate` PROGRAM on labelled rows, and writes its requests to FOLDER in batches that hold no label.
A model answers each NAME.txt in NAME.replies, with a line for each request: its id, a space and the JSON. `score` runs
the program again on those replies. Given two programs, it also compares the second with the first.
"""

import hashlib
import json
import math
import random
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, quantiles
from typing import Any

import click

from benchmarks.cost.bench import table
from benchmarks.cost.processes import measure
from tests.support.llm_answers import example
from tests.support.llm_server import Call, LlmServer, Reply

Row = dict[str, Any]

SAMPLES = {
    "correctness": {"correctness-evouna": 100, "correctness-financebench": 80},
    "groundedness": {
        "groundedness-begin": 50,
        "groundedness-ragtruth-qa": 70,
        "groundedness-mtrag": 30,
        "groundedness-memerag": 30,
    },
    "context_recall": {"context_recall-wice": 40},
    "answer_relevancy": {"groundedness-ragtruth-qa": 30},  # for the size of the replies: nobody labelled it
}
"""For each metric, how many rows to take from each file."""

_BATCH_REQUESTS, _BATCH_BYTES = 60, 75_000
_RESAMPLES = 2000
_PATH = click.Path(resolve_path=True, path_type=Path)


@dataclass(frozen=True)
class Scored:
    """What one program made of one metric's rows."""

    verdicts: dict[str, bool]
    """By row. A row is missing if its score is an error."""
    prompt_characters: int
    reply_characters: int


def sample(data: Path, metric: str) -> list[Row]:
    """Takes as many true rows as false ones from each file, in the order of their ids' hashes."""
    rows = []
    for name, count in SAMPLES[metric].items():
        lines = (data / "labelled" / f"{name}.jsonl").read_text(encoding="utf-8").split("\n")
        shuffled = sorted(map(json.loads, filter(None, lines)), key=lambda row: _short_hash(row["id"]))
        for label in (True, False):
            chosen = [row for row in shuffled if label in row["labels"].values()][: count // 2]
            rows += [row | {"file": name, "label": label} for row in chosen]
    return rows


def _short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _run(program: Path, metric: str, rows: list[Row], reply: Callable[[Call], Reply | None]) -> list[Row]:
    """Scores the rows on one metric, and returns the cases of result.json."""
    cases = [
        {"question": "What does the source say?", "answer": row.get("reference")}  # WiCE has neither
        | {key: row[key] for key in ("id", "question", "answer", "reference", "contexts") if key in row}
        for row in rows
    ]
    with LlmServer() as server, tempfile.TemporaryDirectory() as scratch:
        server.script = lambda call: reply(call) if call.is_chat else None
        folder = Path(scratch)
        (folder / "cases.jsonl").write_text("".join(json.dumps(case) + "\n" for case in cases))
        spec = {"dataset": "cases.jsonl", "metrics": [metric], "judge": server.judge(), "gate": {"max_errors": 0.5}}
        (folder / "ragate.yml").write_text(json.dumps(spec))
        measure([program, "run"], folder)
        return list(json.loads((folder / ".ragate/out/result.json").read_text(encoding="utf-8"))["cases"])


def _requests(program: Path, metric: str, rows: list[Row]) -> list[Call]:
    calls = {}

    def keep(call: Call) -> Reply:
        calls[call.prompt] = call
        return Reply(content=json.dumps(example(call.schema or {}, verdict=False)))

    _run(program, metric, rows, keep)
    return [*calls.values()]


def _shape(schema: Any) -> Any:
    """A schema in short, such as {"stated": ["integer"]}."""
    if schema["type"] == "object":
        return {key: _shape(part) for key, part in schema["properties"].items()}
    return [_shape(schema["items"])] if schema["type"] == "array" else schema["type"]


def _batches(calls: Sequence[Call]) -> Iterator[str]:
    """Deals requests that share their instructions into batches, each of which states those and its schemas once."""
    count = math.ceil(
        max(len(calls) / _BATCH_REQUESTS, sum(len(_texts(call).encode()) for call in calls) / _BATCH_BYTES)
    )
    by_size = sorted(calls, key=lambda call: len(call.prompt))
    for first in range(count):
        batch = sorted(by_size[first::count], key=lambda call: _short_hash(call.prompt))
        schemas = list(dict.fromkeys(json.dumps(_shape(call.schema)) for call in batch))
        parts = [f"===== INSTRUCTIONS for all {len(batch)} requests\n{batch[0].body['messages'][0]['content']}"]
        parts += [f"===== SCHEMA {number}\n{schema}" for number, schema in enumerate(schemas, 1)]
        for call in batch:
            number = schemas.index(json.dumps(_shape(call.schema))) + 1
            parts.append(f"===== REQUEST {_short_hash(call.prompt)} (schema {number})\n{_texts(call)}")
        yield "\n\n".join(parts) + "\n"


def _texts(call: Call) -> str:
    return str(call.body["messages"][1]["content"])


def _replay(program: Path, metric: str, rows: list[Row], folder: Path) -> Scored:
    lines = (line for path in folder.glob("*.replies") for line in path.read_text(encoding="utf-8").split("\n"))
    replies = dict(line.split(" ", 1) for line in lines if line.strip())
    sizes = {}

    def recorded(call: Call) -> Reply:
        if (reply := replies.get(_short_hash(call.prompt))) is None:
            return Reply(content="", message={"refusal": "no reply was recorded"})
        sizes[call.prompt] = (call.characters, len(reply))
        return Reply(content=reply)

    cases = [case for case in _run(program, metric, rows, recorded) if metric not in case.get("errors", ())]
    verdicts = {case["id"]: case["scores"][metric] in (1, None) for case in cases}  # a refusal asserts nothing false
    return Scored(verdicts, sum(sent for sent, _ in sizes.values()), sum(written for _, written in sizes.values()))


def _balanced_accuracy(rows: Sequence[Row], scored: Scored) -> float:
    """A row without a score counts as a disagreement."""
    sides = ([row for row in rows if row["label"] is label] for label in (True, False))
    return fmean(fmean(scored.verdicts.get(row["id"]) is row["label"] for row in side) for side in sides if side)


def _difference(rows: Sequence[Row], first: Scored, second: Scored) -> str:
    """The second's gain, with a 95% interval from resampling the groups of rows that share a question."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["meta"]["group"]].append(row)
    chance = random.Random(0)

    def gain(chosen: Sequence[Row]) -> float:
        return _balanced_accuracy(chosen, second) - _balanced_accuracy(chosen, first)

    draws = (chance.choices([*groups.values()], k=len(groups)) for _ in range(_RESAMPLES))
    low, *_, high = quantiles([gain([row for group in draw for row in group]) for draw in draws], n=40)
    return f"{gain(rows):+.3f} ({low:+.2f} to {high:+.2f})"


@click.group(help=__doc__)
def main() -> None:
    pass


@main.command()
@click.argument("data", type=_PATH)
@click.argument("folder", type=_PATH)
@click.argument("program", type=_PATH)
def record(data: Path, folder: Path, program: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for metric in SAMPLES:
        for number, batch in enumerate(_batches(_requests(program, metric, sample(data, metric))), 1):
            (folder / f"{metric}-{number}.txt").write_text(batch, encoding="utf-8")


@main.command()
@click.argument("data", type=_PATH)
@click.argument("pairs", type=_PATH, nargs=-1, required=True)
def score(data: Path, pairs: tuple[Path, ...]) -> None:
    versions = list(zip(pairs[::2], pairs[1::2], strict=True))
    agreement: dict[str, list[object]] = {}
    sizes: dict[str, list[object]] = {}
    for metric, files in SAMPLES.items():
        rows = sample(data, metric)
        scored = [_replay(program, metric, rows, folder) for folder, program in versions]
        sizes[f"{metric}: prompt characters a row"] = [round(one.prompt_characters / len(rows)) for one in scored]
        sizes[f"{metric}: reply characters a row"] = [round(one.reply_characters / len(rows)) for one in scored]
        sizes[f"{metric}: rows without a score"] = [len(rows) - len(one.verdicts) for one in scored]
        if metric not in rows[0]["labels"]:
            continue
        for name, chosen in {metric: rows, **{name: [r for r in rows if r["file"] == name] for name in files}}.items():
            figures = [f"{_balanced_accuracy(chosen, one):.3f}" for one in scored]
            agreement[name] = [len(chosen), *figures, *(_difference(chosen, scored[0], one) for one in scored[1:])]
    names = [folder.name for folder, _ in versions]
    click.echo(table("Balanced accuracy", ["Rows", *names, *["Difference"] * (len(names) - 1)], agreement) + "\n")
    click.echo(table("Size", names, sizes))


if __name__ == "__main__":
    main()
