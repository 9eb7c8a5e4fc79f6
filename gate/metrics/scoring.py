"""Scores one answer: plans the requests that its metrics need, then computes from the findings."""

from collections.abc import Iterable, Sequence

from gate.answers.preparation import prepare
from gate.errors import CaseError
from gate.metrics.catalog import definition_of
from gate.metrics.definition import WITHHELD, Evidence, needs_contexts
from gate.metrics.requests import Request
from gate.records.cases import Answer, Case
from gate.records.findings import Judgement
from gate.records.rules import ACCESS, Metric
from gate.records.runs import Run, Score, Trial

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


CLEAR = 0.5
"""The least change in doubt that shows one answer to be worse than another."""
TOTAL = 1.7
"""The doubt of a single judgement whose confidence is about 0.1 or less."""

_FIRM = 0.7  # the confidence from which a judgement raises no doubt


def doubts_on(metric: Metric, run: Run, trials: Sequence[Trial]) -> list[float | None]:
    """Returns the doubt behind each trial's score. It is `None` where something else, such as a refusal, decided it."""
    return [None if own is None else doubt_of(own) for own in judgements_behind(metric, run, trials)]


def judgements_behind(metric: Metric, run: Run, trials: Sequence[Trial]) -> list[Sequence[Judgement] | None]:
    """Returns the judgements that each trial's score rests on, or `None` where something else decided it."""
    definition = definition_of(metric)
    if (rests_on := definition.rests_on) is None or not run.findings:
        return [None] * len(trials)
    slot = definition.requests[0].slot(metric)

    def behind(trial: Trial) -> Sequence[Judgement] | None:
        score, finding = trial.scores.get(metric.name), run.finding(trial, slot)
        if score is None or score.value is None or finding is None or getattr(finding, "refusal", False):
            return None
        if score.overridden is not None:
            return None
        judgements = rests_on(finding)
        return judgements if all(one.holds for one in judgements) == (score.value == 1) else None

    return [*map(behind, trials)]


def weakest_of(judgements: Sequence[Judgement]) -> float:
    """Returns how weak the weakest judgement is, from 0 for a firm one to 1 for a plain fault."""
    return max(map(_weakness, judgements), default=0.0)


def doubt_of(judgements: Sequence[Judgement]) -> float:
    """Adds up the judgements' weakness, and adds its mean, so that a weak claim weighs less in a longer answer.

    A claim that is plainly unsupported adds 1 or more however long the answer is, so padding cannot hide it.
    """
    weakness = sum(map(_weakness, judgements))
    return weakness + weakness / len(judgements) if judgements else 0.0


def _weakness(judgement: Judgement) -> float:
    if judgement.confidence is None:
        return float(not judgement.holds)
    return max(0.0, 1 - judgement.confidence / _FIRM)
