"""Any recording to 16 kHz audio on the player's clock, and any transcript file to timed text."""

from typing import Literal

from pydantic import Field

from earmark.files import Files
from earmark.records.media import Media, Source
from earmark.settings import LanguageSettings, ProfileSettings
from earmark.stage import stage


class IngestSettings(LanguageSettings, ProfileSettings):
    audio_tracks: str = Field(
        "auto",
        pattern=r"^(auto|[1-9][0-9]?(,[1-9][0-9]?)*)$",
        coerce_numbers_to_str=True,
        description="The sound tracks to read, counted from 1, such as `2` or `1,3`.",
    )
    audio_channels: str = Field(
        "auto",
        pattern=r"^(auto|mix|split|[1-9][0-9]?([,+-][1-9][0-9]?)*)$",
        coerce_numbers_to_str=True,
        description="`mix` for one stream, `split` for one a channel, or streams such as `2,1` or `1+2,3-4`.",
    )
    audio_clock: Literal["player", "samples"] = Field(
        "player", description="`samples` ignores the file's timestamps and joins its sound end to end."
    )
    respoken_track: int | None = Field(
        None, ge=1, description="The sound track, counted from 1, whose words are transcribed for the rest."
    )
    raw_sample_rate: int | None = Field(
        None, ge=4000, le=192_000, description="The sample rate of headerless files, if not the usual one."
    )


@stage(version=5)
def ingest(source: Source, settings: IngestSettings, files: Files) -> Media:
    if source.is_text:
        from earmark_ingest.text import read_transcript

        return read_transcript(source.content, settings.languages, files)

    from earmark_ingest.recording import read_recording

    if source.script is None:
        return read_recording(source.content, settings, files)

    from earmark_ingest.text import read_script

    script = read_script(source.script, settings.languages, files)
    recording = read_recording(source.content, settings, files)
    return recording.model_copy(update={"cues": script.cues, "language": script.language})
