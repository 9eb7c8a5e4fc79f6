"""Finding the rows in a JSON or YAML mapping: under a key, by their ids, as columns, or where `rows` points."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from gate.datasets.choices import ChoiceError, listed
from gate.datasets.formats import rows_of
from gate.datasets.paths import Steps, as_data, search, written
from gate.datasets.roles import any_role_of, role_of
from gate.datasets.rows import FileRow, Format, Table, is_question
from gate.errors import RagateError
from gate.reading import fold

_DEEPEST = 3
_USUAL_KEYS = ("cases", "examples", "results", "tests", "goldens", "testcases", "samples", "data", "rows", "questions")


def pick_rows(table: Table, expression: str) -> list[FileRow]:
    """Returns the rows that a path finds in each of the table's rows or, if it starts with `[`, in the list of them."""
    data = [as_data(row) for row in table.rows]
    is_over_all = expression.lstrip().startswith("[")
    picked: list[FileRow] = []
    for row, value in zip(table.rows, [data] if is_over_all else data, strict=False):
        within = "" if is_over_all or len(data) == 1 else f"{row.position}, "
        picked += rows_of(_items(search(expression, value), row.file), row.file, _inner_format(row), within)
    return picked


def rows_in(document: FileRow, named: Collection[str]) -> Iterable[FileRow]:
    """Finds the cases in a mapping, which may be one case itself. `named` holds the folded names in `columns`."""
    asked = [cell for key, cell in document.items() if _is_main_column(key, named)]
    lists = dict(_lists_in(document))
    found = [
        steps for steps, items in lists.items() if _is_case(items[0]) or any(fold(key) in named for key in items[0])
    ]
    # Beside a list of cases, a `prompt` or an `input` is only a heading. A line of JSONL has no headings.
    if any(isinstance(cell, str) for cell in asked) and (document.format == "jsonl" or not found):
        return [document]
    found = found or [steps for steps in lists if fold(str(steps[-1])) in _USUAL_KEYS] or ([] if asked else list(lists))
    if len(found) > 1:
        paths = [written(steps) for steps in found]
        problem = f"has several lists that could hold the cases ({listed(paths)})"
        raise ChoiceError(problem, document.file, "rows", [f"[].[{', '.join(paths)}][][]", *paths])
    usual = (
        cell
        for key, cell in document.items()
        if not asked and fold(key) in _USUAL_KEYS and (isinstance(cell, dict) or cell == [])
    )
    items = lists[found[0]] if found else _items(next(usual, document), document.file, named)
    return items if items and items[0] is document else rows_of(items, document.file, _inner_format(document))


def _is_main_column(key: str, named: Collection[str]) -> bool:
    return any_role_of(key) == "question" or role_of(key) == "answer" or fold(key) in named


def _inner_format(holder: FileRow) -> Format:
    return "json" if holder.format == "jsonl" else holder.format


def _lists_in(mapping: Mapping[str, Any], steps: Steps = ()) -> Iterator[tuple[Steps, list[Any]]]:
    """Yields the lists of mappings, except those that are a part of one case, such as its contexts or its messages."""
    for key, value in mapping.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            # Beside no question, a key such as `predictions` may hold whole cases.
            is_part = role_of(key) == "turns" or (any_role_of(key) and (_is_case(mapping) or not _is_case(value[0])))
            if not is_part or fold(key) == "questions":
                yield (*steps, key), value
        elif isinstance(value, dict) and len(steps) < _DEEPEST and not (any_role_of(key) or _is_case(value)):
            yield from _lists_in(value, (*steps, key))


def _is_case(value: Any) -> bool:
    cells = value.items() if isinstance(value, dict) else ()
    return any(
        key in ("inputs", "vars") or is_question(cell) or role_of(key.removeprefix("inputs.")) == "question"
        for key, cell in cells
    )


def _items(found: Any, file: str, named: Collection[str] = ()) -> list[Any]:
    """Lists the rows in a list, one row, a mapping from ids to rows, or a mapping of columns."""
    if isinstance(found, list):
        return [row for item in found for row in (_items(item, file) if isinstance(item, list) else [item])]
    if not isinstance(found, dict):
        return []
    if isinstance(found.get("columns"), list) and isinstance(found.get("data"), list):  # pandas' orient="split"
        if not all(isinstance(cells, list) and len(cells) == len(found["columns"]) for cells in found["data"]):
            raise RagateError('a row of "data" does not match "columns"', place=file, fix='use orient="records"')
        return [dict(zip(map(str, found["columns"]), cells, strict=True)) for cells in found["data"]]
    asked = next((key for key in found if role_of(key) == "question" or fold(key) in named), None)
    asked = asked or next((key for key in found if role_of(key) == "answer"), None)
    if asked and _is_column(found, asked):
        return _transposed(found, asked, file)
    rows = {key: row for key, row in found.items() if row}
    if not asked and all(isinstance(row, dict) and (_is_case(row) or any(map(role_of, row))) for row in rows.values()):
        return [_with_id(key, row) for key, row in rows.items()]
    return [found]


def _is_column(mapping: Mapping[str, Any], key: str) -> bool:
    """Tells a column of questions from the messages or the named inputs of one case."""
    cells = mapping[key]
    if isinstance(cells, dict):
        others = (other for name, other in mapping.items() if name != key and other is not None)
        is_aligned = [isinstance(other, dict) and bool(other.keys() & cells.keys()) for other in others]
        return all(is_aligned) if is_aligned else not any(map(any_role_of, cells))
    return isinstance(cells, list) and not any(isinstance(cell, dict) for cell in cells[:1])


def _transposed(columns: Mapping[str, Any], asked: str, file: str) -> list[dict[str, Any]]:
    """Turns `{"question": [...]}` or `{"question": {"7": ...}}` into rows."""
    lengths = {name: len(cells) for name, cells in columns.items() if isinstance(cells, list)}
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f'"{name}" has {length}' for name, length in lengths.items())
        raise RagateError(f"its columns do not line up ({sizes})", place=file, fix="give each column one value a case")
    by_key = {
        name: cells if isinstance(cells, dict) else {str(number): cell for number, cell in enumerate(cells)}
        for name, cells in columns.items()
        if isinstance(cells, dict | list)
    }
    keys = list(by_key.get(asked, ()))
    rows = {key: {name: cells.get(key) for name, cells in by_key.items()} for key in keys}
    # At the top of a file the keys are the index of a data frame. Where a path found them, they are ids.
    has_ids = not isinstance(columns, FileRow) and isinstance(columns[asked], dict)
    return [_with_id(key, row) for key, row in rows.items()] if has_ids else list(rows.values())


def _with_id(key: str, row: dict[str, Any]) -> dict[str, Any]:
    if not any(role_of(column) == "id" for column in row):
        row["id"] = key
    return row
