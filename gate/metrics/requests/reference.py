"""Asks whether an answer agrees with its references. It never sees the contexts."""

from typing import Any, Self

from gate.answers.folding import bare_words, holds_words
from gate.answers.preparation import PreparedAnswer
from gate.answers.sentences import split_sentences
from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.numbering import (
    NumberedText,
    count_sentences,
    number_references,
    number_sentences,
    numbers_field,
)
from gate.metrics.requests.requests import VERDICT_TOKENS, Reply, numbered, read_verdict, tagged, verdict_fields
from gate.records.base import Record
from gate.records.cases import Case
from gate.records.findings import Finding, Judgement
from gate.records.rules import Metric

_PASTED = 0.8  # of a passage's words, and of the answer's


class Overlap(Record):
    """The claims of the answer and of one reference, sorted by where they appear."""

    both: tuple[str, ...] = ()
    answer_only: tuple[str, ...] = ()
    reference_only: tuple[str, ...] = ()


class ReferenceFinding(Finding):
    kind: str = "reference"
    refusal: bool
    correct: Judgement
    overlaps: tuple[Overlap, ...]
    """One for each reference, in order."""


class ReferenceRequest(QuestionRequest):
    kind = "reference"

    references: tuple[str, ...]
    answer: str
    pastes_contexts: bool = False
    """The answer is little more than several of its passages, which the keyless judge does not count as answering."""

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if answer.is_refusal or (case.unanswerable and not case.reference):
            return None
        return cls(
            question=case.question,
            history=history_of(case, answer),
            references=case.reference,
            answer=answer.claimed,
            pastes_contexts=_pastes_contexts(answer, case),
        )

    def texts(self) -> dict[str, str]:
        references = tagged("reference", [one.marked for one in number_references(self.references)])
        return {**self.asked(), **references, "answer": number_sentences(self.answer).marked}

    def reply_fields(self) -> dict[str, Any]:
        stated = {"stated": numbers_field(count_sentences(number_references(self.references)))}
        extras = dict.fromkeys(self._extra_keys, numbers_field(len(number_sentences(self.answer).sentences)))
        return stated | extras | {"refusal": bool} | verdict_fields("correct")

    def read(self, reply: Reply) -> ReferenceFinding:
        references = zip(number_references(self.references), self._extra_keys, strict=True)
        return ReferenceFinding(
            refusal=reply["refusal"],
            correct=read_verdict(reply, "correct"),
            overlaps=tuple(self._overlap(reference, reply["stated"], reply[key]) for reference, key in references),
        )

    def reply_tokens(self) -> int:
        return VERDICT_TOKENS * (1 + len(self.references))

    @property
    def _extra_keys(self) -> list[str]:
        return numbered("extra", len(self.references))

    def _overlap(self, reference: NumberedText, stated: list[int], extra: list[int]) -> Overlap:
        answer = number_sentences(self.answer)
        return Overlap(
            both=tuple(text for number, text in reference.sentences.items() if number in stated),
            answer_only=tuple(text for number, text in answer.sentences.items() if number in extra),
            reference_only=tuple(text for number, text in reference.sentences.items() if number not in stated),
        )


def _pastes_contexts(answer: PreparedAnswer, case: Case) -> bool:
    """Tells whether the answer is made of two or more whole passages, and is far longer than its references."""
    said = bare_words(answer.claimed)
    if len(said) <= 2 * max((len(bare_words(reference)) for reference in case.reference), default=0):
        return False
    pasted = []
    for text in {context.text for context in answer.contexts or () if len(context.text) < 2 * len(said)}:
        sentences = [bare_words(sentence) for sentence in split_sentences(text)]
        copied = sum(len(sentence) for sentence in sentences if holds_words(said, sentence))
        if copied > _PASTED * sum(map(len, sentences)):
            pasted.append(copied)
    return len(pasted) > 1 and sum(pasted) > _PASTED * len(said)
