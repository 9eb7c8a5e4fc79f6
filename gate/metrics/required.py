"""The metrics of what a case requires: relevant ids, evidence, access rules and facts."""

from itertools import repeat
from math import log2

from gate.answers.quotes import held_share, repeated_phrase
from gate.metrics import definition as guards
from gate.metrics.definition import Definition, Evidence, Formula, Labelling
from gate.metrics.requests import FactsFinding, FactsRequest
from gate.records.rules import ACCESS, Metric
from gate.records.runs import Run, Score, Trial

FACT_RECALL = "fact_recall"
MUST_PASS_ON = ("checks", "correctness", FACT_RECALL)
"""The metrics on which a `must_pass` case needs a full score."""


def _top_ids(evidence: Evidence, metric: Metric) -> list[str | None]:
    return [context.id for context in (evidence.answer.contexts or ())[: metric.options.k]]


def _first_ranks(evidence: Evidence, metric: Metric) -> list[int]:
    """Returns the rank at which each relevant id first appears, since a second chunk with that id adds nothing."""
    ids = _top_ids(evidence, metric)
    return sorted(ids.index(wanted) + 1 for wanted in set(evidence.case.relevant_ids) if wanted in ids)


def recall_at_k(evidence: Evidence, metric: Metric) -> float:
    return len(_first_ranks(evidence, metric)) / len(set(evidence.case.relevant_ids))


def precision_at_k(evidence: Evidence, metric: Metric) -> float:
    ids = _top_ids(evidence, metric)
    return sum(found in evidence.case.relevant_ids for found in ids) / (metric.options.k or len(ids))


def mrr(evidence: Evidence, metric: Metric) -> float:
    ranks = _first_ranks(evidence, metric)
    return 1 / ranks[0] if ranks else 0.0


def ndcg(evidence: Evidence, metric: Metric) -> float:
    """Computes the normalised discounted cumulative gain. A document's gain is its grade, as in trec_eval, or 1."""
    case, ids = evidence.case, _top_ids(evidence, metric)
    gains = dict(zip(case.relevant_ids, case.grades or repeat(1.0), strict=False))
    found = sum(gains[ids[rank - 1] or ""] / log2(rank + 1) for rank in _first_ranks(evidence, metric))
    best = sorted(gains.values(), reverse=True)[: metric.options.k]
    return found / sum(gain / log2(rank + 1) for rank, gain in enumerate(best, start=1))


def _ranking(formula: Formula, description: str, *, diluted: bool = False) -> Definition:
    return Definition(
        description=description,
        formula=formula,
        guards=guards.CONTEXT_IDS,
        stage="retrieval",
        takes_k=True,
        diluted=diluted,
    )


def evidence_recall(evidence: Evidence, metric: Metric) -> float:
    case, texts = evidence.case, [context.text for context in (evidence.answer.contexts or ())[: metric.options.k]]
    # A question that was made by rule asks for one phrase. The rest of its sentence may be in the next chunk.
    if case.by_rule and held_share((repeated_phrase(quote.text, case.question) for quote in case.evidence), texts):
        return 1.0
    return held_share((quote.text for quote in case.evidence), texts)


RANKING = {
    "recall_at_k": _ranking(recall_at_k, "The share of the relevant ids that are among the top k contexts."),
    "precision_at_k": _ranking(
        precision_at_k, "The share of the top k contexts that have a relevant id.", diluted=True
    ),
    "mrr": _ranking(mrr, "One over the rank of the first context with a relevant id."),
    "ndcg": _ranking(ndcg, "How near the ranking is to one that puts the most relevant ids first."),
    "evidence_recall": Definition(
        description="The share of the words of the case's `evidence` that the contexts hold.",
        formula=evidence_recall,
        guards=(guards.needs_evidence, *guards.CONTEXTS),
        on="with its field",
        stage="retrieval",
        takes_k=True,
    ),
}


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


DEFINITIONS = RANKING | {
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
