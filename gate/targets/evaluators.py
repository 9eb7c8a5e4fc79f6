"""Users' own Python metrics, run in the app's interpreter."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from gate.metrics.requests.conversation import history_of
from gate.metrics.requests.custom import TIMED, CustomFinding, FunctionRequest
from gate.reading import well_formed
from gate.targets.options import TargetOptions
from gate.targets.process import Launch
from gate.targets.protocol import LogLine
from gate.targets.supervision import Supervisor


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
        result, _ = await self._supervisor.call(arguments)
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
    # That the app may be called from many threads says nothing about its evaluators, but the opposite does.
    shared = options.model_dump(include={"interpreter", "timeout"}) if options else {}
    own = TargetOptions.model_construct(**shared, concurrency=1 if options and options.concurrency == 1 else None)
    launch = Launch.of(options, folder, env, log, remark)
    supervisor = Supervisor({"evaluators": list(functions)}, own, launch, key="metrics", names=", ".join(functions))
    if not functions:
        yield Evaluators(supervisor, {})
        return
    async with supervisor.running() as described:
        yield Evaluators(supervisor, {name: one["digest"] + TIMED * one["timed"] for name, one in described.items()})
