"""Lays the standings of three or more runs out for a terminal."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from gate.records.outcomes import Standings
from gate.records.rules import OVERALL
from gate.report import wording
from gate.report.layout import labelled, paragraphs, plain
from gate.report.standings import Figure, caveats, conclusion, expense_rows, score_rows

_CASES = 10
_TONES = {"better": "green", "worse": "red", "": ""}


def standings_summary(standings: Standings, names: Sequence[str]) -> RenderableType:
    """Puts the table first and the conclusion last."""
    first, *others = conclusion(standings, names)
    badge = Text(" TIE ", "bold reverse yellow") if standings.best is None else Text(" BEST ", "bold reverse green")
    lines = [(badge, plain(first, "bold")), *((Text(), plain(text)) for text in others)]
    lines += [(Text("note", "dim"), plain(text)) for text in caveats(standings, names)]
    return paragraphs([[_scores(standings, names)], _differing(standings, names), [labelled(lines)]])


def _table(titles: Sequence[str], names: Sequence[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for title in titles:
        table.add_column(title, no_wrap=True)
    for name in names:
        table.add_column(plain(name), justify="right", overflow="fold")
    return table


def _scores(standings: Standings, names: Sequence[str]) -> Table:
    table = _table(["Metric"], names)
    table.caption = Text("In brackets: the change from the first run. Under it: its 95% interval.", "dim")
    table.caption_justify = "left"
    for rows in (score_rows(standings), expense_rows(standings)):
        for row in rows:
            table.add_row(plain(row.name, "bold" if row.name == OVERALL else "", 22), *map(_cell, row.figures))
        table.add_section()
    return table


def _cell(figure: Figure) -> Text:
    text = Text(f"{figure.value} ({figure.change})" if figure.change else figure.value, _TONES[figure.tone])
    return Text("\n").join([text, Text(figure.interval, "dim")]) if figure.interval else text


def _differing(standings: Standings, names: Sequence[str]) -> Iterator[RenderableType]:
    if differing := standings.differing:
        title = f"The runs differ on {wording.count(len(differing), 'case')}"
        yield Text(title + (f"; the widest {_CASES}" if len(differing) > _CASES else ""), "bold")
        table = _table(["Case", "Metric"], names)
        for case in differing[:_CASES]:
            metric, values = next(iter(case.scores.items()))
            table.add_row(plain(case.id, "cyan", 32), plain(metric, length=22), *map(wording.score, values))
        yield table
