"""Deciding which column plays which role: by the spec, by a layout, by its name, or else by asking the user."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from gate.datasets.cells import GRADES_COLUMN, holds_grades
from gate.datasets.choices import ChoiceError, column_error, listed
from gate.datasets.layouts import INPUTS, OUTPUTS, apply_layouts
from gate.datasets.messages import read_history
from gate.datasets.paths import PathError, as_data, is_path, search
from gate.datasets.repeats import join_passage_rows, names_a_document
from gate.datasets.roles import FLAGS, HARD_RULES, OF_THE_REPLY, ROLES, Role, is_likely, may_be, names_an_app, role_of
from gate.datasets.rows import FileRow, Suggestion, Table, is_question
from gate.errors import RagateError
from gate.reading import Plain, fold, nearest

Named = dict[Role, str | None]
"""The column of each role that is not left to the columns' names. `None` says that no column has that role."""
ByRole = dict[Role, list[str]]
"""A role has several columns when rows differ in what they call it."""

_INPUT_ROLES: tuple[Role, ...] = ("question", "history")
_EXPECTED_ROLES: tuple[Role, ...] = ("reference", "relevant_ids", "facts", "expected_tools")
_FIRST_NAME_WINS: tuple[Role, ...] = ("id", "tags", "metadata")
_MAY_BE_THE_REFERENCE = ("answer", "answers", "output")
_NOT_AN_ANSWER = ("guidelines", "rubric", "criteria")
_SHARE_OF_QUESTIONS = 1 / 3
"""So many cells must end in a question mark. The rest may be requests, such as "Explain the fees."."""
_SENTENCE = re.compile(r"[?？؟.。!]$|(?:\S+ ){3}|.{40}")
"""A column with such a name is the first case of a file that has no header."""
_MOST_LISTED = 12


@dataclass(frozen=True)
class Columns:
    """The role of each column of one table."""

    table: Table
    by_role: ByRole
    spare: frozenset[str]
    """Columns that go to the metadata: those that no role took, and those that stay there beside their role."""
    further: tuple[str, ...]
    """Spare columns in which the reader of replies may find contexts, as it would in an app's reply."""

    def of(self, role: Role, row: FileRow) -> str:
        """Returns the column that holds `role` in this row, or else a name that the row lacks."""
        columns = self.by_role.get(role)
        if not columns or len(columns) == 1:
            return columns[0] if columns else ""
        return next((column for column in columns if not row.is_blank(column)), columns[0])

    @property
    def unused(self) -> list[str]:
        """The columns that have values, and neither play a role nor reach the app."""
        read = {name for names in self.by_role.values() for name in names}
        read |= {word for name in read if name.startswith("(") for word in re.findall(r"\w+", name)}
        return [
            name
            for name in self.table.columns
            if name not in read
            and fold(name) not in (*FLAGS, "isanswerable", "turns")
            and not name.startswith((INPUTS, "("))
            if self.table.has_values(name)
            and not ("relevant_ids" in self.by_role and GRADES_COLUMN.fullmatch(fold(name)))
        ]

    def describe(self) -> str:
        """Says in one line which column is read as what, and which are not used."""
        parts = [
            role if names == [role] else f"{role} from {listed(map(_without_brackets, names), ' or ')}"
            for role in ROLES
            if (names := self.by_role.get(role))
        ]
        parts += [f"{listed(inputs)} for the app"] if (inputs := self._further_inputs()) else []
        unused = self.unused
        more = f" and {len(unused) - _MOST_LISTED} more" if len(unused) > _MOST_LISTED else ""
        rest = f"; not used: {listed(unused[:_MOST_LISTED])}{more}" if unused else ""
        return f"{self.table.file}: read {', '.join(parts)}{rest}."

    def conflict(self, role: Role, names: Sequence[str], row: FileRow) -> ChoiceError:
        """Makes the error for a row that fills several columns of one role."""
        likeliest_first = sorted(names, key=lambda name: role == "answer" and fold(name) in _MAY_BE_THE_REFERENCE)
        problem = f"{listed(names, ' and ')} could each be the {role}"
        return column_error(problem, self.table, role, likeliest_first, place=row.place)

    def _further_inputs(self) -> list[str]:
        return [name for name in self.table.columns if name.startswith(INPUTS) and name in self.spare]


def read_columns(tables: Sequence[Table], *, live: bool) -> list[Columns]:
    """Gives the columns of each table their roles. With a `live` target, the files' replies are not read.

    A column that the spec names must be in one of the tables. The others then go by their own columns' names.
    """
    resolved = [_resolve(table) for table in tables]
    for role, name in tables[0].chosen.items():
        if not any(role in named for named in resolved):
            raise _no_such_column(tables[0], role, name or "")
    return [_with_repeats_joined(table, named, live) for table, named in zip(tables, resolved, strict=True)]


def find_column(table: Table, name: str) -> list[str]:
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
    paths = apply_layouts(table)
    named: Named = {}
    has_own_name = {role_of(name) for name in table.columns} & {"question", "reference", "relevant_ids"}
    for role, path in paths.items():
        if role not in (*table.chosen, *has_own_name) and (column := _path_column(table, path, is_strict=False)):
            is_poor_id = role == "id" and len({str(row.get(column)) for row in table.rows}) < len(table.rows)
            named |= {} if is_poor_id else {role: column}
    for role, name in table.chosen.items():
        if name is None or find_column(table, name):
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
    notes, suggestions = len(table.notes), len(table.suggestions)
    columns = _assign(table, named, live)
    id_column, question = (next(iter(columns.by_role.get(role, ())), "") for role in ("id", "question"))
    ids = [str(row[id_column]) for row in table.filled(id_column)]
    if len(set(ids)) == len(ids):
        return columns
    del table.notes[notes:], table.suggestions[suggestions:]
    join_passage_rows(table, id_column, question)
    named = {role: name for role, name in named.items() if name is None or find_column(table, name)}
    if "id" not in named and names_a_document(table, id_column, question):
        named["id"] = None
        remark = f'different questions share their "{id_column}", so it is kept as metadata and is not the case\'s id.'
        table.suggestions.append(Suggestion("id", None, remark, "If that is right"))
    return _assign(table, named, live)


def _assign(table: Table, named: Named, live: bool) -> Columns:
    chosen = {role: find_column(table, name) if name else [] for role, name in named.items()}
    taken = {*table.gold, *(column for columns in chosen.values() for column in columns)}
    # The column that a path takes the reference from is not the app's answer, whatever it is called.
    taken |= {root[1] for column in chosen.get("reference", ()) if (root := re.match(r"\((\w+)", column))}
    free = [
        name for name in table.columns if name not in taken and (table.has_values(name) or _role(name) == "question")
    ]
    by_role = {role: columns for role, columns in (_by_name(free) | chosen).items() if columns}
    kept = _add_likely_roles(table, by_role, free, named)
    _add_implied_roles(table, by_role, free, named)
    kept += [
        name for role, names in by_role.items() if role in HARD_RULES or ROLES[role].is_common_word for name in names
    ]
    _drop_other_shapes(table, by_role, named)
    _settle_answer(table, by_role, free, named, live)
    _settle_contexts(table, by_role, named, live)
    spare = frozenset(table.columns).difference([""], *by_role.values()).union(kept)
    by_role = {role: names for role, names in by_role.items() if names and not (live and role in OF_THE_REPLY)}
    columns = Columns(table, by_role, spare, tuple(_further_contexts(table, by_role, spare, named)))
    _refuse_conflicts(columns)
    return columns


def _without_brackets(column: str) -> str:
    return column[1:-1] if column.startswith("(") and column.endswith(")") else column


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


def _by_name(names: Sequence[str]) -> ByRole:
    found: ByRole = {}
    for name in names:
        if role := _role(name):
            found.setdefault(role, []).append(name)
    if len({fold(name) for name in found.get("contexts", ())}) > 1:
        found["contexts"] = [name for name in found["contexts"] if fold(name) != "context"]  # the gold text
    for role in found.keys() & _FIRST_NAME_WINS:
        best = next(fold(name) for name in ROLES[role].names.split() if fold(name) in map(fold, found[role]))
        found[role] = [name for name in found[role] if fold(name) == best]
    return found


def _add_likely_roles(table: Table, by_role: ByRole, free: Sequence[str], named: Collection[Role]) -> list[str]:
    """Gives each role that has no column the only one with a likely name, and returns those columns."""
    unknown = [name for name in free if not _role(name) and not _holds_flags(table, name)]
    added: list[str] = []
    for role in (role for role in ROLES if role not in (*by_role, *named)):
        likely = [name for name in unknown if is_likely(role, _unprefixed(name)) and _within(name, role) == role]
        if role == "relevant_ids" and not likely:
            graded = (name for name in unknown if fold(name).startswith("relevan"))
            likely = [name for name in graded if all(holds_grades(row, name) for row in table.filled(name))]
        if len(likely := [name for name in likely if name not in added]) == 1:
            by_role[role] = likely
            added += likely
    return added


def _holds_flags(table: Table, column: str) -> bool:
    """Tells whether a column such as `gold` only marks rows, and so holds no texts or ids."""
    cells = (row[column] for row in table.filled(column))
    return all(isinstance(cell, str | bool) and str(cell).lower() in ("true", "false", "0", "1") for cell in cells)


def _add_implied_roles(table: Table, by_role: ByRole, free: Sequence[str], named: Collection[Role]) -> None:
    """Adds the roles that no name gives: the only input or column of questions, and an example's only text output."""
    used = {column for columns in by_role.values() for column in columns}
    names = [name for name in free if name not in used and not role_of(_unprefixed(name))]
    if "question" not in (*by_role, *named):
        inputs = [name for name in free if name.startswith(INPUTS) and name not in used]
        asking = inputs if len(inputs) == 1 else [name for name in names if holds_questions(table, name)]
        asking = [name for name in asking if not _SENTENCE.search(name)]
        by_role |= {"question": asking} if len(asking) == 1 else {}
    outputs = [name for name in names if name.startswith(OUTPUTS) and _unprefixed(name) not in _NOT_AN_ANSWER]
    texts = [name for name in outputs if any(isinstance(row[name], str) for row in table.filled(name))]
    texts = [name for name in texts if fold(_unprefixed(name)) in ("result", "value") or not _holds_scores(table, name)]
    if texts and "reference" not in (*by_role, *named):
        by_role["reference"] = texts


def holds_questions(table: Table, column: str) -> bool:
    asked = [is_question(row[column]) for row in table.filled(column)]
    return sum(asked) >= _SHARE_OF_QUESTIONS * len(asked) > 0


def _holds_scores(table: Table, column: str) -> bool:
    return not any(isinstance(Plain(row[column]).value, str) for row in table.filled(column))


def _drop_other_shapes(table: Table, by_role: ByRole, named: Collection[Role]) -> None:
    """Takes its role from a column such as `history` in which no cell can be read. One bad cell is an error later."""
    for role in [role for role in by_role if ROLES[role].is_common_word and role not in named]:
        read, errors = ROLES[role].read, list[RagateError]()
        for name, row in product(by_role[role], table.rows):
            try:
                if read and read(row, name):
                    break
            except RagateError as error:
                errors = errors or [error]
        else:
            if errors and any(map(_role, by_role.pop(role))) and role not in OF_THE_REPLY:
                first = errors[0]
                table.notes.append(f"{first.place}: {first.problem}, so it is only metadata. To use it, {first.fix}.")


def _settle_answer(table: Table, by_role: ByRole, free: Sequence[str], named: Collection[Role], live: bool) -> None:
    """Decides whether a column called `answer` holds what the app said or what it should say."""
    answers, lacks_reference = by_role.get("answer", []), "reference" not in (*by_role, *named)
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
            table.notes.append(f"{table.file}: {remark}")


def _settle_contexts(table: Table, by_role: ByRole, named: Collection[Role], live: bool) -> None:
    """Decides whether the contexts are gold text, what an app retrieved, or only the ids of that."""
    contexts = by_role.get("contexts", [])
    if not contexts or "contexts" in named:
        return
    says_retrieved = "context_ids" in by_role or any("retriev" in fold(name) for name in contexts)
    if not by_role.get("answer") and (live or not says_retrieved):
        del by_role["contexts"]
    elif (
        says_retrieved
        and "context_ids" not in (*by_role, *named)
        and _repeats_ids(table, contexts[0], by_role.get("relevant_ids", ()))
    ):
        by_role["context_ids"] = by_role.pop("contexts")


def _repeats_ids(table: Table, column: str, id_columns: Sequence[str]) -> bool:
    """Tells whether a list of texts in the column has a case's relevant id among them."""
    for row, ids in ((row, row.decoded(name)) for name in id_columns for row in table.filled(name)):
        texts = row.decoded(column) or []
        if not isinstance(texts, list) or not all(isinstance(text, str) and len(text) < 200 for text in texts):
            return False
        if any(name in texts for name in (ids if isinstance(ids, list | dict) else [ids])):
            return True
    return False


def _further_contexts(
    table: Table, by_role: Mapping[Role, list[str]], spare: Collection[str], named: Collection[Role]
) -> Iterator[str]:
    """Yields the columns with no known name, unless the table has no answers or plainly names their contexts."""
    is_plain = "contexts" in named or any(name != "context" for name in by_role.get("contexts", ()))
    is_surely_retrieved = table.is_log or "context_ids" in by_role
    for name in () if is_plain or "answer" not in by_role else table.columns:
        if name in spare and not role_of(name) and (is_surely_retrieved or not may_be("contexts", name)):
            yield name


def _refuse_conflicts(columns: Columns) -> None:
    """Refuses a row that fills two columns of one role. References are compared later, when they are read."""
    for role, names in columns.by_role.items():
        for row in columns.table.rows if len(names) > 1 and role != "reference" else ():
            filled = [name for name in names if (name in row if role == "question" else not row.is_blank(name))]
            if len(filled) > 1 and not (role == "history" and len({read_history(row, name) for name in filled}) == 1):
                raise columns.conflict(role, filled, row)
