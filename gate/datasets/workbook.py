"""Reading the one sheet of an Excel workbook that holds the cases, with each cell as the sheet shows it."""

import io
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import chain, islice, repeat
from typing import Any

from gate.datasets.grids import HEADER_WITHIN, Line, check_cells, fill_table, find_header, header_score, is_filled
from gate.datasets.proposals import name_sheet
from gate.datasets.rows import Table
from gate.errors import RagateError
from gate.reading import Doubtful, fold

MAX_UNPACKED_BYTES = 150_000_000

_LAST_ROW = 1_048_576
_NAMES_THE_QUESTION = 3
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >]")
_MERGE = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})"')
_ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-Fa-f])_")
# A quoted or escaped literal, a currency such as [$€-407], or padding and colours, which show as nothing.
_DECORATION = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|[_*].|\[[^\]]*\]')
_NUMBER = re.compile(r"(?P<before>[^0#?]*)(?P<whole>[#0,]+)(?:\.(?P<fraction>[0#]+))?(?P<after>[^0#?]*)")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def read_workbook(data: bytes, file: str, named: Collection[str], sheet: str | None) -> Table:
    with _opening(data, file):
        return _read(data, file, named, sheet)


def sheet_titles(data: bytes, file: str) -> list[str]:
    with _opening(data, file):
        return [sheet.title for sheet in _open(data, values=True).worksheets if sheet.sheet_state == "visible"]


@contextmanager
def _opening(data: bytes, file: str) -> Iterator[None]:
    """Checks the workbook's size, and turns whatever reading it raises into an error for the user."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            check_unpacked(sum(member.file_size for member in archive.infolist()), file)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            yield
    except RagateError:
        raise
    except Exception as error:  # openpyxl has no error type for a damaged file
        raise RagateError("is not a whole xlsx workbook", place=file, fix="save it again as .xlsx or CSV") from error


def check_unpacked(size: int, file: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        problem = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB"
        raise RagateError(problem, place=file, fix="save it as CSV")


def _read(data: bytes, file: str, named: Collection[str], wanted: str | None) -> Table:
    sheets = _open(data, values=True).worksheets
    if wanted is None:
        candidates = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    elif not (candidates := [sheet for sheet in sheets if fold(sheet.title) == fold(wanted)]):
        raise RagateError(f'has no sheet "{wanted}"', place=file, fix=f"name one of {_titles(sheets)}")
    heads = {sheet: list(islice(_lines(sheet, file), HEADER_WITHIN)) for sheet in candidates}
    headers = {sheet: find_header(head, named) for sheet, head in heads.items() if head}
    if not headers:
        return Table(file)
    asking = [sheet for sheet, header in headers.items() if header_score(header[1], named) >= _NAMES_THE_QUESTION]
    if len(asking) > 1:
        fix = name_sheet(asking[0].title)
        raise RagateError(f"has questions in several sheets ({_titles(asking)})", place=file, fix=fix)
    sheet = asking[0] if asking else max(headers, key=lambda each: len(heads[each]))
    with sheet._get_source() as source:  # a read-only sheet tells of neither formulas nor merged cells
        xml = source.read()
    formulas = _open(data, values=False)[sheet.title] if _FORMULA.search(xml) else None
    table = Table(file if len(sheets) == 1 else f'{file} sheet "{sheet.title}"')
    fill_table(table, headers[sheet], _unmerge(_lines(sheet, file, formulas), xml, below=headers[sheet][0]))
    return table


def _open(data: bytes, *, values: bool) -> Any:
    from openpyxl import load_workbook

    return load_workbook(io.BytesIO(data), read_only=True, data_only=values, keep_links=False)


def _lines(sheet: Any, file: str, formulas: Any = None) -> Iterator[Line]:
    count = length = 0
    sources = chain(_cells(formulas), repeat(())) if formulas else repeat(())
    for number, (cells, typed_cells) in enumerate(zip(_cells(sheet), sources, strict=False), start=1):
        count += len(cells)
        check_cells(count, file)
        # One shared string may stand in any number of cells, so the text can be far larger than the archive.
        length += sum(len(cell.value) for cell in cells if isinstance(cell.value, str))
        check_unpacked(length, file)
        texts = [_text(cell) for cell in cells]
        for index, cell in enumerate(typed_cells):
            if cell.data_type == "f" and cells[index].value is None and cells[index].data_type != "str":
                fix = "open the workbook in a spreadsheet program and save it"
                texts[index] = Doubtful.of("", "is a formula that was never calculated", fix)
        if is_filled(texts):
            yield number, texts


def _cells(sheet: Any) -> Iterator[Any]:
    sheet.reset_dimensions()  # some writers state a wrong size, and openpyxl would stop there
    return islice(sheet.iter_rows(), _LAST_ROW)


def _text(cell: Any) -> str:
    if cell.value is None:
        return ""
    if cell.data_type == "e":
        return Doubtful.of(cell.value, f"holds the spreadsheet error {cell.value}", "mend or clear the cell")
    return shown(cell.value, cell.number_format or "General")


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


def _titles(sheets: list[Any]) -> str:
    return ", ".join(f'"{sheet.title}"' for sheet in sheets)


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
