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
_BACKGROUND = ("speech", "silence", "constant_noise", "variable_noise")
_SHORTEST_MS = 1000
_RESUMES_MS = 3000  # a sound that comes back within this time is the same event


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


def notable(sounds: list[Sound]) -> list[Sound]:
    """The events among the sounds: not speech, silence or noise."""
    events: list[Sound] = []
    for sound in sounds:
        if sound.label in _BACKGROUND:
            continue
        if events and events[-1].label == sound.label and sound.start_ms - events[-1].end_ms <= _RESUMES_MS:
            events[-1] = sound.at(events[-1].start_ms, sound.end_ms)
        else:
            events.append(sound)
    return [event for event in events if event.duration_ms >= _SHORTEST_MS]
