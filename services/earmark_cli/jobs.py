"""The verbs for jobs and recordings, on a cluster if one is in use and else on this machine's library."""

import time
from collections.abc import Callable, Iterable
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from earmark.errors import ConflictError, NotFoundError, UsageError
from earmark.terminal import plain

if TYPE_CHECKING:
    from earmark.desk.states import JobView
    from earmark.desk.verbs import Desk

Names = Annotated[list[str] | None, Argument(help="The id of a job or recording.", metavar="[ID]...")]

_SHOWN_FAILURES = 10


def status(
    names: Names = None,
    failed: Annotated[bool, Option("--failed", help="List every failure.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON, one object a line.")] = False,
) -> None:
    """Show the backlog, failures, throughput and time left, or how some jobs stand."""
    from earmark.desk.opening import open_desk

    def tell(view: "JobView") -> str:
        standing = f"running, {view.progress:.0%}" if view.status == "running" else view.status
        line = f"{view.id}  {view.recording.name}: {standing}" + (f": {view.error}" if view.error else "")
        return view.model_dump_json() if as_json else plain(line)

    with open_desk() as desk:
        if names:
            _each(names, lambda name: tell(desk.latest(name).view))
        elif failed:
            for view in desk.failed_jobs():
                echo(tell(view))
        elif as_json:
            echo(desk.overview().model_dump_json())
        else:
            echo("\n".join([*_overview(desk), *map(tell, desk.failed_jobs(limit=_SHOWN_FAILURES))]))


def _overview(desk: "Desk") -> Iterable[str]:
    from earmark.desk.opening import uses_cluster

    facts = desk.overview()
    yield "Runner      cluster" if uses_cluster() else plain(f"Runner      this machine, {desk.folder}")
    yield f"Backlog     {facts.backlog['batch']:,} batch, {facts.backlog['urgent']:,} urgent"
    audio = f"{facts.audio_hours_per_hour:,.1f} hours of audio"
    yield f"Throughput  {facts.jobs_per_hour:,.0f} jobs and {audio} an hour"
    if any(facts.backlog.values()):
        left = "unknown: no job ended in the last hour"
        yield f"Time left   {left if facts.seconds_left is None else timedelta(seconds=facts.seconds_left)}"
    advice = ". `earmark status --failed` lists them, and `earmark retry --all` runs them again."
    yield f"Failed      {facts.failed:,}{advice if facts.failed else ''}"


def cancel(
    names: Names = None,
    every: Annotated[bool, Option("--all", help="Every job that is queued or running.")] = False,
) -> None:
    """Cancel jobs. Their recordings keep any earlier results."""
    from earmark.desk.opening import open_desk

    def backlog() -> Iterable[str]:
        after = 0
        while page := desk.queue.page(after, 500):
            after = page[-1][0]
            yield from (job_id for _, job_id in page)

    _check_choice(names, every, "--all")
    with open_desk() as desk:
        # Newest first, so that no job is started by the room that the one before it leaves.
        _each(names or reversed(list(backlog())), lambda name: f"{desk.cancel(name).job.id}: cancelled")


def retry(
    names: Names = None,
    every: Annotated[bool, Option("--all", help="Every recording whose latest job failed.")] = False,
) -> None:
    """Run failed or cancelled jobs again, from the work that they had done."""
    from earmark.desk.opening import open_desk, uses_cluster

    queued: list[str] = []

    def again(name: str) -> str:
        job = desk.retry(name).job
        queued.append(job.id)
        return f"{job.id}  {job.recording.name}: queued"

    def result(job_id: str) -> str:
        while not (state := desk.state(job_id)).ended_at:
            time.sleep(0.1)
        if state.cause:
            raise ConflictError(f"{state.job.recording.name}: {state.cause}")
        return f"{state.job.recording.name}: indexed. Repeat `earmark index` to write its results folder."

    _check_choice(names, every, "--all")
    with open_desk(working=True) as desk:
        try:
            _each(names or [view.id for view in desk.failed_jobs()], again)
        finally:
            if not uses_cluster():
                _each(queued, result)


def delete(
    names: Annotated[list[str] | None, Argument(help="The id of a recording.", metavar="[ID]...")] = None,
    older_than: Annotated[
        float | None, Option(help="All whose latest job ended longer ago than this.", metavar="DAYS", min=0)
    ] = None,
) -> None:
    """Remove every artifact, job, edit and event of recordings. Your own files and results folders stay."""
    from earmark.desk.opening import open_desk

    def remove(name: str) -> str:
        desk.delete(name)
        return f"{name}: deleted"

    _check_choice(names, older_than is not None, "--older-than")
    with open_desk() as desk:
        if older_than is None:
            _each(names or [], remove)
        else:
            _each(desk.expire(timedelta(older_than)), lambda name: f"{name}: deleted")


def _check_choice(names: list[str] | None, chosen: bool, option: str) -> None:
    if bool(names) == chosen:
        raise UsageError(f"give either ids or {option}")


def _each(names: Iterable[str], act: Callable[[str], str]) -> None:
    """One that cannot be done is named, and the rest go on."""
    refused = False
    for name in names:
        try:
            echo(plain(act(name)))
        except (NotFoundError, ConflictError) as error:
            echo(plain(f"earmark: {error}"), err=True)
            refused = True
    if refused:
        raise Exit(1)
