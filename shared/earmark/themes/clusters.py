"""Cosine k-means over embeddings, with k chosen by silhouette, and a map of their principal components."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from earmark.metrics.keywords import silhouette

Vectors = NDArray[np.float32]
Labels = NDArray[np.intp]

CONTEXT_WEIGHT = 0.7  # of what surrounds a phrase in its embedding, against the phrase itself
MOST_CLUSTERS = 8
FEWEST_MEMBERS = 3  # a cluster's mean size
ITEMS_PER_NEIGHBOUR = 50
RESTARTS = 10
MOST_ROUNDS = 50


class Clustering(NamedTuple):
    labels: Labels
    """Clusters are numbered in order of their first members."""
    positions: Vectors
    """The first two principal components."""
    silhouette: float
    """In the reduced space where the clusters were found."""

    def position(self, n: int) -> tuple[float, float]:
        x, y = self.positions[n].tolist()
        return round(x, 4), round(y, 4)


def cluster(vectors: Vectors, count: int | None = None, most: int = MOST_CLUSTERS) -> Clustering:
    """Group unit vectors into `count` clusters, or into the number up to `most` with the best silhouette."""
    if len(vectors) < 2:
        return Clustering(np.zeros(len(vectors), np.intp), np.zeros((len(vectors), 2), np.float32), 0.0)
    centred = vectors - vectors.mean(axis=0)
    axes = np.linalg.svd(centred, full_matrices=False).Vh[: 2 + math.isqrt(len(vectors))]
    # An axis's sign is arbitrary, and a map should not flip from one machine to the next.
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).argmax(axis=1)])[:, None]
    components = centred @ axes.T
    points = _among_neighbours(unit(components))
    counts = [count] if count else list(range(2, min(most, len(points) // FEWEST_MEMBERS) + 1)) or [1]
    labels = max((k_means(points, k) for k in counts), key=lambda labels: silhouette(points, labels))
    order = {label: n for n, label in enumerate(dict.fromkeys(labels.tolist()))}
    return Clustering(
        np.array([order[label] for label in labels]), components[:, :2], silhouette(points, labels)
    )


def k_means(points: Vectors, k: int) -> Labels:
    """The tightest of several seeded runs, each started by k-means++."""
    random = np.random.default_rng(0)
    return max((_one_run(points, k, random) for _ in range(RESTARTS)), key=lambda run: run[0])[1]


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)
    return scaled


def _among_neighbours(points: Vectors) -> Vectors:
    """Each point moved to the mean of those nearest to it, which steadies the clusters of a large set."""
    neighbours = len(points) // ITEMS_PER_NEIGHBOUR
    if neighbours < 2:
        return points
    return unit(points[np.argpartition(-points @ points.T, neighbours)[:, :neighbours]].mean(axis=1))


def _one_run(points: Vectors, k: int, random: np.random.Generator) -> tuple[float, Labels]:
    centres = points[[random.integers(len(points))]]
    for _ in range(k - 1):
        distances = np.maximum(1 - (points @ centres.T).max(axis=1), 1e-9).astype(np.float64)
        centres = np.vstack([centres, points[random.choice(len(points), p=distances / distances.sum())]])
    labels = (points @ centres.T).argmax(axis=1)
    for _ in range(MOST_ROUNDS):
        centres = unit(np.eye(k, dtype=np.float32)[labels].T @ points)
        labels, before = (points @ centres.T).argmax(axis=1), labels
        if (labels == before).all():
            break
    return float((points @ centres.T).max(axis=1).sum()), labels


def names(texts: list[str], vectors: Vectors, labels: Labels) -> list[str]:
    """A name for each cluster of texts that are listed best first."""
    members = (np.flatnonzero(labels == label) for label in np.unique(labels))
    return [_name([texts[n] for n in group], vectors[group]) for group in members]


def _name(texts: list[str], vectors: Vectors) -> str:
    """Two members that rank high, lie near the centre and share no word."""
    merit = vectors @ unit(vectors.mean(axis=0)) - 0.1 * np.log1p(np.arange(len(texts)))
    first, *others = (texts[n] for n in np.argsort(-merit, kind="stable"))
    taken = set(first.lower().split())
    return ", ".join([first, *[text for text in others if taken.isdisjoint(text.lower().split())][:1]])
