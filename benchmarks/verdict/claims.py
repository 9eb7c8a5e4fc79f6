"""Whether the report's other statements hold. These gate 100 cases under the default rules."""

from collections.abc import Callable, Iterator
from statistics import fmean

import numpy as np

from benchmarks.verdict.gating import first_baseline, gate
from benchmarks.verdict.noise import FLIPS, App, as_run, make_cases
from gate.records.decisions import Decision
from gate.records.rules import Stage
from gate.records.runs import Run
from gate.storage.baselines import as_baseline
from gate.verdict import decide

_CASES = 100
_TAGS = 10
_STEPS = 10

Experiment = Callable[[np.random.Generator], float]


def _run(app: App, rng: np.random.Generator) -> Run:
    return as_run(make_cases(_CASES), app.scores(rng))


def _gated(changed: App, main: App, rng: np.random.Generator, tags: int = 0) -> Decision:
    cases = make_cases(_CASES, tags=tags)
    return gate(changed, cases, first_baseline(main, cases, rng), rng).decision


def _says(decision: Decision, code: str) -> bool:
    return any(reason.code == code for reason in decision.reasons)


def _interval_holds(rng: np.random.Generator) -> bool:
    app = App.random(rng, _CASES)
    worse = app.broken(rng, 0.1)
    truth = (1 - 2 * FLIPS) * float((worse.chances - app.chances).mean())
    low, high = _gated(worse, app, rng).metrics["correctness"].interval or (1, -1)
    return low <= truth <= high


def _stated_drop_is_caught(rng: np.random.Generator) -> bool:
    app = App.random(rng, _CASES)
    stated = _gated(app, app, rng).metrics["correctness"].detectable or 0.0
    worse = app.broken(rng, stated / (1 - 2 * FLIPS), among=app.chances == 1)
    return _gated(worse, app, rng).metrics["correctness"].status == "fail"


def _false_improvement(rng: np.random.Generator) -> bool:
    app = App.random(rng, _CASES)
    return _says(_gated(app, app, rng), "improved")


def _false_slice(rng: np.random.Generator) -> bool:
    app = App.random(rng, _CASES)
    return _says(_gated(app, app, rng, _TAGS), "slice")


def _suggested_floor_fails(rng: np.random.Generator) -> bool:
    app = App.random(rng, _CASES)
    floors, later = decide(_run(app, rng), None).suggested_floors, decide(_run(app, rng), None).metrics
    return any((later[name].counted or 0.0) < floor for name, floor in floors.items())


def _cause(stage: Stage) -> Experiment:
    def is_named(rng: np.random.Generator) -> bool:
        app = App.random(rng, _CASES)
        worse = app.broken(rng, 0.2, among=app.retrieves_well == (stage == "generation"))
        decision = _gated(worse, app, rng)
        return decision.verdict == "fail" and decision.cause == stage

    return is_named


def small_merges(step: float) -> Experiment:
    def is_flagged(rng: np.random.Generator) -> float:
        """Gives whether any step failed when cases break, and the share of steps that did not pass when none do."""
        app = App.random(rng, _CASES)
        cases, flags = make_cases(_CASES), []
        baseline = first_baseline(app, cases, rng)
        for _ in range(_STEPS):
            app = app.broken(rng, step, among=app.chances == 1)
            gated = gate(app, cases, baseline, rng, on_main=True)
            flags.append(gated.decision.verdict == "fail" if step else gated.decision.verdict != "pass")
            if step and flags[-1]:
                return 1.0
            baseline = as_baseline(gated.run, baseline)
        return fmean(flags)

    return is_flagged


_EXPERIMENTS: tuple[tuple[str, Experiment, int], ...] = (
    ("The 95% interval holds the true change in correctness, with 10% of cases broken", _interval_holds, 10),
    ("A drop in correctness of the size that a harmless run stated fails that metric", _stated_drop_is_caught, 20),
    ("20% of cases broken in retrieval: it fails, and the cause is `retrieval`", _cause("retrieval"), 20),
    ("20% of cases broken in generation: it fails, and the cause is `generation`", _cause("generation"), 20),
    ("A harmless change is called an improvement", _false_improvement, 10),
    ("A harmless change gets a slice warning, with ten tags", _false_slice, 20),
    ("A harmless change falls under any of the nine suggested floors", _suggested_floor_fails, 10),
    ("Of ten harmless changes in a row, each merged: the share that is warned or blocked", small_merges(0.0), 40),
)


def merges(runs: int, seed: int) -> Iterator[str]:
    rng, times = np.random.default_rng(seed), max(1, runs // 20)
    stopped = sum(small_merges(0.02)(rng) for _ in range(times))
    yield f"Of ten changes in a row that each break 2% of 100 cases, one is blocked in {stopped:.0f} of {times} runs."


def claims(runs: int, seed: int) -> Iterator[str]:
    yield "| With 100 cases | How often | Simulations |"
    yield "|---|--:|--:|"
    for index, (label, experiment, cost) in enumerate(_EXPERIMENTS):
        rng, times = np.random.default_rng([seed, index]), max(1, runs // cost)
        yield f"| {label} | {fmean(experiment(rng) for _ in range(times)):.1%} | {times:,} |"
