"""What a desk is built from. SQLite provides them on one machine, and JetStream in a cluster."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from earmark.desk.states import JobState
from earmark.events import Event, Kind
from earmark.orders import Lane
from earmark.timeline import Record
from earmark.versions import load

R = TypeVar("R", bound=Record)


class Ledger(Protocol):
    """Small records by dotted key.

    recording.KEY             a recording's latest job, its published revision and its edits
    job.KEY.REVISION          a job's state
    recipe.KEY.AREA           the first result of each recipe
    failed.KEY                the failure of a recording's latest job
    tally.MINUTE              what ended in one of the last sixty minutes

    A job only ever names its keys in full, since nats-server 2.9 tries a pattern against every key.
    """

    def get(self, key: str) -> tuple[bytes, int] | None:
        """A value and its version."""
        ...

    def swap(self, key: str, value: bytes, version: int | None) -> bool:
        """Write the value if the key is still at that version, or for None, still missing."""
        ...

    def remove(self, key: str) -> None: ...

    def scan(self, prefix: str) -> Iterator[bytes]:
        """The values under `prefix.`"""
        ...

    def count(self, prefix: str) -> int: ...

    def read(self, key: str, kind: type[R]) -> R | None:
        found = self.get(key)
        return load(kind, found[0]) if found else None

    def change(self, key: str, kind: type[R], change: Callable[[R | None], R]) -> R:
        """Apply a change to a record's newest value, by compare-and-set."""
        while True:
            found = self.get(key)
            old = load(kind, found[0]) if found else None
            new = change(old)
            if new is old or self.swap(key, new.model_dump_json().encode(), found[1] if found else None):
                return new


class Queue(Protocol):
    """The jobs that have not ended, in the order of their submission."""

    def add(self, state: JobState) -> None:
        """A job that is already there keeps its place."""
        ...

    def remove(self, state: JobState) -> None: ...

    def length(self, lane: Lane) -> int: ...

    def page(self, after: int, limit: int, lane: Lane | None = None) -> list[tuple[int, str]]:
        """The position and id of each of the next jobs."""
        ...


class EventLog(Protocol):
    def append(self, key: str, revision: int, events: Sequence[Event]) -> None: ...

    def retract(self, key: str, before: int) -> None:
        """Remove the events of a recording's earlier revisions."""
        ...

    def read(self, after: int, limit: int, kind: Kind | None = None) -> list[tuple[int, bytes]]:
        """The position and JSON of each of the next events. It does not wait for more."""
        ...
