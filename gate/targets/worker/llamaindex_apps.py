"""Calls a LlamaIndex chat engine, agent or workflow."""

from __future__ import annotations

import importlib
import inspect
from typing import Any

from .conversation import HISTORY_NAMES, QUESTION_KEYS, Conversation
from .conversion import Wait
from .loading import HistoryError, ReturnError
from .recording import is_a

_CHAT_METHODS = ("chat", "stream_chat", "achat", "astream_chat")
_INPUT_KEYS = (*QUESTION_KEYS, "user_msg")


def is_chat_engine(app: Any) -> bool:
    """Tells whether this is a chat engine, or one of the methods through which an engine chats."""
    return is_a(app.__self__ if inspect.ismethod(app) and app.__name__ in _CHAT_METHODS else app, "BaseChatEngine")


def workflow_of(app: Any) -> Any:
    """Returns the workflow or agent that `app` is, or whose `run` it is. Returns `None` for anything else."""
    workflow = app.__self__ if inspect.ismethod(app) and app.__name__ == "run" else app
    return workflow if is_a(workflow, "Workflow") and hasattr(workflow, "start_event_class") else None


class ChatEngine:
    """Resets the engine before each call, and then tells it the earlier turns, so that no case sees another's."""

    one_at_a_time = "a chat engine has one memory"
    parameters = None
    has_tools = False

    def __init__(self, app: Any) -> None:
        self._chat: Any = app if inspect.ismethod(app) else app.chat

    def __call__(self, arguments: dict[str, Any], conversation: Conversation, wait: Wait) -> Any:
        self._chat.__self__.reset()
        result = self._chat(arguments["inputs"]["question"], chat_history=_chat_messages(conversation) or None)
        return wait(result) if inspect.isawaitable(result) else result


class Workflow:
    """Runs an agent or a workflow. Each run has a context of its own, so no case sees another's."""

    one_at_a_time = None

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow
        start = workflow.start_event_class
        self.has_tools = start.__name__ == "AgentWorkflowStartEvent"
        self.parameters = ["user_msg", "chat_history"] if self.has_tools else list(start.model_fields) or None

    def __call__(self, arguments: dict[str, Any], conversation: Conversation, wait: Wait) -> Any:
        given = arguments["input"] if isinstance(arguments["input"], dict) else self._input(arguments, conversation)
        takes_history = arguments["carried"] or any(name in given for name in HISTORY_NAMES)
        if not conversation.is_followed(takes_history=takes_history, takes_id=False):
            raise HistoryError("the workflow's start event has no field for them", "give it `chat_history`")

        async def run() -> Any:  # `run` needs a running loop
            return await self._workflow.run(**given)

        return wait(run())

    def _input(self, arguments: dict[str, Any], conversation: Conversation) -> dict[str, Any]:
        question = arguments["input"] or arguments["inputs"]["question"]
        turns = {"chat_history": _chat_messages(conversation)} if conversation.in_use else {}
        offered = {**arguments["inputs"], **dict.fromkeys(_INPUT_KEYS, question), **turns}
        if self.parameters is None:  # a plain StartEvent takes any name
            return offered
        given = {name: offered[name] for name in self.parameters if name in offered}
        if not any(name in given for name in _INPUT_KEYS):
            unfilled = [name for name in self.parameters if name not in given]
            if len(unfilled) != 1:
                names = ", ".join(self.parameters)
                raise ReturnError(f"the app takes {names}; say which of them is the question with `target.input`")
            given[unfilled[0]] = question
        return given


def _chat_messages(conversation: Conversation) -> list[Any]:
    return [importlib.import_module("llama_index.core.llms").ChatMessage(**turn) for turn in conversation.history]
