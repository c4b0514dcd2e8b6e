"""People's corrections. They are anchored to channel and time, so they outlive re-indexing."""

from typing import Literal

from earmark.records.transcript import Transcript, spell
from earmark.timeline import Record, Span


class Renaming(Span):
    """The speaker who is heard in this span has this name throughout."""

    channel: int = 0
    name: str


class Correction(Span):
    """This text replaces the words in this span."""

    channel: int = 0
    text: str


class Edits(Record):
    format_version: Literal[1] = 1
    renamings: list[Renaming] = []
    corrections: list[Correction] = []

    def as_in(self, transcript: Transcript) -> "Edits":
        """With each correction worded as in a transcript that it went into, such as a redacted one."""

        def reworded(correction: Correction) -> Correction:
            words = [
                word
                for segment in transcript.segments
                if segment.channel == correction.channel and segment.overlap_ms(correction)
                for word in segment.words
                if correction.start_ms <= (word.start_ms + word.end_ms) / 2 <= correction.end_ms
            ]
            return correction.model_copy(update={"text": spell(words)})

        return self.model_copy(update={"corrections": list(map(reworded, self.corrections))})
