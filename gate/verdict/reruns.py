"""Chooses the cases to answer once more: to confirm a change, or to give a new baseline its repeat scores."""

from collections.abc import Callable

from gate.records.rules import AUTO
from gate.records.runs import CaseRun
from gate.verdict.breaks import RERUNS
from gate.verdict.compare import Comparison
from gate.verdict.recording import lacking_repeats
from gate.verdict.rules import is_access_unchecked
from gate.verdict.statistics import EPSILON
from gate.verdict.tools import dies_unchecked

MOST_RERUNS = 5
_PLAINLY_BROKEN = 10


def cases_to_rerun(
    c: Comparison, *, recording: bool = False, can_vary: Callable[[CaseRun], bool] = lambda entry: True
) -> set[str]:
    """Returns the ids of the cases to answer once more. Ask anew after each round of answers.

    `recording` says that the run is to replace its baseline. `can_vary` tells whether a case can get a new answer: one
    that cannot is only judged again, and only where a limit or a hard rule hangs on it.
    """
    views = [view for view in (c, c.by_mains_definitions) if view]
    decisive = {case for view in views for case in _decisive(view)}
    wanted: set[str] = set()
    if c.gate.trials == AUTO:
        wanted = {case for view in views for case in _disputed(view.whole)}
        if recording and not (wanted or decisive):
            wanted = lacking_repeats(c.run, c.baseline)
    return decisive | {entry.case.id for entry in c.run.cases if entry.case.id in wanted and can_vary(entry)}


def _decisive(c: Comparison) -> set[str]:
    """Finds the cases that could block by themselves, and that have not had all their reruns.

    Each case is chosen by itself, so shards choose what the whole run would.
    """
    limited = [name for name, limit in c.limits.items() if limit.max_broken is not None]
    counted = {case for name in limited for case in c.breaks.broken_on(name, reruns=False)}
    troubled = {*c.pairs.new.ids_where(c.breaks.steps < 0), *c.breaks.errored} if c.baseline else set()

    def is_decisive(entry: CaseRun) -> bool:
        case = entry.case
        is_unchecked = is_access_unchecked(entry) or dies_unchecked(entry)
        return case.id in counted or (case.critical and case.id in troubled) or is_unchecked

    return {entry.case.id for entry in c.run.cases if len(entry.reruns) < RERUNS and is_decisive(entry)}


def _disputed(c: Comparison) -> set[str]:
    """Finds the cases whose every answer so far disagrees with all of main's, while more answers can matter."""
    disputed = set(c.pairs.new.ids_where(c.breaks.lasting != 0))
    most = _reruns_that_matter(c) if disputed else 0
    return {entry.case.id for entry in c.run.cases if entry.case.id in disputed and len(entry.reruns) < most}


def _reruns_that_matter(c: Comparison) -> int:
    """Allows none when nothing broke or the verdict is an error anyway, and few when the outcome is plain.

    A shard can know none of that, so it goes on, and the merge finds every answer that a whole run would ask for.
    """
    if c.run.shard:
        return MOST_RERUNS
    broken, fixed = (int((c.breaks.lasting == step).any(axis=1).sum()) for step in (-1, 1))
    errors = int(c.scores.failed.sum(axis=0).max(initial=0))
    if not broken or errors > max(1, c.gate.max_errors * len(c.run.cases) + EPSILON):
        return 0
    is_open = c.breaks.app_varies and fixed < broken < _PLAINLY_BROKEN + 3 * fixed
    return MOST_RERUNS if is_open else RERUNS
