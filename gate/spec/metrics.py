"""Checks the spec's metrics, limits, weights and rubrics."""

import json
import math
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from gate.datasets.files import locate
from gate.datasets.roles import TEXT_CHECKS, role_of
from gate.errors import FilePlace, OptionError, RagateError
from gate.metrics import BUILT_IN, define, definition_of
from gate.metrics.definition import SHARE
from gate.reading import Entries, Items, fold, nearest, read_text
from gate.records.rules import DEFAULT_WEIGHTS, OVERALL, Bounds, Limit, Metric, MetricOptions, Rubric
from gate.spec.errors import CHECKS_ARE_PER_CASE, as_share
from gate.spec.model import Keys, Spec, dotted

_OWN_NAME = re.compile(r"[^\W_][\w .-]{0,63}")
_OTHER_TOOLS = {fold(other): name for name, entry in BUILT_IN.items() for other in entry.known_elsewhere_as}
_MAX_RUBRIC_BYTES = 200_000
_MOST_GRADES = 21
_ENDING = r"\.(?:md|markdown|mdx|te?xt|rst|j2|jinja2?|prompt|rubric|ya?ml|json|html?|docx?|pdf)"
_FILE_NAME = re.compile(rf"file://.+|\.{{1,2}}[/\\]\S+|\S+{_ENDING}|\S+[/\\][^\n]+{_ENDING}", re.I)


def expand_metrics(document: Entries, file: str) -> Entries:
    """Turns a list of metrics into a mapping, and gives each built-in name its own spelling."""
    for key, block in document.items():
        if fold(key) in ("metrics", "limits", "weights") and block is not None:
            is_listed = fold(key) == "metrics" and not isinstance(block, Entries)
            if is_listed or isinstance(block, Entries):
                document[key] = _by_name(_entries(block, document.lines[key]), file)
    return document


def _entries(block: Any, line: int) -> Iterator[tuple[str, Any, int]]:
    """Yields each name, with its options and its line."""
    if isinstance(block, Entries):
        yield from ((name, options, block.lines[name]) for name, options in block.items())
    elif isinstance(block, Items):
        for item, item_line in zip(block, block.lines, strict=True):
            yield from _entries(item, item_line)
    elif isinstance(block, str):
        yield from ((name.strip(), None, line) for name in block.split(",") if name.strip())


def _by_name(entries: Iterator[tuple[str, Any, int]], file: str) -> Entries:
    spellings = {fold(name): name for name in (*BUILT_IN, OVERALL)}
    by_name = Entries()
    for written, options, line in entries:
        name = spellings.get(fold(written), written)
        if name in by_name:
            problem = f'"{name}" is given twice (first on line {by_name.lines[name]})'
            raise RagateError(problem, place=FilePlace.of(file, line), fix="keep one")
        by_name[name], by_name.lines[name] = options, line
    return by_name


def check_metrics(spec: Spec) -> None:
    """Refuses a metric, a rubric, a limit or a weight that is a mistake whatever the data."""
    for name, options in (spec.metrics or {}).items():
        _check_rubric(spec, name, options)
    metrics = {name: _define(spec, "metrics", name) for name in spec.metrics or ()}
    for name, limit in spec.limits.items():
        _check_limit(spec, name, limit, None if name == OVERALL else metrics.get(name) or _define(spec, "limits", name))
    for name, weight in spec.weights.items():
        metric = metrics.get(name) or _define(spec, "weights", name)
        if weight and metric.direction == "lower":
            problem = f'"{name}" is better when lower, so it cannot count toward `{OVERALL}`'
            raise RagateError(problem, place=spec.where("weights", name), fix="give it a `max` under `limits` instead")


def _define(spec: Spec, block: str, name: str) -> Metric:
    own = spec.metrics or {}
    options, place = own.get(name, MetricOptions()), spec.where(block, name)
    is_own = bool(options.rubric or options.python)
    if is_own and not _OWN_NAME.fullmatch(name):
        raise RagateError("a metric's name is not plain", place=place, fix="use up to 64 letters, digits, - and _")
    if options.python is not None and not re.fullmatch(r"[^:]+:[\w.]+", options.python):
        problem = f"`metrics.{name}.python` must be module:function"
        raise RagateError(problem, place=spec.where(block, name, "python"), fix="write it like evals.checks:is_polite")
    if not is_own and name not in (*BUILT_IN, OVERALL):
        known = [*BUILT_IN, *(own.keys() - {name}), *([OVERALL] if block == "limits" else [])]
        if advice := _advise(name, known):
            raise RagateError(f'there is no metric "{name}"', place=place, fix=advice)
    try:
        return define(name, options)
    except OptionError as error:
        raise RagateError(error.problem, place=place, fix=error.fix) from None


def _advise(name: str, known: list[str]) -> str | None:
    if role_of(name) in TEXT_CHECKS:
        return CHECKS_ARE_PER_CASE
    if function := re.fullmatch(r"[\w./]+:(\w+)", name):
        return f'give the function a name of its own, as in {function[1]}: {{python: "{name}"}}'
    match = _OTHER_TOOLS.get(fold(name)) or nearest(name, known, cutoff=0.75)
    return f'did you mean "{match}"?' if match else None


def _check_limit(spec: Spec, name: str, limit: Limit, metric: Metric | None) -> None:
    if metric and not (definition := definition_of(metric)).may_block:
        fix = f"give it a `{'max' if metric.direction == 'lower' else 'min'}`"
        fix += f" in {definition.unit}, or a `max_rise`" if definition.unit else ""
        if key := next((key for key in ("max_drop", "max_broken") if getattr(limit, key) is not None), None):
            problem = f'"{name}" is not a score, so no case breaks on it'
            raise RagateError(problem, place=spec.where("limits", name, key), fix=fix)
    elif limit.max_rise is not None:
        problem = f'"{name}" is a score, and `max_rise` is for a size, a count, a cost or a latency'
        fix = "give it a `max_drop`, which is the most that a score may get worse"
        raise RagateError(problem, place=spec.where("limits", name, "max_rise"), fix=fix)
    for keys, bounds in _all_bounds(name, limit):
        _check_bounds(spec, keys, bounds, _range(metric))


def _check_bounds(spec: Spec, keys: Keys, bounds: Bounds, scores: tuple[float, float]) -> None:
    low, high = scores
    reach = f"from {low:g} to {high:g}" if math.isfinite(high) else f"from {low:g} up"
    for key in ("min", "max", "max_drop"):
        if (value := getattr(bounds, key, None)) is not None and not low <= value <= high:
            fix = (scores == SHARE and as_share(value, 1)) or "write one in that range"
            raise RagateError(
                f'`{key}` is {value:g}, but "{keys[1]}" runs {reach}', place=spec.where(*keys, key), fix=fix
            )
    if bounds.min is not None and bounds.max is not None and bounds.min > bounds.max:
        raise RagateError("`min` is over `max`, so nothing can pass", place=spec.where(*keys, "min"), fix="swap them")


def idle_settings(spec: Spec, metrics: Mapping[str, Metric], cases: int) -> Iterator[str]:
    """Yields a note for each limit that can never trip and each weight that counts for nothing.

    These are not refused, because a spec may hold one on purpose: `min: 0` adds a metric without gating it.
    """

    def note(keys: Keys, why: str) -> str:
        return f"{spec.where(*keys)}: `{dotted(keys)}` does nothing, since {why}."

    for name, limit in spec.limits.items():
        low, high = _range(metrics.get(name))
        for keys, bounds in _all_bounds(name, limit):
            if bounds.min == low:
                yield note((*keys, "min"), f"no score is under {low:g}")
            if bounds.max == high:
                yield note((*keys, "max"), f"no score is over {high:g}")
            # An empty limit on a metric still adds that metric to the run.
            if not bounds.model_dump(exclude_defaults=True) and (bounds is not limit or name == OVERALL):
                yield note(keys, "it has no `min` or `max`")
        if limit.max_broken is not None and limit.max_broken >= cases:
            yield note(("limits", name, "max_broken"), f"no more cases can break than the dataset has ({cases:,})")
    for name, weight in spec.weights.items():
        if name not in metrics and weight not in (0, DEFAULT_WEIGHTS.get(name)):
            yield note(("weights", name), "that metric is not measured")


def _range(metric: Metric | None) -> tuple[float, float]:
    return definition_of(metric).range if metric else SHARE


def _all_bounds(name: str, limit: Limit) -> Iterator[tuple[Keys, Bounds]]:
    yield ("limits", name), limit
    for tag, bounds in limit.tags.items():
        yield ("limits", name, "tags", tag), bounds


def _check_rubric(spec: Spec, name: str, options: MetricOptions) -> None:
    def refuse(problem: str, fix: str, *keys: str) -> RagateError:
        place = spec.where("metrics", name, "rubric", *keys)
        return RagateError(f'the rubric of "{name}" {problem}', place=place, fix=fix)

    if isinstance(rubric := options.rubric, Rubric):
        if rubric.file and rubric.text:
            raise refuse("has both `file` and `text`", "keep one")
        if rubric.scale is not None and not 2 <= len(rubric.levels) <= _MOST_GRADES:
            fix = "write scale: {0: rude, 0.5: curt, 1: polite}"
            raise refuse(f"needs from 2 to {_MOST_GRADES} grades", fix, "scale")
        if not (rubric.file or rubric.text or (rubric.levels and all(text.strip() for _, text in rubric.levels))):
            raise refuse("does not say what to look for", "give it a `file` or a `text`")
    text = (options.full_rubric.text or "").strip()
    # `Path.is_file` would raise on a text that is too long for a name.
    if _FILE_NAME.fullmatch(text) or os.path.isfile(locate(spec.folder, text)):  # noqa: PTH113
        path = text.removeprefix("file://")
        written = path if re.fullmatch(r"[\w./-]+", path) else json.dumps(path, ensure_ascii=False)
        raise refuse(
            "is the name of a file, and the judge would get only that name", f"write rubric: {{file: {written}}}"
        )


def with_rubric_files(spec: Spec) -> Spec:
    """Gives each rubric the text of its file. The run stores that text, so an edit to the file counts as one."""
    metrics, notes = dict(spec.metrics or {}), spec.notes
    for name, options in metrics.items():
        if file := options.full_rubric.file:
            place = spec.where("metrics", name, "rubric", "file")
            try:
                text, assumed = read_text(locate(spec.folder, file), file, limit=_MAX_RUBRIC_BYTES)
            except RagateError as error:
                raise RagateError(f"{file}: {error.problem}", place=place, fix=error.fix) from None
            if not text.strip():
                raise RagateError(
                    f"{file} is empty", place=place, fix="write in it what the judge should demand of an answer"
                )
            metrics[name] = options.replace(rubric=options.full_rubric.replace(text=text.strip()))
            notes += assumed
    return spec.replace(metrics=metrics, notes=notes) if spec.metrics else spec


def rubric_files(spec: Spec) -> Iterator[Path]:
    return (
        locate(spec.folder, file) for options in (spec.metrics or {}).values() if (file := options.full_rubric.file)
    )
