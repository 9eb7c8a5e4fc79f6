"""Forwards a port of the container to the runner, because `localhost` in the container is the container.

Unlike a rewritten URL, forwarding leaves the Host header, the certificate's name and the judge's fingerprint alone.
"""

import ipaddress
import selectors
import socket
import socketserver
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from gate.errors import RagateError

Address = tuple[str, int]

_POLL_SECONDS = 0.1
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
def forwarded(local: Address, gateway: str | None, wait_seconds: float) -> Iterator[None]:
    """Waits until something listens at `local` or on the runner's same port, and makes `local` lead there."""
    candidates = [local, (gateway, local[1])] if gateway else [local]
    found = _wait_for_listener(candidates, wait_seconds)
    if found is None:
        tried = f"nor on the runner ({gateway})" if gateway else "and it has no route to the runner"
        raise RagateError(f"nothing listens on port {local[1]} in the action's container, {tried}", fix=_FIX)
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
