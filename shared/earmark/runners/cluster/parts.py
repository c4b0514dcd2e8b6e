"""A desk's ledger, queue and event log on JetStream. Queued messages carry names only.

    jobs.LANE.JOB               unacknowledged while the job is active, so the consumer's limit on such
                                messages bounds the active jobs, and each redelivery sweeps one job
    tasks.STAGE.LANE.JOB.SHARD  a task that is ready
    events.KEY.REVISION.KIND    a CloudEvent

A subject of the two work queues holds one message at most, so nothing is queued twice.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import product
from typing import get_args

from nats.js.errors import KeyNotFoundError, KeyWrongLastSequenceError, NotFoundError

from earmark.desk.parts import Ledger
from earmark.desk.states import JobState
from earmark.events import Event, Kind
from earmark.job import Task
from earmark.orders import Lane
from earmark.runners.cluster.link import Link
from earmark.runners.cluster.streams import BRIEFS, BUCKET, EVENTS, JOBS, TASKS, Stream, together
from earmark.timeline import Record

_SCANNED = 5000
_IN_FLIGHT = 200


class JobMessage(Record):
    job: str


class TaskMessage(Record):
    job: str
    task: Task


class BucketLedger(Ledger):
    """A key is removed by deleting its message, which leaves no marker behind."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._buckets = {
            name: link.call(partial(link.jetstream.key_value, name)) for name in (BUCKET, BRIEFS)
        }

    def get(self, key: str) -> tuple[bytes, int] | None:
        async def get() -> tuple[bytes, int] | None:
            with suppress(KeyNotFoundError):
                entry = await self._buckets[_bucket_of(key)].get(key)
                return zlib.decompress(entry.value or b""), entry.revision or 0
            return None

        return self._link.call(get)

    def swap(self, key: str, value: bytes, version: int | None) -> bool:
        async def swap() -> bool:
            with suppress(KeyWrongLastSequenceError):
                return bool(await self._buckets[_bucket_of(key)].update(key, packed, last=version or 0))
            return False

        packed = zlib.compress(value, 1)  # The state of a very long job would not fit in a message.
        return self._link.call(swap)

    def remove(self, key: str) -> None:
        stream, subject = self._place(key)
        stream.remove(subject)

    def scan(self, prefix: str) -> Iterator[bytes]:
        (stream, subject), after = self._place(f"{prefix}.>"), 0
        while True:
            page = stream.read(subject, after, _SCANNED)
            yield from (zlib.decompress(value) for _, value in page)
            if len(page) < _SCANNED:
                return
            after = page[-1][0]

    def count(self, prefix: str) -> int:
        stream, subject = self._place(f"{prefix}.>")
        return stream.count(subject)

    def _place(self, key: str) -> tuple[Stream, str]:
        return Stream(self._link, f"KV_{_bucket_of(key)}"), f"$KV.{_bucket_of(key)}.{key}"


def _bucket_of(key: str) -> str:
    """What `earmark status` lists lies apart, so that it stays quick however large the library is."""
    return BRIEFS if key.startswith(("failed.", "tally.")) else BUCKET


class StreamQueue:
    def __init__(self, link: Link) -> None:
        self._link, self._jobs, self._tasks = link, Stream(link, JOBS), Stream(link, TASKS)

    def add(self, state: JobState) -> None:
        self._jobs.queue(_subject(state), JobMessage(job=state.job.id).model_dump_json().encode())

    def add_tasks(self, state: JobState, tasks: Iterable[Task]) -> None:
        for task in tasks:
            message = TaskMessage(job=state.job.id, task=task).model_dump_json().encode()
            self._tasks.queue(f"tasks.{task.stage}.{state.lane}.{state.job.id}.{task.shard}", message)

    def remove(self, state: JobState) -> None:
        """If the acknowledgement is lost, the job's next delivery makes up for it."""
        if state.ticket:
            self._link.call(partial(self._link.client.publish, state.ticket, b"+ACK"))
        else:
            self._jobs.remove(_subject(state))

    def length(self, lane: Lane) -> int:
        if consumer := self._jobs.consumer(f"jobs-{lane}"):
            return (consumer.num_pending or 0) + (consumer.num_ack_pending or 0)
        return len(self._jobs.subjects(f"jobs.{lane}.>"))  # No worker has ever run.

    def waiting_tasks(self, stage: str, lane: Lane) -> int:
        """Those that no worker has taken."""
        consumer = self._tasks.consumer(f"tasks-{stage}-{lane}")
        return (
            (consumer.num_pending or 0) if consumer else len(self._tasks.subjects(f"tasks.{stage}.{lane}.>"))
        )

    def page(self, after: int, limit: int, lane: Lane | None = None) -> list[tuple[int, str]]:
        async def page() -> list[tuple[int, str]]:
            found: list[tuple[int, str]] = []
            with suppress(NotFoundError):
                while len(found) < limit:
                    start = (found[-1][0] if found else after) + 1
                    message = await self._link.jetstream.get_msg(
                        JOBS, start, f"jobs.{lane or '*'}.*", next=True
                    )
                    found.append(
                        (message.seq or start, JobMessage.model_validate_json(message.data or b"").job)
                    )
            return found

        return self._link.call(page)


def _subject(state: JobState) -> str:
    return f"jobs.{state.lane}.{state.job.id}"


class StreamEvents:
    def __init__(self, link: Link) -> None:
        self._link, self._stream = link, Stream(link, EVENTS)

    def append(self, key: str, revision: int, events: Sequence[Event]) -> None:
        *rest, marker = (
            partial(
                self._link.jetstream.publish,
                f"events.{key}.{revision}.{event.kind}",
                event.json,
                stream=EVENTS,
                headers={"Nats-Msg-Id": event.id, "content-type": "application/cloudevents+json"},
            )
            for event in events
        )
        for start in range(0, len(rest), _IN_FLIGHT):
            self._link.call(partial(together, rest[start : start + _IN_FLIGHT]))
        self._link.call(marker)  # It must not get ahead of an event that failed.

    def retract(self, key: str, before: int) -> None:
        for revision, kind in product(range(1, before), get_args(Kind)):
            self._stream.erase(f"events.{key}.{revision}.{kind}")

    def read(self, after: int, limit: int, kind: Kind | None = None) -> list[tuple[int, bytes]]:
        return self._stream.read(f"events.*.*.{kind}" if kind else "events.>", after, limit)
