import numpy as np
import pytest

from gate.verdict import decide
from tests.support.runs import OTHER_JUDGE, first_trial, make_run, reworded
from tests.support.verdicts import ones


def noisy(cases, trials=1, **options):
    """Two runs of an app whose every third case is a coin toss."""
    rng = np.random.default_rng(0)
    chances = np.where(np.arange(cases) % 3, 1, 0.5)[:, None]
    return [
        make_run({"correctness": [*map(tuple, 1.0 * (rng.random((cases, trials)) < chances))]}, **options) for _ in "ab"
    ]


@pytest.mark.parametrize("cases", [10, 40, 100])
def test_without_noise_the_stated_drop_is_the_smallest_that_fails(cases):
    run = make_run({"correctness": ones(cases)}, limits={"correctness": {"max_drop": 1}})

    stated = decide(run, run).sensitivity

    assert (stated.metric, stated.drop, stated.trials_to_halve) == ("correctness", 5 / cases, None)
    for wrong, fails in ((5, True), (4, False)):
        worse = run.replace(cases=make_run({"correctness": ones(cases, wrong=wrong)}).cases)
        assert (decide(reworded(worse), run).verdict == "fail") is fails


def test_as_many_cases_as_it_says_do_halve_the_drop():
    stated = decide(*noisy(200)).sensitivity

    assert stated.drop > 5 / 200
    assert decide(*noisy(stated.cases_to_halve)).sensitivity.drop == pytest.approx(stated.drop / 2, rel=0.1)


def test_as_many_trials_as_it_says_do_halve_the_drop():
    run, main = noisy(300, trials=3)

    stated = decide(first_trial(run), main).sensitivity

    assert decide(*noisy(300, stated.trials_to_halve)).sensitivity.drop == pytest.approx(stated.drop / 2, rel=0.15)


def test_trials_are_not_advised_when_nothing_says_that_runs_vary():
    assert decide(*noisy(300)).sensitivity.trials_to_halve is None
    assert decide(*noisy(300, judge=OTHER_JUDGE)).sensitivity.trials_to_halve


def test_groups_count_as_one_case():
    run = make_run({"correctness": ones(100)}, cases={index: {"group": f"g{index // 5}"} for index in range(100)})

    assert decide(run, run).sensitivity.drop == 0.25


def test_no_number_of_cases_shows_a_drop_within_the_tolerance():
    run = make_run({"correctness": ones(500)})

    stated = decide(run, run).sensitivity

    assert (stated.drop, stated.cases_to_halve) == (0.02, None)
