"""Sends one HTTP request to the app, and decodes its reply: JSON, JSON lines, plain text or an event stream."""

import asyncio
import contextlib
import io
import json
import re
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import requests
import urllib3

from gate.answers.shapes import STREAM
from gate.errors import CaseError
from gate.retrying import retry_after
from gate.targets.target import MAX_REPLY_BYTES, TOO_LARGE

T = TypeVar("T")

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_TRANSIENT_STATUSES = (408, 429, 500, 502, 503, 504)
_EVENT_START = re.compile(r"\s*(?:data|event):.*\n")
_LINE_END = re.compile(rb"\r\n|\r|\n")
_LAST_EVENTS = {"done", "end"}
_ASIDES = {"ping", "heartbeat", "keepalive", "start", "status", "progress", "metadata", "thinking", "reasoning"}
_TEXT_EVENTS = {"", "message", "data", "token", "delta", "chunk", "text", "content", "answer"}
_CODED_LINE = re.compile(r'([0-9a-k]):(["\[{].*)')
_CODED_EVENTS = {"0": ("text-delta", "delta"), "3": ("error", "error")}
_CODED_MAPPINGS = {"9": "tool-call", "a": "tool-result", "d": "finish"}
_HINTS = {
    401: "check the credentials in `target.http.headers`",
    403: "check the credentials in `target.http.headers`",
    404: "check the path in `target.http.url`",
    405: "check `target.http.method`",
    422: "check `target.http.body` against what the app expects",
}


class TransientError(CaseError):
    """Another try may succeed. `wait` is the seconds that the app asks for."""

    def __init__(self, problem: str, wait: float = 0) -> None:
        super().__init__(problem)
        self.wait = wait


class NoConnectionError(TransientError):
    """The server could not be reached, or hung up."""


@dataclass(frozen=True)
class HttpRequest:
    method: str
    url: str
    headers: Mapping[str, str]
    payload: Mapping[str, Any] = field(default_factory=dict)
    """The `json`, `data` or `params` argument of requests."""


class _Session(requests.Session):
    def __init__(self, url: str) -> None:
        super().__init__()
        self.auth = _leave_headers  # or an entry in ~/.netrc would replace the spec's Authorization header
        if urlsplit(url).username:
            self.auth = requests.utils.get_auth_from_url(url)

    def get_redirect_target(self, resp: requests.Response) -> str | None:
        """Follows a redirect only on the same server, since requests would carry X-API-Key to another host."""
        location = super().get_redirect_target(resp)
        here, there = urlsplit(resp.url), urlsplit(urljoin(resp.url, location))
        is_same_server = (here.hostname, here.port) == (there.hostname, there.port)
        return location if is_same_server and there.scheme in (here.scheme, "https") else None


def _leave_headers(request: requests.PreparedRequest) -> requests.PreparedRequest:
    return request


def fetch(request: HttpRequest, deadline: float, redact: Callable[[str], str]) -> Any:
    """Sends the request and returns its reply as JSON data. Raises `CaseError`, whose message never holds the URL."""
    with _respond(request, deadline) as response:
        chunks = _chunks(response, deadline)
        kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        if response.status_code < 300 and kind == "text/event-stream":
            return {STREAM: read_events(chunks)}
        text = _decode(b"".join(chunks), response)
    if response.status_code >= 300:
        raise _status_error(response, _excerpt(redact(text)))
    return _parse(text, kind, redact)


def probe(request: HttpRequest, deadline: float) -> None:
    """Raises `CaseError` unless the status is 2xx."""
    with _respond(request, deadline) as response:
        if response.status_code >= 300:
            raise _status_error(response, "")


def proxies_for(url: str) -> dict[str, str]:
    return {} if urlsplit(url).hostname in _LOOPBACK else requests.utils.get_environ_proxies(url)


async def on_daemon_thread(work: Callable[[], T]) -> T:
    """Runs `work` on a daemon thread. Unlike with `asyncio.to_thread`, a stuck request does not hold up Ctrl-C."""
    loop = asyncio.get_running_loop()
    future: asyncio.Future[T] = loop.create_future()

    def settle(setter: Callable[[Any], None], outcome: Any) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: None if future.done() else setter(outcome))

    def run() -> None:
        try:
            settle(future.set_result, work())
        except Exception as error:
            settle(future.set_exception, error)

    threading.Thread(target=run, daemon=True).start()
    return await future


def describe(error: BaseException) -> str:
    """Names an error's root cause alone, because the errors around it quote the URL, which may hold a secret."""
    while (cause := error.__cause__ or error.__context__) is not None:
        error = cause
    return getattr(error, "strerror", None) or type(error).__name__


@contextlib.contextmanager
def _respond(request: HttpRequest, deadline: float) -> Iterator[requests.Response]:
    direct = {"no_proxy": ",".join(_LOOPBACK)} if urlsplit(request.url).hostname in _LOOPBACK else None
    try:
        with (
            _Session(request.url) as session,
            session.request(
                request.method,
                request.url,
                headers=dict(request.headers),
                timeout=max(deadline - time.monotonic(), 0) + 1,  # only frees the thread; the caller keeps the time
                proxies=direct,
                stream=True,
                **request.payload,
            ) as response,
        ):
            yield response
    except requests.exceptions.SSLError as error:
        raise CaseError(f"TLS failed ({describe(error)}); for a private CA set REQUESTS_CA_BUNDLE") from None
    except (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError) as error:
        raise NoConnectionError(f"the connection failed ({describe(error)})") from None
    except (requests.RequestException, OSError, ValueError) as error:
        raise CaseError(f"the request failed ({describe(error)})") from None


def _chunks(response: requests.Response, deadline: float) -> Iterator[bytes]:
    size = 0
    while chunk := response.raw.read1(2**16, decode_content=True):
        size += len(chunk)
        if size > MAX_REPLY_BYTES:
            raise CaseError(TOO_LARGE)
        if time.monotonic() > deadline + 1:
            raise CaseError("the reply never ended")
        yield chunk


def _decode(body: bytes, response: requests.Response) -> str:
    """Decodes the body by its stated charset, or else as JSON is decoded, where requests would assume Latin-1."""
    is_stated = "charset" in response.headers.get("Content-Type", "").lower()
    whole = requests.Response()
    whole.raw, whole.encoding = io.BytesIO(body), response.encoding if is_stated else json.detect_encoding(body)
    return whole.text.removeprefix("\ufeff")


def _parse(text: str, kind: str, redact: Callable[[str], str]) -> Any:
    """Reads a body as JSON, JSON lines, an event stream or plain text. `kind` is its content type."""
    with contextlib.suppress(ValueError, RecursionError):
        data = json.loads(text)
        if "json" in kind or isinstance(data, dict):
            return data
    with contextlib.suppress(ValueError, RecursionError):
        pieces = [json.loads(line) for line in text.split("\n") if line.strip()]
        if pieces and all(isinstance(piece, dict) for piece in pieces):
            return {STREAM: pieces}
    if coded := read_coded_lines(text):
        return {STREAM: coded}
    if _EVENT_START.match(text):  # a stream whose server does not declare it
        return {STREAM: read_events([text.encode(errors="replace")])}
    # Flask and Express call a bare text HTML, and FastAPI streams one with no type; a login page has markup.
    is_bare = kind in ("text/html", "") and text.strip() and not text.lstrip().startswith(("<", "{"))
    if is_bare or kind in ("text/plain", "text/markdown"):
        return text
    raise CaseError(f'the reply ({kind or "no content type"}) is not valid JSON: "{_excerpt(redact(text))}"')


def _status_error(response: requests.Response, excerpt: str) -> CaseError:
    status = response.status_code
    problem = f"the app answered HTTP {status}" + (f' "{excerpt}"' if excerpt else "")
    if status in _TRANSIENT_STATUSES:
        return TransientError(problem, retry_after(response.headers) or 0)
    hint = "it redirects to another host; give the final URL" if response.is_redirect else _HINTS.get(status)
    return CaseError(f"{problem}; {hint}" if hint else problem)


def _excerpt(text: str) -> str:
    return " ".join(text[:2000].split())[:300]


def read_coded_lines(text: str) -> list[Any] | None:
    """Reads version 4 of the AI SDK's data stream, whose lines look like `0:"text"`. Returns `None` for other text."""
    pieces = []
    for line in filter(None, text.split("\n")):
        if not (match := _CODED_LINE.fullmatch(line)) or (data := _json(match[2])) is None:
            return None
        if match[1] in _CODED_EVENTS:
            kind, key = _CODED_EVENTS[match[1]]
            pieces.append({"type": kind, key: data})
        elif match[1] in _CODED_MAPPINGS and isinstance(data, dict):
            pieces.append({**data, "type": _CODED_MAPPINGS[match[1]]})
    return pieces or None


def read_events(chunks: Iterable[bytes]) -> list[Any]:
    """Reads an event stream's pieces up to its last event or `[DONE]`, since a server may not close it then."""
    events = []
    for name, data in _events(_lines(chunks)):
        if name == "error":
            events.append(("", json.dumps({"error": data or name})))
            break
        if data.strip() == "[DONE]":
            break
        if name not in _ASIDES or data.startswith("{"):
            events.append((name, data))
        if name in _LAST_EVENTS:
            break
    # Bare words and JSON strings look alike in a single piece, such as "quoted", but not over a whole stream.
    texts = [data for name, data in events if name in _TEXT_EVENTS and not isinstance(_json(data), dict)]
    encoded = all(isinstance(_json(data), str) for data in texts)
    return [_piece(name, data, encoded) for name, data in events]


def _piece(name: str, data: str, encoded: bool) -> Any:
    parsed = _json(data)
    if name in _ASIDES and isinstance(parsed, dict):
        return {key: value for key, value in parsed.items() if not isinstance(value, str)}
    if isinstance(parsed, dict):
        return parsed if name in _TEXT_EVENTS else {"type": name, **parsed}
    if name in _TEXT_EVENTS:
        text = parsed if encoded else data
        return {name: text} if name == "answer" else text
    return {name: parsed if isinstance(parsed, list | str) else data}  # such as `event: sources` with a list


def _json(data: str) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None


def _events(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Yields each event's name and data by the HTML standard, except that the last needs no blank line after it."""
    name, data = "", list[str]()
    for line in lines:
        field, _, value = line.partition(":")
        if field == "event":
            name = value.strip().lower()
        elif field == "data":
            data.append(value.removeprefix(" "))
        elif not line:
            if data or name in _LAST_EVENTS:
                yield name, "\n".join(data)
            name, data = "", []
    if data:
        yield name, "\n".join(data)


def _lines(chunks: Iterable[bytes]) -> Iterator[str]:
    partial, after_return = bytearray(), False
    for chunk in filter(None, chunks):
        *endings, rest = _LINE_END.split(chunk.removeprefix(b"\n") if after_return else chunk)
        after_return = chunk.endswith(b"\r")
        for ending in endings:
            yield (partial + ending).decode("utf-8-sig", "replace")
            partial.clear()
        partial += rest
    yield partial.decode("utf-8-sig", "replace")
