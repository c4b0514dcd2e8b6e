"""What every request works with."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Query, Request
from fastapi import Path as InPath
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, SecretStr

from earmark.config import Environment
from earmark.desk.opening import open_desk
from earmark.desk.states import JobState
from earmark.desk.verbs import Desk
from earmark.errors import NotFoundError
from earmark.scratch import own_folder
from earmark.search import open_search
from earmark.search.service import Search
from earmark.webhooks import delivering

LAST_POSITION = 2**53
PASSING_SUFFIX = ".passing"
"""Of a file in the scratch folder that is named after a recording which must not outlast this process."""


class GatewaySettings(Environment):
    token: SecretStr | None = Field(
        None, min_length=16, description="What callers must present. Required off loopback."
    )
    max_upload_gb: float = Field(100, gt=0, description="The largest upload, in gigabytes.")
    max_queue: int = Field(10_000, ge=1, description="Uploads are refused while a lane has so many jobs.")

    @property
    def max_upload_bytes(self) -> int:
        return round(self.max_upload_gb * 1e9)


@dataclass
class Gateway:
    settings: GatewaySettings
    desk: Desk
    search: Search
    scratch: Path
    is_stopping: Callable[[], bool] = lambda: False

    async def wait_for(self, name: str, request: Request, patience_s: float) -> JobState:
        """A job once it has ended, or as it stands when patience, the caller or the server gives out."""
        started = time.monotonic()
        while True:
            state = await run_in_threadpool(self.desk.latest, name)
            waited_s = time.monotonic() - started
            if (
                state.ended_at
                or waited_s >= patience_s
                or self.is_stopping()
                or await request.is_disconnected()
            ):
                return state
            await asyncio.sleep(min(0.02 + waited_s / 50, 0.5))


@contextmanager
def open_gateway(settings: GatewaySettings) -> Iterator[Gateway]:
    def delete_passing(folder: Path) -> None:
        for mark in folder.glob(f"*{PASSING_SUFFIX}"):
            with suppress(NotFoundError):
                desk.delete(mark.stem)

    with (
        open_desk(working=True) as desk,
        own_folder(desk.folder / "uploads", delete_passing) as scratch,
        delivering(desk),
        open_search(desk, following=True) as search,
    ):
        yield Gateway(settings, desk, search, scratch)


async def gateway_of(request: Request) -> Gateway:
    gateway: Gateway = request.app.state.gateway
    return gateway


Served = Annotated[Gateway, Depends(gateway_of)]
RecordingName = Annotated[str, InPath(description="The recording's id or key.")]
Position = Annotated[int, Query(ge=0, le=LAST_POSITION)]
