"""A job, its tasks, and the one function that says which are ready."""

from collections.abc import Mapping

from pydantic import JsonValue

from earmark.graph import LAST, TRANSCRIPT, inputs_of, stages
from earmark.records.base import Blob
from earmark.records.index import Identity
from earmark.records.media import Source
from earmark.timeline import Record


class Job(Record):
    """One recording, the stages to run on it, and their settings."""

    recording: Identity
    source: Source
    stages: list[str]
    settings: dict[str, JsonValue]
    release: str = ""
    """A hash of the stages' versions, so that the same request after an upgrade is a new job."""
    hider: str | None = None
    """The stage, such as `redact`, before which nothing may outlast the job."""
    edits: Blob | None = None
    lost: dict[str, str] = {}
    """Why each stage that the job goes on without failed."""

    @property
    def id(self) -> str:
        return f"{self.recording.key}-{self.recording.revision}"

    def at(self, revision: int) -> "Job":
        return self.model_copy(update={"recording": self.recording.model_copy(update={"revision": revision})})

    def with_edits(self, edits: Blob | None) -> "Job":
        """With people's corrections and the stages that apply them, if it makes a transcript."""
        if not edits or TRANSCRIPT not in self.stages:
            return self
        chosen = [name for name, it in stages().items() if name in self.stages or "edits" in it.parameters]
        return self.model_copy(update={"edits": edits, "stages": chosen})

    def without(self, lost: dict[str, str]) -> "Job":
        """Less the stages that failed, and those that cannot do without them."""
        gone = set(lost)
        for name in self.stages:
            if gone & {*stages()[name].needs, stages()[name].follows}:
                gone.add(name)
        return self.model_copy(update={"stages": [it for it in self.stages if it not in gone], "lost": lost})

    def can_lose(self, stage: str) -> bool:
        """Whether a right transcript can be published if this stage fails."""
        left = self.without({stage: ""}).stages
        return {TRANSCRIPT, LAST, *(name for name in self.stages if stages()[name].revises)} <= set(left)


class Task(Record):
    stage: str
    shard: int = 0

    @property
    def name(self) -> str:
        return f"{self.stage}.{self.shard}"


class Result(Record):
    """What is recorded of a finished task."""

    artifact: Blob
    models: dict[str, str]
    shard_count: int
    provisional: bool
    stand_ins: dict[str, Blob] = {}
    """By stage, the artifacts that later stages read in place of that stage's own."""
    duration_ms: int = 0
    """The recording's length, from the stage that finds it."""


Done = Mapping[str, Result]
"""The results of a job so far, by task name."""

FINAL_TASK = Task(stage=LAST)


def tasks_of(stage: str, done: Done) -> list[Task]:
    """A stage's tasks. A sharded stage counts as one task until its shards are known."""
    splitter = stages()[stage].sharded_by
    plan = done.get(Task(stage=splitter).name) if splitter else None
    return [Task(stage=stage, shard=shard) for shard in range(plan.shard_count if plan else 1)]


def ready(job: Job, done: Done) -> list[Task]:
    """The tasks whose inputs are all made, working back from `publish`. Empty when the job is finished."""
    left = {name: [task for task in tasks_of(name, done) if task.name not in done] for name in job.stages}
    wanted, found = {LAST}, []
    for name in reversed(job.stages):
        if name in wanted and left[name]:
            missing = {other for other in inputs_of(stages()[name], job.stages) if left[other]}
            wanted |= missing
            if not missing:
                found += left[name]
    return found


def share_done(job: Job, done: Done) -> float:
    """Roughly how much of a job's work is behind it. The shards of sharded stages are most of it."""
    shares = [
        (
            sum(task.name in done for task in tasks) / len(tasks),
            4 * len(job.stages) if stages()[name].sharded_by else 1,
        )
        for name in job.stages
        for tasks in [tasks_of(name, done)]
    ]
    return sum(share * weight for share, weight in shares) / sum(weight for _, weight in shares)
