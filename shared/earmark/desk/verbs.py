"""Submitting, cancelling, retrying, editing and deleting. Every method blocks, and is safe in threads."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import islice
from pathlib import Path
from typing import get_args
from urllib.parse import unquote_to_bytes

from earmark import events, tracing
from earmark.areas import files_of
from earmark.desk import ending
from earmark.desk.books import Books
from earmark.desk.states import JobState, JobView, Overview, RecordingState, Tally, now
from earmark.errors import ConflictError, NotFoundError
from earmark.files import describe
from earmark.graph import FIRST, LAST, TRANSCRIPT, inputs_of, stages
from earmark.inputs import Input
from earmark.job import Job, Task
from earmark.orders import Lane, Order, make_job
from earmark.records.edits import Edits
from earmark.records.index import key_of


def path_of(origin: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(origin.removeprefix("file://"))))


class Desk(Books):
    def submit(self, item: Input, order: Order) -> JobState:
        """Queue a job, with a copy of the user's files unless they are in a bucket. A repeat is one job."""
        job, origins = make_job(item, order)
        in_place = {name: origin for name, origin in origins.items() if origin.startswith("s3://")}
        state = self.enter(job, order, in_place)
        if not state.over:
            for blob in filter(None, (job.source.content, job.source.script)):
                if blob.name not in in_place:
                    files_of(self.store, state.job, FIRST).put(blob, Path(origins[blob.name]))
        if not state.ended_at:
            self.queue.add(state)
        return state

    def enter(
        self,
        job: Job,
        order: Order,
        origins: dict[str, str],
        is_stale: Callable[[JobState], bool] = lambda state: False,
    ) -> JobState:
        """The recording's last job if that is this one and it stands, or else this one at a new revision."""

        def stands(state: JobState) -> bool:
            lesser = state.over and any(result.provisional for result in state.done.values())
            return not ((state.over and state.cause) or lesser or is_stale(state))

        state = self._enter(job, stands, order, origins=origins)
        if not state.over and origins != state.origins and not state.base:  # The file has moved.
            state = self.update(state.job.id, lambda it: it.changed(origins=origins))
        return state

    def cancel(self, name: str) -> JobState:
        """By the job's id or the recording's. The recording's earlier results stay."""
        state = ending.cancel(self, self.latest(name).job.id)
        if not state.cancelled:
            raise ConflictError(f"the job {state.job.id} has already ended")
        return state

    def retry(self, name: str) -> JobState:
        """Queue a failed or cancelled job again, as the recording's next revision."""
        state = self.latest(name)
        job, key = state.job, state.job.recording.key
        if not (state.ended_at and state.cause):
            raise ConflictError(f"the job {job.id} is {state.status}, so there is nothing to retry")
        if self.recording(key).revision != job.recording.revision:
            raise ConflictError(f"the job {job.id} has been followed by another on its recording")
        if state.base:
            return self.edit(key, lambda edits: edits)
        carried = {}
        if job.hider and Task(stage=job.hider).name in state.done:
            carried = state.carried([LAST])
        else:
            _check_source(state)
        order = Order([], job.settings, lane=state.lane, trace=state.trace)
        again = self._enter(job, lambda it: not it.over, order, origins=state.origins, done=carried)
        self.queue.add(again)
        return again

    def edit(self, name: str, change: Callable[[Edits], Edits]) -> JobState:
        """Change a recording's edits, and queue the job that applies them to its published results."""
        key, base, last = key_of(name), self.published(name).state, self.latest(name)
        if TRANSCRIPT not in base.plan.stages:
            raise ConflictError(f"the recording {name} has no transcript to correct")
        if not (last.over or last.base):
            raise ConflictError(f"the recording {name} is being indexed; correct it when that has ended")
        edits = self.update_recording(
            key, lambda it: it.changed(edits=self.write_edits(key, change(self.read_edits(key, it.edits))))
        ).edits
        job = base.job.with_edits(edits)
        redone = {name for name in job.stages if "edits" in stages()[name].parameters}
        for stage in job.stages:
            if inputs_of(stages()[stage], job.stages) & redone:
                redone.add(stage)
        order, carried = Order([], job.settings, lane="urgent"), base.carried(redone)
        state = self._enter(
            job, lambda it: not it.cause, order, base=base.job.recording.revision, done=carried
        )
        if not state.ended_at:
            self.queue.add(state)
        if not last.over and last.job.id != state.job.id:
            ending.cancel(self, last.job.id)
        return state

    def delete(self, name: str) -> None:
        """Remove a recording's jobs, artifacts, edits and events, and leave a tombstone event."""
        key = key_of(name)
        known = self.ledger.read(f"recording.{key}", RecordingState)
        if known and not known.last:  # An earlier deletion may have been interrupted.
            ending.erase(self, key, known.revision)
        while True:
            last = self.recording(name).last
            assert last
            identity = last.at(last.recording.revision + 1).recording
            # The tombstone comes first, so that no interruption leaves consumers untold.
            if not identity.is_passing:
                self.events.append(key, identity.revision, [events.deleted(identity)])
            gone = RecordingState(revision=identity.revision, last=None, submitted_at=now())
            if self.update_recording(key, lambda it: gone if it.last == last else it) is gone:  # noqa: B023
                break
        ending.erase(self, key, gone.revision)
        if identity.is_passing:
            self.ledger.remove(f"recording.{key}")

    def expire(self, age: timedelta) -> Iterator[str]:
        """Delete each recording whose latest job ended longer ago than this, and give its id."""
        cutoff = now() - age
        for job in [it.last for it in self.recordings() if it.last and it.submitted_at < cutoff]:
            with suppress(NotFoundError):
                ended_at = self.latest(job.recording.key).ended_at
                if ended_at and ended_at < cutoff:
                    self.delete(job.recording.key)
                    yield job.recording.id

    def open_jobs(self, after: int, limit: int) -> list[tuple[int, JobView]]:
        """The queued and running jobs, oldest first, each with its position."""
        found = []
        for position, job_id in self.queue.page(after, limit):
            with suppress(NotFoundError):
                found.append((position, self.state(job_id).view))
        return found

    def failed_jobs(self, skip: int = 0, limit: int | None = None) -> list[JobView]:
        values = islice(self.ledger.scan("failed"), skip, None if limit is None else skip + limit)
        return list(map(JobView.model_validate_json, values))

    def overview(self) -> Overview:
        minute = now().timestamp() / 60
        tallies = map(Tally.model_validate_json, self.ledger.scan("tally"))
        recent = [tally for tally in tallies if tally.minute > minute - ending.TALLIED_MINUTES]
        hours = max(1, minute - min((tally.minute for tally in recent), default=minute)) / 60
        pace = sum(tally.jobs for tally in recent) / hours
        backlog = {lane: self.queue.length(lane) for lane in get_args(Lane)}
        return Overview(
            backlog=backlog,
            failed=self.ledger.count("failed"),
            jobs_per_hour=round(pace, 1),
            audio_hours_per_hour=round(sum(tally.audio_ms for tally in recent) / 3_600_000 / hours, 2),
            seconds_left=round(3600 * sum(backlog.values()) / pace) if pace else None,
        )

    def _enter(
        self, job: Job, stands: Callable[[JobState], bool], order: Order, **fields: object
    ) -> JobState:
        key = job.recording.key

        def next_job(recording: RecordingState | None) -> RecordingState:
            known = recording or RecordingState(revision=0, last=None, submitted_at=now())
            wanted = job.with_edits(known.edits)
            if known.last == wanted.at(known.revision):
                state = self.ledger.read(f"job.{key}.{known.revision}", JobState)
                if not state or stands(state):
                    return known
            if recording and not recording.last:  # Its deletion may have been interrupted.
                ending.erase(self, key, known.revision)
            return known.changed(
                revision=known.revision + 1, last=wanted.at(known.revision + 1), submitted_at=now()
            )

        recording = self.ledger.change(f"recording.{key}", RecordingState, next_job)
        entered = recording.last
        assert entered

        def start(state: JobState | None) -> JobState:
            if state:
                return state
            if recording.revision > 1:
                self.ledger.remove(f"failed.{key}")
            with tracing.span("submit", order.trace, job=entered.id, lane=order.lane):
                new = JobState(job=entered, lane=order.lane, submitted_at=now(), trace=tracing.context())
            return new.changed(**fields)

        return self.ledger.change(f"job.{key}.{recording.revision}", JobState, start)


def _check_source(state: JobState) -> None:
    job = state.job
    for blob in filter(None, (job.source.content, job.source.script)):
        origin = state.origins.get(blob.name)
        if not origin and job.hider:
            raise ConflictError(
                f"{job.recording.name} was to be redacted, so no copy was kept; submit it again"
            )
        if (
            origin
            and origin.startswith("file:")
            and not ((path := path_of(origin)).is_file() and describe(path) == blob)
        ):
            raise ConflictError(f"{path} has been moved or changed; index it again")
