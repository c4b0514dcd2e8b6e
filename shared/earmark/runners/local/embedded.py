"""Working through a library's queue, as `earmark serve` does when there is no cluster."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from earmark import tracing
from earmark.desk import tasks
from earmark.desk.retention import expiring
from earmark.desk.states import JobState
from earmark.errors import NotFoundError, cause_of
from earmark.runners.local.library import Library
from earmark.runners.local.scheduler import Active, Scheduler

log = logging.getLogger(__name__)

_POLL_S = 0.1
_PAUSE_S = 5
_MOST_URGENT = 8
_MOST_DEATHS = 3
_PROCESS = "process"


@contextmanager
def working_on(library: Library) -> Iterator[None]:
    """Run the queued jobs on a thread meanwhile. One process at a time works on a library's queue."""
    stop = threading.Event()

    def work() -> None:
        while not stop.is_set():
            try:
                with suppress(Timeout), FileLock(library.home / "queue.lock", timeout=_POLL_S):
                    _work(library, stop.is_set, stop.wait)
            except Exception as error:
                log.warning("the queue is paused", extra={"cause": cause_of(error, "the runner")})
                stop.wait(_PAUSE_S)

    thread = threading.Thread(target=work, name="earmark-queue", daemon=True)
    with threadpool_limits(1, "blas"), expiring(library.desk):
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()


def _work(library: Library, stopping: Callable[[], bool], pause: Callable[[float], object]) -> None:
    scheduler = Scheduler(library)
    try:
        while not stopping():
            if job_id := _next_job(library, scheduler):
                try:
                    scheduler.admit(Active(_take(library, job_id), ended=_tell))
                except NotFoundError:
                    library.queue.drop(job_id)
            elif scheduler.is_busy:
                scheduler.step(_POLL_S)
            else:
                pause(_POLL_S)
    finally:
        for active in scheduler.active:
            with suppress(NotFoundError):
                library.desk.update(active.state.job.id, lambda state: _with_deaths(state, -1))
        scheduler.close(waiting=True)


def _next_job(library: Library, scheduler: Scheduler) -> str | None:
    taken = {active.state.job.id: active.state for active in scheduler.active}
    # A job that was running when a process died runs alone, so that only the guilty one is failed.
    if any(state.deaths.get(_PROCESS, 0) > 1 for state in taken.values()):
        return None
    candidates = library.queue.page(0, _MOST_URGENT, "urgent")
    if scheduler.has_room:
        candidates += library.queue.page(0, len(taken) + 1, "batch")
    job_id = next((job_id for _, job_id in candidates if job_id not in taken), None)
    with suppress(NotFoundError):
        if job_id and taken and library.desk.state(job_id).deaths.get(_PROCESS):
            return None
    return job_id


def _take(library: Library, job_id: str) -> JobState:
    def start(state: JobState) -> JobState:
        if state.deaths.get(_PROCESS, 0) >= _MOST_DEATHS:
            return state.changed(
                error="Earmark crashed or ran out of memory each time it worked on this file"
            )
        return _with_deaths(state, 1).changed(started=True)

    return tasks.advance(library.desk, library.desk.state(job_id).job, start)


def _with_deaths(state: JobState, more: int) -> JobState:
    """A start counts as a death until the process ends in order."""
    return state.changed(deaths={_PROCESS: state.deaths.get(_PROCESS, 0) + more})


def _tell(active: Active) -> None:
    state = active.state
    about = {"job": state.job.id, "trace_id": tracing.trace_id(state.trace), "status": state.status}
    log.info("job ended", extra=about | {"cause": state.cause})
