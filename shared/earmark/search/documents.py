"""Turning a published recording into what the store keeps of it."""

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.events.making import chapters_of
from earmark.records.index import Index
from earmark.records.sounds import Sound, SoundLabel
from earmark.records.transcript import Segment
from earmark.search import meaning
from earmark.search.records import Entry
from earmark.search.store import PASSAGE, POSITION_BITS, STRAND_BITS, Document
from earmark.search.terms import Token, terms_of, tokens
from earmark.text.tokens import count_words
from earmark.themes import KEYWORDS_A_RECORDING
from earmark.timeline import Record, Timeline, span

ECHO_MS = 2000  # Applause or laughter this soon after a sentence belongs to it.
LONGEST_PAUSE_MS = 10_000  # within a phrase
FEWEST_MEANINGFUL_WORDS = 3  # The vector of "Yes." lies near that of any short query.


class Strand(NamedTuple):
    """What some of a recording's sentences have in common, and filters ask about."""

    speaker: str | None
    language: str
    sounds: tuple[SoundLabel, ...]


class Card(Record):
    entry: Entry
    scores: list[float]
    """Of the entry's keywords."""
    sounds: list[SoundLabel]
    strands: list[Strand]
    fingerprint: str | None
    """Of the model that made its vectors, if it has any."""


class Sentence(NamedTuple):
    id: str
    start_ms: int
    end_ms: int
    chapter: int | None
    following: int | None
    """The position of the sentence that a phrase may run into."""
    text: str
    offsets: list[int]
    """Where each word starts in the text."""
    starts: list[int]
    """In milliseconds from the sentence's start."""
    ends: list[int]

    def times(self, token: Token) -> tuple[int, int]:
        if not self.offsets:
            return self.start_ms, self.end_ms
        word = max(0, bisect_right(self.offsets, token.start) - 1)
        return self.start_ms + self.starts[word], self.start_ms + self.ends[word]


def document_of(index: Index, day: date, vectors: NDArray[np.float32], fingerprint: str | None) -> Document:
    """`vectors` has a row for each segment, of no length if there is no fingerprint."""
    segments = index.segments[: 1 << POSITION_BITS]
    heard = _heard(index.sounds)
    strands: dict[Strand, int] = {}
    ids = []
    for position, segment in enumerate(segments):
        around = span(segment.start_ms, segment.end_ms + ECHO_MS)
        sounds = tuple(label for label, timeline in heard.items() if timeline.crop(around))
        strand = strands.setdefault(Strand(segment.speaker, segment.language, sounds), len(strands))
        ids.append(min(strand, (1 << STRAND_BITS) - 1) << POSITION_BITS | position)

    following = _following(segments)
    own = [tokens(segment.text) for segment in segments]

    def after(position: int) -> Iterator[Token]:
        while position in following:
            position = following[position]
            yield from own[position]

    chapters = chapters_of(index)
    lines = [_line(segment, chapters[n], following.get(n)) for n, segment in enumerate(segments)]
    quantised = meaning.quantise(vectors)
    telling = [
        n for n, it in enumerate(segments) if fingerprint and count_words(it.text) >= FEWEST_MEANINGFUL_WORDS
    ]
    telling.sort(key=ids.__getitem__)
    card = Card(
        entry=_entry(index, day),
        scores=[keyword.score for keyword in index.keywords[:KEYWORDS_A_RECORDING]],
        sounds=list(heard),
        strands=list(strands),
        fingerprint=fingerprint,
    )
    return Document(
        key=index.recording.key,
        revision=index.recording.revision,
        card=card.model_dump_json().encode(),
        ids=np.array(ids, "<i8")[telling].tobytes(),
        signs=meaning.signs(vectors[telling]).tobytes(),
        terms=[(ids[n], terms_of(own[n], after(n), it.language)) for n, it in enumerate(segments) if own[n]],
        passages=[
            (quantised[n : n + PASSAGE].tobytes(), "\n".join(lines[n : n + PASSAGE]).encode())
            for n in range(0, len(lines), PASSAGE)
        ],
    )


def _entry(index: Index, day: date) -> Entry:
    return Entry(
        **dict(index.recording),
        date=day,
        speakers=list(dict.fromkeys(filter(None, (it.speaker for it in index.segments or index.turns)))),
        keywords=[keyword.text for keyword in index.keywords[:KEYWORDS_A_RECORDING]],
        summary=index.summary.text if index.summary else "",
        chapters=[chapter.title for chapter in index.chapters],
        findings=len(index.findings),
    )


def _heard(sounds: Sequence[Sound]) -> dict[SoundLabel, Timeline]:
    spans: dict[SoundLabel, list[Sound]] = defaultdict(list)
    for sound in sounds:
        spans[sound.label].append(sound)
        if sound.music:
            spans["music"].append(sound)
    return {label: Timeline(spans[label]) for label in sorted(spans)}


def _following(segments: Sequence[Segment]) -> dict[int, int]:
    """Each sentence's successor on its channel, so that the other party's "mm-hm" breaks no phrase."""
    following: dict[int, int] = {}
    last: dict[int, int] = {}
    for position, segment in enumerate(segments):
        before = last.get(segment.channel)
        if before is not None and segment.start_ms - segments[before].end_ms <= LONGEST_PAUSE_MS:
            following[before] = position
        last[segment.channel] = position
    return following


def _line(segment: Segment, chapter: int | None, following: int | None) -> str:
    offsets, cursor = [], 0
    for word in segment.words:
        offsets.append(max(cursor, segment.text.find(word.text, cursor)))
        cursor = offsets[-1] + len(word.text)
    starts = [word.start_ms - segment.start_ms for word in segment.words]
    ends = [word.end_ms - segment.start_ms for word in segment.words]
    sentence = Sentence(
        segment.id, segment.start_ms, segment.end_ms, chapter, following, segment.text, offsets, starts, ends
    )
    return json.dumps(sentence, ensure_ascii=False, separators=(",", ":"))
