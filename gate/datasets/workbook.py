"""The binary formats: the sheet of an Excel workbook that holds the cases, with each cell as it shows, and Parquet."""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import chain, islice, repeat
from typing import Any

from gate.datasets.choices import ChoiceError, listed
from gate.datasets.rows import FileRow, Table, check_values
from gate.datasets.sheets import (
    HEADER_WITHIN,
    NAMES_THE_QUESTION,
    Line,
    fill_table,
    find_header,
    header_score,
    is_asked,
)
from gate.errors import RagateError
from gate.reading import Doubtful, Plain, check_rows, clean, fold

MAX_UNPACKED_BYTES = 150_000_000

_LAST_ROW = 1_048_576
_PANDAS_INDEX = "__index_level_"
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
            _check_archive(archive, file)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions, which are not read
            yield
    except RagateError:
        raise
    except Exception as error:  # openpyxl has no error type for a damaged file
        raise RagateError("is not a whole xlsx workbook", place=file, fix="save it again as .xlsx or CSV") from error


def _check_archive(archive: zipfile.ZipFile, file: str) -> None:
    """Applies the limits to the sheets' XML, since openpyxl would take minutes to reach them."""
    _check_unpacked(sum(member.file_size for member in archive.infolist()), file)
    for xml in (archive.read(name) for name in archive.namelist() if "/worksheets/" in name):
        check_values(xml.count(b"<c "), file)
        rows = xml.split(b"</row>", _LAST_ROW)
        check_rows(sum(b"</v>" in row or b"</is>" in row for row in rows) - 1, file)


def _check_unpacked(size: int, file: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        problem = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB"
        raise RagateError(problem, place=file, fix="save it as CSV")


def _read(data: bytes, file: str, named: Collection[str], wanted: str | None) -> Table:
    sheets = _open(data, values=True).worksheets
    candidates = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
    if wanted is not None and not (candidates := [sheet for sheet in sheets if fold(sheet.title) == fold(wanted)]):
        titles = [sheet.title for sheet in sheets]
        raise ChoiceError(f'has no sheet "{wanted}", but {listed(titles)}', file, "sheet", titles)
    heads = {sheet: head for sheet in candidates if (head := list(islice(_lines(sheet, file), HEADER_WITHIN)))}
    headers = {sheet: find_header(head, named) for sheet, head in heads.items()}
    if not headers:
        return Table(file)
    by_name = [sheet for sheet, header in headers.items() if header_score(header[1], named) >= NAMES_THE_QUESTION]
    by_cells = [sheet for sheet, head in heads.items() if any(is_asked(cell) for _, cells in head for cell in cells)]
    sheet, *others = by_name or by_cells or heads
    if others:
        titles = [each.title for each in (sheet, *others)]
        raise ChoiceError(f"has several sheets that could hold the cases ({listed(titles)})", file, "sheet", titles)
    with sheet._get_source() as source:  # a read-only sheet tells of neither formulas nor merged cells
        xml = source.read()
    formulas = _open(data, values=False)[sheet.title] if _FORMULA.search(xml) else None
    table = Table(file if len(sheets) == 1 else f'{file} sheet "{sheet.title}"', sheet=sheet.title)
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
        check_values(count, file)
        # One shared string may stand in any number of cells, so the text can be far larger than the archive.
        length += sum(len(cell.value) for cell in cells if isinstance(cell.value, str))
        _check_unpacked(length, file)
        texts = [_text(cell) for cell in cells]
        for index, cell in enumerate(typed_cells):
            if cell.data_type == "f" and cells[index].value is None and cells[index].data_type != "str":
                fix = "open the workbook in a spreadsheet program and save it"
                texts[index] = Doubtful.of("", "is a formula that was never calculated", fix)
        if any(text or isinstance(text, Doubtful) for text in texts):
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


def read_parquet(data: bytes, file: str) -> Table:
    try:
        import pyarrow
        from pyarrow.parquet import ParquetFile
    except ImportError:
        fix = "run `pip install pyarrow`, which is ragate's `parquet` extra, or save the file as JSONL"
        raise RagateError("is a Parquet file, and pyarrow is not installed", place=file, fix=fix) from None
    try:
        source = ParquetFile(io.BytesIO(data))
        about = source.metadata
        check_rows(about.num_rows, file)
        check_values(sum(_leaf_counts(about)), file)
        _check_unpacked(sum(about.row_group(index).total_byte_size for index in range(about.num_row_groups)), file)
        records = source.read().to_pylist(maps_as_pydicts="lossy")
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise RagateError("is not a whole Parquet file", place=file, fix="export it again") from error
    table = Table(file)
    for number, record in enumerate(records, start=1):
        cells = {name: value for name, value in record.items() if not name.startswith(_PANDAS_INDEX)}
        table.add(FileRow(_parquet_cell(cells), file, f"row {number}", "json"))
    return table


def _leaf_counts(about: Any) -> Iterator[int]:
    groups = map(about.row_group, range(about.num_row_groups))
    return (group.column(index).num_values for group in groups for index in range(group.num_columns))


def _parquet_cell(value: Any) -> Any:
    """Converts a value to what the same value in JSON is read as. Bytes, such as an image, are no value."""
    if isinstance(value, dict):
        return {clean(str(key)): _parquet_cell(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_parquet_cell(item) for item in value]
    if value is None or isinstance(value, str | bool):
        return value
    if isinstance(value, int | float | Decimal):
        return Plain(value) if math.isfinite(value) else None
    if isinstance(value, date | time):
        return shown(value, "General")
    return None if isinstance(value, bytes) else str(value)
