"""The records of jobs and recordings, and the blobs and events that they refer to."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from earmark.areas import EDITS
from earmark.desk.parts import EventLog, Ledger, Queue
from earmark.desk.published import Published
from earmark.desk.states import JobState, RecordingState, parts_of
from earmark.errors import NotFoundError
from earmark.files import Files
from earmark.records.base import Blob
from earmark.records.edits import Edits
from earmark.records.index import key_of
from earmark.stores import Store
from earmark.versions import load


@dataclass(frozen=True)
class Books:
    ledger: Ledger
    queue: Queue
    events: EventLog
    store: Store
    folder: Path
    """Where this machine keeps what it derives from them, such as the search store."""

    def state(self, job_id: str) -> JobState:
        parts = parts_of(job_id)
        return _known(job_id, parts and self.ledger.read(f"job.{parts[0]}.{parts[1]}", JobState))

    def states(self, key: str, before: int) -> list[JobState]:
        """Those of a recording's earlier revisions."""
        found = (self.ledger.read(f"job.{key}.{revision}", JobState) for revision in range(1, before))
        return [state for state in found if state]

    def update(self, job_id: str, change: Callable[[JobState], JobState]) -> JobState:
        """Apply a change to a job's newest state."""
        key = f"job.{job_id.replace('-', '.')}"
        return self.ledger.change(key, JobState, lambda state: change(_known(job_id, state)))

    def recording(self, name: str) -> RecordingState:
        """By the recording's id or key."""
        return _present(name, self.ledger.read(f"recording.{key_of(name)}", RecordingState))

    def update_recording(
        self, key: str, change: Callable[[RecordingState], RecordingState]
    ) -> RecordingState:
        return self.ledger.change(f"recording.{key}", RecordingState, lambda it: change(_present(key, it)))

    def recordings(self) -> Iterator[RecordingState]:
        """All that are not deleted."""
        found = (load(RecordingState, value) for value in self.ledger.scan("recording"))
        return (recording for recording in found if recording.last)

    def latest(self, name: str) -> JobState:
        """A job by its id, or a recording's latest by the recording's id or key."""
        return self.state(name if parts_of(name) else f"{key_of(name)}-{self.recording(name).revision}")

    def published(self, name: str) -> Published:
        """A recording's newest results."""
        revision = self.recording(name).published
        if revision is None:
            raise NotFoundError(f"the recording {name} has no results")
        return Published(self.state(f"{key_of(name)}-{revision}"), self.store)

    def read_edits(self, key: str, blob: Blob | None) -> Edits:
        return load(Edits, Files(self.store, f"{key}/{EDITS}", Path()).read(blob)) if blob else Edits()

    def write_edits(self, key: str, edits: Edits) -> Blob:
        with tempfile.TemporaryDirectory() as scratch:
            files = Files(self.store, f"{key}/{EDITS}", Path(scratch))
            return files.write(edits.model_dump_json().encode(), ".json")


def _known(job_id: str, state: JobState | None) -> JobState:
    if not state:
        raise NotFoundError(f"there is no job {job_id}; its recording may have been deleted")
    return state


def _present(name: str, recording: RecordingState | None) -> RecordingState:
    if not (recording and recording.last):
        raise NotFoundError(f"there is no recording {name}")
    return recording
