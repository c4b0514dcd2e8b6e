"""Downloading a model from Hugging Face."""

import errno
import io
from pathlib import Path
from typing import Any

from huggingface_hub import is_offline_mode, snapshot_download
from huggingface_hub.utils.tqdm import tqdm

from earmark.errors import UnavailableError
from earmark.models.hub import DownloadWatcher


def download(name: str, patterns: tuple[str, ...], watcher: DownloadWatcher | None) -> Path:
    """Progress goes to the watcher, or without one to the client's own bars."""

    class Relay(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"file": io.StringIO(), "disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> None:
            if watcher and self.unit == "B" and self.total:
                watcher(name, int(self.n), int(self.total))

    try:
        return Path(
            snapshot_download(name, allow_patterns=list(patterns), tqdm_class=Relay if watcher else None)
        )
    except Exception as error:  # The client raises its own, its HTTP library's and the system's errors.
        raise UnavailableError(f"the model {name} {_trouble(error)}") from error


def _trouble(error: Exception) -> str:
    if is_offline_mode():
        return "is not on this machine. `earmark models pull` fetches it, unless HF_HUB_OFFLINE is set."
    if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS, errno.ENOSPC, errno.EDQUOT):
        return f"could not be saved ({error.strerror}). Set HF_HOME to a writable folder with room for it."
    return (
        f"is not a folder and could not be downloaded from Hugging Face ({type(error).__name__}). "
        "Check its name and the connection, or name a folder that holds it."
    )
