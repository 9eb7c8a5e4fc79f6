"""Checks whether a text, be it a context or an answer, is on the question.

Length is no feature. People do rate long texts higher, but a gate must not punish a shorter answer.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from gate.judges.keyless.examiner import Examiner, Features, Observation, confidence, fails, most_confident
from gate.judges.keyless.questions import expects, is_closed
from gate.judges.keyless.source import Source
from gate.judges.keyless.support import substance
from gate.judges.keyless.text import BRIEF, Sentence, Term, quote, read_claims, read_sentence, yes_or_no
from gate.records.findings import Judgement

_RIGHT_FORM = 0.9  # the confidence that a bare "308" is on a question that asks how many
_LIKELY = 0.6  # the confidence that a weaker sign gives
_UNKNOWN = 0.35  # the confidence for an answer too brief to be shown on or off the question
_ASSOCIATED = 0.2  # the cosine of a bare answer with its question
_TAKEN_FROM = 0.8  # of a claim's terms
_LEAST_WEIGHT = 0.02
_OPENING, _EXCERPT = 20, 40  # words

Weighted = Mapping[Term, float]


def judge_relevance(answer: str, question: Sentence, contexts: Sequence[str], examiner: Examiner) -> Judgement:
    """Judges whether an answer is on the question. It need not repeat it, so its form and its passage count too."""
    claims = substance(answer, question, examiner)
    if claims and not any(claim.beyond(question) for claim in claims) and expects(question.text):
        return fails("it only repeats the question")
    judgements = [examiner.weigh("relevance", observe_answer_topic(answer, question, examiner))]
    for level, reason in _other_signs(answer, claims, question, contexts, examiner):
        holds = level >= examiner.cutoffs.relevance
        reason = reason if holds else "it is only loosely on the question"
        judgements.append(Judgement(holds=holds, reason=reason, confidence=level))
    return most_confident(judgements, "")


def judge_context(context: str, question: Sentence, examiner: Examiner, similarity: float | None = None) -> Judgement:
    return examiner.weigh("retrieval_relevance", observe_context_topic(context, question, examiner, similarity))


def _other_signs(
    answer: str, claims: Sequence[Sentence], question: Sentence, contexts: Sequence[str], examiner: Examiner
) -> Iterator[tuple[float, str]]:
    if yes_or_no(answer) is not None and is_closed(question.text):
        yield _RIGHT_FORM, "it has the form that the question asks for"
    if not claims:
        return
    first, kind = claims[0], expects(question.text)
    offered = first.beyond(question)
    is_a_name = first.is_brief and all(term.text[0].isupper() for term in offered)
    if len(offered) <= BRIEF and any(term.kind == kind or (kind == "name" and is_a_name) for term in offered):
        yield _RIGHT_FORM, "it has the form that the question asks for"
    if len(claims) == 1 and offered and len(first.keys & question.keys) >= max(len(question.keys) / 2, 1):
        yield _LIKELY, "it takes up the question's words, and adds to them"
    if len(claims) == 1 and first.is_brief:
        is_near = not kind and examiner.cosines(question.text, [first.text])[0] >= _ASSOCIATED
        yield (
            (_LIKELY, "it is a bare answer, near the question in meaning")
            if is_near
            else (_UNKNOWN, "it is too brief to show its topic")
        )
    own = first.keys - question.keys
    for rank, context in enumerate(contexts, 1):
        source = Source([context])
        if own and source.keys and len(own & source.closest(question).keys) >= _TAKEN_FROM * len(own):
            level = confidence(judge_context(context, question, examiner))
            yield level, f"it is taken from the part of context {rank} that is on the question"


def observe_answer_topic(answer: str, question: Sentence, examiner: Examiner) -> Observation:
    """Measures how near an answer is to the question, in meaning and in words."""
    if (claims := substance(answer, question, examiner)) != list(read_claims(answer, question.text)):
        answer = " ".join(claim.text for claim in claims)
    asked = _weighted(question, examiner)
    missing = _missing(asked, question, Source([answer]))
    (similarity,) = examiner.cosines(question.text, [answer])
    covered = sum(weight for term, weight in asked.items() if term not in missing) if asked else similarity
    return _observation({"similarity": similarity, "question_covered": covered}, asked, missing)


def observe_context_topic(
    context: str, question: Sentence, examiner: Examiner, similarity: float | None = None
) -> Observation:
    """Measures how near the best part of a context is to the question. A given `similarity` spares the embedding.

    Every passage of the right page has some of the question's words, so they count only where they stand together.
    """
    source, asked = Source([context]), _weighted(question, examiner)
    missing = _missing(asked, question, source)
    if similarity is None:
        similarity = max(examiner.cosines(question.text, _excerpts(context, source, asked)))
    neighbours = pairwise([frozenset[str](), *(sentence.keys for sentence in source.sentences)])
    together = max((_covered(asked, one | other) for one, other in neighbours), default=0.0)
    features = {
        "best_similarity": similarity,
        "covered_together": together if asked else similarity,
        "wording_shared": len(_words(question.text) & _words(context)) / (len(_words(question.text)) or 1),
    }
    return _observation(features, asked, missing)


def _missing(asked: Weighted, question: Sentence, source: Source) -> list[Term]:
    """Returns the question's terms that the source lacks, also as an acronym."""
    kept = source.respell(question).keys
    return [term for term in source.lacks(list(asked)) if term.key in kept]


def _observation(features: Features, asked: Iterable[Term], missing: list[Term]) -> Observation:
    present = [term for term in asked if term not in missing]
    return Observation(
        features,
        if_holds=f"it speaks of {quote(present)}" if present else "it is close to the question in meaning",
        if_not=f"it does not speak of {quote(missing)}" if missing else "it is far from the question in meaning",
    )


def _weighted(question: Sentence, examiner: Examiner) -> Weighted:
    """Gives each term its share in the question's meaning, which is more for "visa" than for "need"."""
    terms = list({term.key: term for term in question.terms}.values())
    nearness = [
        max(cosine, _LEAST_WEIGHT) for cosine in examiner.cosines(question.text, [t.text.casefold() for t in terms])
    ]
    return {term: cosine / sum(nearness) for term, cosine in zip(terms, nearness, strict=True)}


def _covered(asked: Weighted, keys: frozenset[str]) -> float:
    return round(sum(weight for term, weight in asked.items() if term.key in keys), 6)


def _excerpts(context: str, source: Source, asked: Weighted) -> list[str]:
    """Picks the parts of a context that are worth embedding, which is most of the judge's work.

    They are its opening, which often holds a title, and the stretch that has the most of the question's terms.
    """
    best = max(source.sentences, key=lambda sentence: _covered(asked, sentence.keys), default=None)
    words = best.text.split() if best else []
    windows = [" ".join(words[:_EXCERPT]), " ".join(words[-_EXCERPT:])]
    window = max(windows, key=lambda text: _covered(asked, read_sentence(text).keys))
    return [window, " ".join(context.split()[:_OPENING])]


def _words(text: str) -> set[str]:
    """Returns a text's words, small ones too, since "how do I" in a heading shows that it answers such a question."""
    return set(re.findall(r"\w+", text.casefold())) - {"a", "an", "the"}
