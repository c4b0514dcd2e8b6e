"""Finding a spoken example in a recording, by subsequence dynamic time warping."""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from earmark.audio import Audio, Floats
from earmark.errors import InputError
from earmark.records.phonetics import Occurrence
from earmark.threads import spread
from earmark.timeline import Span, Timeline, span
from earmark_phonetics.hearing import STEP_MS, hear

SHORTEST_EXAMPLE_MS, LONGEST_EXAMPLE_MS = 200, 10_000
BLOCK_MS = 120_000
WARP_COST = 0.1


@dataclass(frozen=True)
class Hit:
    at: Occurrence
    score: float
    """The mean cosine of the example's frames with those they are warped to."""


def example_of(channels: list[Audio], part: Span) -> Floats:
    """The vectors of the speech in a part of a recording, on the channel that is loudest there."""
    if part.duration_ms > LONGEST_EXAMPLE_MS:
        raise InputError(
            f"the example is longer than {LONGEST_EXAMPLE_MS // 1000} s; mark a part with --start and --end"
        )
    audio = max(channels, key=lambda it: float(np.square(it.read(part.start_ms, part.end_ms)).sum()))
    vectors = hear(audio, part, Timeline([part])).vectors
    spoken = np.flatnonzero(vectors.any(axis=1))
    if len(spoken) * STEP_MS < SHORTEST_EXAMPLE_MS:
        raise InputError(f"the example has less than {SHORTEST_EXAMPLE_MS} ms of speech")
    return vectors[spoken[0] : spoken[-1] + 1]


def search(example: Floats, audio: Audio, whole: Span, channel: int, least: float) -> list[Hit]:
    """The best first. No two overlap."""
    overlap_ms = 2 * len(example) * STEP_MS

    def within(start_ms: int) -> list[Hit]:
        block, hits = span(start_ms, min(start_ms + BLOCK_MS + overlap_ms, whole.end_ms)), []
        for first, stop, score in spot(example, hear(audio, block, Timeline([block])).vectors, least):
            at = Occurrence(
                start_ms=start_ms + first * STEP_MS, end_ms=start_ms + stop * STEP_MS, channel=channel
            )
            hits.append(Hit(at, score))
        return hits

    found = chain.from_iterable(spread(within, range(whole.start_ms, whole.end_ms, BLOCK_MS)))
    kept: list[Hit] = []
    for hit in sorted(found, key=lambda it: it.at.start_ms):
        if kept and kept[-1].at.overlap_ms(hit.at):
            kept[-1] = max(kept[-1], hit, key=lambda it: it.score)
        else:
            kept.append(hit)
    return sorted(kept, key=lambda it: -it.score)


def spot(example: Floats, vectors: Floats, least: float) -> list[tuple[int, int, float]]:
    """The first step, the step after the last, and the score of each match. Pace may halve or double."""
    steps = np.arange(-2, len(vectors))
    nowhere = np.full(len(steps), -np.inf)
    # Each row of the example is scored once on every path, so totals can be compared.
    totals, origins = [nowhere, np.zeros(len(steps))], [steps, steps + 1]
    previous: Floats = np.zeros(len(vectors), np.float32)
    for row in example:
        own = vectors @ row if row.any() else np.where(vectors.any(axis=1), 0.5, 1).astype(np.float32)
        options = np.stack(
            [totals[1][1:-1], totals[1][:-2] - WARP_COST, totals[0][1:-1] + previous - WARP_COST]
        )
        sources = np.stack([origins[1][1:-1], origins[1][:-2], origins[0][1:-1]])
        best = options.argmax(axis=0), steps[2:]
        totals = [totals[1], np.concatenate([nowhere[:2], options[best] + own])]
        origins, previous = [origins[1], np.concatenate([steps[:2], sources[best]])], own
    scores, firsts = totals[1][2:] / len(example), origins[1][2:].clip(0)
    taken, found = np.zeros(len(vectors), bool), []
    for last in sorted(np.flatnonzero(scores >= least).tolist(), key=lambda step: -scores[step]):
        if not taken[firsts[last] : last + 1].any():
            taken[firsts[last] : last + 1] = True
            found.append((int(firsts[last]), last + 1, float(scores[last])))
    return found
