"""The library of one machine."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def _beside(target: Path) -> Iterator[Path]:
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def write_whole(target: Path, content: BinaryIO) -> None:
    """Write a file so that no reader, crash or power cut sees a part of it."""
    with _beside(target) as draft:
        with draft.open("wb") as file:
            shutil.copyfileobj(content, file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


class FolderStore:
    def __init__(self, root: Path) -> None:
        self.root = root

    def put(self, key: str, path: Path) -> None:
        with path.open("rb") as content:
            write_whole(self.root / key, content)

    def open(self, key: str) -> BinaryIO:
        return (self.root / key).open("rb")

    def has(self, key: str) -> bool:
        return (self.root / key).is_file()

    def remove(self, key: str) -> None:
        (self.root / key).unlink(missing_ok=True)

    def erase(self, prefix: str, keep: str | None = None) -> None:
        for folder, _, names in os.walk(self.root / prefix, topdown=False):
            for key in {Path(folder, name).relative_to(self.root).as_posix() for name in names} - {keep}:
                self.remove(key)
            with suppress(OSError):  # It holds the kept file, or a task has just written there.
                Path(folder).rmdir()
