"""The target for an app behind HTTP: it starts or waits for the server, then sends one request for each case."""

import asyncio
import json
import os
import re
import shlex
import socket
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import quote, urljoin, urlsplit

from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    stop_before_delay,
)

from gate.answers.replies import ReplyReader
from gate.errors import CaseError, RagateError
from gate.records.cases import Answer, Case
from gate.retrying import last_error
from gate.secrets import Redactor
from gate.targets.options import HttpOptions, TargetOptions, fields_in, fill, fill_text
from gate.targets.process import Launch, Process
from gate.targets.target import (
    USUAL_CONCURRENCY,
    CallLimiter,
    LiveTarget,
    StallError,
    app_inputs,
    failed_answer,
    is_carried_by,
    not_followed,
    template_fields,
    too_slow,
    wait_for_first,
)
from gate.targets.transport import (
    HttpRequest,
    NoConnectionError,
    TransientError,
    describe,
    fetch,
    on_daemon_thread,
    probe,
    proxies_for,
)
from gate.targets.worker.protocol import Conversation

_START = "target.http.start"
_SHUTDOWN_SECONDS = 10
_LOG_LINES = 8
_LONGEST_LINE = 200
_NOT_FOUND = 127
_STARTUP_SECONDS = 20
_OWN_STARTUP_SECONDS = 120
_DYING_SECONDS = 1
_POLL_SECONDS = 0.1
_PROBE_SECONDS = 5
_FIRST_PAUSE = 0.25
_HEADER_NAME = re.compile(r"[!#$%&'*+.^`|~\w-]+", re.ASCII)
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e\xa0-\xff]*")


class Service:
    """Runs a shell command. With `is_private`, no error quotes what the service printed once it had a question."""

    def __init__(self, command: str, interpreter: str | None, launch: Launch, *, is_private: bool) -> None:
        python = launch.python(interpreter)
        # The trap keeps the shell waiting while its children shut down.
        self._script = f'trap : TERM; python() {{ {shlex.quote(python)} "$@"; }}\n{command}'
        folders = launch.env.get("PATH", os.defpath).split(os.pathsep)
        scripts = [] if (folder := str(Path(python).parent)) in folders else [folder]
        env = {"PYTHONUNBUFFERED": "1", **launch.env, "PATH": os.pathsep.join([*scripts, *folders])}
        self._launch = replace(launch, env=env)
        self._is_private = is_private
        self.process: Process

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Starts the service. On leaving, it asks the service to end, and then kills whatever is left of it."""
        self.process = Process(self._launch, lambda line: self.process.log(line))
        await self.process.start(["/bin/sh", "-c", self._script])
        try:
            yield
        finally:
            self.process.terminate()
            await self.process.stop(grace=_SHUTDOWN_SECONDS)

    def not_ready(self, problem: str) -> RagateError:
        fix = "check that it listens at the address in `url`, or raise `target.startup_timeout`"
        return RagateError(problem, key=_START, fix=fix).quoting(self._end_of_log())

    def failed_to_start(self) -> RagateError:
        fixes = {
            0: "give a command that stays in the foreground, without `&` or a flag that detaches it",
            _NOT_FOUND: "install the program (in the action: the `requirements` input), or set `target.interpreter`",
        }
        usual = "mend that; if a package is missing, set `target.interpreter` (in the action: `requirements`)"
        fix = fixes.get(self.process.ended.result(), usual)
        error = RagateError(self.process.describe_end("before it was ready"), key=_START, fix=fix)
        return error.quoting(self._end_of_log() or self.process.last_error)

    def died(self) -> RagateError:
        fix = "mend that, or lower `target.concurrency` if it ran out of memory"
        return RagateError(self.process.describe_end("during the run"), key=_START, fix=fix).quoting(self._end_of_log())

    def _end_of_log(self) -> str:
        if self._is_private or not self.process.last_lines:
            return ""
        lines = list(self.process.last_lines)[-_LOG_LINES:]
        return f"its log ends: {' | '.join(line[:_LONGEST_LINE] for line in lines)}"


def startup_seconds(options: TargetOptions) -> float:
    """Returns how long the server may take to be ready."""
    usual = _OWN_STARTUP_SECONDS if options.is_run_by_ragate else _STARTUP_SECONDS
    return usual if options.startup_timeout is None else options.startup_timeout


class HttpTarget(LiveTarget):
    """Sends one request for each case. With a `service`, it first starts that."""

    def __init__(
        self,
        http: HttpOptions,
        options: TargetOptions,
        env: Mapping[str, str],
        reader: ReplyReader,
        service: Service | None,
    ) -> None:
        self._service = service
        self._http = http
        self._options = options
        self._env = env
        self._reader = reader
        # Errors quote the server, which may quote our request. In them even a short secret is masked.
        self._redact = Redactor(env).also(*(env[name] for name in options.secret_names))
        self.concurrency = options.concurrency or USUAL_CONCURRENCY
        self._limiter = CallLimiter(lambda: self.concurrency)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        address = self._address()
        if self._service is not None and await on_daemon_thread(address.is_open):
            # The answers would come from that other server, which may run older code.
            raise RagateError(
                f"something already listens at {self._redact(address.shown)}",
                key=_START,
                fix="stop it, or choose another port in `start` and `url`",
            )
        async with self._service.running() if self._service else nullcontext():
            await self._await_server(address)
            yield

    async def answer(self, case: Case, conversation: Conversation) -> Answer:
        try:
            request = self._request(case, conversation)
            async with self._limiter.admit():
                data, seconds = await self._fetch_in_time(request)
            return self._reader.read(data, case.relevant_ids, case=case).replace(latency=seconds)
        except CaseError as error:
            return failed_answer(error, self._redact)

    def _request(self, case: Case, conversation: Conversation) -> HttpRequest:
        http = self._http
        fields = {"id": case.id, **template_fields(case, conversation)}
        sends_inputs = http.body is None and not (http.method == "GET" and fields_in(http.url))
        if not (sends_inputs or is_carried_by([http.url, http.headers, http.body], conversation, case)):
            own_memory = "" if conversation.given else ', or send "{{conversation_id}}" to an app that remembers'
            fix = f'put "{{{{history}}}}" in `body`, or "{{{{messages}}}}", which ends with the question{own_memory}'
            raise not_followed(case, "the request does not send them", key="target.http", fix=fix)
        url = fill_text(http.url, fields, self._env, escape=partial(quote, safe="", errors="replace"))
        headers = self._headers(fields)
        body = app_inputs(case, conversation) if sends_inputs else fill(http.body, fields, self._env)
        is_form = any("x-www-form-urlencoded" in value for value in headers.values())
        slot = "params" if http.method == "GET" else "data" if is_form else "json"
        return HttpRequest(http.method, url, headers, {slot: body if slot == "json" else _as_form(body)})

    def _headers(self, fields: Mapping[str, Any] | None = None) -> dict[str, str]:
        """Fills in the headers. Without `fields`, it returns only those that are the same for every case."""
        headers = {
            name: fill_text(value, fields or {}, self._env).strip()
            for name, value in self._http.headers.items()
            if fields or not fields_in(value)
        }
        for name, value in headers.items():
            if not (_HEADER_NAME.fullmatch(name) and _HEADER_VALUE.fullmatch(value)):
                raise CaseError(f'the header "{name}" holds a line break or a character that HTTP does not allow')
        return headers

    async def _fetch_in_time(self, request: HttpRequest) -> tuple[Any, float]:
        timeout = self._options.timeout
        tries = asyncio.ensure_future(self._fetch_with_retries(request, timeout))
        try:
            if await wait_for_first(tries, timeout=timeout):
                return tries.result()
        except NoConnectionError:
            await self._check_service(_DYING_SECONDS)
            raise
        finally:
            tries.cancel()
        await self._check_service(0)
        raise StallError(too_slow(timeout))

    async def _check_service(self, patience: float) -> None:
        """Stops the run if the service that ragate started has ended, or ends within `patience` seconds."""
        if self._service and await wait_for_first(self._service.process.ended, timeout=patience):
            raise self._service.died()

    async def _fetch_with_retries(self, request: HttpRequest, timeout: float) -> tuple[Any, float]:
        """Returns the reply and the seconds of the try that brought it, so that waits do not count as latency."""
        deadline = time.monotonic() + timeout

        def timed() -> tuple[Any, float]:
            started = time.monotonic()
            return fetch(request, deadline, self._redact), time.monotonic() - started

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TransientError),
            stop=stop_after_attempt(self._http.retries + 1) | stop_before_delay(timeout),
            wait=_pause,
            retry_error_callback=_give_up,
        )
        return await retrying(on_daemon_thread, timed)

    async def _await_server(self, address: "_Address") -> None:
        patience = startup_seconds(self._options)
        deadline = time.monotonic() + patience
        while reason := await on_daemon_thread(address.why_not_ready):
            if self._service and self._service.process.ended.done():
                raise self._service.failed_to_start()
            if time.monotonic() >= deadline:
                problem = self._redact(f"{address.shown} is not ready after {patience:g} s ({reason})")
                if self._service:
                    raise self._service.not_ready(problem)
                fix = "start the app first or set `start`, check its address, or raise `target.startup_timeout`"
                raise RagateError(problem, key="target.http", fix=fix)
            await asyncio.sleep(_POLL_SECONDS)

    def _address(self) -> "_Address":
        try:
            url = fill_text(re.sub(r"\{\{.*?\}\}|\{question\}", "", self._http.url), {}, self._env)
            ready = self._http.ready and urljoin(url, fill_text(self._http.ready, {}, self._env))
            headers = self._headers()
            parts = urlsplit(ready or url)
            port = parts.port or (443 if parts.scheme == "https" else 80)
            if parts.scheme not in ("http", "https") or not (parts.hostname or "").encode("idna"):
                raise ValueError
        except CaseError as error:
            raise RagateError(str(error), key="target.http", fix="check its value and any variable in it") from None
        except ValueError:
            fix = "write it as http://host:port/path, and check any variable in it"
            raise RagateError("the URL is not valid", key="target.http.url", fix=fix) from None
        shown = "the app" if self._http.url.startswith("${") else f"{parts.hostname}:{port}"
        request = HttpRequest("GET", ready, headers) if ready else None
        return _Address(str(parts.hostname), port, shown, request, is_proxied=bool(proxies_for(url)))


@dataclass(frozen=True)
class _Address:
    """Where the server is expected, and how to tell that it is up. The methods block."""

    host: str
    port: int
    shown: str
    """What a message may call it."""
    ready: HttpRequest | None
    is_proxied: bool
    """Behind a proxy, the port may be out of our own reach."""

    def is_open(self) -> bool:
        return not self.is_proxied and self._why_closed() is None

    def why_not_ready(self) -> str | None:
        if self.ready is None:
            return None if self.is_proxied else self._why_closed()
        try:
            probe(self.ready, time.monotonic() + _PROBE_SECONDS)
        except CaseError as error:
            return str(error)
        return None

    def _why_closed(self) -> str | None:
        try:
            socket.create_connection((self.host, self.port), timeout=_PROBE_SECONDS).close()
        except OSError as error:
            return describe(error)
        return None


def _as_form(body: Any) -> Any:
    """Writes each list of messages as JSON, since a form or a query string would keep only their keys."""
    if not isinstance(body, dict):
        return body
    nested = [key for key, item in body.items() if isinstance(item, list) and all(isinstance(x, dict) for x in item)]
    return {**body, **{key: json.dumps(body[key]) for key in nested}}


def _pause(state: RetryCallState) -> float:
    return max(last_error(state, TransientError).wait, _FIRST_PAUSE * 2.0 ** (state.attempt_number - 1))


def _give_up(state: RetryCallState) -> NoReturn:
    error, tries = last_error(state, TransientError), state.attempt_number
    raise type(error)(f"{error}, on each of {tries} tries") if tries > 1 else error
