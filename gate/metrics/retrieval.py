"""The metrics that hold the contexts against a case's `relevant_ids` and `evidence`. They need no judge."""

from itertools import repeat
from math import log2

from gate.answers.quotes import held_share, repeated_phrase
from gate.metrics import definition as guards
from gate.metrics.definition import Definition, Evidence, Formula
from gate.records.rules import Metric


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


DEFINITIONS = {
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
