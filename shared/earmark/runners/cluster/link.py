"""A connection to NATS that threads can call, and whose failures are outages."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import nats.errors
from anyio.from_thread import BlockingPortal, start_blocking_portal
from nats.aio.client import Client
from nats.js.errors import APIError

from earmark.errors import OutageError
from earmark.runners.cluster.settings import ClusterSettings

log = logging.getLogger(__name__)

T = TypeVar("T")

_CONNECT_S = 4
_ANSWER_S = 5


async def _note(error: Exception) -> None:
    log.debug("NATS: %r", error)


RECONNECTING: dict[str, Any] = {
    "max_reconnect_attempts": -1,
    "reconnect_time_wait": 1,
    "ping_interval": 10,
    "error_cb": _note,
}


class Link:
    def __init__(self, portal: BlockingPortal, settings: ClusterSettings) -> None:
        self._portal, self._settings = portal, settings
        self.client = Client()
        self.jetstream = self.client.jetstream(timeout=_ANSWER_S)

    def call(self, request: Callable[[], Awaitable[T]]) -> T:
        async def ask() -> T:
            return await request()

        try:
            return self._portal.call(ask)
        except (TimeoutError, nats.errors.Error) as error:
            address = urlsplit(self._settings.nats_servers[0]).netloc.rpartition("@")[2]
            if isinstance(error, APIError) and error.description:
                raise OutageError(f"the NATS broker at {address} says: {error.description}") from error
            raise OutageError(
                f"the NATS broker at {address} does not answer, refuses the credentials or lacks JetStream. "
                "Start it with `make up`, or check EARMARK_NATS_URL and EARMARK_CA_FILE."
            ) from error


@contextmanager
def linked(settings: ClusterSettings) -> Iterator[Link]:
    """Once connected, it reconnects for ever."""
    with start_blocking_portal() as portal:
        link = Link(portal, settings)
        connecting = link.client.connect(settings.nats_servers, tls=settings.nats_tls, **RECONNECTING)
        link.call(lambda: asyncio.wait_for(connecting, _CONNECT_S))
        try:
            yield link
        finally:
            portal.call(link.client.close)
