"""Asks which questions an answer seems to answer, and measures how near they are to the real one."""

from typing import Any, Self

from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.requests import Models, Reply, count_tokens, numbered
from gate.records.cases import Case
from gate.records.findings import Finding
from gate.records.rules import Metric

_QUESTIONS = numbered("question", 3)


class ReverseFinding(Finding):
    kind: str = "reverse"
    questions: tuple[str, ...] = ()
    """It is empty from a judge that cannot write, whose one cosine is that of the question and the answer."""
    cosines: tuple[float, ...]


class ReverseRequest(QuestionRequest):
    kind = "reverse"
    embeds = True

    answer: str
    question: str
    """Only the embedding model sees it. The model that writes the questions must not."""

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self | None:
        if case.unanswerable or answer.is_refusal:
            return None
        return cls(answer=answer.claimed, question=case.question, history=history_of(case, answer))

    def texts(self) -> dict[str, str]:
        return {**self.earlier(), "answer": self.answer}

    def reply_fields(self) -> dict[str, Any]:
        return dict.fromkeys(_QUESTIONS, str)

    def read(self, reply: Reply) -> ReverseFinding:
        """Reads the questions. `find` adds their cosines."""
        return ReverseFinding(questions=tuple(filter(None, (reply[key].strip() for key in _QUESTIONS))), cosines=())

    async def find(self, models: Models) -> ReverseFinding:
        finding = self.read(await models.reply(self))
        # An answer that suggests no question is held against the real one, and so stays in the mean.
        guessed = finding.questions or [self.answer]
        return finding.replace(cosines=max([await models.cosines(one, guessed) for one in self._readings()], key=sum))

    def _readings(self) -> list[str]:
        """Returns the question alone, and after the user's turn before it, which may be what names its subject."""
        before = [turn.content for turn in self.history if turn.role == "user"][-1:]
        return [self.question, *(f"{turn} {self.question}" for turn in before)]

    def reply_tokens(self) -> int:
        return len(_QUESTIONS) * (8 + count_tokens(self.question))

    def embedded_tokens(self) -> int:
        return (1 + len(_QUESTIONS)) * count_tokens(self.question)
