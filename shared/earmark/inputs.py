"""From the paths that a user names to inputs, each with a results folder of its own."""

import io
import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earmark.errors import UsageError
from earmark.files import describe, digest
from earmark.records.base import Blob
from earmark.records.index import INDEX_FILE, REPORT_FILE
from earmark.records.media import TRANSCRIPT_SUFFIXES
from earmark.stores.folder import write_whole

_OWNER_FILE = ".source"
# What lies beside recordings in real folders. Anything else is tried, and named if it is refused.
_COMPANIONS = frozenset(
    """.jpg .jpeg .png .gif .webp .tif .tiff .bmp .pdf .doc .docx .xls .xlsx .csv .json .jsonl .xml .md .html
    .nfo .cue .log .ini .db .md5 .sha1 .sha256 .zip .rttm .textgrid""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Input:
    path: Path
    folder: Path
    """Where its results go."""
    script: Path | None = None
    place: Path | None = None
    """Its path within the folder or prefix that was named."""
    stored: tuple[str, Blob] | None = None
    """The address and description of an object in a bucket, for which `path` is only a label."""


def is_candidate(path: Path) -> bool:
    """Whether a file that is found in a folder or bucket is tried."""
    return not path.name.startswith(".") and path.suffix.lower() not in _COMPANIONS


def find_inputs(paths: Sequence[Path], out: Path, scripts: Path | None = None) -> list[Input]:
    """Each named file, and each file under a named folder, whose tree is mirrored in `out`.

    `scripts` is the transcript of a single recording, or a folder of transcripts named like the recordings.
    """
    places: dict[str, tuple[Path, Path]] = {}
    for named in paths:
        for path, place in _walk(named, out) if named.is_dir() else [(named, Path(named.name))]:
            places.setdefault(_path_digest(path), (path, place))
    # Letter case is ignored, as it is by the file systems of macOS and Windows.
    taken = Counter(str(place).casefold() for _, place in places.values())
    inputs = []
    for own, (path, place) in places.items():
        owner, name = _owner(out / place), place.name
        shared = taken[str(place).casefold()] > 1
        if owner[:1] != [own] and (shared or (owner and not _has_content(path, owner[1]))):
            name = f"{name}-{own[:8]}"
        inputs.append(Input(path, out / place.parent / name, place=place))
    return _with_scripts(inputs, scripts, out) if scripts else inputs


def claim(item: Input, content: Blob, names: Collection[str]) -> None:
    """Mark a results folder as this input's, so that a later run on another file of its name spares it.

    The files that an earlier revision wrote there are removed, unless they are among `names`.
    """
    before, owner = _owner(item.folder), [_path_digest(item.path), content.digest, *sorted(names)]
    if before != owner:
        for name in set(before[2:]) - set(names):
            (item.folder / Path(name).name).unlink(missing_ok=True)
        write_whole(item.folder / _OWNER_FILE, io.BytesIO("\n".join(owner).encode()))


def _owner(folder: Path) -> list[str]:
    return (folder / _OWNER_FILE).read_text("utf-8").splitlines() if (folder / _OWNER_FILE).is_file() else []


def _path_digest(path: Path) -> str:
    return digest(os.fsencode(path.parent.resolve() / path.name).hex())


def _has_content(path: Path, wanted: str) -> bool:
    """A file that has only moved keeps its results folder."""
    return path.is_file() and os.access(path, os.R_OK) and describe(path).digest == wanted


def _walk(root: Path, out: Path) -> Iterator[tuple[Path, Path]]:
    unreadable: list[Path] = []
    results, found = out.resolve(), 0
    for parent, folders, names in os.walk(
        root, onerror=lambda error: unreadable.append(Path(error.filename))
    ):
        here = Path(parent)
        if {INDEX_FILE, REPORT_FILE} <= set(names):
            continue
        folders[:] = sorted(n for n in folders if not n.startswith(".") and (here / n).resolve() != results)
        for path in filter(is_candidate, (here / name for name in sorted(names))):
            found += 1
            yield path, path.relative_to(root)
    # A folder among the inputs is refused by name when its turn comes.
    yield from ((folder, Path(folder.name)) for folder in unreadable or ([] if found else [root]))


def _with_scripts(inputs: list[Input], scripts: Path, out: Path) -> list[Input]:
    recordings = [item for item in inputs if item.path.suffix.lower() not in TRANSCRIPT_SUFFIXES]
    if not scripts.is_dir():
        if len(recordings) != 1 or not scripts.is_file() or scripts.suffix.lower() not in TRANSCRIPT_SUFFIXES:
            raise UsageError(
                f"{scripts}: give a .vtt, .srt or .txt file for one recording, or a folder for several"
            )
        return [replace(recordings[0], script=scripts)]
    exact = {
        str(place.with_suffix("")): path
        for path, place in _walk(scripts, out)
        if path.suffix.lower() in TRANSCRIPT_SUFFIXES
    }
    folded = {stem.casefold(): path for stem, path in exact.items()}
    stems = [str((it.place or it.path).with_suffix("")) for it in recordings]
    return [
        replace(it, script=exact.get(stem) or folded.get(stem.casefold()))
        for it, stem in zip(recordings, stems, strict=True)
    ]
