"""Keeping a process's memory from growing with the length of a recording."""

import ctypes
import gc
import platform

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_ARENA_MAX = -8
_NEW_OBJECTS = 20_000  # between two collections


def tune_memory() -> None:
    """For a process of Earmark's own. Call it before threads start.

    glibc would give each thread a heap of its own, and each would stay as large as its largest task made it.
    And Python would search a long transcript's many small records for cycles again and again.
    """
    gc.set_threshold(_NEW_OBJECTS)
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)


def release_memory() -> None:
    """Hand back what a task's arrays took. Python's own objects lie apart, and could not reuse it."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)
