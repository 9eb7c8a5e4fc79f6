"""Lays the view of an outcome out as report.html, and the standings of three or more runs as compare.html."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from gate.records.outcomes import Outcome
from gate.records.rules import ANSWERED
from gate.records.runs import RunSummary
from gate.report.history import POSTED, Trend
from gate.report.html.cases import case_data
from gate.report.html.page import moment, page_chunks, render_page, shown
from gate.report.standings import StandingsView
from gate.report.table import MetricRow
from gate.report.view import View

_SMALLEST_REACH = 0.1  # a tiny change must not fill the line
_HALF_WIDTH = 46


class Plot(NamedTuple):
    """Where a change and its interval fall on a card's line, in per cent of its width. No change is at 50."""

    low: float
    change: float
    high: float


def render_html(outcome: Outcome, *, served: bool = False, offered_judge: str | None = None) -> str:
    return "".join(html_chunks(outcome, served=served, offered_judge=offered_judge))


def html_chunks(outcome: Outcome, *, served: bool = False, offered_judge: str | None = None) -> Iterator[str]:
    """Yields the pieces of one file that needs no network. A `served` report is a page of `ragate serve`.

    `offered_judge` names the model that the server offers to judge the baseline's answers again with.
    """
    view = View(outcome)
    run, baseline = view.run, view.baseline
    # With a labelled run named as the baseline, someone is comparing experiments, and there is no main.
    is_experiment = baseline is not None and baseline.relation == "given" and bool(baseline.run.label)
    main = None if served or is_experiment else shown(view.main)
    sides = (main, "This PR") if main else ("Baseline", "This run")
    names = {baseline.run.id: sides[0]} if baseline and not (baseline.run.label or baseline.run.commit) else {}
    trend = trend_data(view.trend, names | {run.id: "this run"}) if run else None
    context = {
        "view": view,
        "decision": view.decision,
        "run": run,
        "baseline": baseline,
        "main": main,
        "plots": plots(view.rows),
        "is_posted": view.name == POSTED,
        "offered_judge": offered_judge,
        "has_trend": trend is not None,
    }
    data = {"sides": sides, "served": served, "trend": trend, "table": case_data(view) if run else None}
    return page_chunks("report", context, data, served=served)


def render_standings(view: StandingsView) -> str:
    return render_page("compare", {"view": view}, {}, served=False)


def plots(rows: Sequence[MetricRow]) -> dict[str, Plot]:
    """Places each change. Scores from 0 to 1 share one scale, so that their changes can be compared by eye."""
    spans = {
        row.name: (row.result.interval or (delta, delta), delta)
        for row in rows
        if (delta := row.result.delta) is not None
    }
    reach = {name: max(_SMALLEST_REACH, *map(abs, (delta, *ends))) for name, (ends, delta) in spans.items()}
    graded = [row.name for row in rows if row.grade and row.name in spans]
    reach |= dict.fromkeys(graded, max(map(reach.__getitem__, graded), default=0.0))
    return {
        name: Plot(*(round(50 + _HALF_WIDTH * (value / reach[name]), 1) for value in (low, delta, high)))
        for name, ((low, high), delta) in spans.items()
    }


def trend_data(runs: Sequence[RunSummary], names: Mapping[str, str] | None = None) -> dict[str, object] | None:
    """Returns the chart of `runs`, which are oldest first. `names` gives, by id, what the page calls some of them."""
    trend = Trend(runs)
    if not trend:
        return None
    points = [
        {
            "name": shown((names or {}).get(run.id) or run.label or (run.commit.sha if run.commit else run.id)[:7]),
            "time": moment(run.created_at),
            "failed": run.verdict == "fail",
            "changed": changed,
        }
        for run, changed in zip(trend.runs, trend.changes, strict=True)
    ]
    return {
        "points": points,
        "series": [{"name": shown(line.name), "values": line.values, "texts": line.texts} for line in trend.series],
        "unanswered": any(run.means.get(ANSWERED, 1) < 1 for run in trend.runs),
    }
