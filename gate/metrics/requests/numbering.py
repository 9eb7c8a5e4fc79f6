"""Numbers the sentences of a prompt, so that a reply can point at them and need not write them out again."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field, create_model

from gate.answers.sentences import segments
from gate.metrics.requests.requests import Reply
from gate.records.findings import Claim

ITEM_TOKENS = 12
"""The tokens that a reply spends on a numbered item: a few if it passes, and about twice this if it fails."""


class NumberedText(NamedTuple):
    marked: str
    """The whole text, with a mark such as [s1] before each sentence."""
    sentences: dict[int, str]


@lru_cache(maxsize=1024)
def number_sentences(text: str, letter: str = "s", first: int = 1) -> NumberedText:
    spans = [(segment.start, segment.end) for segment in segments(text)] or [(0, len(text))]
    marked, sentences, position = "", {}, 0
    for number, (start, end) in enumerate(spans, first):
        marked += f"{text[position:start]}[{letter}{number}] {text[start:end]}"
        sentences[number], position = text[start:end].strip(), end
    return NumberedText(marked + text[position:], sentences)


def number_references(references: Iterable[str]) -> list[NumberedText]:
    """Numbers the sentences [r1], [r2] and so on, through all of the references."""
    texts = list[NumberedText]()
    for reference in references:
        texts.append(number_sentences(reference, "r", count_sentences(texts) + 1))
    return texts


def count_sentences(texts: Iterable[NumberedText]) -> int:
    return sum(len(text.sentences) for text in texts)


@cache
def numbers_field(count: int) -> Any:
    """Returns the type of a list of items' numbers. A reply that points past the last item is asked for again."""
    return list[Annotated[int, Field(ge=1, le=count)]]


@cache
def _faults_field(count: int) -> Any:
    fault: Any = create_model("Fault", number=Annotated[int, Field(ge=1, le=count)], reason=str)
    return list[fault]


class Checklist(NamedTuple):
    """Two keys of a reply that sort numbered items: those that fail, each with its reason, and those that pass."""

    failing: str
    passing: str

    def fields(self, count: int) -> dict[str, Any]:
        return {self.failing: _faults_field(count), self.passing: numbers_field(count)}

    def read_listed(self, reply: Reply, sentences: dict[int, str]) -> tuple[Claim, ...]:
        """Returns a claim for each sentence that the reply lists. The others assert nothing."""
        listed = {*reply[self.passing], *(fault["number"] for fault in reply[self.failing])}
        return tuple(self._claim(reply, number, text) for number, text in sentences.items() if number in listed)

    def read_all(self, reply: Reply, texts: Sequence[str]) -> tuple[Claim, ...]:
        """Returns a claim for each text. One that the reply leaves out has not passed."""
        return tuple(self._claim(reply, number, text) for number, text in enumerate(texts, 1))

    def _claim(self, reply: Reply, number: int, text: str) -> Claim:
        reasons = [fault["reason"] for fault in reply[self.failing] if fault["number"] == number]
        return Claim(text=text, holds=not reasons and number in reply[self.passing], reason="; ".join(reasons))


SUPPORT = Checklist("unsupported", "supported")
