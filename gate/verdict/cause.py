"""Lists the cases that got worse or better, and finds which part of the app the worse ones point to.

Noise makes cases worse and better alike, in retrieval and in generation. So a stage is charged with what it made
worse, less what it made better, and the better cases show how much of that may be noise.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import sqrt
from typing import Self

import numpy as np

from gate.records.decisions import CaseChange, Cause, Fact, Reason
from gate.records.rules import OVERALL
from gate.verdict.attribution import LOSSES, Attribution, Revisions, ScoredAnswer, attribute
from gate.verdict.compare import NOTABLE, Comparison
from gate.verdict.normalize import Passages
from gate.verdict.rules import FELL, verdict_of
from gate.verdict.scores import ScoreTable
from gate.verdict.statistics import EPSILON, Floats, or_none

_STAGES: tuple[Cause, ...] = ("retrieval", "generation", "corpus")
_OF_ANY_STAGE = (*FELL, "confirmed_breaks", "loosened_to_pass")
_OF_ONE_METRIC = ("critical", "max_broken", "slice", "floor", "ceiling")
_SLIGHT = 0.02
_FEWEST_CONTROLS = 5
_MINOR_SHARE = 0.25
_STANDARD_ERRORS = 2


@dataclass(frozen=True)
class MovedCase:
    record: CaseChange
    gain: float
    """The sum of the case's gains on the metrics that moved."""
    attribution: Attribution
    """What a worse case is blamed on, or what a better one is owed to."""


def find_changes(c: Comparison, reasons: Sequence[Reason]) -> list[MovedCase]:
    """Lists the cases that moved, the worst first. What may be noise is left out, unless a reason rests on the means.

    Where a mean shifted mostly through moves too small to be notable, those count too.
    """
    new, breaks = c.pairs.new, c.breaks
    moves = np.nan_to_num(np.where(c.pairs.trades != 0, c.pairs.trades, c.pairs.real_moves)) * new.blocking
    shifted = {reason.metric for reason in reasons if reason.code in (*FELL, "improved")}
    net, by_notable = moves.sum(axis=0), moves.sum(axis=0, where=np.abs(moves) >= NOTABLE - EPSILON)
    creeps = np.array([name in shifted for name in new.names], dtype=bool) & (2 * by_notable * net < net**2)
    moved = (np.abs(moves) >= np.where(creeps, _SLIGHT, NOTABLE) - EPSILON) | (breaks.steps < 0)
    errored = np.asarray((new.failed & ~c.pairs.old.failed).any(axis=1))
    listed = moved.any(axis=1) | errored
    if not any(one.code in FELL or (one.code in _OF_ONE_METRIC and not one.cases) for one in reasons):
        is_better = ((moves * moved).sum(axis=1) > 0) & (breaks.steps >= 0).all(axis=1) & ~errored
        listed &= ~c.is_noise | (is_better & bool(shifted))
    describer = _Describer(c, moves)
    changes = [
        describer.describe(row, np.flatnonzero(moved[row]).tolist(), errored=bool(errored[row]))
        for row in np.flatnonzero(listed).tolist()
    ]
    return sorted(changes, key=lambda change: (change.record.direction == "better", change.record.flaky, change.gain))


class _Describer:
    def __init__(self, c: Comparison, moves: Floats) -> None:
        self._old, self._new, self._breaks, self._moves = c.pairs.old, c.pairs.new, c.breaks, moves
        self._runs = c.normalized.compared, c.run
        self._merits = _merit(self._old), _merit(self._new)
        was, now = map(Passages, self._runs)
        self._revisions = {True: Revisions(was, now), False: Revisions(now, was)}
        sides = zip(self._old.entries, self._new.entries, strict=True)
        answers = ((old.trials[0].answer, new.trials[0].answer) for old, new in sides)
        # The cases that kept their contexts are the controls: they show whether the writer changed.
        controls = [old.text == new.text for old, new in answers if old.contexts and old.contexts == new.contexts]
        self._steady_writer = len(controls) >= _FEWEST_CONTROLS and all(controls)

    def describe(self, row: int, columns: list[int], *, errored: bool) -> MovedCase:
        old, new, names = self._old, self._new, self._new.names
        moves, steps = self._moves[row].tolist(), self._breaks.steps[row].tolist()
        broke = tuple(names[column] for column in columns if steps[column] < 0)
        gain = sum(moves[column] for column in columns)
        worse = bool(broke) or errored or gain <= 0
        way, case, trials = -1 if worse else 1, new.entries[row].case, range(new.trials[row])
        old_trial = max(trials, key=lambda trial: -way * self._merits[0][row][trial])
        new_trial = max(trials, key=lambda trial: way * self._merits[1][row][trial])
        was = ScoredAnswer(self._runs[0], case, old.entries[row].trials[old_trial])
        now = ScoredAnswer(self._runs[1], case, new.entries[row].trials[new_trial])
        # A better case is a worse one seen backwards.
        higher, lower = (was, now) if worse else (now, was)
        fallen = frozenset(names[column] for column in columns if moves[column] * way > 0)
        found = attribute(higher, lower, fallen, self._revisions[worse], steady_writer=self._steady_writer)
        before, after = old.scored[row].tolist(), new.scored[row].tolist()
        record = CaseChange(
            id=case.id,
            direction="worse" if worse else "better",
            scores={names[column]: (or_none(before[column]), or_none(after[column])) for column in columns},
            broke=broke,
            flaky=case.id in self._breaks.flaky,
            new_error=_error(now) if errored else None,
            cause=found.cause if worse else None,
            explanation=found.explanation if worse else None,
            unsupported=tuple(filter(None, now.unsupported)) if worse else (),
            trial=new_trial,
            baseline_trial=old_trial,
        )
        return MovedCase(record, gain, found)


def _merit(scores: ScoreTable) -> list[list[float]]:
    """Gives each trial of each case one figure, which is higher for a better answer."""
    merit: list[list[float]] = np.nansum((scores.samples.scores * scores.signs)[:, :, scores.blocking], axis=2).tolist()
    return merit


def _error(side: ScoredAnswer) -> str | None:
    errors = (score.error for _, score in sorted(side.trial.scores.items()))
    return side.trial.answer.error or next(filter(None, errors), None)


def find_cause(
    c: Comparison, reasons: Sequence[Reason], changes: Sequence[MovedCase]
) -> tuple[Cause | None, Fact | None]:
    """Finds the cause among the cases that the gravest reasons are about.

    The documents are blamed when quotes have left them, unless the worse cases or a graver reason point elsewhere.
    """
    verdict = verdict_of(reasons)
    gravest = [reason for reason in reasons if reason.level == verdict]
    cause, evidence = _blame(_concerned(c, gravest, changes))
    stale = next((reason for reason in reasons if reason.code == "stale"), None)
    if stale and (cause == "corpus" or (cause is None and stale in gravest)):
        return "corpus", Fact.of("quotes_left", pages=stale["pages"])
    return cause, evidence


def _concerned(c: Comparison, gravest: Sequence[Reason], changes: Sequence[MovedCase]) -> Sequence[MovedCase]:
    codes = {reason.code for reason in gravest}
    if codes.intersection(FELL):  # a mean falls by first answers, whatever their reruns then did
        changes = [replace(change, record=change.record.replace(flaky=False)) for change in changes]
    names = {name for one in gravest if one.code in (*_OF_ANY_STAGE, *_OF_ONE_METRIC) for name in one.about}
    # The retrieval metrics never see the answer, so a poorer answer elsewhere cannot explain them.
    of_retrieval = {name for name, metric in c.run.metrics.items() if metric.stage == "retrieval"}
    if OVERALL in names or (codes.intersection(_OF_ANY_STAGE) and not names <= of_retrieval):
        return changes
    critical = {case for reason in gravest if reason.code == "critical" for case in reason.cases}
    return [change for change in changes if change.record.id in critical or names.intersection(change.record.scores)]


@dataclass(frozen=True)
class _Charge:
    """The harm that is charged to one stage, net of the cases that it made better."""

    stage: Cause
    worse: int
    better: int
    loss: float
    noise: float

    @classmethod
    def against(cls, stage: Cause, changes: Sequence[MovedCase]) -> Self:
        charged = (stage,) if stage == "corpus" else (stage, "both")
        own = [change for change in changes if change.attribution.cause in charged]
        better = [change.gain for change in own if change.record.direction == "better"]
        noise = sqrt(2 * sum(gain**2 for gain in better))
        return cls(stage, len(own) - len(better), len(better), -sum(change.gain for change in own), noise)

    @property
    def is_clear(self) -> bool:
        return self.loss > _STANDARD_ERRORS * self.noise


def _blame(changes: Sequence[MovedCase]) -> tuple[Cause | None, Fact | None]:
    """Returns the stage that the worse cases point to, if any, and the evidence for it."""
    changes = [change for change in changes if not change.record.flaky]
    worse = [change for change in changes if change.record.direction == "worse"]
    charges = [charge for stage in _STAGES if (charge := _Charge.against(stage, changes)).worse]
    errored = sum(change.record.new_error is not None for change in worse)
    if errored > sum(max(charge.worse - charge.better, 0) for charge in charges):
        return None, Fact.of("mostly_errors", worse=len(worse), errored=errored)
    if not charges:
        return None, Fact.of("cause_unclear") if worse else None

    lead = max(charges, key=lambda charge: (charge.is_clear, charge.loss))
    if lead.stage == "corpus":
        example = next(change.attribution.explanation for change in worse if change.attribution.cause == "corpus")
        return "corpus", Fact.of("corpus_changed", worse=len(worse), total=lead.worse, example=example)
    charges = [charge for charge in charges if charge.stage != "corpus"]
    least = _MINOR_SHARE * (lead.worse - lead.better)
    if any(other.is_clear and other.worse - other.better >= least for other in charges if other is not lead):
        retrieval, generation = charges
        return "both", Fact.of(
            "poorer_passages_and_answers", worse=len(worse), retrieval=retrieval.worse, generation=generation.worse
        )
    if lead.stage == "generation":
        return "generation", Fact.of("poorer_answers", worse=len(worse), total=lead.worse)
    lost = sum(change.attribution.explanation.code in LOSSES for change in worse)
    return "retrieval", Fact.of("poorer_passages", worse=len(worse), total=lead.worse, lost=lost)
