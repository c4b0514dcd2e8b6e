"""The results of a recording: `index.json`, a playable copy, captions, exports and a report."""

from earmark.files import Files
from earmark.records.index import Identity, Playback, Publication
from earmark.records.media import Media
from earmark.stage import Made, stage
from earmark_publish.settings import PublishSettings


@stage(version=3, audio_only=True)
def playback(ingest: Media, files: Files) -> Playback:
    from earmark_publish.playable import encode

    return encode(ingest, files)


@stage(version=6)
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
