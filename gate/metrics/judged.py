"""The judged metrics. Their formulas are arithmetic on findings, and so the same for every judge.

The four yes/no judgements follow LangSmith's RAG tutorial, and the five graded ones RAGAS (Es et al., 2023).
"""

from collections.abc import Sequence
from functools import wraps
from statistics import fmean

from gate.errors import CaseError
from gate.metrics import definition as guards
from gate.metrics.definition import Definition, Evidence, Formula, Labelling, MovedByWording, retrieved_nothing
from gate.metrics.requests import (
    GroundingFinding,
    GroundingRequest,
    Overlap,
    ReferenceFinding,
    ReferenceRequest,
    RetrievalFinding,
    RetrievalRequest,
    ReverseFinding,
    ReverseRequest,
    SimilarityFinding,
    SimilarityRequest,
)
from gate.records.findings import Claim
from gate.records.rules import Metric
from gate.records.runs import Score

_REFUSED = Score(skipped="the answer is a refusal, so it makes no claims")
NOT_ENGLISH = Score(skipped="the keyless judge measures this only in English")
_SAME = 1 - 1e-5  # float32 leaves a text's cosine with itself just short of 1


def _refusal_decides(formula: Formula) -> Formula:
    """Wraps a formula so that a refusal scores 1 on an unanswerable case, where nothing else does, and 0 elsewhere."""

    @wraps(formula)
    def decided(evidence: Evidence, metric: Metric) -> float | Score:
        if evidence.case.unanswerable or evidence.refused:
            return evidence.case.unanswerable and evidence.refused
        return formula(evidence, metric)

    return decided


@_refusal_decides
def correctness(evidence: Evidence, metric: Metric) -> float:
    return evidence.finding(ReferenceFinding).correct.holds


@_refusal_decides
def relevance(evidence: Evidence, metric: Metric) -> float | Score:
    finding = evidence.finding(GroundingFinding)
    return NOT_ENGLISH if finding.not_english else finding.relevant.holds


def groundedness(evidence: Evidence, metric: Metric) -> float | Score:
    if evidence.refused:
        return _REFUSED
    return evidence.finding(GroundingFinding).grounded.holds and not retrieved_nothing(evidence.answer)


def retrieval_relevance(evidence: Evidence, metric: Metric) -> float | Score:
    finding = evidence.finding(RetrievalFinding)
    return NOT_ENGLISH if finding.not_english else finding.relevant.holds


def context_precision(evidence: Evidence, metric: Metric) -> float | Score:
    if evidence.finding(RetrievalFinding).not_english:
        return NOT_ENGLISH
    useful = evidence.finding(RetrievalFinding).useful[: len(evidence.answer.contexts or ())]
    ranks = [rank for rank, judgement in enumerate(useful, 1) if judgement.holds]
    return fmean(hits / rank for hits, rank in enumerate(ranks, 1)) if ranks else 0.0


def context_recall(evidence: Evidence, metric: Metric) -> float | Score:
    statements = evidence.finding(RetrievalFinding).statements
    shares = [_supported(claims) for claims in statements if claims]
    return max(shares) if shares else Score(skipped="the judge found no statement in the reference")


def faithfulness(evidence: Evidence, metric: Metric) -> float | Score:
    if evidence.refused:
        return _REFUSED
    claims = evidence.finding(GroundingFinding).claims
    if not claims:
        return Score(skipped="the judge found no claim in the answer")
    return 0.0 if retrieved_nothing(evidence.answer) else _supported(claims)


@_refusal_decides
def answer_relevancy(evidence: Evidence, metric: Metric) -> float | Score:
    if evidence.finding(ReverseFinding).not_english:
        return NOT_ENGLISH
    cosines = evidence.finding(ReverseFinding).cosines
    return _similarity(fmean(cosines)) if cosines else Score(skipped="the judge wrote no question for the answer")


@_refusal_decides
def answer_correctness(evidence: Evidence, metric: Metric) -> float | Score:
    reference = evidence.finding(ReferenceFinding)
    if reference.not_english:
        return NOT_ENGLISH
    cosines = evidence.finding(SimilarityFinding).cosines
    if not len(reference.overlaps) == len(cosines) == len(evidence.case.reference):
        raise CaseError("the stored findings do not match the references; run with --no-cache")
    return max(
        0.7 * _f1(overlap, reference.correct.holds) + 0.3 * _similarity(cosine)
        for overlap, cosine in zip(reference.overlaps, cosines, strict=True)
    )


def _supported(claims: Sequence[Claim]) -> float:
    return sum(claim.holds for claim in claims) / len(claims)


def _f1(overlap: Overlap, correct: bool) -> float:
    """Returns the F1 of the claims. Where the judge split neither text into claims, its verdict stands for it."""
    total = 2 * len(overlap.both) + len(overlap.answer_only) + len(overlap.reference_only)
    return 2 * len(overlap.both) / total if total else float(correct)


def _similarity(cosine: float) -> float:
    return 1.0 if cosine >= _SAME else max(0.0, cosine)


def _best_recalled(finding: RetrievalFinding) -> Sequence[Claim]:
    """Picks the statements of the reference that comes nearest to being wholly supported."""

    def weakest(statements: Sequence[Claim]) -> tuple[bool, float]:
        return all(one.holds for one in statements), min(one.confidence or 0 for one in statements)

    return max(filter(None, finding.statements), key=weakest, default=())


DEFINITIONS = {
    "correctness": Definition(
        description="Whether the answer is right by the reference.",
        formula=correctness,
        rewards_refusal=True,
        guards=guards.ANSWER_AND_REFERENCE,
        requests=(ReferenceRequest,),
        on="by default",
        binary=True,
        rests_on=lambda finding: [finding.correct],
        shows_right=True,
        labelling=Labelling(judgements=lambda e: [e.finding(ReferenceFinding).correct], cutoff="correctness"),
    ),
    "relevance": Definition(
        description="Whether the answer is on the question, and helps to answer it.",
        formula=relevance,
        rewards_refusal=True,
        guards=(guards.needs_real_question, *guards.ANSWER),
        requests=(GroundingRequest,),
        on="by default",
        binary=True,
        wording=MovedByWording(collapse=0.4, keyless_only=True),
        rests_on=lambda finding: [finding.relevant],
        labelling=Labelling(
            judgements=lambda e: [e.finding(GroundingFinding).relevant], cutoff="relevance", needs_question=True
        ),
    ),
    "groundedness": Definition(
        description="Whether the contexts support all that the answer says.",
        formula=groundedness,
        guards=guards.ANSWER_AND_CONTEXTS,
        requests=(GroundingRequest,),
        on="by default",
        binary=True,
        needs_claims=True,
        rests_on=lambda finding: finding.claims,
        labelling=Labelling(judgements=lambda e: [e.finding(GroundingFinding).grounded], cutoff="groundedness"),
    ),
    "retrieval_relevance": Definition(
        description="Whether the contexts bear on the question at all.",
        formula=retrieval_relevance,
        guards=(guards.needs_real_question, *guards.CONTEXTS),
        requests=(RetrievalRequest,),
        on="by default",
        stage="retrieval",
        binary=True,
        rests_on=lambda finding: [finding.relevant],
        labelling=Labelling(
            judgements=lambda e: [e.finding(RetrievalFinding).relevant],
            cutoff="retrieval_relevance",
            needs_question=True,
        ),
        known_elsewhere_as=("contextual_relevancy", "context_relevance"),
    ),
    "context_precision": Definition(
        description="How far the useful contexts are ranked above the others.",
        formula=context_precision,
        diluted=True,
        guards=(guards.needs_real_question, *guards.CONTEXTS),
        requests=(RetrievalRequest,),
        on="by default",
        stage="retrieval",
        wording=MovedByWording(collapse=0.1),
        labelling=Labelling(judgements=lambda e: e.finding(RetrievalFinding).useful),
        known_elsewhere_as=("contextual_precision",),
    ),
    "context_recall": Definition(
        description="The share of the reference's statements that the contexts support.",
        formula=context_recall,
        guards=(guards.needs_reference, *guards.CONTEXTS),
        requests=(RetrievalRequest,),
        on="by default",
        stage="retrieval",
        rests_on=_best_recalled,
        labelling=Labelling(judgements=lambda e: _best_recalled(e.finding(RetrievalFinding)), cutoff="context_recall"),
        known_elsewhere_as=("contextual_recall",),
    ),
    "faithfulness": Definition(
        description="The share of the answer's claims that the contexts support.",
        formula=faithfulness,
        # On a case made by rule it would be all of `overall`, which would stay high while retrieval collapsed.
        guards=(guards.needs_real_question, *guards.ANSWER_AND_CONTEXTS),
        requests=(GroundingRequest,),
        on="by default",
        needs_claims=True,
        rests_on=lambda finding: finding.claims,
        labelling=Labelling(judgements=lambda e: e.finding(GroundingFinding).claims, cutoff="groundedness"),
        known_elsewhere_as=("hallucination",),
    ),
    "answer_relevancy": Definition(
        description="How near the question is to those that the answer seems to answer.",
        formula=answer_relevancy,
        rewards_refusal=True,
        guards=(guards.needs_real_question, *guards.ANSWER),
        requests=(ReverseRequest,),
        on="by default",
        wording=MovedByWording(collapse=0.8),
        labelling=Labelling(needs_question=True, by_cosine=True),
        known_elsewhere_as=("answer_relevance", "response_relevancy"),
    ),
    "answer_correctness": Definition(
        description="How far the answer and the reference make the same claims, and how near they are in meaning.",
        formula=answer_correctness,
        rewards_refusal=True,
        guards=guards.ANSWER_AND_REFERENCE,
        requests=(ReferenceRequest, SimilarityRequest),
        on="by default",
        wording=MovedByWording(collapse=0.8),
        labelling=Labelling(judgements=lambda e: [e.finding(ReferenceFinding).correct], by_cosine=True),
        known_elsewhere_as=("factual_correctness",),
    ),
}
