"""What the phonetic stages hand to each other."""

from earmark.files import Files
from earmark.records.base import Artifact, Blob
from earmark.records.phonetics import Phone, Phonetics, Term
from earmark.records.summary import Chapter
from earmark.records.transcript import Segment, Word
from earmark.timeline import Record, Span


class Spoken(Record):
    """A word of the transcript, which is `segments[segment].words[position]`."""

    word: Word
    language: str
    segment: int = 0
    position: int = 0


class ChannelPlan(Record):
    speech: list[Span]
    words: list[Spoken]


class Stretch(Span):
    channels: list[Blob]
    """A `ChannelPlan` each."""


class Stretches(Artifact):
    shards: list[Stretch]
    """From 0 to the recording's end."""

    @property
    def shard_count(self) -> int:
        return len(self.shards)


class AlignedWord(Spoken):
    phones: list[Phone]
    """Empty if it would not align."""


class Phonation(Record):
    """One channel of one stretch."""

    speech: list[Span]
    """Without its pauses."""
    words: list[AlignedWord]
    free: list[Phone]
    """All the speech's phones, as heard without the transcript."""
    phones: list[Phone]
    """Those of the words, and free ones for speech that no aligned word covers."""


class ExaminedChannel(Record):
    phonation: Blob
    contours: Blob
    """A NumPy file with a row per 10 ms: see `prosody.measure`."""
    vectors: Blob
    """A NumPy file with a row per 20 ms: see `hearing.Heard`."""

    def read(self, files: Files) -> Phonation:
        return Phonation.model_validate_json(files.read(self.phonation))


class Examined(Artifact):
    stretch: Span
    channels: list[ExaminedChannel]


class Terms(Artifact):
    terms: list[Term]
    """Those that take most time first."""


class Annotation(Artifact):
    phones: list[Phone]
    phonetics: Phonetics
    chapters: list[Chapter] | None
    """Null leaves the transcript's chapters in place."""

    def index_parts(self) -> dict[str, object]:
        parts: dict[str, object] = {"phones": self.phones, "phonetics": self.phonetics}
        return parts if self.chapters is None else parts | {"chapters": self.chapters}


class Sharpened(Artifact):
    segments: list[Segment]

    def index_parts(self) -> dict[str, object]:
        return {"segments": self.segments}
