"""The one definition of a break: an answer is right, declined or wrong, in that order, and a step down breaks it.

A step up is a fix. Each metric grades an answer by itself, and a missing score leaves its grade unknown.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gate.records.rules import ANSWERED
from gate.verdict.scores import Samples, ScoreTable
from gate.verdict.statistics import EPSILON, Flags, Floats

WRONG, DECLINED, RIGHT = 0.0, 1.0, 2.0
PASS_MARK = 0.5


class Grades(NamedTuple):
    by_metric: Floats
    """By case, answer and metric."""
    whole: Floats
    """By case and answer, with a last axis of length 1."""


@dataclass(frozen=True)
class Grader:
    """Grades answers by their scores. Its arrays are by metric."""

    signs: Floats
    """NaN for a metric that has no pass mark, such as a latency."""
    of_answer: Flags
    """It looks at the answer, and not only at what was retrieved."""
    is_answered: Flags
    shows_right: Flags
    shows_wrong: Flags
    """An answer that fails it is wrong, and so worse than a refusal."""

    @classmethod
    def for_baseline(cls, main: ScoreTable) -> Self:
        """Takes a metric's word that an answer is wrong only if main's answers show that the metric can be met.

        Long answers all fail `exact_match`, for one, and refusing them would otherwise look like a step up.
        """
        signs = np.where(main.blocking, main.signs, np.nan)
        of_answer = main.where(lambda one: one.stage == "generation") & main.blocking
        is_answered = np.array([name == ANSWERED for name in main.names], dtype=bool)
        shows_right = main.where(lambda one: one.shows_right)
        margins = ((main.counted - PASS_MARK) * signs)[~(main.counted[:, is_answered] < PASS_MARK).any(axis=1)]
        passed, failed = (margins >= -EPSILON).sum(axis=0), (margins < -EPSILON).sum(axis=0)
        can_be_met = (passed >= failed) | (shows_right & (passed > 0))
        return cls(signs, of_answer, is_answered, shows_right, of_answer & can_be_met & ~main.informational)

    def grades(self, samples: Samples) -> Grades:
        """Grades each answer. As a whole it goes by the reference where there is one, and else by its worst grade."""
        crashed = samples.crashed[:, :, None]
        declined = (samples.scores[:, :, self.is_answered] < PASS_MARK).any(axis=2, keepdims=True) & ~crashed
        margins = (samples.scores - PASS_MARK) * self.signs
        failing = np.where(self.shows_wrong & ~declined, WRONG, DECLINED)
        by_metric = np.where(np.isnan(margins), np.nan, np.where(margins >= -EPSILON, RIGHT, failing))

        def worst(among: Flags) -> Floats:
            return np.asarray(np.fmin.reduce(by_metric[:, :, among], axis=2, keepdims=True, initial=np.nan))

        by_reference = worst(self.shows_wrong & self.shows_right)
        whole = np.where(np.isnan(by_reference), worst(self.shows_wrong & ~self.is_answered), by_reference)
        return Grades(by_metric, np.where(crashed, WRONG, np.where(declined, DECLINED, whole)))

    def steps(self, before: Grades, after: Grades) -> Floats:
        """Gives -1 for a break, 1 for a fix, 0 for neither and NaN for unknown, by case, answer and metric.

        Where one side declines, a metric cannot step against the answer as a whole: an invention that replaces a
        refusal is no fix of `answered`.
        """
        steps = np.sign(after.by_metric - before.by_metric)
        by_refusal = self.of_answer & (_is_refusal(before) | _is_refusal(after))
        return np.where(by_refusal & (steps * np.sign(after.whole - before.whole) < 0), 0.0, steps)

    def counted_steps(self, before: Grades, after: Grades) -> Floats:
        """Gives the steps without the fixes that fall short of a right answer, so that refusing offsets no break."""
        steps = self.steps(before, after)
        is_right = (after.by_metric == RIGHT) & ~(self.of_answer & (after.whole == DECLINED))
        return np.where((steps > 0) & ~is_right, 0.0, steps)

    def lasting_steps(self, before: Samples, after: Samples) -> Floats:
        """Gives, by case and metric, the counted step that every answer before makes to every answer after, or 0.

        The gap must also be wider than the scores before are spread. Otherwise a case that wavers around the pass
        mark would often seem to have crossed it.
        """
        old, new = self.grades(before), self.grades(after)
        earlier = (Grades(old.by_metric[:, [n]], old.whole[:, [n]]) for n in range(old.whole.shape[1]))
        low, high = _extremes(np.hstack([self.counted_steps(one, new) for one in earlier]))
        (old_low, old_high), (new_low, new_high) = _extremes(before.scores), _extremes(after.scores)
        gap, spread = np.fmax(old_low - new_high, new_low - old_high), old_high - old_low
        return np.where((low == high) & ((gap > spread) | (spread == 0)), low, 0.0)


def _is_refusal(grades: Grades) -> Flags:
    """Marks the metrics that an answer fails by declining."""
    return np.asarray((grades.whole == DECLINED) & (grades.by_metric == DECLINED))


def _extremes(values: Floats) -> tuple[Floats, Floats]:
    return np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
