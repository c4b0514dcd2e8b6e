"""The search store: one SQLite file with an FTS5 index, which several processes may use.

Erasing shapes it. SQLite zeroes what is deleted, but when it moves rows between pages it can leave stale
copies of them behind. Overflow pages never move, so a page of padding pushes all content into those, and
the index holds only hashes of words. APSW brings an SQLite whose FTS5 removes entries at once.
"""

import json
import struct
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, LifoQueue
from typing import Any

import apsw
from filelock import FileLock

from earmark.errors import UnavailableError

FORMAT_VERSION = 1
PASSAGE = 64  # sentences a row
TERM_BYTES = 5

# A sentence's id is its recording's number, its strand's and its own position, in this many bits each.
POSITION_BITS, STRAND_BITS = 20, 16
NUMBER_SHIFT = POSITION_BITS + STRAND_BITS

_PAGE_BYTES = 4096
_PADDING = f"zeroblob({_PAGE_BYTES})"
_PATIENCE_MS = 300_000
_SETTINGS = f"""
PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -16384; PRAGMA mmap_size = {2**31};
"""
_HEAD = struct.Struct("<qI")
_SCHEMA = f"""
CREATE TABLE state (position INTEGER NOT NULL, generation INTEGER NOT NULL);
INSERT INTO state VALUES (0, random() >> 8);
CREATE TABLE recordings (
    number INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, revision INTEGER, padding, card, ids, signs, terms
);
CREATE UNIQUE INDEX recordings_by_key ON recordings (key, revision);
CREATE TABLE passages (id INTEGER PRIMARY KEY, padding, vectors, sentences);
CREATE VIRTUAL TABLE words USING fts5(terms, content = '', columnsize = 0, tokenize = 'ascii');
-- Erasing seeks each entry in each segment, so small pages and few segments halve its time.
INSERT INTO words (words, rank) VALUES ('secure-delete', 1), ('pgsz', 1000), ('automerge', 2);
PRAGMA user_version = {FORMAT_VERSION};
"""


class UnreadableStoreError(UnavailableError):
    def __init__(self, path: Path, why: object) -> None:
        super().__init__(f"the search store {path} cannot be read: {why}. Run `earmark search --rebuild`.")


@dataclass(frozen=True)
class Document:
    """A recording as it is stored. Its sentences' ids still lack the recording's number."""

    key: str
    revision: int
    card: bytes
    ids: bytes
    """Of the sentences that can be found by meaning."""
    signs: bytes
    terms: list[tuple[int, bytes]]
    passages: list[tuple[bytes, bytes]]
    """The vectors and the lines of each run of `PASSAGE` sentences."""


class Session:
    """One transaction."""

    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection

    @property
    def position(self) -> int:
        """Of the last event that was taken in."""
        return int(self._rows("SELECT position FROM state")[0][0])

    @property
    def generation(self) -> int:
        """Changes whenever the recordings do."""
        return int(self._rows("SELECT generation FROM state")[0][0])

    def listing(self) -> list[tuple[int, str, int]]:
        """The number, key and revision of each recording, in the order of their coming."""
        return sorted(self._rows("SELECT number, key, revision FROM recordings"))

    def revision(self, key: str) -> int | None:
        return next(
            (int(it) for (it,) in self._rows("SELECT revision FROM recordings WHERE key = ?", key)), None
        )

    def card(self, number: int) -> bytes:
        return bytes(self._rows("SELECT card FROM recordings WHERE number = ?", number)[0][0])

    def signs(self, number: int) -> tuple[bytes, bytes]:
        ids, signs = self._rows("SELECT ids, signs FROM recordings WHERE number = ?", number)[0]
        return ids, signs

    def line(self, number: int, position: int) -> bytes:
        ((lines,),) = self._rows("SELECT sentences FROM passages WHERE id = ?", _passage(number, position))
        return bytes(lines.split(b"\n")[position % PASSAGE])

    def vectors(self, ids: Sequence[int], size: int) -> bytes:
        rows = []
        with self._connection.blob_open(
            "main", "passages", "vectors", _passage(*parts(ids[0])), False
        ) as blob:
            for number, position in map(parts, ids):
                blob.reopen(_passage(number, position))
                blob.seek(position % PASSAGE * size)
                rows.append(blob.read(size))
        return b"".join(rows)

    def matching(self, expression: str, strands: Sequence[int] | None, limit: int) -> list[int]:
        """The ids of the last sentences that match, in all strands or in these, which are in order."""
        query, values = "SELECT ~rowid FROM words WHERE words MATCH ?", list[Any]([expression])
        if strands is not None:
            query += " AND rowid BETWEEN ~? AND ~?"
            query += f" AND ~rowid >> {POSITION_BITS} IN (SELECT value FROM json_each(?))"
            values += [(strands[-1] + 1) << POSITION_BITS, strands[0] << POSITION_BITS, json.dumps(strands)]
        return [found for (found,) in self._rows(f"{query} ORDER BY rowid LIMIT ?", *values, limit)]

    def advance(self, position: int) -> None:
        self._rows("UPDATE state SET position = ?", position)

    def add(self, document: Document) -> None:
        terms = b"".join(
            _HEAD.pack(own, len(terms)) + terms for own, terms in sorted(document.terms, reverse=True)
        )
        ((number,),) = self._rows(
            f"INSERT INTO recordings VALUES (NULL, ?, ?, {_PADDING}, ?, ?, ?, ?) RETURNING number",
            *(document.key, document.revision, document.card, document.ids, document.signs, terms),
        )
        self._connection.executemany(
            f"INSERT INTO passages VALUES (?, {_PADDING}, ?, ?)",
            [(_passage(number, n * PASSAGE), *passage) for n, passage in enumerate(document.passages)],
        )
        self._connection.executemany(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)", _entries(number, terms)
        )
        self._rows("UPDATE state SET generation = generation + 1")

    def remove(self, key: str, before: int) -> bool:
        gone = self._rows(
            "DELETE FROM recordings WHERE key = ? AND revision < ? RETURNING number, terms", key, before
        )
        for number, terms in gone:
            self._rows(
                "DELETE FROM passages WHERE id >= ? AND id < ?", _passage(number), _passage(number + 1)
            )
            self._connection.executemany(
                "INSERT INTO words (words, rowid, terms) VALUES ('delete', ?, ?)", _entries(number, terms)
            )
            self._rows("UPDATE state SET generation = generation + 1")
        return bool(gone)

    def _rows(self, query: str, *values: Any) -> list[Any]:
        return self._connection.execute(query, values).fetchall()


class Store:
    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        self.path = path
        self._idle = LifoQueue[apsw.Connection]()

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._connection() as connection, connection:
            yield Session(connection)

    @contextmanager
    def writing(self) -> Iterator[Session]:
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            try:
                yield Session(connection)
                connection.execute("COMMIT")
            finally:
                if connection.in_transaction:
                    connection.execute("ROLLBACK")

    def forget(self, key: str, before: int) -> None:
        with self.writing() as session:
            session.remove(key, before)
        # Even if nothing was left to remove: whoever removed it may have been interrupted just here.
        with self._connection() as connection:
            _empty_journal(connection)

    def clear(self) -> None:
        """Start again with an empty store, whatever state the file is in."""
        self.close()
        with self._plainly(), self._alone():
            connection = self._connect()
            try:
                _reset(connection)
            finally:
                connection.close()

    def close(self) -> None:
        with suppress(Empty):
            while True:
                self._idle.get_nowait().close()

    @contextmanager
    def _connection(self) -> Iterator[apsw.Connection]:
        with self._plainly():
            try:
                connection = self._idle.get_nowait()
            except Empty:
                connection = self._connect()
            try:
                if connection.pragma("user_version") != FORMAT_VERSION:
                    self._make_current(connection)
                connection.execute(_SETTINGS).fetchall()
                yield connection
            finally:
                self._idle.put(connection)

    def _connect(self) -> apsw.Connection:
        connection = apsw.Connection(str(self.path))
        connection.set_busy_timeout(_PATIENCE_MS)
        return connection

    def _make_current(self, connection: apsw.Connection) -> None:
        with self._alone():
            if (version := connection.pragma("user_version")) > FORMAT_VERSION:
                raise UnreadableStoreError(
                    self.path, f"a newer Earmark wrote it, in format version {version}"
                )
            if version < FORMAT_VERSION:
                _reset(connection)

    def _alone(self) -> FileLock:
        return FileLock(self.path.with_name("format.lock"))

    @contextmanager
    def _plainly(self) -> Iterator[None]:
        try:
            yield
        except (apsw.CorruptError, apsw.NotADBError) as error:
            raise UnreadableStoreError(self.path, error) from error
        except apsw.Error as error:
            raise UnavailableError(f"the search store {self.path} cannot be used: {error}") from error


def parts(sentence: int) -> tuple[int, int]:
    """The recording's number and the position in a sentence's id."""
    return sentence >> NUMBER_SHIFT, sentence % (1 << POSITION_BITS)


def _passage(number: int, position: int = 0) -> int:
    return number << POSITION_BITS | position // PASSAGE


def _entries(number: int, terms: bytes) -> Iterator[tuple[int, str]]:
    """Ids are complemented to put the newest first: FTS5 reads forwards three times as fast as backwards."""
    start = 0
    while start < len(terms):
        own, size = _HEAD.unpack_from(terms, start)
        start += _HEAD.size + size
        yield ~(number << NUMBER_SHIFT | own), terms[start - size : start].hex(" ", TERM_BYTES)


def _reset(connection: apsw.Connection) -> None:
    with suppress(apsw.CorruptError, apsw.NotADBError):
        connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()  # A reset then keeps WAL mode.
    connection.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 1)
    connection.execute("VACUUM")
    connection.config(apsw.SQLITE_DBCONFIG_RESET_DATABASE, 0)
    connection.pragma("page_size", _PAGE_BYTES)
    connection.pragma("journal_mode", "WAL")
    connection.execute(f"BEGIN IMMEDIATE; {_SCHEMA} COMMIT")
    _empty_journal(connection)


def _empty_journal(connection: apsw.Connection) -> None:
    """SQLite waits for readers and writers by itself, but not for another checkpoint."""
    deadline = time.monotonic() + _PATIENCE_MS / 1000
    while True:
        try:
            connection.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
            return
        except apsw.BusyError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
