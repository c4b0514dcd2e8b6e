"""A library as requests to OpenSearch's bulk API: a document for each segment, chapter and recording.

A bulk request can delete only by id, and the events of a withdrawn revision are gone. The ledger therefore
keeps, under `exported.KEY`, the most segments and chapters that any export has had of a recording.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from earmark.desk.books import Books
from earmark.errors import NotFoundError, UsageError
from earmark.events import making
from earmark.events.following import replay
from earmark.records.index import Index
from earmark.timeline import Record


class Exported(Record):
    format_version: Literal[1] = 1
    counts: dict[making.Part, int] = {}


def bulk_actions(desk: Books, index: str = "earmark", after: int = 0) -> Iterator[tuple[int, bytes]]:
    """The lines of each action for what has changed since a position, with the position of its event."""
    if not re.fullmatch(r"[a-z0-9][a-z0-9._-]{0,254}", index):
        raise UsageError("an index's name is lower-case letters and digits, with . _ or - after the first")
    return _actions(desk, index, after)


def _actions(desk: Books, name: str, after: int) -> Iterator[tuple[int, bytes]]:
    for position, body in replay(desk.events, after, "recording"):
        event = json.loads(body)
        recording = event["data"]["recording"]
        # If the recording has moved on, a later event tells.
        with suppress(NotFoundError):
            if event["type"] == "earmark.recording.deleted":
                actions = _withdrawn(desk, name, recording["key"], recording["revision"])
            elif event["type"] == "earmark.recording.finished":
                actions = _finished(desk, name, desk.published(recording["key"]).index)
            else:
                actions = iter(())
            yield from ((position, action) for action in actions)
        yield position, b""


def _finished(desk: Books, name: str, index: Index) -> Iterator[bytes]:
    key, revision = index.recording.key, index.recording.revision
    counts = Counter[making.Part]({"segment": len(index.segments), "chapter": len(index.chapters)})
    most = desk.ledger.change(
        f"exported.{key}", Exported, lambda it: Exported(counts=counts | Counter(it.counts if it else {}))
    )
    for event in making.indexed(index):
        document = {"kind": event.type.split(".")[1]} | event.data.model_dump(mode="json")
        yield _action("index", name, event.subject, revision) + _line(document)
    yield from _deletions(name, key, revision, counts, most)


def _withdrawn(desk: Books, name: str, key: str, revision: int) -> Iterator[bytes]:
    yield from _deletions(
        name, key, revision, Counter(), desk.ledger.read(f"exported.{key}", Exported) or Exported()
    )
    yield _action("delete", name, key, revision)


def _deletions(
    name: str, key: str, revision: int, kept: Counter[making.Part], most: Exported
) -> Iterator[bytes]:
    for part, count in most.counts.items():
        for number in range(kept[part], count):
            yield _action("delete", name, making.subject_of(key, part, number), revision)


def _action(verb: str, name: str, document: str, revision: int) -> bytes:
    """With the revision as its version, a request that comes late or twice undoes nothing."""
    return _line(
        {verb: {"_index": name, "_id": document, "version": revision, "version_type": "external_gte"}}
    )


def _line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"
