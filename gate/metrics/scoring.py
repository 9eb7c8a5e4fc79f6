"""Scores one answer: plans the requests that its metrics need, then computes from the findings."""

from collections.abc import Iterable

from gate.answers.preparation import prepare
from gate.errors import CaseError
from gate.metrics.catalog import definition_of
from gate.metrics.definition import WITHHELD, Evidence, needs_contexts
from gate.metrics.requests import Request
from gate.records.cases import Answer, Case
from gate.records.rules import ACCESS, Metric
from gate.records.runs import Score

_DECIMALS = 12  # drops float dust, so that a perfect score is exactly 1.0
_YES_NO = {0.0: Score(value=0.0), 1.0: Score(value=1.0)}  # most scores; sharing them saves a large run's memory


def plan_requests(case: Case, answer: Answer, metrics: Iterable[Metric]) -> dict[str, Request]:
    """Returns the requests that these metrics need, by slot. A metric that a guard settles needs none.

    A request that extends another takes its slot, and serves the metrics of both.
    """
    requests: dict[str, Request] = {}
    answer = prepare(answer, case=case)
    for metric in metrics:
        if _settled(metric, case, answer) is not None:
            continue
        for kind in definition_of(metric).requests:
            slot = kind.slot(metric)
            asks_more = slot not in requests or not isinstance(requests[slot], kind)
            if asks_more and (request := kind.about(case, answer, metric)) is not None:
                requests[slot] = request
    return requests


def score_answer(evidence: Evidence, metrics: Iterable[Metric]) -> dict[str, Score]:
    return {metric.name: _score(metric, evidence) for metric in metrics}


def lacks_contexts(metric: Metric, case: Case, answer: Answer) -> bool:
    """Tells whether the metric skips this answer for no other reason than that the app returned no contexts."""
    return next((guard for guard in definition_of(metric).guards if guard(case, answer)), None) is needs_contexts


def _score(metric: Metric, evidence: Evidence) -> Score:
    if settled := _settled(metric, evidence.case, evidence.answer):
        return settled
    try:
        value = definition_of(metric).formula(evidence, metric)
    except CaseError as error:
        return Score(error=str(error))
    if isinstance(value, Score):
        return value
    return _YES_NO.get(value) or Score(value=round(value, _DECIMALS))


def _settled(metric: Metric, case: Case, answer: Answer) -> Score | None:
    if answer.breaches and metric.name != ACCESS:
        return WITHHELD
    for guard in definition_of(metric).guards:
        if score := guard(case, answer):
            return score
    return None
