"""The nearest sentences to a query: a scan of every vector's signs, then cosines for a shortlist."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.search.store import POSITION_BITS, Session

SHORTLIST = 1000
MOST_HITS = 100
LEAST_SIMILARITY = 0.35

_WEAK_SHARE = 0.4
_WORD_BITS = 64
_BLOCK = 32_768  # sentences, whose working arrays fit the processor's cache


def quantise(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Each row at its own scale, which a cosine does not need."""
    peaks = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-9)
    rounded: NDArray[np.int8] = np.rint(vectors * (127 / peaks)).astype(np.int8)
    return rounded


def signs(vectors: NDArray[np.float32]) -> NDArray[np.uint64]:
    bits = np.pad(vectors > 0, [(0, 0), (0, -vectors.shape[1] % _WORD_BITS)])
    return np.packbits(bits, axis=1).view(np.uint64)


@dataclass(frozen=True)
class Signs:
    ids: NDArray[np.int64]
    words: NDArray[np.uint64]
    """A column for each sentence."""

    def nearest(
        self, session: Session, query: NDArray[np.float32], strands: list[int] | None
    ) -> dict[int, float]:
        """The similarity of each of the nearest sentences, best first."""
        # The signs of the query's small components are mostly noise.
        wanted, strong = signs(np.stack([query, np.abs(query) - np.quantile(np.abs(query), _WEAK_SHARE)]))
        distances = np.zeros(len(self.ids), np.uint16)
        for start in range(0, len(self.ids), _BLOCK):
            block = slice(start, start + _BLOCK)
            for word, mask, own in zip(wanted, strong, self.words, strict=True):
                distances[block] += np.bitwise_count((own[block] ^ word) & mask)
        ids = self.ids
        if strands is not None:
            # The ids are in order, so each strand is one run of them.
            edges = np.searchsorted(ids, (np.array(strands)[:, None] + [0, 1]).ravel() << POSITION_BITS)
            kept = np.repeat(np.arange(len(edges) + 1) % 2 == 1, np.diff(edges, prepend=0, append=len(ids)))
            ids, distances = ids[kept], distances[kept]
        if len(ids) > SHORTLIST:
            ids = np.sort(ids[np.argpartition(distances, SHORTLIST)[:SHORTLIST]])
        if not len(ids):
            return {}
        vectors = np.frombuffer(session.vectors(ids.tolist(), len(query)), np.int8).reshape(len(ids), -1)
        floats = vectors.astype(np.float32)
        cosines = floats @ query / np.linalg.norm(floats, axis=1)
        best = np.argsort(-cosines, kind="stable")[:MOST_HITS]
        return {int(ids[n]): float(cosines[n]) for n in best if cosines[n] >= LEAST_SIMILARITY}
