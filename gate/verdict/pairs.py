"""The cases that a run shares with its baseline, and how far each moved in substance. Only substance can block.

What is not held against a change is not credited to one either, since the test needs both sides treated alike.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gate.metrics import definition_of
from gate.verdict.doubts import CLEAR, PAST_STYLE, TOTAL, JudgeBias, doubts_lost, greatest_doubts, judge_bias
from gate.verdict.grades import DECLINED, WRONG, Grader
from gate.verdict.scores import DECIMALS, ScoreTable, is_same
from gate.verdict.statistics import (
    DRAWS,
    EPSILON,
    Flags,
    Floats,
    Indices,
    PValues,
    mean_of_present,
    sign_flip_test,
    sum_by_unit,
)


@dataclass(frozen=True)
class Pairs:
    """Both sides hold the same cases, trials and metrics. The arrays are by case and metric, and negative is worse."""

    old: ScoreTable
    new: ScoreTable
    grader: Grader
    gains: Floats
    """The moves that are evidence by themselves, which the test goes by."""
    following: Floats
    """The moves of informational metrics, in cases whose substance went the same way.

    They are not tested, because a change of style would lend them every chance loss of substance and no chance gain.
    """
    trades: Floats
    """The steps between a refusal and a wrong answer, which no mean shows, since both score 0."""
    bias: JudgeBias

    @classmethod
    def of(cls, old: ScoreTable, new: ScoreTable) -> Self:
        """Keeps the cases and the trials that both tables have. They must have the same metrics."""
        old_rows = {case: row for row, case in enumerate(old.ids)}
        shared = [(old_rows[case], row) for row, case in enumerate(new.ids) if case in old_rows]
        rows = np.array(shared, dtype=np.intp).reshape(-1, 2)
        # On a metric that main never scored, its crashes and refusals would make any run look improved.
        old = replace(old, as_worst=old.as_worst & ~np.isnan(old.given).all(axis=(0, 1)))
        old, new = old.take(rows[:, 0]), new.take(rows[:, 1])
        old, new = old.first(new.trials), new.first(old.trials)
        grader = Grader.for_baseline(old)
        gains, trades = _clear_gains(old, new, grader)
        is_wording = _is_wording(old, new, gains)
        substance = np.nansum(np.where(new.blocking & ~is_wording, gains, 0.0), axis=1, keepdims=True)
        following = np.where(is_wording & (gains * substance > EPSILON), gains, 0.0)
        return cls(old, new, grader, np.where(is_wording, 0.0, gains), following, trades, judge_bias(old, new))

    @cached_property
    def moves(self) -> Floats:
        """The changes of the scores as they are shown."""
        return np.round((self.new.counted - self.old.counted) * self.new.signs, DECIMALS)

    @cached_property
    def real_moves(self) -> Floats:
        return self.gains + self.following

    @cached_property
    def paired(self) -> Flags:
        return ~np.isnan(self.moves)

    @cached_property
    def tested(self) -> Flags:
        """Marks the metrics that the regression test covers."""
        return np.asarray(self.new.blocking & self.paired.any(axis=0))

    @cached_property
    def answer_changed(self) -> Flags:
        """Marks the cases whose first answer is not main's."""
        sides = zip(self.old.entries, self.new.entries, strict=True)
        return np.array([not is_same(old.trials[0].answer, new.trials[0].answer) for old, new in sides], dtype=bool)

    def by_unit(self, values: Floats) -> Floats:
        """Sums the values over each unit, for the tested metrics."""
        return sum_by_unit(values[:, self.tested], self.new.units)

    def test(self, draws: int = DRAWS) -> PValues:
        """Tests the gains, each weighed by how far the judge's confidence moved."""
        return self.test_of(np.clip(self.gains, -self.bias.weights, self.bias.weights), draws)

    def test_of(self, gains: Floats, draws: int = DRAWS) -> PValues:
        """Tests whether these gains go beyond the margin for the judge's bias, in either direction."""
        own = self.by_unit(gains)
        margin = self.by_unit(self.bias.margin) * own.any(axis=0)
        is_far = np.abs(own.sum(axis=0)) >= PAST_STYLE * self.paired[:, self.tested].sum(axis=0) - EPSILON
        margin[:, is_far & self.new.where(lambda one: one.binary and one.shows_right)[self.tested]] = 0
        if not margin.any():
            return sign_flip_test(own, draws)
        return PValues(sign_flip_test(own + margin, draws).worse, sign_flip_test(own - margin, draws).better)

    def take(self, rows: Indices) -> "Pairs":
        bias = JudgeBias(self.bias.weights[rows], self.bias.margin[rows])
        moves = (self.gains[rows], self.following[rows], self.trades[rows])
        return Pairs(self.old.take(rows), self.new.take(rows), self.grader, *moves, bias)


def _clear_gains(old: ScoreTable, new: ScoreTable, grader: Grader) -> tuple[Floats, Floats]:
    """Compares the answers trial by trial, and returns the gains with the trades that are among them.

    A move that the judge's findings do not bear out is taken back. Between a refusal and a wrong answer the step counts
    in place of the scores, and new refusals can cancel new wrong answers but nothing else.
    """
    before, after = old.samples.scores, new.samples.scores
    moves = (after - before) * new.signs
    is_unclear = np.sign(moves) * doubts_lost(old, new, moves) < CLEAR - EPSILON
    was, now = grader.grades(old.samples), grader.grades(new.samples)
    is_trade = grader.of_answer & (was.whole + now.whole == WRONG + DECLINED) & ~np.isnan(moves)
    settled = mean_of_present(np.where(is_unclear | is_trade, before, after), axis=1)
    trades = np.sum(grader.steps(was, now), axis=1, where=is_trade) / np.maximum(new.trials, 1)[:, None]
    gains = (settled - old.counted) * new.signs + trades * (trades.sum(axis=0) < 0)
    return np.round(gains, DECIMALS), trades


def _is_wording(old: ScoreTable, new: ScoreTable, gains: Floats) -> Flags:
    """Marks the moves of informational metrics that a change of wording can explain."""
    moved = np.nan_to_num(gains)
    # On an unanswerable case, a score says only whether the app declined.
    is_unanswerable = np.array([entry.case.unanswerable for entry in new.entries], dtype=bool)
    by_refusal = np.outer(is_unanswerable, new.where(lambda one: one.rewards_refusal))
    suspect = new.informational & ~by_refusal & (moved != 0)
    # An answer that is right on both sides is on its topic.
    is_right = ((old.counted == 1) & (new.counted == 1))[:, new.where(lambda one: one.shows_right)].any(axis=1)
    is_vouched = np.outer(is_right, new.where(lambda one: one.stage == "generation"))
    is_off_topic = greatest_doubts(old, new, suspect & ~is_vouched) >= TOTAL
    collapsed = _mean_collapsed(old, new, np.where(is_vouched, 0.0, moved)) | is_off_topic
    return np.asarray(suspect & (is_vouched | ~collapsed))


def _mean_collapsed(old: ScoreTable, new: ScoreTable, gains: Floats) -> Flags:
    """Marks the metrics whose mean moved by a larger share than wording can account for."""
    paired = ~np.isnan(old.counted + new.counted)
    higher = np.maximum(*(np.sum(side.counted, axis=0, where=paired) for side in (old, new)))
    wordings = (definition_of(metric).wording for metric in new.metrics)
    shares = np.array([wording.collapse if wording else 1.0 for wording in wordings])
    return np.asarray(np.abs(gains.sum(axis=0)) >= shares * higher - EPSILON)
