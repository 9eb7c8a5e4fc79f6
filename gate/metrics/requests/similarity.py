"""Measures how near an answer is to each reference in meaning. It needs embeddings alone."""

from typing import Self

from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.requests import JudgeRequest, Models, count_tokens
from gate.records.cases import Case
from gate.records.findings import Finding
from gate.records.rules import Metric


class SimilarityFinding(Finding):
    kind: str = "similarity"
    cosines: tuple[float, ...]
    """One for each reference, in order."""


class SimilarityRequest(JudgeRequest):
    kind = "similarity"
    embeds = True

    answer: str
    references: tuple[str, ...]

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if case.unanswerable or answer.is_refusal:
            return None
        return cls(answer=answer.claimed, references=case.reference)

    async def find(self, models: Models) -> SimilarityFinding:
        return SimilarityFinding(cosines=await models.cosines(self.answer, self.references))

    def embedded_tokens(self) -> int:
        return count_tokens(self.answer, *self.references)
