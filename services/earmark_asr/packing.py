"""Packing speech into windows, and windows into shards. The plan depends on the speech alone."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from earmark.audio import Audio
from earmark.files import Files
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.timeline import Span, Timeline, span
from earmark_asr.records import Window, Windows

# Whisper hears 30 s, and needs a little silence at the end to know that speech has stopped.
WINDOW_MS = 29_400
# Kept around speech for the soft edges of words, which voice detection hears late. Longer pauses shrink.
_BEFORE_MS, _AFTER_MS = 300, 140
SHARD_WINDOWS = 4
_STEP_MS, _LULL_MS = 10, 120

# Heuristic costs, in the unit of one more window. A cut in a short pause may part a sentence.
_CUT_COST = 1.5
_SAFE_PAUSE_MS = 800


def plan(media: Media, sounds: Sounds, files: Files) -> Windows:
    windows = []
    for channel, (stream, speech) in enumerate(zip(media.spoken, sounds.speech, strict=True)):
        with Audio(files, [stream]) as audio:
            windows += pack(speech, channel, media.whole, audio)
    windows.sort(key=lambda window: window.pieces[0].start_ms)
    return Windows(method="packed", shards=shards(windows))


def shards(windows: list[Window]) -> list[list[Window]]:
    """An even number of even shards, the larger first, so that two workers finish together."""
    count = max(1, min(len(windows), 2 * math.ceil(len(windows) / (2 * SHARD_WINDOWS))))
    return [[windows[n] for n in own] for own in np.array_split(np.arange(len(windows)), count)]


def pack(
    speech: Sequence[Span], channel: int, room: Span, audio: Audio, limit_ms: int = WINDOW_MS
) -> list[Window]:
    """Few windows, cut in the longest pauses. Every moment of speech is in exactly one."""
    phrases = [part for phrase in Timeline(speech).crop(room) for part in _divide(phrase, audio, limit_ms)]
    if not phrases:
        return []
    borders = [room.start_ms, *((2 * a.end_ms + b.start_ms) // 3 for a, b in pairwise(phrases)), room.end_ms]
    padded = [
        span(max(phrase.start_ms - _BEFORE_MS, before), min(phrase.end_ms + _AFTER_MS, after))
        for phrase, (before, after) in zip(phrases, pairwise(borders), strict=True)
    ]
    pauses = [_SAFE_PAUSE_MS, *(b.start_ms - a.end_ms for a, b in pairwise(phrases))]
    cuts = _cheapest_cuts([piece.duration_ms for piece in padded], pauses, limit_ms)
    return [
        Window(
            channel=channel,
            pieces=tuple(Timeline(padded[first:stop]).spans),
            speech=tuple(phrases[first:stop]),
        )
        for first, stop in pairwise(cuts)
    ]


def _divide(phrase: Span, audio: Audio, limit_ms: int) -> list[Span]:
    """Speech that runs on without a pause is cut at its quietest moments, which lie between words."""
    longest, edges = limit_ms - _BEFORE_MS - _AFTER_MS, [phrase.start_ms]
    while phrase.end_ms - edges[-1] > longest:
        first, last = edges[-1] + longest // 3, min(edges[-1] + longest, phrase.end_ms - longest // 4)
        steps = (last - first) // _STEP_MS
        power = np.square(audio.read(first, first + steps * _STEP_MS)).reshape(steps, -1).mean(axis=1)
        quietest = int(np.convolve(power, np.ones(_LULL_MS // _STEP_MS), "valid").argmin())
        edges.append(first + quietest * _STEP_MS + _LULL_MS // 2)
    return [span(start, end) for start, end in pairwise([*edges, phrase.end_ms])]


def _cheapest_cuts(lengths: list[int], pauses: list[int], limit_ms: int) -> list[int]:
    """The positions at which windows start, and the end. `pauses[n]` comes before piece `n`."""
    elapsed = [0, *accumulate(lengths)]
    best: list[tuple[float, int]] = [(0, 0)]
    earliest = 0
    for stop in range(1, len(elapsed)):
        while elapsed[stop] - elapsed[earliest] > limit_ms:
            earliest += 1
        best.append(
            min(
                # The square makes windows even, so that none is left with too little context.
                (
                    best[first][0]
                    + 1
                    + ((elapsed[stop] - elapsed[first]) / limit_ms) ** 2 / 4
                    + _cut(pauses[first]),
                    first,
                )
                for first in range(earliest, stop)
            )
        )
    cuts = [len(lengths)]
    while cuts[-1]:
        cuts.append(best[cuts[-1]][1])
    return cuts[::-1]


def _cut(pause_ms: int) -> float:
    return _CUT_COST * max(0, 1 - pause_ms / _SAFE_PAUSE_MS) ** 2
