"""The error family as RFC 9457 problems or, on the routes that imitate OpenAI, in its shape."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from worldview_core import errors
from worldview_core.text import storable

_MEDIA_TYPE = "application/problem+json"
_STATUSES: dict[type[errors.WorldviewError], int] = {
    errors.InvalidInputError: 422,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.HaltError: 502,
    errors.BudgetError: 402,
    errors.UnavailableError: 503,
    errors.DiskFullError: 503,
    errors.DeadlineError: 504,
}


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[dict[str, str]] | None = Field(
        None, description="If fields of the request are wrong: each `field`, with its `message`."
    )


_EXAMPLE = Problem(title="Not Found", status=404, detail="There is no endpoint named 'support-bot'.")
RESPONSES: dict[int | str, dict[str, Any]] = {
    "default": {
        "description": "A problem, as in RFC 9457.",
        "content": {
            _MEDIA_TYPE: {
                "schema": Problem.model_json_schema(),
                "example": _EXAMPLE.model_dump(exclude_none=True),
            }
        },
    }
}


def status_of(error: errors.WorldviewError) -> int:
    return _STATUSES.get(type(error), 500)


def openai_error(status: int, message: str, code: str | None = None) -> dict[str, Any]:
    kind = (
        "rate_limit_error" if status == 429 else "invalid_request_error" if status < 500 else "server_error"
    )
    return {"error": {"message": storable(message), "type": kind, "param": None, "code": code}}


OPENAI_RESPONSES: dict[int | str, dict[str, Any]] = {
    "default": {
        "description": "An error, in OpenAI's shape.",
        "content": {"application/json": {"example": openai_error(404, _EXAMPLE.detail, "model_not_found")}},
    }
}


def problem(
    path: str,
    status: int,
    detail: str,
    headers: Mapping[str, str] | None = None,
    code: str | None = None,
    mistakes: Sequence[tuple[str, str]] = (),
) -> JSONResponse:
    if path.startswith("/openai/"):
        # The model's faults have been retried already. A client that retried them would multiply the cost.
        headers = {**(headers or {}), **({"x-should-retry": "false"} if status in {502, 504} else {})}
        return JSONResponse(openai_error(status, detail, code), 400 if status == 422 else status, headers)
    each = [{"field": storable(field), "message": storable(message)} for field, message in mistakes]
    body = Problem(
        title=HTTPStatus(status).phrase, status=status, detail=storable(detail), errors=each or None
    )
    return JSONResponse(body.model_dump(exclude_none=True), status, headers, _MEDIA_TYPE)


def _as_sent(place: Sequence[str | int], body: Any) -> list[str | int]:
    """Return a fault's place as its sender would write it, without the names of the schema's own parts."""
    source, *steps = place
    kept = []
    for step in steps:
        fields = body if isinstance(body, dict) else {}
        is_tag = step not in fields and step in (fields.get("kind"), fields.get("type"))
        if not (is_tag or (step not in fields and "[" in str(step))):
            kept.append(step)
            body = fields.get(step)
    return kept or ([] if steps else [source])


def install(app: FastAPI) -> None:
    @app.exception_handler(errors.WorldviewError)
    async def ours(request: Request, error: errors.WorldviewError) -> JSONResponse:
        code = "model_not_found" if isinstance(error, errors.NotFoundError) else None
        return problem(request.url.path, status_of(error), str(error), code=code)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        # FastAPI's own 422 echoes the request, secrets included.
        if isinstance(error.body, bytes):
            return problem(
                request.url.path,
                415,
                "Send the body as JSON, with the header Content-Type: application/json.",
            )
        faults = [{**each, "loc": _as_sent(each["loc"], error.body)} for each in error.errors()[:10]]
        return problem(request.url.path, 422, errors.explain(faults), mistakes=errors.worded(faults))

    @app.exception_handler(HTTPException)
    async def http(request: Request, error: HTTPException) -> JSONResponse:
        return problem(request.url.path, error.status_code, error.detail, error.headers)
