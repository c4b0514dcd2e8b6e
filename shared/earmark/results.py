"""A recording's results folder: writing it from a finished job, and reading it back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from earmark.desk.published import Published
from earmark.desk.states import JobState
from earmark.errors import EarmarkError, InputError, UsageError, cause_of
from earmark.files import describe
from earmark.inputs import Input, claim
from earmark.records.index import INDEX_FILE, Index
from earmark.stores import Store
from earmark.stores.folder import write_whole
from earmark.versions import load


@dataclass(frozen=True)
class Outcome:
    """What became of one input."""

    source: Path
    folder: Path
    error: str | None = None
    """Why the input was not indexed, or not wholly. If only a late stage failed, `folder` has the rest."""
    computed: int = 0
    """The tasks that this run computed, and did not find in the library."""
    job: str | None = None
    """The id of its job."""

    @property
    def index(self) -> Index:
        if self.error:
            raise EarmarkError(f"{self.source}: {self.error}")
        return read_index(self.folder)


def read_index(path: Path) -> Index:
    """The index in an `index.json`, or in the results folder that holds one."""
    file = path / INDEX_FILE if path.is_dir() else path
    try:
        return load(Index, file.read_bytes(), file)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        raise InputError(
            f"{file} is not an index that this version reads ({place} {problem['msg']})"
        ) from error


def with_reference_files(
    results: Sequence[Path], reference: Path, suffixes: Sequence[str]
) -> Iterator[tuple[Index, Path]]:
    """Each index with a user's reference: that file, or the one in that folder named like the recording."""
    if len(results) > 1 and not reference.is_dir():
        raise UsageError("for several recordings, --reference is a folder of files named like them")
    for index in map(read_index, results):
        name = Path(index.recording.name)
        named = [reference / f"{stem}{suffix}" for stem in (name.name, name.stem) for suffix in suffixes]
        file = next(filter(Path.is_file, named), None) if reference.is_dir() else reference
        if not file:
            raise InputError(
                f"{reference} has no reference for {name}: name it {name.stem}{' or '.join(suffixes)}"
            )
        yield index, file


def outcome_of(state: JobState, store: Store, item: Input, computed: int = 0) -> Outcome:
    """What became of a job that has ended. Its results, if it has any, go to the input's folder."""
    cause = state.cause
    try:
        if state.published:
            _deliver(Published(state, store), item)
    except OSError as error:
        cause = cause_of(error, "writing the results")
    return Outcome(item.path, item.folder, cause, computed, state.job.id)


def _deliver(published: Published, item: Input) -> None:
    """Copy a job's published files to its results folder, `index.json` last."""
    blobs = published.publication.files
    claim(item, published.state.job.source.content, blobs)
    for name in sorted(blobs, key=lambda name: name == INDEX_FILE):
        target = item.folder / name
        if not (target.is_file() and describe(target).digest == blobs[name].digest):
            with published.open(name) as content:
                write_whole(target, content)
