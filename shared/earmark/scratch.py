"""A process's folder for work in progress. If the process dies, the next one removes it."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout


@contextmanager
def own_folder(root: Path, last_look: Callable[[Path], None] = lambda folder: None) -> Iterator[Path]:
    """A new folder in `root`. `last_look` sees each folder before it is removed, abandoned ones too."""

    def remove(folder: Path) -> None:
        last_look(folder)
        shutil.rmtree(folder, ignore_errors=True)

    root.mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(root / "lock"):
        for folder in filter(Path.is_dir, root.iterdir()):
            with suppress(Timeout, FileNotFoundError), FileLock(folder / "lock", timeout=0):
                remove(folder)
        own = Path(tempfile.mkdtemp(dir=root))
        held = FileLock(own / "lock", thread_local=False)
        held.acquire()
    try:
        yield own
    finally:
        remove(own)
        held.release()
