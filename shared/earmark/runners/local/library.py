"""One machine's library. Several processes may use it at once."""

from contextlib import suppress
from pathlib import Path
from typing import Self

import platformdirs
from pydantic import Field

from earmark.config import Environment
from earmark.desk import ending
from earmark.desk.verbs import Desk
from earmark.errors import NotFoundError
from earmark.job import Job
from earmark.runners.local.database import Database, TableEvents, TableLedger, TableQueue
from earmark.scratch import own_folder
from earmark.stores.folder import FolderStore


class LibrarySettings(Environment):
    home: Path = Field(platformdirs.user_data_path("earmark"), description="The library of artifacts.")


class Library:
    def __init__(self, home: Path | None = None) -> None:
        self.home = (home or LibrarySettings().home).expanduser()
        self.home.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._database = database = Database(self.home / "library.sqlite")
        self.queue = TableQueue(database)
        store = FolderStore(self.home / "recordings")
        events = TableEvents(database, self.home / "events")
        self.desk = Desk(TableLedger(database), self.queue, events, store, self.home)
        self._scratch = own_folder(self.home / "scratch", self._cancel_tied)

    def tie(self, job: Job) -> None:
        """Have a job cancelled if this process leaves it unfinished, so that nothing unredacted stays."""
        (self.scratch / f"{job.id}.job").touch()

    def __enter__(self) -> Self:
        self.scratch = self._scratch.__enter__()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self._scratch.__exit__(None, None, None)
        if not failure:  # After an interruption, tasks may still be running.
            self._database.close()

    def _cancel_tied(self, folder: Path) -> None:
        for tied in folder.glob("*.job"):
            with suppress(NotFoundError):
                state = ending.cancel(self.desk, tied.stem)
                ending.tidy(self.desk, state.job.recording.key, state.job.recording.revision)
