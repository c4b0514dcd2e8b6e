"""What search systems are told, as CloudEvents."""

import json
from dataclasses import dataclass
from typing import Literal

from earmark.records.index import Identity, Index

Kind = Literal["segment", "chapter", "recording"]


@dataclass(frozen=True)
class Event:
    id: str
    kind: Kind
    json: bytes


def of_index(index: Index) -> list[Event]:
    """A revision's events. The last is its completion marker."""
    return [_about(index.recording, "finished")]


def failed(recording: Identity, cause: str) -> Event:
    return _about(recording, "failed", cause=cause)


def deleted(recording: Identity) -> Event:
    return _about(recording, "deleted")


def _about(recording: Identity, what: str, **data: str) -> Event:
    name = f"{recording.key}-{recording.revision}-{what}"
    event = {"specversion": "1.0", "id": name, "source": "earmark", "type": f"earmark.recording.{what}"}
    about = {"id": recording.id, "key": recording.key, "revision": recording.revision}
    return Event(name, "recording", json.dumps(event | {"data": {"recording": about, **data}}).encode())
