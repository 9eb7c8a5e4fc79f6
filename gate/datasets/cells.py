"""Reads the cells that hold more than a text or a flag: messages, references, evidence, rules, tools and grades."""

import math
import re
import warnings
from collections.abc import Callable
from itertools import islice, product
from typing import Any, NamedTuple

from gate.answers.access import flattened
from gate.answers.contexts import without_decimal_zero
from gate.answers.quotes import words_of
from gate.answers.shapes import ID_KEYS, SOURCE_KEYS
from gate.datasets.choices import texts_within
from gate.datasets.roles import Role, any_role_of, role_of
from gate.datasets.rows import SEPARATOR, FileRow
from gate.reading import MAX_DEPTH, Plain, clean, fold
from gate.records.cases import ChatMessage, Quote, Requirement, Speaker, ToolCall

Grades = dict[str, float]
GRADE_KEYS = ("grade", "relevance", "relevant", "isrelevant", "isselected", "rel", "label", "rating")
"""What a document's grade is called, in folded form."""
GRADES_COLUMN = re.compile(r"relevances?|relevance(?:grades|scores|labels|levels)|grades|gains")

_SPEAKERS: dict[str, Speaker | None] = {
    **dict.fromkeys(("user", "human", "humanmessage", "customer"), "user"),
    **dict.fromkeys(("assistant", "ai", "aimessage", "agent", "bot", "chatbot", "gpt", "model"), "assistant"),
    **dict.fromkeys(("system", "systemmessage", "developer"), "system"),
    **dict.fromkeys(("tool", "toolmessage", "function", "functioncall", "functioncalloutput", "reasoning"), None),
}
_SPEAKER_KEYS = ("role", "speaker", "from", "sender", "type")
_TEXT_KEYS = ("content", "text", "value", "message", "parts", "blocks")
_ASKED_KEYS = ("question", "query", "user", "human", "input", "inputs")
_SAID_KEYS = ("answer", "response", "assistant", "ai", "bot", "output", "outputs")
_PLAIN_KEYS = ("text", "content", "value", "result")
_MOST_COMBINATIONS = 20
_DOCUMENT_KEYS = (*map(fold, (*ID_KEYS, "passage_id", "corpus_id", "doc_uri", *SOURCE_KEYS)),)
_ARGUMENT_KEYS = ("args", "arguments", "inputparameters", "parameters", "input", "toolinput")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d{1,2}[.)])\s+")
_PAIR = re.compile(r"([^:=]+)[:=](.+)", re.DOTALL)
_BETWEEN_PAIRS = re.compile(r"[,;\n](?![^\[]*\])")
_QUOTES = " \t\r\"'“”‘’"


class Exchange(NamedTuple):
    """A conversation, cut at the user's last message."""

    history: tuple[ChatMessage, ...]
    question: str
    reply: str
    """What the assistant said last, after the question. It may be empty."""


def read_messages(value: Any) -> tuple[ChatMessage, ...] | None:
    """Reads a list of messages, or returns `None` if `value` is something else.

    Tool calls and their results are left out, because they are the app's work and not turns of the conversation.
    """
    if not isinstance(value, list):
        return None
    messages: list[ChatMessage] = []
    for item in value:
        turns = _turns(item)
        if turns is None:
            return None
        messages += [ChatMessage(role=speaker, content=text) for speaker, text in turns if speaker and text]
    return tuple(messages)


def read_exchange(value: Any) -> Exchange | None:
    """Reads a list of messages in which the user speaks. System messages are the app's own, and are left out."""
    spoken = [message for message in read_messages(value) or () if message.role != "system"]
    last = max((index for index, message in enumerate(spoken) if message.role == "user"), default=None)
    if last is None:
        return None
    reply = spoken[-1].content if last < len(spoken) - 1 else ""
    return Exchange(tuple(spoken[:last]), spoken[last].content, reply)


def read_history(row: FileRow, column: str) -> tuple[ChatMessage, ...]:
    """Reads a cell of earlier turns."""
    messages = () if row.is_blank(column) else read_messages(row.listed(column))
    if messages is None:
        raise row.error(column, "is not a list of messages", 'write [{"role": "user", "content": "..."}]')
    return messages


def _turns(item: Any) -> list[tuple[Speaker | None, str]] | None:
    """Reads one item, which is a message or else a question with its answer."""
    if isinstance(item, list) and len(item) == 2 and isinstance(item[0], str):
        if item[0] in _SPEAKERS:
            return [(_SPEAKERS[item[0]], _text(item[1]))]
        return [("user", _text(item[0])), ("assistant", _text(item[1]))]
    if not isinstance(item, dict):
        return None
    inner: dict[str, Any] = next(
        (item[key] for key in ("data", "kwargs", "message") if isinstance(item.get(key), dict)), {}
    )
    fields = {fold(key): value for key, value in (item | inner).items()}
    class_name = item["id"][-1:] if isinstance(item.get("id"), list) else []  # as LangChain serialises a message
    for name in (*map(fields.get, _SPEAKER_KEYS), *class_name):
        if isinstance(name, str) and fold(name) in _SPEAKERS:
            return [(_SPEAKERS[fold(name)], _text(fields))]
    asked, said = (_first_text(fields, keys) for keys in (_ASKED_KEYS, _SAID_KEYS))
    return [("user", asked), ("assistant", said)] if asked or said else None


def _first_text(fields: dict[str, Any], keys: tuple[str, ...]) -> str:
    value = next((fields[key] for key in keys if fields.get(key)), None)
    return _first_text(value, keys) if isinstance(value, dict) else _text(value)


def _text(content: Any) -> str:
    """Returns the words in a message's content, which may be in parts. Images and the like have none."""
    if isinstance(content, list):
        parts = [part for part in content if not isinstance(part, dict) or "text" in str(part.get("type", "text"))]
        return "\n".join(filter(None, map(_text, parts)))
    if isinstance(content, dict):
        return _text(next((content[key] for key in _TEXT_KEYS if content.get(key)), None))
    return clean(content).strip() if isinstance(content, str) else ""


def read_references(row: FileRow, column: str) -> tuple[str, ...] | None:
    """Reads the accepted answers, or returns `None` for a mapping that does not say which of its texts is meant.

    Several lists inside a list are the parts of one answer, each with its spellings.
    """
    value = row.decoded(column) if row.format == "table" else row[column]
    if isinstance(row[column], str) and not (_wraps_words(value) and _spellings(value)):
        return tuple(dict.fromkeys(row.texts(column)))
    is_in_parts = isinstance(value, list) and len(value) > 1 and all(isinstance(part, list) and part for part in value)
    parts = [_spellings(part) for part in (value if is_in_parts else [value])]
    if None in parts:
        return None
    read = [row.with_cells({column: part}).texts(column) for part in parts]
    return tuple(dict.fromkeys(map(", ".join, islice(product(*read), _MOST_COMBINATIONS)) if is_in_parts else read[0]))


def text_key(mapping: dict[str, Any], *roles: Role) -> str | None:
    """Finds the key under which a mapping holds the text for the first of `roles` that it has."""
    named = (key for role in roles for find in (role_of, any_role_of) for key in mapping if find(key) == role)
    return next(named, None) or next((key for key in mapping if fold(key) in _PLAIN_KEYS), None)


def _wraps_words(value: Any) -> bool:
    """Tells structure around words from an answer that only looks like it, such as `[[1, 2], [3, 4]]`."""
    if isinstance(value, list):
        is_nested = any(isinstance(item, dict | list) for item in value)
        return is_nested and any(type(text) is str for _, text in texts_within(value))
    return isinstance(value, dict) and text_key(value, "reference", "answer") is not None


def _spellings(value: Any, depth: int = 0) -> list[Any] | None:
    """Lists the texts in a value, or returns `None` if a mapping in it does not say which of its texts is meant."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, dict):
        key = text_key(value, "reference", "answer")
        return _spellings(value[key], depth + 1) if key else None
    if not isinstance(value, list):
        return [value]
    items = [_spellings(item, depth + 1) for item in value]
    return None if None in items else [text for texts in items for text in texts or ()]


def _read_evidence(row: FileRow, column: str) -> tuple[Quote, ...]:
    """Reads one quote or a list of them, each a text or `{text, source}`."""
    quotes = []
    for item in row.items_of(column):
        text, source = (item.get("text"), item.get("source")) if isinstance(item, dict) else (item, None)
        if not isinstance(text.value if isinstance(text, Plain) else text, str) or not words_of(str(text)):
            fix = "write each quote as a text, or as {text: ..., source: ...}"
            raise row.error(column, "holds something other than a quote", fix)
        quotes.append(Quote(text=row.as_text(column, text), source=row.as_text(column, source) or None))
    return tuple(dict.fromkeys(quotes))


def _read_facts(row: FileRow, column: str) -> tuple[str, ...]:
    """Reads one statement or a list of them. In a single text, a line or a `|` ends a statement."""
    if isinstance(row[column], bool):
        raise row.error(column, "holds something other than statements", 'write ["a", "b"]')
    items = row.listed(column)
    if items is None:
        items = [_BULLET.sub("", line) for line in row.text(column).replace("|", "\n").splitlines()]
    return tuple(dict.fromkeys(filter(None, (row.as_text(column, item) for item in items))))


def _read_forbidden(row: FileRow, column: str) -> tuple[str, ...]:
    """Reads names and patterns. A text with commas is split in every format, since whole it would forbid nothing."""
    cell, names = row[column], row.names(column)
    if isinstance(cell.value if isinstance(cell, Plain) else cell, bool):
        raise row.error(column, "is true or false, and forbids nothing", 'list what is forbidden, as in ["a", "b"]')
    if row.listed(column) is None:
        names = (*names, *(part for name in names for part in SEPARATOR.split(name)))
    return tuple(dict.fromkeys(filter(None, (name.strip(_QUOTES) for name in names))))


def _read_contexts_must(row: FileRow, column: str) -> tuple[Requirement, ...]:
    """Reads `{tenant: acme}`, also as typed into a sheet: `tenant: acme`, `tenant=acme` or `tenant: [acme, all]`."""
    cell = row.decoded(column)
    given = _typed_pairs(row.text(column)) if isinstance(cell, str) else {} if cell == [] else cell
    if not isinstance(given, dict):
        raise row.error(column, "is not a mapping of metadata", 'write {"tenant": "acme"}')
    required: list[Requirement] = []
    for key, value in given.items():
        if not (found := [*flattened({key.strip(): _with_json_flags(row.as_reply(column, value))})]):
            raise row.error(column, f'gives "{key[:60]}" no value', "write the value that every context must have")
        required += (Requirement(key=name, values=values) for name, values in found)
    return tuple(sorted(required, key=lambda one: one.key))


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


def read_tool_calls(row: FileRow, column: str) -> tuple[ToolCall, ...]:
    """Reads tools' names, or mappings that have a name and perhaps arguments."""
    items = row.items_of(column)
    if items and isinstance(row.decoded(column), str):
        items = [name for name in SEPARATOR.split(row.text(column).strip("[]")) if name.strip()]
    calls = []
    for item in items:
        given = row.with_cells(item if isinstance(item, dict) else {"name": item})
        call = row.with_cells({fold(key): cell for key, cell in (given.mapping("function") or given).items()})
        name = next((call[key] for key in ("name", "tool", "toolname") if key in call), None)
        arguments = next((call.mapping(key) for key in _ARGUMENT_KEYS if not call.is_blank(key)), {})
        if not isinstance(name, str) or not any(map(str.isalpha, name)) or arguments is None:
            fix = 'write ["search"], or [{"name": ..., "args": ...}]'
            raise row.error(column, "holds something other than tools", fix)
        calls.append(ToolCall(name=row.as_text(column, name), args=row.with_cells({column: arguments}).data(column)))
    return tuple(calls)


def read_usage(row: FileRow, column: str) -> Any:
    """Reads `usage` as an app would return it, or DeepEval's `token_cost`."""
    items = row.items_of(column)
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


def holds_grades(row: FileRow, column: str) -> bool:
    """Tells whether a cell plainly holds ids with their grades, whatever its column is called."""
    cell = row.decoded(column)
    if isinstance(cell, dict):
        return all(str(grade).isdigit() for grade in cell.values())
    keys = (set(map(fold, item)) if isinstance(item, dict) else set() for item in row.items_of(column))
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


READERS: dict[Role, Callable[[FileRow, str], object]] = {
    "history": read_history,
    "reference": read_references,
    "relevant_ids": read_grades,
    "evidence": _read_evidence,
    "facts": _read_facts,
    "expected_tools": read_tool_calls,
    "forbidden_ids": _read_forbidden,
    "contexts_must": _read_contexts_must,
    "forbidden_tools": _read_forbidden,
    "must_pass": FileRow.flag,
    "tags": FileRow.names,
    "group": FileRow.text,
    "critical": FileRow.flag,
    "unanswerable": FileRow.flag,
    "tool_calls": read_tool_calls,
    "usage": read_usage,
    "latency": FileRow.seconds,
}
"""How a cell that is not blank is read, for each role that needs no other cell."""
