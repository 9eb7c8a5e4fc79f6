import numpy as np
import pytest

from benchmarks.verdict.gating import first_baseline, gate
from benchmarks.verdict.noise import App, make_cases
from gate.storage.baselines import as_baseline
from gate.storage.runfile import dump_run, parse_run
from gate.verdict import REPEATS, probe_size

CASES = make_cases(100)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def app(rng):
    return App.random(rng, len(CASES))


def counts(baseline):
    return {len(scores) for entry in baseline.cases for scores in entry.repeats.values()}


def test_only_the_first_baseline_pays_for_its_repeats(app, rng):
    first = gate(app, CASES, None, rng, on_main=True)
    second = gate(app, CASES, baseline := as_baseline(first.run), rng, on_main=True)

    assert (first.calls, counts(baseline)) == (1 + REPEATS, {REPEATS})
    assert second.calls <= 1.3
    assert counts(as_baseline(second.run, baseline)) == {REPEATS}
    assert as_baseline(first.run, baseline) == baseline


def test_repeats_survive_the_file_and_add_little_to_it(app, rng):
    baseline = first_baseline(app, CASES, rng)

    assert parse_run(dump_run(baseline), "the file").cases == baseline.cases
    assert len(dump_run(baseline)) < 1.6 * len(dump_run(first_baseline(app, CASES, rng, trials=1)))


@pytest.mark.parametrize("change", [lambda app, rng: app.broken(rng, 0.1), lambda app, rng: app.erratic(0.4)])
def test_a_merged_fault_is_not_held_against_the_next_change(app, rng, change):
    baseline, worse = first_baseline(app, CASES, rng), change(app, rng)
    merged = gate(worse, CASES, baseline, rng, on_main=True)
    baseline = as_baseline(merged.run, baseline)
    repeats = np.mean([entry.repeats["correctness"] for entry in baseline.cases])

    assert merged.decision.verdict == "fail"
    assert repeats == pytest.approx(worse.chances.mean(), abs=0.06)
    assert gate(worse, CASES, baseline, rng).decision.verdict != "fail"


def test_a_baseline_without_repeats_serves_and_gives_the_next_one_a_score(app, rng):
    old = first_baseline(app, CASES, rng, trials=1)
    pushed = gate(app, CASES, old, rng, on_main=True)

    assert gate(app.broken(rng, 0.3), CASES, old, rng).decision.verdict == "fail"
    assert pushed.calls < 1 + REPEATS
    assert counts(as_baseline(pushed.run, old)) == {REPEATS}


def test_an_edited_case_inherits_nothing(app, rng):
    baseline = first_baseline(app, CASES, rng)
    edited = (CASES[0].replace(reference=("Another fact",)), *CASES[1:])

    assert len(gate(app, edited, baseline, rng, on_main=True).run.cases[0].reruns) >= REPEATS


@pytest.mark.parametrize(
    ("cases", "failing", "probed"), [(2, 2, 2), (40, 0, 3), (100, 0, 5), (100, 8, 8), (100, 60, 15), (1000, 300, 20)]
)
def test_the_probe_for_variation_is_small_and_grows_with_the_failing_cases(cases, failing, probed):
    assert probe_size(cases, failing) == probed
