"""Applies the rules to a comparison and makes the decision. Nothing outside this module makes or alters one."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import Any

from gate.records.decisions import Decision, Fact, Reason, severity
from gate.records.digests import judge_digest
from gate.records.rules import OVERALL
from gate.records.runs import Run, Shard
from gate.verdict import edits, evidence, rows
from gate.verdict.cause import find_cause, find_changes
from gate.verdict.compare import Comparison
from gate.verdict.figures import MOST_SLICES, drop, movement
from gate.verdict.rules import FELL, apply_rules, hard_rule, verdict_of
from gate.verdict.sensitivity import sensitivity
from gate.verdict.statistics import EPSILON, sign_flip_test

_CLEAR_P = 0.5
_READING_ORDER = (
    "input",
    "access",
    "forbidden_tools",
    "must_pass",
    "no_shared_cases",
    "cases_removed",
    "regression",
    *FELL,
    "critical",
)
"""Among reasons of one level these come first, since they say what happened. The others follow in the rules' order."""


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
    reasons = _gravest_first([*_summary(c, found), *found, *_footnotes(c)])
    changes = find_changes(c, reasons)
    records = tuple(change.record for change in changes)
    cause, cause_evidence = find_cause(c, reasons, changes) if c.baseline else (None, None)
    metrics = rows.metric_rows(c, reasons, records)
    loosened = edits.loosenings(c.run, c.baseline, c.dataset, c.results) if c.baseline else ()
    decision = _decision(
        reasons,
        cause=cause,
        cause_evidence=cause_evidence,
        overall=metrics.pop(OVERALL, None),
        metrics=metrics,
        changes=records,
        slices=tuple(rows.slice_row(c, part, reasons) for part in c.slices),
        sensitivity=sensitivity(c.pairs, c.normalized.baseline_scores),
        dataset=c.dataset,
        loosened=(*loosened, *edits.override_edits(c.as_given, c.compared, c.baseline)),
        trials=int(c.scores.trials.max(initial=1)),
        suggested_floors={} if c.baseline or verdict_of(reasons) == "error" else rows.suggest_floors(c),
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


def with_acceptance(decision: Decision, accept: bool) -> Decision:
    """Decides again with or without `--accept`, which turns each failure into a warning.

    Nothing is accepted while there is an error, or a failure that its rule does not let through.
    """
    reasons = [one.replace(level="fail", accepted=False) if one.accepted else one for one in decision.reasons]
    reasons = [reason for reason in reasons if reason.code != "not_acceptable"]
    is_firm = any(reason.level == "fail" and not reason.acceptable for reason in reasons)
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
    suspects = [name for name in names if c.results[name].substance and not c.results[name].improved]
    if not suspects or c.pairs.trades.any():
        return []
    p = sign_flip_test(c.pairs.by_unit(c.pairs.moves))
    sure = {name for name, *own in zip(names, p.worse, p.better, strict=True) if min(own) <= c.gate.alpha + EPSILON}
    moved = (movement(c.metrics[name], c.results[name]) for name in suspects if name in sure)
    return sorted(moved, key=lambda one: -abs(one["after"] - one["before"]))


def _footnotes(c: Comparison) -> Iterator[Reason]:
    """Notes what the figures leave out: an earlier judge's scores, waived bounds, small tags and lapsed overrides."""
    run, baseline = c.run, c.baseline
    is_judged = any(metric.judged for metric in run.metrics.values())
    if baseline and is_judged and judge_digest(baseline.judge) != judge_digest(run.judge):
        yield Reason.of("judge_changed", was=None if baseline.judge.label == run.judge.label else baseline.judge.label)
    if waived := [name for name, limit in c.limits.items() if limit != run.rules.limits[name]]:
        yield Reason.of("fallback", metrics=waived)
    if left_out := len({tag for entry in run.cases for tag in entry.case.tags}) - len(c.slices):
        yield Reason.of("slices_left_out", shown=MOST_SLICES, left_out=left_out)
    if lapsed := edits.lapsed_overrides(run, baseline):
        yield Reason.of("overrides_lapsed", cases=lapsed)
