"""Keeps a change from passing by editing what it is measured with: the cases, their labels or the metrics.

Where an edit's effect can be computed, the run is decided again under main's definitions. Where it cannot, or where
the edit may be the very point of the change, as a new reference is, the verdict is a warning.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from gate.metrics.catalog import sees_no_change
from gate.records.decisions import DatasetChange
from gate.records.digests import defined_alike
from gate.records.facts.reasons import Reason
from gate.records.facts.spec_edits import CasesMayHideBreaks, MetricMayHideBreaks
from gate.records.rules import ANSWERED, Metric
from gate.records.runs import CaseRun, Run, Score
from gate.verdict.comparison import Comparison
from gate.verdict.scores import DUST, may_block

_NOTABLE = 0.1
_TUNING = ("cutoffs", "guidance")


@dataclass(frozen=True)
class ByMain:
    """The scores of both sides' first answers to an edited case, by the case as main has it."""

    old: Mapping[str, Score]
    new: Mapping[str, Score]


def under_main(run: Run, compared: Run, baseline: Run, by_main: Mapping[str, ByMain]) -> Comparison | None:
    """Compares again with main's groups, tags, directions and `unanswerable`. It is `None` if the run has them all."""
    old = {entry.case.id: entry.case for entry in baseline.cases}
    shared = [(old[entry.case.id], entry.case) for entry in compared.cases if entry.case.id in old]
    relabelled = {was.id for was, now in shared if (was.group, {*was.tags}) != (now.group, {*now.tags})}
    flipped = {was.id for was, now in shared if was.unanswerable != now.unanswerable} & by_main.keys()
    metrics = {name: _with_direction(metric, baseline.metrics.get(name)) for name, metric in run.metrics.items()}
    if not (relabelled or flipped) and metrics == run.metrics:
        return None

    def restore(entry: CaseRun) -> CaseRun:
        if (case := entry.case).id not in relabelled:
            return entry
        return entry.replace(case=case.replace(group=old[case.id].group, tags=old[case.id].tags))

    run, compared = (
        side.replace(cases=tuple(map(restore, side.cases)), metrics=metrics)
        for side in _as_main_scores_them(run, compared, baseline, {case: by_main[case] for case in flipped})
    )
    return Comparison.of(run.replace(rules=baseline.rules), compared, baseline)


def check_hidden_breaks(
    run: Run, compared: Run, baseline: Run, change: DatasetChange, by_main: Mapping[str, ByMain]
) -> Iterator[Reason]:
    """Warns of each edit that takes out of the comparison something which the change broke, or may have."""
    if change.removed:
        yield CasesMayHideBreaks(edit="removed", cases=change.removed)
    if worse := _worse(_only(run, change.edited), _only(baseline, change.edited), baseline):
        yield CasesMayHideBreaks(edit="reworded", cases=worse)
    now, was = _as_main_scores_them(_only(run, by_main), _only(compared, by_main), baseline, by_main)
    if worse := _worse(now, was, baseline, among=by_main):
        yield CasesMayHideBreaks(edit="redefined", cases=worse)
    alike = defined_alike(baseline, run) - _retuned(run, baseline)
    gone = [metric for name, metric in sorted(baseline.metrics.items()) if name not in alike and may_block(metric)]
    if changed := {metric.name: count for metric in gone if (count := _other_answers(metric, run, baseline))}:
        yield MetricMayHideBreaks(metrics=tuple(changed), changed=max(changed.values()))


def _retuned(run: Run, baseline: Run) -> set[str]:
    """Names the metrics whose meaning the spec has changed, by the judge's cut-offs or guidance, or by `refusals`."""
    old, new = baseline.judge, run.judge
    is_retuned = old.kind == new.kind and any(old.details.get(name) != new.details.get(name) for name in _TUNING)
    names = {name for name, metric in run.metrics.items() if metric.judged and is_retuned}
    return names if run.rules.refusals == baseline.rules.refusals else names | {ANSWERED}


def _with_direction(metric: Metric, mains: Metric | None) -> Metric:
    """Gives the metric main's direction, unless it has become another metric under the same name."""
    if mains is None or mains.options != metric.options.replace(direction=mains.options.direction):
        return metric
    return metric.replace(direction=mains.direction, options=mains.options)


def _as_main_scores_them(run: Run, compared: Run, baseline: Run, by_main: Mapping[str, ByMain]) -> tuple[Run, Run]:
    """Puts main's version of these cases into both runs, with the scores that go with it."""
    old = {entry.case.id: entry.case for entry in baseline.cases}

    def restore(side: Run, scores: Mapping[str, Mapping[str, Score]]) -> Run:
        def one(entry: CaseRun) -> CaseRun:
            first = entry.trials[0]
            trial = first.replace(scores={**first.scores, **scores[entry.case.id]}, findings={})
            return CaseRun(case=old[entry.case.id], trials=(trial,))

        return side.replace(cases=tuple(one(entry) if entry.case.id in scores else entry for entry in side.cases))

    return (
        restore(run, {case: scores.new for case, scores in by_main.items()}),
        restore(compared, {case: scores.old for case, scores in by_main.items()}),
    )


def _only(run: Run, ids: Collection[str]) -> Run:
    wanted = set(ids)
    return run.replace(cases=tuple(entry for entry in run.cases if entry.case.id in wanted))


def _worse(run: Run, before: Run, baseline: Run, among: Mapping[str, ByMain] | None = None) -> tuple[str, ...]:
    """Lists the cases that score notably worse. With `among`, only the metrics that it has for a case count."""
    if not run.cases:
        return ()
    pairs = Comparison.of(run, before, baseline).pairs
    fell = (pairs.gains <= -_NOTABLE + DUST) & pairs.new.blocking
    return tuple(
        case.id
        for case, row in zip(pairs.new.cases, fell, strict=True)
        if any(among is None or pairs.metrics[column].name in among[case.id].new for column in np.flatnonzero(row))
    )


def _other_answers(metric: Metric, run: Run, baseline: Run) -> int:
    """Counts the cases that main scored on the metric, and whose answers have changed in what it reads."""
    old = {entry.case.id: entry for entry in baseline.cases if entry.score(metric.name).value is not None}
    return sum(
        not sees_no_change(metric, old[entry.case.id].trials[0].answer, entry.trials[0].answer)
        for entry in run.cases
        if entry.case.id in old
    )
