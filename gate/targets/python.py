"""The user's Python code, which runs in a worker under their own interpreter: the app, and their evaluators."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from gate.answers.names import ANSWER_KEYS, CITATIONS, CONTEXT_KEYS, ID_KEYS, OBJECT, REFUSED, STREAM, TEXT_KEYS
from gate.answers.replies import ReplyError, ReplyReader, work_before_failure
from gate.errors import CaseError
from gate.metrics.requests.conversation import history_of
from gate.metrics.requests.custom import TIMED, CustomFinding, FunctionRequest
from gate.reading import well_formed
from gate.records.cases import Answer, Case
from gate.targets.launch import Launch
from gate.targets.options import TargetOptions
from gate.targets.placeholders import fill, has_fields
from gate.targets.supervision import Supervisor
from gate.targets.target import (
    USUAL_CONCURRENCY,
    LiveTarget,
    LogLine,
    app_inputs,
    failed_answer,
    is_carried_by,
    not_followed,
    template_fields,
)
from gate.targets.worker.conversation import Conversation
from gate.targets.worker.conversion import Names

NAMES = Names(
    stream=STREAM,
    opaque=OBJECT,
    content=(*ANSWER_KEYS, *CONTEXT_KEYS, *TEXT_KEYS, "messages"),
    details=(*ID_KEYS, "metadata", "meta", CITATIONS, REFUSED, "tool_calls", "usage"),
)


class PythonTarget(LiveTarget):
    def __init__(self, options: TargetOptions, env: Mapping[str, str], launch: Launch, reader: ReplyReader) -> None:
        self._options = options
        self._env = env
        self._reader = reader
        configured = [key for key in ("config", "context") if getattr(options, key) is not None]
        load = {"app": options.python, "configured": configured, "names": NAMES._asdict()}
        self._supervisor = Supervisor(load, options, launch, key="target.python", names=str(options.python))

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
    is_key = isinstance(given, str) and not has_fields(given)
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

    def __init__(self, supervisor: Supervisor, fingerprints: dict[str, str]) -> None:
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
    supervisor = Supervisor({"evaluators": list(functions)}, own, launch, key="metrics", names=", ".join(functions))
    if not functions:
        yield Evaluators(supervisor, {})
        return
    async with supervisor.running() as described:
        # That the app's calls may overlap says nothing about its evaluators, but the opposite does.
        if all(one["is_async"] for one in described.values()) and not (options and options.concurrency == 1):
            supervisor.concurrency = USUAL_CONCURRENCY
        yield Evaluators(supervisor, {name: one["digest"] + TIMED * one["timed"] for name, one in described.items()})
