"""Asks whether each cited sentence is supported by its own sources. It rides on the grounding request."""

from typing import Any, Self

from gate.answers.citations import find_citations
from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.grounding import GroundingFinding, GroundingRequest
from gate.metrics.requests.numbering import ITEM_TOKENS, Checklist
from gate.metrics.requests.requests import Reply, tagged
from gate.records.base import Record
from gate.records.cases import Case
from gate.records.rules import Metric

_CITATIONS = Checklist("miscited", "well_cited")


class CitedSentence(Record):
    text: str
    ranks: tuple[int, ...]
    """The contexts that it cites, counted from 1."""


class CitationRequest(GroundingRequest):
    """Takes the grounding request's place for an answer that has a cited sentence."""

    cited: tuple[CitedSentence, ...] = ()

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        sentences = find_citations(answer).sentences
        cited = tuple(CitedSentence(text=one.text, ranks=one.ranks) for one in sentences if one.ranks)
        request = super().about(case, answer, metric)
        return request.replace(cited=cited) if request and cited else None

    def texts(self) -> dict[str, str]:
        lines = [f"{', '.join(f'context_{rank}' for rank in one.ranks)}: {one.text}" for one in self.cited]
        return super().texts() | tagged("cited", lines)

    def prompt_variables(self) -> dict[str, str | bool]:
        return super().prompt_variables() | {"citations": True}

    def reply_fields(self) -> dict[str, Any]:
        return super().reply_fields() | _CITATIONS.fields(len(self.cited))

    def read(self, reply: Reply) -> GroundingFinding:
        return super().read(reply).replace(citations=_CITATIONS.read_all(reply, [one.text for one in self.cited]))

    def reply_tokens(self) -> int:
        return super().reply_tokens() + ITEM_TOKENS * len(self.cited)
