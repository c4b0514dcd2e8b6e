"""The cluster's JetStream streams, and what is done to any of them."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import nats.errors
from nats.js import JetStreamContext
from nats.js.api import AckPolicy, ConsumerConfig, ConsumerInfo, DeliverPolicy, DiscardPolicy, RetentionPolicy
from nats.js.errors import APIError, NotFoundError

from earmark.runners.cluster.link import Link

JOBS, TASKS, EVENTS, BUCKET = "earmark-jobs", "earmark-tasks", "earmark-events", "earmark"
LEDGER, BRIEFS = f"KV_{BUCKET}", "earmark-briefs"

_WORK_QUEUE: dict[str, Any] = {
    "retention": RetentionPolicy.WORK_QUEUE,
    "max_msgs_per_subject": 1,
    "discard": DiscardPolicy.NEW,
    "discard_new_per_subject": True,
}
_REPLICAS = 3
_NOT_CLUSTERED = 10074
_ALREADY_QUEUED = "maximum messages per subject exceeded"
_ALREADY_REMOVED = (10043, 10057)
_BATCH = 256


async def prepare(jetstream: JetStreamContext) -> None:
    """Make the streams that are missing, with three replicas if the server is one of a cluster."""
    add = jetstream.add_stream

    def add_bucket(name: str, replicas: int) -> Awaitable[object]:
        """A key-value bucket, but for allowing messages to be deleted."""
        return add(
            name=f"KV_{name}", subjects=[f"$KV.{name}.>"], num_replicas=replicas, max_msgs_per_subject=1
        )

    makers: dict[str, Callable[[int], Awaitable[object]]] = {
        JOBS: lambda n: add(name=JOBS, subjects=["jobs.>"], num_replicas=n, **_WORK_QUEUE),
        TASKS: lambda n: add(name=TASKS, subjects=["tasks.>"], num_replicas=n, **_WORK_QUEUE),
        EVENTS: lambda n: add(name=EVENTS, subjects=["events.>"], num_replicas=n),
        LEDGER: partial(add_bucket, BUCKET),
        f"KV_{BRIEFS}": partial(add_bucket, BRIEFS),
    }
    for name, make in makers.items():
        with suppress(NotFoundError):
            await jetstream.stream_info(name)
            continue
        try:
            await make(_REPLICAS)
        except APIError as error:
            if error.err_code != _NOT_CLUSTERED:
                raise
            await make(1)


async def together(requests: Sequence[Callable[[], Awaitable[object]]]) -> None:
    """Send requests in order without waiting for each answer."""
    for answer in await asyncio.gather(*(request() for request in requests), return_exceptions=True):
        if isinstance(answer, BaseException):
            raise answer


@dataclass(frozen=True)
class Stream:
    link: Link
    name: str

    def queue(self, subject: str, message: bytes) -> None:
        """Add a message to a work queue, unless its subject has one."""

        async def publish() -> None:
            try:
                await self.link.jetstream.publish(subject, message, stream=self.name)
            except APIError as error:
                if error.description != _ALREADY_QUEUED:
                    raise

        self.link.call(publish)

    def subjects(self, pattern: str) -> list[str]:
        info = self.link.call(partial(self.link.jetstream.stream_info, self.name, pattern))
        return list(info.state.subjects or ())

    def remove(self, subject: str) -> None:
        """Remove the one message of a subject, if it has one."""
        if number := self._last(subject):
            self.link.call(partial(self._delete, number))

    def erase(self, subject: str) -> None:
        """Remove a subject's messages one by one, which also overwrites them on disk.

        A purge would leave their bytes, and on nats-server 2.9 it moves every consumer of the stream past
        the messages of other subjects too.
        """
        after = 0
        while self._last(subject) > after and (page := self.read(subject, after, _BATCH)):
            after = page[-1][0]
            self.link.call(partial(together, [partial(self._delete, number) for number, _ in page]))

    def _last(self, subject: str) -> int:
        async def find() -> int:
            with suppress(NotFoundError):
                return (await self.link.jetstream.get_msg(self.name, subject=subject)).seq or 0
            return 0

        return self.link.call(find)

    async def _delete(self, number: int) -> None:
        try:
            await self.link.jetstream.delete_msg(self.name, number)
        except APIError as error:
            if error.err_code not in _ALREADY_REMOVED:
                raise

    def consumer(self, name: str) -> ConsumerInfo | None:
        async def find() -> ConsumerInfo | None:
            with suppress(NotFoundError):
                found: ConsumerInfo = await self.link.jetstream.consumer_info(self.name, name)
                return found
            return None

        return self.link.call(find)

    def count(self, pattern: str) -> int:
        async def count() -> int:
            async with self._reading(pattern, 0) as (_, pending):
                return pending

        return self.link.call(count)

    def read(self, pattern: str, after: int, limit: int) -> list[tuple[int, bytes]]:
        """The sequence number and body of each of the next messages. Not for a work queue."""

        async def read() -> list[tuple[int, bytes]]:
            found: list[tuple[int, bytes]] = []
            if after and (await self.link.jetstream.stream_info(self.name)).state.last_seq <= after:
                return found
            async with self._reading(pattern, after) as (reader, pending):
                while pending and len(found) < limit:
                    try:
                        messages = await reader.fetch(min(_BATCH, pending, limit - len(found)))
                    except TimeoutError:  # What was counted may have been removed since.
                        if pending := (await reader.consumer_info()).num_pending or 0:
                            raise
                        break
                    found += [(message.metadata.sequence.stream, message.data) for message in messages]
                    pending = messages[-1].metadata.num_pending
            return found

        return self.link.call(read)

    @asynccontextmanager
    async def _reading(
        self, pattern: str, after: int
    ) -> AsyncIterator[tuple[JetStreamContext.PullSubscription, int]]:
        jetstream = self.link.jetstream
        config = ConsumerConfig(
            name=self.link.client.new_inbox().rpartition(".")[2],
            filter_subject=pattern,
            deliver_policy=DeliverPolicy.BY_START_SEQUENCE,
            opt_start_seq=after + 1,
            ack_policy=AckPolicy.NONE,
            inactive_threshold=30,
            mem_storage=True,
            num_replicas=1,
        )
        info = await jetstream.add_consumer(self.name, config)
        reader = await jetstream.pull_subscribe_bind(info.name, self.name)
        try:
            yield reader, info.num_pending or 0
        finally:
            with suppress(nats.errors.Error):
                await reader.unsubscribe()
                await jetstream.delete_consumer(self.name, info.name)
