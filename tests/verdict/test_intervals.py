import numpy as np
import pytest
from scipy import stats

from gate.verdict import decide
from gate.verdict.statistics import t_quantile
from tests.support.runs import make_run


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
