"""Chooses the advice. It follows from the cause where there is one, and otherwise from the failure groups."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gate.metrics.asking import history_of
from gate.records.base import Record
from gate.records.decisions import CaseChange, Decision, Fact
from gate.records.outcomes import Outcome
from gate.records.rules import Stage
from gate.report.sentences import advice_text, is_leak, remedy

_EXAMPLES = 3
_STAGES: dict[str, tuple[Stage, ...]] = {
    "retrieval": ("retrieval",),
    "generation": ("generation",),
    "both": ("retrieval", "generation"),
}


class Advice(Record):
    """What usually helps, and the cases that it is for."""

    group: str
    """A failure group, or `retrieval`, `generation`, `corpus`, `access` or `errors` for advice on a cause."""
    metric: str | None
    cases: int
    examples: tuple[str, ...]
    text: str


def advice_on_cause(outcome: Outcome) -> list[Advice]:
    """Returns what to look at for a leak, and for each stage that is at fault."""
    decision = outcome.decision
    leaks = [
        Advice(
            group="access",
            metric=one.metric,
            cases=len(one.cases),
            examples=one.cases[:_EXAMPLES],
            text=remedy(Fact.of("leak")),
        )
        for one in decision.reasons
        if is_leak(one)
    ]
    worse = [change for change in decision.changes if change.direction == "worse"]
    if overrun := next((reason for reason in decision.reasons if reason.code == "errors"), None):
        text = remedy(Fact.of("app_failed" if overrun["of_app"] else "judge_failed"))
        return [*leaks, Advice(group="errors", metric=overrun.metric, cases=overrun["errors"], examples=(), text=text)]
    if _mostly_errors(decision):
        blamed = {"errors": [change for change in worse if change.new_error]}
    elif decision.cause is None:
        blind = [change for change in worse if change.explanation and change.explanation["passages"] == "unknown"]
        blamed = {"generation": blind} if decision.cause_evidence else {}
    else:
        stages = _STAGES.get(decision.cause, (decision.cause,))
        blamed = {stage: [change for change in worse if change.cause in (stage, "both")] for stage in stages}
    return [*leaks, *(one for group, changes in blamed.items() for one in _commonest(outcome, group, changes))]


def advice_on_groups(outcome: Outcome) -> list[Advice]:
    """Returns the advice for the failure groups, less that which points away from the cause."""
    decision, metrics = outcome.decision, outcome.run.metrics if outcome.run else {}
    if _mostly_errors(decision) or any(reason.code == "errors" for reason in decision.reasons):
        return []
    return [
        Advice(group=one.group, metric=one.metric, cases=one.cases, examples=one.examples, text=advice_text(one))
        for one in outcome.diagnosis.advice
        if not decision.cause
        or one.metric not in metrics
        or metrics[one.metric].stage in _STAGES.get(decision.cause, ())
    ]


def _mostly_errors(decision: Decision) -> bool:
    return decision.cause_evidence is not None and decision.cause_evidence.code == "mostly_errors"


def _commonest(outcome: Outcome, group: str, changes: Sequence[CaseChange]) -> Iterator[Advice]:
    """Yields the remedy that fits most of the cases. A case that broke weighs as much as three that slipped."""
    entries = {entry.case.id: entry for entry in outcome.run.cases} if outcome.run else {}
    follow_ups = {id_ for id_, entry in entries.items() if history_of(entry.case, entry.trials[0].answer)}
    texts, weights = {}, Counter[str]()
    for change in changes:
        fact = change.explanation
        text = remedy(fact.fault if fact and group == "generation" and fact.fault else fact)
        if text:
            texts[change.id] = text
            weights[text] += 3 if change.broke else 1
    if not texts:
        return
    text = weights.most_common(1)[0][0]
    ids = [id_ for id_ in texts if texts[id_] == text]
    if group == "retrieval" and len(texts) > 1 and texts.keys() <= follow_ups < entries.keys():
        text, ids = remedy(Fact.of("follow_ups")), [*texts]
    metric = outcome.decision.reasons[0].metric
    yield Advice(group=group, metric=metric, cases=len(ids), examples=tuple(ids[:_EXAMPLES]), text=text)
