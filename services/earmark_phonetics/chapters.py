"""Chapters from discovered terms and prosody alone.

The recording is cut into paragraphs at its pauses. The best division of them is the one in which chapters
keep their terms to themselves, and begin after a long pause or where the voice changes.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.audio import Floats
from earmark.records.phonetics import Term
from earmark.records.summary import Chapter
from earmark.timeline import Span, Timeline, span
from earmark_phonetics.arrays import running
from earmark_phonetics.contours import INTENSITY, PITCH, frame_at, means

PHRASE_GAP_MS = 300
PARAGRAPH_MS = 6000  # the least between two places where a chapter may start
SHORTEST_MS, LONGEST_MS = 45_000, 1_800_000
REACH_MS = 45_000  # over which the voice is compared on each side
TERM_PRIOR = 1.0
TERM_WEIGHT, PAUSE_WEIGHT, VOICE_WEIGHT, RESET_WEIGHT = 1.0, 2.0, 2.0, 0.5
CHAPTER_COST = 10.0
TITLE_TERMS = 3


@dataclass(frozen=True)
class Phrase:
    at: Span
    voice: Floats
    """The means of its contours, with pitch in octaves."""
    height: float
    """Of its pitch and intensity, in z-scores. Speakers start a new subject high and end one low."""


def phrases_of(speech: list[Span], contours: Floats, scores: Floats, stretch: Span) -> list[Phrase]:
    parts = Timeline(speech, PHRASE_GAP_MS).spans
    firsts, stops = (
        [frame_at(it.start_ms, stretch) for it in parts],
        [frame_at(it.end_ms, stretch) for it in parts],
    )
    voices = means(contours, firsts, stops)
    voices[:, PITCH] = np.log2(voices[:, PITCH])
    heights = np.nan_to_num(means(scores[:, [PITCH, INTENSITY]], firsts, stops)).sum(axis=1)
    return list(map(Phrase, parts, voices, heights.tolist()))


def chapters_of(phrases: Sequence[Phrase], terms: Sequence[Term]) -> list[Chapter]:
    if not phrases:
        return []
    phrases = sorted(phrases, key=lambda it: it.at.start_ms)
    starts = [phrases[0].at.start_ms, *boundaries(phrases, terms)]
    speech = Timeline(it.at for it in phrases)
    last_ms = max(it.at.end_ms for it in phrases)
    parts = [
        span(a, speech.crop(span(a, b))[-1].end_ms)
        for a, b in zip(starts, [*starts[1:], last_ms], strict=True)
    ]
    own = [Counter[int]() for _ in parts]
    for n, term in enumerate(terms):
        for at in term.occurrences if term.text else []:
            own[max(0, int(np.searchsorted(starts, at.start_ms, "right")) - 1)][n] += at.duration_ms
    chapters = []
    for number, (part, heard) in enumerate(zip(parts, own, strict=True), 1):
        weights = {n: ms**2 / sum(it.duration_ms for it in terms[n].occurrences) for n, ms in heard.items()}
        names = list(dict.fromkeys(terms[n].label for n in sorted(weights, key=lambda n: -weights[n])))
        chapters.append(Chapter(**dict(part), title=", ".join(names[:TITLE_TERMS]) or f"Chapter {number}"))
    return chapters


def boundaries(phrases: Sequence[Phrase], terms: Sequence[Term]) -> list[int]:
    """The starts of all chapters but the first. `phrases` are in order of their starts."""
    starts = np.array([it.at.start_ms for it in phrases])
    ends = np.maximum.accumulate([it.at.end_ms for it in phrases])
    pauses = np.append(np.inf, starts[1:] - ends[:-1])
    opening = _openings(starts, pauses)
    times = np.append(starts[opening], ends[-1])
    gains = np.append(_prosodic_gains(phrases, starts, pauses, opening), 0) - CHAPTER_COST
    heard = sorted((at.start_ms, n) for n, term in enumerate(terms) for at in term.occurrences)
    when, which = np.array(heard, int).reshape(-1, 2).T
    offsets = np.append(np.searchsorted(when, times[:-1]), len(when))
    best, previous = np.append(0, np.full(len(opening), -np.inf)), np.zeros(len(times), int)
    for stop in range(1, len(times)):
        latest = int(np.searchsorted(times, times[stop] - SHORTEST_MS, "right"))
        earliest = min(int(np.searchsorted(times, times[stop] - LONGEST_MS)), max(0, latest - 8))
        if latest > earliest:
            firsts = np.arange(earliest, latest)
            cohesion = _cohesion(which[offsets[earliest] : offsets[stop]][::-1], len(terms))
            totals = best[firsts] + TERM_WEIGHT * cohesion[offsets[stop] - offsets[firsts]]
            best[stop], previous[stop] = totals.max() + gains[stop], firsts[totals.argmax()]
    found, stop = [], len(opening)
    while stop := int(previous[stop]):
        found.append(int(times[stop]))
    return found[::-1]


def _openings(starts: NDArray[np.int_], pauses: NDArray[np.float64]) -> NDArray[np.intp]:
    """The phrases that follow the longest pause around."""
    lows, highs = (
        np.searchsorted(starts, starts - PARAGRAPH_MS),
        np.searchsorted(starts, starts + PARAGRAPH_MS),
    )
    longest = np.array([low + pauses[low:high].argmax() for low, high in zip(lows, highs, strict=True)])
    return np.flatnonzero((longest == np.arange(len(starts))) & (pauses > 0))


def _cohesion(heard: NDArray[np.int_], vocabulary: int) -> NDArray[np.float64]:
    """The log chance of each prefix of some terms, if one that has been heard is likelier to come again."""
    order = np.argsort(heard, kind="stable")
    earlier = np.empty(len(heard))
    earlier[order] = np.arange(len(heard)) - np.searchsorted(heard[order], heard[order])
    return running(np.log((earlier + TERM_PRIOR) / (np.arange(len(heard)) + TERM_PRIOR * vocabulary)))


def _prosodic_gains(
    phrases: Sequence[Phrase],
    starts: NDArray[np.int_],
    pauses: NDArray[np.float64],
    opening: NDArray[np.intp],
) -> NDArray[np.float64]:
    if len(opening) < 2:
        return np.zeros(len(opening))
    voices, weights = (
        np.array([it.voice for it in phrases]),
        np.array([[it.at.duration_ms] for it in phrases]),
    )
    weights = weights * ~np.isnan(voices)
    sums, totals = running(np.nan_to_num(voices) * weights), running(weights)

    def voice(first: NDArray[np.intp], stop: NDArray[np.intp]) -> NDArray[np.float64]:
        return np.asarray((sums[stop] - sums[first]) / np.maximum(totals[stop] - totals[first], 1))

    inner = opening[1:]
    before = np.minimum(np.searchsorted(starts, starts[inner] - REACH_MS), inner - 1)
    steps = np.abs(voice(inner, np.searchsorted(starts, starts[inner] + REACH_MS)) - voice(before, inner))
    change = np.sqrt(((steps / (np.median(steps, axis=0) + 1e-6)) ** 2).mean(axis=1))
    heights = np.array([it.height for it in phrases])
    return np.append(
        0,
        PAUSE_WEIGHT * np.log2(pauses[inner] / np.median(pauses[inner])).clip(-2, 2)
        + VOICE_WEIGHT * np.log2((change + 1e-6) / (np.median(change) + 1e-6)).clip(-1, 3)
        + RESET_WEIGHT * (heights[inner] - heights[inner - 1]).clip(-2, 2),
    )
