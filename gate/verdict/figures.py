"""Computes the figures of each metric, over all cases and by tag: its mean, its change, and how sure that change is."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress
from math import ceil, log2, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np

from gate.metrics import aggregate, overall
from gate.records.decisions import MetricResult, RealChange, Sensitivity, SliceResult
from gate.records.rules import ANSWERED, AUTO, OVERALL, GateOptions, Metric
from gate.verdict.pairs import Pairs
from gate.verdict.scores import DECIMALS, ScoreTable, sign
from gate.verdict.statistics import EPSILON, Floats, Indices, PValues, count_present, margin, mean_of_present, present

MOST_SLICES = 100
_FIRST_LOOK = 1_000  # draws; enough to see that most slices are nowhere near significant
_ROUGHNESS = 0.02  # so few draws cannot tell smaller p-values apart

Results = dict[str, MetricResult]
_POWER = NormalDist().inv_cdf(0.8)
_FEWEST_BROKEN = 5
_MOST_TRIALS = 20
_MOST_GROWTH = 20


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


@dataclass(frozen=True)
class _Study:
    units: float
    noise: float
    """The sum over units of the squared gain, in steps of one unit that breaks outright."""
    level: float
    """The p-value that the metric must reach by itself."""
    tolerance: float
    bias_margin: float

    @property
    def drop(self) -> float:
        """Solves k = z * sqrt(noise + k) + power * sqrt(noise) for the number k of units that break."""
        z, luck = max(NormalDist().inv_cdf(1 - self.level), 0), _POWER * sqrt(self.noise)
        broken = luck + z * z / 2 + z * sqrt(z * z / 4 + luck + self.noise)
        significant = max(broken, ceil(-log2(self.level)), _FEWEST_BROKEN) / self.units + self.bias_margin
        return min(max(significant, self.tolerance + luck / self.units), 1.0)


def detectable_drops(pairs: Pairs) -> dict[str, float]:
    return {name: study.drop for name, study in _studies(pairs).items()}


def sensitivity(pairs: Pairs, baseline: ScoreTable) -> Sensitivity | None:
    """Reports on correctness, which people know best, or else on the metric that shows drops least well."""
    studies, gate, noisy_judge = _studies(pairs), pairs.new.run.rules.gate, not pairs.new.run.judge.deterministic
    if not studies:
        return None
    name = max(studies, key=lambda n: (n == "correctness", n != ANSWERED, studies[n].units, studies[n].drop))
    study, column = studies[name], pairs.new.names.index(name)
    trials = int(pairs.new.trials.max())
    growth = _growth_to_halve(study)
    repeatable = 0.0 if gate.trials == AUTO else _repeatable(baseline, column, study, trials, noisy_judge)
    return Sensitivity(
        metric=name,
        drop=study.drop,
        cases_to_halve=None if growth is None else ceil(int(pairs.paired[:, column].sum()) * growth - EPSILON),
        trials_to_halve=_trials_to_halve(study, trials, repeatable),
    )


def _studies(pairs: Pairs) -> dict[str, _Study]:
    gate, columns = pairs.new.run.rules.gate, np.flatnonzero(pairs.tested).tolist()
    sizes = pairs.by_unit(pairs.paired.astype(float))
    unit_gains = pairs.by_unit(pairs.gains)
    # A metric on which few units differ cannot reach alpha, and so costs the others nothing.
    competing = np.count_nonzero(unit_gains, axis=0) >= -log2(gate.alpha)
    studies = {}
    for index, column in enumerate(columns):
        units, cases = np.count_nonzero(sizes[:, index]), sizes[:, index].sum()
        noise = float(((unit_gains[:, index] / (cases / units)) ** 2).sum())
        level = gate.alpha / (1 + int(competing.sum()) - int(competing[index]))
        bias_margin = float(pairs.bias.margin[:, column].sum() / cases)
        studies[pairs.new.names[column]] = _Study(int(units), noise, level, gate.tolerance, bias_margin)
    return studies


def _growth_to_halve(study: _Study) -> float | None:
    """Returns the factor by which the dataset must grow to show a drop of half the size."""
    for factor in (tenths / 10 for tenths in range(11, 10 * _MOST_GROWTH + 1)):
        if replace(study, units=study.units * factor, noise=study.noise * factor).drop <= study.drop / 2 + EPSILON:
            return factor
    return None


def _repeatable(baseline: ScoreTable, column: int, study: _Study, trials: int, noisy_judge: bool) -> float:
    """Estimates the part of the noise that comes from answering and judging again, which trials average away."""
    repeated = baseline.given[baseline.trials > 1, :, column]
    counts = np.count_nonzero(~np.isnan(repeated), axis=1)
    if not (counts > 1).any():
        return study.noise if noisy_judge else 0.0
    repeated, counts = repeated[counts > 1], counts[counts > 1]
    variances = np.nansum((repeated - mean_of_present(repeated, axis=1)[:, None]) ** 2, axis=1) / (counts - 1)
    return min(study.noise, 2 * float(variances.mean()) * study.units / trials)


def _trials_to_halve(study: _Study, trials: int, repeatable: float) -> int | None:
    for more in range(trials + 1, _MOST_TRIALS + 1):
        if replace(study, noise=study.noise - repeatable * (1 - trials / more)).drop <= study.drop / 2 + EPSILON:
            return more
    return None
