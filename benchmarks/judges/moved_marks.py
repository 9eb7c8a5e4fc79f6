"""Answers whose marks are right, and the same answers with a mark moved to another retrieved passage."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from benchmarks.judges.data import Corpus, Row
from gate.answers.sentences import split_sentences
from gate.metrics.requests import CitationRequest, CitedSentence

_OTHERS = 3


class Planted(NamedTuple):
    kind: str
    request: CitationRequest
    supported: bool


def citing(row: Row, ranks: Sequence[int]) -> CitationRequest:
    cited = (CitedSentence(text=row.claimed, ranks=tuple(ranks)),)
    return CitationRequest(question=row.question, contexts=row.contexts, answer=row.claimed, cited=cited)


def from_corpus(corpus: Corpus, every: int) -> Iterator[Planted]:
    """The answer is the reference, or its sentence. The other passages are the likest of the same article."""
    for question in corpus.questions[::every]:
        own, reference = question.passage, question.reference
        others = [one.text for one in corpus.passages if one.title == own.title and reference not in one.text]
        sentence = next((text for text in split_sentences(own.text) if reference in text), None)
        if sentence and others:
            contexts = (own.text, *_likest(question.text, others))
            for form, answer in (("a copied sentence", sentence), ("a bare answer", reference)):
                row = Row(question.text, (), answer, contexts, True, own.title)
                yield Planted(f"{form}, mark right", citing(row, [1]), True)
                yield Planted(f"{form}, mark moved", citing(row, [2]), False)


def from_labelled(rows: Sequence[Row]) -> Iterator[Planted]:
    """The answer is a model's sentence that an expert found supported. Its mark moves to a passage of its question."""
    for row in filter(lambda row: row.label and row.claimed, rows):
        others = {text for other in rows if other.group == row.group for text in other.contexts} - {*row.contexts}
        if others:
            wider = row._replace(contexts=(*row.contexts, *_likest(row.question, sorted(others))))
            yield Planted("a model's sentence, mark right", citing(wider, range(1, len(row.contexts) + 1)), True)
            yield Planted("a model's sentence, mark moved", citing(wider, [len(row.contexts) + 1]), False)


def _likest(question: str, texts: Sequence[str]) -> list[str]:
    words = set(re.findall(r"\w+", question.casefold()))
    return sorted(texts, key=lambda text: -len(words & set(re.findall(r"\w+", text.casefold()))))[:_OTHERS]
