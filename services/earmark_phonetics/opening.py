"""A user's media file as audio on the player's clock, outside any job."""

import stat
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from earmark.audio import Audio
from earmark.errors import InputError
from earmark.files import Files, describe
from earmark.graph import FIRST, stages
from earmark.records.media import Media, Source
from earmark.stores.folder import FolderStore

PLAYABLE_COPY = "audio.m4a"


@contextmanager
def opened(path: Path) -> Iterator[tuple[Media, list[Audio]]]:
    """What ingest makes of a file, or of the playable copy in a results folder, and each of its channels."""
    if path.is_dir() and not (path := path / PLAYABLE_COPY).exists():
        raise InputError(f"{path.parent} has no {PLAYABLE_COPY}; name the recording's own file")
    with tempfile.TemporaryDirectory(prefix="earmark-") as scratch, ExitStack() as stack:
        try:
            if not stat.S_ISREG(path.stat().st_mode):
                raise InputError("not a regular file")
            source = Source(content=describe(path))
            if source.is_text:
                raise InputError("a transcript has no sound")
            files = Files(
                FolderStore(Path(scratch, "store")), "audio", Path(scratch), {source.content.name: path}
            )
            ingest = stages()[FIRST]
            media = ingest.run(source=source, settings=ingest.settings(), files=files)
        except (InputError, OSError) as error:
            raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
        assert isinstance(media, Media)
        yield media, [stack.enter_context(Audio(files, [blob])) for blob in media.spoken]
