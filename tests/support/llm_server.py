"""An OpenAI-compatible endpoint on loopback, for tests and benchmarks.

    with LlmServer() as server:
        spec = {"judge": server.judge()}                  # the `judge:` block that points here
        server.queue(error(500), Reply(drop=True))        # what the next two requests get
        server.script = lambda call: error(400) if "poison" in call.prompt else None
        assert len(server.chats) == 4

Left alone, it judges by shared words (tests/support/llm_answers.py), so a worse answer scores worse.
"""

import json
import re
import socket
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self

from tests.support import llm_answers

MODEL = "gpt-6-luna"
EMBEDDING_MODEL = "text-embedding-3-small"

_FENCED = re.compile(r"^<(\w+)(-\w+|)>\n(.*?)\n</\1\2>$", re.M | re.S)
_SCHEMA_IN_PROMPT = re.compile(r"JSON Schema: (\{.*\})$", re.M)


@dataclass
class Call:
    """One request, as it arrived."""

    path: str
    headers: dict[str, str]
    """Names are in lower case."""
    data: bytes
    at: float = field(default_factory=time.monotonic)
    status: int | None = None

    @cached_property
    def body(self) -> dict[str, Any]:
        return dict(json.loads(self.data)) if self.data.startswith(b"{") else {}

    @property
    def is_chat(self) -> bool:
        return "messages" in self.body

    @cached_property
    def prompt(self) -> str:
        return "\n".join(str(message["content"]) for message in self.body.get("messages", ()))

    @cached_property
    def marked_texts(self) -> dict[str, str]:
        """What the judge's prompt fences, by tag: question, answer, context_1, reference_1."""
        return {tag: text for tag, _, text in _FENCED.findall(self.prompt)}

    @cached_property
    def texts(self) -> dict[str, str]:
        """The same without the numbers of the sentences."""
        return {tag: llm_answers.unmarked(text) for tag, text in self.marked_texts.items()}

    @cached_property
    def schema(self) -> dict[str, Any] | None:
        if schema := self.body.get("response_format", {}).get("json_schema"):
            return dict(schema["schema"])
        written = _SCHEMA_IN_PROMPT.search(self.prompt)
        return json.loads(written[1]) if written else None

    @property
    def kind(self) -> str:
        """retrieval, grounding, reference, reverse, facts, rubric, embeddings, or chat for anything else."""
        if not self.is_chat:
            return "embeddings"
        return llm_answers.kind_of(self.schema or {})

    @property
    def inputs(self) -> list[str]:
        given = self.body.get("input", [])
        return [given] if isinstance(given, str) else list(given)

    @property
    def characters(self) -> int:
        """Of the messages, and of any schema beside them."""
        schemas = [self.body[key] for key in ("response_format", "tools") if key in self.body]
        return len(self.prompt) + sum(len(json.dumps(schema)) for schema in schemas)

    def content(self) -> str:
        """What the model says when nothing is scripted."""
        if self.schema is None:
            return llm_answers.plain_answer([str(message["content"]) for message in self.body["messages"]])
        return json.dumps(llm_answers.judge(self.schema, self.marked_texts), ensure_ascii=False)


@dataclass(frozen=True)
class Reply:
    """How to depart from the ordinary reply."""

    status: int = 200
    body: Any = None
    """Replaces the whole body. Bytes are sent as they are."""
    content: str | None = None
    """Replaces what the model says."""
    message: dict[str, Any] = field(default_factory=dict)
    """Merged into the message: {"refusal": "No."}."""
    finish_reason: str = "stop"
    fields: dict[str, Any] = field(default_factory=dict)
    """Merged into the body: {"usage": None}."""
    headers: dict[str, str] = field(default_factory=dict)
    delay: float | None = None
    """Seconds before replying, instead of the server's own delay."""
    drop: bool = False
    """Close the connection without a reply."""


STALL = Reply(delay=3600, drop=True)
BROKEN_JSON = Reply(content='{"unsupported": [{"number": 1, "reason": "cut of')


def error(status: int, message: str = "scripted", headers: dict[str, str] | None = None, **details: Any) -> Reply:
    """An error in OpenAI's shape, sent at once. `details` are its `type`, `code` and `param`."""
    return Reply(status=status, body={"error": {"message": message, **details}}, headers=headers or {}, delay=0)


class LlmServer:
    def __init__(
        self, *, delay: float = 0.0, capacity: int | None = None, key: str | None = None, dimensions: int = 64
    ) -> None:
        """Each reply takes `delay` seconds. Past `capacity` requests at once it says 429; without `key`, 401."""
        self.delay, self.capacity, self.key, self.dimensions = delay, capacity, key, dimensions
        self.token_delay = 0.0
        """Further seconds for each token that the model writes."""
        self.script: Callable[[Call], Reply | None] = lambda call: None
        self.calls: list[Call] = []
        self.in_flight = self.peak = 0
        self._queued: deque[Reply] = deque()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._http = _Http(self)
        self.origin = f"http://127.0.0.1:{self._http.server_port}"
        self.url = f"{self.origin}/v1"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def judge(self, **options: Any) -> dict[str, Any]:
        """A spec's `judge:` block for this server: no key, a priced model, embeddings here too."""
        return {"model": MODEL, "base_url": self.url, "api_key_env": None, "embeddings": EMBEDDING_MODEL} | options

    def queue(self, *replies: Reply) -> None:
        self._queued.extend(replies)

    @property
    def chats(self) -> list[Call]:
        return [call for call in self.calls if call.is_chat]

    @property
    def embeddings(self) -> list[Call]:
        return [call for call in self.calls if "input" in call.body]

    def respond(self, call: Call) -> tuple[Reply, bytes]:
        with self._lock:
            self.calls.append(call)
            if refusal := self._refusal(call):
                return refusal, self._body(call, refusal)
            reply = self._queued.popleft() if self._queued else self.script(call) or Reply()
            self.in_flight += 1
            self.peak = max(self.peak, self.in_flight)
        try:
            body = self._body(call, reply)
            delay = self.delay if reply.delay is None else reply.delay
            if self.token_delay and call.is_chat and reply.body is None:
                delay += self.token_delay * json.loads(body)["usage"]["completion_tokens"]
            self._closing.wait(call.at + delay - time.monotonic())
            return reply, body
        finally:
            with self._lock:
                self.in_flight -= 1

    def _refusal(self, call: Call) -> Reply | None:
        if self._closing.is_set():
            return Reply(drop=True, body=b"")
        sent = call.headers.get("api-key") or call.headers.get("authorization", "").removeprefix("Bearer ")
        if self.key is not None and sent != self.key:
            return error(401, f"Incorrect API key provided: {sent}", code="invalid_api_key")
        if self.capacity is not None and self.in_flight >= self.capacity:
            return error(429, "Too many requests at once", {"Retry-After": "1"}, code="rate_limit_exceeded")
        return None

    def _body(self, call: Call, reply: Reply) -> bytes:
        body = reply.body
        if body is None:
            body = (_completion(call, reply) if call.is_chat else self._vectors(call)) | reply.fields
        return body if isinstance(body, bytes) else json.dumps(body).encode()

    def _vectors(self, call: Call) -> dict[str, Any]:
        data = [
            {"object": "embedding", "index": index, "embedding": llm_answers.embed(str(text), self.dimensions)}
            for index, text in enumerate(call.inputs)
        ]
        tokens = sum(len(str(text)) // 4 + 1 for text in call.inputs)
        usage = {"prompt_tokens": tokens, "total_tokens": tokens}
        return {"object": "list", "model": call.body.get("model"), "data": data, "usage": usage}


def _completion(call: Call, reply: Reply) -> dict[str, Any]:
    content = call.content() if reply.content is None else reply.content
    message = {"role": "assistant", "content": content} | reply.message
    sent, written = len(call.prompt.encode()) // 4 + 1, len(content.encode()) // 4 + 1
    return {
        "id": "chatcmpl-loopback",
        "object": "chat.completion",
        "created": 0,
        "model": call.body.get("model"),
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        "usage": {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written},
    }


class _Http(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, endpoint: LlmServer) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.endpoint = endpoint


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Http

    def handle(self) -> None:
        with suppress(ConnectionError):  # a client that was cancelled hangs up
            super().handle()

    def do_POST(self) -> None:
        length = int(self.headers.get("content-length", 0))
        data = self.rfile.read(length)
        if len(data) < length:
            raise ConnectionResetError
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.path, headers, data)
        reply, body = self.server.endpoint.respond(call)
        if reply.drop:
            self.close_connection = True
            with suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)
            return
        call.status = reply.status
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, format: str, *args: Any) -> None:
        pass
