"""Reads and extends `NAME.overrides.yml`, the file beside a spec in which people correct the judge."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from gate.errors import FilePlace, RagateError
from gate.files import editing, write_atomically
from gate.metrics import BUILT_IN, define, definition_of
from gate.metrics.overriding import DIGEST_PATTERN, can_override
from gate.reading import Doubtful, Entries, Items, fold, nearest, parse_yaml, read_text
from gate.records.rules import Metric, MetricOptions
from gate.records.runs import Override
from gate.spec.model import Spec

SUFFIX = ".overrides.yml"

_HEADING = "# Scores that stand in for the judge's, written by `ragate override`. Each holds for one answer.\n"
_REQUIRED = ("id", "metric", "value", "why", "digest")
_KEYS = (*_REQUIRED, "judge", "question", "answer")
_WORDS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
_AGAIN = "delete this entry, and write it again with `ragate override`"


@dataclass(frozen=True)
class OverrideEntry:
    """An override as the file has it, with what a reviewer needs in order to check it."""

    override: Override
    judged: float | None = None
    question: str | None = None
    answer: str | None = None
    place: FilePlace | None = field(default=None, compare=False)


def overrides_file(spec: Spec) -> Path:
    """Names the spec's file of overrides, which need not exist."""
    return spec.folder / f"{spec.name}{SUFFIX}"


def read_overrides(spec: Spec, path: Path | None = None) -> list[OverrideEntry]:
    """Reads and checks a file of overrides. The spec's own may be absent."""
    if path is None:
        return read_overrides(spec, own) if os.path.lexists(own := overrides_file(spec)) else []
    entries: dict[tuple[str, str], OverrideEntry] = {}
    for entry in _parse(read_text(path, path.name).text, path.name, spec):
        first = entries.setdefault(entry.override.subject, entry)
        if first.override.value != entry.override.value:
            problem = f"gives this answer another {entry.override.metric} than {first.place} does"
            raise RagateError(problem, place=entry.place, fix="keep one")
    return [*entries.values()]


def load_overrides(spec: Spec) -> tuple[Override, ...]:
    return tuple(entry.override for entry in read_overrides(spec))


def save_overrides(spec: Spec, new: Sequence[OverrideEntry]) -> Path:
    """Appends the entries, and takes out those that they replace. The rest of the file stays as it was typed."""
    with editing(path := overrides_file(spec)):
        read_overrides(spec)  # a file with conflicting entries is refused
        text = read_text(path, path.name).text if os.path.lexists(path) else _HEADING
        write_atomically(path, _with_entries(text, new, path.name, spec))
    return path


def _with_entries(text: str, new: Sequence[OverrideEntry], file: str, spec: Spec) -> str:
    subjects = {entry.override.subject for entry in new}
    old = [*_parse(text, file, spec)]
    kept = [entry for entry in old if entry.override.subject not in subjects]
    lines = [f"{line}\n" for line in text.rstrip().split("\n")]
    starts = [((entry.place and entry.place.line) or 1) - 1 for entry in old]
    for entry, start, end in reversed([*zip(old, starts, [*starts[1:], len(lines)], strict=False)]):
        if entry.override.subject in subjects:
            lines[start:end] = [line for line in lines[start:end] if line.startswith("#")]
    with suppress(RagateError):  # a list in brackets, or an indented one, cannot be added to
        extended = "".join(lines).rstrip() + "\n" + _dumped(new)
        if [entry.override for entry in _parse(extended, file, spec)] == [one.override for one in (*kept, *new)]:
            return extended
    return _HEADING + _dumped([*kept, *new])


def overridable_metric(name: str, metrics: Sequence[Metric], place: str | None) -> Metric:
    """Finds the metric of that name, and refuses one that no judge scores."""
    able = [metric.name for metric in metrics if can_override(metric)]
    choice = f"use one of {', '.join(able)}" if able else "there is no judged metric here"
    metric = min((one for one in metrics if fold(one.name) == fold(name)), key=lambda m: m.name != name, default=None)
    if metric is None:
        match = nearest(name, able, cutoff=0.8)
        raise RagateError(f'"{name}" is not measured', place=place, fix=f'did you mean "{match}"?' if match else choice)
    if not can_override(metric):
        raise RagateError(f"no judge scores {metric.name}, so it cannot be overridden", place=place, fix=choice)
    return metric


def override_value(text: str, metric: Metric, place: str | None) -> float:
    """Reads a score that the metric can have."""
    low, high = definition_of(metric).range
    word = text.strip().lower()
    with suppress(ValueError):
        value = _WORDS[word] if word in _WORDS else float(word.replace(",", "."))
        if value in (low, high) if metric.binary else low <= value <= high:
            return value
    fix = f"write {low:g} or {high:g}" if metric.binary else f"write a number from {low:g} to {high:g}"
    raise RagateError(f'"{text}" is not a score of {metric.name}', place=place, fix=fix)


def _parse(text: str, file: str, spec: Spec) -> Iterator[OverrideEntry]:
    options = dict.fromkeys(BUILT_IN, MetricOptions()) | (spec.metrics or {})
    metrics = [define(name, own) for name, own in options.items()]
    documents = parse_yaml(text, file)
    for document, first in zip(documents, documents.lines, strict=True):
        items = zip(document, document.lines, strict=True) if isinstance(document, Items) else [(document, first)]
        for item, line in items:
            if isinstance(item, Entries):
                yield _entry(item, file, metrics)
            elif item is not None:
                raise RagateError("is not an override", place=FilePlace.of(file, line), fix=_AGAIN)


def _entry(item: Entries, file: str, metrics: Sequence[Metric]) -> OverrideEntry:
    cells: dict[str, str] = {}
    places = {}
    for key, value in item.items():
        place = places[fold(key)] = FilePlace.of(file, item.lines[key])
        if fold(key) not in _KEYS:
            match = nearest(key, _KEYS)
            fix = f'did you mean "{match}"?' if match else f"an override has {', '.join(_KEYS)}"
            raise RagateError(f'"{key}" is no key of an override', place=place, fix=fix)
        if isinstance(value, Doubtful):
            raise RagateError(f"{key} {value.problem}", place=place, fix=value.fix)
        if isinstance(value, dict | list):
            raise RagateError(f"{key} is not one value", place=place, fix="put text that holds punctuation in quotes")
        cells[fold(key)] = str(value or "")
    place = FilePlace.of(file, item.line)
    if missing := [key for key in _REQUIRED if not cells.get(key, "").strip()]:
        raise RagateError(f"this override has no `{missing[0]}`", place=place, fix=_AGAIN)
    if not re.fullmatch(DIGEST_PATTERN, digest := cells["digest"].strip().lower()):
        raise RagateError("the digest is not one that ragate wrote", place=places["digest"], fix=_AGAIN)
    metric = overridable_metric(cells["metric"], metrics, places["metric"])
    value = override_value(cells["value"], metric, places["value"])
    judged = None
    with suppress(RagateError):  # it is only a reminder for the reader
        judged = override_value(cells.get("judge", ""), metric, None)
    override = Override(
        id=cells["id"].strip(), metric=metric.name, value=value, why=cells["why"].strip(), digest=digest
    )
    return OverrideEntry(override, judged, cells.get("question"), cells.get("answer"), place)


def _dumped(entries: Sequence[OverrideEntry]) -> str:
    """Writes each entry after a blank line."""
    rows = (yaml.safe_dump([_row(entry)], sort_keys=False, allow_unicode=True, width=100) for entry in entries)
    return "".join(f"\n{row}" for row in rows)


def _row(entry: OverrideEntry) -> dict[str, Any]:
    one = entry.override
    row = {
        "id": one.id,
        "metric": one.metric,
        "value": _number(one.value),
        "judge": None if entry.judged is None else _number(round(entry.judged, 4)),
        "why": one.why,
        "question": entry.question,
        "answer": entry.answer,
        "digest": one.digest,
    }
    return {key: value for key, value in row.items() if value is not None}


def _number(value: float) -> float:
    return int(value) if value.is_integer() else value
