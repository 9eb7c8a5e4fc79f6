"""Reads answers that an app gave before the run, in the rows of a dataset or in a file of their own.

This module only finds and decodes the cells. What they say is read by the same reader as a live reply.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from gate.answers.contexts import UnreadableContextError, without_decimal_zero
from gate.answers.replies import ReplyReader, holder_of
from gate.answers.shapes import ANSWER_KEYS, CITATIONS, CONTEXT_KEYS, REFUSED, VAGUE_KEYS, find_answer
from gate.datasets.cases import question_key, read_asked, read_earlier, read_id, repeated_id
from gate.datasets.cells import read_tool_calls, read_usage
from gate.datasets.choices import (
    ROWS_SAMPLED,
    ChoiceError,
    PathError,
    as_data,
    listed,
    no_text_error,
    search,
    texts_within,
    written,
)
from gate.datasets.columns import Columns, read_columns
from gate.datasets.formats import read_table
from gate.datasets.layouts import find_rows
from gate.datasets.roles import may_be, role_of
from gate.datasets.rows import FileRow, Table, as_flag
from gate.errors import CaseError, RagateError
from gate.reading import fold, read_bytes
from gate.records.cases import Answer, Case, ChatMessage


class Recording(NamedTuple):
    answers: dict[str, Answer]
    """By case id. A case with no row is left out."""
    notes: list[str]
    reading: str
    """One line that says which column was read as what."""


def load_recorded(
    path: Path,
    cases: Sequence[Case],
    *,
    paths: Mapping[str, str] | None = None,
    keep_outputs: bool = False,
    needs_answers: bool = True,
) -> Recording:
    """Reads a file of answers.

    `paths` holds JMESPaths to a row's `answer` and `contexts`, where the columns' names do not tell.
    Unless `needs_answers`, the file may hold only what was retrieved.
    """
    columns = with_context_holder(_read(path, paths or {}))
    table = columns.table
    has_retrieval = not columns.by_role.keys().isdisjoint(("contexts", "context_ids"))
    if "answer" not in columns.by_role and (needs_answers or not has_retrieval):
        problem = f"holds no answers (the columns are {listed(table.columns) or 'missing'})"
        fix = 'name the column "answer", or point `target.answer` at it'
        fix += ", or list under `metrics` only those of retrieval" * has_retrieval
        raise RagateError(problem, place=table.file, fix=fix)
    try:
        answers = read_answers(_match(table, columns, cases), columns, keep_outputs=keep_outputs)
    except ChoiceError as error:
        error.fix = f"write one text there, or set `target.answer` to {error.candidates[0]}"
        raise
    if cases and not answers:
        fix = "give each row the id or the exact question of its case"
        raise RagateError("no row matches a case of the dataset", place=table.file, fix=fix)
    return Recording(answers, table.notes, columns.describe())


def lacks_answers(path: Path, paths: Mapping[str, str]) -> bool:
    """Tells whether a recording has no column of answers. One that cannot be read is left to `load_recorded`."""
    try:
        return "answer" not in _read(path, paths).by_role
    except RagateError:
        return False


def read_answers(pairs: Iterable[tuple[FileRow, Case]], columns: Columns, *, keep_outputs: bool) -> dict[str, Answer]:
    """Reads the answer that each row holds to its case, by the case's id. A row that holds none is left out."""
    answers = ((case.id, _read_answer(row, columns, case, keep_outputs)) for row, case in pairs)
    return {name: answer for name, answer in answers if answer}


def with_context_holder(columns: Columns) -> Columns:
    """Looks for contexts in the columns of no known name, as they are looked for in an app's reply."""
    table, by_role = columns.table, columns.by_role
    is_plain = "contexts" in table.chosen or any(name != "context" for name in by_role.get("contexts", ()))
    is_surely_retrieved = table.is_log or "context_ids" in by_role
    for name in () if is_plain or "answer" not in by_role else table.columns:
        if name in columns.spare and not role_of(name) and (is_surely_retrieved or not may_be("contexts", name)):
            for row in table.rows[:ROWS_SAMPLED]:
                with suppress(RagateError, CaseError):  # a column that does not read so is the user's own
                    found = read_reply(row, name, {**_nested_cell(row, name), "answer": ""})
                    if found.contexts or found.tool_calls:
                        return replace(columns, by_role={**by_role, "contexts": [name]}, holder=name)
    return columns


def read_reply(
    row: FileRow, column: str, reply: dict[str, Any], case: Case | None = None, *, keep_outputs: bool = False
) -> Answer:
    """Reads a reply that was put together from a row's cells. A context that cannot be read is blamed on `column`."""
    try:
        return ReplyReader(keep_outputs=keep_outputs).read(reply, case.relevant_ids if case else (), case=case)
    except UnreadableContextError as error:
        problem = f"holds a context with no text ({error.found})"
        fix = 'write {"id": "...", "text": "..."}'
        if longest := max(texts_within(row.decoded(column), (column,)), key=lambda way: len(way[1]), default=None):
            fix += f", or give `contexts` the path {written(longest[0], every_item=True)} in the spec"
        raise row.error(column, problem, fix) from None


def _read_answer(row: FileRow, columns: Columns, case: Case, keep_outputs: bool) -> Answer | None:
    said, retrieved, ids_column = (columns.of(role, row) for role in ("answer", "contexts", "context_ids"))
    flagged = next((as_flag(row[name]) for name in row if fold(name) == REFUSED), None)
    if all(row.get(column) is None for column in (said, retrieved, ids_column)) and not flagged:
        return None
    contexts, ids = None if columns.holder else row.contexts(retrieved), list(row.ranked_names(ids_column))
    if contexts is None and not any(ids) and row.get(ids_column) is not None:
        contexts = []
    if any(ids) and len(ids) != len(contexts or ()) and not columns.holder:  # then blanks are padding, not ranks
        ids, contexts = [name for name in ids if name], contexts and [item for item in contexts if item != ""]
    key = retrieved if retrieved in CONTEXT_KEYS else "contexts"
    reply = {"answer": _said(row, columns), key: contexts, "context_ids": ids if any(ids) else None}
    reply |= _nested_cell(row, columns.holder)
    if row.get(calls := columns.of("tool_calls", row)) is not None:
        reply["tool_calls"] = [call.model_dump() for call in read_tool_calls(row, calls)]
    if usage := read_usage(row, columns.of("usage", row)):
        reply["usage"] = usage
    if contexts is not None or columns.holder:
        reply[CITATIONS] = next((row.as_reply(name, row.listed(name)) for name in row if fold(name) == CITATIONS), None)
    answer = read_reply(row, retrieved or said, reply, case, keep_outputs=keep_outputs)
    if any(ids) and len(ids) != (count := len(answer.contexts or ())) and contexts:
        raise row.error(ids_column, f'has {len(ids)} ids, but "{retrieved}" has {count} texts', "give one id each")
    outputs = {name: row.data(name) for name in row if keep_outputs and name in columns.spare}
    refused = answer.refused if flagged is None else flagged
    return answer.replace(latency=row.seconds(columns.of("latency", row)), outputs=outputs, refused=refused)


def _said(row: FileRow, columns: Columns) -> Any:
    """Reads the answer's cell, which holds a text, or a message or other structure with a text in it."""
    column = columns.of("answer", row)
    cell = row.get(column)
    if row.format == "table" and (mapping := row.mapping(column)) and not mapping.keys().isdisjoint(ANSWER_KEYS):
        cell = mapping
    if not isinstance(cell, dict | list):
        return row.text(column)
    if not find_answer(data := row.as_reply(column, cell)):
        raise no_text_error(row, column, "answer", columns.table.chosen)
    return data


def _nested_cell(row: FileRow, name: str) -> dict[str, Any]:
    """Gives a list or a mapping under its column's name. A lone text is too weak a sign of a context."""
    cell = row.listed(name) if name in (*CONTEXT_KEYS, *VAGUE_KEYS) else row.get(name)
    return {name: row.as_reply(name, cell)} if isinstance(cell, dict | list) else {}


def _read(path: Path, paths: Mapping[str, str]) -> Columns:
    table = read_table(read_bytes(path, path.name), path.name)
    find_rows(table, ())
    added = {role: _add_column(table, role, paths[role]) for role in ("answer", "contexts") if paths.get(role)}
    table.is_log, table.chosen = True, {"reference": None, **added}
    return read_columns([table], live=False)[0]


def _add_column(table: Table, role: str, expression: str) -> str:
    """Adds to each row what `expression` finds in it, and returns that column's name."""
    column, fix = f"{role}: {expression}", f"mend `target.{role}`"
    for row in table.rows:
        try:
            row[column] = search(expression, as_data(row))
        except PathError:
            raise row.error(column, "does not fit this row", fix) from None
        if role == "answer" and isinstance(beside := holder_of(expression, dict(row)), dict):  # it may hold contexts
            row |= {key: cell for key, cell in beside.items() if isinstance(cell, list | dict) and key not in row}
    if all(row[column] is None for row in table.rows):
        problem = f"`{column}` finds nothing (the columns are {listed(table.columns)})"
        raise RagateError(problem, place=table.file, fix=fix)
    table.replace_rows(table.rows)
    return column


def _match(table: Table, columns: Columns, cases: Sequence[Case]) -> Iterator[tuple[FileRow, Case]]:
    """Pairs each row with its case: by its id, or else with the next case that asks the same."""
    ids = [read_id(row, columns) for row in table.rows]
    if repeated := repeated_id(table.rows, ids):
        raise RagateError(repeated[1], place=repeated[0].place, fix="give each case its own id")
    by_id = {case.id: case for case in cases}
    by_number = {without_decimal_zero(name): name for name in by_id}
    ids = [name if name in by_id else by_number.get(without_decimal_zero(name), name) for name in ids]
    claimed = set(ids)
    asked = {question_key(case.question) for case in cases}
    waiting: defaultdict[str, deque[Case]] = defaultdict(deque)
    for case in cases:
        if case.id not in claimed:
            waiting[question_key(case.question)].append(case)
    for row, name in zip(table.rows, ids, strict=True):
        question = question_key(read_asked(row, columns).question)
        if name in by_id:
            if question in asked and question != question_key(by_id[name].question):
                problem = f'has the id "{name}" but the question of another case'
                raise RagateError(problem, place=row.place, fix="record the answers again, or remove their ids")
            yield row, by_id[name]
        elif found := _next_case(waiting[question], read_earlier(row, columns)):
            waiting[question].remove(found)
            yield row, found


def _next_case(cases: Sequence[Case], history: Sequence[ChatMessage]) -> Case | None:
    """Picks among the cases that ask one question. Many conversations ask "Why?", so a row's earlier turns count."""
    if not (history and any(case.history for case in cases)):
        return cases[0] if cases else None
    alike = [case for case in cases if _earlier_questions(case.history) == _earlier_questions(history)]
    return min(alike, key=lambda case: case.history != tuple(history), default=None)


def _earlier_questions(history: Sequence[ChatMessage]) -> list[str]:
    return [question_key(turn.content) for turn in history if turn.role == "user"]
