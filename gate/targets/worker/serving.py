"""The worker's main loop: a JSON request a line in, a JSON reply a line out.

A call that has the app to itself runs on the main thread, where the app was imported, and with no event loop running.
Overlapping calls run on threads, and while they do, the main thread runs the event loop for what they await.
"""

from __future__ import annotations

import asyncio
import contextlib
import gc
import json
import os
import re
import sys
import threading
import time
import warnings
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .apps import App, AppError
from .conversion import TooLargeError
from .evaluators import EvaluatorFunctions
from .loading import HistoryError, LoadError, ReturnError, SourceLine, UserCode, print_stack, summary
from .protocol import MARK, Names

WorkerMessage = dict[str, Any]

_MOST_THREADS = 257  # the highest concurrency, and one that reads requests
_LONGEST_ERROR = 20_000
_WRONG_THREAD = re.compile(
    r"same thread|main thread|different thread|no current event loop|event loop is already running", re.IGNORECASE
)


class _Channel:
    """Takes stdin and stdout for itself. The app then finds stdin empty, and all that it prints goes to stderr."""

    def __init__(self) -> None:
        self._requests = os.fdopen(os.dup(0), "rb")
        self._replies = os.fdopen(os.dup(1), "wb")
        self._writing = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        for stream in (sys.stdout, sys.stderr):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]

    def receive(self) -> Any:
        return json.loads(self._requests.readline() or b"null")

    def send(self, request: WorkerMessage, reply: WorkerMessage, limit: int = sys.maxsize) -> None:
        text = json.dumps({**reply, "number": request["number"]}, ensure_ascii=False)
        line = (MARK + text).encode("utf-8", "backslashreplace")  # a lone surrogate becomes its JSON escape
        if len(line) > limit:
            self.send(request, {"too_large": True})
            return
        with self._writing:
            self._replies.write(line + b"\n")
            self._replies.flush()


class _Server:
    def __init__(self, channel: _Channel, request: WorkerMessage, preloaded: set[str]) -> None:
        self._channel = channel
        self._limit: int = request["limit"]
        self._failed_at: set[SourceLine | None] = set()
        self._threads = ThreadPoolExecutor(_MOST_THREADS)
        self._user_code = UserCode(request["folders"], preloaded)
        self.code = self._load(request["load"])
        self._loop = _apps_loop() if self.code.is_async else asyncio.new_event_loop()

    def run(self) -> WorkerMessage | None:
        """Answers calls until ragate asks for something else or is gone, and returns that request."""
        while True:
            request: WorkerMessage | None = self._wait(self._loop.run_in_executor(self._threads, self._channel.receive))
            if request is None or "call" not in request:
                return request
            if request["alone"]:
                self._answer(request)
            else:
                self._threads.submit(self._answer, request)

    def _load(self, load: WorkerMessage) -> App | EvaluatorFunctions:
        if "evaluators" in load:
            return EvaluatorFunctions(self._user_code, load["evaluators"])
        _, app = self._user_code.load(load["app"])
        return App(app, load["app"], configured=load["configured"], limit=self._limit, names=Names(**load["names"]))

    def _answer(self, request: WorkerMessage) -> None:
        started = time.perf_counter()
        try:
            reply = {"value": self.code(request["call"], self._wait), "seconds": time.perf_counter() - started}
        except TooLargeError:
            reply = {"too_large": True}
        except HistoryError as error:
            reply = {"value": {"not_followed": str(error), "fix": error.fix}, "seconds": 0}
        except ReturnError as error:
            reply = {"error": str(error)}
        except AppError as failed:
            reply = {**self._failure(failed.error, alone=request["alone"]), "observed": failed.observed}
        except BaseException as error:  # sys.exit() in an evaluator ends the case, not the worker
            reply = self._failure(error, alone=request["alone"])
        self._channel.send(request, reply, self._limit)

    def _failure(self, error: BaseException, *, alone: bool) -> WorkerMessage:
        causes = (error, error.__cause__, error.__context__)
        if not alone and any(_WRONG_THREAD.search(str(cause)) for cause in causes):
            return {"thread_bound": True}
        place = self._user_code.place_of(error)
        if place not in self._failed_at:  # once is enough when every case fails alike
            self._failed_at.add(place)
            print_stack(error)
        return {"error": summary(error)[:_LONGEST_ERROR] + (f" ({place.file} line {place.line})" if place else "")}

    def _wait(self, awaitable: Awaitable[Any]) -> Any:
        if threading.current_thread() is threading.main_thread():
            return self._loop.run_until_complete(awaitable)

        async def result() -> Any:
            return await awaitable

        return asyncio.run_coroutine_threadsafe(result(), self._loop).result()


def serve(preloaded: set[str]) -> None:
    channel = _Channel()
    request = channel.receive()
    try:
        server = _Server(channel, request, preloaded)
    except LoadError as error:
        channel.send(request, {"error": str(error), "place": error.place, "fix": error.fix, "quote": error.quote})
        return
    channel.send(request, {"value": server.code.description})
    if request := server.run():
        _flush_traces()
        channel.send(request, {})


def _apps_loop() -> asyncio.AbstractEventLoop:
    """Returns the loop that the app used at import, if any, because its clients and locks are bound to that one."""
    with contextlib.suppress(RuntimeError), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        loop = asyncio.get_event_loop()
        if not (loop.is_closed() or loop.is_running()):
            return loop
    return asyncio.new_event_loop()


def _flush_traces() -> None:
    """Waits for LangSmith's background uploads, or the last traces would be lost with the process."""
    client = getattr(sys.modules.get("langsmith.client"), "Client", None)
    for holder in gc.get_referrers(client) if client else ():
        if type(holder) is client and hasattr(holder, "flush"):
            holder.flush()
