"""Finds how a run's dataset and rules differ from its baseline's, and where that makes the gate easier to pass."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import compress

from gate.metrics import overall
from gate.metrics.catalog import edited_fields
from gate.records.cases import Case
from gate.records.decisions import DatasetChange
from gate.records.digests import case_digest, question_digest
from gate.records.facts import loosenings
from gate.records.facts.loosenings import CaseEdit, Loosening, Setting
from gate.records.rules import AUTO, OVERALL, Bounds, GateOptions, Limit
from gate.records.runs import Run
from gate.verdict.regression import default_max_drop
from gate.verdict.results import Results
from gate.verdict.scores import DUST, lenient_among

_LAXER_WHEN_LOWER = {"min", "alpha", "trials"}
_HARD_RULES = {"forbidden_ids", "contexts_must", "must_pass", "metadata"}  # their columns are in the metadata too


def dataset_change(run: Run, baseline: Run) -> DatasetChange:
    new, old = _cases(run), _cases(baseline)
    differing = [case for case in new if case in old and new[case] != old[case]]
    edited = {case for case in differing if question_digest(new[case]) != question_digest(old[case])}
    return DatasetChange(
        added=tuple(case for case in new if case not in old),
        removed=() if run.partial else tuple(case for case in old if case not in new),
        edited=tuple(sorted(edited)),
        rejudged=tuple(c for c in differing if c not in edited and case_digest(new[c]) != case_digest(old[c])),
    )


def _cases(run: Run) -> dict[str, Case]:
    return dict(sorted(((entry.case.id, entry.case) for entry in run.cases), key=lambda item: item[0]))


def loosened_rules(run: Run, baseline: Run, results: Results) -> Iterator[Loosening]:
    """Yields the loosenings whose effect can be known, by deciding again under the baseline's rules."""
    for name in sorted({*run.metrics, OVERALL}):
        tested = name in results and results[name].p is not None
        default = default_max_drop(results[name].paired) if tested else None
        yield from _limit(name, baseline.rules.limits.get(name, Limit()), run.rules.limits.get(name, Limit()), default)
    named = [run.metrics[name] for name in baseline.rules.named if name in run.metrics]
    if unnamed := [*compress(named, lenient_among(named, run))]:
        yield loosenings.NoLongerNamed(metrics=tuple(metric.name for metric in unnamed))
    yield from _gate(baseline.rules.gate, run.rules.gate)
    yield from _weights(baseline.rules.weights, run.rules.weights, results)
    was_critical = {entry.case.id for entry in baseline.cases if entry.case.critical}
    if demoted := [id_ for id_, case in _cases(run).items() if id_ in was_critical and not case.critical]:
        yield loosenings.NoLongerCritical(cases=tuple(demoted))


def loosened_coverage(run: Run, baseline: Run, change: DatasetChange, rescored: Collection[str]) -> Iterator[Loosening]:
    """Yields the changes to what is measured. `rescored` holds the cases whose edits move a score."""
    for name, metric in sorted(baseline.metrics.items()):
        if name not in run.metrics:
            yield loosenings.MetricRemoved(metric=name, had_limit=name in baseline.rules.limits)
        elif run.metrics[name].options != metric.options:
            options = [key for key, value in metric.options if getattr(run.metrics[name].options, key) != value]
            yield loosenings.MetricRedefined(metric=name, options=tuple(options))
        elif (function := metric.options.python) and baseline.evaluators.get(function) != run.evaluators.get(function):
            yield loosenings.EvaluatorEdited(metric=name, function=function)
    yield from _trials(baseline.rules.gate, run.rules.gate)
    old, new = _cases(baseline), _cases(run)
    regrouped = [id_ for id_, case in new.items() if id_ in old and case.group not in (None, old[id_].group)]
    limited = {tag for limit in baseline.rules.limits.values() for tag in limit.tags}
    untagged = [id_ for id_, case in new.items() if id_ in old and limited & {*old[id_].tags} - {*case.tags}]
    edits: dict[CaseEdit, Sequence[str]] = {
        "removed": change.removed,
        "critical_removed": [case for case in change.removed if old[case].critical],
        "reworded": change.edited,
        "rejudged": [c for c in change.rejudged if _may_demand_less(old[c], new[c])],
        "regrouped": regrouped,
        "untagged": untagged,
        "metadata": sorted({*rescored} - {*change.rejudged}),
    }
    yield from (loosenings.CasesEdited(edit=edit, cases=tuple(cases)) for edit, cases in edits.items() if cases)


def _may_demand_less(old: Case, new: Case) -> bool:
    """Passes over the hard rules, which have their own facts, and over a case's first `facts` or `evidence`."""
    gained = {name for name in ("facts", "evidence") if not getattr(old, name)}
    return bool(edited_fields(old, new) - _HARD_RULES - gained)


def _limit(name: str, old: Limit, new: Limit, default_drop: float | None) -> Iterator[Loosening]:
    yield from _bounds(name, old, new)
    for tag, bounds in sorted(old.tags.items()):
        yield from _bounds(name, bounds, new.tags.get(tag, Bounds()), tag)
    yield from _relaxed("max_drop", old.max_drop or default_drop, new.max_drop or default_drop, name)
    yield from _relaxed("max_broken", old.max_broken, new.max_broken, name)


def _bounds(name: str, old: Bounds, new: Bounds, tag: str | None = None) -> Iterator[Loosening]:
    yield from _relaxed("min", old.min, new.min, name, tag)
    yield from _relaxed("max", old.max, new.max, name, tag)


def _gate(old: GateOptions, new: GateOptions) -> Iterator[Loosening]:
    yield from _relaxed("alpha", old.alpha, new.alpha)
    yield from _relaxed("tolerance", old.tolerance, new.tolerance)
    yield from _relaxed("max_errors", old.max_errors, new.max_errors)


def _trials(old: GateOptions, new: GateOptions) -> Iterator[Loosening]:
    """Yields a fact for fewer trials. `auto` catches more than a few trials do, so going over to it loosens nothing."""
    if old.trials == AUTO and new.trials == 1:
        yield loosenings.RerunsTurnedOff()
    elif new.trials != AUTO:
        yield from _relaxed("trials", old.full_trials, new.trials)


def _relaxed(
    setting: Setting, old: float | None, new: float | None, metric: str | None = None, tag: str | None = None
) -> Iterator[Loosening]:
    """Yields a fact if the setting was removed, or was moved the way that demands less."""
    if old is not None and (new is None or (new < old if setting in _LAXER_WHEN_LOWER else new > old)):
        yield loosenings.SettingRelaxed(setting=setting, metric=metric, tag=tag, before=old, after=new)


def _weights(old: Mapping[str, float], new: Mapping[str, float], results: Results) -> Iterator[Loosening]:
    figures = {name: result.counted for name, result in results.items() if result.counted is not None}
    deltas = {name: result.delta for name, result in results.items() if result.delta is not None}
    before, after = overall(figures, old), overall(figures, new)
    if before is not None and after is None:
        yield loosenings.WeightsEmptyOverall()
    elif before is not None and after is not None and after > before + DUST:
        yield loosenings.WeightsLiftOverall(before=before, after=after)
    elif (fall := overall(deltas, old) or 0.0) < min(overall(deltas, new) or 0.0, 0.0) - DUST:
        yield loosenings.WeightsHideDrop(drop=-fall)
