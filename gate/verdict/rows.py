"""Completes the rows of a decision's tables: each metric's status and limit, and what a reader needs beside them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import floor

from gate.metrics import definition_of, means, overall
from gate.records.decisions import CaseChange, MetricResult, Reason, SliceResult, Verdict, severity
from gate.records.digests import judge_digest
from gate.records.rules import OVERALL, Limit, Metric
from gate.verdict.compare import Comparison
from gate.verdict.rules import slice_regressions, verdict_of
from gate.verdict.sensitivity import detectable_drops
from gate.verdict.statistics import EPSILON

_ECHO_SHARE = 0.8
_SUGGESTED_MARGINS = 1.5  # this run's mean is noisy, and so is the next one's


def metric_rows(c: Comparison, reasons: Sequence[Reason], changes: Sequence[CaseChange]) -> dict[str, MetricResult]:
    """Returns each metric's row in the spec's order, with `overall` last."""
    detectable, recorded = detectable_drops(c.pairs), _under_old_judge(c)
    at_worst = [name for reason in reasons if reason.code == "guards_nothing" for name in reason["metrics"]]
    rows = {
        name: c.results[name].replace(
            broken=len(c.breaks.broken_on(name)),
            detectable=None if name in at_worst else detectable.get(name),
            recorded=recorded.get(name),
            at_worst=name in at_worst,
            limit=c.limits.get(name),
            status=_status(name, reasons, at_worst),
        )
        for name in c.metrics
        if name in c.results
    }
    return rows | _echoes(rows, c.metrics, changes, reasons)


def _status(name: str, reasons: Iterable[Reason], at_worst: Collection[str] = ()) -> Verdict:
    verdict = verdict_of(reason for reason in reasons if name in reason.about)
    return "skipped" if verdict == "pass" and name in at_worst else verdict


def _under_old_judge(c: Comparison) -> dict[str, float]:
    """Returns the baseline's judged means as its own judge scored them, if the judge has changed since."""
    if c.baseline is None or judge_digest(c.baseline.judge) == judge_digest(c.run.judge):
        return {}
    figures = {name: mean for name, mean in means(c.baseline).items() if c.baseline.metrics[name].judged}
    combined = overall(figures, c.run.rules.weights)
    return figures if combined is None else {**figures, OVERALL: combined}


def _echoes(
    rows: Mapping[str, MetricResult],
    metrics: Mapping[str, Metric],
    changes: Sequence[CaseChange],
    reasons: Sequence[Reason],
) -> dict[str, MetricResult]:
    """Marks the metrics of which four in five cases moved a more telling metric of the same stage in the same way.

    A metric that fails and has a limit of its own repeats none, since the spec asks to hear of it.
    """
    moved: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
    for change in changes:
        for name in change.scores:
            moved[name].add((change.id, change.direction))
    told_first = next((one.metric for one in reasons if one.level != "note" or one.code == "improved"), None)

    def is_asked_for(name: str) -> bool:
        return rows[name].status == "fail" and rows[name].limit is not None

    def interest(name: str) -> tuple[object, ...]:
        row, definition = rows[name], definition_of(metrics[name])
        ranks = (severity(row.status), row.improved, name == told_first, is_asked_for(name))
        return *ranks, definition.shows_right, definition.wording is None, len(moved[name])

    echoes: dict[str, MetricResult] = {}
    leaders: list[str] = []
    for name in sorted((name for name in sorted(rows) if moved[name]), key=interest, reverse=True):
        way = "better" if rows[name].improved else "worse"
        own = {move for move in moved[name] if move[1] == way}
        alike = (one for one in leaders if metrics[one].stage == metrics[name].stage)
        leader = next((one for one in alike if own and len(own & moved[one]) >= _ECHO_SHARE * len(own)), None)
        if leader is None or is_asked_for(name):
            leaders.append(name)
        else:
            echoes[name] = rows[name].replace(echoes=leader)
    return echoes


def slice_row(c: Comparison, part: SliceResult, reasons: Sequence[Reason]) -> SliceResult:
    """Gives a tag's figures their limits and statuses. Breaks that leave it with no passing case are never green."""
    own = [*(reason for reason in reasons if reason["tag"] == part.tag), *slice_regressions(c, part)]
    if any(part.tag in (reason["emptied"] or ()) for reason in reasons):
        own.append(Reason.of("confirmed_breaks", "warn", sets_status_of=c.whole.breaks.emptied_tags[part.tag]))
    bounds = {name: limit.tags[part.tag] for name, limit in c.limits.items() if part.tag in limit.tags}
    metrics = {
        name: part.metrics[name].replace(
            limit=Limit(min=bounds[name].min, max=bounds[name].max) if name in bounds else None,
            status=_status(name, own),
        )
        for name in c.metrics
        if name in part.metrics
    }
    return part.replace(metrics=metrics)


def suggest_floors(c: Comparison) -> dict[str, float]:
    """Proposes a `min` for each metric of a spec that has no limits, low enough that an unchanged app stays clear.

    An informational metric gets none, since that would let wording block.
    """
    if c.run.rules.limits or c.run.partial or c.run.judge.fallback:
        return {}
    informational = dict(zip(c.scores.names, c.scores.informational, strict=True))
    floors = {
        name: floor((counted - _SUGGESTED_MARGINS * c.noise[name]) * 100 + EPSILON) / 100
        for name, metric in c.run.metrics.items()
        if (counted := c.results[name].counted) is not None and name in c.noise
        if metric.direction == "higher" and not informational[name]
    }
    return {name: value for name, value in floors.items() if value > 0}
