"""The checks that every request passes before any route sees it."""

from dataclasses import dataclass

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from gate.server.access import Access
from gate.server.refusals import RefusalError, refuse

_HEADERS = {
    # Our pages narrow this with a policy of their own. Swagger's needs its inline script.
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' data: blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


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
