"""The user's Python code, which runs in a worker under their own interpreter: the app, and their evaluators."""

import asyncio
import itertools
import json
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from gate.answers.replies import ReplyError, ReplyReader, work_before_failure
from gate.answers.shapes import ANSWER_KEYS, CITATIONS, CONTEXT_KEYS, ID_KEYS, OBJECT, REFUSED, STREAM, TEXT_KEYS
from gate.errors import CaseError, FilePlace, RagateError
from gate.metrics.asking import history_of
from gate.metrics.requests import TIMED, CustomFinding, FunctionRequest
from gate.reading import well_formed
from gate.records.cases import Answer, Case
from gate.targets.options import TargetOptions, fields_in, fill
from gate.targets.process import Launch, Process
from gate.targets.target import (
    MAX_REPLY_BYTES,
    TOO_LARGE,
    USUAL_CONCURRENCY,
    CallLimiter,
    LiveTarget,
    LogLine,
    StallError,
    app_inputs,
    failed_answer,
    is_carried_by,
    not_followed,
    template_fields,
    too_slow,
    wait_for_first,
)
from gate.targets.worker.protocol import MARK, Conversation, Names

WorkerMessage = dict[str, Any]

_SCRIPT = Path(__file__).with_name("worker") / "__main__.py"
_IMPORT_SECONDS = 600
_FLUSH_SECONDS = 15
_EXIT_SECONDS = 1
_IMPORT_FIX = "check that the module can be imported with `target.interpreter`, which must be Python 3.9 or later"

NAMES = Names(
    stream=STREAM,
    opaque=OBJECT,
    content=(*ANSWER_KEYS, *CONTEXT_KEYS, *TEXT_KEYS, "messages"),
    details=(*ID_KEYS, "metadata", "meta", CITATIONS, REFUSED, "tool_calls", "usage"),
)


class _RetryAloneError(Exception):
    """The call failed while others were running, so it may not be at fault, and is tried again alone."""


class _WorkerProcess:
    """One worker process, and the requests that it has yet to answer."""

    def __init__(self, launch: Launch) -> None:
        self.process = Process(launch, self._receive)
        self.process.ended.add_done_callback(lambda _: self._abort(self.process.why_no_answer))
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


class _Supervisor:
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
            error = RagateError(problem, place=self._place, key=self._key, fix=fix)
            raise error.quoting(self._worker.process.last_error) from None
        if "error" in reply:
            self._worker.alive = False
            problem = self._launch.redact(reply["error"])
            place, key = (FilePlace.of(*reply["place"]), None) if reply["place"] else (self._place, self._key)
            error = RagateError(problem, place=place, key=key, fix=reply["fix"])
            raise error.quoting(self._launch.redact(reply["quote"]))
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


class PythonTarget(LiveTarget):
    """Asks a function, a chain, a graph or an engine, which a worker has imported."""

    def __init__(self, options: TargetOptions, env: Mapping[str, str], launch: Launch, reader: ReplyReader) -> None:
        self._options = options
        self._env = env
        self._reader = reader
        configured = [key for key in ("config", "context") if getattr(options, key) is not None]
        load = {"app": options.python, "configured": configured, "names": NAMES._asdict()}
        self._supervisor = _Supervisor(load, options, launch, key="target.python", names=str(options.python))

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._supervisor.running() as app:
            self.parameters = app["parameters"]
            stated = self._options.concurrency
            self._supervisor.concurrency = stated or (USUAL_CONCURRENCY if app["may_overlap"] else 1)
            if app["one_at_a_time"]:
                self._supervisor.go_one_by_one(app["one_at_a_time"])
            self.concurrency = self._supervisor.concurrency
            self.may_allow_more = not (stated or app["may_overlap"] or app["one_at_a_time"])
            yield

    async def answer(self, case: Case, conversation: Conversation) -> Answer:
        try:
            reply = await self._supervisor.call(call_arguments(case, conversation, self._options, self._env))
            if "error" in reply:
                raise ReplyError(reply["error"], work_before_failure(reply.get("observed", {})))
            result = reply["value"]
            if problem := result.get("not_followed"):
                raise not_followed(case, problem, key="target.python", fix=result["fix"])
            answer = self._reader.read(result["returned"], case.relevant_ids, observed=result["observed"], case=case)
            return answer.replace(latency=reply["seconds"])
        except CaseError as error:
            return failed_answer(error)


def call_arguments(
    case: Case, conversation: Conversation, options: TargetOptions, env: Mapping[str, str]
) -> dict[str, Any]:
    """Returns what the worker needs for one call. `carried` says that the spec's own templates pass the turns on."""
    fields, given = template_fields(case, conversation), options.input
    is_key = isinstance(given, str) and not fields_in(given)
    templates = [given, options.config, options.context]
    return {
        "inputs": app_inputs(case, conversation),
        "input": app_inputs(case, conversation, str(given)) if is_key else fill(given, fields, env),
        "config": fill(options.config, fields, env),
        "context": fill(options.context, fields, env),
        "conversation": conversation,
        "carried": bool(conversation.history) and is_carried_by(templates, conversation, case),
    }


class Evaluators:
    """Scores answers with the user's functions, which run in a worker process."""

    def __init__(self, supervisor: _Supervisor, fingerprints: dict[str, str]) -> None:
        self._supervisor = supervisor
        self.fingerprints = fingerprints
        """For each function, a hash of its source file and of the project's modules that it imports."""

    async def evaluate(self, request: FunctionRequest) -> CustomFinding:
        """Calls one function on one answer. Raises `CaseError` if it raises, hangs, or returns no score."""
        case, answer = request.case, request.answer
        contexts = answer.contexts or ()
        documents = [{"id": c.id, "page_content": c.text, "text": c.text, "metadata": c.metadata} for c in contexts]
        first = next(iter(case.reference), None)
        reference = {"answer": first, "reference": first, "answers": case.reference} if case.reference else {}
        arguments = {
            "function": request.function,
            "inputs": case.replace(history=history_of(case, answer)).app_inputs(),
            "latency": answer.latency if self.fingerprints[request.function].endswith(TIMED) else None,
            "outputs": {
                "output": answer.text,  # LangSmith's name for a bare return value
                **answer.outputs,
                "answer": answer.text,
                "documents": documents,
                "contexts": [context.text for context in contexts],
            },
            "reference_outputs": {**reference, **case.reference_outputs},
            "metadata": case.metadata,
        }
        reply = await self._supervisor.call(arguments)
        if "error" in reply:
            raise CaseError(reply["error"])
        result = reply["value"]
        return CustomFinding(
            value=result["value"], reason=well_formed(result["reason"]), took_metadata=result["took_metadata"]
        )


@asynccontextmanager
async def open_evaluators(
    functions: Sequence[str],
    options: TargetOptions | None,
    folder: Path,
    env: Mapping[str, str],
    *,
    log: LogLine,
    remark: LogLine | None = None,
) -> AsyncIterator[Evaluators]:
    """Imports `functions` (each `module:name`) in a worker of their own. With none, no process starts."""
    shared = options.model_dump(include={"interpreter", "timeout"}) if options else {}
    own = TargetOptions.model_construct(**shared)
    launch = Launch.of(options, folder, env, log, remark)
    supervisor = _Supervisor({"evaluators": list(functions)}, own, launch, key="metrics", names=", ".join(functions))
    if not functions:
        yield Evaluators(supervisor, {})
        return
    async with supervisor.running() as described:
        # That the app's calls may overlap says nothing about its evaluators, but the opposite does.
        if all(one["is_async"] for one in described.values()) and not (options and options.concurrency == 1):
            supervisor.concurrency = USUAL_CONCURRENCY
        yield Evaluators(supervisor, {name: one["digest"] + TIMED * one["timed"] for name, one in described.items()})
