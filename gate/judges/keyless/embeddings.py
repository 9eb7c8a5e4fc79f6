"""Compares texts and words by their embeddings, which sees the synonyms that word matching misses."""

from collections.abc import Callable, Sequence

import numpy as np

from gate.judges.keyless.terms import Term
from gate.llm.minilm import Vectors

Embed = Callable[[Sequence[str]], Vectors]

_UNRELATED, _SYNONYMS = 0.4, 0.8  # cosines of single words


def cosines(embed: Embed, text: str, others: Sequence[str]) -> list[float]:
    """Returns the text's cosine with each of the others, rounded because processors differ in the last bits."""
    vectors = embed([text, *others])
    return [round(float(cosine), 4) for cosine in (vectors[1:] * vectors[0]).sum(axis=1)]


def synonym_scores(embed: Embed, terms: Sequence[Term], others: Sequence[Term]) -> dict[str, float]:
    """Scores from 0 to 1, by key, how near each term comes to a synonym among `others`. Names and numbers score 0."""
    words = {term.key: term.text.casefold() for term in terms if term.kind == "word"}
    candidates = sorted({term.text.casefold() for term in others if term.kind == "word"})
    nearness = dict.fromkeys((term.key for term in terms), 0.0)
    if words and candidates:
        best = (embed(list(words.values())) @ embed(candidates).T).max(axis=1)
        scaled = np.clip((best - _UNRELATED) / (_SYNONYMS - _UNRELATED), 0, 1)
        nearness |= {key: round(float(value), 3) for key, value in zip(words, scaled, strict=True)}
    return nearness
