"""Puts a simulated app through the product's own trial rule, verdict and recording of baselines."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from benchmarks.verdict.noise import App, as_run, as_trial
from gate.pipeline.job import run_to_end
from gate.pipeline.rerun import Round, play_trials
from gate.records.cases import Case
from gate.records.decisions import Decision
from gate.records.rules import AUTO
from gate.records.runs import CaseRun, Run, Trial
from gate.storage.baselines import as_baseline
from gate.verdict import Comparison, cases_to_rerun, decide_on

Trials = int | Literal["auto"]


@dataclass(frozen=True)
class Gated:
    comparison: Comparison

    @property
    def run(self) -> Run:
        return self.comparison.as_given

    @cached_property
    def decision(self) -> Decision:
        return decide_on(self.comparison)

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
    return Gated(run_to_end(play_trials(source, cases, blank.rules.gate.full_trials, may_stop=not on_main)))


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

    async def compare(self, played: tuple[CaseRun, ...]) -> Comparison:
        return Comparison(self.blank.replace(cases=played), self.baseline)

    def cases_to_rerun(self, comparison: Comparison) -> set[str]:
        return cases_to_rerun(comparison, recording=self.on_main)
