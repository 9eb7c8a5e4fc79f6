"""What the requests that hold a question share: the earlier turns, in whose light the question is read."""

from gate.metrics.requests.requests import ChatRequest
from gate.records.cases import Answer, Case, ChatMessage


def history_of(case: Case, answer: Answer) -> tuple[ChatMessage, ...]:
    """Returns the turns that the app saw. In a played conversation, those hold its own earlier answers."""
    return answer.history or case.history


class QuestionRequest(ChatRequest):
    """A request about a question that may follow earlier turns. With none, its prompt and key show no trace of them."""

    question: str
    history: tuple[ChatMessage, ...] = ()

    def earlier(self) -> dict[str, str]:
        """Returns the history by its tag, or nothing."""
        return {"history": "\n".join(f"{turn.role}: {turn.content}" for turn in self.history)} if self.history else {}

    def asked(self) -> dict[str, str]:
        return {**self.earlier(), "question": self.question}

    def prompt_variables(self) -> dict[str, str | bool]:
        return {"history": bool(self.history)}
