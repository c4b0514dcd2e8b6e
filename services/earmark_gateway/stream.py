"""The event log as server-sent events."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event

from earmark.events import Kind
from earmark_gateway.gateway import LAST_POSITION, Position, Served

router = APIRouter(tags=["events"])

_TYPE = "text/event-stream"
_PAGE = 1000
_POLL_S = 0.25
_HEARTBEAT_S = 15  # Proxies close a silent connection.


@router.get("/events", response_class=StreamingResponse, responses={200: {"content": {_TYPE: {}}}})
async def follow_events(
    request: Request,
    gateway: Served,
    after: Position = 0,
    kind: Kind | None = None,
    follow: Annotated[bool, Query(description="If false, the stream ends with the last event.")] = True,
    last_event_id: Annotated[int | None, Header(ge=0, le=LAST_POSITION)] = None,
) -> StreamingResponse:
    """Each event's `data` is a CloudEvent, and its `id` is its position in the log.

    A new consumer replays from the start. `Last-Event-ID`, or else `after`, resumes.
    """

    async def read(position: int) -> list[tuple[int, bytes]]:
        return await run_in_threadpool(gateway.desk.events.read, position, _PAGE, kind)

    async def chunks(position: int, page: list[tuple[int, bytes]]) -> AsyncIterator[bytes]:
        beat = 0.0
        while (page or follow) and not (gateway.is_stopping() or await request.is_disconnected()):
            if page:
                position = page[-1][0]
                yield b"".join(format_sse_event(data_str=json.decode(), id=str(at)) for at, json in page)
            elif time.monotonic() > beat:
                beat = time.monotonic() + _HEARTBEAT_S
                yield KEEPALIVE_COMMENT
            else:
                await asyncio.sleep(_POLL_S)
            page = await read(position)

    start = after if last_event_id is None else last_event_id
    return StreamingResponse(chunks(start, await read(start)), 200, {"X-Accel-Buffering": "no"}, _TYPE)
