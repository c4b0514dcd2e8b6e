"""Speakers from the small network that ships with Earmark. It needs no download and finds no overlap."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from earmark.audio import Audio
from earmark.timeline import Timeline
from earmark_speakers import voiceprint
from earmark_speakers.cells import CELL_MS, Cells, Flags, pooled, read_cells, starts_of
from earmark_speakers.clustering import Numbers, VoiceSpace, presence, unit
from earmark_speakers.methods import Voices
from earmark_speakers.resegmentation import gaussians, resegment

SPACE = VoiceSpace(noise_s=0.3, together=0.85, same=0.86, seed_s=0.8, least_s=3.0)
PASSES = 2  # The second clusters pieces that no longer straddle the changes found by the first.
LONGEST = 2000 // CELL_MS
SHORTEST = 600 // CELL_MS
SURE_PAUSE = 0.85
RELATED = 0.5  # the cosine from which two clusters may be one person
SEPARATE = 3.8  # standard deviations of their pieces between two people
RECURRING = 2  # times as much speech in all as in any one stretch
CHANCE_S = 6.0  # Clusters this short lie one more standard deviation apart by chance.


def find_voices(audio: Audio, speech: Timeline, counts: range, weights: Path) -> Voices:
    layers = voiceprint.load(weights)
    cells = read_cells(
        audio,
        speech,
        lambda samples, _: pooled(voiceprint.frame_vectors(samples, layers), voiceprint.FRAME_MS),
    )
    return cells.voices(label(cells, counts))


def label(cells: Cells, counts: range) -> Numbers:
    labels = np.zeros(len(cells.places), np.intp)
    for _ in range(PASSES):
        starts = _pieces(cells, starts_of(labels))
        seconds, sums = cells.sums(starts)
        nearest = (sums @ SPACE.speakers(unit(sums), seconds, counts).T).argmax(axis=1)
        labels = resegment(cells, cells.labelled(starts, nearest), counts.start)
    while labels.max() >= counts.start and (pair := _one_voice(cells, labels)):
        labels = resegment(cells, np.where(labels == pair[0], pair[1], labels), counts.start)
    return labels


def _one_voice(cells: Cells, labels: Numbers) -> tuple[int, int] | None:
    """Two clusters that are one person's manners of speaking, such as calm and excited.

    Those can differ as much as two similar voices do. But one person's pieces shade from one manner into
    the other, whereas two people's fall into two groups with a gap between.
    """
    means, covariance = gaussians(cells, labels)
    starts = _pieces(cells, starts_of(labels))
    (seconds, sums), owners = cells.sums(starts), labels[starts]
    offsets, heard_s = sums / seconds[:, None] - means[owners], presence(owners, seconds)
    alike = unit(means) @ unit(means).T - 2 * np.eye(len(means))
    # An odd sound that recurs, such as a jingle, adds up over hours though it never lasts as a speaker does.
    odd = (heard_s < SPACE.least_s) & (np.bincount(owners, seconds) > RECURRING * heard_s)
    if odd.any():
        return int(odd.argmax()), int(alike[odd.argmax()].argmax())
    shortfalls = {}
    for a, b in np.argwhere(np.triu(alike > RELATED, 1)).tolist():
        axis, members = np.linalg.solve(covariance, means[a] - means[b]), np.isin(owners, (a, b))
        scatter = np.sqrt(np.average(np.square(offsets[members] @ axis), weights=seconds[members]))
        needed = SEPARATE + np.square(CHANCE_S / heard_s[[a, b]].min())
        shortfalls[a, b] = needed - (means[a] - means[b]) @ axis / (scatter + 1e-6)
    return max(
        (pair for pair in shortfalls if shortfalls[pair] > 0), key=shortfalls.__getitem__, default=None
    )


def _pieces(cells: Cells, changes: Flags) -> Numbers:
    """Where pieces start: at changes and pauses, and at the quietest moments of long phrases."""
    paused = cells.pauses > SURE_PAUSE
    edges = np.flatnonzero(changes | cells.gaps | (paused & ~np.roll(paused, 1)))
    starts = []
    for start, end in pairwise([*edges, len(changes)]):
        starts.append(start)
        while end - starts[-1] > LONGEST:
            choices = np.arange(starts[-1] + SHORTEST, min(starts[-1] + LONGEST, end - SHORTEST))
            starts.append(choices[(cells.pauses[choices] - 1e-3 * np.abs(choices - choices.mean())).argmax()])
    return np.array(starts)
