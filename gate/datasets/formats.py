"""From a file's bytes to a table: tells its format, parses JSON, YAML and Parquet, and finds the rows in a mapping."""

import gc
import io
import json
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date, time
from decimal import Decimal
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from gate.datasets.choices import ROWS_SAMPLED, ChoiceError, Steps, as_data, listed, search, written
from gate.datasets.roles import any_role_of, role_of
from gate.datasets.rows import (
    MAX_TEXT,
    FileRow,
    Format,
    RowPosition,
    Table,
    check_separators,
    check_values,
    is_question,
    place_of,
)
from gate.datasets.sheets import check_unpacked, is_workbook, read_delimited, read_workbook, shown
from gate.errors import FilePlace, RagateError
from gate.reading import MAX_DEPTH, Entries, Items, Plain, check_rows, check_size, clean, decode, fold, parse_yaml

_JSON_LINES = (".jsonl", ".ndjson")
_YAML = (".yaml", ".yml")
SUFFIXES = (*_JSON_LINES, ".json", *_YAML, ".csv", ".tsv", ".xlsx", ".parquet")

_UNREAD = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file",
    b"ARROW1": "an Arrow file",
    b"\x1f\x8b": "a gzip archive",
    b"%PDF": "a PDF",
    b"\x80\x04\x95": "a pickle",
    b"\x80\x05\x95": "a pickle",
    b"SQLite format 3": "a database",
}
_LOOKS_LIKE_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_JSON_TEXT = r'"(?:[^"\\]++|\\.)*+"'
_VALUE_START = re.compile(r"(?:[\s,]++|(?://|#)[^\n]*+)*+(?=.)")
# What people leave in JSON that they edit by hand: comments, and a comma before a closing bracket.
_TEXT_OR_LITTER = re.compile(rf"({_JSON_TEXT}?)|//[^\n]*+|,(?=\s*+[\]}}])", re.S)
_DEEPEST = 3
_USUAL_KEYS = ("cases", "examples", "results", "tests", "goldens", "testcases", "samples", "data", "rows", "questions")


class _JsonSyntaxError(RagateError):
    pass


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes millions of objects and no garbage, and Python would spend a third of the time looking for some."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@_collector_paused()
def read_table(data: bytes, file: str, named: Collection[str] = (), sheet: str | None = None) -> Table:
    """Reads a file's rows. Its first bytes decide the format before its name does.

    `named` holds the folded names in the spec's `columns`, which help to find a sheet's header.
    """
    check_size(len(data), file)
    if is_workbook(data):
        return read_workbook(data, file, named, sheet)
    for start, kind in _UNREAD.items():
        if data.startswith(start):
            raise RagateError(f"is {kind}", place=file, fix="save it as JSONL, CSV or xlsx")
    if sheet is not None:
        raise ChoiceError("is not a workbook, so it has no sheets", file, "sheet", [None])
    if data.startswith(b"PAR1"):
        return _read_parquet(data, file)
    (text, notes), suffix = decode(data, file), PurePath(file).suffix.lower()
    if suffix in _YAML:
        table = table_of(parse_yaml(text, file), file, "yaml")
    elif suffix in (*_JSON_LINES, ".json") or _LOOKS_LIKE_JSON.match(text):
        table = _read_json(text, file, is_lines=suffix in _JSON_LINES)
    else:
        table = read_delimited(text, file, named)
    table.notes[:0] = notes
    if len(text) > MAX_TEXT:
        _check_lengths(table)
    return table


def _check_lengths(table: Table) -> None:
    """Refuses a text that is too long now, and not after all the cases before it have been made."""
    for row in table.rows:
        for column, cell in row.items():
            if isinstance(cell, str) and len(cell) > MAX_TEXT and row.decoded(column) is cell:
                row.text(column)


def rows_of(items: list[Any], file: str, format: Format, within: str = "") -> Iterator[FileRow]:
    """Makes a row of each item of a list. `within` says where the list is, if its items have no lines."""
    check_rows(len(items), file)
    positions = items.lines if isinstance(items, Items) else (f"{within}item {n}" for n in range(1, len(items) + 1))
    return _rows(zip(positions, items, strict=True), file, format)


def _rows(items: Iterable[tuple[RowPosition, Any]], file: str, format: Format) -> Iterator[FileRow]:
    for position, item in items:
        if isinstance(item, Entries):
            position = item.line
            if item.bare:
                problem = f'a comma inside {{ }} cut a text before "{item.bare[0]}"'
                raise RagateError(problem, place=place_of(file, position), fix="put the text in quotes")
        if isinstance(item, str) and format != "jsonl":
            yield FileRow({"question": item}, file, position, format)
        elif isinstance(item, dict) and item:
            yield FileRow(item, file, position, format)
        elif item is not None and item != {}:
            fix = 'write a mapping such as {"question": "..."}'
            raise RagateError("is not a case", place=place_of(file, position), fix=fix)


def table_of(documents: list[Any], file: str, format: Format) -> Table:
    """Makes a table of parsed documents. A mapping stands as one row until the cases in it are found."""
    if not all(isinstance(document, dict | list) for document in documents):
        raise RagateError("holds no list of cases", place=file, fix="write a list of mappings, each with a question")
    table = Table(file, is_document=all(isinstance(document, dict) for document in documents))
    for document in documents:
        is_list = isinstance(document, list)
        for row in rows_of(document, file, format) if is_list else _rows([(1, document)], file, format):
            table.add(row)
    return table


def _read_json(text: str, file: str, *, is_lines: bool) -> Table:
    """Reads one JSON document, or one on each line, whatever the file's name says."""
    check_rows(text.count("\n{") if is_lines else 0, file)
    check_separators(text, ",", _JSON_TEXT, file)
    try:
        return _json_table(text, file, is_lines)
    except _JsonSyntaxError:
        return _json_table(_TEXT_OR_LITTER.sub(lambda found: found[1] or " " * len(found[0]), text), file, is_lines)


def _json_table(text: str, file: str, is_lines: bool) -> Table:
    values = _json_values(text, file)
    first = list(islice(values, 2))
    if len(first) == 1 and not (is_lines and isinstance(first[0][1], dict)):
        return table_of([first[0][1]], file, "json")
    table = Table(file, is_document=len(first) == 1)
    for row in _rows(chain(first, values), file, "jsonl"):
        table.add(row)
    return table


def _json_values(text: str, file: str) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder(
        object_pairs_hook=_without_repeats,
        parse_int=Plain,
        parse_float=Plain,
        parse_constant=lambda name: None if name == "NaN" else name,
        strict=False,
    )
    start = end = 0
    line = 1
    while following := _VALUE_START.match(text, end):
        line += text.count("\n", start, following.end())
        start = following.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _syntax_error(error, file, line) from None
        except RecursionError:
            problem = f"is nested more than {MAX_DEPTH} levels deep"
            raise RagateError(problem, place=FilePlace.of(file, line), fix="flatten it") from None
        except KeyError as repeated:
            problem = f"the key {json.dumps(repeated.args[0])} is given twice in one object"
            raise RagateError(problem, place=FilePlace.of(file, line), fix="keep one") from None
        yield line, value


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries: dict[str, Any] = {}
    for key, value in pairs:
        if key in entries:
            raise KeyError(key)
        entries[clean(key)] = value
    return entries


def _syntax_error(error: json.JSONDecodeError, file: str, first_line: int) -> RagateError:
    # A JSONL line that is cut short is only noticed on the next one.
    line = error.doc.split("\n", first_line)[first_line - 1].strip()
    is_cut_line = 0 < error.lineno - first_line <= 1 and line.startswith('{"') and not line.endswith(("[", "{"))
    place = (
        FilePlace.of(file, first_line) if is_cut_line else FilePlace.of(file, error.lineno, f", column {error.colno}")
    )
    detail = "the line ends too early" if is_cut_line else error.msg.removesuffix(" starting at").lower()
    fix = "put keys and texts in double quotes, put commas between them, and close each bracket"
    return _JsonSyntaxError(f"is not valid JSON ({detail})", place=place, fix=fix)


def _read_parquet(data: bytes, file: str) -> Table:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        fix = "run `pip install pyarrow`, which is ragate's `parquet` extra, or save the file as JSONL"
        raise RagateError("is a Parquet file, and pyarrow is not installed", place=file, fix=fix) from None
    try:
        source = ParquetFile(io.BytesIO(data))
        check_rows(source.metadata.num_rows, file)
        groups = [*map(source.metadata.row_group, range(source.metadata.num_row_groups))]
        check_values(sum(group.column(at).num_values for group in groups for at in range(group.num_columns)), file)
        check_unpacked(sum(group.total_byte_size for group in groups), file)
        records = source.read().to_pylist(maps_as_pydicts="lossy")
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise RagateError("is not a whole Parquet file", place=file, fix="export it again") from error
    table = Table(file)
    for number, record in enumerate(records, start=1):
        cells = {name: value for name, value in record.items() if not name.startswith("__index_level_")}  # pandas'
        table.add(FileRow(_parquet_cell(cells), file, f"row {number}", "json"))
    return table


def _parquet_cell(value: Any) -> Any:
    """Converts a value to what the same value in JSON is read as. Bytes, such as an image, are no value."""
    if isinstance(value, dict):
        return {clean(str(key)): _parquet_cell(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_parquet_cell(item) for item in value]
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float | Decimal):
        return Plain(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return shown(value, "General")
    return None if isinstance(value, bytes) else str(value)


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


def open_groups(table: Table) -> None:
    """Replaces rows that ask nothing and each list cases, as a category does, by those cases with the row's cells."""
    chosen = table.chosen.get("question") or ""
    while not (re.search(r"[.\[]", chosen) or any(_asks(row, chosen) for row in table.rows[:ROWS_SAMPLED])):
        lists = {steps: items for row in table.rows for steps, items in _lists_in(row)}
        found = [steps for steps, items in lists.items() if _is_case(items[0])] or list(lists)
        if len(found) != 1:
            return
        table.replace_rows(case for row in table.rows for case in _cases_of_group(row, found[0]))


def _asks(row: FileRow, chosen: str) -> bool:
    """Tells whether a row is a case itself. Mappings under `questions` are further cases, and not its messages."""
    lists = dict(_lists_in(row))
    own = (key for key in row if (key,) not in lists or (fold(key) != "questions" and _is_main_column(key, ())))
    return any(_is_main_column(key, (fold(chosen), "turns")) or _is_case({key: row[key]}) for key in own)


def _cases_of_group(row: FileRow, steps: Steps) -> Iterator[FileRow]:
    shared = {key: cell for key, cell in row.items() if key != steps[0] and role_of(key) != "id"}
    items = _items(search(written(steps), as_data(row)), row.file)
    for case in rows_of(items, row.file, _inner_format(row), f"{row.position}, "):
        yield case.with_cells(shared | case)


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
