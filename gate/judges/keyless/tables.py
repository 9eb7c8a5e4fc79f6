"""Puts the rows of a table into words, which is all that the entailment model can read."""

import csv
import re
from collections.abc import Sequence
from itertools import groupby, zip_longest

_HEADER = re.compile(r"^(.*\|.*)\n[ \t]*\|?[ :]*-+[ :]*\|[ :|-]*\r?$", re.M)
_HTML_TABLE = re.compile(r"<table\b.*?(?:</table>|\Z)", re.I | re.S)
_ONE_LINE = re.compile(r"\| \|(?: ?:?-{2,}:? ?\|)+ \|")
_FEWEST_ROWS = 3  # with the header
_LONGEST_CELL = 6  # words; lines of prose have commas too
_TICKS = dict.fromkeys(("yes", "✓", "✔", "✅"), "has") | dict.fromkeys(("no", "✗", "✘", "❌"), "has no")


def row_in_words(header: str, row: str) -> str:
    """Writes a Markdown row as "Cabin Puffin: Fare is £60, has no Shower."."""
    columns, cells = ([cell.strip() for cell in line.strip("|").split("|")] for line in (header, row))
    (title, name), *rest = zip_longest(columns, cells, fillvalue="")
    said = (
        f"{tick} {column}" if (tick := _TICKS.get(cell.casefold().removesuffix("\ufe0f"))) else f"{column} is {cell}"
        for column, cell in rest
        if cell
    )
    return f"{title} {name}: {', '.join(said)}.".strip()


def header_lines(text: str) -> list[str]:
    return _HEADER.findall(text) if "|" in text else []


def as_markdown(text: str) -> str:
    """Rewrites the tables of a text in Markdown, however a loader left them: HTML, tabs, commas, or on one line."""
    text = _HTML_TABLE.sub(lambda table: f"\n{_markdown(_html_rows(table[0])) or table[0]}\n", text)
    lines = [line.replace("| |", "|\n|") if _ONE_LINE.search(line) else line for line in text.split("\n")]
    parts = []
    for (mark, _), run in groupby(lines, _shape):
        block = list(run)
        is_table = mark and len(block) >= _FEWEST_ROWS
        parts += [_markdown(list(csv.reader(block, delimiter=mark)))] if is_table else block
    return "\n".join(parts)


def _shape(line: str) -> tuple[str, int]:
    """Returns the mark between a line's cells and their number, or no mark for a line that is no row."""
    line = line.removesuffix("\r")
    mark = "\t" if "\t" in line.strip() else "," if re.search(r",(?!\d{3}\b)\S", line) and ", " not in line else ""
    if not mark or "|" in line or "\r" in line or len(line) > csv.field_size_limit() or line.count('"') % 2:
        return "", 0
    (cells,) = csv.reader([line], delimiter=mark)
    return (mark, len(cells)) if all(len(cell.split()) <= _LONGEST_CELL for cell in cells) else ("", 0)


def _html_rows(table: str) -> list[list[str]]:
    rows = (re.split(r"(?i)<t[dh]\b[^<>]*>", row)[1:] for row in re.split(r"(?i)<tr\b", table)[1:])
    return [[" ".join(re.sub(r"<[^<>]*>", " ", cell).split()) for cell in row] for row in rows if row]


def _markdown(rows: Sequence[Sequence[str]]) -> str:
    ruled = [rows[0], ["---"] * len(rows[0]), *rows[1:]] if rows else []
    return "\n".join(f"| {' | '.join(row)} |" for row in ruled)
