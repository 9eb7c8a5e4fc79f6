"""Asks whether an answer stays with its contexts and its question. It never sees the reference."""

from typing import Any, Self

from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.numbering import ITEM_TOKENS, SUPPORT, number_sentences
from gate.metrics.requests.requests import VERDICT_TOKENS, Reply, context_texts, read_verdict, tagged, verdict_fields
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
        return {**self.asked(), **tagged("context", self.contexts), "answer": number_sentences(self.answer).marked}

    def prompt_variables(self) -> dict[str, str | bool]:
        return super().prompt_variables() | {"citations": False}

    def reply_fields(self) -> dict[str, Any]:
        count = len(number_sentences(self.answer).sentences)
        return SUPPORT.fields(count) | {"refusal": bool} | verdict_fields("relevant")

    def read(self, reply: Reply) -> GroundingFinding:
        claims = SUPPORT.read_listed(reply, number_sentences(self.answer).sentences)
        reasons = [claim.reason for claim in claims if not claim.holds]
        return GroundingFinding(
            refusal=reply["refusal"],
            claims=claims,
            grounded=Judgement(holds=not reasons, reason=reasons[0] if reasons else ""),
            relevant=read_verdict(reply, "relevant"),
        )

    def reply_tokens(self) -> int:
        return 2 * VERDICT_TOKENS + ITEM_TOKENS * len(number_sentences(self.answer).sentences)
