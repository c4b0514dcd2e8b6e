"""Search across a library."""

from pathlib import Path


def forget(folder: Path, key: str, before: int) -> None:
    """Erase a recording's revisions below `before` from the search store in this folder, if there is one."""
