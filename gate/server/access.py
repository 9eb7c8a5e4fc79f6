"""Who may call the server: the token, and the checks that every request passes before a route sees it."""

import base64
import ipaddress
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gate.errors import RagateError
from gate.server.refusals import RefusalError, refuse

TOKEN_VARIABLE = "RAGATE_SERVE_TOKEN"

_TOKEN = re.compile(r"[!-~]{16,}")
_HOST = re.compile(r"(?:\[(?P<v6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d+)?")
_MAKE_ONE = 'python -c "import secrets; print(secrets.token_urlsafe())" makes one'
_HEADERS = {
    # Our pages narrow this with a policy of their own. Swagger's needs its inline script.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' data: blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    """The token and the host names that a request must have."""

    token: str | None = field(default=None, repr=False)
    names: frozenset[str] = frozenset()
    """Host names to answer to, besides the loopback ones."""

    @classmethod
    def for_host(cls, host: str, names: Sequence[str], token: str | None) -> Self:
        """Makes the rules for a server that binds to `host` and is also known by `names`.

        A server that other machines can reach must have a token.
        """
        token = (token or "").strip() or None
        known = [_host_name(name) or name.lower() for name in (host, *names)]
        if token is None and (exposed := [name for name in known if not _is_loopback(name)]):
            raise RagateError(
                f'"{exposed[0]}" is not a loopback address, so the server needs a token',
                fix=f"set {TOKEN_VARIABLE} ({_MAKE_ONE})",
            )
        if token and not _TOKEN.fullmatch(token):
            problem = "must be 16 or more ASCII characters with no spaces"
            raise RagateError(problem, place=TOKEN_VARIABLE, fix=_MAKE_ONE)
        return cls(token, frozenset(known))

    def check(self, headers: Mapping[str, str]) -> None:
        """Raises `RefusalError` for a request that may not go on."""
        host = headers.get("host", "").lower()
        if not self._answers_to(_host_name(host)):
            raise RefusalError(
                400, "Host", "is not a name of this server; start it with --allow-host NAME", subject="That"
            )
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            raise RefusalError(
                403, "Origin", "is another site, whose pages may not call this server", subject="The caller"
            )
        if self.token and not secrets.compare_digest(_offered(headers.get("authorization", "")), self.token.encode()):
            # The challenge makes a browser ask for the token as a password.
            challenge = {"WWW-Authenticate": 'Basic realm="ragate"'}
            raise RefusalError(
                401, "Authorization", "lacks the server's token; send `Bearer TOKEN`", challenge, "The request"
            )

    def _answers_to(self, name: str | None) -> bool:
        """Tells whether a request's host is this server's.

        Another site can point a name of its own at this machine, so names must be listed. It cannot make an address its
        own, so any address will do once there is a token.
        """
        if name is None:
            return False
        return _is_loopback(name) or name in self.names or (self.token is not None and _address(name) is not None)


def _host_name(host: str) -> str | None:
    match = _HOST.fullmatch(host.lower())
    return (match["v6"] or match["name"]) if match else None


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name == "localhost"


def _offered(authorization: str) -> bytes:
    """Reads the token from a `Bearer` header, or the password from a `Basic` one."""
    scheme, _, credentials = authorization.partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip().encode()
    try:
        return base64.b64decode(credentials).partition(b":")[2] if scheme.lower() == "basic" else b""
    except ValueError:
        return b""


@dataclass(frozen=True)
class RequestChecks:
    """Checks a request's host, origin, token and size, and adds the security headers to its response."""

    app: ASGIApp
    access: Access
    max_body_mb: int

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request, received = Request(scope), 0

        async def counting_receive() -> Message:
            """Counts the body as it comes, because a chunked one declares no length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            self._check_size(received)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        try:
            self.access.check(request.headers)
            self._check_size(int(request.headers.get("content-length", 0)))
        except RefusalError as error:
            await refuse(request, error)(scope, receive, send_with_headers)
        else:
            await self.app(scope, counting_receive, send_with_headers)

    def _check_size(self, size: int) -> None:
        if size > self.max_body_mb * 1_000_000:
            fix = "split the dataset, or start the server with a larger --max-body-mb"
            raise RefusalError(413, "body", f"is over the limit of {self.max_body_mb} MB; {fix}", subject="The file")
