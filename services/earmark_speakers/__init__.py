"""Who speaks when."""

from typing import Literal, Self

from pydantic import Field, model_validator

from earmark.files import Files
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers
from earmark.settings import Settings
from earmark.stage import stage
from earmark_speakers.methods import Method, choose

MOST_SPEAKERS = 200


class SpeakerSettings(Settings):
    speaker_method: Literal["auto", "neural", "builtin", "hybrid", "bic"] = Field(
        "auto", description="How speakers are told apart. `auto` is `neural` if its models can be had."
    )
    speaker_models: str | None = Field(
        None, description="A folder with `speaker-embedding.onnx` and `speaker-segmentation.onnx`."
    )
    speakers: int | None = Field(
        None, ge=1, le=MOST_SPEAKERS, description="The number of speakers. Found from the voices if unset."
    )
    min_speakers: int = Field(1, ge=1, le=MOST_SPEAKERS, description="The fewest speakers to find.")
    max_speakers: int = Field(MOST_SPEAKERS, ge=1, le=MOST_SPEAKERS, description="The most speakers to find.")

    @model_validator(mode="after")
    def _bounds_agree(self) -> Self:
        if self.min_speakers > self.max_speakers:
            raise ValueError("min_speakers is above max_speakers")
        if self.speakers and not self.min_speakers <= self.speakers <= self.max_speakers:
            raise ValueError("speakers is outside min_speakers and max_speakers")
        return self

    @property
    def counts(self) -> range:
        """The allowed numbers of speakers."""
        return range(self.speakers or self.min_speakers, (self.speakers or self.max_speakers) + 1)


def _method(settings: SpeakerSettings) -> Method:
    return choose(settings.speaker_method, settings.speaker_models)


@stage(
    version=4,
    audio_only=True,
    models=lambda settings: _method(settings).fingerprints,
    load=lambda settings: _method(settings).load(),
)
def speakers(ingest: Media, sounds: Sounds, settings: SpeakerSettings, files: Files) -> Speakers:
    from earmark_speakers.diarization import diarize

    return diarize(ingest, sounds, _method(settings), settings.counts, files)
