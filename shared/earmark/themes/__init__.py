"""The themes of a collection: its recordings' keywords, clustered as one recording's are."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from earmark.errors import InputError
from earmark.models.embedding import embedder
from earmark.records.index import INDEX_FILE
from earmark.text.stems import stems
from earmark.themes import clusters
from earmark.themes.clusters import unit
from earmark.timeline import Record

KEYWORDS_A_RECORDING = 15
MOST_KEYWORDS = 2000
MOST_THEMES = 20
LEAST_SHARE = 0.2  # of a recording's keyword scores, for it to count under a theme


class ThemeKeyword(Record):
    text: str
    position: tuple[float, float]


class Theme(Record):
    name: str
    keywords: list[ThemeKeyword]
    recordings: list[str]
    """Results folders, or in a library, keys. Both lists run from the most to the least typical."""


class Themes(Record):
    recordings: int
    silhouette: float
    themes: list[Theme]


Entry = tuple[str, str | None, list[tuple[str, float]]]
"""A recording's name, its language, and its best keywords with their scores."""


def read_collection(places: Sequence[Path], skip: Callable[[InputError], None]) -> Iterator[Entry]:
    from earmark.results import read_index

    files = {file for place in places for file in (place.rglob(INDEX_FILE) if place.is_dir() else [place])}
    for file in sorted(files):
        try:
            index = read_index(file)
        except InputError as problem:
            skip(problem)
        else:
            best = [(keyword.text, keyword.score) for keyword in index.keywords[:KEYWORDS_A_RECORDING]]
            yield str(file.parent), index.recording.language, best


def find_themes(
    collection: Iterable[Entry],
    model: str,
    count: int | None = None,
    known: dict[str, clusters.Vectors] | None = None,
) -> Themes:
    """`known` carries the keywords' embeddings from one call to the next."""
    stemmed = cache(lambda keyword, language: " ".join(stems(keyword, language)))
    spellings: dict[str, str] = {}
    scores: dict[str, dict[str, float]] = defaultdict(dict)
    for name, language, keywords in collection:
        for keyword, score in keywords:
            text = spellings.setdefault(stemmed(keyword, language), keyword)
            scores[text][name] = score
    if not scores:
        raise InputError("no results with keywords were found there; run `earmark index` first")
    texts = sorted(scores, key=lambda text: -sum(scores[text].values()))[:MOST_KEYWORDS]
    known = {} if known is None else known
    new = [text for text in texts if text not in known]
    known.update(zip(new, embedder(model).embed(new), strict=True))
    for text in known.keys() - texts:
        del known[text]
    vectors = np.array([known[text] for text in texts])

    # A keyword's context is the other keywords of the recordings that have it.
    contexts: dict[str, clusters.Vectors] = defaultdict(lambda: np.zeros(vectors.shape[1], np.float32))
    for text, vector in zip(texts, vectors, strict=True):
        for name, score in scores[text].items():
            contexts[name] += score * vector
    contexts = {name: unit(context) for name, context in contexts.items()}
    around = np.array([unit(np.sum([contexts[name] for name in scores[text]], axis=0)) for text in texts])
    vectors = unit(vectors + clusters.CONTEXT_WEIGHT * around)

    grouped = clusters.cluster(vectors, min(count, len(texts)) if count else None, MOST_THEMES)
    members = _recordings([scores[text] for text in texts], grouped.labels.tolist())
    themes = [
        Theme(
            name=name,
            keywords=[
                ThemeKeyword(text=texts[n], position=grouped.position(n))
                for n in np.flatnonzero(grouped.labels == label).tolist()
            ],
            recordings=members[label],
        )
        for label, name in enumerate(clusters.names(texts, vectors, grouped.labels))
    ]
    themes.sort(key=lambda theme: -len(theme.recordings))
    return Themes(recordings=len(contexts), silhouette=round(grouped.silhouette, 3), themes=themes)


def _recordings(scores: list[dict[str, float]], labels: list[int]) -> dict[int, list[str]]:
    """For each cluster, the recordings whose keywords lie in it most, and at least one."""
    totals: dict[str, float] = defaultdict(float)
    within: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for by_recording, label in zip(scores, labels, strict=True):
        for name, score in by_recording.items():
            totals[name] += score
            within[label][name] += score
    members = {}
    for label, sums in within.items():
        shares = sorted(((score / (totals[name] or 1), name) for name, score in sums.items()), reverse=True)
        members[label] = [name for n, (share, name) in enumerate(shares) if share >= LEAST_SHARE or n == 0]
    return members
