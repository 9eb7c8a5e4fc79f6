"""Decides which column plays which role: by the spec, by a layout, or by its name."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gate.datasets.cells import GRADES_COLUMN, READERS, holds_grades, read_history
from gate.datasets.choices import ChoiceError, PathError, as_data, column_error, is_path, listed, search
from gate.datasets.layouts import INPUTS, OUTPUTS, apply_layouts
from gate.datasets.regrouping import join_passage_rows, names_a_document, rows_by_id
from gate.datasets.roles import (
    COMMON_WORDS,
    FLAGS,
    HARD_RULES,
    OF_THE_REPLY,
    ROLES,
    Role,
    is_likely,
    names_an_app,
    role_of,
)
from gate.datasets.rows import FileRow, Suggestion, Table, is_question
from gate.errors import RagateError
from gate.reading import Plain, fold, nearest

Named = dict[Role, str | None]
"""The column of each role that is not left to the columns' names. `None` says that no column has that role."""
ByRole = dict[Role, list[str]]
"""A role has several columns when rows differ in what they call it."""

NAME_OF_A_DOCUMENT = re.compile(
    r"[!-~]*[A-Za-z0-9][._/#-][A-Za-z0-9][!-~]*|.{1,200}\.(?:pdf|md|txt|html?|docx?|pptx?|rst)(?:[#:, ].{0,40})?", re.I
)
"""An id such as `faq-3`, a link, or a file's name with perhaps a page after it."""

_INPUT_ROLES: tuple[Role, ...] = ("question", "history")
_EXPECTED_ROLES: tuple[Role, ...] = ("reference", "relevant_ids", "facts", "expected_tools")
_FIRST_NAME_WINS: tuple[Role, ...] = ("id", "tags", "metadata")
_MAY_BE_THE_REFERENCE = ("answer", "answers", "output")
_NOT_AN_ANSWER = ("guidelines", "rubric", "criteria")
_SHARE_OF_QUESTIONS = 1 / 3
"""So many cells must end in a question mark. The rest may be requests, such as "Explain the fees."."""
_SENTENCE = re.compile(r"[?？؟.。!]$|(?:\S+ ){3}|.{40}")
"""A column with such a name is the first case of a file that has no header."""


@dataclass(frozen=True)
class Columns:
    """The role of each column of one table."""

    table: Table
    by_role: ByRole
    spare: frozenset[str]
    """Columns that go to the metadata: those that no role took, and those that stay there beside their role."""
    holder: str = ""
    """A column of no known name in which the reader of replies finds contexts, as it would in an app's reply."""

    def of(self, role: Role, row: FileRow) -> str:
        """Returns the column that holds `role` in this row, or else a name that the row lacks."""
        columns = self.by_role.get(role)
        if not columns or len(columns) == 1:
            return columns[0] if columns else ""
        return next((column for column in columns if not row.is_blank(column)), columns[0])

    @cached_property
    def unused(self) -> list[str]:
        """The columns that have values, and neither play a role nor reach the app."""
        read = {name for names in self.by_role.values() for name in names}
        read |= {word for name in read if name.startswith("(") for word in re.findall(r"\w+", name)}
        return [
            name
            for name in self.table.columns
            if name not in read and not name.startswith((INPUTS, "(")) and self.table.has_values(name)
            if fold(name) not in (*FLAGS, "isanswerable", "turns")
            if not ("relevant_ids" in self.by_role and GRADES_COLUMN.fullmatch(fold(name)))
        ]

    def describe(self) -> str:
        """Says in one line which column is read as what, and which are not used."""
        parts = [
            role if names == [role] else f"{role} from {listed(map(_without_brackets, names), ' or ')}"
            for role in ROLES
            if (names := self.by_role.get(role))
        ]
        if inputs := [name for name in self.table.columns if name.startswith(INPUTS) and name in self.spare]:
            parts.append(f"{listed(inputs)} for the app")
        rest = f"; not used: {listed(self.unused)}" if self.unused else ""
        return f"{self.table.file}: read {', '.join(parts)}{rest}."

    def conflict(self, role: Role, names: Sequence[str], row: FileRow) -> ChoiceError:
        """Makes the error for a row that fills several columns of one role."""
        likeliest_first = sorted(names, key=lambda name: role == "answer" and fold(name) in _MAY_BE_THE_REFERENCE)
        problem = f"{listed(names, ' and ')} could each be the {role}"
        return column_error(problem, self.table, role, likeliest_first, place=row.place)


def read_columns(tables: Sequence[Table], *, live: bool) -> list[Columns]:
    """Gives the columns of each table their roles. With a `live` target, the files' replies are not read.

    A column that the spec names must be in one of the tables. The others then go by their own columns' names.
    """
    resolved = [_resolve(table) for table in tables]
    for role, name in tables[0].chosen.items() if tables else ():
        if not any(role in named for named in resolved):
            raise _no_such_column(tables[0], role, name or "")
    return [_with_repeats_joined(table, named, live) for table, named in zip(tables, resolved, strict=True)]


def holds_questions(table: Table, column: str) -> bool:
    asked = [is_question(row[column]) for row in table.filled(column)]
    return sum(asked) >= _SHARE_OF_QUESTIONS * len(asked) > 0


def _find_column(table: Table, name: str) -> list[str]:
    """Lists the columns that a name in the spec's `columns` means: one, or several spellings of it, or none."""
    for spelling in (name, INPUTS + name, OUTPUTS + name, name.removeprefix(INPUTS)):
        if spelling in table.columns:
            return [spelling]
        matches = [column for column in table.columns if fold(column) == fold(spelling)]
        if matches and not ("[" in name and is_path(name)):  # `answers[]` folds to the name of the column it opens
            return matches
    return []


def _resolve(table: Table) -> Named:
    """Applies the layouts, and finds or adds the column for each of their paths and each of the spec's."""
    paths, named = apply_layouts(table), Named()
    has_own_name = {role_of(name) for name in table.columns} & {"question", "reference", "relevant_ids"}
    for role, path in paths.items():
        column = role not in (*table.chosen, *has_own_name) and _path_column(table, path, is_strict=False)
        if column and (role != "id" or len(rows_by_id(table, column)) == len(table.rows)):
            named[role] = column
    for role, name in table.chosen.items():
        if name is None or _find_column(table, name):
            named[role] = name
        elif is_path(name) and (column := _path_column(table, name, is_strict=True)):
            named[role] = column
    return named


def _path_column(table: Table, path: str, *, is_strict: bool) -> str | None:
    """Adds a column of what a path finds, if anything. Its name is itself that path, so a message can propose it."""
    if path in table.columns:
        return path if table.has_values(path) else None
    roots = set(re.findall(r"\w+", path))
    cells = []
    for row in table.rows:
        try:
            cells.append(search(path, as_data(row, None if is_strict else roots)))
        except PathError:
            if is_strict:
                fix = "mend the path, or give it a default, as in join(' ', parts || `[]`)"
                raise row.error(path, "does not fit this row", fix) from None
            cells.append(None)
    if all(cell in (None, []) for cell in cells):
        return None
    column = f"({path})"
    table.replace_rows(row.rewritten({**row, column: cell}) for row, cell in zip(table.rows, cells, strict=True))
    return column


def _no_such_column(table: Table, role: Role, name: str) -> ChoiceError:
    if re.search(r"[.\[]", name) and is_path(name):
        advice = "mend the path, which starts at a row"
        return column_error(f"has nothing at `{name}` for the {role}", table, role, [], advice=advice)
    match = nearest(name, table.columns)
    advice = f'did you mean "{match}"?' if match else "name one of those"
    return column_error(f'has no column "{name}" for the {role}', table, role, [], advice=advice)


def _with_repeats_joined(table: Table, named: Named, live: bool) -> Columns:
    """Assigns the roles, after joining the rows that share an id and together make one case."""
    by_role = _by_name(table, named)
    id_column, question = (next(iter(by_role.get(role, ())), "") for role in ("id", "question"))
    if len(groups := rows_by_id(table, id_column)) < len(table.rows):
        if join_passage_rows(table, groups, question):
            named = {role: name for role, name in named.items() if name is None or _find_column(table, name)}
        elif "id" not in named and names_a_document(table, groups, question):
            named["id"] = None
            remark = f'different questions share their "{id_column}", so it is metadata and not the case\'s id.'
            table.suggestions.append(Suggestion("id", None, remark, "If that is right"))
        by_role = _by_name(table, named)
    return _settled(table, by_role, named, live)


def _by_name(table: Table, named: Named) -> ByRole:
    """Gives each role the column that is `named` for it, or those with one of its names, or the only likely one."""
    free, found = _free_columns(table, named), ByRole()
    for name in free:
        if role := _role(name):
            found.setdefault(role, []).append(name)
    if len({fold(name) for name in found.get("contexts", ())}) > 1:
        found["contexts"] = [name for name in found["contexts"] if fold(name) != "context"]  # the gold text
    for role in found.keys() & _FIRST_NAME_WINS:
        best = next(fold(name) for name in ROLES[role].names.split() if fold(name) in map(fold, found[role]))
        found[role] = [name for name in found[role] if fold(name) == best]
    found |= {role: _find_column(table, name) if name else [] for role, name in named.items()}
    unknown = [name for name in free if not _role(name)]
    for role in (role for role in ROLES if role not in found):
        if len(likely := _likely_columns(table, role, unknown)) == 1:
            found[role] = likely
            unknown.remove(likely[0])
    if "question" not in found and len(asking := _asking_columns(table, unknown)) == 1:
        found["question"] = asking
    found.setdefault("reference", [name for name in unknown if _is_expected_text(table, name)])
    return {role: names for role, names in found.items() if names}


def _free_columns(table: Table, named: Named) -> list[str]:
    """Lists the columns that have values, and whose role is left to their names."""
    taken = {*table.gold, *(column for name in named.values() if name for column in _find_column(table, name))}
    # The column that a path takes the reference from is not the app's answer, whatever it is called.
    taken |= set(re.findall(r"^\((\w+)", named.get("reference") or ""))
    return [name for name in table.columns if name not in taken and table.has_values(name)]


def _likely_columns(table: Table, role: Role, names: Sequence[str]) -> list[str]:
    likely = [name for name in names if is_likely(role, _unprefixed(name)) and _within(name, role) == role]
    if role == "relevant_ids" and not likely:
        graded = (name for name in names if fold(name).startswith("relevan"))
        likely = [name for name in graded if all(holds_grades(row, name) for row in table.filled(name))]
    return [name for name in likely if _fits(table, role, name) and not _holds_flags(table, name)]


def _asking_columns(table: Table, names: Sequence[str]) -> list[str]:
    """Lists an example's only input, or else the columns that hold questions."""
    inputs = [name for name in names if name.startswith(INPUTS)]
    asking = (name for name in names if not role_of(_unprefixed(name)) and holds_questions(table, name))
    return [name for name in (inputs if len(inputs) == 1 else asking) if not _SENTENCE.search(name)]


def _is_expected_text(table: Table, column: str) -> bool:
    """Tells whether the column is one of an example's outputs, and holds words and not scores."""
    key = _unprefixed(column)
    if not column.startswith(OUTPUTS) or role_of(key) or key in _NOT_AN_ANSWER:
        return False
    texts = (row[column] for row in table.filled(column) if isinstance(row[column], str))
    return any(fold(key) in ("result", "value") or isinstance(Plain(text).value, str) for text in texts)


def _fits(table: Table, role: Role, column: str) -> bool:
    """Tells whether some cell of the column gives a value for the role."""
    for row in table.filled(column):
        with suppress(RagateError):
            if role not in READERS or READERS[role](row, column):
                return True
    return False


def _holds_flags(table: Table, column: str) -> bool:
    """Tells whether a column such as `gold` only marks rows, and so holds no texts or ids."""
    cells = (row[column] for row in table.filled(column))
    return all(isinstance(cell, str | bool) and str(cell).lower() in ("true", "false", "0", "1") for cell in cells)


def _role(column: str) -> Role | None:
    return _within(column, role_of(_unprefixed(column)))


def _unprefixed(column: str) -> str:
    return column.removeprefix(INPUTS if column.startswith(INPUTS) else OUTPUTS)


def _within(column: str, role: Role | None) -> Role | None:
    """Returns what a name for `role` means in this column, which may be among an example's inputs or outputs."""
    if column.startswith(INPUTS):
        return role if role in _INPUT_ROLES else None
    if column.startswith(OUTPUTS):
        return "reference" if role == "answer" else role if role in _EXPECTED_ROLES else None
    return role


def _without_brackets(column: str) -> str:
    return column[1:-1] if column.startswith("(") and column.endswith(")") else column


def _settled(table: Table, by_role: ByRole, named: Named, live: bool) -> Columns:
    """Decides on the columns whose names can mean two things, and refuses a row that fills two of one role."""
    kept = [
        name
        for role, names in by_role.items()
        for name in names
        if (role in (*HARD_RULES, *COMMON_WORDS) and role != "latency")
        or (role not in named and is_likely(role, _unprefixed(name)) and not _role(name))
    ]
    for role in (role for role in COMMON_WORDS if role in by_role and role not in named):
        _settle_common_word(table, by_role, role)
    _settle_answer(table, by_role, named, live)
    if "contexts" in by_role and "contexts" not in named:
        _settle_contexts(table, by_role, named, live)
    spare = frozenset(table.columns).difference([""], *by_role.values()).union(kept)
    by_role = {role: names for role, names in by_role.items() if names and not (live and role in OF_THE_REPLY)}
    columns = Columns(table, by_role, spare)
    for role, names in by_role.items():
        for row in table.rows if len(names) > 1 and role != "reference" else ():  # references may agree
            filled = [name for name in names if (name in row if role == "question" else not row.is_blank(name))]
            if len(filled) > 1 and not (role == "history" and len({read_history(row, name) for name in filled}) == 1):
                raise columns.conflict(role, filled, row)
    return columns


def _settle_common_word(table: Table, by_role: ByRole, role: Role) -> None:
    """Takes its role from a column such as `history` in which no cell can be read. One bad cell is an error later."""
    if any(_fits(table, role, name) for name in by_role[role]):
        return
    try:
        for name in by_role[role]:
            for row in table.filled(name):
                READERS[role](row, name)
    except RagateError as error:
        del by_role[role]
        if role not in OF_THE_REPLY:
            # A note is published even without texts, and the error's problem may quote the cell.
            problem = f'"{name}" does not fit `{role}`'
            table.notes.append(f"{error.place}: {problem}, so it is only metadata. To use it, {error.fix}.")


def _settle_answer(table: Table, by_role: ByRole, named: Named, live: bool) -> None:
    """Decides whether a column called `answer` holds what the app said or what it should say."""
    answers, lacks_reference = by_role.get("answer", []), "reference" not in (*by_role, *named)
    free = _free_columns(table, named)
    plain = [name for name in free if fold(name) in ("answer", "answers")]
    of_the_app = answers if "answer" in named else [name for name in free if names_an_app(name)]
    lone = [name for name in answers if fold(name) in _MAY_BE_THE_REFERENCE and "answer" not in named]
    has_retrieved = any(fold(name) != "context" for name in by_role.get("contexts", ()))
    if lacks_reference and plain and of_the_app:
        by_role["reference"], by_role["answer"] = plain, of_the_app
    elif live and lacks_reference and lone and not (has_retrieved or table.is_log):
        by_role["reference"], by_role["answer"] = lone, [name for name in answers if name not in lone]
    elif live and answers:
        remark = f'the column "{_without_brackets(answers[0])}" is not read, since the target answers.'
        if lacks_reference and not (names_an_app(answers[0]) or "answer" in named):
            table.suggestions.append(Suggestion("reference", answers[0], remark, "If it holds the right answers"))
        else:
            table.note(remark)


def _settle_contexts(table: Table, by_role: ByRole, named: Collection[Role], live: bool) -> None:
    """Decides whether the contexts are gold text, what an app retrieved, or only the ids or the number of that."""
    column, has_ids = by_role["contexts"][0], "context_ids" in (*by_role, *named)
    says_retrieved = "context_ids" in by_role or "retriev" in fold(column)
    is_a_count = all(str(row[column]).isdigit() for row in table.filled(column))
    if is_a_count or (not by_role.get("answer") and (live or not says_retrieved)):
        del by_role["contexts"]
    elif says_retrieved and not has_ids and _lists_ids(table, column, by_role.get("relevant_ids", ())):
        by_role["context_ids"] = by_role.pop("contexts")


def _lists_ids(table: Table, column: str, id_columns: Sequence[str]) -> bool:
    """Tells whether the column lists names of documents, or has a case's relevant id among its texts."""
    cells = [row.decoded(column) for row in table.filled(column)]
    texts: list[Any] = [text for cell in cells for text in (cell if isinstance(cell, list) else [None])]
    if not texts or not all(isinstance(text, str) and len(text) < 200 for text in texts):
        return False
    relevant = (row.decoded(name) for name in id_columns for row in table.filled(name))
    ids = {str(name) for cell in relevant for name in (cell if isinstance(cell, list | dict) else [cell])}
    return all(map(NAME_OF_A_DOCUMENT.fullmatch, texts)) or not ids.isdisjoint(texts)
