"""The service that `target.http.start` names, which ragate runs for as long as it has cases to ask."""

import os
import shlex
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from gate.errors import RagateError
from gate.targets.launch import Launch
from gate.targets.process import Process

_KEY = "target.http.start"
_SHUTDOWN_SECONDS = 10
_LOG_LINES = 8
_LONGEST_LINE = 200
_NOT_FOUND = 127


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
        return RagateError(problem + self._end_of_log(), key=_KEY, fix=fix)

    def failed_to_start(self) -> RagateError:
        fixes = {
            0: "give a command that stays in the foreground, without `&` or a flag that detaches it",
            _NOT_FOUND: "install the program (in the action: the `requirements` input), or set `target.interpreter`",
        }
        usual = "mend that; if a package is missing, set `target.interpreter` (in the action: `requirements`)"
        problem = self.process.describe_end("before it was ready", quote=self._is_private) + self._end_of_log()
        return RagateError(problem, key=_KEY, fix=fixes.get(self.process.ended.result(), usual))

    def died(self) -> RagateError:
        problem = self.process.describe_end("during the run", quote=False) + self._end_of_log()
        return RagateError(problem, key=_KEY, fix="mend that, or lower `target.concurrency` if it ran out of memory")

    def _end_of_log(self) -> str:
        if self._is_private or not self.process.last_lines:
            return ""
        lines = list(self.process.last_lines)[-_LOG_LINES:]
        return f" (its log ends: {' | '.join(line[:_LONGEST_LINE] for line in lines)})"
