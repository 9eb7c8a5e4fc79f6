"""Finds the answer's text in a whole reply: a mapping, a message, a conversation or a list of content blocks."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

STREAM = "$stream"
"""`{STREAM: [piece, ...]}` stands for a generator or an event stream."""
EVENTS = "$events"
"""`{EVENTS: [event, ...]}` is all that happened in a stream, in order."""
RETRIEVED = "$retrieved"
"""`{RETRIEVED: [documents, ...]}` is what a stream shows the app's retrievers to have returned."""
OBJECT = "$object"
"""`{OBJECT: "TypeName"}` stands for an object that is not data."""

ANSWER_KEYS = (
    "answer",
    "final_answer",
    "generation",
    "response",
    "result",
    "output_text",
    "output",
    "reply",
    "response_txt",
    "response_gen",
)
CONTEXT_KEYS = (
    "contexts",
    "documents",
    "source_documents",
    "sourceDocuments",
    "source_nodes",
    "retrieved_docs",
    "retrieved_documents",
    "retrieved_contexts",
    "retrieved_context",
    "retrieved_chunks",
    "retrieval_context",
    "docs",
    "chunks",
    "passages",
    "context",
)
VAGUE_KEYS = ("sources", "citations")
"""These hold file names or links as often as they hold the retrieved text."""
CONTEXT_ID_KEYS = ("context_ids", "retrieved_context_ids", "retrieved_ids")
"""These hold the contexts' ids, in a list of their own."""
CITATIONS = "citations"
REFUSED = "refused"
"""Under this key an app says, with true or false, whether it declined to answer."""
STRUCTURED = "structured_response"
"""An agent's answer as a mapping. The model wrote all of it, so no context is taken from it."""
INTERRUPT = "__interrupt__"
WRAPPED_TOOL_KEYS = (
    *("function_call", "functionCall", "toolUse", "tool_call"),
    *("function_response", "functionResponse", "toolResult", "tool_call_result"),
)
"""The blocks of Gemini, Bedrock and Haystack have no type, and hold a call or a result under one of these."""

TEXT_KEYS = ("page_content", "pageContent", "text", "content", "chunk", "passage", "snippet", "context", "document")
ID_KEYS = ("id", "doc_id", "document_id", "chunk_id", "node_id", "_id")
SOURCE_KEYS = ("ref_doc_id", "source", "file_name", "filename", "file_path", "url")
PLACE_KEYS = ("path", "file", "uri", "source_id", "source_url", "parent_id")
"""These never become a context's id, but `forbidden_ids` is held against them too."""
RANKING_KEYS = ("score", "rank", "similarity", "distance")
METADATA_KEYS = ("metadata", "meta", "payload")

USER_ROLES = ("human", "user")
MODEL_ROLES = ("ai", "assistant", "model", "AIMessageChunk")

_NOT_ANSWERS = {*USER_ROLES, "system", "thinking", "reasoning", "status", "tool_use", "tool_call", "tool_result"}
_TOOL_WORDS = {"tool", "function", "call", "mcp"}
_UNTYPED_BLOCK_KEYS = {"text", "thought", "thought_signature", "thoughtSignature", "reasoningContent"}
_DEEPEST = 12


@dataclass(frozen=True)
class Found:
    """An answer's text, and where in the reply it was."""

    text: str
    holders: tuple[dict[str, Any], ...] = ()
    """The mappings that lead to the text, innermost first. The contexts and the tool calls are in them."""


def find_answer(value: Any, depth: int = 0) -> Found | None:
    """Returns the answer in a reply, or `None` if there is none. A stream in it must be `Found` already."""
    if isinstance(value, str | Found):
        return Found(value) if isinstance(value, str) else value
    if depth > _DEEPEST:
        return None
    if isinstance(value, list):
        return _in_list(value, depth)
    if not isinstance(value, dict) or message_role(value) in _NOT_ANSWERS:
        return None
    for candidate in _candidates(value):
        if candidate is not None and (found := find_answer(candidate, depth + 1)):
            return Found(found.text, (*found.holders, value))
    # An empty LlamaIndex response has None here.
    return Found("", (value,)) if any(value.get(key, "") is None for key in ("answer", "response")) else None


def text_of(value: Any) -> str:
    found = find_answer(value)
    return found.text if found else ""


def as_text(value: Any) -> Any:
    """Writes a number or a truth value as text, for when one stands where a text belongs."""
    return json.dumps(value) if isinstance(value, int | float) else value


def as_message(message: Any) -> Any:
    """Turns a pair such as `("assistant", "...")` into a mapping."""
    is_pair = isinstance(message, list) and len(message) == 2
    return {"role": message[0], "content": message[1]} if is_pair else message


def first_of(mapping: dict[str, Any], keys: tuple[str, ...]) -> Any:
    """Returns the first value under these keys that is not `None`."""
    for key in keys:
        if (value := mapping.get(key)) is not None:
            return value
    return None


def message_role(message: Any) -> str:
    """Returns a message's role or a content block's type, and an empty text for anything else."""
    if not isinstance(message, dict):
        return ""
    role = "thinking" if message.get("thought") is True else message.get("role") or message.get("type")
    return role if isinstance(role, str) else ""


def type_words(event: Any) -> frozenset[str]:
    """Splits an event's type into words, as in `reasoning-delta`, `TOOL_CALL_ARGS` or `toolCallDelta`."""
    name = (event.get("type") or event.get("event")) if isinstance(event, dict) else None
    return _words(name) if isinstance(name, str) else frozenset()


@lru_cache(maxsize=256)
def _words(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall("[A-Z]?[a-z]+|[A-Z]+", name))


def is_tool_part(part: Any) -> bool:
    """Tells whether a message, a content block or an event is a tool call, a tool's result, or a piece of either."""
    if not isinstance(part, dict):
        return False
    if message_role(part):
        return message_role(part) in ("tool", "function") or bool(_TOOL_WORDS & type_words(part))
    return bool(_TOOL_WORDS & type_words(part) or first_of(part, ("tool_name", *WRAPPED_TOOL_KEYS)))


def describe(value: Any) -> str:
    """Says what kind of value this is. It leaves out the content, which may be private."""
    if isinstance(value, dict) and OBJECT in value:
        return f"an object of type {value[OBJECT]}"
    if isinstance(value, dict) and isinstance(value.get(STREAM), list):
        return f"a stream that starts with {describe(next(iter(value[STREAM]), None))}"
    for key in ("answer", STRUCTURED):
        if isinstance(value, dict) and isinstance(value.get(key), dict | list):
            return f'a mapping whose "{key}" is {describe(value[key])}'
    if isinstance(value, dict):
        return f"a mapping with the keys {', '.join(list(value)[:12])}" if value else "an empty mapping"
    names = {type(None): "nothing (None)", list: "a list", str: "a text", bool: "true or false"}
    return names.get(type(value), "a number")


def _candidates(mapping: dict[str, Any]) -> list[Any]:
    """Lists the values that may be the answer, likeliest first."""
    if mapping.get("answer") is not None:
        return [as_text(mapping["answer"])]
    messages = mapping.get("messages")
    last = as_message(messages[-1]) if isinstance(messages, list) and messages else None
    found = [mapping.get(key) for key in ANSWER_KEYS]
    if mapping.get("object") == "response":  # OpenAI's `output_text` includes what was said before a tool call
        found.insert(0, mapping.get("output"))
    if isinstance(structured := mapping.get(STRUCTURED), dict):
        is_prose = message_role(last) in MODEL_ROLES and not text_of(last).lstrip().startswith("{")
        texts = [value for value in structured.values() if isinstance(value, str)]
        return [*found, structured, last if is_prose else texts[0] if len(texts) == 1 else None]
    found.append(last)
    found += [_first(mapping.get(key)) for key in ("choices", "candidates", "answers", "replies")]
    found += [_with_types(mapping.get("content")), _with_types(mapping.get("parts")), mapping.get("text")]
    found.append(mapping.get("refusal"))
    found += [mapping[key] for key in ("message", "delta", "data", "outputs") if isinstance(mapping.get(key), dict)]
    if "interrupts" in mapping:  # LangGraph's invoke(version="v2")
        found.append(mapping.get("value"))
    if "documents" in mapping and "query" in mapping:  # Haystack's GeneratedAnswer
        found.append(mapping.get("data"))
    for key in ("answers", "replies", "last_message"):  # a Haystack pipeline has one mapping for each component
        found += [part for part in mapping.values() if isinstance(part, dict) and key in part]
    return found


def _first(items: Any) -> Any:
    return items[0] if isinstance(items, list) and items else None


def _with_types(blocks: Any) -> Any:
    """Gives a type to the blocks of Gemini, Bedrock and Haystack, which have none."""
    if not isinstance(blocks, list):
        return blocks
    return [{**block, "type": "text"} if _is_untyped_block(block) else block for block in blocks]


def _is_untyped_block(block: Any) -> bool:
    keys = {key for key, value in block.items() if value is not None} if isinstance(block, dict) else set()
    return bool(keys) and keys <= _UNTYPED_BLOCK_KEYS


def _in_list(items: list[Any], depth: int) -> Found | None:
    """Reads a conversation, or content blocks without their reasoning and what was said before a tool call."""
    if items and all(isinstance(item, dict) and message_role(item.get("content")) for item in items):
        items = [{**item, **item["content"], "content": None} for item in items]  # ADK's events
    if items and message_role(items[-1]) in (*USER_ROLES, *MODEL_ROLES, "tool"):
        return find_answer({"messages": items}, depth + 1)
    # Several mappings with nothing but a text may as well be passages, or alternative answers.
    if len(items) == 1 or any(is_tool_part(item) or (_is_untyped_block(item) and len(item) > 1) for item in items):
        items = _with_types(items)
    blocks = [item for item in items if not isinstance(item, str)]
    if not blocks or not all(message_role(block) or is_tool_part(block) for block in blocks):
        return None
    said = [""]
    for item in items:
        if is_tool_part(item):
            said.append("")
        else:
            said[-1] += item if isinstance(item, str) else _block_text(item)
    known = (*_NOT_ANSWERS, "text", "output_text")
    if not any(said) and not all(message_role(block) in known or is_tool_part(block) for block in blocks):
        return None
    return Found(next(filter(str.strip, reversed(said)), ""), ({"content": items},))


def _block_text(block: dict[str, Any]) -> str:
    text = block.get("text" if message_role(block) in ("text", "output_text") else "refusal")
    return text if isinstance(text, str) else ""
