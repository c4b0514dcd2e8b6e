"""Phones, prosody, recurring terms, and topics that need no transcript."""

from earmark.files import Files
from earmark.records.index import Playback
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers
from earmark.records.transcript import Transcript
from earmark.stage import stage
from earmark_phonetics.records import Annotation, Examined, Sharpened, Stretches, Terms
from earmark_phonetics.settings import AnnotationSettings, PhoneticSettings, fingerprints


def _asked(settings: PhoneticSettings) -> bool:
    return settings.phonetics


def _never(_: object) -> bool:
    return False  # The stage runs when it is named, or when another needs it.


@stage(version=1, audio_only=True, when=_never)
def stretches(ingest: Media, sounds: Sounds, transcript: Transcript | None, files: Files) -> Stretches:
    from earmark_phonetics.planning import plan

    return plan(ingest, sounds, transcript, files)


@stage(version=2, audio_only=True, when=_never, sharded_by="stretches", models=fingerprints)
def phones(ingest: Media, stretches: Stretches, shard: int, files: Files) -> Examined:
    from earmark_phonetics.examination import examine

    return examine(ingest, stretches.shards[shard], files)


@stage(version=1, audio_only=True, when=_asked)
def terms(phones: list[Examined], settings: PhoneticSettings, files: Files) -> Terms:
    from earmark_phonetics.discovery import discover

    return discover(phones, files)


@stage(version=1, audio_only=True, when=_never, follows="phones", after=("topics", "summary"))
def annotation(
    phones: list[Examined],
    terms: Terms | None,
    playback: Playback,  # Needed so that the report can play the terms.
    sounds: Sounds,
    speakers: Speakers | None,
    transcript: Transcript | None,
    settings: AnnotationSettings,
    files: Files,
) -> Annotation:
    from earmark_phonetics.annotating import annotate

    return annotate(phones, terms, sounds, speakers, transcript, settings, files)


@stage(version=1, audio_only=True, when=_asked)
def phonetics(
    transcript: Transcript, phones: list[Examined], terms: Terms, settings: PhoneticSettings, files: Files
) -> Sharpened:
    from earmark_phonetics.edges import sharpened

    return Sharpened(method="forced_alignment", segments=sharpened(transcript, phones, files))
