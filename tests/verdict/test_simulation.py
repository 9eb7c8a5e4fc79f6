"""Samples of benchmarks/verdict, which hold the gate to the rates that docs/benchmarks.md states.

They are small, to be fast, so they catch a rule that has gone wrong and not one that has slipped by a point.
"""

import numpy as np
import pytest

from benchmarks.verdict.claims import small_merges
from benchmarks.verdict.rates import ERRATIC, HARMLESS, REDRAWN, TENTH, Scenario, simulate


def test_a_harmless_change_is_seldom_blocked_or_warned_and_costs_little():
    rates = simulate(Scenario(100, HARMLESS), runs=50, seed=0)

    assert rates.plain > 0.1
    assert rates.blocked <= 0.01
    assert rates.warned <= 0.05
    assert rates.lists_worse <= 0.1
    assert rates.calls <= 1.3


@pytest.mark.parametrize("cases", [20, 40])
def test_a_harmless_change_that_redraws_a_fifth_of_the_cases_is_seldom_blocked(cases):
    assert simulate(Scenario(cases, REDRAWN), runs=40, seed=0).blocked <= 0.03


@pytest.mark.parametrize(("change", "promised"), [(TENTH, 0.9), (ERRATIC, 0.85)])
def test_a_real_fault_is_caught(change, promised):
    assert simulate(Scenario(100, change), runs=20, seed=0).blocked >= promised


def test_ten_merges_that_each_break_two_cases_in_a_hundred_are_stopped():
    assert small_merges(0.02)(np.random.default_rng(0))
