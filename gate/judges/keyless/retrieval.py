"""Answers a retrieval request: do the contexts bear on the question, and do they hold what the references say?"""

from collections.abc import Callable, Sequence
from functools import cache

from gate.judges.keyless.claims import read_claims
from gate.judges.keyless.examiner import Examiner, confidence, most_confident
from gate.judges.keyless.reference_match import share_found
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, read_sentence
from gate.metrics.requests.retrieval import RetrievalFinding, RetrievalRequest
from gate.records.findings import Claim, Judgement

OnSubject = Callable[[str], bool]

_SAME_SUBJECT = 0.02  # a confidence: the context may not be on the question, but is not on something else either
_USEFUL_SHARE = 0.6
_SURE = 0.99
_NOTHING = Sentence("", ())
_HIGH_COSINE, _LOW_COSINE = 0.7, 0.3  # the most and the usual, for a context that has few of the question's words


def examine_retrieval(request: RetrievalRequest, examiner: Examiner) -> RetrievalFinding:
    question, contexts = read_sentence(request.question), request.contexts

    @cache
    def topic(text: str) -> Judgement:
        """Judges a context's topic on demand, because embedding the contexts is most of the judge's work."""
        return examiner.context_topic(text, question)

    def on_subject(text: str) -> bool:
        """Tells whether a context is on the subject. In any other, a bare "four" turns up only by chance."""
        return not question.terms or confidence(topic(text)) >= _SAME_SUBJECT

    statements = [statement for reference in request.references for statement in read_claims(reference)]
    useful = [_useful(text, statements, question, on_subject) for text in contexts] if statements else []
    # A context that holds the answer bears on the question, however differently it is worded.
    holding = (position for position, use in enumerate(useful) if use.holds)
    position = next((one for one in holding if confidence(topic(contexts[one])) >= _SAME_SUBJECT), None)
    if position is None:
        topics = _topics(contexts, question, topic, examiner)
        useful = useful or topics
        best = most_confident(topics, "there is no context")
        position = topics.index(best) if topics else 0
    else:
        best = useful[position].replace(confidence=_SURE, holds=examiner.cutoffs.retrieval_relevance <= _SURE)
    if len(contexts) > 1:
        best = best.replace(reason=f"context {position + 1}: {best.reason}")
    recalled = tuple(_recall(text, contexts, on_subject, examiner) for text in request.references)
    return RetrievalFinding(relevant=best, useful=tuple(useful), statements=recalled)


def _topics(
    contexts: Sequence[str], question: Sentence, topic: Callable[[str], Judgement], examiner: Examiner
) -> list[Judgement]:
    """Judges each context's topic. Once one is on the question, those whose words give no hope are not embedded."""
    hopeful = [text for text in contexts if examiner.context_topic(text, question, _HIGH_COSINE).holds]
    if not any(topic(text).holds for text in hopeful):
        return [topic(text) for text in contexts]
    return [
        topic(text) if text in hopeful else examiner.context_topic(text, question, _LOW_COSINE) for text in contexts
    ]


def _useful(context: str, statements: Sequence[Sentence], question: Sentence, on_subject: OnSubject) -> Judgement:
    """Judges a context useful when it holds most of what some statement of a reference adds to the question."""
    source = Source([context])
    found = ((statement, share_found(statement, source, question)) for statement in statements)
    shares = {one.text: 0.0 if share and one.is_brief and not on_subject(context) else share for one, share in found}
    text, share = max(shares.items(), key=lambda pair: pair[1])
    holds = share >= _USEFUL_SHARE
    reason = f'it bears out "{text}"' if holds else "it does not hold what the reference says"
    return Judgement(holds=holds, reason=reason, confidence=round(share, 4))


def _recall(reference: str, contexts: Sequence[str], on_subject: OnSubject, examiner: Examiner) -> tuple[Claim, ...]:
    wanted = read_sentence(reference)
    if wanted.is_brief:
        contexts = [text for text in contexts if not share_found(wanted, Source([text]), _NOTHING) or on_subject(text)]
    source = Source(contexts)
    # Without the question: its words must be in the contexts too, or a reference that echoes it would be half recalled.
    return examiner.claims("context_recall", reference, source, _NOTHING)
