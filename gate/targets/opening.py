"""Makes the target that the spec's `target:` block describes."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from gate.answers.replies import ReplyReader
from gate.records.cases import Answer, Case
from gate.targets.command import CommandTarget
from gate.targets.launch import Launch, check_secrets
from gate.targets.options import TargetOptions
from gate.targets.python import PythonTarget
from gate.targets.service import Service
from gate.targets.target import LiveTarget, LogLine
from gate.targets.worker.conversation import Conversation


class RecordedTarget:
    """Gives back answers that were written down before the run."""

    def __init__(self, answers: Mapping[str, Answer]) -> None:
        self._answers = answers

    async def answer(self, case: Case, conversation: Conversation) -> Answer:
        return self._answers.get(case.id) or Answer(error="no recorded answer has this case's id or question")


@asynccontextmanager
async def open_target(
    options: TargetOptions,
    folder: Path,
    env: Mapping[str, str],
    *,
    log: LogLine,
    remark: LogLine | None = None,
    keep_outputs: bool = False,
    is_private: bool = False,
) -> AsyncIterator[LiveTarget]:
    """Starts, imports or waits for a live app, and on leaving ends every process that it started.

    `keep_outputs` keeps the contexts' metadata and the app's further outputs, for users' evaluators.
    With `is_private`, errors do not quote a service's log.
    """
    check_secrets(options, env)
    reader = ReplyReader(
        answer_path=options.answer,
        contexts_path=options.contexts,
        context_id_path=options.context_id,
        keep_outputs=keep_outputs,
    )
    launch = partial(Launch.of, options, folder, env, log, remark)
    target: LiveTarget
    if options.python:
        target = PythonTarget(options, env, launch(), reader)
    elif options.command:
        target = CommandTarget(options, launch(), reader)
    else:
        from gate.targets.http import HttpTarget  # requests takes a tenth of a second to import

        assert options.http is not None
        start = options.http.start
        service = Service(start, options.interpreter, launch(), is_private=is_private) if start else None
        target = HttpTarget(options.http, options, env, reader, service)
    async with target.running():
        yield target


def check_target(options: TargetOptions, folder: Path, env: Mapping[str, str]) -> None:
    """Raises an error if the app's folder, interpreter or program is missing. It starts nothing."""
    if options.is_run_by_ragate:
        launch = Launch.of(options, folder, env, lambda line: None, None)
        if options.command:
            launch.program(options.command[0])
        else:
            launch.python(options.interpreter)
