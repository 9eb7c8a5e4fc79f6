"""Checks whether a text, be it a context or an answer, is on the question.

Length is no feature. People do rate long texts higher, but a gate must not punish a shorter answer.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from gate.judges.keyless.embeddings import Embed, cosines
from gate.judges.keyless.source import Source
from gate.judges.keyless.terms import Sentence, Term, quote, read_sentence
from gate.judges.keyless.weights import Features, Observation

_LEAST_WEIGHT = 0.02
_OPENING, _EXCERPT = 20, 40  # words

Weighted = Mapping[Term, float]


def read_answer_topic(answer: str, question: Sentence, embed: Embed) -> Observation:
    """Measures how near an answer is to the question, in meaning and in words."""
    asked = _weighted(question, embed)
    missing = Source([answer]).lacks(list(asked), question)
    (similarity,) = cosines(embed, question.text, [answer])
    covered = sum(weight for term, weight in asked.items() if term not in missing) if asked else similarity
    return _observation({"similarity": similarity, "question_covered": covered}, asked, missing)


def read_context_topic(context: str, question: Sentence, embed: Embed, similarity: float | None = None) -> Observation:
    """Measures how near the best part of a context is to the question. A given `similarity` spares the embedding.

    Every passage of the right page has some of the question's words, so they count only where they stand together.
    """
    source, asked = Source([context]), _weighted(question, embed)
    missing = source.lacks(list(asked), question)
    if similarity is None:
        similarity = max(cosines(embed, question.text, _excerpts(context, source, asked)))
    neighbours = pairwise([frozenset[str](), *(sentence.keys for sentence in source.sentences)])
    together = max((_covered(asked, one | other) for one, other in neighbours), default=0.0)
    features = {
        "best_similarity": similarity,
        "covered_together": together if asked else similarity,
        "wording_shared": len(_words(question.text) & _words(context)) / (len(_words(question.text)) or 1),
    }
    return _observation(features, asked, missing)


def _observation(features: Features, asked: Iterable[Term], missing: list[Term]) -> Observation:
    present = [term for term in asked if term not in missing]
    return Observation(
        features,
        if_holds=f"it speaks of {quote(present)}" if present else "it is close to the question in meaning",
        if_not=f"it does not speak of {quote(missing)}" if missing else "it is far from the question in meaning",
    )


def _weighted(question: Sentence, embed: Embed) -> Weighted:
    """Gives each term its share in the question's meaning, which is more for "visa" than for "need"."""
    terms = list({term.key: term for term in question.terms}.values())
    nearness = [
        max(cosine, _LEAST_WEIGHT) for cosine in cosines(embed, question.text, [t.text.casefold() for t in terms])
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
