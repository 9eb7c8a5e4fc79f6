"""Asks whether an answer agrees with its references. It never sees the contexts."""

from typing import Any, Self

from pydantic import BaseModel

from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.requests import (
    VERDICT_TOKENS,
    Reply,
    count_tokens,
    not_blank,
    numbered,
    read_verdict,
    tagged,
    verdict_fields,
)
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


class _Overlap(BaseModel):
    both: list[str]
    answer_only: list[str]
    reference_only: list[str]


class ReferenceRequest(QuestionRequest):
    kind = "reference"
    on_history = "Read the question in the light of the history. Leave out claims that only repeat what was said there."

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
        return {**self.asked(), **tagged("reference", self.references), "answer": self.answer}

    def reply_fields(self) -> dict[str, Any]:
        overlaps = dict.fromkeys(numbered("reference", len(self.references)), _Overlap)
        return verdict_fields("refusal") | overlaps | verdict_fields("correct")

    def read(self, reply: Reply) -> ReferenceFinding:
        overlaps = (reply[key] for key in numbered("reference", len(self.references)))
        return ReferenceFinding(
            refusal=reply["refusal"],
            correct=read_verdict(reply, "correct"),
            overlaps=tuple(Overlap(**{side: not_blank(said) for side, said in sides.items()}) for sides in overlaps),
        )

    def reply_tokens(self) -> int:
        """For each reference, it and the answer are written out again as claims."""
        return VERDICT_TOKENS * 3 + sum(count_tokens(self.answer, text) for text in self.references)
