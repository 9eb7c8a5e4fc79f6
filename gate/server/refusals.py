"""How the server says no: a status, the field at fault, and a message. A person's browser gets a page."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from gate.report.html import render_page
from gate.report.text import one_line

_LONGEST = 1000


class Refusal(BaseModel):
    detail: str = Field(description="The place, the problem and the fix.")
    field: str | None = Field(description="The field, parameter or header at fault, such as `dataset[2].contexts`.")


class RefusalError(HTTPException):
    """A refused request. A program is told the field at fault, and a person the `subject`, if any."""

    title: str | None = None
    """A heading for the page."""

    def __init__(
        self, status: int, field: str | None, problem: str, headers: Mapping[str, str] | None = None, subject: str = ""
    ) -> None:
        super().__init__(status, f"{field}: {problem}" if field else problem, headers)
        self.field, self.for_person = field, f"{subject} {problem}".lstrip()


class NoSuchRunError(RefusalError):
    title = "No such run"

    def __init__(self, field: str, problem: str) -> None:
        super().__init__(404, field, problem)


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
        title = error.title if isinstance(error, RefusalError) else None
        context = {"title": title or HTTPStatus(error.status_code).phrase, "detail": detail}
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
