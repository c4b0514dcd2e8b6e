"""The results of a recording: edits, `index.json`, a playable copy, captions, exports and a report."""

from earmark.files import Files
from earmark.records.base import Artifact
from earmark.records.edits import Edits
from earmark.records.index import Identity, Playback, Publication
from earmark.records.media import Media
from earmark.records.speakers import Speakers
from earmark.records.transcript import Transcript
from earmark.settings import NameSettings
from earmark.stage import Made, stage
from earmark_publish.settings import PublishSettings


@stage(version=2, revises=("transcript", "speakers"), after=("roles",))
def edit(
    ingest: Media, transcript: Transcript, speakers: Speakers | None, edits: Edits, settings: NameSettings
) -> Artifact:
    from earmark_publish.editing import apply

    return apply(edits, ingest, transcript, speakers, settings)


@stage(version=3, audio_only=True)
def playback(ingest: Media, files: Files) -> Playback:
    from earmark_publish.playable import encode

    return encode(ingest, files)


@stage(version=8)
def publish(
    identity: Identity,
    ingest: Media,
    playback: Playback | None,
    everything: dict[str, Made],
    lost: dict[str, str],
    settings: PublishSettings,
    files: Files,
) -> Publication:
    from earmark_publish.folder import write_results
    from earmark_publish.gather import gather

    added = [export for made in everything.values() for each in made.artifacts for export in each.exports]
    return write_results(
        gather(identity, ingest, everything, lost, settings), playback, added, settings, files
    )
