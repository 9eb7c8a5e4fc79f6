"""The spec's `judge:` block for an LLM: the model's options, and those that only judging needs."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from gate.judges.base import JudgeOptions
from gate.llm.options import ModelOptions
from gate.metrics.asking import ChatRequest
from gate.metrics.requests import JUDGE_REQUESTS

if TYPE_CHECKING:
    ChatKind = str
else:
    ChatKind = Literal[*(kind for kind, request in JUDGE_REQUESTS.items() if issubclass(request, ChatRequest))]


class LlmOptions(ModelOptions, JudgeOptions):
    """An LLM behind an OpenAI-compatible endpoint."""

    kind: Literal["llm"] = "llm"
    """It may be left out, since `model` implies it."""
    fallback: Literal["local"] | None = None
    """Use the keyless judge when the key is absent, as on forks."""
    guidance: str | dict[ChatKind, str] = ""
    """Your own advice to the judge: one text for every prompt, or a text for each kind of request."""

    @property
    def stand_in(self) -> str | None:
        return self.fallback

    @property
    def paid_model(self) -> str:
        return self.model

    def address(self, env: Mapping[str, str]) -> str | None:
        return self.url(env)

    def guidance_for(self, kind: str) -> str:
        return (self.guidance if isinstance(self.guidance, str) else self.guidance.get(kind, "")).strip()
