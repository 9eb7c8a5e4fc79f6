"""Ids that repeat by design: a file with one row for each passage, or whose id is that of a document."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any

from gate.datasets.cells import GRADE_KEYS, as_grade
from gate.datasets.roles import role_of
from gate.datasets.rows import FileRow, Table
from gate.reading import fold

_PASSAGE_KINDS = ("passage", "chunk", "context", "doc", "document", "node", "source", "corpus")
_PASSAGES = {
    f"{prefix}{kind}{suffix}"
    for prefix in ("", "retrieved")
    for kind in _PASSAGE_KINDS[:-2]
    for suffix in ("", "text", "content")
} | {"text", "content", "snippet", "pagecontent"}
_PASSAGE_IDS = {f"{prefix}{kind}id" for prefix in ("", "retrieved") for kind in _PASSAGE_KINDS} | {"pid", "retrievedid"}
_RANKS = ("rank", "position", "passagerank")
_RUNS = ("queryrun", "run", "runid")
_OF_A_DOCUMENT = _PASSAGES | {"title", "url", "source", "article", "contexts"}


def join_passage_rows(table: Table, id_column: str, question_column: str) -> None:
    """Makes one row of those that share an id and a question, and each hold one passage or one relevant id."""
    groups: dict[object, list[FileRow]] = {}
    for index, row in enumerate(table.rows):
        name = row.get(id_column)
        groups.setdefault(name.strip() if isinstance(name, str) and name.strip() else index, []).append(row)
    repeated = [rows for rows in groups.values() if len(rows) > 1]
    names = [name for name in table.columns if name != question_column]
    parts = [name for name in names if fold(name) in _PASSAGES | _PASSAGE_IDS or role_of(name) == "relevant_ids"]
    if any(len(_values(rows, question_column)) > 1 for rows in repeated):
        return
    if not any(len(_values(rows, name)) > 1 for rows in repeated for name in parts):
        return
    run = _column(names, _RUNS)
    firsts = [[row for row in rows if row.get(run) == rows[0].get(run)] for rows in groups.values()]
    if sum(map(len, firsts)) < len(table.rows):
        table.notes.append(f'{table.file}: only the first "{run}" of each question is read.')
    table.replace_rows(_joined(rows, names, question_column) for rows in firsts)


def names_a_document(table: Table, id_column: str, question_column: str) -> bool:
    """Tells whether different questions share an id by design: most of them do, or they share a text with it too."""
    groups: dict[str, list[FileRow]] = {}
    for row in table.rows:
        if isinstance(name := row.get(id_column), str) and name.strip():
            groups.setdefault(name, []).append(row)
    repeated = [rows for rows in groups.values() if len(rows) > 1]
    if not repeated or any(len(_values(rows, question_column)) == 1 for rows in repeated):
        return False
    shared = Counter(
        name
        for name in table.columns
        if fold(name) in _OF_A_DOCUMENT
        for rows in repeated
        if len(_values(rows, name)) == 1
    )
    is_usual = len(repeated) > 1 and 2 * sum(map(len, repeated)) > len(table.rows)
    return is_usual or len(repeated) in shared.values()


def _joined(rows: list[FileRow], names: Sequence[str], question_column: str) -> FileRow:
    text, name, rank, grade = (_column(names, known) for known in (_PASSAGES, _PASSAGE_IDS, _RANKS, GRADE_KEYS))
    rows = sorted(rows, key=lambda row: as_grade(row.get(rank)) or 0)
    cells: dict[str, Any] = {}
    for column in filter(None, (question_column, *(each for each in names if each not in (text, name)))):
        values = _values(rows, column)
        if role_of(column) == "answer" and len(values) > 1:
            raise rows[-1].error(column, f"differs from that of {rows[0].position}, which has the same id", "keep one")
        cells[column] = values if len(values) > 1 else next(iter(values), None)
    relevant = next((column for column in names if role_of(column) == "relevant_ids"), "")
    graded = relevant or name
    is_judged = bool(graded) and all(as_grade(row.get(grade)) is not None for row in rows)
    if is_judged and (not relevant or len(_values(rows, relevant)) == len(rows)):
        cells[relevant or "relevant_ids"] = {row.text(graded): row[grade] for row in rows}
    passages = [row for row in rows if not (row.is_blank(text) and row.is_blank(name))]
    if text or name:
        is_ranking = rank or fold(text or name).startswith("retrieved")
        cells["retrieved_contexts" if is_ranking else "contexts"] = [
            {"id": row.text(name) or None, "text": row.text(text)} for row in passages
        ]
    return rows[0].with_cells(cells)


def _column(names: Sequence[str], known: Collection[str]) -> str:
    return next((name for name in names if fold(name) in known), "")


def _values(rows: Sequence[FileRow], column: str) -> list[Any]:
    """Lists the different values that the rows have in a column."""
    return list({repr(row[column]): row[column] for row in rows if not row.is_blank(column)}.values())
