"""Which cases broke or were fixed, and how far reruns and main's repeat scores bear that out.

A break stands until a rerun refutes it. It is confirmed once every answer on both sides agrees with it. Noise seldom
survives that, so a handful of confirmed breaks says more than a large drop in a noisy mean.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gate.metrics.catalog import reads_contexts
from gate.records.rules import AUTO, OVERALL
from gate.records.runs import CaseRun, Trial
from gate.verdict.grades import PASS_MARK
from gate.verdict.pairs import Pairs
from gate.verdict.scores import ScoreTable, varies
from gate.verdict.statistics import (
    EPSILON,
    Flags,
    Floats,
    PValues,
    count_present,
    mean_of_present,
    sign_flip_test,
    sum_by_unit,
)

RERUNS = 2
"""The fewest reruns that a break gets before it is held against a change."""
CONFIRMED_SHARE = 0.7
"""The share of `alpha` for the test of confirmed changes. At the default it lets five breaks fail, with p = 1/32."""
BROAD_SHARE = 0.3
"""The share of `alpha` for the test of all first answers, which sees a fault that strikes other cases each time."""


class Balance(NamedTuple):
    """The confirmed breaks against the fixes that offset them, on one metric or on any."""

    broken: int
    fixed: int
    groups: int
    """How many groups the broken cases are in."""
    p: float
    most_answers_same: bool


@dataclass(frozen=True)
class Breaks:
    """The arrays are by paired case and metric."""

    pairs: Pairs
    scores: ScoreTable
    """All cases of the run, since a new one can end in an error too."""

    @cached_property
    def steps(self) -> Floats:
        """Holds -1 where the trials broke in substance, 1 where they became right, and otherwise 0."""
        pairs, grader = self.pairs, self.pairs.grader
        steps = grader.counted_steps(grader.grades(pairs.old.average), grader.grades(pairs.new.average))[:, 0]
        return np.where(steps * (pairs.gains + pairs.trades) > 0, steps, 0.0)

    @cached_property
    def _rerun_steps(self) -> Floats:
        pairs, grader = self.pairs, self.pairs.grader
        return grader.counted_steps(grader.grades(pairs.old.average), grader.grades(pairs.new.reruns))

    @cached_property
    def _unrefuted(self) -> Floats:
        """Holds the steps that no rerun contradicts. An informational metric is refuted along with the substance."""
        informational = self.pairs.new.informational
        steps = np.where((np.abs(self._rerun_steps - self.steps[:, None]) > 0).any(axis=1), 0.0, self.steps)
        is_restored = self.steps[:, ~informational].any(axis=1) & ~steps[:, ~informational].any(axis=1)
        return np.where(np.outer(is_restored, informational), 0.0, steps)

    @cached_property
    def lasting(self) -> Floats:
        """Holds the steps that neither a rerun nor one of main's repeat scores contradicts."""
        old, new, lasting = self.pairs.old, self.pairs.new, np.zeros_like(self.steps)
        rows = np.asarray(self._unrefuted.any(axis=1))
        before, after = old.average.followed_by(old.repeats), new.average.followed_by(new.reruns)
        lasting[rows] = self.pairs.grader.lasting_steps(before.take(rows), after.take(rows))
        return np.where(lasting == self._unrefuted, lasting, 0.0)

    @cached_property
    def standing(self) -> Flags:
        """Marks the breaks that count toward `critical` and `max_broken`.

        Where one of those is at stake the reruns have the last word, even if main has failed the case before.
        """
        new = self.pairs.new
        by_reruns = np.array([bool(one.reruns) for one in new.entries], dtype=bool) & new.is_guarded
        return np.asarray(np.where(by_reruns[:, None], self._unrefuted, self.lasting) < 0)

    @cached_property
    def confirmed(self) -> Flags:
        """Marks the lasting breaks that a rerun scored. Without one, the app must show that it does not vary."""
        is_steady = self._most_answers_same[:-1] & (not self.app_varies)
        return np.asarray((self.lasting < 0) & ((count_present(self.pairs.new.reruns.scores, 1) > 0) | is_steady))

    @cached_property
    def _most_answers_same(self) -> Flags:
        """By metric, and last for any metric. Other passages do not matter to one that reads only the answer."""
        old, new = self.pairs.old, self.pairs.new
        sides = zip(old.entries, new.entries, strict=True)
        reworded = sum(was.trials[0].answer.text != now.trials[0].answer.text for was, now in sides)
        by_text = np.array([one.stage == "generation" and not reads_contexts(one) for one in new.metrics], dtype=bool)
        by_text &= new.where(lambda one: one.measures is None)
        return np.asarray(2 * np.where([*by_text, False], reworded, self.pairs.answer_changed.sum()) < len(new.entries))

    @cached_property
    def app_varies(self) -> bool:
        return any(map(varies, (*self.pairs.old.entries, *self.pairs.new.entries)))

    def broken_on(self, metric: str, *, reruns: bool = True) -> list[str]:
        """Lists the cases whose break on a metric, or on `overall`, stands. Without `reruns`, flaky ones count too."""
        new = self.pairs.new
        if metric == OVERALL:
            return new.ids_where(self._broken_overall(reruns))
        return new.ids_where((self.standing if reruns else self.steps < 0)[:, [new.names.index(metric)]])

    def _broken_overall(self, reruns: bool) -> Flags:
        old, new = self.pairs.old, self.pairs.new

        def overall(scores: Floats) -> Floats:
            shares = new.shares(new.run.rules.weights) * ~np.isnan(scores)
            total = shares.sum(axis=-1)
            return np.asarray(np.nansum(scores * shares, axis=-1) / np.where(total, total, np.nan) + EPSILON)

        in_substance = old.counted + self.pairs.real_moves * new.signs
        fails = (overall(new.counted) < PASS_MARK) & (overall(in_substance) < PASS_MARK)
        passes_again = (overall(new.reruns.scores) >= PASS_MARK).any(axis=1) & reruns
        return np.asarray((overall(old.counted) >= PASS_MARK) & fails & ~passes_again)[:, None]

    @cached_property
    def errored(self) -> set[str]:
        """The cases that have a metric in error, paired or not."""
        return set(self.scores.ids_where(self.scores.failed))

    @cached_property
    def lasting_errors(self) -> set[str]:
        """The errored cases of which no rerun was free of both errors and breaks."""
        broke_again = dict(zip(self.pairs.new.ids, np.asarray((self._rerun_steps < 0).any(axis=2)), strict=True))

        def is_cleared(entry: CaseRun) -> bool:
            broke = broke_again.get(entry.case.id, np.zeros(len(entry.reruns), dtype=bool))
            return any(not _has_error(rerun) and not broke[index] for index, rerun in enumerate(entry.reruns))

        return {one.case.id for one in self.scores.entries if one.case.id in self.errored and not is_cleared(one)}

    @cached_property
    def flaky(self) -> set[str]:
        """The cases that broke or errored, and that a rerun or main's own repeat scores cleared."""
        new = self.pairs.new
        return {*new.ids_where(self.steps < 0), *self.errored} - {*new.ids_where(self.standing), *self.lasting_errors}

    @cached_property
    def rests_on_reruns(self) -> bool:
        """Tells whether main has repeat scores and each break was rerun, so that the tests can make use of both."""
        new = self.pairs.new
        is_due = np.array([len(entry.reruns) < RERUNS for entry in new.entries], dtype=bool)
        has_repeats = 2 * np.count_nonzero(self._repeated.any(axis=1)) > len(new.entries)
        return bool(new.run.rules.gate.trials == AUTO and has_repeats and not (self.lasting[is_due] < 0).any())

    @cached_property
    def _repeated(self) -> Flags:
        return count_present(self.pairs.old.repeats.scores, 1) >= RERUNS

    def p_values(self) -> PValues:
        """Tests each metric. With reruns it does so twice, on confirmed changes and on all first answers."""
        pairs = self.pairs
        if not self.rests_on_reruns:
            return pairs.test()
        # Main's mean over its repeats is less noisy than its one stored answer.
        usual = mean_of_present(pairs.old.average.followed_by(pairs.old.repeats).scores, axis=1)
        broad = pairs.test_of(pairs.gains + (pairs.old.counted - usual) * pairs.new.signs)
        worse = np.minimum(broad.worse / BROAD_SHARE, self._confirmed_p[:-1][pairs.tested])
        return PValues(np.minimum(worse, 1.0), broad.better)

    @cached_property
    def balances(self) -> list[Balance]:
        """Weighs breaks against fixes on each metric, and last on any metric, which outlasts a judge's slip on one."""
        fixed = [*(self.lasting > 0).sum(axis=0).tolist(), self._offsetting_fixes()]
        columns = zip(_with_any(self.confirmed).T, fixed, self._confirmed_p, self._most_answers_same, strict=True)
        return [
            Balance(int(broken.sum()), count, len({*self.pairs.new.units[broken]}), float(p), bool(are_same))
            for broken, count, p, are_same in columns
        ]

    def _offsetting_fixes(self) -> int:
        """Counts the fixed cases. Better retrieval alone makes up for worse retrieval, and never for a wrong answer."""
        of_answer = self.pairs.new.where(lambda one: one.stage == "generation")
        fixed, broken = self.lasting > 0, self.lasting < 0
        answers_fixed, answers_broken = (int(steps[:, of_answer].any(axis=1).sum()) for steps in (fixed, broken))
        others_fixed, others_broken = fixed.any(axis=1).sum() - answers_fixed, broken.any(axis=1).sum() - answers_broken
        return answers_fixed + int(min(others_fixed, others_broken) if answers_broken else others_fixed)

    @cached_property
    def _confirmed_p(self) -> Floats:
        """Tests the balances. Where the app varies, only cases with repeat scores are evidence."""
        counts = (self._repeated & self.rests_on_reruns) | (not self.app_varies)
        signs = _with_any((self.lasting > 0) & counts) * 1.0 - _with_any(self.confirmed & counts)
        margin = self.pairs.bias.margin * signs[:, :-1].any(axis=0)
        margin = np.column_stack([margin, margin.max(axis=1, initial=0)])
        return sign_flip_test(sum_by_unit(signs + margin, self.pairs.new.units)).worse / CONFIRMED_SHARE

    @cached_property
    def emptied_tags(self) -> dict[str, list[str]]:
        """The tags that the breaks left with no passing case, the hardest hit first, each with the metrics."""
        new = self.pairs.new
        passes = (new.counted - PASS_MARK) * new.signs >= -EPSILON
        broken = np.flatnonzero(self.confirmed.any(axis=1)).tolist()
        sizes = Counter(tag for row in broken for tag in set(new.entries[row].case.tags))
        rows: dict[str, list[int]] = {tag: [] for tag in sorted(sizes, key=lambda tag: (-sizes[tag], tag))}
        for row, entry in enumerate(new.entries):
            for tag in rows.keys() & entry.case.tags:
                rows[tag].append(row)
        lost = {tag: new.names_where(self.confirmed[own] & ~passes[own].any(axis=0)) for tag, own in rows.items()}
        return {tag: names for tag, names in lost.items() if names}


def _with_any(flags: Flags) -> Flags:
    return np.column_stack([flags, flags.any(axis=1)])


def _has_error(trial: Trial) -> bool:
    return any(score.error is not None for score in trial.scores.values())
