"""Where the app's processes run, with which programs, and which variables they get and are kept from."""

import os
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gate.errors import MissingSecretError, RagateError
from gate.secrets import Redactor
from gate.targets.options import TargetOptions
from gate.targets.target import LogLine
from gate.variables import unset

_WITHHELD_PREFIXES = ("INPUT_", "ACTIONS_")
_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "GITEA_TOKEN")
_TOKEN_INPUTS = ("INPUT_GITHUB-TOKEN", "INPUT_GITHUB_TOKEN")
_SHORTEST_TOKEN = 8
_FILE_COMMANDS = ("GITHUB_OUTPUT", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
_OF_THE_IMAGE = ("RAGATE_ROUTES",)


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
        cls, options: TargetOptions | None, folder: Path, env: Mapping[str, str], log: LogLine, remark: LogLine | None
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
        if name not in (*_TOKENS, *_FILE_COMMANDS, *_OF_THE_IMAGE)
        and not name.startswith(_WITHHELD_PREFIXES)
        and not any(token in value for token in tokens)
    }
