"""A transcript with the aligner's word edges in place of the recogniser's."""

from collections.abc import Iterator, Sequence

from earmark.files import Files
from earmark.records.transcript import Segment, Transcript, Word
from earmark.timeline import Span
from earmark_phonetics.records import AlignedWord, Examined

SHORTEST_WORD_MS = 10


def sharpened(transcript: Transcript, shards: Sequence[Examined], files: Files) -> list[Segment]:
    words = [list(segment.words) for segment in transcript.segments]
    for shard in shards:
        for channel in shard.channels:
            aligned = channel.read(files).words
            for it, word in zip(aligned, retimed(aligned, shard.stretch), strict=True):
                words[it.segment][it.position] = word
    segments = [
        segment.model_copy(update={"words": own}).at(own[0].start_ms, max(it.end_ms for it in own))
        if own != segment.words
        else segment
        for segment, own in zip(transcript.segments, words, strict=True)
    ]
    return sorted(segments, key=lambda segment: segment.start_ms)


def retimed(words: Sequence[AlignedWord], stretch: Span) -> Iterator[Word]:
    """One channel's words. One that did not align keeps its time, as far as its neighbours leave room."""
    if not any(it.phones for it in words):
        yield from (it.word for it in words)
        return
    starts = [it.phones[0].start_ms if it.phones else it.word.start_ms for it in words]
    # Working back, each word must start in time for the aligned ones after it.
    latest_ms, limits = max(stretch.end_ms, words[-1].word.end_ms), []
    for it, start_ms in zip(reversed(words), reversed(starts), strict=True):
        limits.append(latest_ms)
        latest_ms = start_ms if it.phones else latest_ms - SHORTEST_WORD_MS
    now_ms = 0
    for it, start_ms, limit_ms in zip(words, starts, reversed(limits), strict=True):
        end_ms = it.phones[-1].end_ms if it.phones else it.word.end_ms
        start_ms = max(now_ms, min(start_ms, limit_ms - SHORTEST_WORD_MS))
        now_ms = max(start_ms + SHORTEST_WORD_MS, min(end_ms, limit_ms))
        yield it.word.at(start_ms, now_ms)
