"""The keyless judge's rule for each kind of request."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gate.errors import CaseError
from gate.judges.keyless.embeddings import cosines
from gate.judges.keyless.examiner import Examiner
from gate.judges.keyless.facts import examine_facts
from gate.judges.keyless.follow_ups import follow_grounding, follow_retrieval, follow_reverse
from gate.judges.keyless.grounding import examine_grounding
from gate.judges.keyless.reference import examine_reference
from gate.judges.keyless.retrieval import examine_retrieval
from gate.metrics.requests import JudgeRequest
from gate.metrics.requests.facts import FactsRequest
from gate.metrics.requests.grounding import GroundingRequest
from gate.metrics.requests.reference import ReferenceRequest
from gate.metrics.requests.retrieval import RetrievalRequest
from gate.metrics.requests.reverse import ReverseFinding, ReverseRequest
from gate.metrics.requests.similarity import SimilarityFinding, SimilarityRequest
from gate.records.findings import Finding


class Rule(NamedTuple):
    examine: Callable[[Any, Examiner], Finding]
    cutoffs: tuple[str, ...] = ()
    """The cut-offs that it applies. They enter its fingerprint, so that moving one misses the cache."""
    entails: bool = False
    """Whether it judges claims, for which `judge: nli` adds its model. That model then enters the fingerprint too."""
    follow: Callable[[Any, Callable[[Any], Any]], Finding] | None = None
    """Applies `examine` to a question that may have earlier turns. Without it, the question is read on its own."""


def _examine_reverse(request: ReverseRequest, examiner: Examiner) -> ReverseFinding:
    return ReverseFinding(cosines=tuple(cosines(examiner.embed, request.answer, [request.question])))


def _examine_similarity(request: SimilarityRequest, examiner: Examiner) -> SimilarityFinding:
    return SimilarityFinding(cosines=tuple(cosines(examiner.embed, request.answer, request.references)))


RULES = {
    RetrievalRequest.kind: Rule(
        examine_retrieval, ("retrieval_relevance", "context_recall"), entails=True, follow=follow_retrieval
    ),
    GroundingRequest.kind: Rule(
        examine_grounding, ("groundedness", "relevance", "citation_support"), entails=True, follow=follow_grounding
    ),
    ReferenceRequest.kind: Rule(examine_reference, ("correctness",)),
    FactsRequest.kind: Rule(examine_facts, ("context_recall", "correctness"), entails=True),
    ReverseRequest.kind: Rule(_examine_reverse, follow=follow_reverse),
    SimilarityRequest.kind: Rule(_examine_similarity),
}


def find(request: JudgeRequest, examiner: Examiner) -> Finding:
    if request.kind not in RULES:
        raise CaseError(f"the keyless judge cannot follow a {request.kind}; name a model under `judge:`")
    rule = RULES[request.kind]
    if rule.follow:
        return rule.follow(request, lambda reading: rule.examine(reading, examiner))
    return rule.examine(request, examiner)
