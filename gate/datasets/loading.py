"""Loads a spec's dataset or an uploaded file: bytes -> rows -> columns -> cases."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gate.answers.contexts import without_decimal_zero
from gate.datasets import mistakes
from gate.datasets.cases import read_cases, relevance, repeated_id, with_default_ids
from gate.datasets.choices import ChoiceError, PathError, listed, name_column, sample_columns, sampled_values, written
from gate.datasets.columns import Columns, read_columns
from gate.datasets.files import DatasetOptions, case_files, locate, qrels_for, read_qrels
from gate.datasets.formats import pick_rows, read_table, table_of
from gate.datasets.layouts import apply_layouts, find_rows
from gate.datasets.recorded import read_answers, with_context_holder
from gate.datasets.regrouping import with_conversations
from gate.datasets.rows import FileRow, Table
from gate.datasets.sheets import is_workbook, sheet_titles
from gate.errors import RagateError
from gate.reading import clean, fold, read_bytes
from gate.records.cases import Answer, Case, Dataset


class NoCasesError(RagateError):
    """A dataset is empty. A command that adds cases may start from one."""


@dataclass(frozen=True)
class Outline:
    """What there is to choose in a file, for the upload page."""

    sheets: list[str]
    sheet: str | None
    """The one that is read."""
    rows: list[str]
    """Values for `dataset.rows`."""
    columns: dict[str, str]
    """Values for `dataset.columns`, each with a sample of what it holds."""


def load_dataset(options: DatasetOptions, folder: Path, *, live: bool, keep_outputs: bool = False) -> Dataset:
    """Reads the dataset that a spec names.

    `live` says that the spec has a target, so the rows' answers are not read and a lone `answer` column is the
    reference. `keep_outputs` keeps the contexts' metadata and a row's further cells with its answer, for evaluators.
    """
    if files := {name: read_bytes(path, name) for name, path in case_files(options, folder).items()}:
        tables = _read_files(files, options)
    else:
        tables = {"": replace(table_of([options.cases or []], options.source, "yaml"), chosen=options.columns)}
    return _dataset(tables, options, folder, live=live, keep_outputs=keep_outputs)


def parse_dataset(data: bytes, filename: str, *, live: bool, options: DatasetOptions | None = None) -> Dataset:
    """Reads a dataset from bytes alone, such as an upload. No other file is opened, and no note speaks of a spec.

    Of `options`, the `rows`, `columns` and `sheet` apply.
    """
    options = options or DatasetOptions(cases=[])
    return _dataset(_read_files({filename: data}, options), options, None, live=live)


def read_file_table(path: Path) -> Table:
    """Reads the rows of a file of any format, under the file's own column names."""
    table = read_table(read_bytes(path, str(path)), str(path))
    find_rows(table, ())
    return table


def outline(data: bytes, filename: str, options: DatasetOptions) -> Outline:
    """Gives as much as can be read. It never refuses a file, since `parse_dataset` says what is wrong with one."""
    found = Outline([], None, [], {})
    with suppress(RagateError):
        found = replace(found, sheets=sheet_titles(data, filename) if is_workbook(data) else [])
        top = read_table(data, filename, _folded_names(options), options.sheet)
        found = replace(found, sheet=top.sheet, rows=_paths_to_rows(top))
        table = _with_rows(top, options, options.rows)
        apply_layouts(table)
        found = replace(found, columns=sample_columns(table))
    return found


def _folded_names(options: DatasetOptions) -> set[str]:
    return {fold(name) for name in options.columns.values() if name}


def _paths_to_rows(top: Table) -> list[str]:
    """Lists the paths to the lists of mappings in a file's first rows."""
    lists = (
        steps
        for steps, value in sampled_values(top)
        if isinstance(value, list) and value and isinstance(value[0], dict)
    )
    return list(dict.fromkeys(written(steps, every_item=True) for steps in lists))


def _with_rows(top: Table, options: DatasetOptions, rows: str | None) -> Table:
    """Copies a file's table, with the rows that the path `rows` picks or else those that are found in it."""
    table = replace(top, notes=list(top.notes), suggestions=[], chosen=options.columns)
    try:
        if rows:
            table.replace_rows(pick_rows(top, rows))
        else:
            find_rows(table, _folded_names(options))
    except PathError:
        raise _wrong_rows(f"does not fit the path `{rows}`", top) from None
    return table


def _wrong_rows(problem: str, top: Table) -> ChoiceError:
    problem += f" (its keys are {listed(top.columns)})"
    fix = "mend `dataset.rows`, which starts at the top of the file"
    return ChoiceError(problem, top.file, "rows", _paths_to_rows(top), fix=fix)


def _read_files(files: Mapping[str, bytes], options: DatasetOptions) -> dict[str, Table]:
    """Reads each file's rows. Of several files, `sheet` and `rows` apply to those that they fit."""
    has_workbook, named = any(map(is_workbook, files.values())), _folded_names(options)
    tops = {
        name: read_table(data, name, named, options.sheet if is_workbook(data) == has_workbook else None)
        for name, data in files.items()
    }
    picked = {
        name: table for name in tops if options.rows and (table := _with_rows(tops[name], options, options.rows)).rows
    }
    if options.rows and not picked:
        raise _wrong_rows(f"has no rows at `{options.rows}`", next(iter(tops.values())))
    return {name: picked.get(name) or _with_rows(top, options, None) for name, top in tops.items()}


def _dataset(
    tables: Mapping[str, Table], options: DatasetOptions, folder: Path | None, *, live: bool, keep_outputs: bool = False
) -> Dataset:
    """Reads the tables, by their files' names, as one set of cases. The spec's own cases have the name ""."""
    filled = {name: table for name, table in tables.items() if table.rows}
    assigned = dict(zip(filled, map(with_context_holder, read_columns([*filled.values()], live=live)), strict=True))
    cases = [case for name, columns in assigned.items() for case in _read_cases(columns, is_inline=not name, live=live)]
    if not cases:
        raise NoCasesError(
            "holds no cases", place=next(iter(tables.values())).file, fix="add at least one row with a question"
        )
    with_ids = iter(_with_ids(cases, filled))
    paired = {name: [(row, next(with_ids)) for row in table.rows] for name, table in filled.items()}
    notes = [note for table in tables.values() for note in _notes(table, for_spec=folder is not None)]
    if folder is not None:
        notes += _apply_qrels(paired, options, folder)
    answers: dict[str, Answer] = {}
    for name, pairs in paired.items():
        answers |= read_answers(pairs, assigned[name], keep_outputs=keep_outputs)
    first, *_ = every = list(assigned.values())
    suggested = {each.role: each.column for each in reversed(first.table.suggestions) if each.column}
    if not (live or answers) and (texts := mistakes.possible_answers(first)):
        suggested["answer"] = texts[0]
    return Dataset(
        cases=tuple(case for pairs in paired.values() for _, case in pairs),
        answers=answers,
        notes=tuple(map(clean, notes)),
        columns={role: names[0] for role, names in first.by_role.items()},
        unused=tuple(dict.fromkeys(name for columns in every for name in columns.unused)),
        suggested=suggested,
        reading=clean(" ".join({(*each.by_role, *each.unused): each.describe() for each in every}.values())),
        retrieval_only=bool(answers) and not any("answer" in columns.by_role for columns in every),
    )


def _read_cases(columns: Columns, *, is_inline: bool, live: bool) -> list[Case]:
    if not columns.table.rows:  # a layout has found none
        return []
    if is_inline:
        mistakes.refuse_unknown_keys(columns)
    mistakes.refuse_misleading(columns, live=live)
    cases = read_cases(columns.table.rows, columns)
    mistakes.add_notes(columns, cases)
    return cases


def _notes(table: Table, *, for_spec: bool) -> Iterator[str]:
    yield from table.notes
    for each in table.suggestions:
        advice = f" {each.condition}, {name_column(each.role, each.column, table.chosen)}" if for_spec else ""
        yield f"{table.file}: {each.remark}{advice}"


def _with_ids(cases: Sequence[Case], tables: Mapping[str, Table]) -> list[Case]:
    rows = [row for table in tables.values() for row in table.rows]
    if repeated := repeated_id(rows, [case.id for case in cases]):
        line = name_column("id", None, next(iter(tables.values())).chosen)
        fix = "give each case its own id" + f" or, if that column does not name the case, {line}" * ("" not in tables)
        raise ChoiceError(repeated[1], repeated[0].place, "columns", [None], role="id", fix=fix)
    return with_default_ids(with_conversations(cases, rows))


def _apply_qrels(paired: dict[str, list[tuple[FileRow, Case]]], options: DatasetOptions, folder: Path) -> list[str]:
    """Gives each file's cases the relevant ids that its qrels hold, and returns the notes.

    The file's other cases are left out, because BEIR keeps the queries of all its splits in one file.
    """
    notes, judged_by = list[str](), Counter[str]()
    for name, pairs in paired.items():
        if qrels := qrels_for(name, options, folder):
            relevant, assumed = read_qrels(locate(folder, qrels), qrels)
            graded = ((row, case, relevant.get(without_decimal_zero(case.id))) for row, case in pairs)
            judged = [(row, case.replace(**relevance(grades))) for row, case, grades in graded if grades is not None]
            judged_by[qrels] += len(judged)
            paired[name] = judged or pairs
            notes += assumed
            if left := len(pairs) - len(paired[name]):
                notes.append(f"{qrels} does not judge {left:,} of the queries, which are left out.")
    if idle := [qrels for qrels, count in judged_by.items() if not count]:
        raise RagateError("judges none of the dataset's queries", place=idle[0], fix="check that their ids match")
    return notes
