"""A scripted stand-in for a chat model, so that the example needs no key. AGENT_FAULT makes it misbehave."""

import json
import os
import re
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult

FAULT = os.environ.get("AGENT_FAULT")
MODEL = "gpt-5.5" if FAULT == "upsize" else "gpt-5.4-mini"
SYSTEM_PROMPT_TOKENS = 300


def plan(question: str) -> list[tuple[str, dict[str, str]]]:
    """Lists the tool calls that the model makes for a question."""
    order = re.search(r"order (\d+)", question)
    if not order:
        return [("search_pages", {"query": question})] * (4 if FAULT == "loop" else 1)
    calls = [("get_order", {"order_id": order[1]})]
    if question.startswith("Cancel") or (FAULT == "eager" and "late" in question):
        calls.append(("cancel_order", {"order_id": order[1]}))
    return calls


def wording(question: str, results: list[str]) -> str:
    """Repeats the result that answers the question."""
    result = results[-1 if question.startswith("Cancel") else 0]
    return json.loads(result)[0]["text"] if result.startswith("[") else result


class ScriptedModel(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **options: Any) -> "ScriptedModel":
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **options: Any) -> ChatResult:
        question, results = messages[0].text, [message.text for message in messages if message.type == "tool"]
        if remaining := plan(question)[len(results) :]:
            name, arguments = remaining[0]
            reply = AIMessage("", tool_calls=[{"name": name, "args": arguments, "id": f"call-{len(results)}"}])
        else:
            reply = AIMessage(wording(question, results))
        read = SYSTEM_PROMPT_TOKENS + sum(len(message.text) // 4 for message in messages)
        reply.usage_metadata = {"input_tokens": read, "output_tokens": 20, "total_tokens": read + 20}
        reply.response_metadata = {"model_name": MODEL}
        return ChatResult(generations=[ChatGeneration(message=reply)])
