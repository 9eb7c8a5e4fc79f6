from itertools import product

import numpy as np
import pytest
from scipy import stats

from gate.verdict import decide
from gate.verdict.statistics import sign_flip_test, t_quantile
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


def test_many_units_get_the_p_of_the_sign_test_and_a_rare_metric_keeps_its_own():
    gains = np.zeros((2000, 2))
    gains[:1040, 0], gains[1040:, 0], gains[-3:, 1] = -1, 1, -1

    assert sign_flip_test(gains[:, :1]).worse == pytest.approx([stats.binom.sf(1039, 2000, 0.5)], abs=0.005)
    assert sign_flip_test(gains).worse[1] == pytest.approx(1 / 8, abs=0.01)


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 30, 9999])
def test_t_quantile_matches_scipy(freedom):
    assert t_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), rel=2e-3)


def test_the_interval_is_the_paired_t_interval():
    before, after = np.random.default_rng(0).random((2, 30))

    result = decide(make_run({"mrr": after}), make_run({"mrr": before})).metrics["mrr"]

    assert result.interval == pytest.approx(tuple(stats.ttest_rel(after, before).confidence_interval()), abs=1e-6)


def test_a_group_counts_once_however_many_cases_it_has():
    before, after = np.random.default_rng(0).random((2, 12))
    groups = {index: {"group": f"g{index // 5}"} for index in range(60)}

    single = decide(make_run({"mrr": after}), make_run({"mrr": before})).metrics["mrr"]
    grouped = decide(*(make_run({"mrr": side.repeat(5)}, cases=groups) for side in (after, before))).metrics["mrr"]

    assert grouped.interval == pytest.approx(single.interval)
    assert grouped.p == single.p


def test_one_case_has_no_interval_and_no_interval_leaves_the_scale():
    assert decide(make_run({"mrr": [0]}), make_run({"mrr": [1]})).metrics["mrr"].interval is None
    assert decide(make_run({"mrr": [0, 1]}), make_run({"mrr": [1, 1]})).metrics["mrr"].interval == (-1, 1)


def test_overall_has_the_interval_of_the_weighted_cases():
    before, after = np.random.default_rng(1).random((2, 2, 25))
    runs = [make_run({"faithfulness": side[0], "context_recall": side[1]}) for side in (after, before)]
    shares = np.array([0.25, 0.20]) / 0.45

    overall = decide(*runs).overall

    expected = stats.ttest_rel(shares @ after, shares @ before).confidence_interval()
    assert overall.interval == pytest.approx(tuple(expected), abs=1e-6)
    assert overall.delta == pytest.approx((shares @ (after - before)).mean())
