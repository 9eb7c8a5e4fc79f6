"""What may be wrong with the way a file was read: an error where a run would mislead, and otherwise a suggestion."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from gate.datasets.choices import ChoiceError, column_error, listed
from gate.datasets.columns import Columns, holds_questions
from gate.datasets.layouts import INPUTS, OUTPUTS
from gate.datasets.messages import read_exchange
from gate.datasets.paths import Steps, as_data, texts_within, values_within, written
from gate.datasets.roles import FLAGS, HARD_RULES, NAMES, ROLES, Role, any_role_of, is_likely, may_be, role_of
from gate.datasets.rows import SheetNan, Suggestion, Table, is_question
from gate.datasets.sheets import is_asked
from gate.errors import RagateError
from gate.reading import fold, nearest
from gate.records.cases import Case

# The endings of names for what describes a case or points at its source. Such a column is never its answer.
_LABEL = re.compile(
    r"(?:description|desc|title|name|note|comment|remark|author|owner|reviewer|by|user|type|kind|class|topic|category"
    r"|domain|intent|difficulty|level|priority|status|split|language|lang|locale|version|source|file|path|url|uri|link"
    r"|section|page|id|date|createdat|updatedat|timestamp|model|persona|style|length|metric|tenant|context|passage"
    r"|chunk|doc|document|evidence|reason|reasoning|rationale|explanation|feedback|scenario|query|question|error|role)s?$"
    r"|^(?:metadata|must|should|forbidden)"
)
_FILE_OR_ID = re.compile(r"[!-~]*[A-Za-z0-9][._/#-][A-Za-z0-9][!-~]*")
_SOURCE = re.compile(r"https?://\S+|.{1,200}\.(?:pdf|md|txt|html?|docx?|pptx?|rst)(?:[#:, ].{0,40})?", re.I)
_NO_REFERENCE = {
    "reference": (_SOURCE, "the names of documents"),
    "references": (_SOURCE, "the names of documents"),
    "correctanswer": (re.compile("true|false", re.I), "verdicts"),
}
_ROWS_TRIED = 100
_MOST_COLUMNS = 100


def has_question(columns: Columns) -> bool:
    """A column in which every row lists several questions is not the question, but leads to further rows."""
    cells = (row.get(columns.of("question", row)) for row in columns.table.rows)
    return "question" in columns.by_role and not all(
        isinstance(cell, list) and not read_exchange(cell) for cell in cells
    )


def missing_question(table: Table, top: Table | None) -> RagateError:
    """Makes the error for a table with no question. `top` is the file before its rows were looked for."""
    problem = "no column could be the question"
    if any(is_asked(name) or (is_question(name) and holds_questions(table, name)) for name in table.columns):
        # naming that column would lose the first case
        is_sheet = table.rows[0].format == "table"
        fix = "add a header row such as question,reference" if is_sheet else "write each case as {question: ...}"
        return RagateError(problem, place=table.file, fix=fix)
    ranked = _likeliest_questions(table)
    if not ranked:
        return column_error(problem, table, "question", [], advice='add a column named "question"')
    if top and _list_around(table, ranked[0]) and (steps := _list_around(top, _likeliest_questions(top)[0])):
        return ChoiceError(
            f"{problem}, but `{written(steps)}` lists several", table.file, "rows", [written(steps, every_item=True)]
        )
    if len(asking := [name for name in table.columns if holds_questions(table, name)]) > 1:
        problem = f"{listed(asking, ' and ')} could each be the question"
    paths = [str(steps[0]) if len(steps) == 1 else written(steps) for steps in ranked]
    return column_error(problem, table, "question", paths, advice='name one "question", or ')


def _likeliest_questions(table: Table) -> list[Steps]:
    """Ranks the ways to the texts in the rows, leaving out the columns that have another role."""
    scores: Counter[Steps] = Counter()
    for row in table.rows[:_ROWS_TRIED]:
        for steps, text in texts_within(as_data(row)):
            keys = [step for step in steps if isinstance(step, str)][-2:]
            is_named = "question" in map(any_role_of, keys) or bool(nearest("question", keys))
            if len(steps) > 1 or is_named or not role_of(keys[0]):
                scores[steps] += 100 * is_question(text) + 30 * is_named + (" " in text or not text.isascii())
    return [steps for steps, _ in scores.most_common()]


def _list_around(table: Table, steps: Steps) -> Steps:
    """Returns the way to the innermost list on these steps that has several items in some row."""
    found = (each for row in table.rows[:_ROWS_TRIED] for each in values_within(as_data(row)))
    ways = (way for way, value in found if isinstance(value, list) and len(value) > 1 and steps[: len(way)] == way)
    return max(ways, key=len, default=())


def refuse_unknown_keys(columns: Columns) -> None:
    """Refuses an inline case's unknown key. Such cases are part of the spec, where that is always a mistake."""
    for key in _unknown(columns):
        match = nearest(key, [*ROLES, *FLAGS])
        fix = f'did you mean "{match}"?' if match else "put keys of your own under `metadata`"
        raise RagateError(f'unknown key "{key}" in this case', place=next(columns.table.filled(key)).place, fix=fix)


def refuse_misleading(columns: Columns, *, live: bool) -> None:
    """Refuses a file in which a hard rule or the answers would go unread, while the run looked complete."""
    table, by_role = columns.table, columns.by_role
    for name, role in _misspelt(columns).items():
        if role in HARD_RULES and role not in table.chosen:
            problem = f'the column "{name}" looks like the hard rule `{role}`'
            raise column_error(problem, table, role, [name, None], advice="rename it, or ")
    _refuse_other_references(columns, live=live)
    # Where even the question's name is unknown, so are the other names, and one of them is likely the reference.
    question = by_role["question"][0]
    is_foreign = not ("question" in table.chosen or any_role_of(question) or question.startswith(("(", INPUTS)))
    is_retrieval = "answer" not in by_role and not by_role.keys().isdisjoint(("contexts", "context_ids"))
    if is_retrieval or (live and is_foreign and "reference" not in by_role):
        role = "answer" if is_retrieval else "reference"
        if role not in table.chosen and (texts := possible_answers(columns)):
            problem = f"no column is read as the {role}, but {listed(texts[:5], ' or ')} may hold it"
            raise column_error(problem, table, role, [*texts, None], advice="to name its column, or null for none, ")


def _refuse_other_references(columns: Columns, *, live: bool) -> None:
    """Beside an `answer`, a `reference` may name its sources, and a `correct_answer` may be a verdict on it."""
    table = columns.table
    answers = [name for name in table.columns if fold(name) in ("answer", "answers") and table.has_values(name)]
    for name in columns.by_role.get("reference", ()) if answers and "reference" not in table.chosen else ():
        pattern, kind = _NO_REFERENCE.get(fold(name), (None, ""))
        cells = [row.decoded(name) for row in table.rows[:_ROWS_TRIED] if not row.is_blank(name)]
        texts = [str(item) for cell in cells for item in (cell if isinstance(cell, list) else [cell])]
        if pattern and texts and all(map(pattern.fullmatch, texts)):
            candidates = [answers[0], None, name] if live else [None, name]
            advice = "to name the column of right answers, or null for none, "
            raise column_error(f'"{name}" holds {kind}, and not answers', table, "reference", candidates, advice=advice)


def possible_answers(columns: Columns) -> list[str]:
    """Lists the unused columns that hold words, and are labels neither by their name nor by how often they repeat."""
    lengths = {}
    for name in _unknown(columns):
        cells = [row.decoded(name) for row in columns.table.rows[:_ROWS_TRIED]]
        texts = [cell for cell in cells if isinstance(cell, str) and any(map(str.isalpha, cell))]
        texts = [
            text for text in texts if not _FILE_OR_ID.fullmatch(text[:300]) and text.lower() not in ("true", "false")
        ]
        if texts and not _LABEL.search(fold(name)) and 5 * len(set(texts)) >= min(len(texts), 50):
            lengths[name] = sum(map(len, texts)) / len(texts)
    return sorted(lengths, key=lambda name: (not any_role_of(name), lengths[name] > 1000))


def suggestions_for(columns: Columns, cases: Sequence[Case]) -> Iterator[Suggestion]:
    """Yields the columns that may have been meant for a role which no column plays."""
    table = columns.table
    settled = {
        *columns.by_role,
        *table.chosen,
        *(each.role for each in table.suggestions),
        *_misspelt(columns).values(),
    }
    if (
        "reference" not in settled
        and not table.is_log
        and (texts := [*_nested_references(table), *possible_answers(columns)])
    ):
        remark = "no column is read as the reference, so correctness is not measured."
        yield Suggestion("reference", texts[0], remark, f"If one of {listed(texts[:5])} holds the right answers")
    for name in (name for name in _unknown(columns) if name not in columns.further):
        cells = [row.decoded(name) for row in table.rows[:_ROWS_TRIED] if not row.is_blank(name)]
        remark = f'"{name}" is kept as metadata.'
        if "contexts" not in settled and "answer" in columns.by_role and may_be("contexts", name):
            if any(isinstance(cell, list) for cell in cells):
                yield Suggestion("contexts", name, remark, "If the app retrieved it, and it is not the gold text")
        elif "relevant_ids" not in settled and may_be("relevant_ids", name) and all(map(_holds_ids, cells)):
            yield Suggestion("relevant_ids", name, remark, "If it holds the ids of the relevant documents")
    yield from _on_json_texts(columns, cases)


def notes_on(columns: Columns, cases: Sequence[Case]) -> Iterator[str]:
    table = columns.table
    for name, role in _misspelt(columns).items():
        yield f'{table.file}: the column "{name}" is kept as metadata. Did you mean "{role}"?'
    first: dict[str, str] = {}
    tags = dict.fromkeys(tag for case in cases for tag in case.tags)
    if twins := [f'"{other}" and "{tag}"' for tag in tags if (other := first.setdefault(fold(tag), tag)) != tag]:
        yield f"{table.file}: the tags {twins[0]} count as two; spell them alike if they are one."
    if rows := [row for row in table.rows if isinstance(row.get(columns.of("reference", row)), SheetNan)]:
        more = f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else ""
        yield (
            f"{table.file}: {rows[0].position}{more} has the reference NaN, which is read as none. "
            'Clear the cell, or write ["NaN"] if that is the answer.'
        )


def _unknown(columns: Columns) -> list[str]:
    """Lists the unused columns whose names mean nothing to ragate."""
    return [name for name in columns.unused if not role_of(name) and not name.startswith(OUTPUTS)][:_MOST_COLUMNS]


def _misspelt(columns: Columns) -> dict[str, Role]:
    """Gives the role that each column such as `refrence` was meant for, if some row lacks that role."""
    found = {}
    for name in _unknown(columns):
        match = nearest(name, [known for known in NAMES if len(known) > 3], cutoff=0.89)
        role = NAMES[match] if match and abs(len(fold(match)) - len(fold(name))) < 2 else None
        is_own_word = fold(name) == "turn" or (role and is_likely(role, name))
        if role and not is_own_word and any(columns.of(role, row) not in row for row in columns.table.filled(name)):
            found[name] = role
    return found


def _nested_references(table: Table) -> Iterator[str]:
    """Yields the paths, inside the first row's cells, to texts that are named like a reference."""
    for steps, _ in texts_within(as_data(table.rows[0])):
        keys = [step for step in steps[1:] if isinstance(step, str)]
        if keys and any_role_of(keys[-1]) == "reference":
            yield written(steps, every_item=True)


def _holds_ids(cell: object) -> bool:
    items = cell if isinstance(cell, list | dict) else [cell]
    names = (item.get("id") or item.get("source") if isinstance(item, dict) else item for item in items)
    return all(isinstance(name, str) and len(name) <= 200 and not re.search(r"(?<![,;])\s", name) for name in names)


def _on_json_texts(columns: Columns, cases: Sequence[Case]) -> Iterator[Suggestion]:
    """Points out a question or a reference that is a whole mapping in every row, as one of its texts may be meant."""
    read: dict[Role, list[str]] = {
        "question": [case.question for case in cases],
        "reference": [text for case in cases for text in case.reference],
    }
    for role, texts in read.items():
        if role not in columns.table.chosen and texts and all(text.startswith("{") for text in texts):
            row = next(columns.table.filled(name := columns.by_role[role][0]))
            if longest := max(texts_within(row.decoded(name), (name,)), key=lambda way: len(way[1]), default=None):
                remark = f'the JSON in "{name}" is taken whole as the {role}.'
                yield Suggestion(role, written(longest[0]), remark, "To take a text from it")
