"""Adding cases to a file that people also edit. Every byte that the file has stays as it is."""

import csv
import io
import json
import re
import textwrap
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from gate.datasets.cases import question_key
from gate.datasets.files import DatasetOptions, case_files, is_pattern, locate
from gate.datasets.formats import read_table
from gate.datasets.layouts import INPUTS, OUTPUTS, find_rows
from gate.datasets.loading import NoCasesError, parse_dataset
from gate.datasets.roles import role_of
from gate.datasets.rows import Table
from gate.errors import NoSuchFileError, RagateError
from gate.files import write_atomically
from gate.reading import decode_verbatim, fold, read_bytes
from gate.records.cases import Dataset

NewCase = Mapping[str, Any]
"""A case as JSON data, under the names of its fields."""

_WIDTH = 116
_SHEET_COLUMNS = ("question", "reference", "history", "unanswerable", "evidence", "tags", "group", "id", "metadata")
"""A new sheet gets every column that ragate may write, since adding one later would change each row."""
_NESTS = {"inputs": ("inputs", "input"), "outputs": ("expectations", "referenceoutputs", "outputs")}
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\n]*+|\S')
_OWN_FILE = "name a file of their own, as in `--out added.jsonl`, and list both files under `dataset.path`"


class CannotAppendError(RagateError):
    """The file cannot take the cases without a change to what it holds. It is left as it was."""

    def __init__(self, file: str, reason: str, fix: str | None = None) -> None:
        fix = f"{fix}, or {_OWN_FILE}" if fix else _OWN_FILE
        super().__init__(f"cannot take the new cases, since {reason}", place=file, fix=fix)


class _Dumper(yaml.SafeDumper):
    """Writes a text of several lines as a block, which a reviewer can read."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        is_block = "\n" in value and not value.endswith("\n")
        return super().represent_scalar(tag, value, "|" if is_block else style)


def file_to_extend(options: DatasetOptions, folder: Path) -> Path | None:
    """Chooses where new cases go by default: the dataset's first file that can take them, which may not exist yet."""
    files: list[Path] = []
    for path in options.paths:
        with suppress(NoSuchFileError):
            one = options.replace(path=path)
            files += case_files(one, folder).values() if is_pattern(path, folder) else [locate(folder, path)]
    return next((file for file in files if file.suffix.lower() in _WRITERS), next(iter(files), None))


def append_cases(
    path: Path, cases: Sequence[NewCase], comment: str = "", *, read: Callable[[bytes], Dataset] | None = None
) -> None:
    """Adds cases to a JSONL, JSON, YAML, CSV or TSV file, under the names that its columns have, or creates it.

    `comment` heads a new YAML file. `read` reads the file's bytes as its spec does. The result is read before it is
    saved, so that a file is refused and not spoilt when its layout is one that this cannot extend.
    """
    write = _WRITERS.get(path.suffix.lower())
    if write is None:
        raise CannotAppendError(path.name, "only JSONL, JSON, YAML, CSV and TSV files are written")
    read = read or (lambda data: parse_dataset(data, path.name, live=True))
    data = read_bytes(path, path.name) if path.exists() else b""
    text, encoding = decode_verbatim(data, path.name)
    before, table = Dataset(cases=()), Table(path.name)
    with suppress(NoCasesError):
        before = read(data)
    with suppress(RagateError):  # only the spec may know how to find its rows
        find_rows(table := read_table(data, path.name), ())
    if write is _into_yaml and comment and not text.strip():
        text = textwrap.indent(comment.rstrip() + "\n", "# ", lambda line: True).replace("# \n", "#\n")
    if text and not text.endswith("\n"):
        text += "\r\n" if "\r\n" in text else "\n"
    start, added = write(text, [_renamed(case, before.columns, table.columns) for case in cases], table)
    added = added.replace("\n", "\r\n") if "\r\n" in text else added
    if added.encode(encoding, "replace").decode(encoding) != added:
        raise CannotAppendError(path.name, "it is not UTF-8, and lacks some of their letters", "save it as UTF-8")
    extended = (text[:start] + added + text[start:]).encode(encoding, "replace")
    if cases and not _reads_back(extended, read, before, cases):
        raise CannotAppendError(path.name, "they would not read back in its layout")
    write_atomically(path, extended)


def _renamed(case: NewCase, columns: Mapping[str, str], keys: Collection[str]) -> dict[str, Any]:
    """Lays a case out like the file's rows, which have these `keys`, so that the tool that wrote them reads it too."""
    own = {fold(key): key for key in keys}
    row: dict[str, Any] = {}
    for field, value in case.items():
        column = columns.get(field, field)
        if column.startswith((INPUTS, OUTPUTS)):
            nest, _, key = column.partition(".")
            if flat := own.get(fold(column)) or own.get(fold(nest[:-1] + key)):
                row[flat] = value
            else:
                row.setdefault(next((own[name] for name in _NESTS[nest] if name in own), nest), {})[key] = value
        else:
            row[column] = value
    if columns.get("question") == "messages":
        row["messages"] = [
            *row.pop(columns.get("history", "history"), ()),
            {"role": "user", "content": case["question"]},
        ]
        if isinstance(row.get("answer"), str) and "answer" not in own:
            row["messages"].append({"role": "assistant", "content": row.pop("answer")})
    return row


def _reads_back(data: bytes, read: Callable[[bytes], Dataset], before: Dataset, cases: Sequence[NewCase]) -> bool:
    try:
        after = read(data).cases
    except RagateError:
        return False
    count = len(before.cases)
    # A case's default id changes when it gets a twin, and that is no damage.
    kept = [case.replace(id="") for case in after[:count]] == [case.replace(id="") for case in before.cases]
    found = [(question_key(case.question), bool(case.reference), bool(case.history)) for case in after[count:]]
    meant = [(question_key(case["question"]), bool(case.get("reference")), bool(case.get("history"))) for case in cases]
    return kept and found == meant


# Each writer returns a position in the text, and what to insert there.


def _into_jsonl(text: str, rows: list[dict[str, Any]], table: Table) -> tuple[int, str]:
    return len(text), "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _into_json(text: str, rows: list[dict[str, Any]], table: Table) -> tuple[int, str]:
    if not text.strip():
        return len(text), json.dumps(rows, ensure_ascii=False, indent=2) + "\n"
    opened: list[int] = []
    lists, documents, end = [], 0, 0
    for token in (each for each in _JSON_TOKEN.finditer(text) if not each[0].startswith("//")):
        if token[0] in "[{":
            documents += not opened
            opened.append(token.start())
        elif token[0] in "]}" and opened and text[start := opened.pop()] == "[":
            lists.append((start, end))
        end = token.end()
    if documents > 1 or not lists:
        return _into_jsonl(text, rows, table)
    return _into_list(text, *max(lists, key=lambda span: span[1] - span[0]), rows)


def _into_list(text: str, start: int, end: int, rows: list[dict[str, Any]]) -> tuple[int, str]:
    """Extends the list that opens at `start` and whose last item ends at `end`, indented as its first item is."""
    first = re.compile(r"\[\s*?\n([ \t]*)(?:\{\s*?\n\1([ \t]+))?").match(text, start)
    indent, step = first.groups() if first else ("  ", None)
    items = ",\n".join(json.dumps(row, ensure_ascii=False, indent=step) for row in rows)
    return end, ("\n" if text[end - 1] in "[," else ",\n") + indent + items.replace("\n", "\n" + indent)


def _into_yaml(text: str, rows: list[dict[str, Any]], table: Table) -> tuple[int, str]:
    dumped = "".join(
        yaml.dump([row], Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=_WIDTH) for row in rows
    )
    try:
        documents = [node for node in yaml.compose_all(text, yaml.SafeLoader) if node.value]
    except yaml.YAMLError:
        raise CannotAppendError(table.file, "it is not plain YAML", "indent it with spaces") from None
    cases = _list_of_cases(documents[-1]) if documents else None
    if cases is None:
        return (text.rfind("]"), json.dumps(rows, ensure_ascii=False)[1:-1]) if "[]" in text else (len(text), dumped)
    # Tokens give the place of an alias, where a node has that of its anchor.
    marks = ((token.start_mark, token.end_mark) for token in yaml.scan(text, yaml.SafeLoader))
    limit = cases.end_mark.index - bool(cases.flow_style)
    end = max(last.index for first, last in marks if first and last and first.index < min(last.index, limit))
    if cases.flow_style:
        return _into_list(text, cases.start_mark.index, end, rows)
    dash = text.rfind("-", 0, cases.value[0].start_mark.index)
    indent = len(text[text.rfind("\n", 0, dash) + 1 : dash].lstrip("\ufeff"))
    return text.index("\n", end - 1) + 1, textwrap.indent(dumped, " " * indent)


def _list_of_cases(node: yaml.Node) -> yaml.SequenceNode | None:
    """Finds the document's own list, a spec's `dataset` or its `cases`, or else the longest list under a key."""
    if isinstance(node, yaml.SequenceNode):
        return node
    if not isinstance(node, yaml.MappingNode):
        return None
    values = {str(key.value).lower(): value for key, value in node.value}
    for name in ("dataset", "cases", "tests"):
        if name in values and (found := _list_of_cases(values[name])):
            return found
    lists = [value for value in values.values() if isinstance(value, yaml.SequenceNode)]
    return max(lists, key=lambda each: len(each.value), default=None)


def _into_grid(text: str, rows: list[dict[str, Any]], table: Table) -> tuple[int, str]:
    needed = list(dict.fromkeys(name for row in rows for name in row))
    # In a sheet whose columns no case has filled yet, the cases' fields stand for the columns' names.
    header = [role if (role := role_of(name)) in needed and role not in table.header else name for name in table.header]
    header = header or list(dict.fromkeys([*needed, *_SHEET_COLUMNS]))
    if missing := [name for name in needed if name not in header and name != "metadata"]:
        raise CannotAppendError(table.file, f'it has no column "{missing[0]}"', "add that column")
    grid, cells = io.StringIO(), [[_as_cell(row.get(str(name), "")) for name in header] for row in rows]
    usual = "\t" if table.file.lower().endswith(".tsv") else ","
    writer = csv.writer(
        grid, delimiter=table.delimiter if table.delimiter and len(header) > 1 else usual, lineterminator="\n"
    )
    writer.writerows(cells if table.header else [header, *cells])
    return len(text), grid.getvalue()


def _as_cell(value: Any) -> str:
    """Writes a cell. A text that a spreadsheet would take for a formula gets a space first, which ragate drops."""
    if not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    return f" {value}" if value.startswith(("=", "+", "-", "@")) else value


_WRITERS = {
    ".jsonl": _into_jsonl,
    ".ndjson": _into_jsonl,
    ".json": _into_json,
    ".yaml": _into_yaml,
    ".yml": _into_yaml,
    ".csv": _into_grid,
    ".tsv": _into_grid,
}
