"""A run's scores as arrays. Inside this package, and nowhere else, NaN marks a score that is absent."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from gate.metrics import definition_of
from gate.metrics.definition import Definition
from gate.metrics.summary import ABSENT, counts_as_worst
from gate.records.cases import Answer
from gate.records.rules import Metric
from gate.records.runs import CaseRun, Run, Trial
from gate.verdict.statistics import Flags, Floats, Indices, mean_of_present

DECIMALS = 12
"""Differences are rounded to this many, so that equal scores differ by exactly 0."""


class Samples(NamedTuple):
    """Several answers to each case, as the gate counts them."""

    scores: Floats
    """By case, answer and metric."""
    crashed: Flags
    """By case and answer."""

    @classmethod
    def of(cls, scores: Floats) -> "Samples":
        """Wraps scores that were stored without their answers, where a crash cannot be told from a refusal."""
        return cls(scores, np.zeros(scores.shape[:2], dtype=bool))

    def followed_by(self, other: "Samples") -> "Samples":
        return Samples(np.hstack([self.scores, other.scores]), np.hstack([self.crashed, other.crashed]))

    def take(self, rows: Flags) -> "Samples":
        return Samples(self.scores[rows], self.crashed[rows])


@dataclass(frozen=True)
class ScoreTable:
    """The scores of some cases of a run. Cases are sorted by id and metrics by name, so order changes no figure."""

    run: Run
    metrics: tuple[Metric, ...]
    entries: tuple[CaseRun, ...]
    trials: Indices
    """How many trials each case has."""
    given: Floats
    """The scores by case, trial and metric. `errored` and `as_worst` have the same shape."""
    errored: Flags
    as_worst: Flags
    """The score is missing because of the app, as after a crash or a refusal, and so counts as the worst."""
    crashed: Flags
    """By case and trial."""
    stored_doubts: Floats | None = None
    """By case and metric, the judge's doubts behind a snapshot's scores, whose findings are gone."""

    @cached_property
    def ids(self) -> list[str]:
        return [entry.case.id for entry in self.entries]

    @cached_property
    def names(self) -> list[str]:
        return [metric.name for metric in self.metrics]

    @cached_property
    def units(self) -> Indices:
        """Numbers the group of each case. A case with no group is a unit by itself."""
        numbers: dict[tuple[bool, str], int] = {}
        cases = (entry.case for entry in self.entries)
        keys = ((case.group is None, case.id if case.group is None else case.group) for case in cases)
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)

    @cached_property
    def signs(self) -> Floats:
        return np.array([sign(metric) for metric in self.metrics])

    @cached_property
    def blocking(self) -> Flags:
        """Marks the metrics that can fail the gate by getting worse. Their scores run from 0 to 1."""
        return self.where(lambda definition: definition.may_block)

    @cached_property
    def informational(self) -> Flags:
        return np.array([is_informational(metric, self.run) for metric in self.metrics], dtype=bool)

    @cached_property
    def is_guarded(self) -> Flags:
        """Marks the cases whose break can fail the gate by itself, through `critical` or `max_broken`."""
        is_limited = any(limit.max_broken is not None for limit in self.run.rules.limits.values())
        return np.array([is_limited or entry.case.critical for entry in self.entries], dtype=bool)

    @cached_property
    def scored(self) -> Floats:
        """By case and metric, the mean of the trials that were scored."""
        return mean_of_present(self.given, axis=1)

    @cached_property
    def samples(self) -> Samples:
        """Every trial, with the worst score where one counts as that, so that no answer never beats a wrong one."""
        return Samples(np.where(self.as_worst, np.where(self.signs > 0, 0.0, 1.0), self.given), self.crashed)

    @cached_property
    def counted(self) -> Floats:
        """By case and metric, the mean of `samples`."""
        return mean_of_present(self.samples.scores, axis=1)

    @cached_property
    def average(self) -> Samples:
        """The mean of each case's trials, as if it were one answer."""
        return Samples(self.counted[:, None], (2 * self.crashed.sum(axis=1) > self.trials)[:, None])

    @cached_property
    def failed(self) -> Flags:
        """Marks, by case and metric, where some trial errored and none was scored."""
        return np.asarray(self.errored.any(axis=1) & np.isnan(self.scored))

    def where(self, test: Callable[[Definition], bool]) -> Flags:
        """Marks the metrics whose definition passes the test."""
        return np.array([test(definition_of(metric)) for metric in self.metrics], dtype=bool)

    def ids_where(self, flags: Flags) -> list[str]:
        """Lists the cases that have a mark in `flags`, which is by case and metric."""
        return [self.ids[row] for row in np.flatnonzero(flags.any(axis=1)).tolist()]

    def names_where(self, flags: Flags) -> list[str]:
        """Lists the metrics that have a mark in `flags`, which is by case and metric."""
        return [self.names[column] for column in np.flatnonzero(flags.any(axis=0)).tolist()]

    def shares(self, weights: Mapping[str, float]) -> Floats:
        """Returns each metric's weight in `overall`."""
        return np.array([weights.get(name, 0.0) for name in self.names])

    def only(self, ids: Collection[str]) -> Self:
        return self.take(np.flatnonzero([case in ids for case in self.ids]))

    def take(self, rows: Indices) -> Self:
        return replace(
            self,
            entries=tuple(self.entries[row] for row in rows.tolist()),
            trials=self.trials[rows],
            given=self.given[rows],
            errored=self.errored[rows],
            as_worst=self.as_worst[rows],
            crashed=self.crashed[rows],
            stored_doubts=None if self.stored_doubts is None else self.stored_doubts[rows],
        )

    def first(self, trials: Indices | int) -> Self:
        """Cuts each case to its first `trials` trials."""
        counts = np.minimum(self.trials, trials)
        width = counts.max(initial=1)
        kept = np.arange(width) < counts[:, None]
        return replace(
            self,
            trials=counts,
            given=np.where(kept[:, :, None], self.given[:, :width], np.nan),
            errored=self.errored[:, :width] & kept[:, :, None],
            as_worst=self.as_worst[:, :width] & kept[:, :, None],
            crashed=self.crashed[:, :width] & kept,
        )

    @cached_property
    def reruns(self) -> Samples:
        return _table(self.run, self.entries, [entry.reruns for entry in self.entries], self.metrics).samples

    @cached_property
    def repeats(self) -> Samples:
        """A baseline's scores beyond each case's first: those of its further trials, and then its repeat scores."""
        width = max((len(own) for entry in self.entries for own in entry.repeats.values()), default=0)
        stored = np.full((len(self.entries), width, len(self.metrics)), np.nan)
        for column, name in enumerate(self.names if width else ()):
            rows = (entry.repeats.get(name, ()) for entry in self.entries)
            stored[:, :, column] = [own + (np.nan,) * (width - len(own)) for own in rows]
        further = _table(self.run, self.entries, [entry.trials[1:] for entry in self.entries], self.metrics)
        return further.samples.followed_by(Samples.of(stored))


def tabulate(run: Run, metrics: Iterable[Metric] | None = None) -> ScoreTable:
    """Tabulates the trials of all cases, on the run's own metrics unless others are given."""
    entries = tuple(sorted(run.cases, key=lambda entry: entry.case.id))
    columns = tuple(sorted(run.metrics.values() if metrics is None else metrics, key=lambda metric: metric.name))
    return _table(run, entries, [entry.trials for entry in entries], columns)


def _table(
    run: Run, entries: tuple[CaseRun, ...], trials: Sequence[Sequence[Trial]], metrics: tuple[Metric, ...]
) -> ScoreTable:
    counts = np.array([len(own) for own in trials], dtype=np.intp)
    made = np.arange(counts.max(initial=1)) < counts[:, None]
    names, flat = [metric.name for metric in metrics], [trial for own in trials for trial in own]
    values = [trial.scores.get(name, ABSENT).value for trial in flat for name in names]
    given, crashed = np.full((*made.shape, len(names)), np.nan), np.zeros_like(made)
    given[made] = np.array(values, dtype=float).reshape(len(flat), len(names))
    crashed[made] = [trial.answer.error is not None for trial in flat]

    errored, as_worst = np.zeros((2, *given.shape), dtype=bool)
    returns_contexts = any(trial.answer.contexts is not None for trial in flat)
    for row, index, column in np.argwhere(np.isnan(given) & made[:, :, None]).tolist():
        trial = trials[row][index]
        errored[row, index, column] = trial.scores.get(names[column], ABSENT).error is not None
        as_worst[row, index, column] = counts_as_worst(entries[row].case, trial, metrics[column], returns_contexts)
    return ScoreTable(run, metrics, entries, counts, given, errored, as_worst, crashed)


def may_block(metric: Metric) -> bool:
    """Tells whether the metric is tested against the baseline. Only a limit in the spec holds any other."""
    return definition_of(metric).may_block


def is_informational(metric: Metric, run: Run) -> bool:
    """Tells whether wording moves the metric under the run's judge, and the spec neither names nor limits it."""
    wording = definition_of(metric).wording
    if wording is None or metric.name in run.rules.named or metric.name in run.rules.limits:
        return False
    return run.judge.deterministic or not wording.keyless_only


def sign(metric: Metric) -> float:
    """Returns 1 or -1, so that a change times the sign is positive when the metric got better."""
    return 1.0 if metric.direction == "higher" else -1.0


def is_same(one: Answer, other: Answer) -> bool:
    """Tells whether two answers say the same from the same passages."""

    def passages(answer: Answer) -> list[str]:
        return [context.text for context in answer.contexts or ()]

    says_same = (one.text, one.error is None) == (other.text, other.error is None)
    return says_same and (one.contexts == other.contexts or passages(one) == passages(other))


def varies(entry: CaseRun) -> bool:
    """Tells whether the app is known to give this case more than one answer."""
    first, others = entry.trials[0].answer, entry.trials[1:] + entry.reruns
    return bool(entry.repeats or (others and not all(is_same(first, other.answer) for other in others)))
