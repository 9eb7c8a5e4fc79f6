"""Reads CSV, TSV and xlsx: finds the header of a grid of cells, and lines the rows up with it."""

import csv
import io
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import islice
from typing import Any

from gate.datasets.choices import ChoiceError, listed
from gate.datasets.roles import role_of
from gate.datasets.rows import (
    NAN,
    FileRow,
    SheetNan,
    Table,
    check_columns,
    check_separators,
    check_values,
    is_question,
    place_of,
)
from gate.errors import RagateError
from gate.reading import MAX_FILE_BYTES, MAX_ROWS, Doubtful, check_rows, clean, fold

MAX_UNPACKED_BYTES = 150_000_000
Line = tuple[int, Sequence[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

_HEADER_WITHIN = 50
"""The header is looked for in this many rows that are not blank."""
_NAMES_THE_QUESTION = 3
"""The lowest score of a header that has a column for the question."""
_PANDAS_NAMELESS = re.compile(r"Unnamed: \d+")
_MARKDOWN_RULE = re.compile(r":?-{3,}:?")
_TOTALS = {"total", "totals", "grandtotal", "sum", "average", "mean"}
_FIGURE = re.compile(r"[\d.,% -]*")
_PREFIX = re.compile(r"^(?:inputs?|outputs?|vars)[._]", re.I)

_DELIMITERS = {",": "a comma", ";": "a semicolon", "\t": "a tab", "|": "a |"}
_NO_DELIMITER = "\x1f"
_EXCEL_HINT = re.compile(r'"?sep=([,;:\t|~^])"?\n', re.I)
_EXCEL_TEXT = re.compile(r'\A="([^"]*)"\Z')  # how exports keep Excel from turning 007 into 7
_PHYSICAL_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # `splitlines` also splits at U+2028

_LAST_ROW = 1_048_576
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_UNCALCULATED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^>]*>(?:[^<]*</f>)?(?:<v ?/>|<v></v>)?</c>')
_ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-Fa-f])_")
# A quoted or escaped literal, a currency such as [$€-407], or padding and colours, which show as nothing.
_DECORATION = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]')
_NUMBER = re.compile(r"(?P<before>[^0#?]*)(?P<whole>[#0,]+)(?:\.(?P<fraction>[0#]+))?(?P<after>[^0#?]*)")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def is_asked(cell: str) -> bool:
    """Tells a case's question from a heading such as "Critical?"."""
    return is_question(cell) and (" " in cell or not cell.isascii())


def _header_score(cells: Sequence[str], named: Collection[str]) -> int:
    """Scores how much a row looks like a header. `named` holds the folded names in the spec's `columns`."""
    names = [cell for cell in cells[:200] if 0 < len(cell) < 100 and (fold(cell) in named or not is_asked(cell))]
    roles = ["question" if fold(name) in named else role_of(name) or role_of(_PREFIX.sub("", name)) for name in names]
    known = sum(role is not None for role in roles)
    return _NAMES_THE_QUESTION + (len(names) > 1) + (known > 1) if "question" in roles else min(known, 2)


def _find_header(head: Sequence[Line], named: Collection[str]) -> Line:
    """Returns the row most like a header. With no known name anywhere, that is the last before the first question."""
    asked = next((index for index, (_, cells) in enumerate(head) if any(map(is_asked, cells))), None)
    best = max(head, key=lambda line: _header_score(line[1], named))
    score = _header_score(best[1], named)
    if score >= _NAMES_THE_QUESTION or (score and (asked is None or best in head[: asked + 1])):
        return best
    above = head[:asked] or head[:1]
    width = max(sum(map(bool, cells)) for _, cells in above)
    return next((line for line in above if sum(map(bool, line[1])) == width > 1), above[0])


def _fill_table(table: Table, header: Line, lines: Iterable[Line]) -> Table:
    """Adds the rows under the header. Only delimited text can have too many or too few cells in a row."""
    table.header, names, is_text = tuple(header[1]), _column_names(table.file, header), table.delimiter is not None
    noted: defaultdict[str, list[int]] = defaultdict(list)
    for number, cells in lines:
        is_comment = is_text and len(cells) == 1 < len(names) and cells[0].startswith("#")
        if number < header[0] and sum(map(bool, cells)) > 1:
            noted["stands above the header, and is not read"].append(number)
        if number <= header[0] or is_comment or cells == header[1] or _is_filler(cells, names):
            continue
        if _is_totals(cells):
            noted["holds totals, and is not read"].append(number)
            continue
        if table.delimiter and any(cells[len(names) :]):
            problem = f"has {len(cells)} cells, but the header has {len(names)}"
            fix = f"put double quotes around a text that holds {_DELIMITERS.get(table.delimiter, table.delimiter)}"
            raise RagateError(problem, place=place_of(table.file, f"row {number}"), fix=fix)
        if is_text and any(header[1][len(cells) :]):
            noted["has fewer cells than the header; the rest count as empty"].append(number)
        check_values(len(table.rows) * len(names), table.file)
        row = FileRow(_cells_by_name(names, cells), table.file, f"row {number}", "table")
        if len(row) > len(names) - names.count(""):
            noted["has a cell in a column with no name, which is kept as metadata"].append(number)
        table.add(row)
    for remark, numbers in noted.items():
        table.note(f"row {numbers[0]}{f' (and {len(numbers) - 1:,} more)' if numbers[1:] else ''} {remark}.")
    return table


def _column_names(file: str, header: Line) -> list[str]:
    """Returns each column's name, which is empty where the header has none."""
    names = ["" if _PANDAS_NAMELESS.fullmatch(cell) else clean(cell) for cell in header[1]]
    check_columns(sum(map(bool, names)), file)
    seen: dict[str, int] = {}
    for index, name in enumerate(names):
        if name in seen and role_of(name):
            problem = f'columns {seen[name] + 1} and {index + 1} are both named "{name}"'
            raise RagateError(problem, place=place_of(file, f"row {header[0]}"), fix="rename or delete one")
        if name and seen.setdefault(name, index) != index:
            names[index] = f"{name} (column {index + 1})"
    return names


def _is_filler(cells: Sequence[str], names: Sequence[str]) -> bool:
    """Tells the rule of a Markdown table, and a row that was numbered in advance and never filled in."""
    is_numbered = cells[0].isdigit() and len(cells) > 1 and not any(cells[1:]) and role_of(names[0]) != "question"
    return is_numbered or (any(cells) and all(_MARKDOWN_RULE.fullmatch(cell) for cell in cells if cell))


def _is_totals(cells: Sequence[str]) -> bool:
    label, *rest = [cell for cell in cells if cell] or [""]
    is_total = len(label) < 15 and fold(label) in _TOTALS
    return is_total and len(cells) > 2 and "" in cells and all(map(_FIGURE.fullmatch, rest))


def _cells_by_name(names: Sequence[str], cells: Sequence[str]) -> dict[str, str]:
    named = dict.fromkeys(filter(None, names), "")
    for index, cell in enumerate(cells):
        name = names[index] if index < len(names) else ""
        if name or (cell and not (index == 0 and cell.isdigit())):  # pandas' index has no name
            named[name or f"column {index + 1}"] = SheetNan(cell) if cell in NAN else cell
    return named


def read_delimited(text: str, file: str, named: Collection[str]) -> Table:
    """Reads CSV or TSV, with the separator that gives the best header."""
    csv.field_size_limit(MAX_FILE_BYTES)
    hint = _EXCEL_HINT.match(text)
    # Excel counts no row for its hint, and may save a million empty rows below the last case.
    end = text.find("\n", len(text.rstrip("".join(_DELIMITERS) + "\n")))
    text = text[hint.end() if hint else 0 : end if end >= 0 else None]
    heads = {
        delimiter: list(islice(_text_lines(text[:1_000_000], file, delimiter), _HEADER_WITHIN))
        for delimiter in (hint[1] if hint else _DELIMITERS)
    }
    headers = {delimiter: _find_header(head, named) for delimiter, head in heads.items() if head}
    if not headers:
        return Table(file)
    delimiter = max(headers, key=lambda each: (_header_score(headers[each][1], named), len(headers[each][1])))
    header = headers[delimiter]
    if len(header[1]) == 1:
        # A plain list of questions, whose commas are their own, unless every row has some.
        delimiter = next((each for each, head in heads.items() if _is_wide_below(header, head)), _NO_DELIMITER)
    check_separators(text, delimiter + "\n", '"[^"]*+"', file)
    most = _HEADER_WITHIN + MAX_ROWS + 1
    try:
        lines = list(islice(_text_lines(text, file, delimiter, strict_after=header[0]), most))
    except RagateError:
        # Tab-separated text is often written with no quoting at all, so that a quote is just a character.
        lines = list(islice(_text_lines(text, file, delimiter, has_quotes=False), most))
        is_aligned = all(len(cells) == len(header[1]) for number, cells in lines if number >= header[0])
        if delimiter not in ("\t", _NO_DELIMITER) or not is_aligned:
            raise
    check_rows(sum(number > header[0] for number, _ in lines), file)
    return _fill_table(Table(file, delimiter=delimiter), header, lines)


def _is_wide_below(header: Line, head: list[Line]) -> bool:
    widths = [len(cells) for number, cells in head if number > header[0]]
    return len(widths) > 1 and min(widths) > 1


def _text_lines(
    text: str, file: str, delimiter: str, *, has_quotes: bool = True, strict_after: int = MAX_FILE_BYTES
) -> Iterator[Line]:
    """Yields the rows that are not blank. Misplaced quotes pass in titles, but not below row `strict_after`."""
    source = (line[0] for line in _PHYSICAL_LINE.finditer(text))
    quote = '"' if has_quotes else None
    lenient, strict = (
        csv.reader(source, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=is_strict)
        for is_strict in (False, True)
    )
    number = 1
    try:
        while (cells := next(strict if number > strict_after else lenient, None)) is not None:
            cells = [_EXCEL_TEXT.sub(r"\1", cell) if cell[:1] == "=" else cell for cell in map(str.strip, cells)]
            if any(cells):
                yield number, cells
            number += 1
    except csv.Error:
        fix = 'put double quotes around the whole cell, and write each one inside it as ""'
        raise RagateError("a double quote is out of place", place=place_of(file, f"row {number}"), fix=fix) from None


def is_workbook(data: bytes) -> bool:
    return data.startswith(b"PK\x03\x04")


def read_workbook(data: bytes, file: str, named: Collection[str], wanted: str | None) -> Table:
    """Reads the sheet that is `wanted`, or else the only visible one that has questions."""
    with _worksheets(data, file) as sheets:
        candidates = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        if wanted is not None and not (candidates := [sheet for sheet in sheets if fold(sheet.title) == fold(wanted)]):
            titles = [sheet.title for sheet in sheets]
            raise ChoiceError(f'has no sheet "{wanted}", but {listed(titles)}', file, "sheet", titles)
        heads = {each: head for each in candidates if (head := list(islice(_sheet_lines(each, file), _HEADER_WITHIN)))}
        if not heads:
            return Table(file)
        headers = {each: _find_header(head, named) for each, head in heads.items()}
        by_name = [each for each in heads if _header_score(headers[each][1], named) >= _NAMES_THE_QUESTION]
        by_cells = [each for each in heads if any(is_asked(cell) for _, cells in heads[each] for cell in cells)]
        sheet, *others = by_name or by_cells or heads
        if others:
            titles = [each.title for each in (sheet, *others)]
            raise ChoiceError(f"has several sheets that could hold the cases ({listed(titles)})", file, "sheet", titles)
        with sheet._get_source() as source:  # a read-only sheet tells of neither formulas nor merged cells
            xml = source.read()
        table = Table(file if len(sheets) == 1 else f'{file} sheet "{sheet.title}"', sheet=sheet.title)
        lines = _sheet_lines(sheet, file, {place.decode() for place in _UNCALCULATED.findall(xml)})
        return _fill_table(table, headers[sheet], _unmerge(lines, xml, below=headers[sheet][0]))


def sheet_titles(data: bytes, file: str) -> list[str]:
    with _worksheets(data, file) as sheets:
        return [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]


@contextmanager
def _worksheets(data: bytes, file: str) -> Iterator[list[Any]]:
    """Opens a workbook. The limits are applied to its XML first, since openpyxl would take minutes to reach them."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()), file)
            for xml in (archive.read(name) for name in archive.namelist() if "/worksheets/" in name):
                check_values(xml.count(b"<c "), file)
                check_rows(sum(b"</v>" in row or b"</is>" in row for row in xml.split(b"</row>", _LAST_ROW)) - 1, file)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            yield load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False).worksheets
    except RagateError:
        raise
    except Exception as error:  # openpyxl has no error type for a damaged file
        raise RagateError("is not a whole xlsx workbook", place=file, fix="save it again as .xlsx or CSV") from error


def check_unpacked(size: int, file: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        problem = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB"
        raise RagateError(problem, place=file, fix="save it as CSV")


def _sheet_lines(sheet: Any, file: str, uncalculated: Collection[str] = ()) -> Iterator[Line]:
    sheet.reset_dimensions()  # some writers state a wrong size, and openpyxl would stop there
    count = length = 0
    for number, cells in enumerate(islice(sheet.iter_rows(), _LAST_ROW), start=1):
        count += len(cells)
        check_values(count, file)
        # One shared string may stand in any number of cells, so the text can be far larger than the archive.
        length += sum(len(cell.value) for cell in cells if isinstance(cell.value, str))
        check_unpacked(length, file)
        texts = [_cell_text(cell, uncalculated) for cell in cells]
        if any(text or isinstance(text, Doubtful) for text in texts):
            yield number, texts


def _cell_text(cell: Any, uncalculated: Collection[str]) -> str:
    if uncalculated and getattr(cell, "coordinate", None) in uncalculated:
        fix = "open the workbook in a spreadsheet program and save it"
        return Doubtful.of("", "is a formula that was never calculated", fix)
    if cell.data_type == "e":
        return Doubtful.of(cell.value, f"holds the spreadsheet error {cell.value}", "mend or clear the cell")
    return "" if cell.value is None else shown(cell.value, cell.number_format or "General")


def _unmerge(lines: Iterator[Line], xml: bytes, *, below: int) -> Iterator[Line]:
    """Gives a cell that is merged down over several rows to each of them."""
    from openpyxl.utils import range_boundaries

    starts: dict[int, list[tuple[int, int]]] = {}
    for merged in _MERGE.findall(xml):
        left, top, _, bottom = (edge or 0 for edge in range_boundaries(merged.decode()))
        if below < top < bottom:
            starts.setdefault(top, []).append((left - 1, bottom))
    spans: dict[int, tuple[str, int]] = {}
    for number, cells in lines:
        spans |= {index: (cells[index], last) for index, last in starts.get(number, ()) if index < len(cells)}
        spans = {index: span for index, span in spans.items() if span[1] >= number}
        padded = [*cells, *[""] * (max(spans, default=0) + 1 - len(cells))]
        yield number, [spans[index][0] if index in spans else cell for index, cell in enumerate(padded)]


def shown(value: object, number_format: str) -> str:
    """Writes a number as its format shows it, and a date in ISO 8601, since its look depends on who opens it."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format)
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else f"{value.date()} {_clock(value.time())}"
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, time):
        return _clock(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return _ESCAPED_CHARACTER.sub(lambda code: chr(int(code[1], 16)), str(value)).replace("\r\n", "\n").strip()


def _clock(value: time) -> str:
    return value.isoformat("seconds" if value.second else "minutes")


def _number(value: float, number_format: str) -> str:
    number = Decimal(value if isinstance(value, int) else f"{value:.15g}")  # a spreadsheet keeps 15 digits
    pattern = _DECORATION.sub(lambda part: part[1] or part[2] or part[3] or "", number_format.split(";")[0])
    parts = _NUMBER.fullmatch(pattern)
    if parts is None or parts["whole"].endswith(","):
        return f"{number:f}"
    if "%" in _DECORATION.sub("", number_format):
        number *= 100
    places = parts["fraction"] or ""
    rounded = abs(number).quantize(Decimal(1).scaleb(-len(places)), context=_ROUNDING)
    whole, _, fraction = format(rounded, ",f" if "," in parts["whole"] else "f").partition(".")
    fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
    digits = whole.zfill(parts["whole"].count("0")) + (f".{fraction}" if fraction else "")
    return f"{'-' if number < 0 else ''}{parts['before']}{digits}{parts['after']}".strip()
