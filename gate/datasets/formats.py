"""From a file's bytes to a table: telling its format, and parsing JSON, JSONL and YAML."""

import gc
import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import PurePath
from typing import Any

from gate.datasets.choices import ChoiceError
from gate.datasets.rows import MAX_TEXT, FileRow, Format, RowPosition, Table, check_separators, place_of
from gate.datasets.sheets import read_delimited
from gate.datasets.workbook import read_parquet, read_workbook
from gate.errors import FilePlace, RagateError
from gate.reading import MAX_DEPTH, Entries, Items, Plain, check_rows, check_size, clean, decode, parse_yaml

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
_BETWEEN_VALUES = re.compile(r"(?:[\s,]++|(?://|#)[^\n]*+)*+")
# What people leave in JSON that they edit by hand: comments, and a comma before a closing bracket.
_TEXT_OR_LITTER = re.compile(rf"({_JSON_TEXT}?)|//[^\n]*+|,(?=\s*+[\]}}])", re.S)


class _JsonSyntaxError(RagateError):
    pass


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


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
        return read_parquet(data, file)
    (text, notes), suffix = decode(data, file), PurePath(file).suffix.lower()
    if suffix in _YAML:
        table = _from_documents(parse_yaml(text, file), file, "yaml")
    elif suffix in (*_JSON_LINES, ".json") or _LOOKS_LIKE_JSON.match(text):
        table = _read_json(text, file, is_lines=suffix in _JSON_LINES)
    else:
        table = read_delimited(text, file, named)
    table.notes[:0] = notes
    for row in table.rows if len(text) > MAX_TEXT else ():
        row.check_lengths()
    return table


def read_inline(cases: list[Any], file: str) -> Table:
    """Reads the cases that stand in the spec itself."""
    return _from_documents([cases], file, "yaml")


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


def _from_documents(documents: list[Any], file: str, format: Format) -> Table:
    if not all(isinstance(document, dict | list) for document in documents):
        raise RagateError("holds no list of cases", place=file, fix="write a list of mappings, each with a question")
    table = Table(file, is_document=all(isinstance(document, dict) for document in documents))
    for document in documents:
        for row in (
            rows_of(document, file, format) if isinstance(document, list) else _rows([(1, document)], file, format)
        ):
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
        return _from_documents([first[0][1]], file, "json")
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
    while (following := _skip(text, end)) < len(text):
        line += text.count("\n", start, following)
        start = following
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise _syntax_error(error, file, line) from None
        except RecursionError:
            raise RagateError(
                f"is nested more than {MAX_DEPTH} levels deep", place=FilePlace.of(file, line), fix="flatten it"
            ) from None
        except KeyError as repeated:
            problem = f"the key {json.dumps(repeated.args[0])} is given twice in one object"
            raise RagateError(problem, place=FilePlace.of(file, line), fix="keep one") from None
        yield line, value


def _skip(text: str, position: int) -> int:
    between = _BETWEEN_VALUES.match(text, position)
    return between.end() if between else position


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
