"""Makes the user's app runnable from the action: installs its packages, and forwards the ports that it needs."""

import ipaddress
import os
import re
import selectors
import shutil
import signal
import socket
import socketserver
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
import tomllib
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import urlsplit

from gate.action.step import Step
from gate.errors import CaseError, MissingSecretError, RagateError
from gate.judges import open_judge
from gate.pipeline import Job
from gate.signals import signals_deferred
from gate.targets import app_environment, check_secrets
from gate.targets.http import startup_seconds
from gate.targets.options import fill_text

Address = tuple[str, int]

_ROUTES_VARIABLE = "RAGATE_ROUTES"
"""Names the container's routing table. Only the image sets it, since nothing is forwarded on the runner itself."""
_CLOCK_SLACK = 1  # a file's times come from a coarser clock than ours

_REQUIREMENTS = "input requirements"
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

_POLL_SECONDS = 0.1
_CONNECT_TIMEOUT = 2
_FIX_PORT = (
    "start it in an earlier step, listening on 0.0.0.0 and not on 127.0.0.1; "
    "or use the composite action, which runs on the runner itself"
)


@contextmanager
def prepare_app(step: Step, job: Job) -> Iterator[Job]:
    """Installs the app's packages, forwards the ports that it needs, and yields the job that uses them."""
    _check_secrets(job)  # first, so that a fork is skipped at once and not after an install
    with ExitStack() as stack:
        if step.inputs.requirements:
            # On the mount that holds uv's cache, so that packages are linked from it and not copied.
            mount = step.env.get("RUNNER_TEMP", "")  # an older runner does not mount it
            parent = mount if mount and Path(mount).is_dir() else None
            scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ragate-", dir=parent)))
            path = step.workspace / step.inputs.requirements
            job = _with_environment(job, install_requirements(path, scratch, app_environment(step.env), step.log.text))
        if routes := step.env.get(_ROUTES_VARIABLE):
            _forward_ports(step, job, default_gateway(Path(routes)), stack)
        yield job


def _check_secrets(job: Job) -> None:
    if job.spec.target:
        check_secrets(job.spec.target, job.env)
    try:
        open_judge(job.spec.judge, job.env, allow_fallback=job.allow_fallback)  # it connects only when it is asked
    except MissingSecretError as error:
        fix = "pass it under the step's `env:`; `fallback: local` serves only forks and Dependabot"
        raise MissingSecretError(error.problem, fix=fix) from error


def _with_environment(job: Job, environment: Path) -> Job:
    """Activates the environment for the job. It replaces the spec's `interpreter`, which names one on a laptop."""
    scripts = environment / "bin"
    python = str(scripts / "python")
    path = os.pathsep.join([str(scripts), job.env.get("PATH", os.defpath)])
    env = {**job.env, "PATH": path, "VIRTUAL_ENV": str(environment), "RAGATE_PYTHON": python}
    target = job.spec.target and job.spec.target.replace(interpreter=python)
    return replace(job, spec=job.spec.replace(target=target), env=env)


def _forward_ports(step: Step, job: Job, gateway: str | None, stack: ExitStack) -> None:
    spec = job.spec
    if spec.target and spec.target.http and not spec.target.http.start:
        wait_seconds = startup_seconds(spec.target)
        for address in _local_addresses(job, spec.target.http.url, spec.target.http.ready):
            stack.enter_context(forwarded(address, gateway, wait_seconds))
    for address in _local_addresses(job, spec.judge.address(job.env)):
        try:
            stack.enter_context(forwarded(address, gateway, wait_seconds=0))
        except RagateError as error:  # the baseline may hold every finding, and then no judge is needed
            step.log.annotate("warning", f"The judge is out of reach: {error}.")


def _local_addresses(job: Job, *urls: str | None) -> Iterator[Address]:
    for url in filter(None, urls):
        # A case's fields can only stand after the host and the port.
        with suppress(MissingSecretError, CaseError):
            if address := local_address(fill_text(url.partition("{{")[0], {"question": ""}, job.env)):
                yield address


@contextmanager
def restoring_ownership(folders: Sequence[Path]) -> Iterator[None]:
    """Gives the files that root creates during the block to their folder's owner, however the block ends.

    Root's files would break the next checkout on a self-hosted runner.
    """
    started = time.time() - _CLOCK_SLACK
    try:
        yield
    finally:
        if os.geteuid() == 0:
            for folder in folders:
                with suppress(OSError):
                    _chown_new_files(folder, started)


def _chown_new_files(folder: Path, since: float) -> None:
    owner = folder.stat()
    if owner.st_uid == 0:
        return
    for _, folders, files, parent in os.fwalk(folder):
        for name in (*folders, *files):
            with suppress(OSError):
                entry = os.stat(name, dir_fd=parent, follow_symlinks=False)
                if entry.st_uid == 0 and entry.st_ctime >= since:
                    os.chown(name, owner.st_uid, owner.st_gid, dir_fd=parent, follow_symlinks=False)


def install_requirements(path: Path, scratch: Path, env: Mapping[str, str], log: Callable[[str], None]) -> Path:
    """Installs what `path` lists into a new environment in `scratch`, and returns that. No lock file is changed."""
    if path.is_dir():
        path /= "pyproject.toml"
    if not path.is_file():
        fix = "name a requirements file, a pyproject.toml or a Pipfile, by its path in the repository"
        raise RagateError(f"there is no file {path}", place=_REQUIREMENTS, fix=fix)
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
        try:
            uv.install("--no-deps", "--editable", ".")
        except _UvError:  # Poetry writes a build system into every project, also one that has no package
            uv.log("The project itself cannot be installed, so the app is imported from its folder.")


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
        raise RagateError(
            "uv is not installed", place=_REQUIREMENTS, fix="install it beside ragate with `pip install uv`"
        )
    return uv


def local_address(url: str) -> Address | None:
    """Returns the host and port of a URL, if it leads to this machine."""
    try:
        parts = urlsplit(url)
        host = ipaddress.ip_address("127.0.0.1" if parts.hostname in ("localhost", "0.0.0.0") else parts.hostname or "")
        port = parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        return None
    return (str(host), port) if host.is_loopback else None


def default_gateway(routes: Path) -> str | None:
    """Reads the runner's address from a table like /proc/net/route. With `services:` it is not 172.17.0.1."""
    with suppress(OSError, ValueError):
        for _, destination, gateway, *_ in map(str.split, routes.read_text().splitlines()[1:]):
            if int(destination, 16) == 0 and int(gateway, 16) != 0:
                return socket.inet_ntoa(int(gateway, 16).to_bytes(4, sys.byteorder))
    return None


@contextmanager
def forwarded(local: Address, gateway: str | None, wait_seconds: float) -> Iterator[None]:
    """Waits until something listens at `local` or on the runner's same port, and makes `local` lead there.

    In the container, `localhost` is the container. Unlike a rewritten URL, forwarding leaves the Host header, the
    certificate's name and the judge's fingerprint alone.
    """
    candidates = [local, (gateway, local[1])] if gateway else [local]
    found = _wait_for_listener(candidates, wait_seconds)
    if found is None:
        tried = f"nor on the runner ({gateway})" if gateway else "and it has no route to the runner"
        problem = f"nothing listens on port {local[1]} in the action's container, {tried}"
        raise RagateError(problem, fix=_FIX_PORT)
    if found == local:
        yield
        return
    with _Forwarder(local, found) as forwarder:
        threading.Thread(target=forwarder.serve_forever, args=(_POLL_SECONDS,), daemon=True).start()
        try:
            yield
        finally:
            forwarder.shutdown()


def _wait_for_listener(addresses: list[Address], wait_seconds: float) -> Address | None:
    deadline = time.monotonic() + wait_seconds
    while True:
        for address in addresses:
            with suppress(OSError), socket.create_connection(address, _CONNECT_TIMEOUT):
                return address
        if time.monotonic() >= deadline:
            return None
        time.sleep(_POLL_SECONDS)


class _Forwarder(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, local: Address, remote: Address) -> None:
        self.address_family = socket.AF_INET6 if ":" in local[0] else socket.AF_INET
        self.remote = remote
        super().__init__(local, _Connection)


class _Connection(socketserver.BaseRequestHandler):
    server: _Forwarder

    def handle(self) -> None:
        with suppress(OSError), socket.create_connection(self.server.remote) as remote:
            _copy_both_ways(self.request, remote)


def _copy_both_ways(one: socket.socket, other: socket.socket) -> None:
    with selectors.DefaultSelector() as selector:
        for source, sink in ((one, other), (other, one)):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # latency is a metric
            selector.register(source, selectors.EVENT_READ, (source, sink))
        while selector.get_map():
            for source, sink in (key.data for key, _ in selector.select()):
                if data := source.recv(65536):
                    sink.sendall(data)
                else:
                    selector.unregister(source)
                    sink.shutdown(socket.SHUT_WR)
