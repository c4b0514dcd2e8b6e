"""A worker's `/healthz`, `/readyz` and Prometheus `/metrics`."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, get_args
from wsgiref.simple_server import WSGIRequestHandler, make_server

from prometheus_client import Counter, Gauge, Histogram, make_wsgi_app
from prometheus_client.exposition import ThreadingWSGIServer

from earmark.desk.states import JobState
from earmark.errors import OutageError
from earmark.orders import Lane
from earmark.runners.cluster.connection import ClusterDesk

_SECONDS = (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000)

STAGE_SECONDS = Histogram("earmark_stage_seconds", "Time to compute a task", ["stage"], buckets=_SECONDS)
LAG_SECONDS = Histogram(
    "earmark_lag_seconds", "A task's wait for a worker", ["stage", "lane"], buckets=_SECONDS
)
FAILURES = Counter("earmark_task_failures", "Attempts that failed", ["stage"])
_JOBS = Counter("earmark_jobs", "Jobs that this worker ended", ["status"])
_AUDIO_HOURS = Counter("earmark_audio_hours", "Audio in the jobs that this worker published")
_WAITING = Gauge("earmark_waiting_tasks", "Ready tasks that no worker has taken", ["stage", "lane"])
_BACKLOG = Gauge("earmark_backlog_jobs", "Queued and running jobs", ["lane"])


def count_job(state: JobState) -> None:
    _JOBS.labels(state.status).inc()
    if state.published and not state.base:
        _AUDIO_HOURS.inc(state.duration_ms / 3_600_000)


def gauge_queues(desk: ClusterDesk, stages: Sequence[str]) -> None:
    def reading(ask: Callable[..., int], *about: str) -> float:
        with suppress(OutageError):
            return ask(*about) if desk.link.client.is_connected else float("nan")
        return float("nan")

    for lane in get_args(Lane):
        _BACKLOG.labels(lane).set_function(partial(reading, desk.queue.length, lane))
        for stage in stages:
            _WAITING.labels(stage, lane).set_function(partial(reading, desk.queue.waiting_tasks, stage, lane))


class _Quiet(WSGIRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextmanager
def answering(address: str | None, checks: Mapping[str, Callable[[], bool]]) -> Iterator[None]:
    """Serve the metrics and these checks, by path, if there is an address."""
    if not address:
        yield
        return
    metrics = make_wsgi_app()

    def application(request: dict[str, Any], respond: Callable[..., Any]) -> Iterable[bytes]:
        path = request["PATH_INFO"]
        if path == "/metrics":
            return list(metrics(request, respond))
        status = (
            "404 Not Found"
            if path not in checks
            else "200 OK"
            if checks[path]()
            else "503 Service Unavailable"
        )
        respond(status, [("Content-Type", "text/plain")])
        return [status.encode()]

    host, _, port = address.partition(":")
    with make_server(host, int(port), application, ThreadingWSGIServer, _Quiet) as server:
        threading.Thread(target=server.serve_forever, name="earmark-health", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()
