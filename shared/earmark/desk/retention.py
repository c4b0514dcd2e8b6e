"""Deleting recordings that have been kept long enough."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from earmark.config import read_environment
from earmark.desk.opening import DeskSettings
from earmark.desk.verbs import Desk
from earmark.errors import EarmarkError

log = logging.getLogger(__name__)

_EVERY = timedelta(hours=1)


@contextmanager
def expiring(desk: Desk) -> Iterator[None]:
    """Apply EARMARK_RETENTION_DAYS meanwhile, if it is set."""
    days, stop = read_environment(DeskSettings).retention_days, threading.Event()

    def watch(age: timedelta) -> None:
        while not stop.is_set():
            try:
                if count := sum(1 for _ in desk.expire(age)):
                    log.info("recordings expired", extra={"count": count})
            except EarmarkError as error:
                log.warning("retention will be applied later", extra={"cause": str(error)})
            stop.wait(min(_EVERY, age).total_seconds())

    if days:
        threading.Thread(target=watch, args=[timedelta(days)], name="earmark-retention", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
