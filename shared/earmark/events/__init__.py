"""What search systems are told, as CloudEvents."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, cast

from earmark.records.index import Identity, Index

if TYPE_CHECKING:
    from earmark.events.records import AnyEvent

Kind = Literal["segment", "chapter", "recording"]


@dataclass(frozen=True)
class Event:
    id: str
    kind: Kind
    json: bytes


def of_index(index: Index) -> list[Event]:
    """A revision's events. The last is its completion marker."""
    from earmark.events import making

    return list(map(_packed, making.indexed(index)))


def failed(recording: Identity, cause: str) -> Event:
    from earmark.events import making

    return _packed(making.failed(recording, cause))


def deleted(recording: Identity) -> Event:
    from earmark.events import making

    return _packed(making.deleted(recording))


def _packed(event: "AnyEvent") -> Event:
    return Event(event.id, cast(Kind, event.type.split(".")[1]), event.model_dump_json().encode())
