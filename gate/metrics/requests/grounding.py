"""Asks whether an answer stays with its contexts and its question. It never sees the reference."""

from typing import Any, Self

from pydantic import BaseModel

from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.requests import (
    VERDICT_TOKENS,
    Reply,
    context_texts,
    count_tokens,
    read_verdict,
    tagged,
    verdict_fields,
)
from gate.records.cases import Case
from gate.records.findings import Claim, Finding, Judgement
from gate.records.rules import Metric


class GroundingFinding(Finding):
    kind: str = "grounding"
    refusal: bool
    claims: tuple[Claim, ...]
    grounded: Judgement
    relevant: Judgement
    citations: tuple[Claim, ...] = ()
    """For a `CitationRequest`: each cited sentence, which holds if its own sources support it."""


class _Claim(BaseModel):
    quote: str
    claim: str
    reason: str
    supported: bool


class GroundingRequest(QuestionRequest):
    kind = "grounding"

    contexts: tuple[str, ...]
    """It may be empty, since relevance and refusal can still be judged."""
    answer: str

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if answer.is_refusal:
            return None
        return cls(
            question=case.question,
            history=history_of(case, answer),
            contexts=context_texts(answer),
            answer=answer.claimed,
        )

    def texts(self) -> dict[str, str]:
        return {**self.asked(), **tagged("context", self.contexts), "answer": self.answer}

    def reply_fields(self) -> dict[str, Any]:
        verdicts = verdict_fields("grounded") | verdict_fields("relevant")
        return verdict_fields("refusal") | {"claims": list[_Claim]} | verdicts

    def read(self, reply: Reply) -> GroundingFinding:
        return GroundingFinding(
            refusal=reply["refusal"],
            claims=tuple(map(self._read_claim, reply["claims"])),
            grounded=read_verdict(reply, "grounded"),
            relevant=read_verdict(reply, "relevant"),
        )

    def reply_tokens(self) -> int:
        """The answer is written out again as claims, with a quote and a reason for each."""
        return VERDICT_TOKENS * 4 + 4 * count_tokens(self.answer)

    def _read_claim(self, entry: Reply) -> Claim:
        """Leaves out a quote that the model made up, because reports mark the quote in the answer."""
        quote = entry["quote"].strip()
        text = entry["claim"].strip() or quote
        quote = quote if quote in self.answer and quote != text else ""
        return Claim(text=text, quote=quote, holds=entry["supported"], reason=entry["reason"])
