"""How much of what had to go was removed from text and audio, and how much of the rest was kept."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from text_to_num import alpha2digit

from earmark.records.transcript import Segment, Word
from earmark.timeline import Record, Span, Timeline, span

AUDIBLE_MS = 100  # Less than this is no whole syllable.
_SLACK_MS = 100
_PLACEHOLDER = re.compile(r"\[[a-z]+ [a-z]+\]")


class Item(Record):
    """Something that is known to be said in a recording."""

    kind: str
    value: str
    spans: list[Span]


@dataclass(frozen=True)
class Fate:
    """What redaction did to one item."""

    kind: str
    spoken_ms: int
    bleeped_ms: int
    readable: bool
    """The transcript has a number where it is said, or for an address any word."""
    replaced: bool
    """A placeholder lies over most of it."""

    @property
    def audible(self) -> bool:
        return self.spoken_ms - self.bleeped_ms >= AUDIBLE_MS


def placeholder_spans(segments: Sequence[Segment]) -> list[Span]:
    return [
        span(word.start_ms, closing.end_ms)
        for segment in segments
        for word, closing in zip(segment.words, segment.words[1:], strict=False)
        if _PLACEHOLDER.search(f"{word.text} {closing.text}")
    ]


def fates(items: Sequence[Item], segments: Sequence[Segment], bleeped: Timeline) -> list[Fate]:
    """Words are judged by their times, so a misheard digit that is left counts as readable too."""
    left = [
        (word, it.language) for it in segments for word in it.words if not re.search(r"[\[\]]", word.text)
    ]
    replaced = Timeline(placeholder_spans(segments))

    def fate(item: Item) -> Fate:
        said, whole = Timeline(item.spans), span(item.spans[0].start_ms, item.spans[-1].end_ms)
        there = [pair for pair in left if 2 * Timeline([whole]).overlap_ms(pair[0]) > pair[0].duration_ms]
        if item.kind == "email":
            readable = any(said.overlap_ms(word) > _SLACK_MS for word, _ in there)
        else:
            readable = any(_is_number(*pair) for pair in there)
        bleeped_ms, replaced_ms = (sum(map(it.overlap_ms, said.spans)) for it in (bleeped, replaced))
        return Fate(item.kind, said.duration_ms, bleeped_ms, readable, 2 * replaced_ms > said.duration_ms)

    return list(map(fate, items))


def _is_number(word: Word, language: str) -> bool:
    return bool(re.search(r"\d", alpha2digit(word.text, language if language == "es" else "en", 0)))
