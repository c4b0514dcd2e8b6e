"""Moving the changes between known speakers to where they best fit the sound."""

from collections.abc import Iterator

import numpy as np

from earmark.audio import Floats
from earmark.best_path import best_path
from earmark_speakers.cells import Cells
from earmark_speakers.clustering import Numbers

ROUNDS = 3
# In log likelihood.
CHANGE_COST = 20.0
PAUSE_CHANGE_COST = 6.0
MOST_EVIDENCE = 5.0  # of one cell against a speaker, so that a cough or a click decides nothing
SHRINKAGE = 0.2
PRIOR_CELLS = 100
CHUNK = 6000  # cells held in full precision at a time


def resegment(cells: Cells, labels: Numbers, fewest: int) -> Numbers:
    """Fit a Gaussian to each speaker and find the likeliest path through them, a few times over.

    The labels come back numbered without gaps.
    """
    labels = np.unique(labels, return_inverse=True)[1]
    for _ in range(ROUNDS):
        if not labels.any():
            break
        means, covariance = gaussians(cells, labels)
        costs = CHANGE_COST + (PAUSE_CHANGE_COST - CHANGE_COST) * cells.pauses
        kept, path = np.unique(best_path(_evidence(cells, means, covariance), costs), return_inverse=True)
        if len(kept) < fewest or np.array_equal(path, labels):
            break
        labels = path
    return labels


def gaussians(cells: Cells, labels: Numbers) -> tuple[Floats, Floats]:
    """Each label's mean, and the covariance that they share."""
    weights, size = cells.weights, cells.vectors.shape[1]
    means = np.array([np.bincount(labels, weights * column) for column in cells.vectors.T], np.float32).T
    means /= np.bincount(labels, weights)[:, None]
    covariance = np.zeros((size, size), np.float32)
    for chunk in _chunks(cells):
        offsets = cells.vectors[chunk] - means[labels[chunk]]
        covariance += offsets.T * weights[chunk] @ offsets / weights.sum()
    shrinkage = SHRINKAGE + (1 - SHRINKAGE) * PRIOR_CELLS / (PRIOR_CELLS + weights.sum())
    return means, (1 - shrinkage) * covariance + shrinkage * np.diag(covariance.diagonal() + 1e-4)


def _chunks(cells: Cells) -> Iterator[slice]:
    return (slice(first, first + CHUNK) for first in range(0, len(cells.places), CHUNK))


def _evidence(cells: Cells, means: Floats, covariance: Floats) -> Iterator[Floats]:
    directions = np.linalg.solve(covariance, means.T)
    for chunk in _chunks(cells):
        scores = cells.vectors[chunk] @ directions - (means * directions.T).sum(axis=1) / 2
        scores -= scores.max(axis=1, keepdims=True)
        yield from np.maximum(scores, -MOST_EVIDENCE) * (1 - cells.quiet[chunk, None])
