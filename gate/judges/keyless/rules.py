"""The keyless judge's rule for each kind of request: from the request's texts to its finding."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, NamedTuple

from gate.errors import CaseError
from gate.judges.keyless.correctness import observe_agreement, read_reference, share_found
from gate.judges.keyless.examiner import Examiner, Observation, confidence, fails, most_confident
from gate.judges.keyless.relevance import expects, judge_context, judge_relevance, with_subjects
from gate.judges.keyless.source import Source
from gate.judges.keyless.support import is_small_talk, observe_claims, substance
from gate.judges.keyless.text import NO_QUESTION, Sentence, read_claims, read_sentence, yes_or_no
from gate.metrics.asking import JudgeRequest
from gate.metrics.requests import (
    CitationRequest,
    CitedSentence,
    FactsFinding,
    FactsRequest,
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
from gate.records.findings import Claim, Finding, Judgement

_MOST_OF = 0.6  # of a statement's terms: a text that has so many holds the statement
_FIXED_TEXT_ODDS = 2.5  # a sentence in every answer is mostly a courtesy, and is quoted in a warning either way
_ELSEWHERE = 0.2  # the share of a claim's terms that another context must have over the cited ones
_INVENTED = 0.25  # the `invention` from which no nearness in meaning makes up for the missing terms
_SAME_SUBJECT = 0.02  # a confidence: the context may not be on the question, but is not on something else either
_SURE = 0.99
_HIGH_COSINE, _LOW_COSINE = 0.7, 0.3  # the most and the usual, for a context that has few of the question's words
_READ_REFERENCES = 2  # of those that the answer has equally much of
_NOT_JUDGED = Judgement(holds=False, reason="the keyless judge measures this only in English")


def examine_grounding(request: GroundingRequest, examiner: Examiner) -> GroundingFinding:
    """Judges whether the contexts support the answer, and whether it is on the question. Earlier turns support too."""
    question = read_sentence(request.question)
    source = Source([*request.contexts, *(turn.content for turn in request.history)], request.question)
    observed = observe_claims(request.answer, source, question, examiner)
    odds = _FIXED_TEXT_ODDS if request.is_fixed_text else 0.0
    asserted = _judged("groundedness", [one for one in observed if asserts(*one, question, examiner, odds)], examiner)
    claims = (*_yes_or_no(request.answer, source, question, examiner), *asserted)
    cited = request.cited if isinstance(request, CitationRequest) else ()
    return GroundingFinding(
        refusal=False,
        claims=claims,
        grounded=_weakest(claims or _judged("groundedness", observed, examiner)),
        relevant=_relevance(request, examiner) if examiner.is_english else _NOT_JUDGED,
        citations=tuple(_citation(one, request.contexts, question, examiner) for one in cited),
    )


def asserts(
    sentence: Sentence, observation: Observation, question: Sentence, examiner: Examiner, odds: float = 0.0
) -> bool:
    """Tells whether a sentence that was read is a claim. A supported heading is none, and nor is small talk."""
    if examiner.weigh("groundedness", observation).holds:
        return not sentence.is_frame
    return bool(observation.fault) or not is_small_talk(sentence, question, examiner, odds)


def _judged(metric: str, observed: Sequence[tuple[Sentence, Observation]], examiner: Examiner) -> tuple[Claim, ...]:
    return tuple(Claim(text=claim.written, **dict(examiner.weigh(metric, seen))) for claim, seen in observed)


def _weakest(claims: Sequence[Claim]) -> Judgement:
    """Judges the whole answer, which is as grounded as its weakest claim."""
    if not claims:
        return Judgement(holds=True, reason="the answer makes no claim", confidence=1.0)
    weakest = min(claims, key=confidence)
    reason = "the contexts support every claim" if weakest.holds else f'"{weakest.text}": {weakest.reason}'
    return Judgement(holds=weakest.holds, reason=reason, confidence=weakest.confidence)


def _yes_or_no(answer: str, source: Source, question: Sentence, examiner: Examiner) -> list[Claim]:
    """Judges a yes or a no that comes with no claim. It often takes inference, so only a contradiction fails it."""
    says_yes = yes_or_no(answer)
    if says_yes is None or not (question.terms and source.sentences) or read_claims(answer, question.text):
        return []
    premise = source.premise(source.evidence(question.keys))
    level = round(1 - examiner.infer(premise, f"{question.text} {'Yes' if says_yes else 'No'}.").contradiction, 4)
    holds = level >= examiner.cutoffs.groundedness
    reason = "the contexts do not say otherwise" if holds else f"the contexts say otherwise: {premise}"
    return [Claim(text=answer.strip(), holds=holds, reason=reason, confidence=level)]


def _relevance(request: GroundingRequest, examiner: Examiner) -> Judgement:
    """Judges a follow-up's answer by the question as it stands, and if that fails, with its subject filled in."""
    best = judge_relevance(request.answer, read_sentence(request.question), request.contexts, examiner)
    for question in map(read_sentence, with_subjects(request.question, request.history)):
        # An answer to the turn before must not pass for its subject alone, when a number or a name is asked for.
        kind, added = expects(request.question), read_sentence(request.answer).beyond(question)
        if not best.holds and question.text != request.question and (not kind or kind in {one.kind for one in added}):
            best = max(best, judge_relevance(request.answer, question, request.contexts, examiner), key=confidence)
    return best


def _citation(cited: CitedSentence, contexts: Sequence[str], question: Sentence, examiner: Examiner) -> Claim:
    """Judges a cited sentence, which is as well supported by its sources as its weakest claim."""
    judgements = (examiner.weigh("citation_support", one) for one in cited_claims(cited, contexts, question, examiner))
    nothing = Judgement(holds=True, reason="it has no term to check", confidence=1.0)
    return Claim(text=cited.text, **dict(min(judgements, key=confidence, default=nothing)))


def cited_claims(
    cited: CitedSentence, contexts: Sequence[str], question: Sentence, examiner: Examiner
) -> list[Observation]:
    """Observes a sentence against its own sources. Its mark is wrong if another context says much more of it."""
    own = Source((contexts[rank - 1] for rank in cited.ranks), question.text)
    others = {rank: Source([context]) for rank, context in enumerate(contexts, 1) if rank not in cited.ranks}
    observations = []
    for claim, seen in observe_claims(cited.text, own, question, examiner):
        needed = share_found(claim, own, NO_QUESTION) + _ELSEWHERE
        better = (rank for rank, other in others.items() if share_found(claim, other, NO_QUESTION) >= needed)
        fault = next((f"context {rank} says this, and is not cited" for rank in better), seen.fault)
        is_plain = claim.is_phrase and not seen.features["invention"] and seen.ceiling >= 0.5
        nearness = 1.0 if is_plain else seen.features["entailment"]  # a bare answer is far from any sentence
        if seen.features["invention"] >= _INVENTED and nearness < 0.5:
            fault = fault or seen.if_not
        if nearness < 1 and examiner.is_english and not fault:  # experts' labels follow it more than missing words
            nearness = max(nearness, *examiner.cosines(claim.text, [own.premise(own.evidence(claim.keys))]))
        observations.append(seen._replace(features={**seen.features, "nearness": nearness}, fault=fault, ceiling=1.0))
    return observations


def examine_reference(request: ReferenceRequest, examiner: Examiner) -> ReferenceFinding:
    """Judges whether the answer is right, and sorts its claims and each reference's by where they appear."""
    question = read_sentence(request.question)
    verdicts = {
        reference: examiner.weigh("correctness", observe_agreement(reference, request.answer, question, examiner))
        for reference in likeliest_references(request)
    }
    correct = most_confident(verdicts.values(), "there is no reference")
    if request.pastes_contexts:
        correct = fails("the answer only pastes its passages")
    claims = [claim for claim in substance(request.answer, question, examiner) if not claim.is_frame]
    overlaps = (_overlap(one, claims, question, verdicts.get(one), correct) for one in request.references)
    return ReferenceFinding(refusal=False, correct=correct, overlaps=tuple(overlaps))


def likeliest_references(request: ReferenceRequest) -> list[str]:
    """Picks the references that are worth the model's time: a case may list dozens of spellings."""
    said, question = Source([request.answer], request.question, is_answer=True), read_sentence(request.question)
    shares = {one: share_found(read_reference(one), said, question) for one in request.references}
    return [one for one, share in shares.items() if share == max(shares.values())][:_READ_REFERENCES]


def _overlap(
    reference: str, claims: Sequence[Sentence], question: Sentence, verdict: Judgement | None, correct: Judgement
) -> Overlap:
    """Sorts claims by their words. A reference of one statement is shared only with a right answer."""

    def gives(text: str, statement: Sentence) -> bool:
        source = Source([text], question.text, is_answer=True)
        return share_found(statement, source, question) >= _MOST_OF and all(map(source.find, statement.figures))

    statements, said = read_claims(reference), Source(claim.text for claim in claims)
    if not statements:
        return Overlap()
    both = [statement for statement in statements if gives(said.text, statement)]
    if len(statements) == 1 and (verdict or not correct.holds):
        both = list(statements) if correct.holds and verdict and verdict.holds else []
    shared = {said.closest(statement).text for statement in both if said.sentences}
    return Overlap(
        both=tuple(statement.written for statement in both),
        answer_only=tuple(
            one.written for one in claims if one.text not in shared and not (both and gives(reference, one))
        ),
        reference_only=tuple(statement.written for statement in statements if statement not in both),
    )


def examine_facts(request: FactsRequest, examiner: Examiner) -> FactsFinding:
    """Judges each fact as `context_recall` does a statement, with the answer in the place of the contexts."""
    question, said = read_sentence(request.question), Source([request.answer], request.question, is_answer=True)
    facts = []
    for fact in request.facts:
        parts = _judged("context_recall", recall_claims(fact, said, question, examiner), examiner)
        if not parts or (yes_or_no(said.text) is not None and not read_sentence(fact).beyond(question)):
            judgement = examiner.weigh("correctness", observe_agreement(fact, said.text, question, examiner))
        else:
            judgement = min(parts, key=confidence)
        reason = "the answer states it" if judgement.holds else "the answer does not state it"
        facts.append(Claim(text=fact, holds=judgement.holds, confidence=judgement.confidence, reason=reason))
    return FactsFinding(facts=tuple(facts))


def recall_claims(
    reference: str, source: Source, question: Sentence, examiner: Examiner
) -> list[tuple[Sentence, Observation]]:
    return observe_claims(reference, source, question, examiner, is_reference=True)


def examine_retrieval(request: RetrievalRequest, examiner: Examiner) -> RetrievalFinding:
    """Judges the contexts by the whole question, since those found for a bare "How much is it?" are of no use."""
    if not examiner.is_english:
        source, question = Source(request.contexts, request.question), read_sentence(request.question)
        observed = (recall_claims(one, source, question, examiner) for one in request.references)
        statements = tuple(_judged("context_recall", one, examiner) for one in observed)
        return RetrievalFinding(
            relevant=_NOT_JUDGED, useful=(_NOT_JUDGED,) * len(request.contexts), statements=statements
        )
    findings = []
    for text in with_subjects(request.question, request.history):
        findings.append(_retrieval(request, read_sentence(text), examiner))
        if findings[-1].relevant.holds:
            break
    return max(findings, key=lambda finding: confidence(finding.relevant))


def _retrieval(request: RetrievalRequest, question: Sentence, examiner: Examiner) -> RetrievalFinding:
    contexts = request.contexts
    topic = cache(lambda text: judge_context(text, question, examiner))  # on demand, since embedding takes time

    def is_by_chance(statement: Sentence, context: str) -> bool:
        """Tells whether a context has a bare "four" though it is on another subject."""
        is_there = statement.is_phrase and share_found(statement, Source([context]), NO_QUESTION) > 0
        return is_there and bool(question.terms) and confidence(topic(context)) < _SAME_SUBJECT

    statements = [statement for reference in request.references for statement in read_claims(reference)]
    useful = [
        _useful(text, [one for one in statements if not is_by_chance(one, text)], question)
        for text in (contexts if statements else ())
    ]
    # A context that holds the answer bears on the question, however differently it is worded.
    holding = (at for at, use in enumerate(useful) if use.holds and confidence(topic(contexts[at])) >= _SAME_SUBJECT)
    if (position := next(holding, None)) is not None:
        best = useful[position].replace(confidence=_SURE, holds=examiner.cutoffs.retrieval_relevance <= _SURE)
    else:
        topics = _topics(contexts, question, topic, examiner)
        useful, best = useful or topics, most_confident(topics, "there is no context")
        position = topics.index(best) if topics else 0
    if len(contexts) > 1:
        best = best.replace(reason=f"context {position + 1}: {best.reason}")
    recalled = []
    for reference in request.references:
        source = Source((text for text in contexts if not is_by_chance(read_sentence(reference), text)), question.text)
        recalled.append(_judged("context_recall", recall_claims(reference, source, question, examiner), examiner))
    return RetrievalFinding(relevant=best, useful=tuple(useful), statements=tuple(recalled))


def _topics(
    contexts: Sequence[str], question: Sentence, topic: Callable[[str], Judgement], examiner: Examiner
) -> list[Judgement]:
    """Judges each context's topic. Once one is on the question, those whose words give no hope are not embedded."""
    hopeful = [text for text in contexts if judge_context(text, question, examiner, _HIGH_COSINE).holds]
    if not any(topic(text).holds for text in hopeful):
        return [topic(text) for text in contexts]
    return [
        topic(text) if text in hopeful else judge_context(text, question, examiner, _LOW_COSINE) for text in contexts
    ]


def _useful(context: str, statements: Sequence[Sentence], question: Sentence) -> Judgement:
    """Judges a context useful when it holds most of what some statement of a reference adds to the question."""
    source = Source([context], question.text)
    share, text = max(((share_found(one, source, question), one.written) for one in statements), default=(0.0, ""))
    reason = f'it bears out "{text}"' if share >= _MOST_OF else "it does not hold what the reference says"
    return Judgement(holds=share >= _MOST_OF, reason=reason, confidence=round(share, 4))


def examine_reverse(request: ReverseRequest, examiner: Examiner) -> ReverseFinding:
    questions = [request.question, *with_subjects(request.question, request.history)]
    return ReverseFinding(cosines=(max(examiner.cosines(request.answer, questions)),))


def examine_similarity(request: SimilarityRequest, examiner: Examiner) -> SimilarityFinding:
    return SimilarityFinding(cosines=tuple(examiner.cosines(request.answer, request.references)))


class Rule(NamedTuple):
    examine: Callable[[Any, Examiner], Finding]
    cutoffs: tuple[str, ...] = ()
    """The cut-offs that it applies. They enter its fingerprint, so that moving one misses the cache."""


RULES = {
    RetrievalRequest.kind: Rule(examine_retrieval, ("retrieval_relevance", "context_recall")),
    GroundingRequest.kind: Rule(examine_grounding, ("groundedness", "relevance", "citation_support")),
    ReferenceRequest.kind: Rule(examine_reference, ("correctness",)),
    FactsRequest.kind: Rule(examine_facts, ("context_recall", "correctness")),
    ReverseRequest.kind: Rule(examine_reverse),
    SimilarityRequest.kind: Rule(examine_similarity),
}


def find(request: JudgeRequest, examiner: Examiner) -> Finding:
    if request.kind not in RULES:
        raise CaseError(f"the keyless judge cannot follow a {request.kind}; name a model under `judge:`")
    finding = RULES[request.kind].examine(request, examiner)
    return finding if examiner.is_english else finding.replace(not_english=True)
