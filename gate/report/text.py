"""Keeps untrusted text as text: in a terminal, a CI runner's log and a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

# Controls, lone surrogates, non-characters, and the overrides that make text read in another order than it has.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\u202a-\u202e\u2066-\u2069]")
_TERMINAL_STYLE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")

Cell = str | int | float | bool | None

# A spreadsheet runs a cell that opens with one of these, even after white space, and some take the full-width forms.
# Apostrophes count as an opening too, so that `unguarded` can undo exactly what `guarded` did.
_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]|'*\t")


def printable(text: str) -> str:
    """Keeps tabs and line ends, removes colour codes, and turns any other control character into U+FFFD."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub("\ufffd", re.sub("\r\n?", "\n", _TERMINAL_STYLE.sub("", text)))


def one_line(text: str, length: int | None = None) -> str:
    """Makes the text one printable line with single spaces, and cuts it with an ellipsis if it is over `length`."""
    line = printable(" ".join(text.split())).strip()
    return line if length is None else shortened(line, length)


def shortened(text: str, length: int) -> str:
    """Cuts a text that is over `length`, and ends it with an ellipsis."""
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def as_log_text(text: str) -> str:
    """Rewrites the text so that neither a terminal nor a GitHub runner acts on it. It keeps its lines."""
    # The runner's comparison can skip invisible characters, so they must not hide a command from us.
    visible = text if text.isprintable() else "".join(c for c in printable(text) if unicodedata.category(c) != "Cf")
    return "\n".join(map(_without_commands, visible.splitlines()))


def _without_commands(line: str) -> str:
    """Breaks up the runner's commands.

    The runner obeys `##[name]` anywhere, and `::name::` at the start of a line, where wrapping can put any word.
    """
    if line.lstrip().startswith("::") or line.count("::") > 1:
        line = re.sub(":(?=:)", ": ", line)
    return line.replace("##[", "## [")


def render_sheet(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> str:
    """Returns the text of a CSV file.

    Write it as `utf-8-sig`, without translating line ends: Excel reads UTF-8 only after a byte-order mark.
    """
    sheet = io.StringIO()
    # Quoted text stays one cell in a locale that splits at semicolons, so no formula can start in its middle.
    writer = csv.writer(sheet, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([guarded(cell) if isinstance(cell, str) else cell for cell in row] for row in (header, *rows))
    return sheet.getvalue()


def guarded(text: str) -> str:
    """Puts an apostrophe before a text that a spreadsheet would take for a formula."""
    text = printable(text)
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """Removes the apostrophe that `guarded` added."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
