"""Reading the event log from a position on."""

import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from earmark.events import Kind

if TYPE_CHECKING:
    from earmark.desk.parts import EventLog

POLL_S = 0.25
_PAGE = 500

Page = list[tuple[int, bytes]]


def follow(
    log: "EventLog", after: int = 0, kind: Kind | None = None, stop: threading.Event | None = None
) -> Iterator[Page]:
    """The position and JSON of each event, a page at a time. While there is none, empty pages come."""
    stop = stop or threading.Event()
    while not stop.is_set():
        page = log.read(after, _PAGE, kind)
        yield page
        if page:
            after = page[-1][0]
        else:
            stop.wait(POLL_S)


def replay(log: "EventLog", after: int = 0, kind: Kind | None = None) -> Iterator[tuple[int, bytes]]:
    """The events that there are, without waiting for more."""
    for page in follow(log, after, kind):
        if not page:
            return
        yield from page
