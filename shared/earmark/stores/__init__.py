"""Where artifacts lie: a folder on one machine, or a bucket for a cluster."""

from pathlib import Path
from typing import BinaryIO, Protocol


class Store(Protocol):
    """Immutable files by key. A file appears whole or not at all."""

    def put(self, key: str, path: Path) -> None: ...

    def open(self, key: str) -> BinaryIO:
        """A seekable reader that fetches only what is read."""
        ...

    def has(self, key: str) -> bool: ...

    def remove(self, key: str) -> None: ...

    def erase(self, prefix: str, keep: str | None = None) -> None:
        """Remove every file under `prefix/`, except the one whose key is `keep`."""
        ...
