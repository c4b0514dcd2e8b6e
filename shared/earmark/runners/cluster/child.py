"""The process in which a worker's stage runs, so that the worker can send heartbeats and outlive a crash."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TypeVar

from earmark.areas import files_of
from earmark.errors import EarmarkError, cause_of
from earmark.execution import Execution
from earmark.job import Result
from earmark.memory import tune_memory
from earmark.runners.cluster.settings import cluster_settings
from earmark.stores.bucket import BucketStore, TheirObject

T = TypeVar("T")

_POLL_S = 0.1


class AbandonedError(Exception):
    """The task was stopped through no fault of its own."""


class Child:
    """Runs one task at a time, and keeps its models loaded between tasks."""

    def __init__(self) -> None:
        self._started: tuple[BaseProcess, Connection] | None = None

    def call(
        self, work: Callable[[], T | EarmarkError], stage: str, limit_s: float, abandoned: threading.Event
    ) -> T:
        """Run a picklable call. The process is killed if it takes too long, or if the task is abandoned."""
        pipe, waited_s = self._pipe(), 0.0
        try:
            pipe.send(work)
            # Counted in polls and not by the clock, so that a machine that was frozen blames no task.
            while not pipe.poll(_POLL_S):
                waited_s += _POLL_S
                if abandoned.is_set():
                    raise AbandonedError
                if waited_s > limit_s:
                    raise EarmarkError(f"{stage} did not finish within {limit_s:.0f} s")
            answer: T | EarmarkError = pipe.recv()
        except (EOFError, OSError) as error:
            self.kill()
            raise EarmarkError(f"{stage} crashed or ran out of memory") from error
        except (AbandonedError, EarmarkError):
            self.kill()
            raise
        if isinstance(answer, EarmarkError):
            raise answer
        return answer

    def kill(self) -> None:
        if self._started:
            (process, pipe), self._started = self._started, None
            process.kill()
            process.join()
            pipe.close()

    def _pipe(self) -> Connection:
        if not (self._started and self._started[0].is_alive()):
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=[theirs, os.getpid()], daemon=True)
            process.start()
            theirs.close()
            self._started = process, ours
        return self._started[1]


def _serve(pipe: Connection, parent: int) -> None:
    def follow_parent() -> None:
        while os.getppid() == parent:
            time.sleep(_POLL_S * 5)
        os._exit(1)

    tune_memory()
    # A signal to the whole group is the worker's to act on.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with suppress(OSError):  # When memory runs out, Linux is to end this process and not the worker.
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=follow_parent, daemon=True).start()
    with suppress(EOFError, BrokenPipeError):
        while True:
            pipe.send(pipe.recv()())


def recipe(execution: Execution) -> str | EarmarkError:
    return _plainly(lambda: execution.recipe, execution)


def compute(execution: Execution, origins: dict[str, str], scratch: Path) -> Result | EarmarkError:
    store = _store()
    store.outage = None
    theirs = {name: TheirObject(store, url, name) for name, url in origins.items()}
    files = files_of(store, execution.job, execution.task.stage, scratch, theirs)
    answer = _plainly(lambda: execution.compute(files), execution)
    return store.outage or answer


def _plainly(work: Callable[[], T], execution: Execution) -> T | EarmarkError:
    """Not every library's exceptions survive the way between processes."""
    try:
        return work()
    except EarmarkError as error:
        return error
    except Exception as error:
        return EarmarkError(cause_of(error, execution.task.stage))


@cache
def _store() -> BucketStore:
    return cluster_settings().store()
