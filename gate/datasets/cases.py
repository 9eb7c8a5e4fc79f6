"""Reading cases from a table's rows, given the roles of its columns."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice, product
from typing import Any

from gate.datasets.cells import Grades, as_whole_numbers, read_grades, regex_fault
from gate.datasets.choices import ChoiceError, name_column
from gate.datasets.columns import Columns
from gate.datasets.layouts import INPUTS, OUTPUTS
from gate.datasets.messages import Exchange, read_exchange, read_history
from gate.datasets.paths import texts_within, written
from gate.datasets.roles import ROLES, Role, any_role_of, role_of
from gate.datasets.rows import FileRow
from gate.datasets.turns import TURNS, Turn
from gate.errors import RagateError
from gate.reading import MAX_DEPTH, fold
from gate.records.base import digest
from gate.records.cases import BY_RULE, Case, ChatMessage, Checks

MAX_ID = 500

_PLAIN_KEYS = ("text", "content", "value", "result")
_MOST_COMBINATIONS = 20


def read_cases(rows: Sequence[FileRow], columns: Columns) -> list[Case]:
    """Returns one case for each row, in order. A case whose row has no id has an empty one."""
    grades = as_whole_numbers([read_grades(row, columns.of("relevant_ids", row)) for row in rows])
    return [_case(row, columns, graded) for row, graded in zip(rows, grades, strict=True)]


def relevance(grades: Grades) -> dict[str, Any]:
    """Gives a case's `relevant_ids` and `grades`. Grades that are all alike change no score, so they are not kept."""
    return {"relevant_ids": tuple(grades), "grades": tuple(grades.values()) if len(set(grades.values())) > 1 else ()}


def read_asked(row: FileRow, columns: Columns) -> Exchange:
    """Reads the question's cell, which holds a text or a conversation that leads up to it."""
    column = columns.of("question", row)
    value = row.decoded(column)
    while isinstance(value, dict) and (key := _text_key(value, "question")):
        value = value[key]
    if exchange := read_exchange(value):
        return exchange
    if isinstance(value, dict | list):
        if not isinstance(row.get(column), str):
            raise _no_text(row, column, "question", columns)
        value = row[column]  # a question that is itself JSON
    return Exchange((), row.with_cells({column: value}).text(column), "")


def read_id(row: FileRow, columns: Columns) -> str:
    column = columns.of("id", row)
    name = "" if row.is_blank(column) else " ".join(row.text(column).split())
    if len(name) > MAX_ID:
        raise row.error(column, f"is longer than the limit of {MAX_ID} characters for an id", "shorten it")
    return name


def read_earlier(row: FileRow, columns: Columns) -> tuple[ChatMessage, ...]:
    """Returns the turns before the row's question, or none if they cannot be read."""
    try:
        return _history(row, columns, read_asked(row, columns))
    except RagateError:
        return ()


def question_key(question: str) -> str:
    """Returns a form of the question that is the same however an editor spaced it or composed its accents."""
    return " ".join(unicodedata.normalize("NFC", question).split())


def asked_digest(case: Case) -> str:
    """Hashes a case's question with the turns before it. Two cases that have the same digest ask the same."""
    earlier = [(message.role, question_key(message.content)) for message in case.history]
    return digest(question_key(case.question), *earlier)


def repeated_id(rows: Sequence[FileRow], ids: Sequence[str]) -> tuple[FileRow, str] | None:
    """Finds the first row whose id an earlier one has, and says which."""
    first: dict[str, FileRow] = {}
    for row, name in zip(rows, ids, strict=True):
        if name and (other := first.setdefault(name, row)) is not row:
            return row, f'the id "{name}" is also on {other.position if other.file == row.file else other.place}'
    return None


def _case(row: FileRow, columns: Columns, grades: Grades) -> Case:
    asked = read_asked(row, columns)
    if not asked.question:
        raise row.error(columns.of("question", row), "is empty", "write the question, or delete the row")
    fields: dict[str, Any] = {
        role: read(row, columns.of(role, row))
        for role in columns.by_role
        if (read := ROLES[role].read) and role in Case.model_fields
    }
    fields["history"] = _history(row, columns, asked)
    metadata = _metadata(row, columns)
    return Case(
        id=read_id(row, columns),
        question=asked.question,
        reference=_agreed_references(row, columns),
        checks=_checks(row, columns),
        metadata=metadata,
        by_rule=metadata.get("origin") == BY_RULE,
        inputs=_under(INPUTS, row),
        reference_outputs=_under(OUTPUTS, row),
        **relevance(grades),
        **fields,
    )


def _agreed_references(row: FileRow, columns: Columns) -> tuple[str, ...]:
    """Reads the reference, which several columns may hold as long as they agree."""
    filled = [name for name in columns.by_role.get("reference", ()) if not row.is_blank(name)]
    read = {_references(row, name, columns) for name in filled}
    if len(read) > 1:
        raise columns.conflict("reference", filled, row)
    return next(iter(read), ())


def _references(row: FileRow, column: str, columns: Columns) -> tuple[str, ...]:
    """Reads the accepted answers. Several lists inside a list are the parts of one answer, each with its spellings."""
    value = row[column]
    if isinstance(value, str):
        value = row.decoded(column) if row.format == "table" else value
        if not (_wraps_words(value) and _spellings(value)):
            return tuple(dict.fromkeys(row.texts(column)))
    is_in_parts = isinstance(value, list) and len(value) > 1 and all(isinstance(part, list) and part for part in value)
    parts = [_spellings(part) for part in (value if is_in_parts else [value])]
    if None in parts:
        raise _no_text(row, column, "reference", columns)
    read = [row.with_cells({column: part}).texts(column) for part in parts]
    texts = map(", ".join, islice(product(*read), _MOST_COMBINATIONS)) if is_in_parts else read[0]
    return tuple(dict.fromkeys(texts))


def _wraps_words(value: Any) -> bool:
    """Tells structure around words from an answer that only looks like it, such as `[[1, 2], [3, 4]]`."""
    if isinstance(value, list):
        is_nested = any(isinstance(item, dict | list) for item in value)
        return is_nested and any(type(text) is str for _, text in texts_within(value))
    return isinstance(value, dict) and _text_key(value, "reference", "answer") is not None


def _spellings(value: Any, depth: int = 0) -> list[Any] | None:
    """Lists the texts in a value, or returns `None` if a mapping in it does not say which of its texts is meant."""
    if depth > MAX_DEPTH:
        return None
    if isinstance(value, dict):
        key = _text_key(value, "reference", "answer")
        return _spellings(value[key], depth + 1) if key else None
    if not isinstance(value, list):
        return [value]
    items = [_spellings(item, depth + 1) for item in value]
    return None if None in items else [text for texts in items for text in texts or ()]


def _text_key(mapping: dict[str, Any], *roles: Role) -> str | None:
    """Finds the key under which a mapping holds the text for the first of `roles` that it has."""
    named = (key for role in roles for find in (role_of, any_role_of) for key in mapping if find(key) == role)
    return next(named, None) or next((key for key in mapping if fold(key) in _PLAIN_KEYS), None)


def _no_text(row: FileRow, column: str, role: Role, columns: Columns) -> RagateError:
    cell = row[column]
    is_list = isinstance(cell, list) and role == "question"
    problem = f'"{column}" holds {"a list" if is_list else "a mapping"} where a text belongs'
    fix = "put the text in quotes" if row.format == "yaml" else "write one text there"
    paths = [written(steps, every_item=role == "reference") for steps, _ in texts_within(cell, (column,))]
    if not paths or (is_list and isinstance(cell[0], str)):
        return RagateError(problem, place=row.place, fix=fix)
    fix += f", or {name_column(role, paths[0], columns.table.chosen)}"
    return ChoiceError(problem, row.place, "columns", paths, role=role, fix=fix)


def _checks(row: FileRow, columns: Columns) -> Checks | None:
    contains = row.texts(columns.of("contains", row))
    not_contains = row.texts(columns.of("not_contains", row))
    column = columns.of("regex", row)
    patterns = row.texts(column)
    for pattern in patterns:
        if fault := regex_fault(pattern):
            fix = "put a backslash before a symbol that stands for itself"
            raise row.error(column, f"is not a valid regular expression ({fault})", fix)
    if contains or not_contains or patterns:
        return Checks(contains=contains, not_contains=not_contains, regex=patterns)
    return None


def _metadata(row: FileRow, columns: Columns) -> dict[str, Any]:
    """Merges the row's `metadata` with the cells that no role took."""
    own = columns.of("metadata", row)
    nested = row.mapping(own)
    cells = {
        column: value
        for column, value in row.items()
        if (column in columns.spare or (column == own and nested is None) or role_of(column) == TURNS)
        and not (row.is_blank(column) or isinstance(value, Turn) or column.startswith((INPUTS, OUTPUTS)))
    }
    merged = row.with_cells(cells | (nested or {}))
    return {column: merged.data(column) for column in merged}


def _under(prefix: str, row: FileRow) -> dict[str, Any]:
    return {column.removeprefix(prefix): row.data(column) for column in row if column.startswith(prefix)}


def _history(row: FileRow, columns: Columns, asked: Exchange) -> tuple[ChatMessage, ...]:
    """Returns the turns before the question, from their own column or from the question's."""
    column = columns.of("history", row)
    if not column:
        return asked.history
    history, whole = read_history(row, column), read_exchange(row.decoded(column))
    # Apps often keep the question among the turns. A column of plain messages may hold its answer too.
    if whole and whole.question == asked.question and not (whole.reply and role_of(column.removeprefix(INPUTS))):
        return whole.history
    return history or asked.history


def with_default_ids(cases: list[Case]) -> list[Case]:
    """Gives each case without an id a hash of what it asks, which survives reordering and gives no text away.

    Cases that ask the same are told apart by what else they hold, and only exact twins by their order.
    """
    stems = ["" if case.id else f"q-{asked_digest(case)[:12]}" for case in cases]
    sharing = Counter(stems)
    used = Counter(case.id for case in cases)
    named = []
    for case, stem in zip(cases, stems, strict=True):
        if case.id:
            named.append(case)
            continue
        if sharing[stem] > 1:
            inputs = case.inputs | case.further_inputs()
            stem += f"-{digest(case.reference, case.relevant_ids, inputs, case.tags)[:6]}"
        used[stem] += 1
        named.append(case.replace(id=stem if used[stem] == 1 else f"{stem}-{used[stem]}"))
    return named
