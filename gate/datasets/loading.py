"""Loads a spec's dataset or an uploaded file: bytes -> rows -> columns -> cases."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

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


class _Source(NamedTuple):
    """One file's table, or that of the spec's inline cases."""

    table: Table
    name: str = ""
    """The file's path from the spec. Inline cases have none."""
    top: Table | None = None
    """The file before its rows were looked for, unless the spec says where they are."""


def load_dataset(options: DatasetOptions, folder: Path, *, live: bool, keep_outputs: bool = False) -> Dataset:
    """Reads the dataset that a spec names.

    `live` says that the spec has a target, so the rows' answers are not read and a lone `answer` column is the
    reference. `keep_outputs` keeps the contexts' metadata and a row's further cells with its answer, for evaluators.
    """
    if files := {name: read_bytes(path, name) for name, path in case_files(options, folder).items()}:
        sources = _read_files(files, options)
    else:
        sources = [_Source(replace(table_of([options.cases or []], options.source, "yaml"), chosen=options.columns))]
    return _dataset(sources, options, folder, live=live, keep_outputs=keep_outputs)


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


def _read_files(files: Mapping[str, bytes], options: DatasetOptions) -> list[_Source]:
    """Reads each file's rows. Of several files, `sheet` and `rows` apply to those that they fit."""
    has_workbook, sources = any(map(is_workbook, files.values())), []
    for name, data in files.items():
        top = read_table(
            data, name, _folded_names(options), options.sheet if is_workbook(data) == has_workbook else None
        )
        picked = _with_rows(top, options, options.rows) if options.rows else None
        sources.append(_Source(picked, name) if picked and picked.rows else _Source(top, name, top))
    if options.rows and all(source.top for source in sources):
        raise _wrong_rows(f"has no rows at `{options.rows}`", sources[0].table)
    return [each._replace(table=_with_rows(each.top, options, None)) if each.top else each for each in sources]


def _dataset(
    sources: Sequence[_Source], options: DatasetOptions, folder: Path | None, *, live: bool, keep_outputs: bool = False
) -> Dataset:
    """Reads the cases of all the tables as one set, with the answers in their rows and the notes for the user."""
    filled = [source for source in sources if source.table.rows]
    assigned = [*map(with_context_holder, read_columns([each.table for each in filled], live=live))] if filled else []
    cases = [case for pair in zip(filled, assigned, strict=True) for case in _read_cases(*pair, live=live)]
    if not cases:
        raise NoCasesError("holds no cases", place=sources[0].table.file, fix="add at least one row with a question")
    with_ids = iter(_with_ids(cases, filled))
    paired = [[(row, next(with_ids)) for row in source.table.rows] for source in filled]
    if folder is not None:
        paired = _with_qrels(paired, filled, options, folder)
    answers: dict[str, Answer] = {}
    for pairs, columns in zip(paired, assigned, strict=True):
        answers |= read_answers(pairs, columns, keep_outputs=keep_outputs)
    first = assigned[0]
    suggested = {each.role: each.column for each in reversed(first.table.suggestions) if each.column}
    if not (live or answers) and (texts := mistakes.possible_answers(first)):
        suggested["answer"] = texts[0]
    return Dataset(
        cases=tuple(case for pairs in paired for _, case in pairs),
        answers=answers,
        notes=tuple(clean(note) for source in sources for note in _notes(source.table, for_spec=folder is not None)),
        columns={role: names[0] for role, names in first.by_role.items()},
        unused=tuple(dict.fromkeys(name for columns in assigned for name in columns.unused)),
        suggested=suggested,
        reading=clean(" ".join({(*each.by_role, *each.unused): each.describe() for each in assigned}.values())),
        retrieval_only=bool(answers) and not any("answer" in columns.by_role for columns in assigned),
    )


def _read_cases(source: _Source, columns: Columns, *, live: bool) -> list[Case]:
    if not source.table.rows:  # a layout has found none
        return []
    if not source.name:
        mistakes.refuse_unknown_keys(columns)
    mistakes.refuse_misleading(columns, source.top, live=live)
    cases = read_cases(source.table.rows, columns)
    mistakes.add_notes(columns, cases)
    return cases


def _notes(table: Table, *, for_spec: bool) -> Iterator[str]:
    yield from table.notes
    for each in table.suggestions:
        advice = f" {each.condition}, {name_column(each.role, each.column, table.chosen)}" if for_spec else ""
        yield f"{table.file}: {each.remark}{advice}"


def _with_ids(cases: Sequence[Case], sources: Sequence[_Source]) -> list[Case]:
    rows = [row for source in sources for row in source.table.rows]
    if repeated := repeated_id(rows, [case.id for case in cases]):
        fix = "give each case its own id"
        if sources[0].name:
            fix += f" or, if that column does not name the case, {name_column('id', None, sources[0].table.chosen)}"
        raise ChoiceError(repeated[1], repeated[0].place, "columns", [None], role="id", fix=fix)
    return with_default_ids(with_conversations(cases, rows))


def _with_qrels(
    paired: Sequence[list[tuple[FileRow, Case]]], sources: Sequence[_Source], options: DatasetOptions, folder: Path
) -> list[list[tuple[FileRow, Case]]]:
    """Gives the cases the relevant ids that a file of qrels holds.

    A file's other cases are left out, because BEIR keeps the queries of all its splits in one file.
    """
    kept, judged_by = [], dict[str, int]()
    for pairs, source in zip(paired, sources, strict=True):
        judged = []
        if qrels := qrels_for(source.name, options, folder):
            relevant, notes = read_qrels(locate(folder, qrels), qrels)
            graded = ((row, case, relevant.get(without_decimal_zero(case.id))) for row, case in pairs)
            judged = [(row, case.replace(**relevance(grades))) for row, case, grades in graded if grades is not None]
            judged_by[qrels] = judged_by.get(qrels, 0) + len(judged)
            source.table.notes += notes
            if judged and (left := len(pairs) - len(judged)):
                source.table.notes.append(f"{qrels} does not judge {left:,} of the queries, which are left out.")
        kept.append(judged or pairs)
    if idle := [qrels for qrels, count in judged_by.items() if not count]:
        raise RagateError("judges none of the dataset's queries", place=idle[0], fix="check that their ids match")
    return kept
