"""Makes cases of a table's rows, given the roles of its columns."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

from gate.answers.preparation import claimed_text
from gate.answers.refusals import read_refusal
from gate.datasets.cells import (
    READERS,
    Exchange,
    Grades,
    as_whole_numbers,
    read_exchange,
    read_grades,
    read_history,
    read_references,
    regex_fault,
    text_key,
)
from gate.datasets.choices import no_text_error
from gate.datasets.columns import Columns
from gate.datasets.layouts import INPUTS, OUTPUTS
from gate.datasets.regrouping import TURNS, Turn
from gate.datasets.roles import OF_THE_REPLY, role_of
from gate.datasets.rows import FileRow, as_flag
from gate.errors import RagateError
from gate.reading import fold
from gate.records.base import digest
from gate.records.cases import BY_RULE, Case, ChatMessage, Checks, Dataset

MAX_ID = 500

_PLAIN_FIELDS = [role for role in READERS if role not in (*OF_THE_REPLY, "history", "reference", "relevant_ids")]
"""The fields that are read from one cell each."""
_ANSWERABLE = ("answerable", "isanswerable")
_IDS_SHOWN = 3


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
    while isinstance(value, dict) and (key := text_key(value, "question")):
        value = value[key]
    if exchange := read_exchange(value):
        return exchange
    if isinstance(value, dict | list):
        if not isinstance(row.get(column), str):
            raise no_text_error(row, column, "question", columns.table.chosen)
        value = row[column]  # a question that is itself JSON
    return Exchange((), row.as_text(column, value), "")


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


def _case(row: FileRow, columns: Columns, grades: Grades) -> Case:
    asked = read_asked(row, columns)
    if not asked.question:
        raise row.error(columns.of("question", row), "is empty", "write the question, or delete the row")
    cells = ((role, columns.of(role, row)) for role in _PLAIN_FIELDS if role in columns.by_role)
    fields: dict[str, Any] = {role: READERS[role](row, name) for role, name in cells if not row.is_blank(name)}
    metadata = _metadata(row, columns)
    return Case(
        id=read_id(row, columns),
        question=asked.question,
        history=_history(row, columns, asked),
        reference=_references(row, columns),
        checks=_checks(row, columns),
        metadata=metadata,
        by_rule=metadata.get("origin") == BY_RULE,
        inputs=_under(INPUTS, row),
        reference_outputs=_under(OUTPUTS, row),
        **relevance(grades),
        **fields,
    )


def _references(row: FileRow, columns: Columns) -> tuple[str, ...]:
    """Reads the reference, which several columns may hold as long as they agree."""
    read = {}
    for name in (name for name in columns.by_role.get("reference", ()) if not row.is_blank(name)):
        if (texts := read_references(row, name)) is None:
            raise no_text_error(row, name, "reference", columns.table.chosen)
        read[name] = texts
    if len(set(read.values())) > 1:
        raise columns.conflict("reference", list(read), row)
    return next(iter(read.values()), ())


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


def mark_unanswerable(dataset: Dataset, refusals: Sequence[str] = ()) -> Dataset:
    """Marks each case that has `answerable: false`, or no such column and only refusals as its references.

    `refusals` are the spec's own phrases.
    """
    cases, by_reference, unclear = list[Case](), list[str](), list[str]()
    for case in dataset.cases:
        cell = next((value for name, value in case.metadata.items() if fold(name) in _ANSWERABLE), None)
        answerable = as_flag(cell)
        if answerable is None and cell is not None:
            unclear.append(case.id)
        if answerable is None and not case.unanswerable and _expects_refusal(case, tuple(refusals)):
            answerable = False
            by_reference.append(case.id)
        cases.append(case.replace(unanswerable=True) if answerable is False else case)
    notes = list(dataset.notes)
    if by_reference:
        notes.append(
            f"A case whose reference is a refusal counts as unanswerable: {_listed(by_reference)}. "
            "To settle it yourself, give the case `answerable: false` or `answerable: true`."
        )
    if unclear:
        notes.append(f"`answerable` is neither true nor false, so it is only kept as metadata: {_listed(unclear)}.")
    return dataset.replace(cases=tuple(cases), notes=tuple(notes))


def _expects_refusal(case: Case, refusals: tuple[str, ...]) -> bool:
    """Tells whether each reference can only be read as a refusal. "Not found." may be the answer."""
    readings = (read_refusal(claimed_text(reference), case.question, refusals) for reference in case.reference)
    return bool(case.reference) and all(reading and not reading.is_ambiguous for reading in readings)


def _listed(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_IDS_SHOWN]) + (f" and {len(ids) - _IDS_SHOWN} more" if len(ids) > _IDS_SHOWN else "")
