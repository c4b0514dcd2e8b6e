"""How a request is refused. The JSON has the shape that OpenAI's clients read."""

import errno
import logging
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.routing import Match

from earmark import errors
from earmark.timeline import Record
from earmark_gateway.rendering import page

log = logging.getLogger("earmark.gateway")

_STATUS = {
    errors.UsageError: 400,
    errors.InputError: 400,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.UnavailableError: 503,
}
_MEANING = {
    400: "The request is wrong; the message says how.",
    401: "The token is missing or wrong.",
    403: "The request comes from another site's page.",
    404: "There is no such job, recording or file.",
    409: "The job or recording is not in a state that allows this.",
    413: "The upload is larger than `EARMARK_MAX_UPLOAD_GB`.",
    416: "The range lies beyond the file.",
    429: "The lane is full. Try again after `Retry-After` seconds.",
    503: "The broker, the store or a model cannot be had.",
    507: "The server has no room for the upload.",
}
_NOT_PAGES = ("/v1/", "/openapi.json", "/healthz", "/readyz")


class Cause(Record):
    message: str
    type: str
    """The name of the HTTP status, such as `not_found`."""


class Problem(Record):
    error: Cause


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """For the OpenAPI document."""
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {status: {"description": _MEANING[status], "content": content} for status in statuses}


def refuse(request: Request, error: Exception) -> Response:
    status, message = _reading(error)
    headers: Mapping[str, str] = (error.headers if isinstance(error, HTTPException) else None) or {}
    if status == 405:  # Starlette names the methods of the first route with this path only.
        headers = {"Allow": ", ".join(_methods(request))}
    if request.scope["path"].startswith(_NOT_PAGES):
        cause = Cause(message=message.encode(errors="replace").decode(), type=HTTPStatus(status).name.lower())
        return Response(Problem(error=cause).model_dump_json(), status, headers, "application/json")
    if status == 401:
        wanted = b"?".join(filter(None, [request.scope["raw_path"], request.scope["query_string"]]))
        return RedirectResponse(f"/login?{urlencode({'next': wanted})}", 303)
    response = page(request, "problem.html", status, title=HTTPStatus(status).phrase, message=message)
    response.headers.update(headers)
    return response


def _methods(request: Request) -> Iterator[str]:
    for method in ("GET", "HEAD", "POST", "DELETE"):
        if any(it.matches({**request.scope, "method": method})[0] is Match.FULL for it in request.app.routes):
            yield method


def _reading(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        named = ((".".join(map(str, it["loc"][1:] or it["loc"])), it["msg"]) for it in error.errors())
        return 400, "; ".join(f"{name}: {message}" for name, message in named)
    if isinstance(error, errors.EarmarkError):
        return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 500), str(error)
    if isinstance(error, ClientDisconnect):
        return 400, "the upload was broken off"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return 507, "the server's disk is full"
    cause = errors.cause_of(error, "the request")
    log.error("request failed", extra={"cause": cause})
    log.debug("its traceback", exc_info=error)
    return (
        (404, "the results have just been replaced or deleted")
        if isinstance(error, FileNotFoundError)
        else (500, cause)
    )
