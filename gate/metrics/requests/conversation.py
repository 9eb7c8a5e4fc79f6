"""What the requests that hold a question share: the earlier turns, in whose light the question is read."""

from typing import ClassVar

from gate.metrics.requests.requests import ChatRequest
from gate.records.base import digest
from gate.records.cases import Answer, Case, ChatMessage


def history_of(case: Case, answer: Answer) -> tuple[ChatMessage, ...]:
    """Returns the turns that the app saw. In a played conversation, those hold its own earlier answers."""
    return answer.history or case.history


class QuestionRequest(ChatRequest):
    """A request about a question that may follow earlier turns. With none, its prompt and key show no trace of them."""

    on_history: ClassVar[str] = (
        "Read the question in the light of the history, and judge only this turn. "
        "What was said there may be repeated, and then counts as supported."
    )
    """What the model is told to do with the history."""

    question: str
    history: tuple[ChatMessage, ...] = ()

    def earlier(self) -> dict[str, str]:
        """Returns the history by its tag, or nothing."""
        return {"history": "\n".join(f"{turn.role}: {turn.content}" for turn in self.history)} if self.history else {}

    def asked(self) -> dict[str, str]:
        return {**self.earlier(), "question": self.question}

    def prompt_variables(self) -> dict[str, str | bool]:
        return {"on_history": self.on_history} if self.history else {}

    def key(self, fingerprint: str, suffix: str) -> str:
        """Adds the instruction on the history, since a fingerprint covers only the prompt of a case without one."""
        return super().key(digest(fingerprint, self.on_history) if self.history else fingerprint, suffix)
