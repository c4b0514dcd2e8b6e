"""What follows a job's last task, or a deletion: events go out, and what may not stay is erased.

Every step can be repeated, so whoever finds a job over but not ended takes them all.
"""

from contextlib import suppress

from earmark import events, search
from earmark.areas import EDITS, PLAIN, REDACTED, raw
from earmark.desk.books import Books
from earmark.desk.published import Published
from earmark.desk.states import JobState, JobView, RecordingState, Tally, now
from earmark.errors import NotFoundError
from earmark.graph import TRANSCRIPT
from earmark.records.transcript import Transcript

TALLIED_MINUTES = 60


def end(books: Books, state: JobState) -> JobState:
    """Finish a job that is over, and free its place in the queue."""
    if not state.ended_at:
        job, key, moment = state.job, state.job.recording.key, now()
        if state.published:
            _announce(books, Published(state, books.store))
        if job.hider:
            tidy(books, key, job.recording.revision)
        unheard = state.cancelled or job.recording.is_passing
        if state.cause and not unheard and books.recording(key).revision == job.recording.revision:
            view = state.changed(ended_at=moment).view
            books.events.append(key, job.recording.revision, [events.failed(job.recording, state.cause)])
            books.ledger.change(f"failed.{key}", JobView, lambda _: view)
        state = books.update(job.id, lambda it: it if it.ended_at else it.changed(ended_at=moment))
        if state.ended_at == moment and not state.cancelled:
            _count(books, state)
    books.queue.remove(state)
    return state


def cancel(books: Books, job_id: str) -> JobState:
    return end(
        books, books.update(job_id, lambda state: state if state.over else state.changed(cancelled=True))
    )


def tidy(books: Books, key: str, revision: int) -> None:
    """Erase what a job that is over may not leave. A task that outlasts its job ends with this too."""
    recording = books.ledger.read(f"recording.{key}", RecordingState)
    if not (recording and recording.last):
        erase(books, key, recording.revision if recording else revision + 1)
        return
    areas = [raw(revision)]
    if recording.last.hider and recording.published == recording.revision > 1:
        areas.append(PLAIN)
        for state in books.states(key, recording.revision):
            if not state.job.hider:
                _forget_job(books, state)
    for area in areas:
        books.ledger.remove(f"recipe.{key}.{area}")
        books.store.erase(f"{key}/{area}")


def erase(books: Books, key: str, revision: int) -> None:
    """Remove all that a deleted recording had, but for its tombstone at this revision."""
    for state in books.states(key, revision):
        _forget_job(books, state)
    for area in (PLAIN, REDACTED, *map(raw, range(1, revision))):
        books.ledger.remove(f"recipe.{key}.{area}")
    books.ledger.remove(f"failed.{key}")
    books.store.erase(key)
    _retract(books, key, revision)


def _forget_job(books: Books, state: JobState) -> None:
    books.ledger.remove(f"job.{state.job.recording.key}.{state.job.recording.revision}")
    if not state.ended_at:
        books.queue.remove(state)


def _announce(books: Books, published: Published) -> None:
    job = published.state.job
    key, revision = job.recording.key, job.recording.revision
    newest = books.update_recording(key, lambda it: it.changed(published=max(it.published or 0, revision)))
    if newest.published != revision or job.recording.is_passing:
        return
    books.events.append(key, revision, events.of_index(published.index))
    # Asked again, since a deletion or a later revision may have overtaken this one's events.
    standing = books.ledger.read(f"recording.{key}", RecordingState) or newest
    if (current := standing.published or standing.revision) > 1:
        _retract(books, key, current)
    if job.hider:
        _reword_edits(books, published)
    if published.state.base:
        _drop_files(books, published)


def _retract(books: Books, key: str, before: int) -> None:
    books.events.retract(key, before)
    search.forget(books.folder, key, before)


def _reword_edits(books: Books, published: Published) -> None:
    """A correction may hold what redaction has just removed."""
    job, key = published.state.job, published.state.job.recording.key
    if job.edits and books.recording(key).edits == job.edits:
        transcript = published.artifact(TRANSCRIPT, Transcript)
        assert transcript
        clean = books.write_edits(key, books.read_edits(key, job.edits).as_in(transcript))
        books.update_recording(key, lambda it: it.changed(edits=clean) if it.edits == job.edits else it)
    if kept := books.recording(key).edits:
        books.store.erase(f"{key}/{EDITS}", keep=f"{key}/{EDITS}/{kept.name}")


def _drop_files(books: Books, published: Published) -> None:
    """Each correction makes a revision, and the index and report of the one before it would pile up."""
    key = published.state.job.recording.key
    with suppress(NotFoundError, FileNotFoundError):
        earlier = Published(books.state(f"{key}-{published.state.base}"), books.store)
        for name in ("index.json", "report.html"):
            if (blob := earlier.publication.files[name]) != published.publication.files[name]:
                books.store.remove(f"{earlier.files.prefix}/{blob.name}")


def _count(books: Books, state: JobState) -> None:
    minute = int(now().timestamp() // 60)

    def add(tally: Tally | None) -> Tally:
        so_far = tally if tally and tally.minute == minute else Tally(minute=minute)
        audio_ms = 0 if state.base else state.duration_ms
        return Tally(minute=minute, jobs=so_far.jobs + 1, audio_ms=so_far.audio_ms + audio_ms)

    books.ledger.change(f"tally.{minute % TALLIED_MINUTES}", Tally, add)
