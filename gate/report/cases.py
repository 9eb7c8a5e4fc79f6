"""Prepares single cases for a reader: the question, the answer before and after, and the scores that moved."""

import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from gate.metrics import definition_of
from gate.metrics.citations import miscitations
from gate.metrics.requests.conversation import history_of
from gate.metrics.requests.grounding import GroundingFinding
from gate.records.decisions import CaseChange
from gate.records.facts.causes import UnsupportedClaim
from gate.records.outcomes import Outcome
from gate.records.rules import Metric
from gate.records.runs import CaseRun, Run, Trial
from gate.report import wording
from gate.report.hard_rules import breaking_trial, broken_rules, lacking, short_scores
from gate.report.sentences import explanation
from gate.report.sentences.phrases import LONGEST_QUOTE, closed, words

_LONGEST_TURN = 120


@dataclass(frozen=True)
class ShownCase:
    """One case as a report shows it. A text is `None` where the run does not store it."""

    id: str
    question: str | None
    earlier: str | None
    """The last two turns before the question, which say what a follow-up is about."""
    reference: str | None
    before: str | None
    after: str | None
    compared: bool
    """It is shown beside the baseline's answer, rather than for being past a limit."""
    critical: bool
    flaky: bool
    cause: str
    explanation: str
    quoted_claim: str | None
    """The unsupported claim that the explanation quotes in full, and that need not be shown twice."""
    unsupported: tuple[str, ...]
    values: Mapping[str, tuple[float | None, ...]]
    """For each metric, the baseline's score and the run's, or the run's alone."""
    metrics: Mapping[str, Metric]

    @property
    def scores(self) -> list[str]:
        """Words each score, as in "faithfulness 1.00 → 0.50", the greatest change first.

        This is done on demand, because few cases are shown.
        """
        return [
            f"{name} {' → '.join(wording.score(value, self.metrics.get(name)) for value in values)}"
            for name, values in sorted(self.values.items(), key=lambda item: -_distance(item[1]))
        ]


def _distance(values: tuple[float | None, ...]) -> float:
    known = [value for value in values if value is not None]
    return max(known, default=0) - min(known, default=0)


def changed_cases(outcome: Outcome, direction: Literal["worse", "better"]) -> list[ShownCase]:
    """Lists the cases that moved one way: rule breakers and critical ones first, then by the size of the change.

    Repeats of one error come last, or they would fill the list.
    """
    run, compared = outcome.run, outcome.compared
    if run is None or compared is None:
        return []
    now, before = ({entry.case.id: entry for entry in side.cases} for side in (run, compared))
    changes = [change for change in outcome.decision.changes if change.direction == direction]
    if direction == "better":
        changes.reverse()
    first_with = {change.new_error: change for change in reversed(changes) if change.new_error}
    repeats = {change.id for change in changes if change.new_error and first_with[change.new_error] is not change}
    broken = broken_rules(outcome.decision)
    changes.sort(key=lambda change: (change.id not in broken, not now[change.id].case.critical, change.id in repeats))
    return [_changed(change, run, now[change.id], compared, before[change.id]) for change in changes]


def _changed(change: CaseChange, run: Run, now: CaseRun, compared: Run, before: CaseRun) -> ShownCase:
    return ShownCase(
        id=change.id,
        question=now.case.question if run.store_text else None,
        earlier=_earlier(run, now, now.trials[change.trial]),
        reference=_reference(run, now),
        before=_answer(compared, before.trials[change.baseline_trial]),
        after=_answer(run, now.trials[change.trial], with_error=not change.new_error),
        compared=True,
        critical=now.case.critical,
        flaky=change.flaky,
        cause=wording.cause(change.cause) if change.cause else "",
        explanation=explanation(_without_whole_answer(change, now.trials[change.trial].answer.text)),
        quoted_claim=_quoted_claim(change),
        unsupported=change.unsupported if run.store_text else (),
        values=change.scores,
        metrics=run.metrics,
    )


def _without_whole_answer(change: CaseChange, answer: str) -> CaseChange:
    """Keeps the explanation from quoting a claim that is the whole answer, which is shown beside it."""
    why = change.explanation
    if why and isinstance(why.fault, UnsupportedClaim) and why.fault.claim == answer.strip():
        return change.replace(explanation=why.replace(fault=why.fault.replace(claim="")))
    return change


def _quoted_claim(change: CaseChange) -> str | None:
    fault = change.explanation.fault if change.explanation else None
    return fault.claim if isinstance(fault, UnsupportedClaim) and len(fault.claim) <= LONGEST_QUOTE else None


def cases_past_limit(outcome: Outcome) -> list[ShownCase]:
    """Lists the cases that pull a failing mean past its `min` or `max`, the worst first. It needs no baseline."""
    run = outcome.run
    if run is None:
        return []
    limits = {name: row.limit for name, row in outcome.decision.metrics.items() if row.status == "fail" and row.limit}
    found = []
    for entry in run.cases:
        values = {name: value for name in limits if (value := entry.score(name).value) is not None}
        excess = {name: _excess(value, limits[name].min, limits[name].max) for name, value in values.items()}
        if past := {name: values[name] for name in values if excess[name] > 0}:
            found.append((max(excess.values()), _past_limit(run, entry, past)))
    return [case for _, case in sorted(found, key=lambda pair: -pair[0])]


def cases_breaking_rules(outcome: Outcome) -> list[ShownCase]:
    """Lists the cases that break a hard rule, each with the answer that does, unless they are listed as worse."""
    run, said = outcome.run, broken_rules(outcome.decision)
    if run is None or not said:
        return []
    worse = {change.id for change in outcome.decision.changes if change.direction == "worse"}
    entries = {entry.case.id: entry for entry in run.cases if entry.case.id not in worse}
    shown = []
    for entry in (entries[id_] for id_ in said if id_ in entries):
        trial = breaking_trial(entry)
        scores = short_scores(trial)
        alone = _past_limit(run, entry.replace(trials=(trial,)), scores)
        shown.append(replace(alone, explanation=said[entry.case.id]))
    return shown


def _excess(value: float, low: float | None, high: float | None) -> float:
    return max(0 if low is None else low - value, 0 if high is None else value - high)


def _past_limit(run: Run, entry: CaseRun, scores: dict[str, float]) -> ShownCase:
    trial = entry.trials[0]
    grounding = run.finding(trial, "grounding")
    claims = grounding.claims if isinstance(grounding, GroundingFinding) and run.store_text else ()
    return ShownCase(
        id=entry.case.id,
        question=entry.case.question if run.store_text else None,
        earlier=_earlier(run, entry, trial),
        reference=_reference(run, entry),
        before=None,
        after=_answer(run, trial),
        compared=False,
        critical=entry.case.critical,
        flaky=False,
        cause="",
        explanation=_miscitation(run, entry, trial, scores) or lacking(run, entry.case, trial),
        quoted_claim=None,
        unsupported=tuple(claim.text for claim in claims if not claim.holds),
        values={name: (value,) for name, value in scores.items()},
        metrics=run.metrics,
    )


def _miscitation(run: Run, entry: CaseRun, trial: Trial, past: Iterable[str]) -> str:
    """Says what is wrong with the answer's citations, if those are what took it past a limit."""
    is_about_citations = any(definition_of(run.metrics[name]).reads_citations for name in past)
    faults = miscitations(run, entry.case, trial).faults() if is_about_citations else []
    return closed(words(faults[0])) if faults else ""


def _earlier(run: Run, entry: CaseRun, trial: Trial) -> str | None:
    turns = history_of(entry.case, trial.answer)[-2:] if run.store_text else ()
    return " → ".join(textwrap.shorten(turn.content, _LONGEST_TURN, placeholder=" …") for turn in turns) or None


def _reference(run: Run, entry: CaseRun) -> str | None:
    return entry.case.reference[0] if run.store_text and entry.case.reference else None


def _answer(run: Run, trial: Trial, *, with_error: bool = True) -> str | None:
    if not run.store_text:
        return None
    if trial.answer.error is not None:
        return f"(no answer: {trial.answer.error})" if with_error else "(no answer)"
    return trial.answer.text.strip() or "(an empty answer)"
