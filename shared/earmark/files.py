"""One recording's blobs, as a stage sees them."""

import hashlib
import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, Literal, Protocol

from earmark.records.base import Blob
from earmark.stores import Store

DIGEST_LENGTH = 32  # hexadecimal digits of SHA-256: 128 bits
_WORTH_ASKING_BYTES = 256 * 1024  # A smaller blob is written sooner than the store is asked for it first.


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]


def describe(path: Path) -> Blob:
    with path.open("rb") as file:
        hashed = hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]
        return describe_as(path, hashed, file.tell())


def describe_as(path: Path, hashed: str, size: int) -> Blob:
    suffix = path.suffix.lower() if path.suffix.isascii() and path.suffix[1:].isalnum() else ""
    return Blob(digest=hashed, size=size, suffix=suffix)


class Origin(Protocol):
    """A user's own file: a path, or an object in a bucket."""

    def open(self, mode: Literal["rb"], /) -> BinaryIO: ...


@dataclass(frozen=True)
class Files:
    store: Store
    prefix: str
    scratch: Path
    """A folder for work in progress, removed when the task ends."""
    in_place: Mapping[str, Origin] = field(default_factory=dict)
    """The user's own files, by blob name, where they are read without being copied."""
    also: str | None = None
    """Another prefix to read from."""

    def open(self, blob: Blob) -> BinaryIO:
        if blob.name in self.in_place:
            return self.in_place[blob.name].open("rb")
        if self.also and not self.has(blob):
            return self.store.open(f"{self.also}/{blob.name}")
        return self.store.open(self._key(blob))

    def read(self, blob: Blob) -> bytes:
        with self.open(blob) as file:
            return file.read()

    def has(self, blob: Blob) -> bool:
        return self.store.has(self._key(blob))

    def add(self, path: Path) -> Blob:
        blob = describe(path)
        self.put(blob, path)
        return blob

    def put(self, blob: Blob, path: Path) -> None:
        if blob.size < _WORTH_ASKING_BYTES or not self.has(blob):
            self.store.put(self._key(blob), path)

    def write(self, content: bytes, suffix: str) -> Blob:
        path = self.scratch / f"{uuid.uuid4().hex}{suffix}"
        path.write_bytes(content)
        return self.add(path)

    def _key(self, blob: Blob) -> str:
        return f"{self.prefix}/{blob.name}"
