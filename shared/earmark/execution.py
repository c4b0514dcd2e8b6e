"""Running one task: naming it by its recipe, and calling its stage. Both runners go through here."""

import json
from dataclasses import dataclass, replace
from functools import cached_property

from earmark.areas import EDITS
from earmark.errors import UnavailableError
from earmark.files import Files, digest
from earmark.graph import before, inputs_of, is_added, reads, stages
from earmark.job import Done, Job, Result, Task, tasks_of
from earmark.records.base import Artifact, Blob
from earmark.records.edits import Edits
from earmark.records.index import Provenance
from earmark.records.media import Media
from earmark.settings import Settings
from earmark.stage import Made, Stage

_NOTE = ".note"  # The suffix of an artifact that is hidden but for its method and findings.


def settings_of(stage: Stage, job: Job) -> Settings:
    return stage.settings.model_validate(job.settings)


@dataclass
class Execution:
    job: Job
    task: Task
    done: Done

    @property
    def stage(self) -> Stage:
        return stages()[self.task.stage]

    @cached_property
    def models(self) -> dict[str, str]:
        return self.stage.models(settings_of(self.stage, self.job)) if self.stage.models else {}

    @property
    def recipe(self) -> str:
        """The hash of all that the result depends on."""
        stage, job = self.stage, self.job
        parts = {
            "task": self.task.name,
            "version": stage.version,
            "models": self.models,
            "settings": settings_of(stage, job).model_dump(mode="json"),
            "inputs": {name: [blob.digest for blob in self._blobs(name)] for name in self._read},
        }
        context = {"source": job.source, "identity": job.recording, "edits": job.edits}
        parts |= {name: it.model_dump() for name, it in context.items() if it and name in stage.parameters}
        if "everything" in stage.parameters:
            parts["makers"] = {name: self._provenance(name, "").model_dump() for name in self._read}
        if "lost" in stage.parameters:
            parts["lost"] = job.lost
        return digest(json.dumps(parts, sort_keys=True))

    def compute(self, files: Files) -> Result:
        stage, job = self.stage, self.job
        if absent := [name for name in job.stages if name not in stages()]:
            raise UnavailableError(f"the stage {absent[0]} is not installed where {stage.name} runs")
        made = {name: self.made(name, files) for name in self._read}
        offered: dict[str, object] = {
            **{
                name: it.artifacts if stages()[name].sharded_by else it.artifacts[0]
                for name, it in made.items()
            },
            "settings": settings_of(stage, job),
            "files": files,
            "source": job.source,
            "identity": job.recording,
            "shard": self.task.shard,
            "everything": made,
            "lost": job.lost,
        }
        if job.edits and "edits" in stage.parameters:
            kept = replace(files, prefix=f"{job.recording.key}/{EDITS}")
            offered["edits"] = Edits.model_validate_json(kept.read(job.edits))
        artifact = stage.run(**{name: offered.get(name) for name in stage.parameters})

        def write(it: Artifact, suffix: str = ".json") -> Blob:
            return files.write(it.model_dump_json().encode(), suffix)

        hidden = [name for name in made if stage.hides and name not in artifact.revised]
        return Result(
            artifact=write(artifact),
            models=self.models,
            shard_count=artifact.shard_count,
            provisional=artifact.provisional,
            stand_ins={name: write(it) for name, it in artifact.revised.items()}
            | {name: write(_note(made[name]), _NOTE) for name in hidden},
            duration_ms=artifact.duration_ms if isinstance(artifact, Media) else 0,
        )

    def made(self, name: str, files: Files) -> Made:
        """What a stage made, as this task sees it."""
        artifacts: list[Artifact] = [
            (Artifact if blob.suffix == _NOTE else stages()[name].gives).model_validate_json(files.read(blob))
            for blob in self._blobs(name)
        ]
        return Made(artifacts, self._provenance(name, artifacts[0].method), is_added(name))

    @cached_property
    def _read(self) -> list[str]:
        read = before(self.stage.name) if self.stage.hides else reads(self.stage, self.job.stages)
        return [name for name in self.job.stages if name in read]

    def _results(self, stage: str) -> list[Result]:
        return [self.done[task.name] for task in tasks_of(stage, self.done)]

    def _blobs(self, name: str) -> list[Blob]:
        """A stage's artifacts, or the latest revision of them that comes before this task."""
        awaited = inputs_of(self.stage, self.job.stages)
        for other in reversed(self.job.stages):
            if other in awaited and (stand_in := self.done[Task(stage=other).name].stand_ins.get(name)):
                return [stand_in]
        return [result.artifact for result in self._results(name)]

    def _provenance(self, name: str, method: str) -> Provenance:
        stage = stages()[name]
        private = {setting for setting, field in stage.settings.model_fields.items() if not field.repr}
        return Provenance(
            version=stage.version,
            method=method,
            models=self._results(name)[0].models,
            settings=settings_of(stage, self.job).model_dump(mode="json", exclude=private),
        )


def _note(made: Made) -> Artifact:
    findings = (found for artifact in made.artifacts for found in artifact.findings)
    return Artifact(method=made.provenance.method, findings=list(dict.fromkeys(findings)))
