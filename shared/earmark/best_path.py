"""Viterbi's algorithm for states between which every change costs the same."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


def best_path(
    scores: Iterable[NDArray[np.floating[Any]]], costs: Sequence[float] | NDArray[np.floating[Any]]
) -> NDArray[np.intp]:
    """The column for each row that gives the greatest total, where a change at row n costs `costs[n]`.

    A change always comes from the leading state, so a path need only remember its last change. The rows
    are read once and not kept.
    """
    rows = iter(scores)
    totals = next(rows).astype(float)
    entered = np.zeros(len(totals), np.intp)
    leaders, entries = np.zeros((2, len(costs)), np.intp)
    for now, row in enumerate(rows, 1):
        leaders[now - 1] = leader = totals.argmax()
        entries[now - 1] = entered[leader]
        by_change = totals[leader] - costs[now]
        entered[totals < by_change] = now
        totals = np.maximum(totals, by_change) + row
    leaders[-1], entries[-1] = totals.argmax(), entered[totals.argmax()]
    path, end = np.empty(len(costs), np.intp), len(costs)
    while end:
        path[entries[end - 1] : end] = leaders[end - 1]
        end = entries[end - 1]
    return path
