"""Asks whether each cited sentence is supported by its own sources. It rides on the grounding request."""

from typing import Any, ClassVar, Self

from gate.answers.citations import find_citations
from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.grounding import GroundingFinding, GroundingRequest
from gate.metrics.requests.requests import VERDICT_TOKENS, Reply, numbered, read_verdict, tagged, verdict_fields
from gate.records.base import Record, digest
from gate.records.cases import Case
from gate.records.findings import Claim
from gate.records.rules import Metric


class CitedSentence(Record):
    text: str
    ranks: tuple[int, ...]
    """The contexts that it cites, counted from 1."""


class CitationRequest(GroundingRequest):
    """Takes the grounding request's place for an answer that has a cited sentence."""

    on_citations: ClassVar[str] = (
        "- for each cited_N, cited_N_reason, cited_N: a sentence of the answer, after the contexts that it cites. "
        "True only if those contexts alone, taken together, support all of it."
    )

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
        return super().prompt_variables() | {"on_citations": self.on_citations}

    def reply_fields(self) -> dict[str, Any]:
        verdicts = (verdict_fields(name) for name in numbered("cited", len(self.cited)))
        return super().reply_fields() | {key: kind for pair in verdicts for key, kind in pair.items()}

    def read(self, reply: Reply) -> GroundingFinding:
        verdicts = (read_verdict(reply, name) for name in numbered("cited", len(self.cited)))
        claims = (Claim(text=one.text, **dict(verdict)) for one, verdict in zip(self.cited, verdicts, strict=True))
        return super().read(reply).replace(citations=tuple(claims))

    def reply_tokens(self) -> int:
        return super().reply_tokens() + VERDICT_TOKENS * len(self.cited)

    def key(self, fingerprint: str, suffix: str) -> str:
        """Adds the instruction, since a fingerprint covers only the prompt of the plain grounding request."""
        return super().key(digest(fingerprint, self.on_citations), suffix)
