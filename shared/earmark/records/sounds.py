"""What is heard at each moment."""

from typing import Literal, get_args

from earmark.records.base import Artifact
from earmark.timeline import Span

SoundLabel = Literal[
    "speech",
    "music",
    "silence",
    "constant_noise",
    "variable_noise",
    "applause",
    "clapping",
    "laughing",
    "whistling",
    "tone",
]
SOUND_LABELS: tuple[SoundLabel, ...] = get_args(SoundLabel)


class Sound(Span):
    label: SoundLabel
    music: bool = False
    """Music plays under this speech."""


class Sounds(Artifact):
    sounds: list[Sound]
    """In order and with no gaps, from 0 to the recording's end."""
    speech: list[list[Span]]
    """Where a voice is heard on each of `Media.spoken`, singing included, without pauses over 0.2 s."""

    def index_parts(self) -> dict[str, object]:
        return {"sounds": self.sounds}
