"""The app's processes: where they run, which variables they get, and how they are spoken to and ended."""

import asyncio
import contextlib
import json
import os
import re
import shutil
import signal
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Self, cast

from gate.errors import MissingSecretError, RagateError
from gate.secrets import Redactor
from gate.targets.options import TargetOptions
from gate.targets.target import MAX_REPLY_BYTES, TOO_LARGE, LogLine
from gate.variables import unset

_WITHHELD = re.compile(
    r"(?:INPUT|ACTIONS)_.*|(?:GITHUB|GH|GITEA)_TOKEN|GITHUB_(?:OUTPUT|ENV|PATH|STATE|STEP_SUMMARY)|RAGATE_ROUTES"
)
_TOKEN_INPUTS = ("INPUT_GITHUB-TOKEN", "INPUT_GITHUB_TOKEN")
_SHORTEST_TOKEN = 8
_WATCHDOG = Path(__file__).with_name("watchdog.py")
_STDIN, _STDOUT, _STDERR = range(3)
_LONGEST_LOG_LINE = 2**16
_LONGEST_BACKLOG = 2**25
_SHOWING_SECONDS = 10
_SIGNALS = {128 + number: number.name for number in signal.Signals}


@dataclass(frozen=True)
class Launch:
    """Where and how the app's processes start."""

    folder: Path
    cwd: Path
    env: Mapping[str, str]
    log: LogLine
    """Gets each line that the app prints."""
    remark: LogLine
    """Gets what ragate itself has to say about running the app."""
    redact: Callable[[str], str]

    @classmethod
    def of(
        cls,
        options: TargetOptions | None,
        folder: Path,
        env: Mapping[str, str],
        log: LogLine = lambda line: None,
        remark: LogLine | None = None,
    ) -> Self:
        if os.name != "posix":
            raise RagateError("ragate can run an app only on Linux or macOS", fix="use WSL, or an `http` target")
        folder = folder.absolute()
        cwd = folder / options.cwd if options and options.cwd else folder
        if not cwd.is_dir():
            raise RagateError(f"there is no folder {cwd}", key="target.cwd", fix="give a folder, relative to the spec")
        redact = Redactor(env, options.secret_names if options else ())
        return cls(folder, cwd, app_environment(env), log, remark or log, redact)

    def _find(self, program: str) -> str | None:
        """Finds a program on PATH, or by its path from the spec or the app's folder.

        Links are not followed, since a virtual environment's Python is one.
        """
        if os.sep not in program:
            return shutil.which(program, path=self.env.get("PATH", os.defpath))
        found = (shutil.which(start / Path(program).expanduser()) for start in (self.folder, self.cwd))
        return next((str(path) for path in found if path), None)

    def program(self, name: str) -> str:
        """Returns the path of the program of a `command` target."""
        if found := self._find(name):
            return found
        fix = "install it, or give the path of an executable file, such as ./rag.sh"
        if " " in name or "=" in name:
            fix = "give the program and each argument as items of a list, such as [env, MODE=test, node, rag.js]"
        raise RagateError(f'there is no program "{name}" that can be run', key="target.command", fix=fix)

    def python(self, interpreter: str | None) -> str:
        """Returns the path of the app's Python: the spec's `interpreter`, else RAGATE_PYTHON, else ragate's own."""
        name = interpreter or self.env.get("RAGATE_PYTHON")
        found = self._find(name) or self._find(f"{name}/bin/python") if name else sys.executable
        if found is None:
            raise RagateError(
                f'there is no program "{name}"',
                key="target.interpreter",
                fix="give the path of a Python relative to the spec, such as .venv/bin/python, or a name on PATH",
            )
        return found


def check_secrets(options: TargetOptions, env: Mapping[str, str]) -> None:
    """Raises an error if a variable that the target needs is not set, or is one that the app never gets."""
    if missing := unset(options.secret_names, env):
        verb, pronoun = ("is", "it") if len(missing) == 1 else ("are", "them")
        raise MissingSecretError(
            f"the target needs {', '.join(missing)}, which {verb} not set",
            fix=f"export {pronoun}, or in a workflow pass {pronoun} under `env:`",
        )
    passed = app_environment(env)
    if options.is_run_by_ragate and (withheld := [n for n in options.requires_env if n not in passed]):
        raise RagateError(
            f"{withheld[0]} is the workflow's token or one of the runner's own variables, which the app never gets",
            key="target.requires_env",
            fix="give the app a secret of its own, under another name",
        )


def app_environment(env: Mapping[str, str]) -> dict[str, str]:
    """Returns `env` without the workflow's token, under any name, or the runner's files. It is not a sandbox."""
    tokens = [token for name in _TOKEN_INPUTS if len(token := env.get(name, "").strip()) >= _SHORTEST_TOKEN]
    return {
        name: value
        for name, value in env.items()
        if not _WITHHELD.fullmatch(name) and not any(token in value for token in tokens)
    }


class Process(asyncio.SubprocessProtocol):
    """Runs a program under the watchdog, and hands each line of stdout to `on_line` and of stderr to the log."""

    _transport: asyncio.SubprocessTransport

    def __init__(self, launch: Launch, on_line: Callable[[str], None]) -> None:
        self._launch = launch
        self._on_line = on_line
        self._partial = {_STDOUT: bytearray(), _STDERR: bytearray()}
        self.last_lines: deque[str] = deque(maxlen=12)
        # Showing a line is slow, and on the event loop the wait would count as the app's latency.
        self._printer = ThreadPoolExecutor(1, "app-prints")
        self._received = self._shown = 0
        self._all_shown: asyncio.Future[None] | None = None
        self._is_silenced = False
        self._lifeline: int | None = None
        self._overflowed = False
        self.ended: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        """Its exit code, once all its output has been handed on."""

    async def start(self, command: Sequence[str]) -> None:
        watchdog_end, self._lifeline = os.pipe()
        try:
            await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                *(sys.executable, "-I", "-S", str(_WATCHDOG), str(watchdog_end), *command),
                cwd=self._launch.cwd,
                env=self._launch.env,
                pass_fds=[watchdog_end],
                start_new_session=True,  # Ctrl-C is ours to handle
            )
            os.write(self._lifeline, b"1")
        except BaseException as error:
            os.close(self._lifeline)
            self._lifeline = None
            if isinstance(error, OSError | ValueError):
                raise RagateError(f"{command[0]} cannot be started ({error})", key="target") from error
            raise
        finally:
            os.close(watchdog_end)

    def send(self, message: object) -> None:
        if not self._stdin.is_closing():
            self._stdin.write(json.dumps(message).encode() + b"\n")

    def close_stdin(self) -> None:
        self._stdin.close()

    def terminate(self) -> None:
        """Asks the program and its process group to end, with SIGTERM."""
        self._tell_watchdog(b"T")

    def kill(self) -> None:
        self._tell_watchdog(b"K")  # closing alone would not do, since a fork of this process may hold the pipe open
        if self._lifeline is not None:
            os.close(self._lifeline)
            self._lifeline = None

    def _tell_watchdog(self, order: bytes) -> None:
        if self._lifeline is not None:
            with contextlib.suppress(BrokenPipeError):
                os.write(self._lifeline, order)

    async def stop(self, grace: float = 0) -> None:
        """Kills the process, after `grace` seconds in which it may end by itself."""
        try:
            if grace:
                await asyncio.wait([self.ended], timeout=grace)
        finally:
            self.kill()
        try:
            await asyncio.wait([self.ended], timeout=1)
            if self._all_shown:
                await asyncio.wait([self.ended], timeout=_SHOWING_SECONDS)
        finally:
            self._is_silenced = True

    def log(self, lines: str) -> None:
        """Queues lines for the log. If the app prints faster than they can be shown, some are left out."""
        if self._all_shown is None and self._received - self._shown < _LONGEST_BACKLOG:
            self._received += len(lines)
            self._printer.submit(self._show, lines)

    def _show(self, lines: str) -> None:
        for printed in self._launch.redact(lines).split("\n"):
            line = printed.rstrip("\r")[:_LONGEST_LOG_LINE]
            if line.strip():
                self.last_lines.append(line.strip())
            if not self._is_silenced:
                self._launch.log(line)
        self._shown += len(lines)

    def describe_end(self, when: str) -> str:
        """Says how the process ended, without quoting it."""
        if self._overflowed:
            return TOO_LARGE
        code = self.ended.result()
        how = f"was killed by {_SIGNALS[code]}" if code in _SIGNALS else f"exited with code {code}"
        return f"the app {how} {when}"

    @property
    def last_error(self) -> str | None:
        """Quotes the last error that it printed. Runtimes follow an error's message with a stack and a version."""
        errors = [line for line in self.last_lines if "error" in line.lower()] or self.last_lines
        return f'it printed "{errors[-1][:300]}"' if errors and not self._overflowed else None

    @property
    def why_no_answer(self) -> str:
        """The error of a case whose process ended. Like any case's error, it is stored only with texts."""
        return self.describe_end("before it answered") + (f" ({self.last_error})" if self.last_error else "")

    @property
    def _stdin(self) -> asyncio.WriteTransport:
        return cast(asyncio.WriteTransport, self._transport.get_pipe_transport(_STDIN))

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.SubprocessTransport, transport)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        *endings, rest = data.rsplit(b"\n", 1 if fd == _STDERR else -1)  # prints are passed on in blocks
        for ending in endings:
            self._partial[fd] += ending
            self._emit_line(fd)
        self._partial[fd] += rest
        if len(self._partial[fd]) > (MAX_REPLY_BYTES if fd == _STDOUT else _LONGEST_LOG_LINE):
            self._emit_line(fd)

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if self._partial.get(fd):
            self._emit_line(fd)

    def process_exited(self) -> None:
        # A descendant that could not be killed would hold the pipes open for ever.
        asyncio.get_running_loop().call_later(0.5, self._transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self.kill()
        code = self._transport.get_returncode() or 0
        self._all_shown = asyncio.get_running_loop().run_in_executor(self._printer, lambda: None)
        self._all_shown.add_done_callback(lambda _: self.ended.set_result(code))
        self._printer.shutdown(wait=False)
        self._transport.close()

    def _emit_line(self, fd: int) -> None:
        raw, self._partial[fd] = self._partial[fd], bytearray()
        line = raw.decode("utf-8-sig", "replace").rstrip("\r")
        if fd == _STDERR:
            self.log(line)
        elif len(raw) > MAX_REPLY_BYTES:
            self._overflowed = True
            self.kill()
        elif not self._overflowed:
            self._on_line(line)
