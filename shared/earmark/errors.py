"""Failures that are told to the user in one line, with no traceback."""

import traceback
from pathlib import Path


class EarmarkError(Exception):
    """A failure whose message names its cause."""


class UsageError(EarmarkError):
    """The call itself is wrong: an unknown stage, or a setting out of range."""


class InputError(EarmarkError):
    """One input cannot be indexed, and trying again will not help."""


class NotFoundError(EarmarkError):
    """No such job or recording is known."""


class ConflictError(EarmarkError):
    """The job or recording is not in a state that allows this."""


class UnavailableError(EarmarkError):
    """A model, the broker or the store cannot be had. The message says which, and what to do."""


class OutageError(UnavailableError):
    """The broker or the store did not answer. It is no fault of the task, which is tried again."""


def cause_of(error: BaseException, stage: str) -> str:
    """Why a task failed, in one line.

    An unforeseen error is told by its type and place. Its text may quote the transcript, and the cause
    goes into logs, traces and events.
    """
    if isinstance(error, EarmarkError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{stage} failed: {error.strerror.lower()}" + (
            f" ({error.filename})" if error.filename else ""
        )
    if isinstance(error, MemoryError):
        return f"{stage} ran out of memory"
    last = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" at {'/'.join(Path(it.filename).parts[-2:])}:{it.lineno}" for it in last)
    return f"{stage} failed: {type(error).__name__}{place}"
