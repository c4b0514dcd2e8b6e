"""The application: its routes, and what happens around every request."""

import re
import time
from functools import cache
from importlib.metadata import version
from typing import Any
from urllib.parse import unquote

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earmark import tracing
from earmark.errors import EarmarkError
from earmark.records.index import key_of
from earmark_gateway import access, collection, jobs, pages, recordings, stream, transcriptions
from earmark_gateway.gateway import Gateway, Served
from earmark_gateway.problems import Problem, log, refusals, refuse

_UPLOADS = ("/v1/recordings", "/v1/audio/transcriptions")
_MOST_BODY_BYTES = 1024 * 1024  # of any other request
_ID_WITH_SLASH = re.compile(r"(/v1/jobs/|/v1/recordings/|/recordings/)([^/]*%2[fF][^/]*)(.*)")
_HEADERS = {
    "Cache-Control": "no-store",  # What is deleted or redacted must not live on in a browser's cache.
    "Content-Security-Policy": "default-src 'self'; style-src 'unsafe-inline'; img-src data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}

probes = APIRouter(tags=["health"])


@probes.get("/healthz", openapi_extra={"security": []})
async def alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@probes.get("/readyz", responses=refusals(503), openapi_extra={"security": []})
def ready(gateway: Served) -> dict[str, str]:
    """The queue and the store answer too."""
    try:
        gateway.desk.queue.length("urgent")
        gateway.desk.store.has("ready")
    except EarmarkError as error:  # Its message has addresses, and this caller has shown no token.
        raise HTTPException(503, "the queue or the store does not answer") from error
    return {"status": "ok"}


def make_app(gateway: Gateway) -> FastAPI:
    app = FastAPI(
        title="Earmark",
        version=version("earmark"),
        description="Index recordings, follow their jobs, and search and export the results.",
        docs_url=None,  # Both viewers load their scripts from another site.
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False},  # They would hold queries.
    )
    app.state.gateway = gateway
    for module in (jobs, recordings, collection, stream, transcriptions):
        app.include_router(module.router, prefix="/v1", responses=refusals(400, 401, 403, 503))
    app.include_router(probes)
    app.include_router(pages.router, include_in_schema=False)
    for kind in (HTTPException, RequestValidationError):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(_Door)
    written = app.openapi
    app.openapi = cache(lambda: _completed(written()))  # type: ignore[method-assign]
    return app


def _completed(document: dict[str, Any]) -> dict[str, Any]:
    """With the token, and with `Problem` in place of FastAPI's own refusals."""
    schemas = document["components"]["schemas"]
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas |= problem.pop("$defs") | {"Problem": problem}
    del schemas["HTTPValidationError"], schemas["ValidationError"]
    for operations in document["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return document | {"security": [{"token": []}]}


class _Door:
    """Admits a request, answers for any failure, and logs its route but nothing that the caller wrote."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._limited = app, RequestBodyLimitMiddleware(app, _MOST_BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if parts := _ID_WITH_SLASH.fullmatch(scope["raw_path"].decode("latin-1")):
            scope["path"] = parts[1] + key_of(unquote(parts[2])) + unquote(parts[3])
        request, started, status = Request(scope), time.monotonic(), 0

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            access.admit(request, request.app.state.gateway.settings.token)
            await (self._app if scope["path"] in _UPLOADS else self._limited)(scope, receive, answer)
        except Exception as error:
            refusal = refuse(request, error)
            if not status:  # Or else the answer is left unfinished, which breaks the connection.
                await refusal(scope, receive, answer)
        operation = getattr(scope.get("endpoint"), "__name__", None)
        if status >= 400 or operation not in ("alive", "ready", "activity"):
            about = {"method": request.method, "operation": operation, "status": status}
            took = {"ms": round(1000 * (time.monotonic() - started))}
            log.info("request", extra=about | took | {"trace_id": tracing.trace_id(request.headers)})
