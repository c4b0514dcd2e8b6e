"""A worker: it pulls the tasks of its stages one at a time, and acknowledges each when it is recorded."""

import asyncio
import logging
import signal
import tempfile
import time
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import get_args

import nats.errors
from faststream import AckPolicy
from faststream.nats import JStream, NatsBroker, NatsMessage, PullSub
from faststream.security import BaseSecurity
from nats.js.api import ConsumerConfig

from earmark.desk import tasks
from earmark.desk.retention import expiring
from earmark.errors import NotFoundError, OutageError
from earmark.graph import LAST
from earmark.orders import Lane
from earmark.runners.cluster import health
from earmark.runners.cluster.attempt import Attempt
from earmark.runners.cluster.child import Child
from earmark.runners.cluster.connection import ClusterDesk, cluster_desk
from earmark.runners.cluster.link import RECONNECTING
from earmark.runners.cluster.parts import JobMessage, TaskMessage
from earmark.runners.cluster.settings import ClusterSettings
from earmark.runners.cluster.streams import JOBS, TASKS
from earmark.scratch import own_folder

log = logging.getLogger(__name__)

Handler = Callable[..., Awaitable[None]]

_UNLIMITED = -1
_RETRY_S = 1
_TICK_S, _STALLED_S = 1, 60
_COURTESY_S = 0.25


class Worker:
    def __init__(self, stages: Sequence[str], settings: ClusterSettings) -> None:
        self._stages, self._settings = stages, settings
        self._stopping = asyncio.Event()
        self._ticked = time.monotonic()
        self._desk: ClusterDesk | None = None

    async def serve(self) -> None:
        """Work until SIGTERM or SIGINT. Servers that are not up yet are waited for."""
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(2 * len(self._stages) + 4))
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._stopping.set)
        checks = {"/healthz": lambda: time.monotonic() - self._ticked < _STALLED_S, "/readyz": self._is_ready}
        with health.answering(self._settings.health_address, checks):
            while not self._stopping.is_set():
                try:
                    await self._work()
                except (OutageError, nats.errors.Error, TimeoutError) as error:
                    log.warning("waiting for the servers", extra={"cause": str(error)})
                    await self._tick()

    async def _work(self) -> None:
        settings, tls = self._settings, self._settings.nats_tls
        with ExitStack() as stack:
            desk = await asyncio.to_thread(stack.enter_context, cluster_desk(settings))
            scratch = stack.enter_context(own_folder(Path(tempfile.gettempdir()) / "earmark-worker"))
            if LAST in self._stages:
                stack.enter_context(expiring(desk))
            security = BaseSecurity(tls, use_ssl=True) if tls else None
            broker = NatsBroker(settings.nats_servers, security=security, logger=None, **RECONNECTING)
            benches = {stage: _Bench(desk, settings, scratch) for stage in self._stages}
            for lane in get_args(Lane):
                self._pull(broker, desk, JOBS, f"jobs.{lane}", settings.active_jobs, _dispatcher(desk))
                for stage, bench in benches.items():
                    self._pull(broker, desk, TASKS, f"tasks.{stage}.{lane}", _UNLIMITED, bench.handler(lane))
            health.gauge_queues(desk, self._stages)
            try:
                await broker.start()
                self._desk = desk
                log.info("ready", extra={"stages": self._stages})
                while not self._stopping.is_set():
                    await self._tick()
                await asyncio.gather(*(bench.stop() for bench in benches.values()))
            finally:
                self._desk = None
                await broker.stop()

    def _pull(
        self, broker: NatsBroker, desk: ClusterDesk, stream: str, subject: str, most: int, handler: Handler
    ) -> None:
        name, patience_s = subject.replace(".", "-"), self._settings.ack_wait_s
        config = ConsumerConfig(
            name=name,
            durable_name=name,
            filter_subject=f"{subject}.>",
            ack_wait=patience_s,
            max_ack_pending=most,
        )
        # Subscribing would leave an existing consumer's settings as they are.
        desk.link.call(partial(desk.link.jetstream.add_consumer, stream, config))
        broker.subscriber(
            f"{subject}.>",
            stream=JStream(stream, declare=False),
            durable=name,
            pull_sub=PullSub(batch_size=1),
            ack_policy=AckPolicy.MANUAL,
            no_reply=True,
        )(handler)

    async def _tick(self) -> None:
        self._ticked = time.monotonic()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), _TICK_S)

    def _is_ready(self) -> bool:
        desk = self._desk
        with suppress(OutageError):
            if desk and desk.link.client.is_connected and not self._stopping.is_set():
                desk.store.prepare()
                return True
        return False


def _dispatcher(desk: ClusterDesk) -> Handler:
    def sweep(job_id: str, ticket: str) -> bool:
        """Start a job, or on a later delivery do whatever a dead worker left undone. Whether it has ended."""
        try:
            state = desk.update(
                job_id, lambda it: it if it.ticket else it.changed(ticket=ticket, started=True)
            )
            if state.over:
                state = tasks.advance(desk, state.job, lambda it: it)
        except NotFoundError:
            return True
        desk.queue.add_tasks(state, state.due)
        return state.over

    async def dispatch(body: JobMessage, message: NatsMessage) -> None:
        with suppress(OutageError, nats.errors.Error):
            if await asyncio.to_thread(sweep, body.job, message.raw_message.reply):
                await message.ack()

    return dispatch


class _Bench:
    """One stage's tasks, one at a time. The urgent lane's go first."""

    def __init__(self, desk: ClusterDesk, settings: ClusterSettings, scratch: Path) -> None:
        self._settings, self._child = settings, Child()
        self._attempt = partial(Attempt, desk, settings, self._child, scratch)
        self._turn = asyncio.Lock()
        self._current: Attempt | None = None
        self._urgent_until = 0.0
        self._stopping = False

    def handler(self, lane: Lane) -> Handler:
        async def handle(body: TaskMessage, message: NatsMessage) -> None:
            facts = message.raw_message.metadata
            attempt = self._attempt(body.job, body.task, facts.num_delivered)
            beating = asyncio.create_task(self._beat(message, attempt))
            try:
                while lane != "urgent" and time.monotonic() < self._urgent_until:
                    await asyncio.sleep(_COURTESY_S / 5)
                if lane == "urgent":
                    self._urgent_until = float("inf")
                async with self._turn:
                    if facts.num_delivered == 1:
                        lag_s = time.time() - facts.timestamp.timestamp()
                        health.LAG_SECONDS.labels(body.task.stage, lane).observe(max(0, lag_s))
                    self._current = attempt
                    settled = not self._stopping and await asyncio.to_thread(attempt.run)
            finally:
                beating.cancel()
                if lane == "urgent":  # The next urgent task needs a moment to arrive.
                    self._urgent_until = time.monotonic() + _COURTESY_S
            backoff_s = min(_RETRY_S * 2 ** min(facts.num_delivered - 1, 10), self._settings.ack_wait_s)
            with suppress(nats.errors.Error):
                await (
                    message.ack()
                    if settled
                    else message.nack(delay=_RETRY_S if self._stopping else backoff_s)
                )

        return handle

    async def stop(self) -> None:
        """Let the task in flight finish, or else hand it back."""
        self._stopping = True
        try:
            await asyncio.wait_for(self._turn.acquire(), self._settings.grace_s)
        except TimeoutError:
            if self._current:
                self._current.abandoned.set()
            await self._turn.acquire()
        self._child.kill()
        self._turn.release()

    async def _beat(self, message: NatsMessage, attempt: Attempt) -> None:
        while True:
            await asyncio.sleep(min(self._settings.ack_wait_s / 3, 5))
            with suppress(nats.errors.Error):
                await message.in_progress()
            await asyncio.to_thread(attempt.check_wanted)
