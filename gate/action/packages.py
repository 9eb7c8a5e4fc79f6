"""Installs the app's packages with uv, into an environment of their own."""

import os
import re
import shutil
import signal
import subprocess
import sys
import sysconfig
import tomllib
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gate.errors import RagateError
from gate.signals import signals_deferred

_PLACE = "input requirements"
_FIX_NO_FILE = "name a requirements file, a pyproject.toml or a Pipfile, by its path in the repository"
_ERROR_LINES = 8
_REQUIRED_VERSION = re.compile(r"Required uv version `([^`]+)`")
_FIX_INDEXES = (
    "uv takes a package only from the first index that has it, unlike pip; "
    "if you trust every index, set `UV_INDEX_STRATEGY: unsafe-best-match` under the step's `env:`"
)
_FIX_INSTALL = "mend it, or install the packages in an earlier step and use the composite action"

# uv reads only its own lock file. Each other one is turned into a requirements file by the tool that wrote it.
_POETRY = ("--with", "poetry-plugin-export>=1.9,<2", "poetry>=2,<3", "export", "--without-hashes")
_PDM = ("pdm[locked]>=2.26,<3", "export", "--prod", "--without-hashes")
_PIPENV = ("pipenv>=2024", "requirements")
_EXPORTS = {"poetry.lock": _POETRY, "pdm.lock": _PDM}


def install_requirements(path: Path, scratch: Path, env: Mapping[str, str], log: Callable[[str], None]) -> Path:
    """Installs what `path` lists into a new environment in `scratch`, and returns that. No lock file is changed."""
    if path.is_dir():
        path /= "pyproject.toml"
    if not path.is_file():
        raise RagateError(f"there is no file {path}", place=_PLACE, fix=_FIX_NO_FILE)
    environment = scratch / "environment"
    settings = {"VIRTUAL_ENV": str(environment), "UV_PROJECT_ENVIRONMENT": str(environment), "NO_COLOR": "1"}
    # UV_SYSTEM_PYTHON, which many workflows set, would put the app's packages among ragate's own.
    bundled = _Uv(_find_uv(env), path, {**env, **settings, "UV_SYSTEM_PYTHON": "0"}, log, scratch / "exported.txt")
    uv = _create_environment(bundled, scratch)
    if path.name in ("pyproject.toml", "uv.lock", *_EXPORTS):
        _install_project(uv, bundled)
    elif path.name in ("Pipfile", "Pipfile.lock"):
        uv.install_exported(_PIPENV)
    else:
        uv.install("--requirements", str(path))
    return environment


def _create_environment(bundled: "_Uv", scratch: Path) -> "_Uv":
    """Creates the environment, and returns the uv that the project allows: ours, or one of its `required-version`."""
    create = ("venv", "--quiet", bundled.env["VIRTUAL_ENV"])
    try:
        bundled.run(*create)
    except _UvError as error:
        # Only uv knows which of the project's and the user's files sets it.
        if not (required := _REQUIRED_VERSION.search(error.output)):
            raise
        target = ("--python", sys.executable, "--target", str(scratch / "uv"))
        bundled.run("pip", "install", "--no-config", *target, f"uv{required[1]}")
        required_uv = replace(bundled, program=str(scratch / "uv/bin/uv"))
        required_uv.run(*create)
        return required_uv
    return bundled


def _install_project(uv: "_Uv", bundled: "_Uv") -> None:
    export = next((tool for lock, tool in _EXPORTS.items() if (uv.folder / lock).exists()), None)
    # Poetry's older files have no [project] table, without which uv cannot look for a workspace.
    # The project's own uv may be too old to have this command.
    root = uv.folder if export else Path(bundled.read_output("workspace", "dir", "--no-config").strip())
    if (root / "uv.lock").exists():
        # Not --frozen: a change of versions that skipped the lock file would be evaluated with the old ones.
        uv.run("sync", "--locked", "--no-dev")
        return
    if export:
        uv.install_exported(export)
    elif (uv.folder / "pylock.toml").exists():
        uv.install("--requirements", "pylock.toml")
    else:
        uv.install("--requirements", "pyproject.toml")
    if _is_package(uv.folder / "pyproject.toml"):
        uv.install("--no-deps", "--editable", ".")


def _is_package(pyproject: Path) -> bool:
    """Tells whether the project itself is to be installed. As in uv, one with no build system is not."""
    content = tomllib.loads(pyproject.read_text("utf-8-sig"))
    switches = (("uv", "package"), ("poetry", "package-mode"), ("pdm", "distribution"))
    tools = content.get("tool", {})
    return "build-system" in content and all(tools.get(tool, {}).get(switch, True) for tool, switch in switches)


class _UvError(RagateError):
    """uv failed, and `output` is the end of its output."""

    def __init__(self, output: str, requirements: Path) -> None:
        fix = _FIX_INDEXES if "--index-strategy" in output else _FIX_INSTALL
        super().__init__(f"could not be installed ({output})", place=str(requirements), fix=fix)
        self.output = output


@dataclass(frozen=True)
class _Uv:
    """Runs uv for one requirements file, and shows its progress in the log."""

    program: str
    requirements: Path
    env: Mapping[str, str] = field(repr=False)
    log: Callable[[str], None]
    exported: Path

    @property
    def folder(self) -> Path:
        """The project's folder, which is what `-e .` means in the file."""
        folder = self.requirements.parent
        return folder.parent if folder.name == "requirements" else folder

    def install(self, *arguments: str) -> None:
        self.run("pip", "install", "--python", self.env["VIRTUAL_ENV"], *arguments)

    def install_exported(self, tool: tuple[str, ...]) -> None:
        self.exported.write_text(self.read_output("tool", "run", "--quiet", *tool), "utf-8")
        self.install("--requirements", str(self.exported))

    def read_output(self, *arguments: str) -> str:
        answer = self.exported.with_name("answer.txt")
        with answer.open("wb") as file:
            self.run(*arguments, stdout=file.fileno())
        return answer.read_text("utf-8")

    def run(self, *arguments: str, stdout: int = subprocess.DEVNULL) -> None:
        last: deque[str] = deque(maxlen=_ERROR_LINES)
        with ExitStack() as stack:
            with signals_deferred():
                process = stack.enter_context(self._start(arguments, stdout))
                stack.callback(_kill_group, process)
            assert process.stderr is not None
            for line in process.stderr:
                last.append(line.decode("utf-8", "replace").rstrip())
                self.log(last[-1])
            process.wait()
        if process.returncode:
            raise _UvError(" ".join(" ".join(last).split()), self.requirements)

    def _start(self, arguments: tuple[str, ...], stdout: int) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [self.program, *arguments],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    """Ends uv and the builds that it started, which would outlive a cancelled job."""
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)


def _find_uv(env: Mapping[str, str]) -> str:
    uv = shutil.which("uv", path=os.pathsep.join([sysconfig.get_path("scripts"), env.get("PATH", "")]))
    if uv is None:
        raise RagateError("uv is not installed", place=_PLACE, fix="install it beside ragate with `pip install uv`")
    return uv
