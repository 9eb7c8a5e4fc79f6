"""Chooses the cases to answer once more, and what a new baseline keeps of them and of the baselines before it.

Repeat scores tell a case that main always gets right from one that it gets right by luck. A baseline inherits them
from the one before it, so the app is asked again only for cases that have too few: all of them on a first baseline,
and later those that are new or have changed. An app that does not vary needs none.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from math import ceil, isnan

import numpy as np

from gate.records.digests import case_digest, judge_digest, measured_alike
from gate.records.rules import ANSWERED, AUTO
from gate.records.runs import CaseRun, Run, Snapshot
from gate.verdict import drift
from gate.verdict.breaks import RERUNS
from gate.verdict.compare import Comparison
from gate.verdict.evidence import are_tools_unchecked, is_access_unchecked
from gate.verdict.figures import is_regression, measure
from gate.verdict.grades import PASS_MARK, Grader
from gate.verdict.rewriting import variation
from gate.verdict.rules import FELL, app_rules
from gate.verdict.scores import Samples, ScoreTable, is_same, may_block, tabulate, varies
from gate.verdict.statistics import Flags, Floats, count_present, mean_of_present, sign_flip_test, sum_by_unit

MOST_RERUNS = 5
_PLAINLY_BROKEN = 10
REPEATS = 3
"""With fewer, over 5% of harmless changes would confirm a break in a case that main had only passed by luck."""

_LEAST_SHARE, _MOST_SHARE = 0.05, 0.15
_FEWEST_PROBED, _MOST_PROBED = 3, 20
_DECIMALS = 4
_AGE_BANDS = (4, 16, 64)
_PATIENCE = 20  # baselines


def cases_to_rerun(
    c: Comparison, *, recording: bool = False, can_vary: Callable[[CaseRun], bool] = lambda entry: True
) -> set[str]:
    """Returns the ids of the cases to answer once more. Ask anew after each round of answers.

    `recording` says that the run is to replace its baseline. `can_vary` tells whether a case can get a new answer: one
    that cannot is only judged again, and only where a limit or a hard rule hangs on it.
    """
    views = [view for view in (c, c.by_mains_definitions) if view]
    decisive = {case for view in views for case in _decisive(view)}
    others: set[str] = set()
    if c.gate.trials == AUTO:
        others = {case for view in views for case in _disputed(view)}
        if recording and not (others or decisive):
            others = lacking_repeats(c.run, c.baseline)
    return decisive | {entry.case.id for entry in c.run.cases if entry.case.id in others and can_vary(entry)}


def _decisive(c: Comparison) -> set[str]:
    """Finds the cases that could block by themselves, and that have not had all their reruns.

    Each case is chosen by itself, so shards choose what the whole run would.
    """
    limited = [name for name, limit in c.limits.items() if limit.max_broken is not None]
    counted = {case for name in limited for case in c.breaks.broken_on(name, reruns=False)}
    troubled = {*c.pairs.new.ids_where(c.breaks.steps < 0), *c.breaks.errored} if c.baseline else set()

    def is_decisive(entry: CaseRun) -> bool:
        case = entry.case
        is_unchecked = is_access_unchecked(entry) or are_tools_unchecked(entry)
        return case.id in counted or (case.critical and case.id in troubled) or is_unchecked

    return {entry.case.id for entry in c.run.cases if len(entry.reruns) < RERUNS and is_decisive(entry)}


def _disputed(c: Comparison) -> set[str]:
    """Finds the cases whose every answer so far disagrees with all of main's, while more answers can matter."""
    disputed = set(c.whole.pairs.new.ids_where(c.whole.breaks.lasting != 0))
    most = _reruns_that_matter(c.whole) if disputed else 0
    return {entry.case.id for entry in c.run.cases if entry.case.id in disputed and len(entry.reruns) < most}


def _reruns_that_matter(c: Comparison) -> int:
    """Allows none when nothing broke or the verdict is an error anyway, and few when the outcome is plain.

    A shard can know none of that, so it goes on, and the merge finds every answer that a whole run would ask for.
    """
    if c.run.shard:
        return MOST_RERUNS
    broken, fixed = (int((c.breaks.lasting == step).any(axis=1).sum()) for step in (-1, 1))
    errors = int(c.scores.failed.sum(axis=0).max(initial=0))
    if not broken or errors > c.errors_allowed(len(c.run.cases)):
        return 0
    is_open = c.breaks.app_varies and fixed < broken < _PLAINLY_BROKEN + 3 * fixed
    return MOST_RERUNS if is_open else RERUNS


def carry_snapshots(previous: Run, run: Run) -> tuple[Snapshot, ...]:
    """Returns the snapshots that `run` should hold when it replaces `previous` as the baseline.

    It keeps the oldest in each band of age, so there are at most four and the oldest never expires unseen. What is
    known does not nag for ever: when a failing drop is merged, the cases that fell leave every snapshot, and a snapshot
    that shows drift goes once it is `_PATIENCE` baselines old.
    """
    scores, digests, alike = tabulate(run), drift.case_digests(run), measured_alike(previous, run)
    if judge_digest(previous.judge) != judge_digest(run.judge):
        alike -= {ANSWERED}  # a judge has its say in what counts as a refusal
    reworded = drift.reworded_cases(previous, run)
    accepted = _accepted_cases(previous, run, {*_unchanged_cases(previous, run), *reworded}, alike)
    factor = drift.bonferroni_factor(previous)  # as when the run was checked, so that just what it was warned of goes

    def is_useful(snapshot: Snapshot) -> bool:
        if not snapshot.scores or 2 * len(drift.unchanged_cases(snapshot, digests)) < len(digests):
            return False
        return snapshot.age < _PATIENCE or not any(drift.drifted(snapshot, scores, digests, factor))

    earlier = (drift.with_new_wording(one, reworded) for one in (*previous.snapshots, drift.take_snapshot(previous)))
    aged = (drift.without_cases(drift.only_metrics(one, alike), accepted).replace(age=one.age + 1) for one in earlier)
    by_band = {bisect_right(_AGE_BANDS, one.age): one for one in sorted(filter(is_useful, aged), key=lambda s: s.age)}
    return tuple(by_band[band] for band in sorted(by_band, reverse=True))


def _unchanged_cases(previous: Run, run: Run) -> set[str]:
    before = {entry.case.id: entry.case for entry in previous.cases}
    pairs = ((before[entry.case.id], entry.case) for entry in run.cases if entry.case.id in before)
    return {new.id for old, new in pairs if old == new or case_digest(old) == case_digest(new)}


def _accepted_cases(previous: Run, run: Run, shared: Collection[str], alike: Collection[str]) -> set[str]:
    """Returns the cases whose fall fails the run, or is put down to the judge's bias against a new style.

    The run is becoming the baseline, so someone merged it all the same.
    """
    compared = previous.replace(cases=tuple(e for e in previous.cases if e.case.id in shared), snapshots=())
    c = Comparison(run.replace(metrics={name: run.metrics[name] for name in alike}), compared)
    failures = [reason for reason in app_rules(c) if reason.level == "fail"]
    fallen = np.isin(c.scores.names, [reason.metric or "" for reason in failures if reason.code in FELL])
    if c.pairs.bias.margin.any():
        plain = measure(c.scores, c.pairs, sign_flip_test(c.pairs.by_unit(c.pairs.gains)))
        fallen |= [is_regression(metric, plain[metric.name], c.gate) for metric in c.scores.metrics]
    broken = (case for reason in failures if reason.code == "confirmed_breaks" for case in reason.cases)
    return {*c.pairs.new.ids_where((c.pairs.gains < 0) & fallen), *broken}


def probe_size(cases: int, failing: int = 0) -> int:
    """Returns how many cases are answered twice to learn whether an app varies.

    An app that varies only between right and wrong shows it in its failing cases, so more of those are tried.
    """
    wanted = max(ceil(_LEAST_SHARE * cases), min(failing, int(_MOST_SHARE * cases)), _FEWEST_PROBED)
    return min(wanted, _MOST_PROBED, cases)


def lacking_repeats(run: Run, previous: Run | None) -> set[str]:
    """Returns the ids of the cases to answer once more before the run replaces `previous` as the baseline."""
    if not run.cases:
        return set()
    history = _History(run, previous)
    if not history.varies:
        return {entry.case.id for entry in history.probe() if not entry.reruns}
    reruns = np.array([len(entry.reruns) for entry in history.scores.entries])
    lacking = history.crossed & (reruns < RERUNS)
    if not lacking.any():
        # A metric that some answers lack, such as one of claims, must not make its case pay on every run.
        counts = count_present(history.inherited, axis=1)
        is_new = (history.unseen & ~np.isnan(history.scores.counted)).any(axis=1)
        lacking = reruns + np.where(is_new, 0, counts.max(axis=1, initial=0)) < REPEATS
    return {entry.case.id for entry in compress(history.scores.entries, lacking)}


def with_repeats(run: Run, previous: Run | None) -> Run:
    """Gives each case its repeat scores, and drops the reruns' texts, which would multiply the baseline's size.

    A critical case that changed keeps some, since they are the evidence for what was decided about it.
    """
    if run.rules.gate.trials != AUTO:
        return run
    history = _History(run, previous)
    if previous and previous.id == run.id:  # recorded again, so its own scores are no further evidence
        repeats = {entry.case.id: entry.repeats for entry in previous.cases}
    else:
        repeats = history.repeats() if history.varies else {}
    evidence = {e.case.id for row, e in enumerate(history.scores.entries) if e.case.critical and history.moved[row]}
    return run.replace(
        variation=_variation(run, previous) if history.varies else None,
        cases=tuple(
            entry.replace(
                repeats=repeats.get(entry.case.id) or entry.repeats,
                reruns=entry.reruns[:RERUNS] if entry.case.id in evidence else (),
            )
            for entry in run.cases
        ),
    )


def _variation(run: Run, previous: Run | None) -> float | None:
    """Measures it anew when most cases were answered again. A few reruns are mostly of answers that went astray."""
    is_broad = 2 * sum(bool(entry.reruns) for entry in run.cases) > len(run.cases)
    inherited = run.variation or (previous.variation if previous else None)
    return variation(run.cases) if is_broad or inherited is None else inherited


@dataclass(frozen=True)
class _History:
    """A run of main beside the baseline before it. Its arrays are by case, answer and metric."""

    run: Run
    previous: Run | None

    @cached_property
    def scores(self) -> ScoreTable:
        return tabulate(self.run, [metric for metric in self.run.metrics.values() if may_block(metric)])

    @cached_property
    def varies(self) -> bool:
        before = self.previous.cases if self.previous else ()
        return any(map(varies, (*before, *self.run.cases)))

    def probe(self) -> list[CaseRun]:
        """Chooses the cases that are likeliest to vary: those with a new answer, and the worst of them first."""
        before = {entry.case.id: entry.trials[0].answer for entry in (self.previous.cases if self.previous else ())}
        merit = np.nansum(self.scores.counted * self.scores.signs, axis=1)
        ranked = (self.scores.entries[row] for row in np.argsort(merit, kind="stable").tolist())
        new = [e for e in ranked if e.case.id not in before or not is_same(before[e.case.id], e.trials[0].answer)]
        fails = ((self.scores.counted - PASS_MARK) * self.scores.signs < 0) & ~self.scores.informational
        return new[: probe_size(len(self.scores.entries), int(fails.any(axis=1).sum()))]

    @cached_property
    def earlier(self) -> Floats:
        """Holds the previous baseline's scores, the latest first, where they were made as this run's are."""
        previous = self.previous or self.run.replace(cases=())
        unchanged = _unchanged_cases(previous, self.run)
        old = tabulate(previous, self.scores.metrics).only(unchanged)
        stored = old.first(1).samples.followed_by(old.repeats).scores
        earlier = np.full((len(self.scores.entries), *stored.shape[1:]), np.nan)
        earlier[[case in unchanged for case in self.scores.ids]] = stored
        return np.where(np.isin(self.scores.names, [*measured_alike(previous, self.run)]), earlier, np.nan)

    @cached_property
    def unseen(self) -> Flags:
        """Marks the metrics that have no earlier score at all."""
        return np.asarray(np.isnan(self.earlier).all(axis=(0, 1)))

    @cached_property
    def crossed(self) -> Flags:
        """Marks the cases that broke or were fixed by every answer so far."""
        return self._stepped(self.earlier, self.scores.average.followed_by(self.scores.reruns))

    @cached_property
    def moved(self) -> Flags:
        """Marks the cases whose first answer broke or was fixed since last time."""
        return self._stepped(self.earlier[:, :1], self.scores.average)

    def _stepped(self, before: Floats, after: Samples) -> Flags:
        grader, old, new = Grader.for_baseline(self.scores), Samples.of(before), Samples.of(after.scores)
        # A fix that falls short of a right answer shows only when seen backwards.
        return np.asarray((grader.lasting_steps(old, new) - grader.lasting_steps(new, old)).any(axis=1))

    @cached_property
    def inherited(self) -> Floats:
        """Holds the earlier scores that still describe main. None do once the unchanged cases have moved as a whole."""
        changed = self.crossed & [len(entry.reruns) >= RERUNS for entry in self.scores.entries]
        kept = np.where(changed[:, None, None], np.nan, self.earlier)
        moves = np.nan_to_num(self.scores.counted - mean_of_present(kept, axis=1))
        gate = self.run.rules.gate
        is_large = np.abs(moves.mean(axis=0)) > gate.tolerance
        if is_large.any():
            p = sign_flip_test(sum_by_unit(moves, self.scores.units))
            if (is_large & (np.minimum(p.worse, p.better) <= gate.alpha * drift.STANDING_SHARE)).any():
                return np.full_like(kept, np.nan)
        return kept

    def repeats(self) -> dict[str, dict[str, tuple[float, ...]]]:
        """Gives each case's repeats by metric. Inherited scores go first, because reruns were chosen by their luck."""
        pool = np.round(np.hstack([self.inherited, self.scores.reruns.scores]), _DECIMALS).transpose(0, 2, 1)
        return {
            entry.case.id: {
                metric.name: scores
                for metric, row in zip(self.scores.metrics, rows, strict=True)
                if (scores := tuple(value for value in row if not isnan(value))[:REPEATS])
            }
            for entry, rows in zip(self.scores.entries, pool.tolist(), strict=True)
        }
