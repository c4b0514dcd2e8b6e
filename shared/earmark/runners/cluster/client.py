"""Submitting a batch to a cluster, and fetching its results."""

import logging
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from pathlib import Path

from earmark.desk.states import JobState
from earmark.desk.verbs import Desk
from earmark.errors import InputError, NotFoundError, OutageError
from earmark.inputs import Input, is_candidate
from earmark.orders import Order
from earmark.results import Outcome, outcome_of
from earmark.runners import Watcher
from earmark.stores.bucket import BucketStore

log = logging.getLogger(__name__)

_POLL_S, _LONGEST_POLL_S = 0.03, 1.0
_AT_ONCE = 8
_FOLLOWED = 64
_RETRY_S = 10


def find_objects(store: BucketStore, url: str, out: Path) -> Iterator[Input]:
    """The recordings under `s3://BUCKET/PREFIX`, whose tree is mirrored in `out`."""
    root = f"{url}/" if url.count("/") == 2 else url[: url.rindex("/") + 1]
    for address, blob in store.listing(url):
        # A key is any text, so its parts are kept from leading out of `out`.
        parts = [part for part in address.removeprefix(root).split("/") if part]
        place = Path(*(part if part.strip(".") else part.replace(".", "_") for part in parts))
        if is_candidate(place) and not address.endswith("/"):
            yield Input(Path(address.removeprefix("s3://")), out / place, place=place, stored=(address, blob))


def submit(
    desk: Desk, inputs: Sequence[Input], order: Order, *, wait: bool, watcher: Watcher
) -> list[Outcome]:
    """Queue a job for each input. With `wait`, also write each one's results when it ends."""
    order.check_ids(inputs)
    watcher.started(list(inputs))
    outcomes: dict[Input, Outcome] = {}
    pending: deque[tuple[Input, str]] = deque()

    def conclude(item: Input, outcome: Outcome) -> None:
        outcomes[item] = outcome
        watcher.ended(outcome)

    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        for item, answer in zip(inputs, pool.map(lambda it: _queue(desk, it, order), inputs), strict=True):
            if wait and answer.job:
                pending.append((item, answer.job))
            else:
                conclude(item, answer)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    while pending:
        # Jobs start in order, so only the first few can have moved.
        followed, before = list(islice(pending, _FOLLOWED)), len(pending)
        for item, job_id in followed:
            with suppress(OutageError):
                if outcome := _follow(desk, item, job_id, watcher):
                    pending.remove((item, job_id))
                    conclude(item, outcome)
        if len(pending) == before:  # Only the last jobs keep the caller waiting, so they are watched closely.
            time.sleep(min(_POLL_S * before**2, _LONGEST_POLL_S))
    return [outcomes[item] for item in inputs]


def _queue(desk: Desk, item: Input, order: Order) -> Outcome:
    """A server that goes away in the middle of a batch is waited for, as it is by the workers."""
    while True:
        try:
            return Outcome(item.path, item.folder, job=desk.submit(item, order).job.id)
        except InputError as error:
            return Outcome(item.path, item.folder, str(error))
        except OutageError as error:
            log.warning("%s waits: %s", item.path.name, error)
            time.sleep(_RETRY_S)


def _follow(desk: Desk, item: Input, job_id: str, watcher: Watcher) -> Outcome | None:
    try:
        state: JobState = desk.state(job_id)
    except NotFoundError as error:
        return Outcome(item.path, item.folder, str(error))
    if state.ended_at:
        return outcome_of(state, desk.store, item)
    if due := state.due:
        watcher.advanced(item, state.progress, due[0].stage)
    return None
