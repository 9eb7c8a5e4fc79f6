"""`ragate serve`: the history in a browser, and evaluation over HTTP. Importing it needs the [serve] extra."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from gate.errors import RagateError
from gate.server import api, pages, uploads
from gate.server.access import TOKEN_VARIABLE, Access, RefusalError, RequestChecks, refuse
from gate.server.site import Site
from gate.spec import Spec
from gate.version import VERSION

__all__ = ["TOKEN_VARIABLE", "Access", "create_app"]


def create_app(spec: Spec, env: Mapping[str, str], access: Access, *, max_body_mb: int) -> FastAPI:
    site = Site(spec, env, max_body_mb)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        site.queue.start()
        yield
        await run_in_threadpool(site.queue.stop)

    def unavailable(request: Request, error: Exception) -> Response:
        """Answers 503, because the fault lies with the judge, its key or the database, and not with the request."""
        return refuse(request, RefusalError(503, None, site.explain(error)))

    app = FastAPIOffline(
        title="ragate",
        version=VERSION,
        summary="Scores a RAG app's recorded answers, and keeps each run in the history.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # or Swagger sends the page's address to its makers
        lifespan=lifespan,
    )
    app.state.site = site
    for routes in (api, pages, uploads):
        app.include_router(routes.router)
    app.add_exception_handler(HTTPException, refuse)
    app.add_exception_handler(RequestValidationError, refuse)
    app.add_exception_handler(RagateError, unavailable)
    app.add_exception_handler(ClientDisconnect, lambda *_: Response(status_code=400))
    app.add_middleware(RequestChecks, access=access, max_body_mb=max_body_mb)
    return app
