"""Lays the views out as pages. Each is one file that holds its own styles, script and data."""

import base64
import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from itertools import starmap
from typing import Any, Generic, NamedTuple, TypeVar

from jinja2 import Environment
from markupsafe import Markup, escape

from gate.metrics.agents import forbidden_calls
from gate.metrics.citations import miscitations
from gate.records.cases import WITHHELD_TEXT
from gate.records.findings import Finding
from gate.records.outcomes import Outcome
from gate.records.rules import ANSWERED
from gate.records.runs import RunSummary, Trial
from gate.rendering import environment
from gate.report import wording
from gate.report.cases import CaseView, ShownScore, Side, forbidden_ranks, remarks_of
from gate.report.history import POSTED, Trend
from gate.report.result import json_chunks
from gate.report.standings import StandingsView
from gate.report.table import MetricRow
from gate.report.text import printable
from gate.report.view import View
from gate.version import VERSION

_DATA = "<the data>"  # a user's text is escaped, and so cannot hold this
_STYLES = ("base.css", "summary.css", "cases.css", "server.css", "compare.css")
_SCRIPTS = {
    "report": ("page.js", "trend.js", "answers.js", "case.js", "address.js", "cases.js"),
    "history": ("page.js", "trend.js", "server.js", "history.js"),
    "evaluate": ("page.js", "server.js", "choices.js", "evaluate.js"),
    "compare": ("page.js",),
    "problem": ("page.js",),
}
_SMALLEST_REACH = 0.1  # a tiny change must not fill the line
_HALF_WIDTH = 46

K = TypeVar("K", bound=Hashable)


# The frame of every page


def render_page(page: str, context: Mapping[str, Any], data: Mapping[str, Any], *, served: bool) -> str:
    return "".join(page_chunks(page, context, data, served=served))


def page_chunks(page: str, context: Mapping[str, Any], data: Mapping[str, Any], *, served: bool) -> Iterator[str]:
    """Yields a page in pieces, with a policy that runs only its own script, which gets `data`.

    A `served` page links to the server, and may call it.
    """
    style, script = _joined(_STYLES), f'"use strict";\n{_joined(_SCRIPTS[page])}'
    own = "'self'" if served else "'none'"
    policy = (
        f"default-src 'none'; style-src {_allow(style)}; script-src {_allow(script)}; img-src data:; "
        f"connect-src {own}; form-action {own}; base-uri 'none'; require-trusted-types-for 'script'"
    )
    inlined = {"policy": policy, "style": style, "script": script, "data": _DATA}
    template = _environment().get_template(f"html/{page}.html.j2")
    frame = template.render(context, page=page, served=served, **{key: Markup(text) for key, text in inlined.items()})
    before, _, after = frame.partition(_DATA)
    yield before
    # With no "<" in it, no text can end the element that holds the data.
    yield from (chunk.replace("<", "\\u003c") for chunk in json_chunks(data, compact=True))
    yield after


def shown(text: str) -> str:
    """Makes a user's text fit for a page, which still has to escape it."""
    return printable(wording.without_digests(text))


def moment(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


@cache
def _joined(names: tuple[str, ...]) -> str:
    return "\n".join((files("gate.templates") / "html" / name).read_text("utf-8") for name in names)


def _allow(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


@cache
def _environment() -> Environment:
    jinja = environment(autoescape=True, finalize=_finalize)
    jinja.filters.update(prose=_prose, breakable=_breakable, moment=moment, plural=wording.count, score=wording.score)
    jinja.globals.update(wording=wording, version=VERSION)
    return jinja


def _finalize(value: object) -> object:
    if isinstance(value, Markup):
        return value
    return "" if value is None else shown(str(value))


def _prose(text: str) -> Markup:
    """Prints one of ragate's own sentences, in which a word between backticks is a command or a key."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(shown(text)))))


def _breakable(name: str) -> Markup:
    """Lets a metric's name wrap at its underscores."""
    return Markup("_<wbr>").join(shown(name).split("_"))


# report.html and compare.html


class Plot(NamedTuple):
    """Where a change and its interval fall on a card's line, in per cent of its width. No change is at 50."""

    low: float
    change: float
    high: float


def render_html(outcome: Outcome | View, *, served: bool = False, offered_judge: str | None = None) -> str:
    return "".join(html_chunks(outcome, served=served, offered_judge=offered_judge))


def html_chunks(outcome: Outcome | View, *, served: bool = False, offered_judge: str | None = None) -> Iterator[str]:
    """Yields the pieces of one file that needs no network. A `served` report is a page of `ragate serve`.

    `offered_judge` names the model that the server offers to judge the baseline's answers again with.
    """
    view = View.of(outcome)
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
        row.name: ((row.interval and row.result.interval) or (delta, delta), delta)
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


# The cases, as the page's script reads them. Texts, scores and findings repeat from case to case, so each is
# stored once and named by its position. The browser compares the two sides, for the one case that is open.


class _Pool(Generic[K]):
    """Stores each distinct key once, as what `make` makes of it, and returns its position in `values`."""

    def __init__(self, make: Callable[[K], object]) -> None:
        self.values: list[object] = []
        self._make = make
        self._positions: dict[K, int] = {}

    def __call__(self, key: K) -> int:
        position = self._positions.get(key)
        if position is None:
            position = self._positions[key] = len(self.values)
            self.values.append(self._make(key))
        return position


def case_data(view: View) -> dict[str, Any]:
    """Returns the data of the table of cases: the worst first, then the errored, the failing, the better, the rest."""
    assert view.run is not None
    writer, compared = _Writer(view), view.outcome.compared
    first = [*(case.id for case in (*view.cases.breaking_rules, *view.cases.worse)), *view.to_read]
    better = {change.id for change in view.decision.changes if change.direction == "better"}
    rest = sorted(view.cases, key=lambda id_: [id_ not in ids for ids in (view.errored, view.failing, better)])
    return {
        "metrics": [{"name": shown(name), "direction": metric.direction} for name, metric in view.run.metrics.items()],
        "hidden": [compared is not None and not compared.store_text, not view.run.store_text],
        # Each is made as it is written, and fills the pools below, so that a large run's are never all in memory.
        "cases": (writer.case(view.cases[id_]) for id_ in dict.fromkeys([*first, *rest]) if id_ in view.cases),
        "findings": writer.findings(),
        "withheld": writer.text(WITHHELD_TEXT),
        "texts": writer.text.values,
        "scores": writer.score.values,
    }


class _Writer:
    def __init__(self, view: View) -> None:
        self._view = view
        self._groups = defaultdict(list)
        for group, ids in view.failure_groups.items():
            for id_ in ids:
                self._groups[id_].append(group)
        self.text: _Pool[str] = _Pool(shown)
        self.score: _Pool[ShownScore] = _Pool(lambda one: [*one[:3], *[shown(one.why)] * bool(one.why)])
        self._findings: list[tuple[str, Finding]] = []
        self._positions: dict[int, int] = {}

    def findings(self) -> Iterator[list[list[object]]]:
        """Yields the remarks of each finding that the cases have named."""
        for slot, finding in self._findings:
            yield [[one.topic, one.holds, *map(self.text, one[2:])] for one in remarks_of(slot, finding)]

    def _finding(self, slot: str, finding: Finding) -> int:
        """Goes by identity, since both sides hold the very same finding on an unchanged answer."""
        if id(finding) not in self._positions or slot.startswith("custom:"):
            self._positions[id(finding)] = len(self._findings)
            self._findings.append((slot, finding))
        return self._positions[id(finding)]

    def case(self, view: CaseView) -> dict[str, Any]:
        case, text, (was, now) = view.case, self.text, self._view.cases.scores(view)
        data: dict[str, Any] = {
            "id": text(case.id),
            "question": text(case.question),
            "about": [[text(label), text(value)] for label, value in (*view.expectations, *_metadata(view))],
            "relevant": [*map(text, case.relevant_ids)],
            "tags": [*map(text, case.tags)],
            "groups": [*map(text, self._groups.get(case.id, ()))],
            "flags": self._flags(view, now),
            "now": self._side(view.now, now),
        }
        if view.main and was:
            data["was"] = self._side(view.main, was)
            data["changes"] = [self._change(name, was[name].value, now[name].value) for name in now]
        if overrides := view.overrides:
            data["overrides"] = [*map(text, overrides)]
        if (view.change or view.broken_rule) and (explanation := view.explanation):
            data["explanation"] = text(explanation)
        commands = {"rerun": self._view.rerun_command([case.id]), "override": self._view.override_command(view)}
        return data | {name: text(command) for name, command in commands.items() if command}

    def _flags(self, view: CaseView, scores: dict[str, ShownScore]) -> list[str]:
        change = view.change
        flags = {
            "rule": view.broken_rule,
            change.direction if change else "": not view.is_unjudged,
            "errored": view.id in self._view.errored,
            "failing": view.id in self._view.failing,
            "critical": view.case.critical,
            "flaky": view.status == "flaky",
            "unanswerable": view.case.unanswerable,
            "overridden": any(score.text.endswith("✎") for score in scores.values()),
            view.edit: view.edit,
        }
        return [flag for flag, applies in flags.items() if flag and applies]

    def _side(self, side: Side, scores: dict[str, ShownScore]) -> dict[str, Any]:
        """Describes one side of a case. `telling` is the trial that the explanation speaks of."""
        trials, reruns = side.entry.trials, side.entry.reruns
        return {
            "scores": [*map(self.score, scores.values())],
            "trials": [self._trial(side, trial) for trial in trials],
            "reruns": [self._trial(side, trial) for trial in reruns],
            "telling": next(index for index, trial in enumerate((*trials, *reruns)) if trial is side.trial),
        }

    def _trial(self, side: Side, trial: Trial) -> dict[str, Any]:
        run, answer, text, own = side.run, trial.answer, self.text, Side(side.run, side.entry, trial)
        data: dict[str, Any] = {
            "answer": text(answer.text),
            "contexts": answer.contexts and [[text(one.id or ""), text(one.text)] for one in answer.contexts],
            "findings": [*starmap(self._finding, own.findings)],
        }
        extras = {
            "forbidden": forbidden_ranks(answer),
            "unknown": [*map(text, miscitations(run, side.entry.case, trial).unknown)],
            "history": [[turn.role, text(turn.content)] for turn in own.turns],
        }
        if (steps := own.steps) is not None:
            banned = forbidden_calls(side.entry.case.forbidden_tools, answer)
            calls = zip(steps, answer.tool_calls or (), strict=True)
            data["steps"] = [[text(step), call.name in banned] for step, call in calls]
        data |= {name: items for name, items in extras.items() if items}
        return data if answer.error is None else {**data, "error": text(answer.error)}

    def _change(self, name: str, was: float | None, now: float | None) -> int | None:
        if was is None or now is None or not round(now - was, 9):
            return None
        return self.text(wording.difference(was, now, name))


def _metadata(view: CaseView) -> list[tuple[str, str]]:
    """Lists the user's own columns. One that was also read as a field of the case is shown as that field."""
    case, shown_as_field = view.case, view.case.model_dump(exclude_defaults=True).keys() if view.case.metadata else ()
    return [
        (key, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))
        for key, value in case.metadata.items()
        if view.now.run.store_text and key not in shown_as_field and not (case.history and "history" in key.lower())
    ]
