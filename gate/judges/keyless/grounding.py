"""Answers a grounding request: is the answer supported by its contexts, and is it on the question?"""

from collections.abc import Iterator, Sequence

from gate.judges.keyless.claims import read_claims
from gate.judges.keyless.denials import find_other_reply
from gate.judges.keyless.embeddings import cosines
from gate.judges.keyless.examiner import Examiner, confidence, fails, most_confident
from gate.judges.keyless.questions import expects, has_expected_form, restates, yes_or_no
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, read_sentence
from gate.metrics.requests.citations import CitationRequest
from gate.metrics.requests.grounding import GroundingFinding, GroundingRequest
from gate.records.findings import Claim, Judgement

_RIGHT_FORM = 0.9  # the confidence that a bare "308" is on a question that asks how many
_LIKELY = 0.6  # the confidence that a weaker sign gives
_UNKNOWN = 0.35  # the confidence for an answer too brief to be shown on or off the question
_ASSOCIATED = 0.2  # the cosine of a bare answer with its question
_TAKEN_FROM = 0.8  # of a claim's terms


def examine_grounding(request: GroundingRequest, examiner: Examiner) -> GroundingFinding:
    question = read_sentence(request.question)
    contexts = Source(request.contexts)
    claims = _reply(request.answer, question, contexts) + examiner.claims(
        "groundedness", request.answer, contexts, question
    )
    relevant = most_confident(_signs_of_relevance(request, question, examiner), "the answer is empty")
    cited = request.cited if isinstance(request, CitationRequest) else ()
    citations = tuple(examiner.citation(one.text, one.ranks, request.contexts, question) for one in cited)
    return GroundingFinding(
        refusal=False, claims=claims, grounded=_grounded(claims), relevant=relevant, citations=citations
    )


def _reply(answer: str, question: Sentence, contexts: Source) -> tuple[Claim, ...]:
    """Judges a yes or no that comes with nothing else. Its claim is the question, affirmed or denied."""
    says_yes = yes_or_no(answer)
    if says_yes is None or not question.terms or read_claims(answer):
        return ()
    if fault := find_other_reply(says_yes, question, contexts):
        return (Claim(text=answer.strip(), **dict(fails(fault))),)
    return (Claim(text=answer.strip(), holds=True, reason="the contexts do not say otherwise", confidence=_RIGHT_FORM),)


def _grounded(claims: Sequence[Claim]) -> Judgement:
    """Judges the whole answer, which is as grounded as its weakest claim."""
    if not claims:
        return Judgement(holds=True, reason="the answer makes no claim", confidence=1.0)
    weakest = min(claims, key=confidence)
    reason = "the contexts support every claim" if weakest.holds else f'"{weakest.text}": {weakest.reason}'
    return Judgement(holds=weakest.holds, reason=reason, confidence=weakest.confidence)


def _signs_of_relevance(request: GroundingRequest, question: Sentence, examiner: Examiner) -> Iterator[Judgement]:
    """Yields each sign that the answer is on the question.

    A good answer need not repeat its question, so its form and the passage that it comes from count too.
    """

    def sign(level: float, reason: str) -> Judgement:
        holds = level >= examiner.cutoffs.relevance
        return Judgement(
            holds=holds, reason=reason if holds else "it is only loosely on the question", confidence=level
        )

    claims = read_claims(request.answer)
    if claims and not any(claim.beyond(question) for claim in claims) and expects(question.text):
        yield fails("it only repeats the question")
        return
    yield examiner.answer_topic(request.answer, question)
    if has_expected_form(request.answer, claims, question):
        yield sign(_RIGHT_FORM, "it has the form that the question asks for")
    if len(claims) == 1 and restates(claims[0], question) and claims[0].beyond(question):
        yield sign(_LIKELY, "it takes up the question's words, and adds to them")
    if len(claims) == 1 and claims[0].is_brief and not expects(question.text):
        (cosine,) = cosines(examiner.embed, question.text, [claims[0].text])
        if cosine >= _ASSOCIATED:
            yield sign(_LIKELY, "it is a bare answer, near the question in meaning")
    if len(claims) == 1 and claims[0].is_brief:
        yield sign(_UNKNOWN, "it is too brief to show its topic")
    for rank, context in enumerate(request.contexts, 1):
        if claims and _is_taken_from(claims[0], Source([context]), question):
            level = confidence(examiner.context_topic(context, question))
            yield sign(level, f"it is taken from the part of context {rank} that is on the question")


def _is_taken_from(claim: Sentence, context: Source, question: Sentence) -> bool:
    own = claim.keys - question.keys
    return bool(own and context.keys) and len(own & context.closest(question).keys) >= _TAKEN_FROM * len(own)
