"""Running the tasks of a few jobs on the threads of one process, so that each model is loaded once."""

import logging
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from earmark import tracing
from earmark.areas import files_of
from earmark.desk import ending, tasks
from earmark.desk.states import JobState
from earmark.desk.verbs import path_of
from earmark.errors import NotFoundError, cause_of
from earmark.execution import Execution, settings_of
from earmark.graph import stages
from earmark.job import Result, Task
from earmark.memory import release_memory
from earmark.runners.local.library import Library
from earmark.threads import cores

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Active:
    state: JobState
    advanced: Callable[[JobState, Task], None] = lambda state, task: None
    ended: Callable[["Active"], None] = lambda active: None
    started: set[Task] = field(default_factory=set)
    computed: int = 0
    errors: list[Exception] = field(default_factory=list)


class Scheduler:
    def __init__(self, library: Library) -> None:
        self._desk, self._scratch = library.desk, library.scratch
        # One task more than there are cores fills the moments in which a task waits for the disk or a model.
        self._slots = cores() + 1
        self._pool = ThreadPoolExecutor(self._slots, "earmark-task")
        self._running: dict[Future[None], Active] = {}
        self._loading: dict[str, threading.Thread] = {}
        self.active: list[Active] = []

    @property
    def has_room(self) -> bool:
        """A job is admitted only when a core would be idle, so that ingest cannot outrun recognition."""
        return len(self._running) < self._slots and len(self.active) <= self._slots

    @property
    def is_busy(self) -> bool:
        return bool(self.active or self._running)

    def admit(self, active: Active) -> None:
        self.active.append(active)
        self.active.sort(key=lambda it: it.state.lane != "urgent")
        self._review(active)

    def step(self, patience_s: float | None = None) -> None:
        """Wait for a task to end, and start those that it makes ready."""
        for future in wait(self._running, patience_s, FIRST_COMPLETED).done:
            active = self._running.pop(future)
            future.result()
            self._review(active)

    def close(self, *, waiting: bool) -> None:
        self._pool.shutdown(wait=waiting, cancel_futures=True)
        for thread in list(self._loading.values()) if waiting else []:
            thread.join()

    def _review(self, active: Active) -> None:
        if active in self.active:
            try:
                active.state = self._desk.state(active.state.job.id)
                if active.state.over and active not in self._running.values():
                    active.state = ending.end(self._desk, active.state)
            except NotFoundError:
                active.state = active.state.changed(error="the recording was deleted meanwhile")
            if active.state.over and active not in self._running.values():
                self.active.remove(active)
                active.ended(active)
        self._start_tasks()

    def _start_tasks(self) -> None:
        """Fill the free slots, oldest job first. Shards come last, because they pack best at the end."""
        for active in self.active:
            if len(self._running) == self._slots:
                return
            due = sorted(active.state.due, key=lambda task: bool(stages()[task.stage].sharded_by))
            for task in [it for it in due if it not in active.started][: self._slots - len(self._running)]:
                active.started.add(task)
                self._running[self._pool.submit(self._perform, active, active.state, task)] = active
                active.advanced(active.state, task)

    def _perform(self, active: Active, state: JobState, task: Task) -> None:
        job = state.plan
        execution = Execution(job, task, state.done)

        def compute() -> Result:
            if state.done:  # An input that will be refused downloads no model.
                self._load_models(state)
            origins = {name: path_of(origin) for name, origin in state.origins.items()}
            with tempfile.TemporaryDirectory(dir=self._scratch) as scratch:
                result = execution.compute(
                    files_of(self._desk.store, job, task.stage, Path(scratch), origins)
                )
            release_memory()
            active.computed += 1
            return result

        with suppress(NotFoundError):
            try:
                with tracing.span(task.stage, state.trace, job=job.id, shard=task.shard):
                    result = tasks.result_of(self._desk, job, task, execution.recipe, compute)
            except Exception as error:
                log.debug("%s of %s failed", task.name, job.id, exc_info=None if job.hider else error)
                active.errors.append(error)
                tasks.fail(self._desk, job, task, cause_of(error, task.stage), attempts=1)
            else:
                tasks.complete(self._desk, job, task, result)

    def _load_models(self, state: JobState) -> None:
        """Load the models of the stages to come while earlier stages work."""

        def load(name: str) -> None:
            stage = stages()[name]
            with suppress(Exception):  # The stage meets the same error when its turn comes, and reports it.
                if stage.load:
                    stage.load(settings_of(stage, state.job))

        for name in state.plan.stages:
            if stages()[name].load and Task(stage=name).name not in state.done:
                thread = threading.Thread(target=load, args=[name], name=f"earmark-load-{name}")
                if self._loading.setdefault(name, thread) is thread:
                    thread.start()
