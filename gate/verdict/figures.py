"""Computes the figures of each metric, over all cases and by tag: its mean, its change, and how sure that change is."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import compress
from typing import Any

import numpy as np

from gate.metrics import aggregate, overall
from gate.records.decisions import MetricResult, RealChange, SliceResult
from gate.records.rules import OVERALL, GateOptions, Metric
from gate.verdict.pairs import Pairs
from gate.verdict.scores import DECIMALS, ScoreTable, sign
from gate.verdict.statistics import EPSILON, Floats, Indices, PValues, count_present, margin, present

MOST_SLICES = 100
_FIRST_LOOK = 1_000  # draws; enough to see that most slices are nowhere near significant
_ROUGHNESS = 0.02  # so few draws cannot tell smaller p-values apart

Results = dict[str, MetricResult]


def measure(scores: ScoreTable, pairs: Pairs, p_values: PValues) -> Results:
    """Computes each metric's figures. `p_values` are those of the tested metrics."""
    errors = scores.failed.sum(axis=0).tolist()
    unanswered = scores.as_worst.any(axis=1).sum(axis=0).tolist()
    results: Results = {}
    for column, metric in enumerate(scores.metrics):
        values = present(scores.scored[:, column])
        result = MetricResult(
            mean=_aggregate(metric, values),
            scored=len(values),
            skipped=len(scores.entries) - len(values) - errors[column],
            errors=errors[column],
            unanswered=unanswered[column],
            counted=_aggregate(metric, present(scores.counted[:, column])),
        )
        results[metric.name] = _with_change(result, pairs, column)
    gate, tested = scores.run.rules.gate, compress(pairs.new.metrics, pairs.tested)
    for metric, p, p_better in zip(tested, p_values.worse.tolist(), p_values.better.tolist(), strict=True):
        result = results[metric.name]
        improved = -drop(metric, result) > gate.tolerance + EPSILON and p_better <= gate.alpha + EPSILON
        results[metric.name] = result.replace(p=p, p_better=p_better, improved=improved)
    return results


def drop(metric: Metric, result: MetricResult) -> float:
    """Returns by how much the metric got worse in substance, which is negative when it got better."""
    return -sign(metric) * ((result.substance or result).delta or 0.0)


def movement(metric: Metric, result: MetricResult) -> dict[str, Any]:
    """Collects the figures that a reason gives about a mean that moved."""
    counted = result.substance or result
    return {
        "metric": metric.name,
        "lower_is_better": metric.direction == "lower",
        "before": result.baseline or 0.0,
        "after": result.current or 0.0,
        "paired": result.paired,
        "worse": counted.worse,
        "better": counted.better,
    }


def is_regression(metric: Metric, result: MetricResult, gate: GateOptions) -> bool:
    """Tells whether the metric got worse by more than the tolerance, and by more than chance."""
    return result.p is not None and result.p <= gate.alpha + EPSILON and drop(metric, result) > gate.tolerance + EPSILON


def default_max_drop(result: MetricResult) -> float | None:
    """Returns a quarter of the scale, but at least three cases, for a tested metric. It guards small sets."""
    return None if result.p is None else max(0.25, 3 / result.paired)


def measure_overall(results: Results, pairs: Pairs, weights: Mapping[str, float]) -> MetricResult | None:
    """Combines the weighted metrics into `overall`, or returns `None` when none of them has a figure."""
    weighted = {name: result for name, result in results.items() if weights.get(name)}

    def combine(field: str) -> float | None:
        figures = {name: getattr(result, field) for name, result in weighted.items()}
        combined = overall({name: figure for name, figure in figures.items() if figure is not None}, weights)
        return None if combined is None else _tidy(combined)

    if combine("counted") is None:
        return None
    result = MetricResult(
        mean=combine("mean"),
        counted=combine("counted"),
        baseline=combine("baseline"),
        current=combine("current"),
        delta=combine("delta"),
        scored=max(result.scored for result in weighted.values()),
        unanswered=max(result.unanswered for result in weighted.values()),
        paired=max(result.paired for result in weighted.values()),
    )
    if result.delta is None:
        return result
    shares = pairs.new.shares(weights) * pairs.paired.any(axis=0)
    half = margin(pairs.new.counted - pairs.old.counted, pairs.new.units, shares)
    deltas = {name: (own.substance or own).delta for name, own in weighted.items()}
    real = overall({name: delta for name, delta in deltas.items() if delta is not None}, weights) or 0.0
    substance = (
        RealChange(delta=_within(real, result.delta)) if any(own.substance for own in weighted.values()) else None
    )
    return result.replace(interval=_interval(result.delta, half), substance=substance)


def _with_change(result: MetricResult, pairs: Pairs, column: int) -> MetricResult:
    metric, paired, moves = pairs.new.metrics[column], pairs.paired[:, column], pairs.moves[:, column]
    before = _aggregate(metric, pairs.old.counted[paired, column])
    after = _aggregate(metric, pairs.new.counted[paired, column])
    if before is None or after is None:
        return result
    delta = _tidy(after - before)
    half = margin(moves, pairs.new.units) if metric.percentile is None else None
    return result.replace(
        baseline=before,
        current=after,
        delta=delta,
        interval=_interval(delta, half),
        paired=int(paired.sum()),
        worse=int((moves < 0).sum()),
        better=int((moves > 0).sum()),
        substance=_real_change(pairs, column, delta),
    )


def _real_change(pairs: Pairs, column: int, delta: float) -> RealChange | None:
    gains, moves = present(pairs.real_moves[:, column]), present(pairs.moves[:, column])
    if np.array_equal(gains, moves):
        return None
    real = _tidy(float(gains.mean()) * sign(pairs.new.metrics[column]))
    return RealChange(
        delta=_within(real, delta) if pairs.new.informational[column] else real,
        worse=int((gains < 0).sum()),
        better=int((gains > 0).sum()),
    )


def _within(real: float, delta: float) -> float:
    """Keeps a change of substance between 0 and the mean's own, where it is only a part of that."""
    return _tidy(min(max(real, min(delta, 0.0)), max(delta, 0.0)))


def _interval(delta: float, half: float | None) -> tuple[float, float] | None:
    return None if half is None else (_tidy(max(delta - half, -1.0)), _tidy(min(delta + half, 1.0)))


def _aggregate(metric: Metric, values: Floats) -> float | None:
    figure = aggregate(metric, values.tolist())
    return None if figure is None else _tidy(figure)


def _tidy(figure: float) -> float:
    """Rounds away the error of floating point, and turns -0.0 into 0.0."""
    return round(figure, DECIMALS) + 0.0


def noise_of_means(scores: ScoreTable) -> dict[str, float]:
    """Estimates how far each mean, and `overall`, moves by chance: its 95% margin, but at least one case."""
    counted, counts = scores.counted, count_present(scores.counted, axis=0)
    noise = {
        metric.name: max(margin(counted[:, column], scores.units) or 0.0, 1 / int(counts[column]))
        for column, metric in enumerate(scores.metrics)
        if counts[column] and metric.percentile is None
    }
    shares = scores.shares(scores.run.rules.weights) * (counts > 0)
    if shares.any():
        noise[OVERALL] = max(margin(counted, scores.units, shares) or 0.0, 1 / int(counts[shares > 0].max()))
    return noise


def measure_slices(scores: ScoreTable, pairs: Pairs) -> tuple[SliceResult, ...]:
    """Measures the largest tags and each that has a limit. P-values are adjusted for tags as well as metrics."""
    rules, rows, paired_rows = scores.run.rules, _rows_by_tag(scores), _rows_by_tag(pairs.new)
    largest = sorted(rows, key=lambda tag: (-len(rows[tag]), tag))[:MOST_SLICES]
    tags = sorted({*largest, *(tag for limit in rules.limits.values() for tag in limit.tags if tag in rows)})
    parts = {tag: pairs.take(paired_rows.get(tag, np.empty(0, dtype=np.intp))) for tag in tags}
    # A slice of very few units can never be significant, so it does not count against the others.
    bonferroni_factor = max(1, sum(len({*part.new.units}) >= -np.log2(rules.gate.alpha) for part in parts.values()))
    slices = []
    for tag, part in parts.items():
        results = measure(scores.take(rows[tag]), part, _test_slice(part, bonferroni_factor, rules.gate))
        if combined := measure_overall(results, part, rules.weights):
            results[OVERALL] = combined
        slices.append(SliceResult(tag=tag, cases=len(rows[tag]), metrics=results))
    return tuple(slices)


def _rows_by_tag(scores: ScoreTable) -> dict[str, Indices]:
    rows = defaultdict(list)
    for row, entry in enumerate(scores.entries):
        for tag in set(entry.case.tags):
            rows[tag].append(row)
    return {tag: np.array(own, dtype=np.intp) for tag, own in rows.items()}


def _test_slice(part: Pairs, bonferroni_factor: int, gate: GateOptions) -> PValues:
    p = part.test(_FIRST_LOOK)
    smallest = min(p.worse.min(initial=1), p.better.min(initial=1))
    level = gate.alpha / bonferroni_factor
    if level / 10 < smallest < 2 * level + _ROUGHNESS:
        p = part.test()
    return PValues(np.minimum(p.worse * bonferroni_factor, 1), np.minimum(p.better * bonferroni_factor, 1))
