"""Redaction: personal details leave the transcript and the audio before any later stage reads them."""

from pydantic import Field, field_validator

from earmark.files import Files
from earmark.records.base import Artifact
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers
from earmark.records.transcript import Transcript
from earmark.settings import RedactSwitch
from earmark.stage import stage


class RedactSettings(RedactSwitch):
    redact_patterns: list[str] = Field(
        [], max_length=200, repr=False, description="Regular expressions for more things to remove."
    )

    @field_validator("redact_patterns")
    @classmethod
    def _compile(cls, patterns: list[str]) -> list[str]:
        if patterns:
            from earmark_redact.patterns import compiled

            compiled(patterns)
        return patterns


@stage(
    version=7,
    when=lambda settings: settings.redact,
    hides=True,
    revises=("ingest", "sounds", "speakers", "transcript"),
    after=("roles", "edit"),
)
def redact(
    ingest: Media,
    sounds: Sounds | None,
    speakers: Speakers | None,
    transcript: Transcript,
    settings: RedactSettings,
    files: Files,
) -> Artifact:
    from earmark_redact.redaction import redacted

    return redacted(ingest, sounds, speakers, transcript, settings.redact_patterns, files)
