"""A library's ledger, queue and event log, in one SQLite file that several processes may use."""

import io
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

from filelock import FileLock

from earmark.desk.parts import Ledger
from earmark.desk.states import JobState
from earmark.errors import UnavailableError
from earmark.events import Event, Kind
from earmark.files import digest
from earmark.orders import Lane
from earmark.stores.folder import write_whole
from earmark.versions import NewerFormatError

_FORMAT_VERSION = 1
_PAGE = 500
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE ledger (key TEXT PRIMARY KEY, value BLOB NOT NULL, version INTEGER NOT NULL);
CREATE TABLE queue (position INTEGER PRIMARY KEY AUTOINCREMENT, job TEXT UNIQUE NOT NULL, lane TEXT NOT NULL);
CREATE INDEX queue_by_lane ON queue (lane, position);
CREATE TABLE events (
    position INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, revision INTEGER, id TEXT, kind TEXT,
    file TEXT, start INTEGER, UNIQUE (key, revision, id)
);
CREATE INDEX events_by_kind ON events (kind, position);
PRAGMA user_version = {_FORMAT_VERSION};
COMMIT;
"""


class Database:
    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        with self._plainly(), FileLock(path.with_suffix(".lock")):
            self._connection = sqlite3.connect(path, timeout=60, check_same_thread=False)
            (version,) = self._connection.execute("PRAGMA user_version").fetchone()
            if version > _FORMAT_VERSION:
                raise NewerFormatError(f"the library {path.parent}", version)
            self._connection.executescript(("" if version else _SCHEMA) + "PRAGMA secure_delete = ON;")

    def rows(self, query: str, *values: object) -> list[Any]:
        with self._plainly(), self._lock:
            return self._connection.execute(query, values).fetchall()

    def write(self, statement: str, *rows: Sequence[object]) -> int:
        """Run a statement for each row of values, in one transaction. Gives the number of changes."""
        with self._plainly(), self._lock, self._connection:
            return self._connection.executemany(statement, rows).rowcount

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _plainly(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise UnavailableError(f"the library {self._path.parent} cannot be used: {error}") from error


class TableLedger(Ledger):
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str) -> tuple[bytes, int] | None:
        return next(iter(self._database.rows("SELECT value, version FROM ledger WHERE key = ?", key)), None)

    def swap(self, key: str, value: bytes, version: int | None) -> bool:
        if version is None:
            return bool(self._database.write("INSERT OR IGNORE INTO ledger VALUES (?, ?, 1)", (key, value)))
        statement = "UPDATE ledger SET value = ?, version = version + 1 WHERE key = ? AND version = ?"
        return bool(self._database.write(statement, (value, key, version)))

    def remove(self, key: str) -> None:
        self._database.write("DELETE FROM ledger WHERE key = ?", [key])

    def scan(self, prefix: str) -> Iterator[bytes]:
        after, end = _range(prefix)
        query = f"SELECT key, value FROM ledger WHERE key > ? AND key < ? ORDER BY key LIMIT {_PAGE}"
        while rows := self._database.rows(query, after, end):
            after = rows[-1][0]
            yield from (value for _, value in rows)

    def count(self, prefix: str) -> int:
        query = "SELECT count(*) FROM ledger WHERE key > ? AND key < ?"
        return int(self._database.rows(query, *_range(prefix))[0][0])


def _range(prefix: str) -> tuple[str, str]:
    return f"{prefix}.", f"{prefix}/"  # The slash is the character after the full stop.


class TableQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, state: JobState) -> None:
        self._database.write("INSERT OR IGNORE INTO queue VALUES (NULL, ?, ?)", (state.job.id, state.lane))

    def remove(self, state: JobState) -> None:
        self.drop(state.job.id)

    def drop(self, job_id: str) -> None:
        self._database.write("DELETE FROM queue WHERE job = ?", [job_id])

    def length(self, lane: Lane) -> int:
        return int(self._database.rows("SELECT count(*) FROM queue WHERE lane = ?", lane)[0][0])

    def page(self, after: int, limit: int, lane: Lane | None = None) -> list[tuple[int, str]]:
        return _page(self._database, "position, job FROM queue", after, limit, "lane", lane)


class TableEvents:
    """The text lies in files, because SQLite may keep stray copies of a row that has been deleted."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._database, self._folder = database, folder

    def append(self, key: str, revision: int, events: Sequence[Event]) -> None:
        name, lines = f"{key}/{revision}-{digest(events[-1].id)}", [event.json + b"\n" for event in events]
        if not (self._folder / name).exists():
            write_whole(self._folder / name, io.BytesIO(b"".join(lines)))
        starts = accumulate(map(len, lines), initial=0)
        rows = ((key, revision, it.id, it.kind, name, at) for it, at in zip(events, starts, strict=False))
        self._database.write("INSERT OR IGNORE INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)", *rows)

    def retract(self, key: str, before: int) -> None:
        self._database.write("DELETE FROM events WHERE key = ? AND revision < ?", (key, before))
        for file in (self._folder / key).glob("[0-9]*"):
            if int(file.name.partition("-")[0]) < before:
                file.unlink(missing_ok=True)

    def read(self, after: int, limit: int, kind: Kind | None = None) -> list[tuple[int, bytes]]:
        rows, found = (
            _page(self._database, "position, file, start FROM events", after, limit, "kind", kind),
            [],
        )
        for name, own in groupby(rows, key=lambda row: row[1]):
            with suppress(FileNotFoundError), (self._folder / name).open("rb") as file:  # Just retracted.
                for position, _, start in own:
                    file.seek(start)
                    found.append((position, file.readline().rstrip()))
        return found or (self.read(rows[-1][0], limit, kind) if rows else [])


def _page(database: Database, what: str, after: int, limit: int, column: str, only: str | None) -> list[Any]:
    narrowed = f"AND {column} = ?" if only else ""
    query = f"SELECT {what} WHERE position > ? {narrowed} ORDER BY position LIMIT ?"
    return database.rows(query, after, *filter(None, [only]), limit)
