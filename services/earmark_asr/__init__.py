"""Recognition: speech is packed into windows, which are decoded in shards, and words become sentences."""

from earmark.files import Files
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers
from earmark.records.transcript import Transcript
from earmark.settings import NameSettings
from earmark.stage import stage
from earmark_asr.checkpoint import fingerprints
from earmark_asr.records import Heard, Windows
from earmark_asr.sentences import compose
from earmark_asr.settings import AsrSettings


@stage(version=4, audio_only=True)
def windows(ingest: Media, sounds: Sounds, files: Files) -> Windows:
    from earmark_asr.packing import plan

    return plan(ingest, sounds, files)


def _load(settings: AsrSettings) -> object:
    from earmark_asr.whisper import whisper

    return whisper(settings.asr_model, settings.asr_device)


@stage(version=10, audio_only=True, sharded_by="windows", models=fingerprints, load=_load)
def asr(ingest: Media, windows: Windows, shard: int, settings: AsrSettings, files: Files) -> Heard:
    from earmark_asr.recognition import recognise

    return recognise(windows.shards[shard], ingest, settings, files)


@stage(version=3, follows="asr")
def transcript(
    ingest: Media, asr: list[Heard] | None, speakers: Speakers | None, settings: NameSettings
) -> Transcript:
    return compose(ingest, asr, speakers, settings)
