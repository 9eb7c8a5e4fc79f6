"""A program in any language as the target: it reads a JSON line and writes one."""

import asyncio
import json
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

from gate.answers.replies import ReplyReader
from gate.errors import CaseError
from gate.records.cases import Answer, Case, JsonMapping
from gate.targets.options import TargetOptions
from gate.targets.process import Launch, Process
from gate.targets.target import (
    MAX_REPLY_BYTES,
    CallLimiter,
    LiveTarget,
    StallError,
    app_inputs,
    failed_answer,
    too_slow,
    wait_for_first,
)
from gate.targets.worker.protocol import Conversation

_FIRST_PATIENCE = 1.0
_EXIT_SECONDS = 1
_USUAL_PROCESSES = 4
_LOG_KEYS = {"level", "lvl", "levelname", "severity", "log.level", "@level", "logger", "event"}


class _EndedQuietlyError(StallError):
    """The program exited with code 0 and no reply."""


class _Program:
    """One process of the command. It has one case at a time, so the next reply is that case's."""

    def __init__(self, launch: Launch, reader: ReplyReader) -> None:
        self.process = Process(launch, self._receive)
        self.answered = 0
        self.rested: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """It is done once the program has answered its current case, and is free for another."""
        self._reader = reader
        self._reply: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._indented: list[str] = []
        self._indented_size = 0
        self._unreadable = ""
        self._wrote_after_end = False
        self._is_closed = False

    def send(self, line: JsonMapping) -> None:
        self._reply = asyncio.get_running_loop().create_future()
        self.rested = asyncio.get_running_loop().create_future()
        self._unreadable = ""
        self.process.send(line)

    def end_input(self) -> None:
        self._is_closed = True
        self.process.close_stdin()

    @property
    def tried_to_reply(self) -> bool:
        return bool(self._unreadable) or self._wrote_after_end

    async def responds(self, timeout: float) -> bool:
        return await wait_for_first(self._reply, self.process.ended, timeout=timeout)

    async def reply(self, timeout: float) -> Any:
        if not await self.responds(timeout):
            raise StallError(self._unreadable or too_slow(timeout))
        if self._reply.done():
            self.answered += 1
            return self._reply.result()
        if self.process.ended.result():
            raise StallError(self.process.why_no_answer)
        hint = 'it must write one line of JSON, such as {"answer": "..."}'
        raise _EndedQuietlyError(self._unreadable or f"{self.process.why_no_answer}; {hint}")

    def _receive(self, line: str) -> None:
        self._wrote_after_end |= self._is_closed
        if line == "{" or (self._indented and line.startswith((" ", "\t")) and self._indented_size < MAX_REPLY_BYTES):
            self._indented.append(line)
            self._indented_size += len(line)
            return
        held, self._indented, self._indented_size = self._indented, [], 0
        if line == "}" and self._take("".join([*held, line])):
            return
        for stray in held if self._take(line) else [*held, line]:
            self.process.log(stray)

    def _take(self, text: str) -> bool:
        """Takes `text` as the reply, unless it is a line of the app's log. Returns whether it did."""
        if self._reply.done() or not text.startswith(("{", '"')):
            return False
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            if "answer" in text:
                self._unreadable = f"the app's reply is not valid JSON ({error})"
            return False
        if isinstance(data, dict) and _LOG_KEYS & data.keys() and "answer" not in data:
            return False
        if problem := self._reader.lacks_answer(data):
            self._unreadable = problem
            return False
        self._reply.set_result(data)
        return True


class CommandTarget(LiveTarget):
    """Asks a program, and keeps its process for further cases if it can.

    Some programs answer line after line; others read to the end of stdin, answer once and exit.
    The first cases tell which: stdin is left open for a while, and closed if no reply comes. A program that answers
    only then gets one more, longer wait, in case it was merely slow, and after that a new process for each case.
    """

    def __init__(self, options: TargetOptions, launch: Launch, reader: ReplyReader) -> None:
        program, *arguments = options.command or ()
        self._command = [launch.program(program), *arguments]
        self._options = options
        self._launch = launch
        self._reader = reader
        self._reuse = options.reuse
        self._patience = _FIRST_PATIENCE + (options.startup_timeout or 0)
        self._waited_in_vain = False
        self.concurrency = options.concurrency or _USUAL_PROCESSES
        self._limiter = CallLimiter(lambda: 1 if self._reuse is None else self.concurrency)
        self._idle: list[_Program] = []
        self._homes: WeakValueDictionary[str, _Program] = WeakValueDictionary()
        self._processes: set[Process] = set()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        try:
            yield
            for program in self._idle:
                program.end_input()
            await asyncio.gather(*(process.stop(grace=_EXIT_SECONDS) for process in self._processes))
        finally:
            for process in self._processes:
                process.kill()
            await asyncio.gather(*(process.stop() for process in self._processes))

    async def answer(self, case: Case, conversation: Conversation) -> Answer:
        try:
            async with self._limiter.admit():
                data, seconds = await self._ask({"id": case.id, **app_inputs(case, conversation)}, conversation)
            return self._reader.read(data, case.relevant_ids, case=case).replace(latency=seconds)
        except CaseError as error:
            return failed_answer(error, self._launch.redact)

    async def _ask(self, line: JsonMapping, conversation: Conversation) -> tuple[Any, float]:
        await self._await_own_process(conversation)
        while self._idle:
            program = self._homes[conversation.id] = self._idle.pop()
            if not program.process.ended.done():
                with suppress(_EndedQuietlyError):  # it was already on its way out, and never read this case
                    return await self._exchange(program, line)
        program = self._homes[conversation.id] = await self._start()
        return await (self._detect_reuse(program, line) if self._reuse is None else self._exchange(program, line))

    async def _await_own_process(self, conversation: Conversation) -> None:
        """Makes the process that had the conversation's last turn the next to be asked, since it may remember it."""
        program = self._homes.get(conversation.id)
        while program and program.process in self._processes and self._reuse:
            if program in self._idle:
                self._idle.sort(key=lambda idle: idle is program)
                return
            await wait_for_first(program.rested, program.process.ended, timeout=self._options.timeout)

    async def _start(self) -> _Program:
        program = _Program(self._launch, self._reader)
        await program.process.start(self._command)
        self._processes.add(program.process)
        program.process.ended.add_done_callback(lambda _: self._processes.discard(program.process))
        return program

    async def _exchange(self, program: _Program, line: JsonMapping) -> tuple[Any, float]:
        program.send(line)
        return await self._collect(program, keep=bool(self._reuse))

    async def _detect_reuse(self, program: _Program, line: JsonMapping) -> tuple[Any, float]:
        """Asks one case, and learns from it whether the program answers while its stdin is still open."""
        program.send(line)
        sent = time.monotonic()
        if await program.responds(self._patience):
            data, _ = await self._collect(program, keep=True)
            self._reuse = True
            return data, time.monotonic() - sent
        if self._waited_in_vain:
            self._reuse = False
        self._waited_in_vain = True
        try:
            data, seconds = await self._collect(program, keep=False)
        except _EndedQuietlyError:
            if self._reuse is False or program.tried_to_reply:
                raise
            # Perhaps it quits at the end of stdin, even with an answer on the way.
            self._patience += self._options.timeout
            return await self._detect_reuse(await self._start(), line)
        self._patience += 2 * seconds
        return data, seconds

    async def _collect(self, program: _Program, *, keep: bool) -> tuple[Any, float]:
        if not keep:
            program.end_input()
        started = time.monotonic()
        startup = 0 if program.answered else self._options.startup_timeout or 0
        try:
            data = await program.reply(self._options.timeout + startup)
        except BaseException:
            program.process.kill()
            raise
        seconds = time.monotonic() - started
        if keep:
            self._idle.append(program)
            program.rested.set_result(None)
        else:
            await program.process.stop(grace=_EXIT_SECONDS)
        return data, seconds
