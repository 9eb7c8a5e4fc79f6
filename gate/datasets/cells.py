"""Reading the cells whose field is more than a text or a flag: evidence, facts, rules, tools and graded ids."""

import math
import re
import warnings
from typing import Any

from gate.answers.access import flattened
from gate.answers.contexts import without_decimal_zero
from gate.answers.quotes import words_of
from gate.answers.shapes import ID_KEYS, SOURCE_KEYS
from gate.datasets.rows import FileRow
from gate.reading import Plain, fold
from gate.records.cases import Quote, Requirement, ToolCall

GRADE_KEYS = ("grade", "relevance", "relevant", "isrelevant", "isselected", "rel", "label", "rating")
"""What a document's grade is called, in folded form."""
GRADES_COLUMN = re.compile(r"relevances?|relevance(?:grades|scores|labels|levels)|grades|gains")

Grades = dict[str, float]

_DOCUMENT_KEYS = (*map(fold, (*ID_KEYS, "passage_id", "corpus_id", "doc_uri", *SOURCE_KEYS)),)
_ARGUMENT_KEYS = ("args", "arguments", "inputparameters", "parameters", "input", "toolinput")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_PAIR = re.compile(r"([^:=]+)[:=](.+)", re.DOTALL)
_BETWEEN_PAIRS = re.compile(r"[,;\n](?![^\[]*\])")
_QUOTES = " \t\r\"'“”‘’"


def read_optional_text(row: FileRow, column: str) -> str | None:
    return None if row.is_blank(column) else row.text(column)


def read_evidence(row: FileRow, column: str) -> tuple[Quote, ...]:
    """Reads one quote or a list of them, each a text or `{text, source}`."""
    quotes = []
    for item in _items(row, column):
        given = row.with_cells(item if isinstance(item, dict) else {"text": item})
        text = given.get("text")
        if not isinstance(text.value if isinstance(text, Plain) else text, str) or not words_of(str(text)):
            fix = "write each quote as a text, or as {text: ..., source: ...}"
            raise row.error(column, "holds something other than a quote", fix)
        quotes.append(Quote(text=given.text("text"), source=given.text("source") or None))
    return tuple(dict.fromkeys(quotes))


def read_facts(row: FileRow, column: str) -> tuple[str, ...]:
    """Reads one statement or a list of them. In a single text, a line or a `|` ends a statement."""
    if row.is_blank(column):
        return ()
    items = row.listed(column)
    if items is None:
        if isinstance(row[column], bool):
            raise row.error(column, "holds something other than statements", 'write ["a", "b"]')
        items = [_BULLET.sub("", line) for line in row.text(column).replace("|", "\n").splitlines()]
    return tuple(dict.fromkeys(filter(None, (row.with_cells({column: item}).text(column) for item in items))))


def read_forbidden(row: FileRow, column: str) -> tuple[str, ...]:
    """Reads names and patterns. A text with commas is split in every format, since whole it would forbid nothing."""
    cell = row.get(column)
    if isinstance(cell.value if isinstance(cell, Plain) else cell, bool):
        raise row.error(column, "is true or false, and forbids nothing", 'list what is forbidden, as in ["a", "b"]')
    names = row.names(column)
    if isinstance(cell, str) and row.listed(column) is None and row.format not in ("table", "yaml"):
        names = (*names, *(part for name in names for part in re.split(r"[,;|\n]", name)))
    return tuple(dict.fromkeys(filter(None, (name.strip(_QUOTES) for name in names))))


def read_contexts_must(row: FileRow, column: str) -> tuple[Requirement, ...]:
    """Reads `{tenant: acme}`, also as typed into a sheet: `tenant: acme`, `tenant=acme` or `tenant: [acme, all]`."""
    if row.is_blank(column) or row.decoded(column) == []:
        return ()
    given = row.mapping(column)
    if given is None and isinstance(row.decoded(column), str):
        given = _typed_pairs(row.text(column))
    if given is None:
        raise row.error(column, "is not a mapping of metadata", 'write {"tenant": "acme"}')
    required: list[Requirement] = []
    for key, value in given.items():
        if not (found := [*flattened({key.strip(): _with_json_flags(row.as_reply(column, value))})]):
            raise row.error(column, f'gives "{key[:60]}" no value', "write the value that every context must have")
        required += (Requirement(key=name, values=values) for name, values in found)
    return tuple(sorted(required, key=lambda one: one.key))


def read_tool_calls(row: FileRow, column: str) -> tuple[ToolCall, ...]:
    """Reads tools' names, or mappings that have a name and perhaps arguments."""
    items = _items(row, column)
    if isinstance(row.decoded(column), str):
        items = list(row.with_cells({column: re.split(r"[,;|\n]", row.text(column).strip("[]"))}).names(column))
    calls = []
    for item in items:
        given = item if isinstance(item, dict) else {"name": item}
        call = row.with_cells(
            {fold(key): cell for key, cell in (row.with_cells(given).mapping("function") or given).items()}
        )
        name = next((call[key] for key in ("name", "tool", "toolname") if key in call), None)
        key = next((key for key in _ARGUMENT_KEYS if not call.is_blank(key)), "")
        arguments = call.mapping(key) if key else {}
        if not isinstance(name, str) or not any(map(str.isalpha, name)) or arguments is None:
            raise row.error(
                column, "holds something other than tools", 'write ["search"], or [{"name": ..., "args": ...}]'
            )
        calls.append(
            ToolCall(
                name=call.with_cells({column: name}).text(column), args=row.with_cells({column: arguments}).data(column)
            )
        )
    return tuple(calls)


def read_usage(row: FileRow, column: str) -> Any:
    """Reads `usage` as an app would return it, or DeepEval's `token_cost`."""
    items = _items(row, column)
    if items and fold(column).endswith("cost") and (cost := as_grade(items[0])) is not None:
        return {"cost_usd": cost}
    if not all(isinstance(item, dict) for item in items):
        raise row.error(column, "is not a mapping of tokens and cost", 'write {"total_tokens": 120}')
    return row.with_cells({column: row.decoded(column)}).data(column) if items else None


def read_grades(row: FileRow, column: str) -> Grades:
    """Reads ids, `{id: grade}`, or a list of mappings that each have an id and perhaps a grade."""
    if row.is_blank(column):
        return {}
    cell, items = row[column], row.listed(column)
    graded = row.mapping(column) or (
        _typed_pairs(cell) if isinstance(cell, str) and cell[0] + cell[-1] == "{}" else None
    )
    if graded is None and items and all(isinstance(item, dict) for item in items):
        graded = dict(_graded_item(row, column, item) for item in items)
    if graded is None:
        names = row.names(column) if row.mapping(column) is None else ()
        graded = dict(zip(names, _grades_beside(row, len(names)), strict=True))
    grades = {name.strip(): as_grade(grade) for name, grade in graded.items() if grade is not None}
    for name, grade in grades.items():
        if grade is None:
            raise row.error(column, f'gives "{name[:60]}" a grade that is no number', 'write {"a.md": 2, "b.md": 1}')
    return {name: grade for name, grade in grades.items() if name and grade}


def holds_grades(row: FileRow, column: str) -> bool:
    """Tells whether a cell plainly holds ids with their grades, whatever its column is called."""
    cell = row.decoded(column)
    if isinstance(cell, dict):
        return all(str(grade).isdigit() for grade in cell.values())
    keys = (set(map(fold, item)) if isinstance(item, dict) else set() for item in _items(row, column))
    return isinstance(cell, list) and all(each & {*GRADE_KEYS} and each & {*_DOCUMENT_KEYS} for each in keys)


def as_grade(value: Any) -> float | None:
    """Reads a number or a flag as a gain, which is 0 for a document that is not relevant."""
    try:
        grade = float({"true": 1, "yes": 1, "false": 0, "no": 0}.get(str(value).lower(), value))
    except (TypeError, ValueError):
        return None
    return max(grade, 0.0) if math.isfinite(grade) else None


def as_whole_numbers(column: list[Grades]) -> list[Grades]:
    """Reads `7.0` as `7` when every id is a whole number, since pandas writes a column of integers with a gap so."""
    if not all(without_decimal_zero(name).isdigit() for grades in column for name in grades):
        return column
    return [{without_decimal_zero(name): grade for name, grade in grades.items()} for grades in column]


def regex_fault(pattern: str) -> str | None:
    """Says why a pattern is not a regular expression, or returns `None` if it is one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        return str(error)
    return None


def _items(row: FileRow, column: str) -> list[Any]:
    """Reads a cell that holds one item or a list of them."""
    items = [] if row.is_blank(column) else row.listed(column)
    return [item for item in ([row.decoded(column)] if items is None else items) if item not in (None, "")]


def _with_json_flags(value: object) -> object:
    """Reads `True` and `TRUE`, as Python and sheets write it, as the flag that an app returns."""
    if isinstance(value, list):
        return [*map(_with_json_flags, value)]
    return value.lower() if isinstance(value, str) and value in ("True", "TRUE", "False", "FALSE") else value


def _typed_pairs(text: str) -> dict[str, Any] | None:
    """Reads a mapping as a person types it into a sheet, with no quotes."""
    pairs: dict[str, Any] = {}
    for part in filter(str.strip, _BETWEEN_PAIRS.split(text.removeprefix("{").removesuffix("}"))):
        found = _PAIR.fullmatch(part)
        if not found or re.search("[{}]", part) or (key := found[1].strip(_QUOTES)) in pairs:
            return None
        value = found[2].strip()
        is_list = value.startswith("[") and value.endswith("]")
        pairs[key] = [one.strip(_QUOTES) for one in value[1:-1].split(",")] if is_list else value.strip(_QUOTES)
    return pairs


def _grades_beside(row: FileRow, count: int) -> list[Any]:
    """Finds a list of as many grades in a column of its own. Without one, each id has the grade 1."""
    lists = (row.decoded(column) for column in row if count and GRADES_COLUMN.fullmatch(fold(column)))
    fitting = (each for each in lists if isinstance(each, list) and len(each) == count)
    return next((each for each in fitting if None not in map(as_grade, each)), [1] * count)


def _graded_item(row: FileRow, column: str, item: dict[str, Any]) -> tuple[str, Any]:
    fields = {fold(key): value for key, value in item.items()}
    name = next((fields[key] for key in _DOCUMENT_KEYS if isinstance(fields.get(key), str)), None)
    if name is not None:
        return name, next((fields[key] for key in (*GRADE_KEYS, "score") if key in fields), 1)
    if len(item) != 1:
        raise row.error(column, "holds a mapping with no id", 'write ["a.md", "b.md"], or {"a.md": 2, "b.md": 1}')
    return next(iter(item.items()))
