"""Feature alignment: dynamic time warping of one acoustic feature's frames onto the phones.

A phone is represented by the mean of its frames, and the cost of giving it a frame is their squared
Euclidean distance. The path keeps to a band around the phones' own edges, so time is linear in length.
"""

import numpy as np

from earmark.audio import Floats
from earmark_phonetics.arrays import Positions, running

BAND = 2  # frames on each side of an edge
MOVE_COST = 1e-3  # a frame, so that an edge stays where the feature is flat


def warp(frames: Floats, edges: Positions) -> Positions:
    """Where each of some rising edges lies for this feature. `frames` are z-scores, and NaN counts as 0."""
    if len(edges) < 2:
        return edges
    frames, moves = np.nan_to_num(frames), np.arange(-BAND, BAND + 1)
    sums = running(frames)
    templates = np.diff(sums[edges], axis=0) / np.diff(edges)[:, None]
    options = (edges[:, None] + moves).clip(0, len(frames))
    options[[0, -1]] = edges[[0, -1], None]
    # The frames' own squares add up to the same on every path, and are left out.
    lengths = options[1:, None, :] - options[:-1, :, None]
    before, after = (np.einsum("pod,pd->po", sums[side], templates) for side in (options[:-1], options[1:]))
    costs = lengths * (templates**2).sum(axis=1)[:, None, None] - 2 * (after[:, None, :] - before[:, :, None])
    costs = np.where(lengths > 0, costs + MOVE_COST * np.abs(moves), np.inf)
    totals, choices = np.zeros(len(moves)), []
    for cost in costs:
        paths = totals[:, None] + cost
        choices.append(paths.argmin(axis=0))
        totals = paths.min(axis=0)
    path = [int(totals.argmin())]
    for choice in reversed(choices):
        path.append(int(choice[path[-1]]))
    return options[np.arange(len(edges)), path[::-1]]
