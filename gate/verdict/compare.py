"""The comparison of a run with its baseline, which every rule reads. Each part is computed once, when first read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import isnan
from typing import NamedTuple

import numpy as np

from gate.metrics.catalog import sees_no_change
from gate.metrics.overriding import with_overrides
from gate.records.decisions import DatasetChange, MetricResult, SliceResult
from gate.records.digests import judge_digest
from gate.records.privacy import hide_run
from gate.records.rules import ACCESS, OVERALL, Limit, Metric
from gate.records.runs import CaseRun, Run
from gate.verdict.breaks import Breaks
from gate.verdict.drift import Drift, find_drift
from gate.verdict.edits import dataset_change, with_mains_labels
from gate.verdict.figures import Results, measure, measure_overall, measure_slices, noise_of_means
from gate.verdict.normalize import normalize
from gate.verdict.scores import ScoreTable, is_informational, may_block
from gate.verdict.statistics import EPSILON, Flags, Floats

NOTABLE = 0.1
"""The least move of one case's score that is worth a reader's time."""
_FEWEST_BY_CHANCE = 5


@dataclass(frozen=True)
class UncomparableScores:
    """Main's answers that could not be scored in the same way as the run's."""

    cases: Mapping[str, int] = field(default_factory=dict)
    """For each metric, how many there are."""
    error: str | None = None
    """The first error in judging them again. `None` means that the baseline stores no text to judge."""
    recorded: int = 0
    """How many cases are compared with the scores that the baseline's own judge gave."""


class Sides(NamedTuple):
    """The run's answers and main's, scored in one way."""

    run: Run
    compared: Run


@dataclass(frozen=True)
class Rescoring:
    """What only scoring the answers again can tell. The verdict asks no judge, so the pipeline brings it."""

    uncomparable: UncomparableScores = UncomparableScores()
    by_mains_definitions: Sides | None = None
    """Scored by main's cases and metrics, where the change edits them. A score that cannot be had is left out."""
    by_mains_phrases: Sides | None = None
    """Read with main's `refusals` and `boilerplate`, where the change edits them."""


class Comparison:
    """A run beside its baseline, if it has one.

    `baseline` is the run that was stored. `compared` holds the cases that it shares with the run, scored as the run's
    were. If any of the three holds hashes in place of texts, all are hashed, and only `as_given` keeps its texts.
    """

    def __init__(
        self, run: Run, compared: Run | None = None, baseline: Run | None = None, rescoring: Rescoring | None = None
    ) -> None:
        self.as_given, baseline = run, baseline or compared
        if compared and baseline and not (run.store_text and compared.store_text and baseline.store_text):
            run, compared, baseline = (hide_run(one) if one.store_text else one for one in (run, compared, baseline))
        self.normalized = normalize(run, compared, baseline)
        self.run, self.compared, self.baseline = self.normalized.run, compared, baseline if compared else None
        self.rescoring = rescoring or Rescoring()
        self.gate = run.rules.gate
        self.metrics = {**run.metrics, OVERALL: Metric(name=OVERALL)}
        self.scores, self.pairs = self.normalized.scores, self.normalized.pairs
        self.breaks = Breaks(self.pairs, self.scores)

    @cached_property
    def results(self) -> Results:
        """The figures of each metric, and of `overall` if it has any."""
        results = measure(self.scores, self.pairs, self.breaks.p_values())
        combined = measure_overall(results, self.pairs, self.run.rules.weights)
        return results | {OVERALL: combined} if combined else results

    def result(self, name: str) -> MetricResult:
        return self.results.get(name) or MetricResult(mean=None)

    def errors_allowed(self, cases: int) -> float:
        return max(1, self.gate.max_errors * cases + EPSILON)

    @property
    def has_new_judge(self) -> bool:
        """Tells whether some metric is judged, and not by the judge that scored the baseline."""
        is_judged = any(metric.judged for metric in self.metrics.values())
        return bool(self.baseline and is_judged and judge_digest(self.baseline.judge) != judge_digest(self.run.judge))

    @cached_property
    def slices(self) -> tuple[SliceResult, ...]:
        return measure_slices(self.scores, self.pairs)

    @cached_property
    def noise(self) -> dict[str, float]:
        return noise_of_means(self.scores)

    @cached_property
    def drift(self) -> list[Drift]:
        return find_drift(self.pairs, self.baseline) if self.baseline else []

    @cached_property
    def dataset(self) -> DatasetChange:
        return dataset_change(self.run, self.baseline) if self.baseline else DatasetChange()

    @cached_property
    def limits(self) -> dict[str, Limit]:
        """The limits that apply. A `min` or `max` that was set for the spec's judge does not apply to a stand-in."""
        limits = {name: limit for name, limit in sorted(self.run.rules.limits.items()) if name in self.metrics}
        if not self.run.judge.fallback:
            return limits
        judged = {name for name, metric in self.run.metrics.items() if metric.judged}
        if any(self.run.rules.weights.get(name) for name in judged):
            judged.add(OVERALL)
        return {n: limit.replace(min=None, max=None, tags={}) if n in judged else limit for n, limit in limits.items()}

    @cached_property
    def is_noise(self) -> Flags:
        """Marks the paired cases whose moves may be chance. In an app that varies, that is all but lasting ones."""
        breaks, ids = self.breaks, self.pairs.new.ids
        if not (breaks.app_varies or self._looks_like_chance):
            return np.array([case in breaks.flaky for case in ids], dtype=bool)
        was_rerun = np.array([bool(entry.reruns) for entry in self.pairs.new.entries], dtype=bool)
        is_better = (self._net_moves > 0) & (breaks.steps >= 0).all(axis=1)
        is_guarded = self.pairs.new.is_guarded | breaks.app_varies
        lasts = (breaks.standing.any(axis=1) & is_guarded) | (was_rerun & is_better & (breaks.lasting > 0).any(axis=1))
        return np.asarray(~lasts & [case not in breaks.lasting_errors for case in ids])

    @cached_property
    def _net_moves(self) -> Floats:
        """Each paired case's moves in substance, added up over the metrics that can block."""
        return np.asarray(np.nansum(self.pairs.real_moves * self.pairs.new.blocking, axis=1))

    @property
    def _looks_like_chance(self) -> bool:
        """Under `trials: 1` no rerun shows that the app varies, but equal answers differ, and about as many gained."""
        if not (self.run.ran_app and self.gate.trials == 1 and not self.run.subset):
            return False
        gains = self._net_moves
        better, worse = (gains >= NOTABLE - EPSILON).sum(), (gains <= -NOTABLE + EPSILON).sum()
        reworded = self.pairs.answer_changed[np.abs(gains) < NOTABLE - EPSILON]
        return bool(2 * reworded.sum() > len(reworded) and 2 * better >= max(worse, _FEWEST_BY_CHANCE))

    @cached_property
    def worse_cases(self) -> list[str]:
        """The cases that broke, and then those that fell notably in substance, without what may be noise."""
        new = self.pairs.new
        gains = np.where(new.blocking & ~new.informational, np.nan_to_num(self.pairs.gains), 0.0)
        fell = (gains <= -NOTABLE + EPSILON) & ((gains.sum(axis=1) <= 0) & ~self.is_noise)[:, None]
        return [*dict.fromkeys([*new.ids_where(self.breaks.standing), *new.ids_where(fell)])]

    @cached_property
    def whole(self) -> "Comparison":
        """The comparison of the whole dataset: the cases that `--only` or `--limit` left out count as unchanged."""
        if not (self.run.subset and self.compared and self.baseline):
            return self
        ran = {entry.case.id for entry in self.run.cases}
        others = [
            entry.replace(case=entry.case.replace(critical=False), reruns=())
            for entry in self.baseline.cases
            if entry.case.id not in ran
        ]
        run, compared = (
            side.replace(cases=(*(entry for entry in side.cases if entry.case.id in ran), *others))
            for side in (self.run, self.normalized.compared)
        )
        return Comparison(run.replace(subset=False), compared, self.baseline)

    @cached_property
    def by_mains_definitions(self) -> "Comparison | None":
        """The same answers under main's limits, references, checks and metrics, if the change edits any."""
        if not (self.compared and self.baseline):
            return None
        given = self.rescoring.by_mains_definitions
        sides = given or Sides(self.run, self.normalized.compared)
        rules = self.baseline.rules.replace(gate=self.baseline.rules.gate.replace(trials=self.gate.trials))
        run = with_mains_labels(sides.run, self.baseline)
        if not given and run is sides.run and rules == self.run.rules:
            return None
        return Comparison(run.replace(rules=rules), with_mains_labels(sides.compared, self.baseline), self.baseline)

    @cached_property
    def on_mains_cases(self) -> "Comparison | None":
        """The same without added cases, and with removed or reworded ones as unchanged, where that can matter.

        A new case cannot lift a mean here, nor can a question that was made easier offset a break.
        """
        edits, c = self.dataset, self.by_mains_definitions or self
        if not (self.baseline and (edits.edited or (self.baseline.rules.limits and (edits.added or edits.removed)))):
            return None
        left_out = {*edits.added, *edits.edited}
        cases = tuple(entry for entry in c.run.cases if entry.case.id not in left_out)
        return Comparison(c.run.replace(cases=cases, subset=True), c.normalized.compared, self.baseline)

    @cached_property
    def by_mains_reading(self) -> "Comparison | None":
        """The same answers with main's overrides, `refusals` and `boilerplate`, if the change edits any."""
        if not (self.compared and self.baseline):
            return None
        given, overrides = self.rescoring.by_mains_phrases, self.baseline.overrides
        if not given and self.run.overrides == overrides:
            return None
        run, compared = (with_overrides(side, overrides) for side in given or (self.run, self.normalized.compared))
        return Comparison(run, compared, self.baseline)

    @cached_property
    def unchecked_by_edit(self) -> dict[str, set[str]]:
        """For each of main's metrics, the changed answers that it cannot score since the change removes or edits it.

        Main's access rules leave none, because they are applied when an answer arrives.
        """
        if not self.baseline:
            return {}
        given = self.rescoring.by_mains_definitions
        scored = {entry.case.id: entry.trials[0].scores for entry in (given.run if given else self.run).cases}
        before = {entry.case.id: entry for entry in self.baseline.cases}

        def is_unchecked(metric: Metric, old: CaseRun, new: CaseRun) -> bool:
            was_scored = old.score(metric.name).value is not None
            return was_scored and not sees_no_change(metric, old.trials[0].answer, new.trials[0].answer)

        found = {
            name: {
                case
                for case, new in zip(self.pairs.new.ids, self.pairs.new.entries, strict=True)
                if name not in scored[case] and case in before and is_unchecked(metric, before[case], new)
            }
            for name, metric in sorted(self.baseline.metrics.items())
            if may_block(metric) and not is_informational(metric, self.baseline) and name != ACCESS
            if given or name not in self.metrics
        }
        return {name: cases for name, cases in found.items() if cases}


class Counted(NamedTuple):
    value: float
    as_worst: bool
    """A missing answer or score entered it as the worst."""


class CountedScores:
    """One side's scores as the verdict counts them, so that a list of cases adds up to its figures."""

    def __init__(self, *tables: ScoreTable) -> None:
        """A later table's row replaces an earlier one's."""
        arrays = [(table.names, table.counted, np.asarray(table.as_worst.any(axis=1))) for table in tables]
        self._rows = {
            case: (own, row) for table, own in zip(tables, arrays, strict=True) for row, case in enumerate(table.ids)
        }

    def of(self, case: str) -> dict[str, Counted]:
        """Returns a case's scores by metric."""
        if case not in self._rows:
            return {}
        (names, counted, as_worst), row = self._rows[case]
        scores = zip(names, counted[row].tolist(), as_worst[row].tolist(), strict=True)
        return {name: Counted(value, is_worst) for name, value, is_worst in scores if not isnan(value)}


def counted_scores(run: Run, compared: Run | None, baseline: Run | None) -> tuple[CountedScores, CountedScores]:
    """Gives main's scores and the run's."""
    c = Comparison(run, compared, baseline)
    return CountedScores(c.pairs.old), CountedScores(c.scores, c.pairs.new)
