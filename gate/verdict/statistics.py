"""The paired sign-flip test and the margin of a mean, on bare arrays.

If a change is harmless, which side of a unit is called "before" is a coin toss, and each gain could as well have had
the other sign. The test is one-sided, and corrected over metrics by step-down min-p (Westfall and Young, 1993).
Flipping all of a unit's metrics together keeps their correlation, so that nine metrics which move as one are not
corrected for nine times over. A unit is a `group` of cases, or a case that has none.
"""

from dataclasses import dataclass
from math import isnan, pi, sqrt, tan
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

EPSILON = 1e-9
"""Figures this close are equal: in floats, 0.90 - 0.88 is more than 0.02."""
DRAWS = 20_000

_SEED = 20_260_101
_BLOCK = 8  # units whose signs one random byte decides
_MANY_UNITS = 400  # a sum of so many flipped gains is as good as normal
_UPPER = 0.975
_Z = NormalDist().inv_cdf(_UPPER)


@dataclass(frozen=True)
class PValues:
    """Each metric's p-values for a drop and for a gain, adjusted over all the metrics."""

    worse: Floats
    better: Floats


def sign_flip_test(gains: Floats, draws: int = DRAWS) -> PValues:
    """Tests `gains`, which has a row for each unit and a column for each metric.

    The test is exact when trying every choice of signs costs under four times `draws`.
    """
    worse, better = np.ones(gains.shape[1]), np.ones(gains.shape[1])
    moved = gains.any(axis=0)
    if moved.any():
        gains = gains[:, moved]
        differing = gains[gains.any(axis=1)]
        exact = len(differing) <= np.log2(4 * draws)
        sums = np.ascontiguousarray((_every_sum(differing) if exact else _random_sums(gains, draws)).T)
        ordered = np.sort(sums, axis=1)
        worse[moved] = np.minimum(_min_p(sums, ordered), _ceiling(gains))
        better[moved] = np.minimum(_min_p(-sums, -ordered[:, ::-1]), _ceiling(-gains))
    return PValues(worse, better)


def _every_sum(gains: Floats) -> Floats:
    """Returns the columns' sums under each choice of signs, the observed one first."""
    sums = np.zeros((1, gains.shape[1]))
    for row in gains:
        sums = np.concatenate([sums + row, sums - row])
    return sums


def _random_sums(gains: Floats, draws: int) -> Floats:
    """Returns the columns' sums under `draws` choices of signs, the observed one first.

    A unit's signs depend on its row alone. Were they dealt to the differing units only, one more worse case would
    deal everyone new signs, and could raise the p-value.
    """
    bits = np.random.PCG64(_SEED)  # numpy keeps a bit generator's raw stream the same in every version
    sums = np.zeros((draws, gains.shape[1]))
    is_rare = np.count_nonzero(gains, axis=0) < _MANY_UNITS
    in_bulk = gains.any(axis=1) & ~gains[:, is_rare].any(axis=1)
    if np.count_nonzero(in_bulk) >= _MANY_UNITS:
        sums, gains = _normal_sums(gains[in_bulk], draws), gains[~in_bulk]
    for start in range(0, len(gains), _BLOCK):
        block = gains[start : start + _BLOCK]
        choices = bits.random_raw(draws // 8 + 1).astype("<u8").view(np.uint8)[:draws]
        if block.any():
            choices[0] = 0
            sums += _every_sum(block).take(choices, axis=0, mode="wrap")
    return sums


def _normal_sums(gains: Floats, draws: int) -> Floats:
    """Draws the sums of many units from the normal distribution with their covariance, which is far quicker."""
    root = np.linalg.qr(gains, mode="r")
    sums: Floats = np.random.default_rng(_SEED).standard_normal((draws, len(root))) @ root
    sums[0] = gains.sum(axis=0)
    return sums


def _min_p(sums: Floats, ordered: Floats) -> Floats:
    """Adjusts each metric's p-value to how often it, or a metric that looks less extreme, falls as far by chance."""
    ranks = np.count_nonzero(sums <= sums[:, :1] + EPSILON, axis=1)
    order = np.argsort(ranks, kind="stable")
    adjusted = np.ones(len(sums))
    for step, metric in enumerate(order):
        if ranks[metric] < sums.shape[1]:
            as_extreme = np.zeros(sums.shape[1], dtype=bool)
            for rival in order[step:]:
                as_extreme |= sums[rival] < ordered[rival, ranks[metric]] - EPSILON
            adjusted[metric] = np.count_nonzero(as_extreme) / len(as_extreme)
    adjusted[order] = np.maximum.accumulate(adjusted[order])
    return adjusted


def _ceiling(gains: Floats) -> Floats:
    """Bounds the exact p-value (Hoeffding, with Bonferroni), which reaches further into the tail than draws do."""
    fall = np.maximum(-gains.sum(axis=0), 0)
    bound: Floats = gains.shape[1] * np.exp(-(fall**2) / (2 * (gains**2).sum(axis=0)))
    return bound


def margin(values: Floats, units: Indices, weights: Floats | None = None) -> float | None:
    """Returns half the 95% t interval of a column's mean, or of the weighted mean of several columns' means.

    The standard error is the cluster-robust one (Liang and Zeger, 1986); with no groups it is the usual s/sqrt(n).
    """
    columns = values[:, None] if weights is None else values[:, weights > 0]
    seen = ~np.isnan(columns)
    size = int(np.count_nonzero(np.bincount(units[seen.any(axis=1)])))
    if size < 2:
        return None
    counts = seen.sum(axis=0)
    pulls = np.where(seen, columns - np.nansum(columns, axis=0) / counts, 0) / counts
    shares = 1.0 if weights is None else weights[weights > 0] / weights.sum()
    by_unit = np.bincount(units, (pulls * shares).sum(axis=1))
    return t_quantile(size - 1) * sqrt((by_unit**2).sum() * size / (size - 1))


def t_quantile(freedom: int) -> float:
    """Returns the 97.5% quantile of Student's t.

    It has closed forms for one and two degrees of freedom. From three on, Abramowitz and Stegun 26.7.5 is within 0.2%.
    """
    if freedom == 1:
        return tan(pi * (_UPPER - 0.5))
    if freedom == 2:
        return (2 * _UPPER - 1) / sqrt(2 * _UPPER * (1 - _UPPER))
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
    )
    return float(sum(term / freedom**power for power, term in enumerate(terms)))


def sum_by_unit(values: Floats, units: Indices) -> Floats:
    """Adds up the rows of each unit. NaN counts as 0."""
    sums = np.zeros((units.max(initial=-1) + 1, *values.shape[1:]))
    np.add.at(sums, units, np.nan_to_num(values))
    return sums


def mean_of_present(values: Floats, axis: int) -> Floats:
    """Does what `np.nanmean` does, without its warning where nothing is present."""
    counts = count_present(values, axis)
    means: Floats = np.nansum(values, axis=axis) / np.where(counts, counts, np.nan)
    return means


def count_present(values: Floats, axis: int) -> Indices:
    return np.asarray(np.count_nonzero(~np.isnan(values), axis=axis))


def present(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def or_none(score: float) -> float | None:
    return None if isnan(score) else float(score)
