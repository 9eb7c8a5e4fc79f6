"""What a user can choose in a file: JMESPaths into its rows, and the error that proposes a line for the spec."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal

from gate.datasets.rows import FileRow, Table, as_json
from gate.errors import RagateError
from gate.reading import MAX_DEPTH, Plain, clean

Setting = Literal["columns", "rows", "sheet", "qrels"]
Steps = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""

ROWS_SAMPLED = 100
"""So many rows are looked at to tell what a column holds."""
_MOST_PATHS = 200
_MOST_SHOWN = 30
_SAMPLE_LENGTH = 40
_NEEDS_NO_QUOTES = re.compile(r"(?!null$)[^\W\d][\w .]*(?<! )", re.I)


class ChoiceError(RagateError):
    """A file can be read once the user sets one of the dataset's options.

    `problem` does not mention the spec, so the upload page can show it beside its own controls. `candidates` are the
    values to offer, the likeliest first, where `None` stands for no column or no sheet.
    """

    def __init__(
        self,
        problem: str,
        place: str,
        setting: Setting,
        candidates: Sequence[str | None],
        *,
        role: str | None = None,
        fix: str | None = None,
    ) -> None:
        super().__init__(problem, place=place, fix=fix or _write_line(f"{setting}: {_as_yaml(candidates[0])}"))
        self.setting, self.role, self.candidates = setting, role, tuple(candidates)


class PathError(ValueError):
    """An expression is not JMESPath, or does not fit the data."""


def column_error(
    problem: str,
    table: Table,
    role: str,
    candidates: Sequence[str | None],
    *,
    place: str | None = None,
    advice: str = "",
) -> ChoiceError:
    """Makes the error that lists the table's columns with a sample of each, and proposes the first candidate."""
    samples = sample_columns(table)
    shown = [f'"{name[:60]}" ({samples[name] or "empty"})' for name in table.columns if name in samples]
    more = ", ..." * (len(shown) > _MOST_SHOWN)
    proposal = name_column(role, candidates[0], table.chosen) if candidates else ""
    fix = f"the columns are {', '.join(shown[:_MOST_SHOWN])}{more}; {advice}{proposal}"
    return ChoiceError(problem, place or table.file, "columns", candidates, role=role, fix=fix)


def no_text_error(row: FileRow, column: str, role: str, chosen: Mapping[Any, str | None]) -> RagateError:
    """Makes the error for a cell that holds a structure where a text belongs, and proposes a path to one in it."""
    cell = row.decoded(column)
    is_list = isinstance(cell, list) and role == "question"
    problem = f'"{column}" holds {"a list" if is_list else "a mapping"} where a text belongs'
    fix = "put the text in quotes" if row.format == "yaml" else "write one text there"
    paths = [written(steps, every_item=role == "reference") for steps, _ in texts_within(cell, (column,))]
    if paths and is_list and isinstance(cell[0], str):
        return ChoiceError(f"{problem}, and each item may be a question", row.place, "rows", [written((column,))])
    if not paths:
        return RagateError(problem, place=row.place, fix=fix)
    fix += f", or {name_column(role, paths[0], chosen)}"
    return ChoiceError(problem, row.place, "columns", paths, role=role, fix=fix)


def name_column(role: str, column: str | None, chosen: Mapping[Any, str | None]) -> str:
    """Proposes the line that gives a column or a path its role. It repeats what the spec has `chosen` already."""
    entries = (f"{key}: {_as_yaml(name)}" for key, name in {**chosen, role: column}.items())
    return _write_line(f"columns: {{{', '.join(entries)}}}")


def listed(names: Iterable[str], separator: str = ", ") -> str:
    quoted = [f'"{name[:60]}"' for name in names]
    return separator.join(quoted[:_MOST_SHOWN]) + ", ..." * (len(quoted) > _MOST_SHOWN)


def sample_columns(table: Table) -> dict[str, str]:
    """Gives the start of a value for each column, and then for each path to a text inside the cells."""
    samples = {name: _excerpt(next((row[name] for row in table.filled(name)), "")) for name in table.columns if name}
    for steps, text in sampled_values(table):
        if isinstance(text, str) and sum(isinstance(step, str) for step in steps) > 1 and len(samples) < _MOST_PATHS:
            samples.setdefault(written(steps[:-1] if isinstance(steps[-1], int) else steps), _excerpt(text))
            samples.setdefault(written(steps, every_item=True), _excerpt(text))
    return samples


def sampled_values(table: Table) -> Iterator[tuple[Steps, Any]]:
    """Yields all that the first rows hold, with the way to it."""
    return (found for row in table.rows[:ROWS_SAMPLED] for found in _values_within(as_data(row)))


def texts_within(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, str]]:
    return ((way, item) for way, item in _values_within(value, steps) if isinstance(item, str) and item.strip())


def written(steps: Steps, *, every_item: bool = False) -> str:
    """Writes steps as JMESPath. With `every_item`, the path goes through all items of each list."""
    path = ""
    for step in steps:
        if isinstance(step, int):
            path += "[]" if every_item else f"[{step}]"
        else:
            path += "." + (step if re.fullmatch(r"[A-Za-z_]\w*", step, re.A) else json.dumps(step, ensure_ascii=False))
    return path.removeprefix(".")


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
    return {column: as_json(whole.decoded(column)) for column in whole if only is None or column in only}


def _values_within(value: Any, steps: Steps = ()) -> Iterator[tuple[Steps, Any]]:
    """Yields all that is nested in `value`, with the way to it. Of a list, only the first item is entered."""
    if len(steps) < MAX_DEPTH and isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield (*steps, step), item
            yield from _values_within(item, (*steps, step))


def _as_cell(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_cell(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_cell(item) for item in value]
    return Plain(json.dumps(value)) if type(value) in (int, float) else value


def _excerpt(value: Any) -> str:
    if isinstance(value, dict | list):
        value = next((text for _, text in texts_within(value)), "")
    line = " ".join(str(value)[: 10 * _SAMPLE_LENGTH].split())
    return clean(line if len(line) <= _SAMPLE_LENGTH else f"{line[: _SAMPLE_LENGTH - 3]}...")


def _write_line(line: str) -> str:
    return f"write the spec's `dataset:` as a block of `path:` and this line: {line}"


def _as_yaml(text: str | None) -> str:
    return text if text and _NEEDS_NO_QUOTES.fullmatch(text) else json.dumps(text, ensure_ascii=False)
