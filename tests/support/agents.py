"""Scripted models for LangChain's and LlamaIndex's agents. A script has a text or a `(tool, args)` for each turn."""

import json

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from llama_index.core.base.llms.types import TextBlock, ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM

ANNOUNCEMENT = "Let me look."
MODEL = "gpt-5.5"
_REPORT = {
    "usage_metadata": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
    "response_metadata": {"model_name": MODEL},
}


class ScriptedModel(BaseChatModel):
    script: list

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **options):
        return self

    def _turn(self, messages):
        number = sum(message.type == "ai" for message in messages)
        return f"call-{number}", self.script[number]

    def _generate(self, messages, stop=None, run_manager=None, **options):
        call_id, turn = self._turn(messages)
        calls = [] if isinstance(turn, str) else [{"name": turn[0], "args": turn[1], "id": call_id}]
        message = AIMessage(ANNOUNCEMENT if calls else turn, tool_calls=calls, **_REPORT)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, messages, stop=None, run_manager=None, **options):
        call_id, turn = self._turn(messages)
        if isinstance(turn, str):
            chunks = [AIMessageChunk(turn[:3]), AIMessageChunk(turn[3:])]
        else:
            arguments = json.dumps(turn[1])
            pieces = [{"name": turn[0], "id": call_id, "args": arguments[:4]}, {"args": arguments[4:]}]
            calls = (AIMessageChunk("", tool_call_chunks=[{**piece, "index": 0}]) for piece in pieces)
            chunks = [AIMessageChunk(ANNOUNCEMENT), *calls]
        for chunk in (*chunks, AIMessageChunk("", **_REPORT)):
            yield ChatGenerationChunk(message=chunk)


def scripted_llamaindex_model(*script):
    def reply(messages, **options):
        asked = max(at for at, message in enumerate(messages) if message.role == "user")
        number = sum(message.role == "assistant" for message in messages[asked:])
        turn = script[number]
        if not isinstance(turn, tuple):
            return ChatMessage(role="assistant", content=turn(messages) if callable(turn) else turn)
        call = ToolCallBlock(tool_call_id=f"call-{number}", tool_name=turn[0], tool_kwargs=turn[1])
        return ChatMessage(role="assistant", blocks=[TextBlock(text=ANNOUNCEMENT), call])

    return MockFunctionCallingLLM(response_generator=reply, is_chat_model=True)
