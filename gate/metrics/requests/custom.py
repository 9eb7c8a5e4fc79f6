"""Asks for the grade of a user's own metric, from an LLM that follows their rubric or from their Python function."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator

from gate.answers.preparation import PreparedAnswer
from gate.metrics.requests.conversation import QuestionRequest, history_of
from gate.metrics.requests.requests import VERDICT_TOKENS, Reply, Request, context_texts, tagged
from gate.records.cases import Answer, Case
from gate.records.findings import Finding
from gate.records.rules import Metric

TIMED = "+timed"
"""Ends the fingerprint of an evaluator that reads how long the app took."""


class CustomFinding(Finding):
    kind: str = "custom"
    value: float | None
    """It is `None` when the evaluator passed over the case."""
    reason: str = ""
    took_metadata: bool = False
    """The evaluator was handed the case's metadata, so an edit to that may move its score."""


def custom_slot(metric: Metric) -> str:
    """Gives each of a user's metrics a slot of its own, since no two of them share a finding."""
    return f"custom:{metric.name}"


def _grade(given: object) -> object:
    """Spells a grade as the reply's schema does, since a model may write 1, "1" or "1.0"."""
    try:
        return f"{float(str(given)):.12g}"
    except ValueError:
        return given


class RubricRequest(QuestionRequest):
    kind = "rubric"

    rubric: str
    levels: tuple[tuple[float, str], ...] = ()
    """The grades with their descriptions, the lowest first. Without them the verdict is yes or no."""
    contexts: tuple[str, ...]
    references: tuple[str, ...]
    answer: str

    @classmethod
    def about(cls, case: Case, answer: Answer, metric: Metric) -> Self:
        return cls(
            rubric=metric.options.full_rubric.text or "",
            levels=metric.options.full_rubric.levels,
            question=case.question,
            history=history_of(case, answer),
            contexts=context_texts(answer),
            references=case.reference,
            answer=answer.text,
        )

    @classmethod
    def slot(cls, metric: Metric) -> str:
        return custom_slot(metric)

    def texts(self) -> dict[str, str]:
        consulted = tagged("context", self.contexts) | tagged("reference", self.references)
        return {**self.asked(), **consulted, "answer": self.answer}

    def prompt_variables(self) -> dict[str, str | bool]:
        lines = (f'  "{_grade(grade)}"{": " * bool(text)}{" ".join(text.split())}' for grade, text in self.levels)
        return {**super().prompt_variables(), "rubric": self.rubric.strip(), "grades": "\n".join(lines)}

    def reply_fields(self) -> dict[str, Any]:
        if not self.levels:
            return {"reason": str, "meets_rubric": bool}
        choices: Any = Literal[tuple(_grade(grade) for grade, _ in self.levels)]
        return {"reason": str, "grade": Annotated[choices, BeforeValidator(_grade)]}

    def read(self, reply: Reply) -> CustomFinding:
        """Takes grades from 0 to 1 as they are. Others, such as 1 to 5, are stretched over that range."""
        if not self.levels:
            return CustomFinding(value=float(reply["meets_rubric"]), reason=reply["reason"])
        grade, low, high = float(reply["grade"]), self.levels[0][0], self.levels[-1][0]
        value = grade if low >= 0 and high <= 1 else (grade - low) / (high - low)
        return CustomFinding(value=value, reason=reply["reason"])

    def reply_tokens(self) -> int:
        return VERDICT_TOKENS * 3


class FunctionRequest(Request):
    """A call of a user's evaluator. It runs in the app's interpreter, not in a judge."""

    kind = "function"

    function: str
    case: Case
    answer: Answer

    @classmethod
    def about(cls, case: Case, answer: PreparedAnswer, metric: Metric) -> Self:
        return cls(function=metric.options.python or "", case=case, answer=answer.bare())

    def key(self, fingerprint: str, suffix: str) -> str:
        """Leaves out the latency unless the evaluator reads it, since it would make every call miss the cache."""
        keyed = self if fingerprint.endswith(TIMED) else self.replace(answer=self.answer.replace(latency=None))
        return Request.key(keyed, fingerprint, suffix)

    @classmethod
    def slot(cls, metric: Metric) -> str:
        return custom_slot(metric)
