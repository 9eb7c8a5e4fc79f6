"""Puts a simulated app through the product's own trial rule, verdict and recording of baselines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from benchmarks.verdict.noise import App, as_run, as_trial
from gate.pipeline.job import run_to_end
from gate.pipeline.rerun import Round, run_trials
from gate.records.cases import Case
from gate.records.decisions import Decision
from gate.records.facts.coverage import NoBaseline
from gate.records.outcomes import Outcome
from gate.records.rules import AUTO
from gate.records.runs import CaseRun, Run, Trial
from gate.storage.baselines import as_baseline
from gate.verdict import decide, wanted_reruns

Trials = int | Literal["auto"]


@dataclass(frozen=True)
class Gated:
    run: Run
    decision: Decision

    @property
    def calls(self) -> float:
        """The answers that were asked for and judged, for each case."""
        return sum(len(entry.trials) + len(entry.reruns) for entry in self.run.cases) / len(self.run.cases)


def gate(
    app: App,
    cases: tuple[Case, ...],
    baseline: Run | None,
    rng: np.random.Generator,
    trials: Trials = AUTO,
    *,
    on_main: bool = False,
) -> Gated:
    """Evaluates the app as a pull request, or as a push to main."""
    blank = as_run((), np.empty(0), trials).replace(id=f"{rng.integers(2**48):012x}")
    source = _SimulatedTrials(app, {case.id: row for row, case in enumerate(cases)}, blank, baseline, rng, on_main)
    outcome = run_to_end(run_trials(source, cases, blank.rules.gate.full_trials, may_stop=not on_main))
    assert outcome.run is not None
    return Gated(outcome.run, outcome.decision)


def first_baseline(app: App, cases: tuple[Case, ...], rng: np.random.Generator, trials: Trials = AUTO) -> Run:
    return as_baseline(gate(app, cases, None, rng, trials, on_main=True).run)


@dataclass(frozen=True)
class _SimulatedTrials:
    app: App
    rows: dict[str, int]
    blank: Run
    baseline: Run | None
    rng: np.random.Generator
    on_main: bool

    async def play(self, round_: Round, cases: Sequence[Case]) -> dict[str, Trial]:
        scores = self.app.scores(self.rng)[:, 0].tolist()
        return {case.id: as_trial(*scores[self.rows[case.id]]) for case in cases}

    async def suspects(self, played: tuple[CaseRun, ...]) -> set[str]:
        """Names none, because no simulated case is critical and no metric has a limit."""
        return set()

    async def wanted(self, played: tuple[CaseRun, ...]) -> set[str]:
        return wanted_reruns(self.blank.replace(cases=played), self.baseline, self.baseline, recording=self.on_main)

    async def conclude(self, played: tuple[CaseRun, ...]) -> Outcome:
        """Decides on the run. Nothing reads the verdict on a first baseline, so that one is spared."""
        run = self.blank.replace(cases=played)
        decision = decide(run, self.baseline) if self.baseline else decide(None, known=[NoBaseline()])
        return Outcome(name=run.name, decision=decision, run=run)
