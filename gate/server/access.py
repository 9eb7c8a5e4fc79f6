"""Who may call the server, and how it refuses: a status, the field at fault and a message, or a page for a browser."""

import base64
import ipaddress
import re
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Self

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gate.errors import RagateError
from gate.report.html import render_page
from gate.report.text import one_line

TOKEN_VARIABLE = "RAGATE_SERVE_TOKEN"

_LONGEST = 1000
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


class Refusal(BaseModel):
    detail: str = Field(description="The place, the problem and the fix.")
    field: str | None = Field(description="The field, parameter or header at fault, such as `dataset[2].contexts`.")


class RefusalError(HTTPException):
    """A refused request. A program is told the field at fault, and a person the `subject`, if any."""

    def __init__(
        self, status: int, field: str | None, problem: str, headers: Mapping[str, str] | None = None, subject: str = ""
    ) -> None:
        super().__init__(status, f"{field}: {problem}" if field else problem, headers)
        self.field, self.for_person = field, f"{subject} {problem}".lstrip()


class NoSuchRunError(RefusalError):
    def __init__(self, field: str, problem: str) -> None:
        super().__init__(404, field, problem)

    @classmethod
    def of(cls, field: str, run_id: str) -> Self:
        why = "The history drops its oldest runs, and a baseline file keeps only the scores of earlier baselines."
        return cls(field, f'There is no stored run with the id "{run_id}". {why}')


def refuse(request: Request, error: Exception) -> Response:
    """Makes the response to a refused request: a page for a browser, and JSON for a program."""
    if isinstance(error, RequestValidationError):
        error = _explain(error)
    assert isinstance(error, HTTPException)
    is_from_page = request.url.path.startswith("/ui/")
    wants_page = "text/html" in request.headers.get("accept", "") and (request.method == "GET" or is_from_page)
    for_person = error.for_person if isinstance(error, RefusalError) and (is_from_page or wants_page) else error.detail
    detail = one_line(for_person, _LONGEST)
    if wants_page:
        title = "No such run" if isinstance(error, NoSuchRunError) else HTTPStatus(error.status_code).phrase
        context = {"title": title, "detail": detail}
        return HTMLResponse(render_page("problem", context, {}, served=True), error.status_code, error.headers)
    # FastAPI's own 400 is for a body that it could not decode.
    field = error.field if isinstance(error, RefusalError) else "body" if error.status_code == 400 else None
    refusal = Refusal(detail=detail, field=field and one_line(field, _LONGEST))
    return JSONResponse(refusal.model_dump(), error.status_code, error.headers)


def _explain(error: RequestValidationError) -> RefusalError:
    """Names the first invalid field. FastAPI's own reply quotes the input, which may be huge or not valid JSON."""
    first, *others = error.errors()
    _, *keys = first["loc"]
    if first["type"] == "json_invalid":
        return RefusalError(422, "body", f"is not valid JSON at character {keys[0]} ({first['ctx']['error']})")
    if not keys:
        return RefusalError(422, "body", "must be a JSON object, sent with `Content-Type: application/json`")
    field = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys).removeprefix(".")
    problem = str(first["ctx"]["error"]) if first["type"] == "value_error" else first["msg"]
    return RefusalError(422, field, problem + f" (and {len(others):,} more)" * bool(others), subject=f"The {field}:")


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
