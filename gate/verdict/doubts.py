"""How firmly the judge held something against an answer, which a score of 0 or 1 does not tell, and the judge's bias.

A judge that goes by rules misreads some right answers, and more of them in one style of writing than in another. The
test takes a harmless change to be as likely to raise a score as to lower it, so a new style gets a margin.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from gate.metrics import definition_of
from gate.records.findings import Claim, Judgement
from gate.records.rules import Metric
from gate.records.runs import Run, Trial
from gate.verdict.rewriting import measure_rewriting
from gate.verdict.scores import ScoreTable
from gate.verdict.statistics import Flags, Floats

CLEAR = 0.5
"""The least change in doubt that shows one answer to be worse than another."""
TOTAL = 1.7
"""The doubt of a single judgement whose confidence is about 0.1 or less."""
STYLE_BIAS = 0.045
"""The share of its verdicts that the judge may lose, or gain, when every answer is written in another style."""
PAST_STYLE = 0.1
"""The share of right answers that no change of style has been seen to cost, so that such a loss gets no margin."""
_FIRM = 0.7  # the confidence from which a judgement raises no doubt
_STYLE_SAMPLE = 300  # answers that are enough to tell a style by
_ARTICLES = {"a", "an", "the", ""}
_MARKUP = "*_`\"'“”‘’()[].,;:!?"
_SETTLED = Judgement(holds=True)


def judgements_behind(metric: Metric, run: Run, trial: Trial) -> Sequence[Judgement] | None:
    """Returns the judgements that a score rests on, or `None` where something else, such as a refusal, decided it."""
    definition = definition_of(metric)
    if definition.rests_on is None:
        return None
    score, finding = trial.scores.get(metric.name), run.finding(trial, definition.requests[0].slot(metric))
    if score is None or score.value is None or score.overridden is not None:
        return None
    if finding is None or getattr(finding, "refusal", False):
        return None
    judgements = definition.rests_on(finding)
    return judgements if all(one.holds for one in judgements) == (score.value == 1) else None


def doubt_of(judgements: Sequence[Judgement] | None) -> float:
    """Adds up the judgements' weakness, and adds its mean, so that a weak claim weighs less in a longer answer.

    A claim that is plainly unsupported adds 1 or more however long the answer is, so padding cannot hide it.
    """
    if judgements is None:
        return np.nan
    weakness = sum(map(_weakness, judgements))
    return weakness + weakness / len(judgements) if judgements else 0.0


def _weakness(judgement: Judgement) -> float:
    """Runs from 0 for a firm judgement to 1 for a plain fault."""
    if judgement.confidence is None:
        return float(not judgement.holds)
    return max(0.0, 1 - judgement.confidence / _FIRM)


def _behind(table: ScoreTable, row: int, trial: int, column: int) -> Sequence[Judgement] | None:
    if table.stored_doubts is not None:
        return None
    return judgements_behind(table.metrics[column], table.run, table.entries[row].trials[trial])


def doubt_at(table: ScoreTable, row: int, trial: int, column: int) -> float:
    """Returns the doubt behind one score, or NaN where it is not known."""
    if table.stored_doubts is not None:
        return float(table.stored_doubts[row, column])
    return doubt_of(_behind(table, row, trial, column))


def _has_doubts(table: ScoreTable) -> Flags:
    return table.where(lambda one: one.rests_on is not None) & bool(table.run.findings)


def doubts_lost(old: ScoreTable, new: ScoreTable, moves: Floats) -> Floats:
    """Gives how much less doubt the new answer raises, by case, trial and metric, where the score moved."""
    lost, of_claims = np.full_like(moves, np.nan), new.where(lambda one: one.needs_claims)
    for row, trial, column in np.argwhere((np.abs(moves) > 0) & _has_doubts(new)).tolist():
        was, now = _behind(old, row, trial, column), _behind(new, row, trial, column)
        if was is None or now is None:
            lost[row, trial, column] = doubt_at(old, row, trial, column) - doubt_of(now)
            continue
        if of_claims[column]:
            before, after = (side.entries[row].trials[trial].answer.contexts or () for side in (old, new))
            same_contexts = {context.text for context in before} == {context.text for context in after}
            was, now = _own_claims(was, now, same_contexts), _own_claims(now, was, same_contexts)
        lost[row, trial, column] = doubt_of(was) - doubt_of(now)
    return lost


def greatest_doubts(old: ScoreTable, new: ScoreTable, wanted: Flags) -> Floats:
    """Gives the higher of the two sides' mean doubts, by case and metric where it is `wanted`, and else 0."""
    doubts = np.zeros(wanted.shape)
    for row, column in np.argwhere(wanted & _has_doubts(new)).tolist():
        for side in (old, new):
            own = (doubt_at(side, row, trial, column) for trial in range(side.trials[row]))
            doubts[row, column] = max(doubts[row, column], fmean([doubt for doubt in own if doubt >= 0] or [0]))
    return doubts


def _own_claims(claims: Sequence[Judgement], others: Sequence[Judgement], same_contexts: bool) -> list[Judgement]:
    """Settles the claims that the other answer makes too.

    A shared claim that only this side fails still counts when the contexts differ, since it has lost its support.
    """
    texts = (other.text for other in others if isinstance(other, Claim) and (same_contexts or not other.holds))
    shared = {*map(_words, texts)} - {()}
    return [_SETTLED if isinstance(claim, Claim) and _words(claim.text) in shared else claim for claim in claims]


@lru_cache(maxsize=256)
def _words(claim: str) -> Sequence[str]:
    """Returns a claim's words in order. Nothing looser is safe: one "not", number or swapped name makes a new claim."""
    words = (word.strip(_MARKUP) for word in claim.casefold().split())
    return tuple(word for word in words if word not in _ARTICLES)


class JudgeBias(NamedTuple):
    """What the test allows for a judge that goes by rules. Both arrays are by case and metric."""

    weights: Floats
    """The most that a flipped verdict weighs, which is how far the judge's confidence moved."""
    margin: Floats
    """The part of a move that the judge's misreading of a new style may account for."""


def judge_bias(old: ScoreTable, new: ScoreTable) -> JudgeBias:
    weights, margin = np.full_like(new.counted, np.inf), np.zeros_like(new.counted)
    if not (new.run.judge.deterministic and new.entries and _has_doubts(new).any()) or old.stored_doubts is not None:
        return JudgeBias(weights, margin)
    flipped = (np.abs(new.counted - old.counted) > 0) & _has_doubts(new) & new.where(lambda one: one.binary)
    for row, column in np.argwhere(flipped).tolist():
        sides = [[_behind(side, row, trial, column) for side in (old, new)] for trial in range(new.trials[row])]
        if all(was and now for was, now in sides):
            weights[row, column] = fmean(abs(_weakest(was) - _weakest(now)) for was, now in sides)
    if (rewriting := measure_rewriting(old, new)).extent:
        sample = range(0, len(new.entries), len(new.entries) // _STYLE_SAMPLE + 1)
        is_judged = np.array(rewriting.changed)[:, None] & ~np.isnan(old.scored + new.scored)
        for column in np.flatnonzero(_has_doubts(new) & new.where(lambda one: one.stage == "generation")).tolist():
            counts = [len(found) for row in sample if (found := _behind(new, row, 0, column))]
            step = fmean([1 if new.metrics[column].binary else 1 / count for count in counts] or [0])
            margin[is_judged[:, column], column] = STYLE_BIAS * rewriting.extent * step
    return JudgeBias(weights, margin)


def _weakest(judgements: Iterable[Judgement] | None) -> float:
    return max(map(_weakness, judgements or ()), default=0.0)
