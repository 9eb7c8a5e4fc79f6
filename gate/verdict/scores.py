"""Holds a run's scores as arrays. Inside this package, and nowhere else, NaN marks a score that is absent."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gate.metrics import definition_of
from gate.metrics.definition import Definition
from gate.metrics.requests.grounding import GroundingFinding, GroundingRequest
from gate.metrics.scoring import doubts_on
from gate.metrics.summary import ABSENT, is_forfeit
from gate.records.cases import Case, Context
from gate.records.findings import Claim
from gate.records.rules import Metric
from gate.records.runs import Run, Trial

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

DUST = 1e-9
"""Figures this close are equal: in floats, 0.90 - 0.88 is more than 0.02."""

DECIMALS = 12
"""Differences are rounded to this many, so that equal scores differ by exactly 0."""


class Statements(NamedTuple):
    """An answer's claims, with the contexts that they were judged against."""

    claims: Sequence[Claim]
    contexts: Sequence[Context]


@dataclass(frozen=True)
class ScoreTable:
    """A run's scores. Cases are sorted by id and metrics by name, so that no figure depends on their order."""

    metrics: tuple[Metric, ...]
    cases: tuple[Case, ...]
    trials: Indices
    """The number of trials that each case has."""
    given: Floats
    """The scores by case, trial and metric. `errored` and `forfeited` have the same shape."""
    errored: Flags
    forfeited: Flags
    """There is no score because the app crashed or refused, and not through any fault of the judge's."""
    doubts: Floats
    """The judge's doubt behind each score, where it is known."""
    statements: NDArray[np.object_]
    """By case and trial, the answer's `Statements`, or `None`."""
    lenient: Flags
    """Marks the metrics that may not block on wording alone."""
    allowance: Floats
    """By case and metric, the share of a move that the judge's misreading of a new style may account for."""

    @classmethod
    def of_scores(cls, metrics: Sequence[Metric], cases: Sequence[Case], trials: Indices, given: Floats) -> Self:
        """Makes a table of bare scores, with no errors and nothing known of the findings behind them."""
        errored, forfeited = np.zeros((2, *given.shape), dtype=bool)
        doubts, statements = np.full_like(given, np.nan), np.full(given.shape[:2], None)
        lenient = np.zeros(len(metrics), dtype=bool)
        allowance = np.zeros((len(cases), len(metrics)))
        return cls(
            tuple(metrics), tuple(cases), trials, given, errored, forfeited, doubts, statements, lenient, allowance
        )

    @cached_property
    def units(self) -> Indices:
        """Numbers the group of each case. A case with no group is a unit by itself."""
        numbers: dict[tuple[bool, str], int] = {}
        keys = ((case.group is None, case.id if case.group is None else case.group) for case in self.cases)
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)

    @cached_property
    def signs(self) -> Floats:
        return np.array([sign(metric) for metric in self.metrics])

    @cached_property
    def blocking(self) -> Flags:
        """Marks the metrics that can fail the gate by getting worse. Their scores run from 0 to 1."""
        return np.array([may_block(metric) for metric in self.metrics], dtype=bool)

    @cached_property
    def scored(self) -> Floats:
        """Gives, by case and metric, the mean of the trials that were scored."""
        return mean_of_present(self.given, axis=1)

    @cached_property
    def filled(self) -> Floats:
        """Gives each forfeit the worst score, so that giving no answer never beats giving a wrong one."""
        return np.where(self.forfeited, np.where(self.signs > 0, 0.0, 1.0), self.given)

    @cached_property
    def counted(self) -> Floats:
        """Gives, by case and metric, the mean of the trials that were scored or forfeited."""
        return mean_of_present(self.filled, axis=1)

    @cached_property
    def failed(self) -> Flags:
        """Marks, by case and metric, where some trial errored and none was scored."""
        return np.asarray(self.errored.any(axis=1) & np.isnan(self.scored))

    def where(self, test: Callable[[Definition], bool]) -> Flags:
        """Marks the metrics whose definition passes the test."""
        return np.array([test(definition_of(metric)) for metric in self.metrics], dtype=bool)

    def shares(self, weights: Mapping[str, float]) -> Floats:
        """Returns each metric's weight in `overall`."""
        return np.array([weights.get(metric.name, 0.0) for metric in self.metrics])

    def only(self, ids: Collection[str]) -> Self:
        return self.take(np.flatnonzero([case.id in ids for case in self.cases]))

    def take(self, rows: Indices) -> Self:
        return replace(
            self,
            cases=tuple(self.cases[row] for row in rows.tolist()),
            trials=self.trials[rows],
            given=self.given[rows],
            errored=self.errored[rows],
            forfeited=self.forfeited[rows],
            doubts=self.doubts[rows],
            statements=self.statements[rows],
            allowance=self.allowance[rows],
        )

    def first(self, trials: Indices | int) -> Self:
        """Cuts each case to its first `trials` trials."""
        counts = np.minimum(self.trials, trials)
        kept = (np.arange(self.given.shape[1]) < counts[:, None])[:, :, None]
        return replace(
            self,
            trials=counts,
            given=np.where(kept, self.given, np.nan),
            errored=self.errored & kept,
            forfeited=self.forfeited & kept,
            doubts=np.where(kept, self.doubts, np.nan),
        )


def may_block(metric: Metric) -> bool:
    """Tells whether the metric is tested against the baseline. Only a `min` or a `max` holds any other."""
    return definition_of(metric).may_block


def lenient_among(metrics: Sequence[Metric], run: Run) -> Flags:
    """Marks the metrics that wording moves under the run's judge, and that its spec neither names nor limits."""

    def is_lenient(metric: Metric) -> bool:
        wording = definition_of(metric).wording
        if wording is None or metric.name in run.rules.named or metric.name in run.rules.limits:
            return False
        return run.judge.deterministic or not wording.keyless_only

    return np.array([*map(is_lenient, metrics)], dtype=bool)


def sign(metric: Metric) -> float:
    """Returns 1 or -1, so that a change times the sign is positive when the metric got better."""
    return 1.0 if metric.direction == "higher" else -1.0


def mean_of_present(values: Floats, axis: int) -> Floats:
    """Does what `np.nanmean` does, without its warning where nothing is present."""
    counts = np.count_nonzero(~np.isnan(values), axis=axis)
    means: Floats = np.nansum(values, axis=axis) / np.where(counts, counts, np.nan)
    return means


def present(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def tabulate(run: Run, metrics: Sequence[Metric] | None = None) -> ScoreTable:
    entries = sorted(run.cases, key=lambda entry: entry.case.id)
    columns = sorted(run.metrics.values() if metrics is None else metrics, key=lambda metric: metric.name)
    table = tabulate_trials([entry.case for entry in entries], [entry.trials for entry in entries], columns)
    flat = [trial for entry in entries for trial in entry.trials]
    made = np.arange(table.given.shape[1]) < table.trials[:, None]
    for column, metric in enumerate(columns):
        table.doubts[made, column] = np.array(doubts_on(metric, run, flat), dtype=float)
    table.statements[made] = np.fromiter((_statements(run, trial) for trial in flat), dtype=object)
    return replace(table, lenient=lenient_among(columns, run))


def _statements(run: Run, trial: Trial) -> Statements | None:
    found = run.finding(trial, GroundingRequest.kind)
    return Statements(found.claims, trial.answer.contexts or ()) if isinstance(found, GroundingFinding) else None


def tabulate_trials(cases: Sequence[Case], trials: Sequence[Sequence[Trial]], metrics: Sequence[Metric]) -> ScoreTable:
    counts = np.array([len(own) for own in trials], dtype=np.intp)
    shape = (len(cases), counts.max(initial=1), len(metrics))
    names = [metric.name for metric in metrics]
    flat = [trial for own in trials for trial in own]
    values = [trial.scores.get(name, ABSENT).value for trial in flat for name in names]
    made = np.arange(shape[1]) < counts[:, None]
    given = np.full(shape, np.nan)
    given[made] = np.array(values, dtype=float).reshape(len(flat), len(names))

    table = ScoreTable.of_scores(metrics, cases, counts, given)
    errored, forfeited = table.errored, table.forfeited
    returns_contexts = any(trial.answer.contexts is not None for trial in flat)
    for row, index, column in np.argwhere(np.isnan(given) & made[:, :, None]).tolist():
        trial = trials[row][index]
        errored[row, index, column] = trial.scores.get(names[column], ABSENT).error is not None
        forfeited[row, index, column] = is_forfeit(cases[row], trial, metrics[column], returns_contexts)
    return table
