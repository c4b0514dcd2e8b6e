"""A recording on its way in."""

from typing import Literal

from earmark.records.base import Artifact, Blob
from earmark.timeline import Record, Span, span

TRANSCRIPT_SUFFIXES = frozenset({".vtt", ".srt", ".txt"})
MAX_HOURS = 48
MAX_DURATION_MS = MAX_HOURS * 3_600_000


class Source(Record):
    """The user's files. Suffixes are in lower case."""

    content: Blob
    script: Blob | None = None
    """An existing transcript of the recording, to be timed in place of the recognised words."""

    @property
    def is_text(self) -> bool:
        return self.content.suffix in TRANSCRIPT_SUFFIXES


class Cue(Span):
    """One subtitle or line of a transcript file, as plain text."""

    text: str
    speaker: str | None = None


class Media(Artifact):
    duration_ms: int
    channels: list[Blob] = []
    """One 16 kHz mono FLAC file per independent channel, each `duration_ms` long. Empty for a transcript."""
    only_side: Literal["left", "right"] | None = None
    """Which of a file's two channels this is, if the other held nothing and was left out."""
    respoken: Blob | None = None
    """A track of the same form that recognition reads in place of `channels`."""
    cues: list[Cue] = []
    """The text of a transcript file, or of the recording's script."""
    language: str | None = None
    """The language of `cues`."""

    @property
    def whole(self) -> Span:
        return span(0, self.duration_ms)

    @property
    def spoken(self) -> list[Blob]:
        """The streams that are transcribed. A record's `channel` counts in this list."""
        return [self.respoken] if self.respoken else self.channels
