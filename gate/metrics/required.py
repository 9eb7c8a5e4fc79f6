"""The metrics of what a case requires outright: the passages that it may get, and the facts that it must be told."""

from gate.metrics import definition as guards
from gate.metrics.definition import Definition, Evidence, Labelling
from gate.metrics.requests.facts import FactsFinding, FactsRequest
from gate.records.rules import ACCESS, Metric
from gate.records.runs import Run, Score, Trial

FACT_RECALL = "fact_recall"
MUST_PASS_ON = ("checks", "correctness", FACT_RECALL)
"""The metrics on which a `must_pass` case needs a full score."""


def access(evidence: Evidence, metric: Metric) -> float | Score:
    """Reads what `gate.answers.access` found when the answer arrived."""
    breaches = evidence.answer.breaches
    if any(breach.turn for breach in breaches):
        return guards.WITHHELD
    return all(breach.by_main for breach in breaches)


def fact_recall(evidence: Evidence, metric: Metric) -> float:
    if evidence.answer.is_refusal and not evidence.case.unanswerable:
        return 0.0
    facts = evidence.finding(FactsFinding).facts
    return sum(fact.holds for fact in facts) / len(facts)


def missing_facts(run: Run, facts: tuple[str, ...], trial: Trial) -> tuple[str, ...]:
    """Returns those of a case's facts that the trial's answer does not make. A private run names none."""
    score, finding = trial.scores.get(FACT_RECALL), run.finding(trial, FactsRequest.kind)
    if not run.store_text or score is None or score.value in (None, 1):
        return ()
    if isinstance(finding, FactsFinding) and len(finding.facts) == len(facts):
        return tuple(fact for fact, judged in zip(facts, finding.facts, strict=True) if not judged.holds)
    return () if score.value else facts


DEFINITIONS = {
    ACCESS: Definition(
        description="Whether every context keeps the case's `forbidden_ids` and `contexts_must`. One 0 fails the gate.",
        formula=access,
        guards=(guards.needs_access_rules, guards.needs_reply),
        on="always",
        stage="retrieval",
        binary=True,
        may_block=False,  # it needs no test: the verdict fails any breach
    ),
    FACT_RECALL: Definition(
        description="The share of the case's `facts` that the answer makes.",
        formula=fact_recall,
        guards=(guards.needs_facts, *guards.ANSWER),
        requests=(FactsRequest,),
        on="with its field",
        rests_on=lambda finding: finding.facts,
        labelling=Labelling(judgements=lambda e: e.finding(FactsFinding).facts),
    ),
}
