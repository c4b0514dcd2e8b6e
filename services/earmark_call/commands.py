"""`earmark calls`."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, echo

from earmark.errors import InputError, NotFoundError
from earmark.terminal import plain

if TYPE_CHECKING:
    from earmark.records.index import Index


def calls(
    results: Annotated[
        list[Path] | None,
        Argument(
            help="Folders of results, or index.json files. The whole library if none is named.",
            metavar="[PATH]...",
            exists=True,
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(help="Write here, and not to standard output.", metavar="FILE", dir_okay=False)
    ] = None,
) -> None:
    """Write a CSV table with one row per call."""
    from earmark.call_table import call_table
    from earmark.tables import csv_lines

    unreadable: list[InputError] = []
    header, rows = call_table(_in_folders(results, unreadable) if results else _in_library())
    for error in unreadable:
        echo(plain(f"earmark: {error}"), err=True)
    if not rows:
        raise InputError("no recording there was indexed with --profile call")
    table = "".join(csv_lines(header, rows)).encode()
    if out:
        out.write_bytes(table)
    else:
        sys.stdout.buffer.write(table)
    if unreadable:
        raise Exit(1)


def _in_folders(paths: list[Path], unreadable: list[InputError]) -> Iterator["Index"]:
    from earmark.records.index import INDEX_FILE
    from earmark.results import read_index

    found = (file for path in paths for file in (sorted(path.rglob(INDEX_FILE)) if path.is_dir() else [path]))
    for file in {file.resolve(): file for file in found}.values():
        try:
            yield read_index(file)
        except InputError as error:
            unreadable.append(error)


def _in_library() -> Iterator["Index"]:
    from earmark.desk.opening import open_desk

    with open_desk() as desk:
        for job in (recording.last for recording in desk.recordings()):
            if job and "call" in job.stages:
                with suppress(NotFoundError):  # It has no results yet, or has just been deleted.
                    yield desk.published(job.recording.key).index
