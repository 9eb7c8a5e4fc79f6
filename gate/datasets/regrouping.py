"""Rows that are not one case each: a conversation under `turns` is several, and a row for each passage makes one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from gate.datasets.cells import GRADE_KEYS, as_grade, read_messages
from gate.datasets.roles import role_of
from gate.datasets.rows import FileRow, Table
from gate.reading import fold
from gate.records.base import digest
from gate.records.cases import Case, ChatMessage

TURNS = "turns"

_OF_THE_LAST_TURN = (
    *("reference", "relevant_ids", "evidence", "facts", "contains", "regex", "expected_tools"),
    *("answer", "contexts", "tool_calls", "usage"),
)
_BESIDE_A_REPLY = {
    "retrievalcontext": "retrieval_context",
    "context": "retrieval_context",
    "toolscalled": "tools_called",
}
"""What DeepEval and Azure keep in an assistant's message, with the column that each goes to."""
_WRITE_TURNS = "write a list of cases, such as [{question: ...}, {question: ...}]"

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


class Turn(str):
    """Stands in the `turns` cell of a turn's own row. Its text is the conversation's id, which may be empty."""

    number: int

    def __new__(cls, name: str, number: int) -> "Turn":
        turn = super().__new__(cls, name)
        turn.number = number
        return turn


def expand_turns(table: Table) -> None:
    """Gives each turn a row. Beside a question, `turns` is a column of the user's own, and stays metadata."""
    column = next((name for name in table.columns if role_of(name) == TURNS), None)
    if column is None:
        return
    rows = list[FileRow]()
    for row in table.rows:
        has_question = any(role_of(name) == "question" and not row.is_blank(name) for name in row)
        if not has_question and row.is_blank(column) and "scenario" in row:
            raise row.error(column, "is empty, and ragate does not simulate a user from a scenario", _WRITE_TURNS)
        rows += [row] if has_question or row.is_blank(column) else _turn_rows(row, column)
    if own := next((row for row in rows if _turn(row) is None and not row.is_blank(column)), None):
        table.notes.append(
            f'{own.place}: "{column}" stands beside a question, so it is only metadata. To play it as a conversation, '
            "make that question one of its turns. For turns that came before the question, call it `history`."
        )
    table.replace_rows(rows)


def with_conversations(cases: Sequence[Case], rows: Sequence[FileRow]) -> list[Case]:
    """Names each turn's conversation and group, and adds the questions before it, which are part of what it asks."""
    named, used = list[Case](), Counter[str]()
    for case, row in zip(cases, rows, strict=True):
        turn = _turn(row)
        if turn is not None and turn.number == 1:
            stem = str(turn) or f"c-{digest(case.question)[:12]}"
            used[stem] += 1
            name = stem if used[stem] == 1 else f"{stem} ({used[stem]})"
            case = case.replace(conversation=name, group=case.group or name)
        elif turn is not None:
            before = named[-1]
            history = (*before.history, ChatMessage(role="user", content=before.question))
            case = case.replace(conversation=before.conversation, group=before.group, history=history)
        named.append(case)
    return named


def _turn(row: FileRow) -> Turn | None:
    cell = row.get(TURNS)
    return cell if isinstance(cell, Turn) else None


def _turn_rows(row: FileRow, column: str) -> Iterator[FileRow]:
    """Yields the turns. Each takes the conversation's cells, except that what is expected of it holds for its end."""
    turns = _read_turns(row, column)
    id_column = next((name for name in row if role_of(name) == "id" and not row.is_blank(name)), None)
    name = row.text(id_column) if id_column else ""
    for number, own in enumerate(turns, start=1):
        left_out = {"id", TURNS, "question", *(_OF_THE_LAST_TURN if number < len(turns) else ())}
        left_out |= {role for key in own if (role := role_of(key)) not in ("tags", "metadata", None)}
        shared = {key: cell for key, cell in row.items() if role_of(key) not in left_out}
        cells = {**({id_column: f"{name}-{number}"} if id_column else {}), **shared, **own, TURNS: Turn(name, number)}
        turn = FileRow(cells, row.file, f"{row.position}, turn {number}", row.format)
        if number > 1 and any(role_of(key) in ("history", TURNS) for key in own):
            raise turn.error(column, "has a turn with earlier turns of its own", "give `history` to the conversation")
        for key in own.keys() & shared.keys():
            if role_of(key) == "tags":
                turn[key] = [*row.names(key), *turn.names(key)]
            elif role_of(key) == "metadata":
                turn[key] = (row.mapping(key) or {}) | (turn.mapping(key) or {})
        yield turn


def _read_turns(row: FileRow, column: str) -> list[dict[str, Any]]:
    """Reads cases, bare questions, or messages, in which an assistant's turn is what an app once said."""
    items = row.decoded(column)
    turns = list[dict[str, Any]]()
    for item in items if isinstance(items, list) else ():
        is_message = isinstance(item, dict) and not any(role_of(key) == "question" for key in item)
        messages = read_messages([item]) if is_message else None
        if messages is None:
            turns.append(item if isinstance(item, dict) else {"question": item})
        elif messages and messages[0].role == "user":
            turns.append({"question": messages[0].content})
        elif messages and messages[0].role == "assistant" and turns:
            beside = {name: cell for key, cell in item.items() if (name := _BESIDE_A_REPLY.get(fold(key))) and cell}
            if isinstance(cited := beside.get("retrieval_context"), dict):
                beside["retrieval_context"] = cited.get("citations", cited)
            turns[-1] |= {"actual_output": messages[0].content, **beside}
    if not turns:
        raise row.error(column, "holds no question", _WRITE_TURNS)
    return turns


def rows_by_id(table: Table, id_column: str) -> list[list[FileRow]]:
    """Groups the rows that share an id. A row without one stands alone."""
    groups = defaultdict[object, list[FileRow]](list)
    for index, row in enumerate(table.rows):
        groups[index if row.is_blank(id_column) else str(row[id_column]).strip()].append(row)
    return list(groups.values())


def join_passage_rows(table: Table, groups: Sequence[list[FileRow]], question_column: str) -> bool:
    """Makes one row of each group, if its rows share a question and each hold one passage or one relevant id."""
    names = [name for name in table.columns if name != question_column]
    parts = [name for name in names if fold(name) in _PASSAGES | _PASSAGE_IDS or role_of(name) == "relevant_ids"]
    if _differ(groups, [question_column]) or not _differ(groups, parts):
        return False
    run = _column(names, _RUNS)
    firsts = [[row for row in rows if row.get(run) == rows[0].get(run)] for rows in groups]
    if sum(map(len, firsts)) < len(table.rows):
        table.note(f'only the first "{run}" of each question is read.')
    table.replace_rows(_joined(rows, names, question_column) for rows in firsts)
    return True


def names_a_document(table: Table, groups: Sequence[list[FileRow]], question_column: str) -> bool:
    """Tells whether different questions share an id by design: most of them do, or they share a text with it too."""
    repeated = [rows for rows in groups if len(rows) > 1]
    if any(len(_values(rows, question_column)) == 1 for rows in repeated):
        return False
    texts = (name for name in table.columns if fold(name) in _OF_A_DOCUMENT)
    is_usual = len(repeated) > 1 and 2 * sum(map(len, repeated)) > len(table.rows)
    return is_usual or any(all(len(_values(rows, name)) == 1 for rows in repeated) for name in texts)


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


def _differ(groups: Sequence[list[FileRow]], columns: Sequence[str]) -> bool:
    return any(len(_values(rows, name)) > 1 for rows in groups for name in columns)


def _values(rows: Sequence[FileRow], column: str) -> list[Any]:
    """Lists the different values that the rows have in a column."""
    return list({repr(row[column]): row[column] for row in rows if not row.is_blank(column)}.values())
