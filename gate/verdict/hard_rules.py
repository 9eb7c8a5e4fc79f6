"""Checks the hard rules: `access` and `must_pass`. One answer can break them, whatever main did."""

from collections.abc import Collection, Iterator, Sequence
from typing import get_args

from gate.answers.access import dropped_rules
from gate.metrics.plain import failed_check
from gate.metrics.required import MUST_PASS_ON, missing_facts
from gate.records.cases import Breach
from gate.records.facts.coverage import NothingScored
from gate.records.facts.hard_rules import AccessBreached, AccessUnchecked, HardRuleDropped, Miss, MustPassFailed
from gate.records.facts.loosenings import Loosening
from gate.records.facts.reasons import Reason
from gate.records.facts.regressions import CriticalCasesFailed
from gate.records.facts.spec_edits import FailsByOldRules
from gate.records.runs import CaseRun, Run

_GRAVEST_FIRST = get_args(Breach.model_fields["kind"].annotation)


def has_hard_rules(run: Run) -> bool:
    return any(entry.case.has_access_rules or entry.case.must_pass for entry in run.cases)


def check_hard_rules(run: Run, baseline: Run | None = None) -> Iterator[Reason]:
    """Checks the run's own rules, and then those that main has and the change removes."""
    if breached := _access(run, by_main=False):
        yield breached
    if breached := _access(run, by_main=True):
        yield FailsByOldRules(metric=breached.metric, reason=breached)
    own = {entry.case.id for entry in run.cases if entry.case.must_pass}
    if failed := _must_pass(run, own):
        yield failed
    mains = {entry.case.id for entry in baseline.cases if entry.case.must_pass} if baseline else set()
    if failed := _must_pass(run, mains - own):
        yield FailsByOldRules(level=failed.level, reason=failed)


def with_hard_rules(reasons: Sequence[Reason], run: Run, baseline: Run | None = None) -> list[Reason]:
    """Puts the broken hard rules before the other reasons, and drops those that would tell the same event again."""
    broken = [*check_hard_rules(run, baseline)]
    told = {case for one in broken if isinstance(one, MustPassFailed) and one.level == "fail" for case in one.cases}
    others = (one for one in reasons if not (isinstance(one, CriticalCasesFailed) and told.issuperset(one.cases)))
    if broken and all(trial.answer.breaches for entry in run.cases for trial in entry.trials):
        others = (one for one in others if not isinstance(one, NothingScored))
    unchecked = tuple(
        entry.case.id
        for entry in run.cases
        if entry.case.has_access_rules and all(trial.answer.error for trial in entry.trials)
    )
    return [*broken, *others, *([AccessUnchecked(cases=unchecked)] if unchecked else [])]


def _access(run: Run, *, by_main: bool) -> AccessBreached | None:
    """Looks at every answer, reruns too. A breach in an earlier turn counts for that turn, even if it is not scored."""
    found: dict[str, list[Breach]] = {}
    for entry in run.cases:
        for trial in (*entry.trials, *entry.reruns):
            for breach in trial.answer.breaches:
                if breach.by_main == by_main:
                    found.setdefault(breach.turn or entry.case.id, []).append(breach)
    gravest = {case: min(breaches, key=_rank) for case, breaches in found.items()}
    cases = sorted(gravest, key=lambda case: _rank(gravest[case]))
    if not cases:
        return None
    return AccessBreached(
        cases=tuple(cases), breaches=tuple(map(gravest.__getitem__, cases)), is_private=not run.store_text
    )


def _rank(breach: Breach) -> int:
    return _GRAVEST_FIRST.index(breach.kind)


def _must_pass(run: Run, ids: Collection[str]) -> MustPassFailed | None:
    """Fails the cases that miss in any trial. What only a stand-in for the spec's judge objects to is a warning."""
    misses = {entry.case.id: miss for entry in run.cases if entry.case.id in ids and (miss := _miss(run, entry))}
    if not misses:
        return None
    only_judged = all(not miss.errored and all(run.metrics[n].judged for n in miss.metrics) for miss in misses.values())
    failed = MustPassFailed(cases=tuple(misses), misses=tuple(misses.values()))
    return failed.replace(level="warn", by_stand_in=True) if run.judge.fallback and only_judged else failed


def _miss(run: Run, entry: CaseRun) -> Miss | None:
    """Passes over reruns, which only a difference from main brings about."""
    for index, trial in enumerate(entry.trials):
        scores = {name: trial.scores[name] for name in MUST_PASS_ON if name in trial.scores}
        if wrong := tuple(name for name, score in scores.items() if score.value is not None and score.value < 1):
            missing, check = missing_facts(run, entry.case.facts, trial), failed_check(run, entry.case, trial)
            return Miss(trial=index, metrics=wrong, missing_facts=missing, failed_check=check)
        if (errored := tuple(name for name, score in scores.items() if score.error)) or trial.answer.error:
            return Miss(trial=index, metrics=errored, errored=True)
    return None


def loosened_hard_rules(run: Run, baseline: Run) -> Iterator[Loosening]:
    """Yields the rules that main's cases have and the run's lack. Both runs must be hidden, or neither."""
    now = {entry.case.id: entry.case for entry in run.cases}
    lost = [
        dropped_rules(old, now[old.id]).replace(must_pass=old.must_pass and not now[old.id].must_pass)
        if old.id in now
        else old
        for old in (entry.case for entry in baseline.cases)
        if (old.has_access_rules or old.must_pass) and (old.id in now or not run.partial)
    ]
    for rule in get_args(HardRuleDropped.model_fields["rule"].annotation):
        if cases := tuple(case.id for case in lost if getattr(case, rule)):
            yield HardRuleDropped(rule=rule, cases=cases)
