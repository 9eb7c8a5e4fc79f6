"""Makes the target that the spec's `target:` block describes."""

import re
import subprocess
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from gate.answers.replies import ReplyReader
from gate.errors import RagateError
from gate.records.cases import Answer, Case
from gate.targets.command import CommandTarget
from gate.targets.options import TargetOptions
from gate.targets.process import Launch, check_secrets
from gate.targets.python import PythonTarget
from gate.targets.target import LiveTarget, LogLine
from gate.targets.worker.protocol import Conversation

_FIND_PACKAGE = "import importlib.util, sys; sys.exit(not importlib.util.find_spec(sys.argv[1]))"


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
    With `is_private`, as under access rules, no error quotes what a service printed for a question.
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
        from gate.targets.http import HttpTarget, Service  # requests takes a tenth of a second to import

        assert options.http is not None
        start = options.http.start
        service = Service(start, options.interpreter, launch(), is_private=is_private) if start else None
        target = HttpTarget(options.http, options, env, reader, service)
    async with target.running():
        yield target


def check_target(options: TargetOptions, folder: Path, env: Mapping[str, str]) -> None:
    """Raises an error if the app's folder, interpreter or program is missing. It starts nothing."""
    if options.is_run_by_ragate:
        launch = Launch.of(options, folder, env)
        if options.command:
            launch.program(options.command[0])
        else:
            launch.python(options.interpreter)


def check_python_name(name: str, key: str, options: TargetOptions | None, folder: Path, env: Mapping[str, str]) -> None:
    """Raises an error if `module:name` names no module, or one whose source lacks the name. It imports nothing."""
    launch = Launch.of(options, folder, env)
    roots = [root / inner for root in (launch.cwd, launch.folder) for inner in ("", "src")]
    module, _, attribute = name.rpartition(":")
    path = module.removesuffix(".py") if module.endswith(".py") or "/" in module else module.replace(".", "/")
    files = [file for root in roots for file in (root / f"{path}.py", root / path / "__init__.py") if file.is_file()]
    if files:
        words = re.findall(r"import \*|\w+", files[0].read_text("utf-8", "replace"))
        if {attribute.partition(".")[0], "import *", "__getattr__"}.isdisjoint(words):
            raise RagateError(f'{module} has no "{attribute}"', key=key, fix="check the name after the colon")
        return
    package = path.partition("/")[0]
    find = [launch.python(options.interpreter if options else None), "-c", _FIND_PACKAGE, package]
    is_own = any((root / package).exists() for root in roots)
    if is_own or subprocess.run(find, cwd=launch.cwd, env=launch.env, capture_output=True, check=False).returncode:
        raise RagateError(f"there is no module {module}", key=key, fix="check its name, and the target's `cwd`")
