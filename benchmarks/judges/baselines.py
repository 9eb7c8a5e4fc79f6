"""The simple scorers that the judge has to beat."""

import re
from collections.abc import Callable

from benchmarks.judges.data import Row
from gate.judges.keyless.embeddings import Embed, cosines
from gate.judges.keyless.lexicon import FUNCTION_WORDS

Scorer = Callable[[Row], float]

_ARTICLES = frozenset({"a", "an", "the"})


def simple_scorers(metric: str, embed: Embed) -> dict[str, Scorer]:
    """Each compares the same two texts as the metric does."""

    def overlap(ignored: frozenset[str]) -> Scorer:
        return lambda row: max(_share(text, source, ignored) for text, source in _pairs(metric, row))

    return {
        "word overlap": overlap(_ARTICLES),
        "content word overlap": overlap(FUNCTION_WORDS),
        "MiniLM cosine": lambda row: max(cosines(embed, text, [source])[0] for text, source in _pairs(metric, row)),
    }


def _pairs(metric: str, row: Row) -> list[tuple[str, str]]:
    contexts = " ".join(row.contexts)
    return {
        "correctness": [(reference, row.answer) for reference in row.references],
        "groundedness": [(row.answer, contexts)],
        "citation_support": [(row.answer, contexts)],
        "retrieval_relevance": [(row.question, contexts)],
        "relevance": [(row.question, row.answer)],
        "context_recall": [(reference, contexts) for reference in row.references],
    }[metric]


def _share(text: str, source: str, ignored: frozenset[str]) -> float:
    words, known = (set(re.findall(r"\w+", part.lower())) - ignored for part in (text, source))
    return len(words & known) / len(words) if words else 0.0
