"""Chooses the advice. It follows from the cause where there is one, and otherwise from the failure groups."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gate.metrics.requests.conversation import history_of
from gate.records.base import Record
from gate.records.decisions import CaseChange, Decision
from gate.records.facts import causes
from gate.records.facts.coverage import TooManyErrors
from gate.records.facts.hard_rules import AccessBreached
from gate.records.outcomes import Outcome
from gate.records.rules import Stage
from gate.report.sentences import sentence
from gate.report.sentences.advice import BREACH, FOLLOW_UPS, remedy

_EXAMPLES = 3
_STAGES: dict[str, tuple[Stage, ...]] = {
    "retrieval": ("retrieval",),
    "generation": ("generation",),
    "both": ("retrieval", "generation"),
}


class WordedAdvice(Record):
    group: str
    """A failure group, or `retrieval`, `generation`, `corpus`, `access` or `errors` for advice on a cause."""
    metric: str | None
    cases: int
    examples: tuple[str, ...]
    text: str


def advice(outcome: Outcome) -> list[WordedAdvice]:
    return [*advice_on_breach(outcome), *advice_on_cause(outcome), *advice_on_groups(outcome)]


def advice_on_breach(outcome: Outcome) -> list[WordedAdvice]:
    """Returns advice for a leak. Where access merely cannot be checked, the reason's own sentence has the fix."""
    return [
        WordedAdvice(
            group="access", metric=one.metric, cases=len(one.cases), examples=one.cases[:_EXAMPLES], text=BREACH
        )
        for one in outcome.decision.reasons
        if isinstance(one, AccessBreached) and one.breaches[0].kind in ("forbidden", "other_value")
    ]


def advice_on_groups(outcome: Outcome) -> list[WordedAdvice]:
    """Returns the advice for the failure groups, less that which points away from the cause."""
    decision, metrics = outcome.decision, outcome.run.metrics if outcome.run else {}
    if _errors_decide(decision):
        return []
    return [
        WordedAdvice(group=one.group, metric=one.metric, cases=one.cases, examples=one.examples, text=sentence(one))
        for one in outcome.diagnosis.advice
        if not decision.cause
        or one.metric not in metrics
        or metrics[one.metric].stage in _STAGES.get(decision.cause, ())
    ]


def advice_on_cause(outcome: Outcome) -> list[WordedAdvice]:
    """Returns what to look at, by what most often went wrong in the cases of each stage that is at fault."""
    decision = outcome.decision
    worse = [change for change in decision.changes if change.direction == "worse"]
    if overrun := next((reason for reason in decision.reasons if isinstance(reason, TooManyErrors)), None):
        failure = causes.AppFailed(error="") if overrun.of_app else causes.JudgeFailed()
        text = remedy(failure)
        return [WordedAdvice(group="errors", metric=overrun.metric, cases=overrun.errors, examples=(), text=text)]
    if isinstance(decision.cause_evidence, causes.MostlyErrors):
        return [*_commonest(outcome, "errors", [change for change in worse if change.new_error])]
    if decision.cause is None:
        blind = [change for change in worse if getattr(change.explanation, "passages", None) == "unknown"]
        return [*_commonest(outcome, "generation", blind)] if decision.cause_evidence else []
    return [
        one
        for stage in _STAGES.get(decision.cause, (decision.cause,))
        for one in _commonest(outcome, stage, [change for change in worse if change.cause in (stage, "both")])
    ]


def _errors_decide(decision: Decision) -> bool:
    overrun = any(isinstance(reason, TooManyErrors) for reason in decision.reasons)
    return overrun or isinstance(decision.cause_evidence, causes.MostlyErrors)


def _commonest(outcome: Outcome, group: str, changes: Sequence[CaseChange]) -> Iterator[WordedAdvice]:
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
        text, ids = FOLLOW_UPS, [*texts]
    metric = outcome.decision.reasons[0].metric
    yield WordedAdvice(group=group, metric=metric, cases=len(ids), examples=tuple(ids[:_EXAMPLES]), text=text)
