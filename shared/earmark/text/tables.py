"""Large word lists, read from disk a word at a time.

The libraries' own lists take up to 2.7 s and 140 MB a language to load, and a recording needs a few
thousand of their words. So each is copied once into a table among the converted models.
"""

import functools
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar, cast

from earmark.files import digest
from earmark.models import hub

V = TypeVar("V", str, float)

_FILE = "words.sqlite"
_REMEMBERED = 30_000


class WordTable(Mapping[str, V]):
    """What `read` takes from a package for a language. Threads may share it."""

    def __init__(self, package: str, language: str, read: Callable[[str], Iterable[tuple[str, V]]]) -> None:
        def convert(folder: Path) -> None:
            with closing(sqlite3.connect(folder / _FILE)) as table, table:
                table.execute("CREATE TABLE words (word TEXT PRIMARY KEY, value) WITHOUT ROWID")
                table.executemany("INSERT INTO words VALUES (?, ?)", read(language))

        source = Path(getattr(find_spec(package), "origin", ""))
        folder = hub.converted(source, f"words1-{digest(f'{version(package)} {language}')}", convert)
        uri = f"{(folder / _FILE).absolute().as_uri()}?immutable=1"
        self._table, self._lock = sqlite3.connect(uri, uri=True, check_same_thread=False), threading.Lock()
        self._found = functools.lru_cache(_REMEMBERED)(
            lambda word: self._rows("SELECT value FROM words WHERE word = ?", word)
        )
        self._filled = bool(self._rows("SELECT 1 FROM words LIMIT 1"))

    def _rows(self, query: str, *values: str) -> tuple[object, ...]:
        with self._lock:
            return tuple(value for (value,) in self._table.execute(query, values))

    def __getitem__(self, word: str) -> V:
        if not (found := self._found(word)):
            raise KeyError(word)
        return cast("V", found[0])

    def __iter__(self) -> Iterator[str]:
        return map(str, self._rows("SELECT word FROM words"))

    def __len__(self) -> int:
        return cast("int", self._rows("SELECT count(*) FROM words")[0])

    def __bool__(self) -> bool:
        return self._filled
