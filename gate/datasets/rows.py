"""The rows of a file of any format, and their cells read as texts, lists, flags and data."""

import ast
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from gate.errors import FilePlace, RagateError
from gate.reading import MAX_DEPTH, Doubtful, Plain, check_rows, clean, fold, typed

MAX_COLUMNS = 1000
MAX_VALUES = 5_000_000
MAX_TEXT = 2_000_000

Format = Literal["table", "json", "jsonl", "yaml"]
RowPosition = int | str
"""Where a row is in its file: the number of its line, or else words such as "row 3" or "item 3"."""

NAN = ("nan", "NaN")
SEPARATOR = re.compile(r"[,;|\n]")
"""What people type between the items of a list."""
_FLAGS = {
    **dict.fromkeys(("true", "yes", "y", "t", "1", "1.0", "x", "on", "✓", "wahr", "vrai", "verdadero"), True),
    **dict.fromkeys(("false", "no", "n", "f", "0", "0.0", "-", "off", "falsch", "faux", "falso"), False),
}
_LIST_START = re.compile(r"\[|(?:array|list)\(\[|\(\s*['\"]")
_QUOTED_LIST_START = re.compile(r"""\[\s*(?:['"“‘{]|[\w.]+\((?:\w+=|['"]))(?![^\[\]]*\]\()""")  # not ["Title"](url)
_UNQUOTED_LIST = re.compile(r"\[[^\[\],]*,[^\[\]]*\]")
_DECIMAL_COMMA = re.compile(r"(?<=^0),|,(?!\d{3}$)")  # 1,500 could be either
_QUESTION = re.compile(r"\A¿|[?？؟՞፧\u037e][\s\"'”’»」)]*\Z")
_WRITE_A_LIST = 'write ["a", "b"]'

_PYTHON_TOKEN = re.compile(
    r"""(?: (?P<text>'(?:[^'\\]++|\\.)*+' | "(?:[^"\\]++|\\.)*+" | “[^”]*+” | ‘(?:[^’]|’(?=\w))*+’)
          | (?P<number>[-+]?\d[\d.]*+(?:[eE][-+]?\d+)?(?![\w-])) | [\w.]++ | [\])}] )
        (?P<gap>\s++(?=[-\w'"“‘\[({]))?""",
    re.X | re.S,
)
_AS_PYTHON_PRINTS = re.compile(r"""['"](?:[^\\\n]++|\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U[0-9a-f]{8}|[nrt\\'"]))*+""")
_CONSTANTS = {"none": None, "null": None, "nan": None, "true": True, "false": False}


class SheetNan(str):
    """A sheet's cell that reads `NaN`, which is how a data frame writes "no value" where there is no null."""


def is_question(cell: object) -> bool:
    """Tells whether a cell is a text that ends in the question mark of any script."""
    return isinstance(cell, str) and len(cell) > 1 and _QUESTION.search(cell[-200:]) is not None


def as_flag(cell: object) -> bool | None:
    """Reads true or false as people and spreadsheets write them. Anything else gives `None`."""
    return _FLAGS.get(str(cell).strip().lower())


def place_of(file: str, position: RowPosition) -> FilePlace:
    return FilePlace.of(file, position) if isinstance(position, int) else FilePlace.of(file, detail=f" {position}")


def as_json(value: Any, as_text: Callable[[str], str] = lambda text: text, depth: int = 0) -> Any:
    """Converts a cell to JSON data. A number that would be written differently again, as `1.10`, stays a text."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, dict):
        return {key: as_json(item, as_text, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [as_json(item, as_text, depth + 1) for item in value]
    if isinstance(value, Plain):
        return value.value if json.dumps(value.value) == value else as_text(str(value))
    return as_text(value) if isinstance(value, str) else value


def parse_literal(text: str) -> Any:
    """Parses a list or a mapping as JSON, Python or numpy print it, or returns `None` if the text is something else."""
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_int=Plain, parse_float=Plain, parse_constant=lambda name: None, strict=False)
    with suppress(SyntaxError, ValueError, KeyError, RecursionError, MemoryError):
        if len(text) <= MAX_TEXT:
            return _literal(ast.parse(_PYTHON_TOKEN.sub(_as_python, clean(text)), mode="eval").body)
    return None


def _as_python(token: re.Match[str]) -> str:
    """Adds the commas that numpy leaves out. A number becomes a call, so that it keeps the form it was typed in."""
    source = token[0].rstrip()
    if token["text"]:
        # The brackets keep Python from joining two texts that a misplaced quote has left side by side.
        source = f"({source if _AS_PYTHON_PRINTS.fullmatch(source) else repr(source[1:-1])})"
    elif token["number"]:
        source = f'plain("{source}")'
    return source + "," * bool(token["gap"])


def _literal(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(str() | bool() | None as value):
            return value
        case ast.Name(name):
            return _CONSTANTS[name.lower()]
        case ast.List(items) | ast.Tuple(items):
            return [*map(_literal, items)]
        case ast.Dict(keys, values):
            return {clean(str(_literal(key))): _literal(value) for key, value in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("plain"), [ast.Constant(str(number))]):
            return Plain(number)
        case ast.Call(ast.Name() | ast.Attribute(), arguments, keywords):  # array([...]), or Document(a=...)
            return _literal(arguments[0]) if arguments else {each.arg: _literal(each.value) for each in keywords}
    raise ValueError("not a literal")


class FileRow(dict[str, Any]):
    """One row's cells, by column. Its methods take a column that may be absent, and name the place of a bad cell."""

    def __init__(self, cells: Mapping[str, Any], file: str, position: RowPosition, format: Format) -> None:
        super().__init__(cells)
        self.file = file
        self._position = position
        self.format: Format = format
        self.original: Mapping[str, Any] = {}
        """The cells as the file has them, if a layout has rewritten the row. Paths still find them."""

    @property
    def position(self) -> str:
        return f"line {self._position}" if isinstance(self._position, int) else self._position

    @property
    def place(self) -> FilePlace:
        return place_of(self.file, self._position)

    def with_cells(self, cells: Mapping[str, Any]) -> "FileRow":
        return FileRow(cells, self.file, self._position, self.format)

    def rewritten(self, cells: Mapping[str, Any]) -> "FileRow":
        row = self.with_cells(cells)
        row.original = self.original or self
        return row

    def error(self, column: str, problem: str, fix: str) -> RagateError:
        return RagateError(f'"{column}" {problem}', place=self.place, fix=fix)

    def is_blank(self, column: str) -> bool:
        return _is_blank(self.get(column))

    def text(self, column: str) -> str:
        return self.as_text(column, self.get(column))

    def texts(self, column: str) -> tuple[str, ...]:
        """Reads one text or a list of them. A cell that only resembles a list, such as `[1] or [2]`, is a text."""
        value = self.get(column)
        if isinstance(value, str) and (self.format == "table" or fold(column).endswith("s")):
            items = self.listed(column)
            if items is not None and all(type(item) is str or item is None for item in items):
                value = items
        items = value if isinstance(value, list) else [value]
        return tuple(self.as_text(column, item) for item in items if not _is_blank(item))

    def names(self, column: str) -> tuple[str, ...]:
        """Reads ids or tags, without blanks or repeats."""
        return tuple(dict.fromkeys(filter(None, self.ranked_names(column))))

    def ranked_names(self, column: str) -> tuple[str, ...]:
        """Reads a list of names, with blanks kept in place. People type `a, b` for one, except in JSON."""
        if self.is_blank(column):
            return ()
        cell, items = self[column], self.listed(column)
        if items is None and self.format in ("table", "yaml") and type(cell) in (str, Plain):
            items = SEPARATOR.split(cell.strip("[]") if re.fullmatch(r"\[[^\[\]]*\]", cell) else cell)
        return tuple(self.as_text(column, item) for item in ([cell] if items is None else items))

    def flag(self, column: str) -> bool:
        word = self.text(column)
        if word not in ("", *NAN) and word.lower() not in _FLAGS:
            raise self.error(column, f'is "{word[:40]}", which is neither true nor false', "write true or false")
        return _FLAGS.get(word.lower(), False)

    def seconds(self, column: str) -> float | None:
        if self.text(column).lower() in ("", "-", "na", "n/a", "nan"):
            return None
        try:
            number = float(_DECIMAL_COMMA.sub(".", self.text(column)))
        except ValueError:
            number = math.nan
        if not 0 <= number < math.inf:
            raise self.error(column, "is not a number of seconds", "write it like 1.5")
        return number

    def contexts(self, column: str) -> list[Any] | None:
        """Reads a cell of contexts as the list that an app would return. An empty cell is an empty list."""
        value = self.get(column)
        if _is_blank(value):
            return None if value is None else []
        items = self.listed(column)
        if items is None and isinstance(value, str) and _UNQUOTED_LIST.fullmatch(value.strip()):
            raise self.error(column, "is not a list", _WRITE_A_LIST)
        return [self.as_reply(column, item) for item in ([value] if items is None else items)]

    def as_reply(self, column: str, value: Any) -> Any:
        """Turns a value from this column into the JSON data of an app's reply."""
        return as_json(value, lambda text: self.as_text(column, text))

    def data(self, column: str) -> Any:
        """Reads the cell as JSON data."""
        try:
            return typed(self.get(column))
        except ValueError as error:
            raise self.error(column, str(error), "flatten it") from None

    def mapping(self, column: str) -> dict[str, Any] | None:
        """Returns the cell's mapping, which may be written as text, or `None` if it holds something else."""
        cell = self.get(column)
        value = self._parsed(cell) if isinstance(cell, str) and cell.startswith("{") else cell
        return value if isinstance(value, dict) else None

    def listed(self, column: str) -> list[Any] | None:
        """Returns the cell's list, which may be written as text, or `None` if it holds something else."""
        cell = value = self.get(column)
        if isinstance(cell, str) and _LIST_START.match(cell := cell.strip()):
            value = self._parsed(cell)
            if value is None and _QUOTED_LIST_START.match(cell):
                raise self.error(column, "starts as a list but is cut short or misquoted", _WRITE_A_LIST)
        return value if isinstance(value, list) else None

    def _parsed(self, cell: str) -> Any:
        check_values(cell.count(","), self.place)
        return parse_literal(cell)

    def decoded(self, column: str) -> Any:
        """Returns the mapping or list that a cell holds, even as text, or else the cell."""
        with suppress(RagateError):  # a text that only starts like a list
            for value in (self.mapping(column), self.listed(column)):
                if value is not None:
                    return value
        return self.get(column)

    def items_of(self, column: str) -> list[Any]:
        """Reads a cell that holds one item or a list of them."""
        items = self.listed(column)
        return [item for item in ([self.decoded(column)] if items is None else items) if not _is_blank(item)]

    def as_text(self, column: str, value: Any) -> str:
        if value is None:
            return ""
        if isinstance(value, Doubtful):
            raise self.error(column, value.problem, value.fix)
        if isinstance(value, bool):
            return str(value).lower()
        if not isinstance(value, str):
            kind = "a list" if isinstance(value, list) else "a mapping"
            fix = "put the text in quotes" if self.format == "yaml" else "write one text there"
            raise self.error(column, f"holds {kind} where a text belongs", fix)
        if len(value) > MAX_TEXT:
            raise self.error(column, f"is longer than the limit of {MAX_TEXT:,} characters", "shorten it")
        return clean(value).strip()


class Suggestion(NamedTuple):
    """A column that may have been meant for a role. The note says `remark`, and then "`condition`, write this line"."""

    role: str
    column: str | None
    remark: str
    condition: str


@dataclass
class Table:
    """A file's rows, and what is known so far of how to read them."""

    file: str
    rows: list[FileRow] = field(default_factory=list)
    columns: dict[str, None] = field(default_factory=dict)
    """The names of all the rows' cells, in the file's order."""
    sheet: str | None = None
    header: tuple[str, ...] = ()
    """The cells of a sheet's header."""
    delimiter: str | None = None
    is_document: bool = False
    """The file is a JSON or YAML mapping, which stands as one row until the cases in it are found."""
    is_log: bool = False
    """An app gave the file's answers, so they are never references."""
    gold: tuple[str, ...] = ()
    """Columns of gold text, which are not what an app retrieved, whatever their names say."""
    chosen: Mapping[Any, str | None] = field(default_factory=dict)
    """The user's own `columns`, which a proposed line must repeat."""
    notes: list[str] = field(default_factory=list)
    suggestions: list[Suggestion] = field(default_factory=list)

    def add(self, row: FileRow) -> None:
        check_rows(len(self.rows) + 1, self.file)
        self.rows.append(row)
        self.columns.update(dict.fromkeys(row))
        if not self.is_document:
            check_columns(len(self.columns), self.file)

    def replace_rows(self, rows: Iterable[FileRow]) -> None:
        """Takes `rows` in place of its own. They may be drawn from those, one by one."""
        self.rows, self.columns, self.is_document = [], {}, False
        for row in rows:
            self.add(row)

    def filled(self, column: str) -> Iterator[FileRow]:
        """Yields the rows that have a value in the column."""
        return (row for row in self.rows if not row.is_blank(column))

    def has_values(self, column: str) -> bool:
        return any(self.filled(column))

    def note(self, remark: str) -> None:
        self.notes.append(f"{self.file}: {remark}")


def check_columns(count: int, file: str) -> None:
    if count > MAX_COLUMNS:
        problem = f"has more than the limit of {MAX_COLUMNS:,} columns"
        raise RagateError(problem, place=file, fix="remove those that the gate does not need")


def check_values(count: int, file: str) -> None:
    if count > MAX_VALUES:
        problem = f"has more than the limit of {MAX_VALUES:,} cells or values"
        raise RagateError(problem, place=file, fix="split it, or remove what the gate does not need")


def check_separators(text: str, separators: str, quoted: str, file: str) -> None:
    """Refuses a text with too many values before a parser fills the memory with them.

    `quoted` is the pattern of a quoted text, in which a separator does not count.
    """
    count, marks = sum(map(text.count, separators)), re.escape(separators)
    if count > MAX_VALUES and re.match(rf'(?:(?:[^"{marks}]++|{quoted})*+[{marks}]){{{MAX_VALUES + 1}}}+', text):
        check_values(count, file)


def _is_blank(value: Any) -> bool:
    if isinstance(value, str):
        return isinstance(value, SheetNan) or not (isinstance(value, Doubtful) or value.strip())
    return value is None
