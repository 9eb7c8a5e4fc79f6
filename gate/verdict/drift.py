"""Slow drift: many small drops that each pass. A baseline carries the scores of a few earlier ones to show it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from gate.records.decisions import MetricResult
from gate.records.digests import case_digest, judge_digest, measured_alike
from gate.records.rules import Metric
from gate.records.runs import Run, Snapshot
from gate.verdict.doubts import doubt_at
from gate.verdict.figures import drop, is_regression, measure
from gate.verdict.pairs import Pairs
from gate.verdict.scores import ScoreTable, may_block, tabulate
from gate.verdict.statistics import Floats, mean_of_present, or_none

STANDING_SHARE = 0.15
"""The share of `alpha` for a test that every run of an app that varies repeats against the same earlier scores."""

_DECIMALS = 6
_DOUBT_DECIMALS = 2

_Columns = dict[str, tuple[float | None, ...]]


class Drift(NamedTuple):
    """A metric that fails the regression test against an earlier baseline."""

    metric: Metric
    result: MetricResult
    snapshot: Snapshot


def find_drift(pairs: Pairs, baseline: Run) -> list[Drift]:
    """Lists the metrics that drifted, the furthest first, each with the snapshot that it is furthest under."""
    if not baseline.snapshots:
        return []
    scores, factor = pairs.new, bonferroni_factor(baseline)
    alike, digests = measured_alike(baseline, scores.run), case_digests(scores.run)
    reworded = reworded_cases(baseline, scores.run)
    snapshots = (with_new_wording(only_metrics(snapshot, alike), reworded) for snapshot in baseline.snapshots)
    found = [one for snapshot in snapshots for one in drifted(snapshot, scores, digests, factor, pairs.bias.margin)]
    furthest: dict[str, Drift] = {}
    for one in sorted(found, key=lambda one: -drop(one.metric, one.result)):
        furthest.setdefault(one.metric.name, one)
    return [*furthest.values()]


def bonferroni_factor(baseline: Run) -> float:
    """Returns what p is multiplied by: the number of snapshots, and more for an app that varies.

    Every pull request to such an app is a fresh chance of a false warning, and a warning makes the gate stricter.
    """
    return len(baseline.snapshots) / (STANDING_SHARE if any(entry.repeats for entry in baseline.cases) else 1.0)


def drifted(
    snapshot: Snapshot, scores: ScoreTable, digests: Mapping[str, str], factor: float, bias_margin: Floats | None = None
) -> Iterator[Drift]:
    """Yields the metrics that are under the snapshot by more than chance, with p multiplied by `factor`."""
    pairs, gate = _pairs(snapshot, scores, digests), scores.run.rules.gate
    if bias_margin is not None:
        pairs = replace(pairs, bias=pairs.bias._replace(margin=bias_margin[np.isin(scores.ids, pairs.new.ids)]))
    if not (mean_of_present(pairs.gains, axis=0) < -gate.tolerance).any():
        return
    results = measure(pairs.new, pairs, pairs.test())
    for metric in scores.metrics:
        result = results[metric.name]
        if result.p is not None and is_regression(metric, result.replace(p=result.p * factor), gate):
            yield Drift(metric, result, snapshot)


def _pairs(snapshot: Snapshot, scores: ScoreTable, digests: Mapping[str, str]) -> Pairs:
    positions = unchanged_cases(snapshot, digests)
    new = scores.only(positions).first(1)
    rows = [positions[case] for case in new.ids]

    def table(columns: _Columns) -> Floats:
        values = np.full_like(new.counted, np.nan)
        for column, name in enumerate(new.names):
            if len(stored := columns.get(name, ())) == len(snapshot.cases):
                values[:, column] = np.array(stored, dtype=float)[rows]
        return values

    none = np.zeros_like(new.errored)
    old = replace(new, given=table(snapshot.scores)[:, None], stored_doubts=table(snapshot.doubts))
    old = replace(old, errored=none, as_worst=none, crashed=np.zeros_like(new.crashed))
    return Pairs.of(old, replace(new, given=np.round(new.given, _DECIMALS)))


def case_digests(run: Run) -> dict[str, str]:
    return {entry.case.id: case_digest(entry.case) for entry in run.cases}


def unchanged_cases(snapshot: Snapshot, digests: Mapping[str, str]) -> dict[str, int]:
    """Gives the position in the snapshot of each case that is still the same."""
    return {case: row for row, (case, digest) in enumerate(snapshot.cases.items()) if digests.get(case) == digest}


def reworded_cases(baseline: Run, run: Run) -> dict[str, tuple[str, str]]:
    """Gives the digest before and after, for each case of which only the question's words changed."""
    before = {entry.case.id: entry.case for entry in baseline.cases}
    cases = ((before[entry.case.id], entry.case) for entry in run.cases if entry.case.id in before)
    return {
        new.id: (case_digest(old), case_digest(new))
        for old, new in cases
        if old.question != new.question and case_digest(new.replace(question=old.question)) == case_digest(old)
    }


def with_new_wording(snapshot: Snapshot, reworded: Mapping[str, tuple[str, str]]) -> Snapshot:
    """Keeps a reworded question in the snapshot, or rewording it would clear its drop."""
    followed = {case: new for case, (old, new) in reworded.items() if snapshot.cases.get(case) == old}
    return snapshot.replace(cases=snapshot.cases | followed)


def take_snapshot(run: Run) -> Snapshot:
    """Keeps the scores of the run's first trial, because every later run has one, even a run that stopped early.

    Where the run has repeat scores, it keeps their mean, which is less noisy.
    """
    first = run.replace(cases=tuple(entry.replace(trials=entry.trials[:1]) for entry in run.cases))
    scores = tabulate(first, filter(may_block, run.metrics.values()))
    values = np.round(mean_of_present(scores.average.followed_by(scores.repeats).scores, axis=1), _DECIMALS)
    doubts = np.full_like(values, np.nan)
    is_steady = values == np.round(scores.counted, _DECIMALS)  # else one answer's doubt says little of the mean
    for row, column in np.argwhere(is_steady & scores.where(lambda one: one.rests_on is not None)).tolist():
        doubts[row, column] = round(doubt_at(scores, row, 0, column), _DOUBT_DECIMALS)
    return Snapshot(
        run_id=run.id,
        created_at=run.created_at,
        commit=run.commit,
        judge_digest=judge_digest(run.judge),
        metrics={metric.name: metric for metric in scores.metrics},
        cases={entry.case.id: case_digest(entry.case) for entry in scores.entries},
        scores=_columns(scores.names, values),
        doubts={name: own for name, own in _columns(scores.names, doubts).items() if {*own} - {None}},
    )


def _columns(names: Sequence[str], values: Floats) -> _Columns:
    return {name: tuple(map(or_none, column)) for name, column in zip(names, values.T.tolist(), strict=True)}


def only_metrics(snapshot: Snapshot, names: Collection[str]) -> Snapshot:
    return snapshot.replace(
        metrics={name: metric for name, metric in snapshot.metrics.items() if name in names},
        scores={name: column for name, column in snapshot.scores.items() if name in names},
        doubts={name: column for name, column in snapshot.doubts.items() if name in names},
    )


def without_cases(snapshot: Snapshot, ids: Collection[str]) -> Snapshot:
    kept = [case not in ids for case in snapshot.cases]
    return snapshot.replace(
        cases=dict(compress(snapshot.cases.items(), kept)),
        scores={name: tuple(compress(column, kept)) for name, column in snapshot.scores.items()},
        doubts={name: tuple(compress(column, kept)) for name, column in snapshot.doubts.items()},
    )
