"""One delivery of a task: write its artifact, record it, and queue the tasks that are then ready."""

import logging
import shutil
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from earmark import tracing
from earmark.desk import ending, tasks
from earmark.desk.states import JobState, parts_of
from earmark.errors import EarmarkError, InputError, NotFoundError, OutageError, UsageError
from earmark.execution import Execution
from earmark.graph import FIRST, stages
from earmark.job import Result, Task
from earmark.runners.cluster import child, health
from earmark.runners.cluster.child import AbandonedError, Child
from earmark.runners.cluster.connection import ClusterDesk
from earmark.runners.cluster.settings import ClusterSettings

log = logging.getLogger(__name__)

_DEATHS_AN_ATTEMPT = 3  # Most workers that die are not killed by their task.
_LEAST_FREE_BYTES = 50_000_000  # With less, a worker would fail every job in the queue in turn.
_BYTES_AN_HOUR = 50_000_000  # Before ingest, a file's length is guessed from its size.


@dataclass
class Attempt:
    desk: ClusterDesk
    settings: ClusterSettings
    child: Child
    scratch: Path
    job_id: str
    task: Task
    delivery: int
    abandoned: threading.Event = field(default_factory=threading.Event)
    about: dict[str, object] = field(default_factory=dict)
    """For the log."""

    def run(self) -> bool:
        """Whether the task needs no further delivery."""
        self.about |= {"job": self.job_id, "task": self.task.name}
        try:
            try:
                return self._run(self.desk.state(self.job_id))
            except NotFoundError:
                if parts := parts_of(self.job_id):
                    ending.tidy(self.desk, *parts)
                return True
        except (OutageError, AbandonedError) as error:
            log.warning("task handed back", extra=self.about | {"cause": str(error) or "stopped"})
            return False

    def check_wanted(self) -> None:
        """Abandon the task if its job has been cancelled or deleted, or another worker has done it."""
        with suppress(OutageError):
            with suppress(NotFoundError):
                if self.task in self.desk.state(self.job_id).due:
                    return
            self.abandoned.set()

    def _run(self, before: JobState) -> bool:
        self.about["trace_id"] = tracing.trace_id(before.trace)
        job, task, due = before.plan, self.task, before.due
        if task not in due:
            state, due = tasks.advance(self.desk, job, lambda it: it), []
        else:
            try:
                result = self._guarded(before)
            except (OutageError, NotFoundError):
                raise
            except EarmarkError as error:
                log.warning("task failed", extra=self.about | {"cause": str(error)})
                health.FAILURES.labels(task.stage).inc()
                attempts = 1 if isinstance(error, InputError | UsageError) else self.settings.attempts
                state = tasks.fail(self.desk, job, task, str(error), attempts)
            else:
                state = tasks.complete(self.desk, job, task, result)
                log.info("task done", extra=self.about)
            if state.ended_at:
                log.info("job ended", extra=self.about | {"status": state.status})
                health.count_job(state)
        self.desk.queue.add_tasks(state, [new for new in state.due if new not in due])
        return task not in state.due

    def _guarded(self, state: JobState) -> Result:
        """Bound a task that kills its whole worker, as when a container runs out of memory."""
        name = self.task.name

        def count(more: int) -> None:
            if self.delivery > 1:
                self.desk.update(
                    self.job_id,
                    lambda it: it.changed(deaths=it.deaths | {name: it.deaths.get(name, 0) + more}),
                )

        if state.deaths.get(name, 0) >= _DEATHS_AN_ATTEMPT * self.settings.attempts:
            raise InputError(f"{self.task.stage} kept losing its worker, which may have run out of memory")
        count(1)
        try:
            with tracing.span(
                self.task.stage, state.trace, job=self.job_id, shard=self.task.shard, delivery=self.delivery
            ):
                return self._result(state)
        finally:
            with suppress(OutageError):
                count(-1)

    def _result(self, state: JobState) -> Result:
        execution, stage = Execution(state.plan, self.task, state.done), self.task.stage
        hours = (
            state.job.source.content.size / _BYTES_AN_HOUR
            if stage == FIRST
            else state.duration_ms / 3_600_000
        )
        limit_s = self.settings.task_timeout_s * (1 if stages()[stage].sharded_by else 1 + hours)

        def compute() -> Result:
            start = time.monotonic()
            if shutil.disk_usage(self.scratch).free < _LEAST_FREE_BYTES:
                raise OutageError(f"the worker's disk is full ({self.scratch})")
            with tempfile.TemporaryDirectory(dir=self.scratch) as scratch:
                work = partial(child.compute, execution, state.origins, Path(scratch))
                result: Result = self.child.call(work, stage, limit_s, self.abandoned)
            health.STAGE_SECONDS.labels(stage).observe(time.monotonic() - start)
            self.about["seconds"] = round(time.monotonic() - start, 3)
            return result

        recipe: str = self.child.call(partial(child.recipe, execution), stage, limit_s, self.abandoned)
        return tasks.result_of(self.desk, state.plan, self.task, recipe, compute)
