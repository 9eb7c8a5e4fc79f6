"""Asks whether an answer agrees with its references. It never sees the contexts."""

from typing import Any, Self

from gate.answers.preparation import PreparedAnswer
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

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if answer.is_refusal or (case.unanswerable and not case.reference):
            return None
        return cls(
            question=case.question, history=history_of(case, answer), references=case.reference, answer=answer.claimed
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
