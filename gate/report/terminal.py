"""Lays the view of an outcome out for a terminal, and the standings of three or more runs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from gate.records.outcomes import Outcome
from gate.records.rules import OVERALL
from gate.records.runs import Run
from gate.report import wording
from gate.report.case_terminal import STATUS_COLOURS, case_beside_main
from gate.report.cases import Cases, CaseView, Status
from gate.report.layout import labelled, paragraphs, plain, plain_table
from gate.report.standings import Figure, StandingsView
from gate.report.table import MetricRow
from gate.report.text import as_log_text
from gate.report.view import View

__all__ = ["as_log_text", "standings_summary", "summary"]

_COLOURS = {"pass": "green", "warn": "yellow", "fail": "red", "error": "red", "skipped": "blue", "note": "dim"}
_TONES = {"good": "green", "better": "green", "fair": "yellow", "poor": "red", "worse": "red", "": "", None: ""}
_FEW_CASES = 3
_MOST_CASES = 10
_MOST_NOTES = 8


def summary(outcome: Outcome) -> RenderableType:
    """Puts the details first and the verdict last, where the eye rests when a command ends."""
    view = View(outcome)
    if (run := view.run) is None:
        return paragraphs([_advice(view.what_to_do), _verdict(view)])
    is_chosen = run.subset and not run.shard  # a shard is not compared, so its cases would all seem to hold
    is_few = is_chosen and len(run.cases) <= _MOST_CASES
    cases = _chosen_cases(view.cases) if is_chosen else [[*_worst_cases(view)]]
    # The failure groups go by shares of the cases, which a few chosen ones do not show.
    advice = [*view.what_to_do, *(() if is_few else (one.text for one in view.group_advice))]
    table = [] if is_few else _table(view)
    return paragraphs([table, *cases, _errors(view), _advice(advice), _footer(view, run), _verdict(view)])


def _verdict(view: View) -> Iterable[RenderableType]:
    badge = Text(f" {view.verdict.upper()} ", f"bold reverse {_COLOURS.get(view.verdict, 'blue')}")
    lines = [(badge, plain(view.headline, "bold", 2000))]
    if view.cause:
        lines.append((Text("cause", "bold"), plain(view.cause)))
    lines += [_reason(one.level, one.text) for one in view.problems]
    if view.more_problems:
        lines.append((Text(), Text(f"{wording.count(len(view.more_problems), 'more reason')} in the report", "dim")))
    lines += [_reason("looser", text) for text in view.loosened[:_MOST_NOTES]]
    notes = [view.sensitivity, *view.notices, *view.notes, view.rescored, *(view.run.notes if view.run else ())]
    return [labelled(lines + [_reason("note", text) for text in [*filter(None, notes)][:_MOST_NOTES]])]


def _reason(level: str, text: str) -> tuple[Text, Text]:
    return Text(level, _COLOURS.get(level, "yellow")), plain(text)


def _table(view: View) -> Iterator[RenderableType]:
    """Gives the metrics that only repeat another one line in all, so that one event is not a column of failures."""
    echoes = [row for row in view.rows if row.echoes and not row.held]
    rows = [row for row in view.rows if row not in echoes]
    compared = any(row.compared for row in rows)
    shown = {
        "Metric": True,
        "Baseline": compared,
        "Now": True,
        "Change": compared,
        "95% interval": any(row.interval for row in rows),
        "Limit": any(row.limit for row in rows),
        "": any(_status(row) for row in rows),
    }
    table = plain_table()
    for title in filter(shown.get, shown):
        is_words = title in ("Metric", "Limit", "")
        table.add_column(title, justify="left" if is_words else "right", no_wrap=title != "Limit", overflow="fold")
    for row in rows:
        table.add_row(*(cell for cell, is_shown in zip(_cells(row), shown.values(), strict=True) if is_shown))
    yield table
    if any(row.result.unanswered for row in rows):
        yield Text(f"* {wording.UNANSWERED}", "dim")
    if scope := next((row.change_scope for row in rows if row.change_scope), None):
        yield Text(f"Baseline and Change are {scope}.", "dim")
    if echoes:
        told = ", ".join(f"{row.name} {row.before} → {row.after}" for row in echoes)
        yield plain(f"Moved with the same cases: {told}", "dim", None)


def _cells(row: MetricRow) -> list[Text]:
    status = _status(row)
    return [
        plain(row.name, "bold" if row.name == OVERALL else "", 22),
        Text(row.before, _TONES[wording.grade(row.result.baseline, row.metric)]),
        Text("*" * bool(row.result.unanswered) + row.after, _TONES[row.grade]),
        Text(row.change, status.style),
        Text(row.interval, "dim"),
        Text(row.limit),
        status,
    ]


def _status(row: MetricRow) -> Text:
    if row.status != "pass":
        return Text(row.status, _COLOURS[row.status])
    return Text("better", "green") if row.result.improved else Text()


def _chosen_cases(cases: Cases) -> list[list[RenderableType]]:
    """Shows the cases of a partial run: a few all in full, and of more only the worst, with a tally of the rest."""
    views = [*({view.id: view for view in cases.worst} | dict(cases)).values()]
    shown = len(views) if len(views) <= _FEW_CASES else min(len(cases.worst), _MOST_CASES)
    others: dict[Status, list[str]] = defaultdict(list)
    for view in views[shown:]:
        others[view.status].append(view.id)
    tally = [(Text(key or "also run", STATUS_COLOURS[key]), plain(wording.listed(ids))) for key, ids in others.items()]
    return [*([case_beside_main(cases, view, brief=True)] for view in views[:shown]), [labelled(tally)] * bool(tally)]


def _worst_cases(view: View) -> Iterator[RenderableType]:
    for what, cases in view.cases.listings.items() if view.verdict != "pass" else ():
        title = f"{wording.count(len(cases), 'case')} {what}"
        yield Text(title + (f"; the worst {_FEW_CASES}" if len(cases) > _FEW_CASES else ""), "bold")
        yield from map(_case, cases[:_FEW_CASES])


def _case(case: CaseView) -> RenderableType:
    texts = {
        "before": case.before,
        "now": case.after,
        "why": case.explanation,
        "scores": "" if case.explanation else ", ".join(case.scores),
    }
    lines = [(Text(label, "dim"), plain(text, length=200)) for label, text in texts.items() if text]
    title = labelled([(plain(case.id, "cyan", 32), plain(case.question or "", length=200))], indent=2)
    return Group(title, labelled(lines, indent=4))


def _errors(view: View) -> Iterator[RenderableType]:
    if errors := view.errors[:_FEW_CASES]:
        yield Text("Errors", "bold")
        lines = [
            (Text(wording.count(len(ids), "case"), "red"), plain(f"{text} (first: {ids[0]})")) for text, ids in errors
        ]
        yield labelled(lines, indent=2)


def _advice(texts: list[str]) -> Iterator[RenderableType]:
    if texts:
        yield Text("Advice", "bold")
        yield labelled([(Text("-"), plain(text)) for text in texts], indent=2)


def _footer(view: View, run: Run) -> Iterator[RenderableType]:
    facts = {
        "run": f"{wording.size(run, view.decision.trials)} in {wording.duration(run.seconds)}",
        "judge": f"{run.judge.label}, cost: {wording.cost(run)}; {wording.usage(run)}",
    }
    if view.baseline:
        origin = [wording.commit(view.baseline.run), wording.baseline_origin(view.outcome)]
        facts["baseline"] = ", ".join(filter(None, origin))
    yield labelled([(Text(label, "dim"), plain(text, "dim")) for label, text in facts.items()])


def standings_summary(view: StandingsView) -> RenderableType:
    """Puts the table first and the conclusion last."""
    first, *others = view.conclusion
    badge = Text(" TIE ", "bold reverse yellow") if view.best is None else Text(" BEST ", "bold reverse green")
    lines = [(badge, plain(first, "bold")), *((Text(), plain(text)) for text in others)]
    lines += [(Text("note", "dim"), plain(text)) for text in view.caveats]
    table = _runs_table(["Metric"], view.names)
    table.caption = Text("In brackets: the change from the first run. Under it: its 95% interval.", "dim")
    table.caption_justify = "left"
    for rows in (view.scores, view.expenses):
        for name, figures in rows.items():
            table.add_row(plain(name, "bold" if name == OVERALL else "", 22), *map(_figure, figures))
        table.add_section()
    return paragraphs([[table], _differing(view), [labelled(lines)]])


def _runs_table(titles: list[str], names: list[str]) -> Table:
    table = plain_table()
    for title in titles:
        table.add_column(title, no_wrap=True)
    for name in names:
        table.add_column(plain(name), justify="right", overflow="fold")
    return table


def _figure(figure: Figure) -> Text:
    text = Text(f"{figure.value} ({figure.change})" if figure.change else figure.value, _TONES[figure.tone])
    return Text("\n").join([text, Text(figure.interval, "dim")]) if figure.interval else text


def _differing(view: StandingsView) -> Iterator[RenderableType]:
    if differing := view.differing:
        title = f"The runs differ on {wording.count(len(differing), 'case')}"
        yield Text(title + (f"; the first {_MOST_CASES}" if len(differing) > _MOST_CASES else ""), "bold")
        table = _runs_table(["Case", "Metric"], view.names)
        for case in differing[:_MOST_CASES]:
            if any(case.broken_rules):
                name, cells = "hard rule", [Text("broken", "red") if one else Text("kept") for one in case.broken_rules]
            else:
                name, values = next(iter(case.scores.items()))
                cells = [Text(wording.score(value)) for value in values]
            table.add_row(plain(case.id, "cyan", 32), plain(name, length=22), *cells)
        yield table
