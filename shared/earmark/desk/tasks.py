"""What both runners record of a task."""

from collections.abc import Callable

from earmark.areas import area_of
from earmark.desk.books import Books
from earmark.desk.ending import end, tidy
from earmark.desk.states import JobState, Recipes
from earmark.errors import NotFoundError
from earmark.graph import stages
from earmark.job import Job, Result, Task


def result_of(books: Books, job: Job, task: Task, recipe: str, compute: Callable[[], Result]) -> Result:
    """The first result recorded for a recipe. It is computed if there is none."""
    key = f"recipe.{job.recording.key}.{area_of(job, task.stage)}"
    if known := (books.ledger.read(key, Recipes) or Recipes()).results.get(recipe):
        return known
    result = compute()
    # A result that names its revision is of no use to another job.
    if result.provisional or "identity" in stages()[task.stage].parameters:
        return result
    return books.ledger.change(key, Recipes, lambda it: (it or Recipes()).with_first(recipe, result)).results[
        recipe
    ]


def complete(books: Books, job: Job, task: Task, result: Result) -> JobState:
    return advance(
        books, job, lambda state: state.changed(started=True, done={task.name: result} | state.done)
    )


def fail(books: Books, job: Job, task: Task, cause: str, attempts: int) -> JobState:
    """Count a failure. At the last attempt the job goes on without the stage if it can, or else fails."""

    def count(state: JobState) -> JobState:
        if task not in state.due:
            return state
        failures = state.failures | {task.name: state.failures.get(task.name, 0) + 1}
        if failures[task.name] < attempts:
            return state.changed(failures=failures)
        if state.plan.can_lose(task.stage):
            return state.changed(failures=failures, lost=state.lost | {task.stage: cause})
        return state.changed(failures=failures, error=cause)

    return advance(books, job, count)


def advance(books: Books, job: Job, change: Callable[[JobState], JobState]) -> JobState:
    """Change a job that is not over, and end it if it then is. Raises `NotFoundError` if it was deleted."""
    try:
        state = books.update(job.id, lambda state: state if state.over else change(state))
        if state.ended_at:
            tidy(books, job.recording.key, job.recording.revision)
        return end(books, state) if state.over else state
    except (NotFoundError, FileNotFoundError):
        tidy(books, job.recording.key, job.recording.revision)
        books.state(job.id)
        raise
