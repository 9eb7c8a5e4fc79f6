"""The pieces that every report for a terminal is made of. Only `Text` reaches rich, so nothing is read as markup."""

from collections.abc import Iterable

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from gate.report import wording
from gate.report.text import as_log_text, one_line

Line = tuple[Text, Text]
"""A label, and the text that stands beside it."""


def safe(text: str, length: int | None = 600) -> str:
    """Makes one line of a text, on which neither a terminal nor a runner acts."""
    return as_log_text(one_line(wording.without_digests(text), length))


def plain(text: str, style: str = "", length: int | None = 600) -> Text:
    return Text(safe(text, length), style)


def in_lines(text: str, style: str = "") -> Text:
    """Keeps the text's lines and their indents, as a list or a piece of code needs."""
    return Text(as_log_text(wording.without_digests(text)).expandtabs(4), style)


def plain_table() -> Table:
    return Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))


def labelled(lines: Iterable[Line], indent: int = 0) -> RenderableType:
    """Lays texts out so that a long one wraps beside its label, and not under it."""
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in lines:
        grid.add_row(label, text)
    return Padding.indent(grid, indent)


def paragraphs(parts: Iterable[Iterable[RenderableType]]) -> RenderableType:
    """Puts a blank line before each part that is not empty."""
    groups = [Group(*lines) for part in parts if (lines := list(part))]
    return Group(*(piece for group in groups for piece in (Text(), group)))
