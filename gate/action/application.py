"""Makes the user's app reachable from the action, and hands the files that it writes back to the runner's user.

Forwarding, unlike a rewritten URL, leaves the Host header, the certificate's name and the judge's identity alone.
"""

import ipaddress
import os
import selectors
import socket
import socketserver
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from gate.action.packages import install_requirements
from gate.action.step import Step
from gate.errors import CaseError, MissingSecretError, RagateError
from gate.judges import open_judge
from gate.pipeline import Job
from gate.targets import app_environment, check_secrets
from gate.targets.http import startup_seconds
from gate.targets.placeholders import fill_text

Address = tuple[str, int]

_POLL = 0.1
_CONNECT_TIMEOUT = 2
_FIX = (
    "start it in an earlier step, listening on 0.0.0.0 and not on 127.0.0.1; "
    "or use the composite action, which runs on the runner itself"
)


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
def forwarded(local: Address, gateway: str | None, patience: float) -> Iterator[None]:
    """Waits until something listens at `local` or on the runner's same port, and makes `local` lead there."""
    candidates = [local, (gateway, local[1])] if gateway else [local]
    found = _first_to_listen(candidates, patience)
    if found is None:
        tried = f"nor on the runner ({gateway})" if gateway else "and it has no route to the runner"
        raise RagateError(f"nothing listens on port {local[1]} in the action's container, {tried}", fix=_FIX)
    if found == local:
        yield
        return
    with _Forwarder(local, found) as forwarder:
        threading.Thread(target=forwarder.serve_forever, args=(_POLL,), daemon=True).start()
        try:
            yield
        finally:
            forwarder.shutdown()


def _first_to_listen(addresses: list[Address], patience: float) -> Address | None:
    deadline = time.monotonic() + patience
    while True:
        for address in addresses:
            with suppress(OSError), socket.create_connection(address, _CONNECT_TIMEOUT):
                return address
        if time.monotonic() >= deadline:
            return None
        time.sleep(_POLL)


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
            _pump(self.request, remote)


def _pump(one: socket.socket, other: socket.socket) -> None:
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


_ROUTES = "RAGATE_ROUTES"
"""The container's routing table. Only the image sets it: on the runner itself, localhost needs no help."""


@contextmanager
def prepared(step: Step, job: Job) -> Iterator[Job]:
    """Installs the app's packages and brings the runner's ports in reach, and yields the job that uses them."""
    _check_secrets(job)  # first, so that a fork is skipped at once and not after an install
    with ExitStack() as stack:
        if step.inputs.requirements:
            # On the mount that holds uv's cache, so that packages are linked from it and not copied.
            folder = tempfile.TemporaryDirectory(prefix="ragate-", dir=_runner_temp(step))
            scratch = Path(stack.enter_context(folder))
            path = step.workspace / step.inputs.requirements
            job = _within(job, install_requirements(path, scratch, app_environment(step.env), step.log.text))
        if routes := step.env.get(_ROUTES):
            _forward_ports(step, job, default_gateway(Path(routes)), stack)
        yield job


def _runner_temp(step: Step) -> str | None:
    """Returns the runner's temporary folder, which an older runner does not mount."""
    folder = step.env.get("RUNNER_TEMP", "")
    return folder if folder and Path(folder).is_dir() else None


def _check_secrets(job: Job) -> None:
    if job.spec.target:
        check_secrets(job.spec.target, job.env)
    try:
        open_judge(job.spec.judge, job.env, allow_fallback=job.allow_fallback)  # it connects only when it is asked
    except MissingSecretError as error:
        fix = "pass it under the step's `env:`; `fallback: local` serves only forks and Dependabot"
        raise MissingSecretError(error.problem, fix=fix) from error


def _within(job: Job, environment: Path) -> Job:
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
        patience = startup_seconds(spec.target)
        for address in _local_addresses(job, spec.target.http.url, spec.target.http.ready):
            stack.enter_context(forwarded(address, gateway, patience))
    for address in _local_addresses(job, spec.judge.address(job.env)):
        try:
            stack.enter_context(forwarded(address, gateway, patience=0))
        except RagateError as error:  # the baseline may hold every finding, and then no judge is needed
            step.log.annotate("warning", f"The judge is out of reach: {error}.")


def _local_addresses(job: Job, *urls: str | None) -> Iterator[Address]:
    for url in filter(None, urls):
        # A case's fields can only stand after the host and the port.
        with suppress(MissingSecretError, CaseError):
            if address := local_address(fill_text(url.partition("{{")[0], {"question": ""}, job.env)):
                yield address


_CLOCK_SLACK = 1  # a file's times come from a coarser clock than ours


@contextmanager
def handing_back(folders: Sequence[Path]) -> Iterator[None]:
    """Gives all that root creates during the block to the owner of its folder, however the block ends."""
    started = time.time() - _CLOCK_SLACK
    try:
        yield
    finally:
        if os.geteuid() == 0:
            for folder in folders:
                with suppress(OSError):
                    _hand_back(folder, started)


def _hand_back(folder: Path, since: float) -> None:
    owner = folder.stat()
    if owner.st_uid == 0:
        return
    for _, folders, files, parent in os.fwalk(folder):
        for name in (*folders, *files):
            with suppress(OSError):
                entry = os.stat(name, dir_fd=parent, follow_symlinks=False)
                if entry.st_uid == 0 and entry.st_ctime >= since:
                    os.chown(name, owner.st_uid, owner.st_gid, dir_fd=parent, follow_symlinks=False)
