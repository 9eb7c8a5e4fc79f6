from itertools import product

import numpy as np
import pytest
from scipy import stats

from gate.verdict import decide
from gate.verdict.statistics import sign_flip_test
from tests.support.runs import make_run


def scipy_p(gains, alternative="less"):
    options = {"permutation_type": "samples", "n_resamples": np.inf, "vectorized": True}
    return stats.permutation_test((gains,), np.sum, alternative=alternative, **options).pvalue


def westfall_young(gains):
    """The step-down min-p procedure as its definition reads, in whole numbers."""
    sums = np.array([np.array(signs) @ gains for signs in product((1, -1), repeat=len(gains))])
    raw = (sums[None, :, :] <= sums[:, None, :]).mean(axis=1)
    order, adjusted, highest = np.argsort(raw[0]), np.ones(gains.shape[1]), 0
    for step, metric in enumerate(order):
        highest = max(highest, (raw[:, order[step:]].min(axis=1) <= raw[0, metric]).mean())
        adjusted[metric] = highest
    return adjusted


@pytest.mark.parametrize("seed", range(12))
def test_p_values_equal_scipys_exact_test(seed):
    rng = np.random.default_rng(seed)
    steps = rng.choice([1, 3, 1000])
    before, after = rng.integers(0, steps + 1, (2, rng.integers(4, 14)))

    result = decide(make_run({"token_f1": after / steps}), make_run({"token_f1": before / steps})).metrics["token_f1"]

    assert result.p == pytest.approx(scipy_p(after - before), abs=1e-12)
    assert result.p_better == pytest.approx(scipy_p(after - before, "greater"), abs=1e-12)


@pytest.mark.parametrize("seed", range(10))
def test_adjusted_p_values_follow_the_definition(seed):
    rng = np.random.default_rng(seed)
    gains = rng.integers(-3, 2, (9, 1)) * rng.integers(0, 2, (9, 4)) + rng.integers(-1, 2, (9, 4))

    found = sign_flip_test(gains / 7)

    assert found.worse == pytest.approx(westfall_young(gains))
    assert found.better == pytest.approx(westfall_young(-gains))


@pytest.mark.parametrize(("worse", "better"), [(13, 5), (30, 20), (60, 40), (25, 25), (280, 240)])
def test_sampled_p_values_are_near_the_exact_ones(worse, better):
    gains = np.array([-1.0] * worse + [0.0] * 50 + [1.0] * better)[:, None]
    exact = stats.binomtest(worse, worse + better, alternative="greater").pvalue

    assert sign_flip_test(gains).worse[0] == pytest.approx(exact, abs=4 * np.sqrt(exact * (1 - exact) / 20_000))


def test_the_far_tail_is_bounded_and_never_zero():
    p = sign_flip_test(np.full((60, 1), -1.0)).worse[0]

    assert 2.0**-60 <= p < 1e-12


def test_the_test_is_exact_when_few_of_many_units_differ():
    gains = np.zeros((5000, 1))
    gains[::1000] = -1

    assert sign_flip_test(gains).worse[0] == 1 / 32


def test_metrics_that_move_as_one_cost_nothing_and_independent_ones_do():
    alike = np.tile([[-1.0]], (6, 9))
    apart = np.kron(np.eye(2), -np.ones((6, 1)))

    assert sign_flip_test(alike).worse == pytest.approx([1 / 64] * 9)
    assert sign_flip_test(apart).worse == pytest.approx([1 - (63 / 64) ** 2] * 2)


def test_one_very_bad_case_does_not_hide_a_steady_drop_on_another_metric():
    gains = np.zeros((9, 2))
    gains[0, 0], gains[1:, 1] = -1, -0.05

    assert sign_flip_test(gains).worse[1] == 1 / 256
