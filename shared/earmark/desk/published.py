"""The results of a job, read from the store."""

from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO, TypeVar

from earmark.areas import files_of
from earmark.desk.states import JobState
from earmark.execution import Execution
from earmark.files import Files
from earmark.graph import LAST
from earmark.job import FINAL_TASK
from earmark.records.base import Artifact
from earmark.records.index import INDEX_FILE, Index, Publication
from earmark.stores import Store
from earmark.versions import load

A = TypeVar("A", bound=Artifact)


@dataclass
class Published:
    state: JobState
    store: Store

    @cached_property
    def files(self) -> Files:
        return files_of(self.store, self.state.job, LAST)

    @cached_property
    def publication(self) -> Publication:
        return Publication.model_validate_json(self.files.read(self.state.done[FINAL_TASK.name].artifact))

    @cached_property
    def index(self) -> Index:
        return load(Index, self.files.read(self.publication.files[INDEX_FILE]), INDEX_FILE)

    def open(self, name: str) -> BinaryIO:
        """One of `publication.files`."""
        return self.files.open(self.publication.files[name])

    def artifact(self, stage: str, kind: type[A]) -> A | None:
        """What a stage made, as `publish` read it, if it ran."""
        if stage not in self.state.plan.stages:
            return None
        made = Execution(self.state.plan, FINAL_TASK, self.state.done).made(stage, self.files).artifacts[0]
        return made if isinstance(made, kind) else None
