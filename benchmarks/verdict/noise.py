"""A simulated app and judge.

A fifth of the cases vary between runs, each with its own chance of going well. Of the rest, 85% always go well and
15% never do. Half of the cases go wrong in retrieval, which costs all nine metrics, and half in generation, which
costs six. The judge flips 3% of its verdicts: one for each yes/no metric, and two for each graded one.
"""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cache
from typing import Literal, Self

import numpy as np

from gate.metrics import ON_BY_DEFAULT, define
from gate.records.cases import Answer, Case, Context
from gate.records.findings import JudgeIdentity
from gate.records.rules import AUTO, GateOptions, MetricOptions, Rules
from gate.records.runs import CaseRun, Run, Score, Trial
from gate.verdict.statistics import Flags, Floats

VARYING = 0.2
USUALLY_GOOD = 0.85
FLIPS = 0.03

METRICS = tuple(define(name, MetricOptions()) for name in sorted(ON_BY_DEFAULT))
_VERDICTS = np.array([1 if metric.binary else 2 for metric in METRICS])
_OF_RETRIEVAL = np.array([metric.stage == "retrieval" for metric in METRICS])
_REFERENCE = "the fact"
_JUDGE = JudgeIdentity(kind="llm", label="simulated", fingerprints={}, deterministic=False)


@dataclass(frozen=True)
class App:
    chances: Floats
    """For each group, the chance that it goes well."""
    retrieves_well: Flags
    """For each group: when it goes wrong, that is in generation."""
    group_size: int = 1
    """How many cases stand or fall together."""

    @classmethod
    def random(cls, rng: np.random.Generator, cases: int, group_size: int = 1) -> Self:
        groups = cases // group_size
        chances = np.where(rng.random(groups) < VARYING, rng.random(groups), rng.random(groups) < USUALLY_GOOD)
        return cls(chances, rng.random(groups) < 0.5, group_size)

    def broken(self, rng: np.random.Generator, share: float, among: Flags | None = None) -> Self:
        """With this share of its cases always going wrong. They are drawn blind, so some went wrong already."""
        order = rng.permutation(len(self.chances) if among is None else np.flatnonzero(among))
        chances = self.chances.copy()
        chances[order[: round(share * len(chances))]] = 0
        return replace(self, chances=chances)

    def redrawn(self, rng: np.random.Generator, share: float) -> Self:
        """Draws this share of the cases anew, as a harmless change of model or prompt does."""
        picked = rng.permutation(len(self.chances))[: round(share * len(self.chances))]
        chances = self.chances.copy()
        chances[picked] = self.random(rng, len(picked)).chances
        return replace(self, chances=chances)

    def erratic(self, share: float) -> Self:
        """Makes any answer go wrong this often, on top of how often it did."""
        return replace(self, chances=self.chances * (1 - share))

    def scores(self, rng: np.random.Generator, trials: int = 1) -> Floats:
        """By case, trial and metric."""
        went_well = rng.random((len(self.chances), trials, 1)) < self.chances[:, None, None]
        good = (went_well | (self.retrieves_well[:, None, None] & _OF_RETRIEVAL)).repeat(self.group_size, axis=0)
        flipped = rng.binomial(_VERDICTS, FLIPS, good.shape) / _VERDICTS
        scores: Floats = np.where(good, 1 - flipped, flipped)
        return scores


@cache
def make_cases(count: int, group_size: int = 1, tags: int = 0) -> tuple[Case, ...]:
    return tuple(
        Case(
            id=f"q{index:05}",
            question=f"Question {index}?",
            reference=(_REFERENCE,),
            group=f"g{index // group_size}" if group_size > 1 else None,
            tags=(f"t{index % tags}",) if tags else (),
        )
        for index in range(count)
    )


def as_run(cases: tuple[Case, ...], values: Floats, trials: int | Literal["auto"] = AUTO) -> Run:
    entries = (
        CaseRun(case=case, trials=tuple(as_trial(*t) for t in own)) for case, own in zip(cases, values, strict=True)
    )
    return Run(
        id="simulated",
        name="simulated",
        created_at=datetime(2026, 1, 1, tzinfo=UTC),
        judge=_JUDGE,
        metrics={metric.name: metric for metric in METRICS},
        rules=Rules(gate=GateOptions(trials=trials)),
        cases=tuple(entries),
    )


@cache
def as_trial(*values: float) -> Trial:
    scores = {metric.name: Score(value=value) for metric, value in zip(METRICS, values, strict=True)}
    # The answer's wording varies with its scores, so a judge's flip looks like a change in generation.
    found = np.array(values)[_OF_RETRIEVAL].mean() >= 0.5
    passage = Context(text=f"A passage with {_REFERENCE}." if found else "A passage on something else.")
    return Trial(answer=Answer(text=f"An answer that scores {sum(values)}.", contexts=(passage,)), scores=scores)
