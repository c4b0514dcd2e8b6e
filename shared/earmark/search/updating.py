"""Bringing the store up to date with the desk's recording events."""

import io
import json
import logging
from collections.abc import Generator
from contextlib import suppress
from datetime import date

import numpy as np
from filelock import FileLock
from pydantic import ValidationError

from earmark.desk.books import Books
from earmark.desk.published import Published
from earmark.desk.states import RecordingState
from earmark.errors import NotFoundError, cause_of
from earmark.records.topics import Embeddings
from earmark.search.documents import document_of
from earmark.search.store import Document, Store

log = logging.getLogger(__name__)


def backlog(desk: Books, store: Store, limit: int) -> list[tuple[int, bytes]]:
    with store.reading() as session:
        position = session.position
    return desk.events.read(position, limit, "recording")


def updates(desk: Books, store: Store, patience_s: float = -1) -> Generator[None, None, None]:
    """Take in the backlog, yielding after each event. One caller works at a time, and the rest wait."""
    while backlog(desk, store, 1):
        with FileLock(store.path.with_name("update.lock"), timeout=patience_s):
            with store.reading() as session:
                after = session.position
            for position, event in desk.events.read(after, 100, "recording"):
                if not _take_in(desk, store, json.loads(event)["data"]["recording"]["key"], after, position):
                    break
                after = position
                yield


def _take_in(desk: Books, store: Store, key: str, after: int, position: int) -> bool:
    """Mirror what the desk has now, whatever the event said. False if the store was cleared meanwhile."""
    revision = _published(desk, key)
    with store.reading() as session:
        held = session.revision(key)
    document = None
    if held != revision:
        if held:
            store.forget(key, revision or held + 1)
        document = _read(desk, key) if revision else None
    with store.writing() as session:
        if session.position != after:
            return False
        # Asked while no one else can write: the desk has either moved on by now, or will call `forget` later.
        if document and _published(desk, key) == document.revision and not session.revision(key):
            session.add(document)
        session.advance(position)
    return True


def _published(desk: Books, key: str) -> int | None:
    recording = desk.ledger.read(f"recording.{key}", RecordingState)
    return recording.published if recording else None


def _read(desk: Books, key: str) -> Document | None:
    """One recording's lost or damaged files must not hold up the others."""
    try:
        published = desk.published(key)
        vectors, fingerprint = np.empty((len(published.index.segments), 0), np.float32), None
        if published.index.segments and (embeddings := published.artifact("embed", Embeddings)):
            vectors = np.load(io.BytesIO(published.files.read(embeddings.vectors)))
            fingerprint = embeddings.fingerprint
        return document_of(published.index, _date(desk, published), vectors, fingerprint)
    except NotFoundError:
        return None
    except (FileNotFoundError, ValidationError) as error:
        log.warning(
            "a recording is left out of search", extra={"key": key, "cause": cause_of(error, "reading")}
        )
        return None


def _date(desk: Books, published: Published) -> date:
    recording = published.index.recording
    with suppress(ValueError):
        return date.fromisoformat(str(recording.metadata.get("date"))[:10])
    earlier = desk.states(recording.key, recording.revision)
    return min(state.submitted_at for state in [published.state, *earlier]).date()
