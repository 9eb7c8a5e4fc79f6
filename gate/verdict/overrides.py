"""Finds the overrides that a change adds, and those that have lapsed."""

from collections.abc import Iterator
from typing import Literal

from gate.metrics.overriding import is_same, overridden_trials, written_for
from gate.records.facts.overrides import OverrideAdded, OverridesLapsed
from gate.records.runs import Override, Run

_SIDES: dict[tuple[bool, bool], Literal["change", "main", "both"]] = {
    (True, False): "change",
    (False, True): "main",
    (True, True): "both",
}


def override_facts(run: Run, compared: Run | None, baseline: Run | None) -> Iterator[OverrideAdded | OverridesLapsed]:
    """Yields a loosening for each override that the baseline lacks, and one note for the others that hold no more.

    With no baseline, every override that holds is listed, since nothing shows that it has been reviewed.
    """
    if not run.overrides:
        return
    cases = {one: entry.case.id for entry in run.cases for one in written_for(entry.case, run.overrides)}
    now, before = _held(run, run), _held(compared, run)
    reviewed = baseline.overrides if baseline else ()
    lapsed = []
    for one in run.overrides:
        if run.partial and one not in cases:
            continue
        case, judged = now.get(one) or before.get(one) or (cases.get(one, one.id), None)
        if (baseline or one in now) and not any(is_same(one, old) for old in reviewed):
            side, why = _SIDES.get((one in now, one in before)), one.why if run.store_text else None
            yield OverrideAdded(case=case, metric=one.metric, value=one.value, judged=judged, side=side, why=why)
        elif one not in now:
            lapsed.append(case)
    if lapsed:
        yield OverridesLapsed(cases=tuple(dict.fromkeys(lapsed)))


def _held(side: Run | None, run: Run) -> dict[Override, tuple[str, float | None]]:
    """Gives the case and the judge's score for each of the run's overrides that holds on this side."""
    found = overridden_trials(side, run.overrides) if side else ()
    return {one: (case.id, trial.scores[one.metric].judged) for one, case, trial in reversed([*found])}
