"""Looks for what may be wrong with the way a file was read: an error where a run would mislead, else a suggestion."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from gate.datasets.choices import (
    ROWS_SAMPLED,
    Steps,
    column_error,
    listed,
    sampled_values,
    texts_within,
    written,
)
from gate.datasets.columns import NAME_OF_A_DOCUMENT, Columns, holds_questions
from gate.datasets.layouts import INPUTS, OUTPUTS
from gate.datasets.roles import FLAGS, HARD_RULES, ROLES, TEXT_CHECKS, Role, any_role_of, may_be, misspelt_role, role_of
from gate.datasets.rows import SheetNan, Suggestion, Table, is_question
from gate.datasets.sheets import is_asked
from gate.errors import RagateError
from gate.reading import fold, nearest
from gate.records.cases import Case

# The endings of names for what describes a case or points at its source. Such a column is never its answer.
_LABEL = re.compile(
    r"\b(?:description|desc|title|name|note|comment|remark|author|owner|reviewer|by|user|type|kind|class|topic|category"
    r"|domain|intent|difficulty|level|priority|status|split|language|lang|locale|version|source|file|path|url|uri|link"
    r"|section|page|id|date|(?:created|updated) ?at|timestamp|model|persona|style|length|metric|tenant|context|passage"
    r"|chunk|doc|document|evidence|reason|reasoning|rationale|explanation|feedback|scenario|query|question|error|role"
    r")+s?$"
    r"|^(?:metadata|must|should(?! be$)|forbidden)|^(?:passage|context|chunk|retriev)(?!.*answer)"
)
_NO_ANSWERS = {
    "the names of documents": r"https?://\S+|.{1,200}\.(?:pdf|md|txt|html?|docx?|pptx?|rst)(?:[#:, ].{0,40})?",
    "verdicts": r"answer(?:ed|able)?|unanswerable|refus(?:e|ed|al)|abstain|pass|fail",
}
"""What a column with a reference's name may hold instead."""
_CHECKED_ROLES: tuple[Role, ...] = (*HARD_RULES, *TEXT_CHECKS, "facts", "unanswerable")
_MOST_COLUMNS = 100


def refuse_unknown_keys(columns: Columns) -> None:
    """Refuses an inline case's unknown key. Such cases are part of the spec, where that is always a mistake."""
    for key in _unknown(columns):
        match = nearest(key, [*ROLES, *FLAGS])
        fix = f'did you mean "{match}"?' if match else "put keys of your own under `metadata`"
        raise RagateError(f'unknown key "{key}" in this case', place=next(columns.table.filled(key)).place, fix=fix)


def refuse_misleading(columns: Columns, *, live: bool) -> None:
    """Refuses a file that has no question, or in which a hard rule or the answers would go unread."""
    table, by_role = columns.table, columns.by_role
    if "question" not in by_role:
        raise _missing_question(table)
    for name, role in _lookalikes(columns):
        if role in HARD_RULES:
            problem = f'"{name}" looks like the hard rule `{role}`, but nothing would check it'
            advice = "to name the rule's column, or null for none, "
            raise column_error(problem, table, role, [name, *by_role.get(role, [None])], advice=advice)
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


def _missing_question(table: Table) -> RagateError:
    problem = "no column could be the question"
    if any(is_asked(name) or (is_question(name) and holds_questions(table, name)) for name in table.columns):
        is_sheet = table.rows[0].format == "table"  # to name that column would lose the first case
        fix = "add a header row such as question,reference" if is_sheet else "write each case as {question: ...}"
        return RagateError(problem, place=table.file, fix=fix)
    ranked = _likeliest_questions(table)
    if not ranked:
        return column_error(problem, table, "question", [], advice='add a column named "question"')
    if len(asking := [name for name in table.columns if holds_questions(table, name)]) > 1:
        problem = f"{listed(asking, ' and ')} could each be the question"
    paths = [str(steps[0]) if len(steps) == 1 else written(steps) for steps in ranked]
    return column_error(problem, table, "question", paths, advice='name one "question", or ')


def _likeliest_questions(table: Table) -> list[Steps]:
    """Ranks the ways to the texts in the rows, leaving out the columns that have another role."""
    scores: Counter[Steps] = Counter()
    for steps, text in sampled_values(table):
        keys = [step for step in steps if isinstance(step, str)][-2:]
        is_named = "question" in map(any_role_of, keys) or bool(nearest("question", keys))
        if isinstance(text, str) and text.strip() and (len(steps) > 1 or is_named or not role_of(keys[0])):
            scores[steps] += 100 * is_question(text) + 30 * is_named + (" " in text or not text.isascii())
    return [steps for steps, _ in scores.most_common()]


def _refuse_other_references(columns: Columns, *, live: bool) -> None:
    """Refuses an `expected` or a `reference` that names sources or an outcome, and is no answer."""
    table = columns.table
    answers = [name for name in table.columns if fold(name) in ("answer", "answers") and table.has_values(name)]
    for name in () if "reference" in table.chosen else columns.by_role.get("reference", ()):
        items = [str(item) for item in _sampled_items(table, name)]
        kinds = _NO_ANSWERS | ({"flags": "true|false"} if answers and fold(name) == "correctanswer" else {})
        for kind, pattern in kinds.items() if len(items) > 1 or (items and answers) else ():
            if name not in answers and all(re.fullmatch(pattern, item, re.I) for item in items):
                candidates = [*answers[: int(live)], None, name]
                advice = "to name the column of right answers, or null for none, "
                raise column_error(
                    f'"{name}" holds {kind}, and not answers', table, "reference", candidates, advice=advice
                )


def possible_answers(columns: Columns) -> list[str]:
    """Lists the unused columns that hold words, or figures as the references do. Labels are left out.

    A label is told by its name, or by how often it repeats.
    """
    lengths, expected = {}, columns.by_role.get("reference", ())
    references = [str(item) for name in expected for item in _sampled_items(columns.table, name)]
    takes_figures = bool(references) and not any(map(str.isalpha, "".join(references)))
    for name in _unknown(columns):
        rows = (
            row for row in columns.table.rows[:ROWS_SAMPLED] if row.get(name) != row.get(columns.of("question", row))
        )
        cells = [row.decoded(name) for row in rows]
        texts = [cell for cell in cells if isinstance(cell, str) and (takes_figures or any(map(str.isalpha, cell)))]
        texts = [
            text
            for text in texts
            if (takes_figures or not NAME_OF_A_DOCUMENT.fullmatch(text[:300])) and text.lower() not in ("true", "false")
        ]
        # A broken app may say one sentence to every question, and that is no label.
        has_sentences = any(text.rstrip().endswith(tuple(".!?。")) for text in texts)
        words = " ".join(re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name))).casefold()
        if texts and not _LABEL.search(words) and (has_sentences or 5 * len(set(texts)) >= min(len(texts), 50)):
            lengths[name] = sum(map(len, texts)) / len(texts)
    return sorted(lengths, key=lambda name: (not any_role_of(name), lengths[name] > 1000))


def add_notes(columns: Columns, cases: Sequence[Case]) -> None:
    """Gives the table its notes on what may not be meant, and suggests columns for the roles that have none."""
    table = columns.table
    for name, role in _lookalikes(columns):
        remark = f'the column "{name}" is kept as metadata. Did you mean "{role}"?'
        if role in columns.by_role:
            table.note(remark)
        else:
            table.suggestions.append(
                Suggestion(role, name, remark, "If the app retrieved it" if role == "contexts" else "If so")
            )
    is_settled = table.is_log or "reference" in (
        *columns.by_role,
        *table.chosen,
        *(each.role for each in table.suggestions),
    )
    if not is_settled and (texts := [*_nested_references(table), *possible_answers(columns)]):
        remark = "no column is read as the reference, so correctness is not measured."
        table.suggestions.append(
            Suggestion("reference", texts[0], remark, f"If one of {listed(texts[:5])} holds the right answers")
        )
    table.suggestions += _whole_mappings(columns, "question", [case.question for case in cases])
    table.suggestions += _whole_mappings(columns, "reference", [text for case in cases for text in case.reference])
    first: dict[str, str] = {}
    tags = dict.fromkeys(tag for case in cases for tag in case.tags)
    if twins := [f'"{other}" and "{tag}"' for tag in tags if (other := first.setdefault(fold(tag), tag)) != tag]:
        table.note(f"the tags {twins[0]} count as two; spell them alike if they are one.")
    if rows := [row for row in table.rows if isinstance(row.get(columns.of("reference", row)), SheetNan)]:
        more = f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else ""
        fix = 'Clear the cell, or write ["NaN"] if that is the answer.'
        table.note(f"{rows[0].position}{more} has the reference NaN, which is read as none. {fix}")


def _lookalikes(columns: Columns) -> Iterator[tuple[str, Role]]:
    """Yields each unread column or key that is named like a role which the spec has not settled, with that role."""
    table = columns.table
    for name in columns.unused[:_MOST_COLUMNS]:
        key, items = name.rpartition(".")[2], _sampled_items(table, name)
        role = misspelt_role(key) or next((role for role in ROLES if may_be(role, key)), None)
        if role and role not in table.chosen and not role_of(key) and _may_hold(columns, role, items):
            is_missing = any(columns.of(role, row) not in row for row in table.filled(name))
            if is_missing or role in HARD_RULES:
                yield name, role
    nested = (
        f"{name}.{key}"
        for name in columns.by_role.get("metadata", ())
        for row in table.rows
        for key in row.mapping(name) or ()
    )
    for name in dict.fromkeys((*nested, *filter(columns.spare.__contains__, table.columns))):
        place, _, key = name.rpartition(".")
        if place and (role := role_of(key)) in _CHECKED_ROLES and role not in (*columns.by_role, *table.chosen):
            yield name, role


def _may_hold(columns: Columns, role: Role, items: Sequence[object]) -> bool:
    if role == "contexts":
        return "answer" in columns.by_role and "contexts" not in columns.by_role
    if role == "relevant_ids":
        names = (item.get("id") or item.get("source") if isinstance(item, dict) else item for item in items)
        return bool(items) and all(isinstance(name, str) and _is_a_name(name) for name in names)
    return any(item is not False for item in items)


def _is_a_name(text: str) -> bool:
    return len(text) <= 200 and bool(NAME_OF_A_DOCUMENT.fullmatch(text) or not re.search(r"(?<![,;])\s", text))


def _sampled_items(table: Table, column: str) -> list[object]:
    cells = [row.decoded(column) for row in islice(table.filled(column), ROWS_SAMPLED)]
    return [item for cell in cells for item in (cell if isinstance(cell, list | dict) else [cell])]


def _unknown(columns: Columns) -> list[str]:
    """Lists the unused columns whose names mean nothing to ragate."""
    return [name for name in columns.unused if not role_of(name) and not name.startswith(OUTPUTS)][:_MOST_COLUMNS]


def _nested_references(table: Table) -> list[str]:
    """Lists the paths, inside the cells, to texts that are named like a reference."""
    ways = (steps for steps, value in sampled_values(table) if isinstance(value, str) and len(steps) > 1)
    named = (
        steps for steps in ways if any_role_of([step for step in steps if isinstance(step, str)][-1]) == "reference"
    )
    return list(dict.fromkeys(written(steps, every_item=True) for steps in named))


def _whole_mappings(columns: Columns, role: Role, texts: Sequence[str]) -> Iterator[Suggestion]:
    """Points out a question or a reference that is a whole mapping in every row, as one of its texts may be meant."""
    if role not in columns.table.chosen and texts and all(text.startswith("{") for text in texts):
        row = next(columns.table.filled(name := columns.by_role[role][0]))
        if longest := max(texts_within(row.decoded(name), (name,)), key=lambda way: len(way[1]), default=None):
            remark = f'the JSON in "{name}" is taken whole as the {role}.'
            yield Suggestion(role, written(longest[0]), remark, "To take a text from it")
