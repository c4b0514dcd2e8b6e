"""Taking in what arrives in a folder or bucket. Polling works on network shares and any S3 store."""

import logging
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from earmark.errors import OutageError
from earmark.inputs import Input

log = logging.getLogger(__name__)

_RESTING_SHARE = 5  # A large tree is listed for no more than a sixth of the time.


def arrivals(find: Callable[[], Iterable[Input]], settle_s: float) -> Iterator[list[Input]]:
    """For ever, each batch of inputs that are new or changed, once they have stopped changing."""
    seen: dict[Path, Hashable] = {}
    taken: dict[Path, Hashable] = {}
    while True:
        start = time.monotonic()
        try:
            found = {item: mark for item in find() if (mark := _mark(item))}
        except OutageError as error:
            log.warning("%s", error)
            time.sleep(settle_s)
            continue
        listed = time.monotonic()
        # An object appears whole. A file may still be being written.
        settled = [it for it, mark in found.items() if it.stored or seen.get(it.path) == mark]
        new = [item for item in settled if taken.get(item.path) != found[item]]
        seen = {item.path: mark for item, mark in found.items()}
        taken = {path: mark for path, mark in taken.items() if path in seen} | {
            it.path: found[it] for it in new
        }
        if new:
            yield new
        time.sleep(max(0, listed + max(settle_s, _RESTING_SHARE * (listed - start)) - time.monotonic()))


def _mark(item: Input) -> Hashable:
    if item.stored:
        return item.stored[1]
    with suppress(OSError):
        if item.path.is_file():
            facts = item.path.stat()
            return facts.st_size, facts.st_mtime_ns
    return None
