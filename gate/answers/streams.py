"""Joins the pieces of a stream into one reply.

Agents send reasoning and tool traffic among the words of their answer, LangGraph sends its state again and again, and
LangChain sends the output of every step. Joining the pieces as they come would score all of that.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from gate.answers.messages import Part, flattened, response_status
from gate.answers.shapes import (
    CONTEXT_KEYS,
    EVENTS,
    INTERRUPT,
    RETRIEVED,
    STREAM,
    TEXT_KEYS,
    VAGUE_KEYS,
    Found,
    as_message,
    find_answer,
    first_of,
    is_tool_part,
    message_role,
    text_of,
    type_words,
)

_TOKEN_KEYS = ("token", "delta", "chunk")
_ONE_CONTEXT = ("context", "source", "document", "doc", "passage", "citation")
_ASIDE_WORDS = {
    *("reasoning", "thinking", "thought", "thoughts", "plan", "status", "activity", "state", "audio"),
    *("arguments", "args", "shell", "human", "user", "system"),
}
_MESSAGE_MODES = ("messages", "messages/partial", "messages/complete")
_GRAPH_MODES = ("values", "updates", *_MESSAGE_MODES, "custom", "debug", "tasks", "checkpoints")


def pieces_of(value: Any) -> list[Any] | None:
    """Returns a stream's pieces, and `None` for anything else."""
    pieces = value.get(STREAM) if isinstance(value, dict) else None
    return pieces if isinstance(pieces, list) else None


def with_streams_joined(reply: Any) -> Any:
    """Joins the streams among a reply's values, as in `{"answer": llm.stream(prompt), "contexts": [...]}`."""

    def joined(value: Any) -> Any:
        return value if (pieces := pieces_of(value)) is None else join_stream(pieces)[0] or value

    if isinstance(reply, dict):
        return {key: value if key in CONTEXT_KEYS else joined(value) for key, value in reply.items()}
    return joined(reply)


def join_stream(pieces: list[Any], question: str = "") -> tuple[Found | None, tuple[Part, ...]]:
    """Returns a stream's answer and its mappings. A graph's or a chain's final state goes before the other pieces."""
    graph, text = _Graph(), _Text()
    bare_mode = _bare_mode(pieces, question)
    for piece in _with_tool_events(pieces):
        if _is_chain_event(piece):
            graph.add_chain_event(piece)
            continue
        is_inner, mode, payload = _graph_event(piece, bare_mode)
        if mode in (None, "custom"):
            text.add(payload)
        else:
            graph.add(mode, payload, is_inner=is_inner)
    states = graph.states()
    found = next(filter(None, map(find_answer, states)), None)
    seen = [*(found.holders if found else states[:1]), *text.holders, *graph.further_holders()]
    holders = (*(holder for holder in seen if isinstance(holder, dict)), {EVENTS: [*graph.events, *text.events]})
    said = found.text if found else text.joined() if pieces else ""
    return None if said is None else Found(said, holders), holders


class _Text:
    """Collects the pieces of text by kind, because many apps stream tokens and then send the whole answer."""

    def __init__(self) -> None:
        self.events: list[Part] = []
        self.holders: list[Part] = []
        self._answers: list[str] = []
        # Each tool call starts a new list, so that "Let me look that up" is no part of the answer.
        self._tokens: list[list[str]] = [[]]
        self._others: list[list[str]] = [[]]
        self._has_asides = False
        self._all_typed = True

    def add(self, piece: Any) -> None:
        self._all_typed &= bool(type_words(piece))
        piece = _plain(piece)
        if isinstance(piece, dict):
            self.events.append(piece)
            self.holders.append(piece)
        if _is_aside(piece):
            self._has_asides = True
        else:
            self._add_text(piece)
        if _calls_a_tool(piece):
            self._tokens.append([])
            self._others.append([])

    def _add_text(self, piece: Any) -> None:
        if (token := _token(piece)) is not None:
            self._tokens[-1].append(token)
        elif found := find_answer(with_streams_joined(piece)):
            is_named = any("answer" in holder for holder in found.holders)
            (self._answers if is_named else self._others[-1]).append(found.text)
            self.holders += found.holders[:-1]

    def joined(self) -> str | None:
        kinds = [self._answers, *reversed(self._tokens), *reversed(self._others)]
        if not any(kinds) and not (self._has_asides and self._all_typed):
            return None
        return next(filter(str.strip, map(_join, kinds)), "")


def _plain(piece: Any) -> Any:
    """Takes a piece out of its protocol's envelope."""
    kind = message_role(piece)
    if kind.startswith("response."):
        return _of_openai(piece, kind)
    if kind == "RUN_ERROR":
        return {"error": piece.get("message") or kind}
    if kind.startswith(("message_start", "message_stop", "content_block_")):
        return _of_anthropic(piece, kind)
    if kind in _ONE_CONTEXT and any(isinstance(piece.get(key), str) for key in TEXT_KEYS):
        return {"contexts": [piece]}
    if kind in ("answer", "usage", "tool_calls", *_TOKEN_KEYS, *CONTEXT_KEYS, *VAGUE_KEYS) and kind not in piece:
        inner = next((piece[key] for key in ("data", "content", "value") if key in piece), None)
        return {kind: inner} if inner is not None else {kind: piece} if kind == "usage" else piece
    return piece


def _of_openai(event: Part, kind: str) -> Any:
    response, item = event.get("response"), event.get("item")
    if kind in ("response.output_text.delta", "response.refusal.delta"):
        return {"token": event.get("delta")}
    if kind == "response.output_item.done" and isinstance(item, dict):
        return item
    if kind == "response.failed":
        return {"error": (isinstance(response, dict) and response.get("error")) or kind}
    if kind in ("response.completed", "response.incomplete") and isinstance(response, dict):
        ending = response_status({**response, "object": "response", "status": kind.removeprefix("response.")})
        return {"finish_reason": ending, **{key: response.get(key) for key in ("id", "model", "usage")}, "object": kind}
    return {"type": "status"}


def _of_anthropic(event: Part, kind: str) -> Any:
    inner = event.get({"message_start": "message", "content_block_start": "content_block"}.get(kind, "delta"))
    if not isinstance(inner, dict):
        return {"type": "status"}
    if "partial_json" in inner:
        return {**inner, "type": "tool_use", "index": event.get("index")}
    if is_tool_part(inner):
        return {**inner, "index": event.get("index")}
    if kind == "message_start":
        return {"type": "message_start", **{key: inner.get(key) for key in ("id", "model", "usage")}}
    return {"token": inner["text"]} if "text" in inner else {"type": "status"}


def _is_aside(piece: Any) -> bool:
    """Tells whether a piece is reasoning, a tool's traffic or a status, and so no part of the answer."""
    if not isinstance(piece, dict) or piece.get("answer"):
        return False
    return is_tool_part(piece) or bool(_ASIDE_WORDS & {*type_words(piece), message_role(piece)})


def _calls_a_tool(piece: Any) -> bool:
    return isinstance(piece, dict) and any(map(is_tool_part, flattened(piece)))


def _with_tool_events(pieces: list[Any]) -> list[Any]:
    """Leaves the pieces as they are if some have a tool's type already, or if nothing else could be the answer."""
    typed = [*map(_as_tool_event, pieces)]
    if typed == pieces or any(map(_calls_a_tool, pieces)):
        return pieces
    return typed if any(_token(one) or text_of(one) for one in typed if not _is_aside(one)) else pieces


def _as_tool_event(piece: Any) -> Any:
    """Reads a piece that only names a tool, such as `{"tool": "search"}`, as a call of it or as its result."""
    if not (isinstance(piece, dict) and isinstance(first_of(piece, ("tool", "toolName")), str)):
        return piece
    if _token(piece) or text_of({key: value for key, value in piece.items() if key not in ("result", "output")}):
        return piece
    return {**piece, "type": f"tool_{piece.get('status') or message_role(piece) or 'call'}"}


def _token(piece: Any) -> str | None:
    if isinstance(piece, str):
        return piece
    if not isinstance(piece, dict) or piece.get("answer"):
        return None
    return next((piece[key] for key in _TOKEN_KEYS if isinstance(piece.get(key), str)), None)


def _join(texts: list[str]) -> str:
    """Joins the pieces, unless each is the answer so far or the last repeats all the others."""
    texts = [text for text in texts if text]
    if len(texts) > 2:
        growing = len(texts[-1]) > len(texts[0]) and all(map(str.startswith, texts[1:], texts))
        if growing or "".join(texts[:-1]).strip() == texts[-1].strip():
            return texts[-1]
    return "".join(texts)


class _Graph:
    """Follows a LangGraph stream in any of its modes, or LangChain's `astream_events`, to the state at its end."""

    def __init__(self) -> None:
        self._values: Any = None
        self._updated: Part = {}
        self._inner: dict[str, Part] = {}
        self._messages: dict[str, list[Part]] = {}
        self._tool_events: list[Part] = []
        self._retrievals: dict[str, Part] = {}
        self._interrupt: Any = None

    @property
    def events(self) -> list[Part]:
        return [*self._tool_events, *(chunk for chunks in self._messages.values() for chunk in chunks)]

    def states(self) -> list[Any]:
        """Lists the forms of the final state, the most complete first."""
        chunks = next(reversed(self._messages.values()), None)
        last = chunks and {"messages": [_whole_message(chunks)]}
        return [state for state in (self._values, self._updated or None, last) if state is not None]

    def further_holders(self) -> Iterator[Part]:
        yield {INTERRUPT: self._interrupt, "messages": list(self._inner.values())}
        # The outermost retrievers count: a reranker's result, and not that of the search inside it.
        outer = [end for end in self._retrievals.values() if self._retrievals.keys().isdisjoint(_parents(end))]
        if outer:
            yield {RETRIEVED: [end["data"].get("output") for end in outer]}

    def add(self, mode: str | None, payload: Any, *, is_inner: bool) -> None:
        if isinstance(payload, dict):
            self._interrupt = payload.get(INTERRUPT, self._interrupt)
        if mode in _MESSAGE_MODES and isinstance(payload, list):
            is_chunk = _is_chunk_with_metadata(payload)
            for message in payload[:1] if is_chunk else payload:
                self._add_message(message, continues=is_chunk and message_role(message).endswith("Chunk"))
        elif mode == "values" and not is_inner:
            self._values = payload
        elif mode in ("values", "updates") and isinstance(payload, dict):
            for update in [payload] if mode == "values" else _updates(payload):
                self._update(update, is_inner=is_inner)

    def add_chain_event(self, event: Part) -> None:
        name, data, run = event["event"], event["data"], str(event.get("run_id"))
        if name == "on_tool_start":
            self._tool_events.append({"type": "tool_call", "id": run, "name": event.get("name"), **data})
        elif name == "on_tool_end":
            self._tool_events.append({"type": "tool_result", "id": run, "name": event.get("name"), **data})
        elif name == "on_retriever_end":
            self._retrievals[run] = event
        elif name in ("on_chat_model_stream", "on_chat_model_end"):
            message = data.get("chunk") or data.get("output")
            if isinstance(message, dict):  # its calls are left to the tools' own events
                kept = {key: message.get(key) for key in ("type", "usage_metadata", "response_metadata")}
                self._add_message({**kept, "id": run, "content": text_of(message)}, continues="chunk" in data)
        elif name == "on_chain_end" and not _parents(event):
            self._values = data.get("output")
        elif name == "on_chain_stream" and isinstance(data.get("chunk"), dict):
            self._interrupt = data["chunk"].get(INTERRUPT, self._interrupt)

    def _add_message(self, message: Any, *, continues: bool) -> None:
        if isinstance(message, dict):
            key = str(message.get("id") or len(self._messages))
            if continues:
                self._messages.setdefault(key, []).append(message)
            else:
                self._messages[key] = [message]

    def _update(self, update: Part, *, is_inner: bool) -> None:
        added = update.get("messages") or []
        messages = added if isinstance(added, list) and not (added and isinstance(added[0], str)) else [added]
        if is_inner:
            listed = (message for message in map(as_message, messages) if isinstance(message, dict))
            self._inner |= {str(message.get("id") or id(message)): message for message in listed}
        else:
            self._updated |= {**update, "messages": [*self._updated.get("messages", ()), *messages]}


def _whole_message(chunks: list[Part]) -> Part:
    calls = [call for chunk in chunks if isinstance(more := chunk.get("tool_call_chunks"), list) for call in more]
    return {**chunks[-1], "content": "".join(map(text_of, chunks)), "tool_call_chunks": calls}


def _is_chain_event(piece: Any) -> bool:
    is_event = isinstance(piece, dict) and str(piece.get("event")).startswith("on_")
    return is_event and "run_id" in piece and isinstance(piece.get("data"), dict)


def _parents(event: Part) -> list[str]:
    parents = event.get("parent_ids")
    return [str(parent) for parent in parents] if isinstance(parents, list) else []


def _updates(by_node: Part) -> Iterator[Part]:
    for node, update in by_node.items():
        listed = update if isinstance(update, list) else [update]
        yield from (one for one in listed if isinstance(one, dict) and not node.startswith("__"))


def _graph_event(piece: Any, bare_mode: str | None) -> tuple[bool, str | None, Any]:
    """Returns whether an event is a subgraph's, its mode and its data. A piece that is no graph's has no mode."""
    namespace, piece = _without_namespace(piece)
    if _is_chunk_with_metadata(piece):
        return namespace, "messages", piece
    if isinstance(piece, list) and len(piece) == 2 and piece[0] in _GRAPH_MODES:
        return namespace, piece[0], piece[1]
    if not isinstance(piece, dict):
        return False, None, piece
    if piece.get("type") == "event" and isinstance(params := piece.get("params"), dict):
        return bool(params.get("namespace")), str(piece.get("method")), params.get("data")
    # A server names a subgraph's event `mode|namespace`.
    mode, _, inner = str(piece.get("type")).partition("|")
    if mode in _GRAPH_MODES and "ns" in piece and "data" in piece:
        paused = {INTERRUPT: piece["interrupts"]} if piece.get("interrupts") and isinstance(piece["data"], dict) else {}
        return bool(piece["ns"]), mode, {**piece["data"], **paused} if paused else piece["data"]
    if mode in ("values", "updates"):
        return bool(inner), mode, {key: value for key, value in piece.items() if key != "type"}
    mode, _, inner = next(iter(piece), "").partition("|")
    if len(piece) == 1 and mode in _MESSAGE_MODES and isinstance(payload := next(iter(piece.values())), list):
        is_state = mode == "messages" and not _is_chunk_with_metadata(payload)
        return (namespace, "values", piece) if is_state else (bool(inner), mode, payload)
    is_state = isinstance(piece.get("messages"), list) and not message_role(piece)
    return namespace, "values" if is_state else bare_mode, piece


def _without_namespace(piece: Any) -> tuple[bool, Any]:
    """With `subgraphs=True`, each event starts with the path of its graph, which is empty for the outermost."""
    path = piece[0] if isinstance(piece, list) and len(piece) in (2, 3) else None
    if not (isinstance(path, list) and all(isinstance(step, str) for step in path)):
        return False, piece
    return bool(path), piece[1] if len(piece) == 2 else piece[1:]


def _is_chunk_with_metadata(value: Any) -> bool:
    is_pair = isinstance(value, list) and len(value) == 2 and all(isinstance(part, dict) for part in value)
    return is_pair and "langgraph_node" in value[1]


def _bare_mode(pieces: list[Any], question: str) -> str | None:
    """Tells the mode of `graph.stream(...)` from its pieces, which do not name it when there is only one."""
    events = [_without_namespace(piece)[1] for piece in pieces]
    if not events or not all(isinstance(event, dict) and not message_role(event) for event in events):
        return None
    if all(map(_is_update, events)):
        # The same key twice in a row, each time with a text, is a stream of tokens and not of nodes.
        repeats = (new for old, new in pairwise(events) if old.keys() == new.keys())
        is_text = any(
            "messages" not in one and (_token(one) or find_answer(one)) for new in repeats for one in _updates(new)
        )
        return None if is_text else "updates"
    # Each state holds the question. A stream of tokens that echoes it has no more in its last piece than in its first.
    all_ask = bool(question) and all(question in event.values() for event in events)
    return "values" if all_ask and not text_of(events[0]) and events[0].keys() < events[-1].keys() else None


def _is_update(event: Part) -> bool:
    nodes = [key for key in event if not key.startswith("__")]
    if not nodes:
        return bool(event)
    is_node = len(nodes) == 1 and nodes[0] not in (*_TOKEN_KEYS, "data", "message", "usage", "error")
    return is_node and (event[nodes[0]] is None or isinstance(event[nodes[0]], dict))
