"""Asks which of a case's facts an answer states. It sees neither the contexts nor the reference."""

from typing import Any, Self

from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.numbering import ITEM_TOKENS, Checklist
from gate.metrics.requests.requests import VERDICT_TOKENS, Reply, tagged
from gate.records.cases import Case
from gate.records.findings import Claim, Finding
from gate.records.rules import Metric

_FACTS = Checklist("missing", "stated")


class FactsFinding(Finding):
    kind: str = "facts"
    facts: tuple[Claim, ...]
    """One for each of the case's facts, in order. It `holds` when the answer states it."""


class FactsRequest(QuestionRequest):
    kind = "facts"

    facts: tuple[str, ...]
    answer: str

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        """Where the right answer is a refusal, the facts say what that must tell, such as whom to ask instead."""
        if answer.is_refusal and not case.unanswerable:
            return None
        said = answer.text if case.unanswerable else answer.claimed
        return cls(question=case.question, history=history_of(case, answer), facts=case.facts, answer=said)

    def texts(self) -> dict[str, str]:
        return {**self.asked(), "answer": self.answer, **tagged("fact", self.facts)}

    def reply_fields(self) -> dict[str, Any]:
        return _FACTS.fields(len(self.facts))

    def read(self, reply: Reply) -> FactsFinding:
        return FactsFinding(facts=_FACTS.read_all(reply, self.facts))

    def reply_tokens(self) -> int:
        return VERDICT_TOKENS + ITEM_TOKENS * len(self.facts)
