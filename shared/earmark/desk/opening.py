"""Choosing between the library of this machine and a cluster."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import platformdirs
from pydantic import Field

from earmark.config import Environment, read_environment
from earmark.desk.verbs import Desk
from earmark.runners.local.library import Library


class DeskSettings(Environment):
    runner: Literal["auto", "local", "cluster"] = Field(
        "auto", description="`auto` is the cluster if EARMARK_NATS_URL is set or `make up` has started one."
    )
    retention_days: float | None = Field(
        None, gt=0, description="Recordings are deleted this long after their latest job. Kept if unset."
    )


def local_cluster_folder() -> Path:
    """Where `make up` keeps its servers' data and credentials."""
    return Path(os.environ.get("EARMARK_CLUSTER") or platformdirs.user_state_path("earmark") / "cluster")


def uses_cluster() -> bool:
    runner = read_environment(DeskSettings).runner
    found = os.environ.get("EARMARK_NATS_URL") or (local_cluster_folder() / "processes.json").exists()
    return runner == "cluster" or (runner == "auto" and bool(found))


@contextmanager
def open_desk(*, working: bool = False) -> Iterator[Desk]:
    """The desk in use. With `working`, and no cluster, this process runs the queued jobs meanwhile."""
    if uses_cluster():
        from earmark.runners.cluster.connection import cluster_desk

        with cluster_desk() as desk:
            yield desk
        return
    with Library() as library:
        if not working:
            yield library.desk
            return
        from earmark.runners.local.embedded import working_on

        with working_on(library):
            yield library.desk
