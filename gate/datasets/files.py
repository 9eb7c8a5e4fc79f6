"""The spec's `dataset` block, and the files that it names: those of cases, and BEIR's or TREC's qrels."""

import glob
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, InstanceOf, field_validator, model_validator
from pydantic.json_schema import SkipJsonSchema

from gate.answers.contexts import without_decimal_zero
from gate.datasets.cells import Grades, as_grade, as_whole_numbers
from gate.datasets.choices import ChoiceError, is_path
from gate.datasets.formats import SUFFIXES
from gate.datasets.roles import Role
from gate.datasets.rows import Table, place_of
from gate.datasets.sheets import read_delimited
from gate.errors import FilePlace, NoSuchFileError, OptionError, RagateError
from gate.reading import clean, fold, read_text
from gate.records.base import Options

NEVER_DATASETS = re.compile(r"\.baseline\.json$|^ragate(?:[.-].*)?\.ya?ml$|^~\$")
"""The names of ragate's own files, and of the lock file beside an open workbook."""

_QRELS_COLUMNS = (("queryid", "qid"), ("corpusid", "docid", "documentid", "pid"), ("score",))
_Path = Annotated[str, Field(min_length=1)]


class DatasetOptions(Options):
    path: _Path | Annotated[tuple[_Path, ...], Field(min_length=1)] | None = None
    """A JSONL, JSON, YAML, CSV, TSV, xlsx or Parquet file, relative to the spec; a pattern; or a list of them."""
    cases: InstanceOf[list[Any]] | None = None
    """The cases themselves, in place of a file."""
    rows: str | None = Field(default=None, min_length=1)
    """JMESPath to the rows, where ragate does not find them: `suites[].cases[]`."""
    columns: dict[Role, str | None] = Field(default_factory=dict)
    """The column or JMESPath that holds each field, where the names do not tell. `null` says that none does."""
    sheet: str | None = None
    """The worksheet to read. Default: the only one with a question column."""
    qrels: str | None = None
    """A BEIR file of relevant ids. Default: `qrels/test.tsv` beside a `queries.jsonl`."""
    source: SkipJsonSchema[str] = Field(default="ragate.yml", exclude=True)
    """Not a key: the spec's file, for messages about inline cases."""

    @property
    def paths(self) -> tuple[str, ...]:
        """The files and patterns under `path`. Inline cases have none."""
        return (self.path,) if isinstance(self.path, str) else self.path or ()

    @field_validator("rows")
    @classmethod
    def _is_jmespath(cls, rows: str | None) -> str | None:
        if rows and not is_path(rows):
            raise OptionError("is not JMESPath", 'write it like "suites[].cases[]"')
        return rows

    @model_validator(mode="before")
    @classmethod
    def _expand_short_forms(cls, value: Any) -> Any:
        if isinstance(value, str):
            return {"path": value}
        return {"cases": value} if isinstance(value, list) else value

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.path is None) == (self.cases is None):
            raise OptionError("needs exactly one of `path` and `cases`", "write `dataset: cases.jsonl`")
        if any(
            isinstance(case, str) and case.lower().endswith(SUFFIXES) and " " not in case for case in self.cases or ()
        ):
            files = json.dumps([case for case in self.cases or () if isinstance(case, str)], ensure_ascii=False)
            problem = "must not list files, since a list there holds the cases themselves"
            raise OptionError(problem, f"write `dataset: {{path: {files}}}`")
        if self.rows and self.path is None:
            raise OptionError("has `rows`, which applies only to files", "remove it")
        return self


def locate(folder: Path, path: str) -> Path:
    return folder / path.replace("\\", "/")  # a spec written on Windows also runs on a Linux runner


def case_files(options: DatasetOptions, folder: Path) -> dict[str, Path]:
    """Finds the files of cases, each once, under the names that messages give them. A pattern's are sorted."""
    found: dict[Path, tuple[str, Path]] = {}
    for path in options.paths:
        for name in _matches(path, folder, options.source) if is_pattern(path, folder) else [path]:
            file = locate(folder, name)
            found.setdefault(file.absolute(), (name, file))
    return dict(found.values())


def dataset_files(options: DatasetOptions, folder: Path) -> list[Path]:
    """Lists the files that `load_dataset` would read."""
    files = case_files(options, folder)
    qrels = (qrels_for(name, options, folder) for name in files or [""])
    return list(dict.fromkeys([*files.values(), *(locate(folder, name) for name in qrels if name)]))


def qrels_for(file: str, options: DatasetOptions, folder: Path) -> str | None:
    """Names the file that judges which documents are relevant to the cases in `file`, if there is one."""
    return options.qrels or _find_qrels(file.replace("\\", "/"), folder)


def is_pattern(path: str, folder: Path) -> bool:
    return glob.escape(path) != path and not locate(folder, path).is_file()


def _matches(pattern: str, folder: Path, spec: str) -> Iterator[str]:
    names = sorted(glob.glob(pattern.replace("\\", "/"), root_dir=folder, recursive=True))  # noqa: PTH207 (skips hidden)
    paths = [Path(name) for name in names if (folder / name).is_file() and name != Path(spec).name]
    readable = (*SUFFIXES, Path(pattern).suffix.lower() or "*")
    paths = [path for path in paths if path.suffix.lower() in readable and not NEVER_DATASETS.search(path.name)]
    if not paths:
        fix = "check the pattern (paths in a spec are relative to the spec)"
        raise NoSuchFileError("matches no file of cases", place=pattern, fix=fix)
    return (path.as_posix() for path in paths)


def _find_qrels(queries: str, folder: Path) -> str | None:
    """Finds the judgements where BEIR's layout puts them: the test split, or else the only one."""
    if Path(queries).name != "queries.jsonl":
        return None
    beside = (folder / queries).parent
    found = sorted([*beside.glob("qrels/*.tsv"), *beside.glob("qrels.tsv")])
    splits = [(Path(queries).parent / path.relative_to(beside)).as_posix() for path in found]
    tests = [path for path in splits if Path(path).stem == "test"]
    if len(splits) > 1 and not tests:
        raise ChoiceError("has several qrels files beside it", queries, "qrels", splits)
    return next(iter(tests or splits), None)


def read_qrels(path: Path, file: str) -> tuple[Mapping[str, Grades], tuple[str, ...]]:
    """Returns the relevant documents of each query that the file judges, and the notes on how it was read."""
    text, notes = read_text(path, file)
    table = read_delimited(text, file, _QRELS_COLUMNS[0]) if "score" in text[:5000].lower() else Table(file)
    names = [next((name for name in table.columns if fold(name) in known), "") for known in _QRELS_COLUMNS]
    judgements = (
        [(row.place, [row.text(name) for name in names]) for row in table.rows]
        if all(names)
        else _by_position(text, file)
    )
    relevant: dict[str, Grades] = {}
    for place, cells in judgements:
        if len(cells) != 3 or not all(cells) or (grade := as_grade(cells[2])) is None:
            raise RagateError(
                "is not a judgement", place=place, fix="write query-id, corpus-id and score, with tabs between"
            )
        relevant.setdefault(without_decimal_zero(cells[0]), {}).update({cells[1]: grade} if grade else {})
    return dict(zip(relevant, as_whole_numbers(list(relevant.values())), strict=True)), notes


def _by_position(text: str, file: str) -> list[tuple[FilePlace, list[str]]]:
    """Splits qrels with no known header. TREC's have a spare column, and the first line may hold other names."""
    lines = []
    for number, line in enumerate(clean(text).split("\n"), start=1):
        cells = [cell.strip(' "') for cell in line.strip().split(next((each for each in "\t,;" if each in line), None))]
        if any(cells):
            lines.append((place_of(file, f"row {number}"), [cells[0], *cells[2:]] if len(cells) == 4 else cells))
    return lines[1:] if lines and as_grade(lines[0][1][-1]) is None else lines
