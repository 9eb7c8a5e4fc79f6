"""JMESPath in a dataset: searching a row, and listing and writing the paths that it has."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from gate.datasets.rows import FileRow
from gate.reading import MAX_DEPTH, Plain

Steps = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


class PathError(ValueError):
    """An expression is not JMESPath, or does not fit the data."""


def search(expression: str, data: Any) -> Any:
    """Returns what `expression` finds in data from `as_data`, in the form that cells have."""
    import jmespath  # most files need no path

    try:
        return _as_cell(jmespath.search(expression, data))
    except (jmespath.exceptions.JMESPathError, TypeError, ValueError, RecursionError) as error:
        raise PathError(expression) from error


def is_path(expression: str) -> bool:
    import jmespath

    try:
        jmespath.compile(expression)
    except (jmespath.exceptions.JMESPathError, RecursionError):
        return False
    return True


def as_data(row: FileRow, only: Collection[str] | None = None) -> dict[str, Any]:
    """Returns the row, or `only` some cells, as JSON data that a path can search. JSON inside a cell is decoded."""
    whole = row.with_cells({**row, **row.original})
    return {column: _as_json(whole.decoded(column)) for column in whole if only is None or column in only}


def values_within(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    """Yields all that is nested in `value`, with the way to it. Of a list, only the first item is entered."""
    if len(steps) < MAX_DEPTH and isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield (*steps, step), item
            yield from values_within(item, (*steps, step))


def texts_within(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    return ((way, item) for way, item in values_within(value, steps) if isinstance(item, str) and item.strip())


def written(steps: Steps, *, every_item: bool = False) -> str:
    """Writes steps as JMESPath. With `every_item`, the path goes through all items of each list."""
    path = ""
    for step in steps:
        if isinstance(step, int):
            path += "[]" if every_item else f"[{step}]"
        else:
            path += "." + (step if re.fullmatch(r"[A-Za-z_]\w*", step, re.A) else json.dumps(step, ensure_ascii=False))
    return path.removeprefix(".")


def _as_json(value: Any, depth: int = 0) -> Any:
    """Makes numbers comparable in a filter. One that would be written differently again, as `1.10`, stays a text."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {key: _as_json(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_json(item, depth + 1) for item in value]
    if isinstance(value, Plain):
        return value.value if json.dumps(value.value) == value else str(value)
    return value


def _as_cell(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_cell(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_cell(item) for item in value]
    return Plain(json.dumps(value)) if type(value) in (int, float) else value
