"""Applies the rules to a comparison and makes the decision. Nothing outside this module makes or alters one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import compress
from math import floor
from typing import Any

from gate.metrics import definition_of, means, overall
from gate.records.decisions import CaseChange, Decision, Fact, MetricResult, Reason, SliceResult, Verdict, severity
from gate.records.rules import OVERALL, Limit, Metric
from gate.records.runs import Run, Shard
from gate.verdict import edits, evidence
from gate.verdict.cause import find_cause, find_changes
from gate.verdict.compare import Comparison
from gate.verdict.figures import MOST_SLICES, detectable_drops, drop, movement, sensitivity
from gate.verdict.rules import FELL, apply_rules, hard_rule, slice_regressions, verdict_of
from gate.verdict.statistics import EPSILON, sign_flip_test

_CLEAR_P = 0.5
_READING_ORDER = (
    "input",
    "access",
    "forbidden_tools",
    "must_pass",
    "no_shared_cases",
    "cases_removed",
    "guarded_cases_removed",
    "regression",
    *FELL,
    "critical",
)
"""Among reasons of one level these come first, since they say what happened. The others follow in the rules' order."""
_ECHO_SHARE = 0.8
_SUGGESTED_MARGINS = 1.5  # this run's mean is noisy, and so is the next one's


def decide(
    run: Run | None,
    compared: Run | None = None,
    baseline: Run | None = None,
    *,
    accept: bool = False,
    known: Sequence[Fact] = (),
) -> Decision:
    """Decides on a run, as `Comparison` takes it. Where nothing was evaluated it is `None`, and `known` says why.

    `known` holds the reasons and the loosenings that no run can show.
    """
    if run is None:
        return _decision([fact for fact in known if isinstance(fact, Reason)], loosened=_loosenings(known))
    return amend(decide_on(Comparison(run, compared, baseline), accept=accept), *known)


def decide_on(c: Comparison, *, accept: bool = False) -> Decision:
    """Decides whether the run passes. `accept` lets through what would fail, where its rule allows that."""
    if c.run.shard:
        return _shard_decision(c.as_given, c.run.shard)
    found = _gravest_first(apply_rules(c))
    reasons = _gravest_first([*_summary(c, found), *found, *_footnotes(c, found)])
    changes = find_changes(c, reasons)
    records = tuple(change.record for change in changes)
    cause, cause_evidence = find_cause(c, reasons, changes) if c.baseline else (None, None)
    metrics = metric_rows(c, reasons, records)
    loosened = edits.loosenings(c.run, c.baseline, c.dataset, c.results) if c.baseline else ()
    decision = _decision(
        reasons,
        cause=cause,
        cause_evidence=cause_evidence,
        overall=metrics.pop(OVERALL, None),
        metrics=metrics,
        changes=records,
        slices=tuple(slice_row(c, part, reasons) for part in c.slices),
        sensitivity=sensitivity(c.pairs, c.normalized.baseline_scores),
        dataset=c.dataset,
        loosened=(*loosened, *edits.override_edits(c.as_given, c.compared, c.baseline)),
        trials=int(c.scores.trials.max(initial=1)),
        suggested_floors={} if c.baseline or verdict_of(reasons) == "error" else suggest_floors(c),
    )
    return with_acceptance(decision, accept)


def amend(decision: Decision, *known: Fact) -> Decision:
    """Decides again with facts that came to light later, such as a report that could not be written.

    An error ends an acceptance.
    """
    reasons = _gravest_first([*decision.reasons, *(fact for fact in known if isinstance(fact, Reason))])
    verdict, loosened = verdict_of(reasons), (*decision.loosened, *_loosenings(known))
    accepted = decision.accepted and verdict == "warn"
    return decision.replace(verdict=verdict, reasons=tuple(reasons), accepted=accepted, loosened=loosened)


def with_own_figures(decision: Decision, run: Run) -> Decision:
    """Adds the figures of the run's metrics that were kept out of the comparison. `overall` takes them in too."""
    alone = decide(run)
    combined = alone.overall
    if combined and decision.overall:
        combined = decision.overall.replace(mean=combined.mean, counted=combined.counted)
    return decision.replace(metrics=alone.metrics | decision.metrics, overall=combined)


def with_acceptance(decision: Decision, accept: bool) -> Decision:
    """Decides again with or without `--accept`, which turns each failure into a warning.

    Nothing is accepted while there is an error, or a failure that its rule does not let through.
    """
    reasons = [one.replace(level="fail", accepted=False) if one.accepted else one for one in decision.reasons]
    reasons = [reason for reason in reasons if reason.code != "not_acceptable"]
    is_firm = not decision.is_acceptable
    accepted = accept and verdict_of(reasons) == "fail" and not is_firm
    if accepted:
        reasons = [one.replace(level="warn", accepted=True) if one.level == "fail" else one for one in reasons]
    elif accept and is_firm:
        reasons.append(Reason.of("not_acceptable"))
    return decision.replace(verdict=verdict_of(reasons), reasons=tuple(_gravest_first(reasons)), accepted=accepted)


def can_stop(c: Comparison) -> bool:
    """Tells whether a first trial is so clean that the further trials need not be run.

    A hard rule can be broken by any one answer, so a clean first trial says nothing of it.
    """
    p_values = [result.p for result in c.results.values() if result.p is not None]
    is_clear = min(p_values, default=0.0) > _CLEAR_P and not evidence.has_hard_rules(c)
    return is_clear and verdict_of(apply_rules(c)) == "pass"


def _decision(reasons: Sequence[Reason], **fields: Any) -> Decision:
    return Decision(verdict=verdict_of(reasons), reasons=tuple(_gravest_first(reasons)), **fields)


def _loosenings(known: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in known if not isinstance(fact, Reason)]


def _gravest_first(reasons: Iterable[Reason]) -> list[Reason]:
    """Sorts by level. A breach of access ranks with the errors and an accepted failure with the failures."""

    def rank(reason: Reason) -> tuple[int, int]:
        level = "error" if reason.code == "access" and reason.level == "fail" else reason.level
        order = _READING_ORDER if reason.level != "note" else ()
        place = order.index(reason.code) if reason.code in order else len(order)
        return -severity("fail" if reason.accepted else level), place

    return sorted(reasons, key=rank)


def _shard_decision(run: Run, shard: Shard) -> Decision:
    """Measures a shard and leaves the verdict to the merge, since a part may be past a limit that the whole is not."""
    c = Comparison(run.replace(rules=run.rules.replace(limits={})))
    metrics = {name: c.results[name].replace(status="skipped") for name in run.metrics}
    broken = (reason.replace(level="warn") for reason in hard_rule(c))
    decision = _decision([Reason.of("shard", "warn", index=shard.index, count=shard.count)], metrics=metrics)
    return decision.replace(reasons=(*decision.reasons, *broken))


def _summary(c: Comparison, found: Sequence[Reason]) -> Iterator[Reason]:
    """Yields the notes that say how much a pass means, and what got better. The first is the headline of a pass."""
    verdict, total = verdict_of(found), len(c.pairs.new.entries)
    if c.baseline is None:
        if verdict != "error" and not any(reason.code == "nothing_checked" for reason in found):
            yield Reason.of("no_baseline", has_bounds=evidence.has_bounds(c), has_hard_rules=evidence.has_hard_rules(c))
        return
    told = {name for reason in found for name in reason.about}
    reworded = [one for one in _moved_by_wording(c) if one["metric"] not in told] if verdict in ("pass", "warn") else []
    if reworded:
        yield Reason.of("wording", movements=reworded, total=total if verdict == "pass" else None)
    elif verdict == "pass" and not any(one.worse or one.better for one in c.results.values() if one.p is not None):
        yield Reason.of("no_regression" if c.pairs.trades.any() else "no_change", total=total)
    elif verdict == "pass":
        is_testable = 0.5 ** len({*c.pairs.new.units}) <= c.gate.alpha
        yield Reason.of("no_regression" if is_testable else "too_few_cases", total=total)
    if improved := [metric for metric in c.scores.metrics if c.results[metric.name].improved]:
        best, *others = sorted(improved, key=lambda m: (m.name != evidence.BEST_KNOWN, drop(m, c.results[m.name])))
        result, names = c.results[best.name], [metric.name for metric in others]
        yield Reason.of("improved", metric=best.name, movement=movement(best, result), p=result.p_better, others=names)


def _moved_by_wording(c: Comparison) -> list[dict[str, Any]]:
    """Tests the means as they are shown, and lists those that wording moved beyond chance, the furthest first."""
    names = [*compress(c.scores.names, c.pairs.tested)]
    reworded = [name for name in names if c.results[name].substance and not c.results[name].improved]
    if not reworded or c.pairs.trades.any():
        return []
    p = sign_flip_test(c.pairs.by_unit(c.pairs.moves))
    sure = {name for name, *own in zip(names, p.worse, p.better, strict=True) if min(own) <= c.gate.alpha + EPSILON}
    moved = (movement(c.metrics[name], c.results[name]) for name in reworded if name in sure)
    return sorted(moved, key=lambda one: -abs(one["after"] - one["before"]))


def _footnotes(c: Comparison, found: Sequence[Reason]) -> Iterator[Reason]:
    """Notes what the figures leave out: waived bounds, small tags, new cases and lapsed overrides."""
    run, baseline = c.run, c.baseline
    if waived := [name for name, limit in c.limits.items() if limit != run.rules.limits[name]]:
        yield Reason.of("fallback", metrics=waived)
    if left_out := len({tag for entry in run.cases for tag in entry.case.tags}) - len(c.slices):
        yield Reason.of("slices_left_out", shown=MOST_SLICES, left_out=left_out)
    if all(reason.level != "fail" for reason in found) and (poor := evidence.poor_new_cases(c)):
        yield Reason.of("new_cases_poor", cases=poor)
    if lapsed := edits.lapsed_overrides(run, baseline):
        yield Reason.of("overrides_lapsed", cases=lapsed)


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
    if not (c.baseline and c.has_new_judge):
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
