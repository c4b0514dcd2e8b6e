"""Speech without a transcript: its phones, and vectors by which two sounds are compared."""

from dataclasses import dataclass

import numpy as np

from earmark.acoustics import HOP_MS
from earmark.audio import Audio, Floats
from earmark.records.phonetics import Phone
from earmark.timeline import Span, Timeline, span
from earmark_phonetics import network
from earmark_phonetics.arrays import Positions
from earmark_phonetics.contours import frames_of
from earmark_phonetics.network import PHONES, SILENCE, THIRDS

STEP_MS = 2 * HOP_MS
BLOCK_MS, MARGIN_MS = 30_000, network.MEAN_FRAMES * HOP_MS // 2
ONSET_MS = 100  # Speech may begin this much before the voice is found, and end this much after.
PRIOR_WEIGHT, SEQUENCE_WEIGHT = 0.5, 2.5


@dataclass(frozen=True)
class Heard:
    phones: list[Phone]
    vectors: Floats
    """A row of unit length for each `STEP_MS`, or of zeros where no phone is."""


def hear(audio: Audio, stretch: Span, speech: Timeline, channel: int = 0) -> Heard:
    length, model = stretch.duration_ms // HOP_MS, network.weights()
    scores = np.zeros((length, SILENCE + 1), np.float32)
    vectors = np.zeros((length, len(model["projection"].T)), np.float32)
    for start_ms in range(stretch.start_ms, stretch.end_ms, BLOCK_MS):
        block = span(start_ms, min(start_ms + BLOCK_MS, stretch.end_ms))
        if speech.overlap_ms(block) and block.duration_ms >= HOP_MS:
            wide = span(max(0, start_ms - MARGIN_MS), block.end_ms + MARGIN_MS)
            chances, sounds = network.listen(audio.read(wide.start_ms, wide.end_ms))
            rows = frames_of(block, stretch)
            own = slice(first := (start_ms - wide.start_ms) // HOP_MS, first + rows.stop - rows.start)
            scores[rows], vectors[rows] = chances[own] - PRIOR_WEIGHT * model["prior"], sounds[own]
    phones, spoken = [], np.zeros(length, bool)
    widened = Timeline(
        span(max(0, it.start_ms - ONSET_MS), it.end_ms + ONSET_MS) for it in speech.crop(stretch)
    )
    for part in widened.crop(stretch):
        rows = frames_of(part, stretch)
        if not (scores[rows].any(axis=1)).any():
            continue
        for phone, first, stop in recognise(scores[rows]):
            start_ms, end_ms = (stretch.start_ms + (rows.start + frame) * HOP_MS for frame in (first, stop))
            phones.append(Phone(symbol=PHONES[phone], start_ms=start_ms, end_ms=end_ms, channel=channel))
            spoken[rows.start + first : rows.start + stop] = True
    return Heard(phones, network.paired(vectors, spoken))


def recognise(scores: Floats) -> list[tuple[int, int, int]]:
    """The likeliest phones, by Viterbi's search: each one's number, first frame, and the frame after it."""
    states = _best_states(scores)
    opens = np.flatnonzero((np.diff(states, prepend=-1) != 0) & (states % THIRDS == 0)).tolist()
    runs = zip(states[opens].tolist(), opens, [*opens[1:], len(states)], strict=True)
    return [(state // THIRDS, first, stop) for state, first, stop in runs if state != SILENCE]


def _best_states(scores: Floats) -> Positions:
    follows = SEQUENCE_WEIGHT * network.weights()["follows"].T
    states = np.arange(SILENCE + 1)
    firsts, lasts = states[::THIRDS], np.append(states[THIRDS - 1 :: THIRDS], SILENCE)
    totals = np.where(states % THIRDS, -np.inf, 0)
    before = np.empty(scores.shape, np.uint8)
    before[0], totals = states, totals + scores[0]
    source, arriving = states - 1, np.empty(len(states))
    for frame in range(1, len(scores)):
        entries = totals[lasts] + follows
        arriving[1:] = totals[:-1]
        source[firsts], arriving[firsts] = lasts[entries.argmax(axis=1)], entries.max(axis=1)
        before[frame] = np.where(arriving > totals, source, states)
        totals = np.maximum(arriving, totals) + scores[frame]
    path = [int(totals.argmax())]
    for frame in range(len(scores) - 1, 0, -1):
        path.append(int(before[frame, path[-1]]))
    return np.array(path[::-1])
