"""Sums up the cases' scores into a run's figures, and groups the cases that score badly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import fsum, isclose
from statistics import fmean

from gate.metrics.catalog import definition_of, lacks_contexts
from gate.records.cases import Case
from gate.records.decisions import Decision
from gate.records.digests import dataset_digest, judge_digest
from gate.records.outcomes import Advice, Diagnosis
from gate.records.rules import ANSWERED, OVERALL, Metric
from gate.records.runs import CaseRun, Run, RunSummary, Score, Snapshot, Trial

COUNTED_AS_WORST = Score(skipped="the answer could not be held to the measure that main's was")
"""Stands for a score that counts as the worst."""

ABSENT = Score(skipped="not measured")

_DECIMALS = 12  # as in the verdict's figures

FAILING = 0.5
FAIR = 0.6
_EXAMPLES = 3


def counts_as_worst(case: Case, trial: Trial, metric: Metric, returns_contexts: bool) -> bool:
    """Tells whether a wrong answer would have had the score that this trial lacks."""
    score = trial.scores.get(metric.name, ABSENT)
    if not definition_of(metric).may_block:
        return False
    if score is COUNTED_AS_WORST:
        return True
    if trial.answer.error is not None:
        return score.error is not None
    if score.skipped is None or trial.scores.get(ANSWERED, ABSENT).value != 0:
        return False
    return returns_contexts if lacks_contexts(metric, case, trial.answer) else definition_of(metric).needs_claims


def aggregate(metric: Metric, values: Sequence[float]) -> float | None:
    """Returns the mean, or the metric's percentile with linear interpolation. Neither depends on the order."""
    if len(values) == 0:
        return None
    if metric.percentile is None:
        return fsum(values) / len(values)
    import numpy as np  # not at the top: reading a spec must not import numpy

    return float(np.percentile(values, metric.percentile))


def case_values(run: Run, metric: str) -> dict[str, float]:
    """Returns the score of each case that has one, by id."""
    return {entry.case.id: value for entry in run.cases if (value := entry.score(metric).value) is not None}


def means(run: Run) -> dict[str, float]:
    """Returns the figure of each metric that scored any case."""
    figures = {name: aggregate(metric, [*case_values(run, name).values()]) for name, metric in run.metrics.items()}
    return {name: figure for name, figure in figures.items() if figure is not None}


def overall(means: Mapping[str, float], weights: Mapping[str, float]) -> float | None:
    """Returns the weighted mean of the metrics that are present, with their weights scaled to add up to 1."""
    present = {name: weight for name, weight in weights.items() if name in means}
    total = fsum(present.values())
    return fsum(means[name] * weight for name, weight in present.items()) / total if total else None


def counted_figures(run: Run) -> dict[str, float]:
    """Returns the figures that the verdict gives a run by itself, in which an unanswered case has the worst score."""
    returns_contexts = any(trial.answer.contexts is not None for entry in run.cases for trial in entry.trials)
    figures = {}
    for name, metric in run.metrics.items():
        values = (_counted_value(entry, metric, returns_contexts) for entry in run.cases)
        if (figure := aggregate(metric, [value for value in values if value is not None])) is not None:
            figures[name] = figure
    return _with_overall(figures, run.rules.weights)


def _counted_value(entry: CaseRun, metric: Metric, returns_contexts: bool) -> float | None:
    values = []
    for trial in entry.trials:
        if (value := trial.scores.get(metric.name, ABSENT).value) is not None:
            values.append(value)
        elif counts_as_worst(entry.case, trial, metric, returns_contexts):
            values.append(float(metric.direction == "lower"))
    return fsum(values) / len(values) if values else None


def _with_overall(figures: dict[str, float], weights: Mapping[str, float]) -> dict[str, float]:
    combined = overall(figures, weights)
    figures = figures if combined is None else {OVERALL: combined, **figures}
    return {name: round(figure, _DECIMALS) for name, figure in figures.items()}


def as_decided(summary: RunSummary, decision: Decision) -> RunSummary:
    """Gives a summary the verdict and the very figures of the run's decision."""
    results = {OVERALL: decision.overall, **decision.metrics}
    return summary.replace(
        verdict=decision.verdict,
        counted={name: result.counted for name, result in results.items() if result and result.counted is not None},
        checked=not decision.checked_nothing,
    )


def lineage(baseline: Run) -> tuple[RunSummary, ...]:
    """Returns the baselines up to this one, oldest first. A snapshot supplies the figures that a summary lacks."""
    snapshots = {snapshot.run_id: snapshot for snapshot in baseline.snapshots}
    earlier = (
        _from_snapshot(point, snapshots[point.id], baseline)
        if point.figures is None and point.id in snapshots
        else point
        for point in baseline.trend
    )
    return (*earlier, summarize(baseline))


def _from_snapshot(point: RunSummary, snapshot: Snapshot, baseline: Run) -> RunSummary:
    """Takes a snapshot's scores, unless it lacks some of the run's cases, metrics or trials."""
    columns = {name: [score for score in scores if score is not None] for name, scores in snapshot.scores.items()}
    figures = {name: fsum(column) / len(column) for name, column in columns.items() if column}
    percentiles = {name for name, metric in baseline.metrics.items() if metric.percentile is not None}
    is_whole = (
        len(snapshot.cases) == point.cases
        and point.means.keys() <= figures.keys() | percentiles
        and isclose(figures[ANSWERED], point.means[ANSWERED], abs_tol=1e-6)
    )
    return point.replace(counted=_with_overall(point.means | figures, baseline.rules.weights)) if is_whole else point


def summarize(run: Run, verdict: str | None = None) -> RunSummary:
    figures = means(run)
    return RunSummary(
        id=run.id,
        name=run.name,
        created_at=run.created_at,
        commit=run.commit,
        label=run.label,
        meta=run.meta,
        verdict=verdict,
        cases=len(run.cases),
        overall=overall(figures, run.rules.weights),
        means=figures,
        counted=counted_figures(run),
        judge=run.judge.label,
        judge_digest=judge_digest(run.judge),
        dataset_digest=dataset_digest(entry.case for entry in run.cases),
        partial=run.partial,
    )


@dataclass(frozen=True)
class _Group:
    name: str
    metric: str
    share: float
    """Advice appears when more than this share of the cases fail."""


_GROUPS = (
    _Group("low_precision", "context_precision", 0.3),
    _Group("low_recall", "context_recall", 0.3),
    _Group("unfaithful", "faithfulness", 0.2),
    _Group("irrelevant", "answer_relevancy", 0.2),
    _Group("incorrect", "answer_correctness", 0.3),
)


def diagnose(run: Run) -> Diagnosis:
    failures: dict[str, tuple[str, ...]] = {}
    advice: list[Advice] = []
    for group in _GROUPS:
        values = case_values(run, group.metric)
        failing = failures[group.name] = tuple(case for case, value in values.items() if value < FAILING)
        if values and (len(failing) / len(values) > group.share or fmean(values.values()) < FAIR):
            advice.append(_advise(group, values, len(failing)))
    return Diagnosis(failures=failures, advice=tuple(advice))


def _advise(group: _Group, values: dict[str, float], failing: int) -> Advice:
    worst = sorted(values, key=lambda case: (values[case], case))[: min(failing, _EXAMPLES) or _EXAMPLES]
    mean = fmean(values.values())
    return Advice(
        group=group.name, metric=group.metric, cases=failing, scored=len(values), mean=mean, examples=tuple(worst)
    )
