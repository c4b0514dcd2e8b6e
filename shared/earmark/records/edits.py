"""People's corrections. They are anchored to channel and time, so they outlive re-indexing."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import Literal

from earmark.records.speakers import Turn
from earmark.records.transcript import Segment, Transcript, spell
from earmark.timeline import Record, Span, in_order

_DRIFT_MS = 300

Place = tuple[int, int]
"""The position of a segment, and of a word in it."""


class Anchor(Span):
    channel: int = 0

    def touches(self, part: Segment | Turn) -> bool:
        return part.channel == self.channel and (
            (part.start_ms < self.end_ms and self.start_ms < part.end_ms) or in_order(part) == in_order(self)
        )


class Renaming(Anchor):
    """The speaker who is heard in this span has this name throughout."""

    name: str


class Correction(Anchor):
    """This text replaces the words in this span."""

    text: str

    def places(self, segments: Sequence[Segment]) -> list[Place]:
        """The words that it replaces. Of lines that are spoken at once, it means the one that fits best."""

        def fit(number: int) -> tuple[float, float]:
            line = segments[number]
            both_ms = max(line.end_ms, self.end_ms) - min(line.start_ms, self.start_ms)
            alike = SequenceMatcher(a=line.text, b=self.text).quick_ratio()
            return line.overlap_ms(self) / max(both_ms, 1), alike

        chosen: list[int] = []
        for number in sorted((n for n, it in enumerate(segments) if self.touches(it)), key=fit, reverse=True):
            if not any(segments[number].overlap_ms(segments[other]) for other in chosen):
                chosen.append(number)
        if chosen and self._is_retimed(segments[chosen[0]]):
            return [(chosen[0], position) for position in range(len(segments[chosen[0]].words))]
        return [
            (number, position)
            for number in sorted(chosen)
            for position, word in enumerate(segments[number].words)
            if self.start_ms <= (word.start_ms + word.end_ms) / 2 <= self.end_ms
        ]

    def _is_retimed(self, line: Segment) -> bool:
        """Whether this is the corrected line at slightly other times, which may put a short word outside."""
        drift_ms = max(abs(line.start_ms - self.start_ms), abs(line.end_ms - self.end_ms))
        starts, ends = zip(*map(in_order, line.words), strict=True)
        is_exact = self.start_ms in starts and self.end_ms in ends
        return not is_exact and drift_ms <= min(_DRIFT_MS, self.duration_ms / 2)


class Edits(Record):
    """Where two disagree, the later one wins."""

    format_version: Literal[1] = 1
    renamings: list[Renaming] = []
    corrections: list[Correction] = []

    def correcting(self, new: Correction, segments: Sequence[Segment]) -> "Edits":
        """With a correction to a published transcript. Those that it writes over are dropped."""
        replaced, kept = set(new.places(segments)), []
        for old in self.corrections:
            own = set(old.places(segments)) if old.overlap_ms(new) else set()
            if own <= replaced if own else (old.channel, in_order(old)) == (new.channel, in_order(new)):
                new = new.at(min(old.start_ms, new.start_ms), max(old.end_ms, new.end_ms))
            else:
                kept.append(old)
        return self.model_copy(update={"corrections": [*kept, new]})

    def renaming(self, speaker: str, name: str, segments: Sequence[Segment]) -> "Edits":
        """With a new name for a speaker of a published transcript. Two who share a name become one."""
        renamings = [
            it.model_copy(update={"name": name}) if it.name == speaker else it for it in self.renamings
        ]
        # One who has the name already is anchored too, so that a later renaming takes both along.
        for label in (name, speaker):
            if lines := [segment for segment in segments if segment.speaker == label]:
                line = max(lines, key=lambda segment: segment.duration_ms)
                new = Renaming(start_ms=line.start_ms, end_ms=line.end_ms, channel=line.channel, name=name)
                same = [it for it in renamings if (it.channel, in_order(it)) == (new.channel, in_order(new))]
                if label == speaker or not same:
                    renamings = [*(it for it in renamings if it not in same), new]
        return self.model_copy(update={"renamings": renamings})

    def as_in(self, transcript: Transcript) -> "Edits":
        """With each correction worded as in a transcript that it went into, such as a redacted one."""

        def reworded(correction: Correction) -> Correction:
            segments = transcript.segments
            words = [segments[number].words[position] for number, position in correction.places(segments)]
            return correction.model_copy(update={"text": spell(words)})

        return self.model_copy(update={"corrections": list(map(reworded, self.corrections))})
