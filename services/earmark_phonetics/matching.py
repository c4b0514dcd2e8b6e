"""Pairs of stretches that sound alike.

Short windows that start at phones are summed up as one vector each. Only a window's nearest neighbours are
then compared frame by frame, by local dynamic time warping, which also finds where the likeness ends.
"""

from dataclasses import dataclass

import numpy as np

from earmark.audio import Floats
from earmark_phonetics.arrays import Positions, unit
from earmark_phonetics.network import word_edges

# Lengths are in steps of 20 ms.
WINDOW, POOL, WINDOW_COLUMNS = 21, 3, 16
NEIGHBOURS = 3
NEAR_WINDOWS = 0.62  # the cosine from which two windows are worth comparing
BEFORE, REACH = 16, 72  # The comparison starts this far before a window, and is this long.
LIKE_FRAMES = 0.64  # the cosine above which a pair of frames adds to a match
WARP_COST = 0.1
EDGE_WEIGHT = 1.0  # of the log chance that a match starts and ends at the edges of words
SHORTEST = 18
APART = 40  # A match is between moments at least this far apart.
BATCH = 512


@dataclass(frozen=True)
class Matches:
    sides: Positions
    """For each match and each of its two sides, the first step and the one after the last."""
    scores: Floats


def find_matches(vectors: Floats, starts: Positions) -> Matches:
    """`starts` are the steps at which phones begin."""
    padded = np.pad(vectors, ((BEFORE, REACH + 1), (0, 0)))
    edges = EDGE_WEIGHT * word_edges(padded).clip(-4)
    pairs = _candidates(padded[BEFORE:], starts)
    sides, scores = np.zeros((len(pairs), 2, 2), np.intp), np.zeros(len(pairs), np.float32)
    for first in range(0, len(pairs), BATCH):
        batch = slice(first, first + BATCH)
        one, other = (padded[side[:, None] + np.arange(REACH)] for side in pairs[batch].T)
        rows, columns = (edges[side[:, None] + np.arange(REACH + 1)] for side in pairs[batch].T)
        gains = one @ other.transpose(0, 2, 1) - np.float32(LIKE_FRAMES)
        sides[batch], scores[batch] = _warp(gains, rows[:, :, None] + columns[:, None, :])
    sides += pairs[:, :, None] - BEFORE
    kept = (np.diff(sides).min(axis=(1, 2), initial=REACH) >= SHORTEST) & (sides[:, 0, 1] <= sides[:, 1, 0])
    _, distinct = np.unique(sides[kept].reshape(-1, 4), axis=0, return_index=True)
    return Matches(sides[kept][distinct], scores[kept][distinct])


def _candidates(vectors: Floats, starts: Positions) -> Positions:
    windows = vectors[:, :WINDOW_COLUMNS][starts[:, None] + np.arange(WINDOW)]
    spoken = windows.any(axis=2).sum(axis=1) >= SHORTEST
    starts = starts[spoken]
    keys = unit(windows[spoken].reshape(-1, WINDOW // POOL, POOL, WINDOW_COLUMNS).sum(axis=2))
    keys = unit(keys.reshape(len(starts), WINDOW // POOL * WINDOW_COLUMNS))
    lows, highs = np.searchsorted(starts, starts - APART), np.searchsorted(starts, starts + APART)
    found = [np.zeros((0, 2), np.intp)]
    for first in range(0, len(starts), BATCH):
        cosines = keys[first : first + BATCH] @ keys.T
        rows = np.arange(len(cosines))
        for row in rows:
            cosines[row, lows[first + row] : highs[first + row]] = 0
        for _ in range(NEIGHBOURS):
            nearest = cosines.argmax(axis=1)
            near = cosines[rows, nearest] >= NEAR_WINDOWS
            found.append(np.stack([starts[first + rows[near]], starts[nearest[near]]], axis=1))
            cosines[rows[:, None], (nearest[:, None] + np.arange(-2, 3)).clip(0, len(starts) - 1)] = 0
    pairs = np.sort(np.concatenate(found), axis=1)
    # Neighbouring windows of one match would all find it again.
    _, distinct = np.unique(pairs // BEFORE, axis=0, return_index=True)
    return pairs[distinct]


def _warp(gains: Floats, edges: Floats) -> tuple[Positions, Floats]:
    """The best path anywhere in each square, in which either side may run up to twice as fast.

    `edges` is what a path gains by starting just before each cell, or by ending just before it.
    """
    gains, edges = (np.ascontiguousarray(it.transpose(1, 2, 0)) for it in (gains, edges))
    size, _, count = gains.shape
    totals = np.full((size + 2, size + 2, count), -np.inf, np.float32)
    origins = np.zeros(totals.shape, np.int16)
    for row, own in enumerate(gains):
        best, origin = edges[row, :size], np.arange(row * size, (row + 1) * size, dtype=np.int16)[:, None]
        for back, left, passed in (
            (1, 1, 0),
            (1, 0, np.roll(own, 1, axis=0) / 2 - WARP_COST),
            (0, 1, gains[row - 1] / 2 - WARP_COST),
        ):
            before = row + back, slice(left, left + size)
            total = totals[before] + passed
            origin = origin + (total > best) * (origins[before] - origin)
            best = np.maximum(best, total)
        totals[row + 2, 2:], origins[row + 2, 2:] = best + own, origin
    flat, every = (totals[2:, 2:] + edges[1:, 1:]).reshape(-1, count), np.arange(count)
    last = flat.argmax(axis=0)
    first = origins[last // size + 2, last % size + 2, every]
    sides = np.stack([np.stack(np.divmod(first, size), 1), np.stack(np.divmod(last, size), 1) + 1], axis=2)
    return sides, flat[last, every]
