"""Indexing a batch of files in place, and writing their results folders."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path

from earmark.desk.states import JobState
from earmark.errors import UnavailableError, UsageError, cause_of
from earmark.execution import Execution
from earmark.inputs import Input
from earmark.job import Task
from earmark.orders import Order, make_job
from earmark.results import Outcome, outcome_of
from earmark.runners import Watcher
from earmark.runners.local.library import Library
from earmark.runners.local.scheduler import Active, Scheduler


def index_batch(library: Library, inputs: Sequence[Input], order: Order, watcher: Watcher) -> list[Outcome]:
    """Index every input. A missing model or a wrong setting ends the batch, as it would fail them all."""
    order.check_ids(inputs)
    watcher.started(list(inputs))
    scheduler, waiting = Scheduler(library), deque(inputs)
    outcomes: dict[Input, Outcome] = {}

    def conclude(item: Input, outcome: Outcome) -> None:
        outcomes[item] = outcome
        watcher.ended(outcome)

    def admit(item: Input) -> None:
        def ended(active: Active) -> None:
            for error in active.errors:
                if isinstance(error, UsageError) or (
                    isinstance(error, UnavailableError) and active.state.error
                ):
                    raise error
            conclude(item, outcome_of(active.state, library.desk.store, item, active.computed))

        try:
            job, paths = make_job(item, order)
        except Exception as error:
            conclude(item, Outcome(item.path, item.folder, cause_of(error, "reading")))
            return
        origins = {name: Path(path).as_uri() for name, path in paths.items()}
        state = library.desk.enter(job, order, origins, _has_other_models)
        if job.hider and not state.over:
            library.tie(state.job)
        scheduler.admit(
            Active(state, lambda it, task: watcher.advanced(item, it.progress, task.stage), ended)
        )

    finished = False
    try:
        while waiting or scheduler.is_busy:
            if waiting and scheduler.has_room:
                admit(waiting.popleft())
            else:
                scheduler.step()
        finished = True
    finally:
        scheduler.close(waiting=finished)
    return [outcomes[item] for item in inputs]


def _has_other_models(state: JobState) -> bool:
    """Whether weights have been replaced, or better ones have come, since the job's tasks ran."""
    return any(
        Execution(state.job, task, state.done).models != state.done[task.name].models
        for task in (Task(stage=name) for name in state.job.stages)
        if task.name in state.done
    )
