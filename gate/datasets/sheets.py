"""Sheets: finding the header of a grid of cells, lining the rows up with it, and reading CSV and TSV as such a grid."""

import csv
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

from gate.datasets.roles import role_of
from gate.datasets.rows import FileRow, Table, check_columns, check_separators, check_values, is_question, sheet_cell
from gate.errors import FilePlace, RagateError
from gate.reading import MAX_FILE_BYTES, MAX_ROWS, check_rows, clean, fold

HEADER_WITHIN = 50
"""The header is looked for in this many rows that are not blank."""
NAMES_THE_QUESTION = 3
"""The lowest score of a header that has a column for the question."""

Line = tuple[int, Sequence[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

_PANDAS_NAMELESS = re.compile(r"Unnamed: \d+")
_MARKDOWN_RULE = re.compile(r":?-{3,}:?")
_TOTALS = {"total", "totals", "grandtotal", "sum", "average", "mean"}
_FIGURE = re.compile(r"[\d.,% -]*")
_PREFIX = re.compile(r"^(?:inputs?|outputs?|vars)[._]", re.I)

_DELIMITERS = {",": "a comma", ";": "a semicolon", "\t": "a tab", "|": "a |"}
_NO_DELIMITER = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=([,;:\t|~^])"?\n', re.I)
_EXCEL_TEXT = re.compile(r'="([^"]*)"')  # how exports keep Excel from turning 007 into 7


class _QuotingError(RagateError):
    pass


def header_score(cells: Sequence[str], named: Collection[str]) -> int:
    """Scores how much a row looks like a header. `named` holds the folded names in the spec's `columns`."""
    names = [cell for cell in cells[:200] if 0 < len(cell) < 100 and (fold(cell) in named or not is_asked(cell))]
    roles = ["question" if fold(name) in named else role_of(name) or role_of(_PREFIX.sub("", name)) for name in names]
    known = sum(role is not None for role in roles)
    return NAMES_THE_QUESTION + (len(names) > 1) + (known > 1) if "question" in roles else min(known, 2)


def is_asked(cell: str) -> bool:
    """Tells a case's question from a heading such as "Critical?"."""
    return is_question(cell) and (" " in cell or not cell.isascii())


def find_header(head: Sequence[Line], named: Collection[str]) -> Line:
    """Returns the row most like a header. With no known name anywhere, that is the last before the first question."""
    asked = next((index for index, (_, cells) in enumerate(head) if any(map(is_asked, cells))), None)
    best = max(head, key=lambda line: header_score(line[1], named))
    score = header_score(best[1], named)
    if score >= NAMES_THE_QUESTION or (score and (asked is None or best in head[: asked + 1])):
        return best
    above = head[:asked] or head[:1]
    width = max(sum(map(bool, cells)) for _, cells in above)
    return next((line for line in above if sum(map(bool, line[1])) == width > 1), above[0])


def fill_table(table: Table, header: Line, lines: Iterable[Line], *, delimiter: str | None = None) -> None:
    """Adds the rows under the header. Only delimited text can have too many or too few cells in a row."""
    names = _column_names(table.file, header)
    noted: defaultdict[str, list[int]] = defaultdict(list)
    for number, cells in lines:
        is_comment = delimiter is not None and len(cells) == 1 < len(names) and cells[0].startswith("#")
        if number < header[0] and sum(map(bool, cells)) > 1:
            noted["stands above the header, and is not read"].append(number)
        if number <= header[0] or is_comment or cells == header[1] or _is_markdown_rule(cells):
            continue
        if _is_totals(cells):
            noted["holds totals, and is not read"].append(number)
            continue
        if delimiter is not None and any(cells[len(names) :]):
            problem = f"has {len(cells)} cells, but the header has {len(names)}"
            fix = f"put double quotes around a text that holds {_DELIMITERS.get(delimiter, delimiter)}"
            raise RagateError(problem, place=FilePlace.of(table.file, detail=f" row {number}"), fix=fix)
        if delimiter is not None and any(header[1][len(cells) :]):
            noted["has fewer cells than the header; the rest count as empty"].append(number)
        check_values(len(table.rows) * len(names), table.file)
        named, nameless = _cells_by_name(names, cells)
        if nameless:
            noted["has a cell in a column with no name, which is kept as metadata"].append(number)
        by_name = {name: sheet_cell(cell) for name, cell in (named | nameless).items()}
        table.add(FileRow(by_name, table.file, f"row {number}", "table"))
    for remark, numbers in noted.items():
        more = f" (and {len(numbers) - 1:,} more)" if len(numbers) > 1 else ""
        table.notes.append(f"{table.file}: row {numbers[0]}{more} {remark}.")


def _column_names(file: str, header: Line) -> list[str]:
    """Returns each column's name, which is empty where the header has none."""
    number, cells = header
    names = ["" if _PANDAS_NAMELESS.fullmatch(cell) else clean(cell) for cell in cells]
    check_columns(sum(map(bool, names)), file)
    seen: dict[str, int] = {}
    for index, name in enumerate(names):
        if name in seen and role_of(name):
            problem = f'columns {seen[name] + 1} and {index + 1} are both named "{name}"'
            raise RagateError(problem, place=FilePlace.of(file, detail=f" row {number}"), fix="rename or delete one")
        if name and seen.setdefault(name, index) != index:
            names[index] = f"{name} (column {index + 1})"
    return names


def _is_markdown_rule(cells: Sequence[str]) -> bool:
    return any(cells) and all(_MARKDOWN_RULE.fullmatch(cell) for cell in cells if cell)


def _is_totals(cells: Sequence[str]) -> bool:
    label, *rest = [cell for cell in cells if cell] or [""]
    is_total = len(label) < 15 and fold(label) in _TOTALS
    return is_total and len(cells) > 2 and "" in cells and all(map(_FIGURE.fullmatch, rest))


def _cells_by_name(names: Sequence[str], cells: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    named = {name: cells[index] if index < len(cells) else "" for index, name in enumerate(names) if name}
    nameless = {
        f"column {index + 1}": cell
        for index, cell in enumerate(cells)
        if cell and (index >= len(names) or not names[index]) and not (index == 0 and cell.isdigit())  # pandas' index
    }
    return named, nameless


def read_delimited(text: str, file: str, named: Collection[str]) -> Table:
    """Reads CSV or TSV, with the separator that gives the best header."""
    csv.field_size_limit(MAX_FILE_BYTES)
    hint = _EXCEL_HINT.match(text)
    # Excel counts no row for its hint, and may save a million empty rows below the last case.
    end = text.find("\n", len(text.rstrip("".join(_DELIMITERS) + "\n")))
    text = text[hint.end() if hint else 0 : end if end >= 0 else None]
    heads = {
        delimiter: list(islice(_lines(text[:1_000_000], file, delimiter, csv.QUOTE_MINIMAL), HEADER_WITHIN))
        for delimiter in (hint[1] if hint else _DELIMITERS)
    }
    headers = {delimiter: find_header(head, named) for delimiter, head in heads.items() if head}
    if not headers:
        return Table(file)
    delimiter = max(headers, key=lambda each: (header_score(headers[each][1], named), len(headers[each][1])))
    header = headers[delimiter]
    if len(header[1]) == 1:
        # A plain list of questions, whose commas are their own, unless every row has some.
        delimiter = next((each for each, head in heads.items() if _is_wide_below(header, head)), _NO_DELIMITER)
    check_separators(text, delimiter + "\n", '"[^"]*+"', file)
    try:
        lines = _all_lines(text, file, delimiter, csv.QUOTE_MINIMAL, header)
    except _QuotingError:
        # Tab-separated text is often written with no quoting at all, so that a quote is just a character.
        if delimiter not in ("\t", _NO_DELIMITER):
            raise
        lines = _all_lines(text, file, delimiter, csv.QUOTE_NONE, header)
        if any(len(cells) != len(header[1]) for number, cells in lines if number >= header[0]):
            raise
    table = Table(file)
    fill_table(table, header, lines, delimiter=delimiter)
    return table


def _is_wide_below(header: Line, head: list[Line]) -> bool:
    widths = [len(cells) for number, cells in head if number > header[0]]
    return len(widths) > 1 and min(widths) > 1


def _all_lines(text: str, file: str, delimiter: str, quoting: int, header: Line) -> list[Line]:
    lines = list(islice(_lines(text, file, delimiter, quoting, strict_after=header[0]), HEADER_WITHIN + MAX_ROWS + 1))
    check_rows(sum(number > header[0] for number, _ in lines), file)
    return lines


def _lines(text: str, file: str, delimiter: str, quoting: int, strict_after: int | None = None) -> Iterator[Line]:
    """Yields the rows that are not blank. Misplaced quotes pass in titles, but not below row `strict_after`."""
    source = _physical_lines(text)
    lenient, strict = (
        csv.reader(source, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=is_strict)  # type: ignore[arg-type]
        for is_strict in (False, True)
    )
    number = 0
    while True:
        number += 1
        try:
            cells = next(lenient if strict_after is None or number <= strict_after else strict, None)
        except csv.Error:
            fix = 'put double quotes around the whole cell, and write each one inside it as ""'
            raise _QuotingError(
                "a double quote is out of place", place=FilePlace.of(file, detail=f" row {number}"), fix=fix
            ) from None
        if cells is None:
            return
        cells = [_unprotected(cell) if cell[:1] == "=" else cell for cell in map(str.strip, cells)]
        if any(cells):
            yield number, cells


def _physical_lines(text: str) -> Iterator[str]:
    """Splits at `\\n` alone: `splitlines` also splits at U+2028, and `StringIO` holds four bytes a character."""
    start = 0
    while start < len(text):
        end = text.find("\n", start) + 1 or len(text)
        yield text[start:end]
        start = end


def _unprotected(cell: str) -> str:
    protected = _EXCEL_TEXT.fullmatch(cell)
    return protected[1] if protected else cell
