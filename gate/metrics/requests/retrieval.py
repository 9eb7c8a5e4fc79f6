"""Asks whether the contexts serve the question. It never sees the answer, so a new prompt pays nothing for it."""

from typing import Any, Self

from pydantic import BaseModel

from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.requests import (
    VERDICT_TOKENS,
    Reply,
    context_texts,
    count_tokens,
    numbered,
    read_verdict,
    tagged,
    verdict_fields,
)
from gate.records.cases import Answer, Case
from gate.records.findings import Claim, Finding, Judgement
from gate.records.rules import Metric


class RetrievalFinding(Finding):
    kind: str = "retrieval"
    relevant: Judgement
    useful: tuple[Judgement, ...]
    """One for each context, in order."""
    statements: tuple[tuple[Claim, ...], ...] = ()
    """For each reference, its atomic statements."""


class _Statement(BaseModel):
    statement: str
    reason: str
    supported: bool


class RetrievalRequest(QuestionRequest):
    kind = "retrieval"
    on_history = "Read the question in the light of the history. Only the contexts can support a statement."

    contexts: tuple[str, ...]
    references: tuple[str, ...] = ()

    @classmethod
    def about(cls, case: Case, answer: Answer, metric: Metric) -> Self:
        return cls(
            question=case.question,
            history=history_of(case, answer),
            contexts=context_texts(answer),
            references=case.reference,
        )

    def texts(self) -> dict[str, str]:
        return {**self.asked(), **tagged("context", self.contexts), **tagged("reference", self.references)}

    def prompt_variables(self) -> dict[str, str | bool]:
        return {**super().prompt_variables(), "references": bool(self.references)}

    def reply_fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key in numbered("context", len(self.contexts)):
            fields |= {f"{key}_reason": str, f"{key}_useful": bool}
        statements = dict.fromkeys(numbered("reference", len(self.references)), list[_Statement])
        return fields | verdict_fields("relevant") | statements

    def read(self, reply: Reply) -> RetrievalFinding:
        contexts, references = numbered("context", len(self.contexts)), numbered("reference", len(self.references))
        return RetrievalFinding(
            relevant=read_verdict(reply, "relevant"),
            useful=tuple(Judgement(holds=reply[f"{key}_useful"], reason=reply[f"{key}_reason"]) for key in contexts),
            statements=tuple(tuple(map(_read_statement, reply[key])) for key in references),
        )

    def reply_tokens(self) -> int:
        """Each reference is written out again as statements, with a reason for each."""
        return VERDICT_TOKENS * (len(self.contexts) + 2) + 3 * count_tokens(*self.references)


def _read_statement(entry: Reply) -> Claim:
    return Claim(text=entry["statement"], holds=entry["supported"], reason=entry["reason"])
