"""What is known of jobs and recordings."""

import re
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Literal, Self

from earmark.graph import FIRST, stages
from earmark.job import FINAL_TASK, Job, Result, Task, ready, share_done
from earmark.orders import Lane
from earmark.records.base import Blob
from earmark.records.index import Identity
from earmark.timeline import Record

Status = Literal["queued", "running", "done", "failed", "cancelled"]

_MOST_RECIPES = 8000  # More than the longest recording has, and within one NATS message.


def now() -> datetime:
    return datetime.now(UTC)


def parts_of(job_id: str) -> tuple[str, int] | None:
    """The key and revision in a job's id, if it is one."""
    found = re.fullmatch(r"([0-9a-f]{32})-([1-9][0-9]{0,8})", job_id)
    return (found[1], int(found[2])) if found else None


class _State(Record):
    format_version: Literal[1] = 1

    def changed(self, **fields: object) -> Self:
        return self.model_copy(update=fields)


class JobView(Record):
    """A job as its caller sees it."""

    id: str
    recording: Identity
    key: str
    """The recording's name in addresses."""
    lane: Lane
    status: Status
    progress: float
    stages: dict[str, Literal["waiting", "ready", "done", "failed"]]
    error: str | None
    published: bool
    """It has results. A job has them although it failed, if only a late stage did."""
    submitted_at: datetime
    ended_at: datetime | None


class JobState(_State):
    job: Job
    lane: Lane
    submitted_at: datetime
    origins: dict[str, str] = {}
    """The `file:` or `s3:` address of each of the user's files that is read in place, by blob name."""
    trace: dict[str, str] = {}
    base: int | None = None
    """The revision whose results a job that only applies edits starts from."""
    started: bool = False
    ticket: str | None = None
    """In a cluster, the subject that acknowledges the job's message, which frees its place in the lane."""
    done: dict[str, Result] = {}
    failures: dict[str, int] = {}
    """How often each task has failed."""
    deaths: dict[str, int] = {}
    """How often a process took up each task and never came back."""
    lost: dict[str, str] = {}
    error: str | None = None
    cancelled: bool = False
    ended_at: datetime | None = None
    """Set last, when the job's events are out and what it had to erase is gone."""

    @property
    def plan(self) -> Job:
        """The job less the stages that it goes on without."""
        return self.job.without(self.lost) if self.lost else self.job

    @property
    def published(self) -> bool:
        return FINAL_TASK.name in self.done

    @property
    def over(self) -> bool:
        """No task is left to run."""
        return self.published or self.cancelled or self.error is not None

    @property
    def due(self) -> list[Task]:
        return [] if self.over else ready(self.plan, self.done)

    @property
    def cause(self) -> str | None:
        if self.cancelled:
            return "the job was cancelled"
        return self.error or (
            f"{'; '.join(self.lost.values())}. The rest was indexed." if self.lost else None
        )

    @property
    def status(self) -> Status:
        if not self.ended_at:
            return "running" if self.started else "queued"
        return "cancelled" if self.cancelled else "failed" if self.cause else "done"

    @property
    def duration_ms(self) -> int:
        return first.duration_ms if (first := self.done.get(Task(stage=FIRST).name)) else 0

    @property
    def progress(self) -> float:
        return share_done(self.plan, self.done)

    @property
    def view(self) -> JobView:
        due = {task.stage for task in self.due if self.started}
        made = {name.rpartition(".")[0] for name in self.done}
        return JobView(
            id=self.job.id,
            recording=self.job.recording,
            key=self.job.recording.key,
            lane=self.lane,
            status=self.status,
            progress=round(self.progress, 3),
            stages={
                name: "failed"
                if name in self.lost
                else "ready"
                if name in due
                else "done"
                if name in made
                else "waiting"
                for name in self.job.stages
            },
            error=self.cause,
            published=self.published,
            submitted_at=self.submitted_at,
            ended_at=self.ended_at,
        )

    def carried(self, redone: Collection[str]) -> dict[str, Result]:
        """The results that the next job can start from. Hidden ones give way to their stand-ins."""
        shown = self.done[Task(stage=self.job.hider).name].stand_ins if self.job.hider else {}
        return {
            name: result.model_copy(update={"artifact": shown[stage], "stand_ins": {}})
            if stage in shown
            else result
            for name, result in self.done.items()
            if (stage := name.rpartition(".")[0]) not in redone and stage in stages()
        }


class RecordingState(_State):
    revision: int
    last: Job | None
    """Null once the recording is deleted. Only the revision is kept, so that it goes on rising."""
    submitted_at: datetime
    published: int | None = None
    edits: Blob | None = None


class Recipes(_State):
    """What has been computed for a recording, oldest first."""

    results: dict[str, Result] = {}

    def with_first(self, recipe: str, result: Result) -> "Recipes":
        if recipe in self.results:
            return self
        return self.changed(results=dict([*self.results.items(), (recipe, result)][-_MOST_RECIPES:]))


class Tally(Record):
    """The jobs that ended in one minute."""

    minute: int
    jobs: int = 0
    audio_ms: int = 0


class Overview(Record):
    backlog: dict[Lane, int]
    """The jobs that are queued or running."""
    failed: int
    """The recordings whose latest job failed."""
    jobs_per_hour: float
    audio_hours_per_hour: float
    seconds_left: int | None
    """At the pace of the last hour. Null if no job ended in it."""
