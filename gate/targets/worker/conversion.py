"""Turns what an app returns into JSON data. An object that is not data becomes its type's name, never its `str`."""

from __future__ import annotations

import asyncio
import dataclasses
import datetime
import decimal
import enum
import io
import math
import uuid
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from pathlib import PurePath
from types import SimpleNamespace
from typing import Any

from .protocol import Names

Wait = Callable[[Awaitable[Any]], Any]
"""Blocks until the worker's event loop has run an awaitable."""

_TEXT_LIKE = (PurePath, uuid.UUID, datetime.date, decimal.Decimal)
_DEEPEST = 16
_DEEPEST_STREAM = 2  # an iterator further down is some object's business, not the answer


class TooLargeError(Exception):
    pass


class Converter:
    """Converts one call's result, and stops early when it would pass `limit` bytes."""

    def __init__(self, wait: Wait, limit: int, names: Names) -> None:
        self._names = names
        self._wait = wait
        self._bytes_left = limit

    def convert(self, value: Any, above: tuple[int, ...] = ()) -> Any:
        self._bytes_left -= len(value) + 4 if isinstance(value, (str, bytes)) else 8
        if self._bytes_left < 0:
            raise TooLargeError
        if isinstance(value, enum.Enum):
            return self.convert(value.value, above)
        if value is None or isinstance(value, (str, int)):
            return value
        if isinstance(value, float):
            return value if math.isfinite(value) else None
        if isinstance(value, bytes):
            return value.decode("utf-8", "replace")
        if isinstance(value, _TEXT_LIKE):
            return str(value)
        if id(value) in above or len(above) > _DEEPEST:
            return {self._names.opaque: type(value).__name__}
        return self._convert_parts(value, (*above, id(value)))

    def _convert_parts(self, value: Any, path: tuple[int, ...]) -> Any:
        if isinstance(value, (list, tuple, set, deque)) and not hasattr(value, "_asdict"):
            return [self.convert(item, path) for item in value]
        if isinstance(value, (Iterator, AsyncIterator)) and not isinstance(value, io.IOBase):
            if len(path) <= _DEEPEST_STREAM:
                return {self._names.stream: [self.convert(piece, path) for piece in self._pieces(value)]}
        elif hasattr(type(value), "async_response_gen") and hasattr(value, "sources"):
            reply = {"response": self._chat_text(value), "source_nodes": _chat_nodes(value)}
            return self.convert({**reply, "metadata": getattr(value, "metadata", None)}, path)
        elif type(value).__module__ == "numpy":
            return self.convert(value.tolist(), path)
        elif (fields := _fields(value, self._names, is_result=len(path) == 1)) is not None:
            return {str(key): self.convert(item, path) for key, item in fields.items() if key != "embedding"}
        return {self._names.opaque: type(value).__name__}

    def _chat_text(self, reply: Any) -> Any:
        """Reads a LlamaIndex chat engine's reply. Of its two generators, each raises unless it is the right one."""
        # A thread or a task may still be writing to the memory, and the next case's reset could hang beside it.
        if writer := getattr(reply, "write_response_to_history_thread", None):
            writer.join()
        if getattr(reply, "achat_stream", None) is not None and not reply.response:
            return "".join(self._pieces(reply.async_response_gen()))
        if (task := getattr(reply, "awrite_response_to_history_task", None)) and not task.done():
            self._wait(asyncio.wait([task]))
        if getattr(reply, "chat_stream", None) is not None and not reply.response:
            return "".join(reply.response_gen) or reply.response
        return reply.response

    def _pieces(self, stream: Iterator[Any] | AsyncIterator[Any]) -> Iterator[Any]:
        if not isinstance(stream, AsyncIterator):
            return stream

        async def drain() -> list[Any]:  # in one task, since a generator may hold a context variable or a timeout
            pieces = []
            async for piece in stream:
                pieces.append(piece)
                if len(pieces) > self._bytes_left // 8:
                    raise TooLargeError
            return pieces

        drained: list[Any] = self._wait(drain())
        return iter(drained)


def _fields(value: Any, names: Names, *, is_result: bool) -> Mapping[Any, Any] | None:
    kind = type(value)
    if isinstance(value, Mapping):
        return value
    if isinstance(value, tuple):
        return dict(value._asdict())  # type: ignore[attr-defined]
    if hasattr(kind, "get_content") and hasattr(kind, "ref_doc_id"):  # a LlamaIndex node
        ids = {"id": value.node_id, "ref_doc_id": value.ref_doc_id}
        return {**ids, "text": value.get_content(), "metadata": value.metadata}
    if hasattr(kind, "tool_call_results") and hasattr(kind, "texts"):
        return _haystack_message(value)
    stored = {**getattr(value, "__dict__", {}), **(getattr(value, "__pydantic_extra__", None) or {})}
    if dataclasses.is_dataclass(kind):
        stored.update({field.name: getattr(value, field.name, None) for field in dataclasses.fields(kind)})
    public = {name: item for name, item in stored.items() if not name.startswith("_")}
    fields = {**_computed(value, public, (*names.content, *names.details)), **public}
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "model_fields") or kind is SimpleNamespace
    # A client or an index that sits in a graph's state stays shut: it is large, and may hold a key.
    has_reply_field = any(name in fields for name in names.content)
    return fields if fields and (is_record or has_reply_field or is_result) and not callable(value) else None


def _chat_nodes(reply: Any) -> list[Any]:
    """Returns a chat reply's nodes, which LlamaIndex leaves with its sources when it streams asynchronously."""
    return reply.source_nodes or [
        node for source in reply.sources for node in getattr(source.raw_output, "source_nodes", ())
    ]


def _haystack_message(message: Any) -> dict[str, Any]:
    """Gives a Haystack `ChatMessage` the fields of LangChain's, since it keeps its own private."""
    if result := message.tool_call_result:
        status = "error" if result.error else "success"
        call = {"name": result.origin.tool_name, "tool_call_id": result.origin.id}
        return {"role": "tool", **call, "content": result.result, "status": status}
    calls = [{"name": call.tool_name, "args": call.arguments, "id": call.id} for call in message.tool_calls]
    return {"role": message.role, "content": "".join(message.texts), "tool_calls": calls, "meta": message.meta}


def _computed(value: Any, stored: Mapping[str, Any], attributes: Sequence[str]) -> dict[str, Any]:
    """Reads the usual fields of a reply where they are properties or slots."""
    found = {}
    for name in attributes:
        try:
            item = None if name in stored else getattr(value, name, None)
        except Exception:  # a property that does not apply to this object
            continue
        if item is not None and not callable(item):
            found[name] = item
    return found
