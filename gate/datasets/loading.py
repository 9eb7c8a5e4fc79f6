"""Loading a spec's dataset or an uploaded file: bytes -> rows -> columns -> cases."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from gate.answers.contexts import without_decimal_zero
from gate.datasets import doubts
from gate.datasets.cases import read_cases, relevance, repeated_id, with_default_ids
from gate.datasets.choices import ChoiceError, listed, name_column, sample_columns
from gate.datasets.columns import Columns, read_columns
from gate.datasets.documents import pick_rows
from gate.datasets.files import DatasetOptions, case_files, locate, qrels_for, read_qrels
from gate.datasets.formats import is_workbook, read_inline, read_table
from gate.datasets.layouts import apply_layouts, find_rows
from gate.datasets.paths import PathError, as_data, values_within, written
from gate.datasets.recorded import read_answer, with_context_holder
from gate.datasets.rows import FileRow, Table
from gate.datasets.turns import with_conversations
from gate.datasets.workbook import sheet_titles
from gate.errors import RagateError
from gate.reading import clean, fold, read_bytes
from gate.records.cases import Case, Dataset

_ROWS_OUTLINED = 20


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


@dataclass(frozen=True)
class _Source:
    """One file's table, or that of the spec's inline cases."""

    table: Table
    name: str = ""
    """The file's path from the spec. Inline cases have none."""
    top: Table | None = None
    """The file before its rows were looked for, unless the spec says where they are."""


@dataclass(frozen=True)
class _Entry:
    """A case, and where it was read from."""

    case: Case
    row: FileRow
    columns: Columns
    file: str


def load_dataset(options: DatasetOptions, folder: Path, *, live: bool, keep_outputs: bool = False) -> Dataset:
    """Reads the dataset that a spec names.

    `live` says that the spec has a target, so the rows' answers are not read and a lone `answer` column is the
    reference. `keep_outputs` keeps the contexts' metadata and a row's further cells with its answer, for evaluators.
    """
    files = {name: read_bytes(path, name) for name, path in case_files(options, folder).items()}
    sources = _read_files(files, options) if files else [_Source(read_inline(options.cases or [], options.source))]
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
        table = _with_rows(top, options, is_picked=bool(options.rows))
        apply_layouts(table)
        found = replace(found, columns=sample_columns(table))
    return found


def _folded_names(options: DatasetOptions) -> set[str]:
    return {fold(name) for name in options.columns.values() if name}


def _paths_to_rows(top: Table) -> list[str]:
    """Lists the paths to the lists of mappings in a file's first rows."""
    found = (each for row in top.rows[:_ROWS_OUTLINED] for each in values_within(as_data(row)))
    lists = (steps for steps, value in found if isinstance(value, list) and value and isinstance(value[0], dict))
    return list(dict.fromkeys(written(steps, every_item=True) for steps in lists))


def _with_rows(top: Table, options: DatasetOptions, *, is_picked: bool) -> Table:
    """Copies a file's table, with the rows that `rows` picks or else those that are found in it."""
    table = replace(top, notes=list(top.notes), suggestions=[], chosen=options.columns)
    if not (is_picked and options.rows):
        find_rows(table, _folded_names(options))
        return table
    try:
        table.replace_rows(pick_rows(top, options.rows))
    except PathError:
        raise _wrong_rows(f"does not fit the path `{options.rows}`", top) from None
    return table


def _wrong_rows(problem: str, top: Table) -> ChoiceError:
    fix = "mend `dataset.rows`, which starts at the top of the file"
    return ChoiceError(
        f"{problem} (its keys are {listed(top.columns)})", top.file, "rows", _paths_to_rows(top), fix=fix
    )


def _read_files(files: Mapping[str, bytes], options: DatasetOptions) -> list[_Source]:
    """Reads each file's rows. Of several files, `sheet` and `rows` apply to those that they fit."""
    has_workbook = any(map(is_workbook, files.values()))
    tops = {
        name: read_table(
            data, name, _folded_names(options), options.sheet if is_workbook(data) == has_workbook else None
        )
        for name, data in files.items()
    }
    picked = {name: _with_rows(top, options, is_picked=True) for name, top in tops.items() if options.rows}
    if picked and not any(table.rows for table in picked.values()):
        raise _wrong_rows(f"has no rows at `{options.rows}`", next(iter(tops.values())))
    return [
        _Source(picked[name], name)
        if picked and picked[name].rows
        else _Source(_with_rows(top, options, is_picked=False), name, top)
        for name, top in tops.items()
    ]


def _dataset(
    sources: Sequence[_Source], options: DatasetOptions, folder: Path | None, *, live: bool, keep_outputs: bool = False
) -> Dataset:
    """Reads the cases of all the tables as one set, with the answers in their rows and the notes for the user."""
    for source in sources:
        source.table.chosen = options.columns
    filled = [source for source in sources if source.table.rows]
    assigned = read_columns([source.table for source in filled], live=live) if filled else []
    entries = [entry for pair in zip(filled, assigned, strict=True) for entry in _entries(*pair, live=live)]
    if not entries:
        raise NoCasesError("holds no cases", place=sources[0].table.file, fix="add at least one row with a question")
    notes = [note for source in sources for note in _notes(source.table, for_spec=folder is not None)]
    entries = _with_ids(entries)
    if folder is not None:
        entries = _with_qrels(entries, options, folder, notes)
    answers = {
        each.case.id: read_answer(each.row, each.columns, each.case, keep_outputs=keep_outputs) for each in entries
    }
    given = {name: answer for name, answer in answers.items() if answer}
    shown = [with_context_holder(columns) for columns in assigned]
    first = shown[0]
    suggested = {each.role: each.column for each in first.table.suggestions if each.column}
    if not (live or given) and (texts := doubts.possible_answers(first)):
        suggested["answer"] = texts[0]
    return Dataset(
        cases=tuple(entry.case for entry in entries),
        answers=given,
        notes=tuple(map(clean, notes)),
        columns={role: names[0] for role, names in first.by_role.items()},
        unused=tuple(dict.fromkeys(name for columns in shown for name in columns.unused)),
        suggested=suggested,
        reading=clean(" ".join({(*each.by_role, *each.unused): each.describe() for each in shown}.values())),
        retrieval_only=bool(given) and not any("answer" in columns.by_role for columns in assigned),
    )


def _entries(source: _Source, columns: Columns, *, live: bool) -> list[_Entry]:
    table = source.table
    if not table.rows:
        return []
    if not source.name:
        doubts.refuse_unknown_keys(columns)
    if not doubts.has_question(columns):
        raise doubts.missing_question(table, source.top)
    doubts.refuse_misleading(columns, live=live)
    cases = read_cases(table.rows, columns)
    table.notes += doubts.notes_on(columns, cases)
    table.suggestions += doubts.suggestions_for(columns, cases)
    return [_Entry(case, row, columns, source.name) for case, row in zip(cases, table.rows, strict=True)]


def _notes(table: Table, *, for_spec: bool) -> Iterator[str]:
    yield from table.notes
    for each in table.suggestions:
        advice = f" {each.condition}, {name_column(each.role, each.column, table.chosen)}" if for_spec else ""
        yield f"{table.file}: {each.remark}{advice}"


def _with_ids(entries: Sequence[_Entry]) -> list[_Entry]:
    rows = [entry.row for entry in entries]
    if repeated := repeated_id(rows, [entry.case.id for entry in entries]):
        fix = "give each case its own id"
        if entries[0].file:
            line = name_column("id", None, entries[0].columns.table.chosen)
            fix += f" or, if that column does not name the case, {line}"
        raise ChoiceError(repeated[1], repeated[0].place, "columns", [None], role="id", fix=fix)
    cases = with_default_ids(with_conversations([entry.case for entry in entries], rows))
    return [replace(entry, case=case) for entry, case in zip(entries, cases, strict=True)]


def _with_qrels(entries: Sequence[_Entry], options: DatasetOptions, folder: Path, notes: list[str]) -> list[_Entry]:
    """Gives the cases the relevant ids that a file of qrels holds.

    A file's other cases are left out, because BEIR keeps the queries of all its splits in one file.
    """
    kept: list[_Entry] = []
    unused: dict[str, bool] = {}
    for file, group in groupby(entries, key=lambda entry: entry.file):
        own, qrels = list(group), qrels_for(file, options, folder)
        if qrels is None:
            kept += own
            continue
        relevant, encoding_notes = read_qrels(locate(folder, qrels), qrels)
        judged = [
            replace(entry, case=entry.case.replace(**relevance(grades)))
            for entry in own
            if (grades := relevant.get(without_decimal_zero(entry.case.id))) is not None
        ]
        unused[qrels] = unused.get(qrels, True) and not judged
        notes += encoding_notes
        if 0 < len(judged) < len(own):
            notes.append(f"{qrels} does not judge {len(own) - len(judged):,} of the queries, which are left out.")
        kept += judged or own
    for qrels in filter(unused.get, unused):
        raise RagateError("judges none of the dataset's queries", place=qrels, fix="check that their ids match")
    return kept
