"""Starts a Python worker, calls it, and starts it again after a hang or a crash."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from gate.errors import CaseError, FilePlace, RagateError
from gate.targets.launch import Launch
from gate.targets.options import TargetOptions
from gate.targets.process import Process
from gate.targets.target import MAX_REPLY_BYTES, TOO_LARGE, CallLimiter, StallError, too_slow, wait_for_first
from gate.targets.worker.serving import MARK

WorkerMessage = dict[str, Any]

_SCRIPT = Path(__file__).with_name("worker") / "__main__.py"
_IMPORT_SECONDS = 600
_FLUSH_SECONDS = 15
_EXIT_SECONDS = 1
_IMPORT_FIX = "check that the module can be imported with `target.interpreter`, which must be Python 3.9 or later"


class _RetryAloneError(Exception):
    """The call failed while others were running, so it may not be at fault, and is tried again alone."""


class _WorkerProcess:
    """One worker process, and the requests that it has yet to answer."""

    def __init__(self, launch: Launch) -> None:
        self.process = Process(launch, self._receive)
        self.process.ended.add_done_callback(lambda _: self._abort(self.process.describe_end()))
        self.alive = True
        self.warm = False
        """Whether a call has succeeded, so that whatever the app builds on first use is built."""
        self._pending: dict[int, asyncio.Future[WorkerMessage | Exception]] = {}
        self._numbers = itertools.count()

    async def ask(self, request: WorkerMessage, timeout: float) -> WorkerMessage:
        number = next(self._numbers)
        self._pending[number] = asyncio.get_running_loop().create_future()
        outcome = self._pending[number]
        self.process.send({**request, "number": number})
        try:
            await wait_for_first(outcome, timeout=timeout)
        finally:
            if not outcome.done():  # a Python call cannot be interrupted, so its process has to go
                self._abort(too_slow(timeout))
        reply = outcome.result()
        if isinstance(reply, Exception):
            raise reply
        return reply

    def _receive(self, line: str) -> None:
        stray, _, message = line.partition(MARK)
        if stray:  # from a wrapper script or sitecustomize, before the worker took over stdout
            self.process.log(stray)
        if not message:
            return
        reply = json.loads(message)
        if outcome := self._pending.pop(reply["number"], None):
            outcome.set_result(reply)

    def _abort(self, reason: str) -> None:
        self.alive = False
        self.process.kill()
        for outcome in self._pending.values():
            outcome.set_result(StallError(reason) if len(self._pending) == 1 else _RetryAloneError())
        self._pending.clear()


class Supervisor:
    """Keeps a worker that has loaded `load`, and gives it `concurrency` calls at once."""

    def __init__(self, load: WorkerMessage, options: TargetOptions, launch: Launch, *, key: str, names: str) -> None:
        self._load = load
        self._options = options
        self._launch = launch
        self._key, self._place = key, f"{key} ({names})"
        self._python = launch.python(options.interpreter)
        self.concurrency = 1
        self._limiter = CallLimiter(self._call_limit)
        self._restarting = asyncio.Lock()
        self._worker = _WorkerProcess(launch)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Any]:
        """Starts the worker, has it import the user's code, and yields its description of what it loaded."""
        await self._worker.process.start(self._command)
        try:
            yield await self._import()
            await self._finish()
        finally:
            await self._worker.process.stop()

    async def call(self, arguments: WorkerMessage) -> WorkerMessage:
        """Calls the user's code, and returns its `value` and `seconds`, or its `error`. Raises `CaseError`."""
        try:
            reply = await self._attempt(arguments, alone=False)
        except _RetryAloneError:
            reply = await self._attempt(arguments, alone=True)
        if reply.get("too_large"):
            raise CaseError(TOO_LARGE)
        return {**reply, "error": self._launch.redact(reply["error"])} if "error" in reply else reply

    @property
    def _command(self) -> list[str]:
        # -B: bytecode is matched to its source by whole seconds and size, so a quick edit could be missed.
        return [self._python, "-u", "-B", str(_SCRIPT)]

    def _call_limit(self) -> int:
        """Unless the spec states a concurrency, the first call runs alone, so that the app builds its index once."""
        is_warm = self._worker.alive and self._worker.warm
        return self.concurrency if is_warm or self._options.concurrency else 1

    async def _attempt(self, arguments: WorkerMessage, *, alone: bool) -> WorkerMessage:
        async with self._limiter.admit(alone=alone) as alone:
            worker = await self._live_worker()
            reply = await worker.ask({"call": arguments, "alone": alone}, self._options.timeout)
            worker.warm |= "value" in reply
            if reply.get("thread_bound"):
                self.go_one_by_one("the app can only be called from its main thread")
                raise _RetryAloneError
            return reply

    def go_one_by_one(self, reason: str) -> None:
        if self.concurrency != 1:
            self._launch.remark(f"ragate: one case at a time, because {reason}")
        self.concurrency = 1

    async def _live_worker(self) -> _WorkerProcess:
        async with self._restarting:
            if not self._worker.alive:
                await self._worker.process.stop()  # the next one may need its ports and locks
                worker = _WorkerProcess(self._launch)
                await worker.process.start(self._command)
                self._worker = worker
                try:
                    await self._import()
                except RagateError as error:
                    raise StallError(f"the app did not start again: {error}") from error
            return self._worker

    async def _import(self) -> Any:
        timeout = self._options.startup_timeout or _IMPORT_SECONDS
        folders = [str(self._launch.cwd), str(self._launch.folder)]
        request = {"load": self._load, "folders": folders, "limit": MAX_REPLY_BYTES}
        try:
            reply = await self._worker.ask(request, timeout)
        except StallError:
            if self._worker.process.ended.done():
                problem, fix = self._worker.process.describe_end("while it was imported"), _IMPORT_FIX
            else:
                problem = f"the import did not end within {timeout:g} s"
                fix = "raise `target.startup_timeout`, or put any server or input loop under a `__main__` check"
            raise RagateError(problem, place=self._place, key=self._key, fix=fix) from None
        if "error" in reply:
            self._worker.alive = False
            problem = self._launch.redact(reply["error"])
            if reply["place"]:
                raise RagateError(problem, place=FilePlace.of(*reply["place"]), fix=reply["fix"])
            raise RagateError(problem, place=self._place, key=self._key, fix=reply["fix"])
        return reply["value"]

    async def _finish(self) -> None:
        """Lets the app send its traces and run its exit handlers."""
        if not self._worker.alive:
            return
        try:
            await self._worker.ask({"finish": True}, _FLUSH_SECONDS)
        except (StallError, _RetryAloneError):
            return
        await self._worker.process.stop(grace=_EXIT_SECONDS)
