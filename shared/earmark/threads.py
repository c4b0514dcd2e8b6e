"""Sharing a process between tasks.

Runners fill the cores with whole tasks, so numerical libraries are kept to one thread each. A task
that has independent pieces spreads them, which keeps the cores busy when it runs alone.
"""

import functools
import math
import os
import threading
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

_PIECE_THREAD = "earmark-piece"
_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def cores() -> int:
    """The processor cores that this process may use, within its container's quota."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quota, period = _QUOTA.read_text().split() if _QUOTA.exists() else ("max", "")
    return allowed if quota == "max" else min(allowed, math.ceil(int(quota) / int(period)))


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), _PIECE_THREAD)


def spread(work: Callable[[T], R], pieces: Sequence[T]) -> list[R]:
    """`work` on each piece, in order, on threads that all tasks share."""
    if threading.current_thread().name.startswith(_PIECE_THREAD):  # Waiting here could block the whole pool.
        return list(map(work, pieces))
    return list(_pool().map(work, pieces))


def once(load: Callable[P, R]) -> Callable[P, R]:
    """Like `functools.cache`, but threads that ask together wait for one call."""
    lock = threading.Lock()
    loaded: dict[Hashable, R] = {}

    @functools.wraps(load)
    def cached(*args: P.args, **kwargs: P.kwargs) -> R:
        key = args, tuple(kwargs.items())
        with lock:
            if key not in loaded:
                loaded[key] = load(*args, **kwargs)
            return loaded[key]

    return cached
