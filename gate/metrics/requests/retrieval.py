"""Asks whether the contexts serve the question. It never sees the answer, so a new prompt pays nothing for it."""

from typing import Any, Self

from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.numbering import ITEM_TOKENS, SUPPORT, count_sentences, number_references, numbers_field
from gate.metrics.requests.requests import VERDICT_TOKENS, Reply, context_texts, read_verdict, tagged, verdict_fields
from gate.records.cases import Answer, Case
from gate.records.findings import Claim, Finding, Judgement
from gate.records.rules import Metric


class RetrievalFinding(Finding):
    kind: str = "retrieval"
    relevant: Judgement
    useful: tuple[Judgement, ...]
    """One for each context, in order."""
    statements: tuple[tuple[Claim, ...], ...] = ()
    """For each reference, its statements."""


class RetrievalRequest(QuestionRequest):
    kind = "retrieval"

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
        references = tagged("reference", [one.marked for one in number_references(self.references)])
        return {**self.asked(), **tagged("context", self.contexts), **references}

    def prompt_variables(self) -> dict[str, str | bool]:
        return {**super().prompt_variables(), "references": bool(self.references)}

    def reply_fields(self) -> dict[str, Any]:
        support = SUPPORT.fields(count_sentences(number_references(self.references))) if self.references else {}
        return {"useful": numbers_field(len(self.contexts))} | verdict_fields("relevant") | support

    def read(self, reply: Reply) -> RetrievalFinding:
        return RetrievalFinding(
            relevant=read_verdict(reply, "relevant"),
            useful=tuple(Judgement(holds=rank in reply["useful"]) for rank in range(1, len(self.contexts) + 1)),
            statements=tuple(SUPPORT.read_listed(reply, one.sentences) for one in number_references(self.references)),
        )

    def reply_tokens(self) -> int:
        return 2 * VERDICT_TOKENS + ITEM_TOKENS * count_sentences(number_references(self.references))
