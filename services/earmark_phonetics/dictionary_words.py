"""Words from recognised phones and a pronouncing dictionary, with no model of language but word counts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from earmark.audio import Floats
from earmark.records.phonetics import Phone
from earmark.records.transcript import Word
from earmark.threads import once
from earmark.timeline import Span
from earmark_phonetics import spanish
from earmark_phonetics.contours import frame_at, means
from earmark_phonetics.network import PHONES
from earmark_phonetics.pronunciation import english_dictionary, model_of, pronunciations

Method = Literal["kmeans", "search"]

VOCABULARY = 20_000  # the commonest words
PHONES_A_WORD = {"en": 3.5, "es": 4.4}
TIME_WEIGHT = 4.0  # of one phone's distance in time, beside one deviation of a feature
PHRASE_GAP_MS, LONGEST_PHRASE = 150, 80  # the latter in phones
LONGEST_WORD = 12  # phones
EDIT_COST = 5.0  # of a wrong phone, in natural logarithms of a word's frequency


@dataclass(frozen=True)
class Dictionary:
    words: list[str]
    sounds: list[str]
    rarity: Floats

    def nearest(self, sounds: list[str]) -> tuple[list[str], list[float]]:
        """For each, the word that is likeliest given its frequency and the edits needed, and its cost."""
        costs = (
            EDIT_COST * cdist(sounds, self.sounds, scorer=Levenshtein.distance, dtype=np.float32)
            + self.rarity
        )
        return [self.words[n] for n in costs.argmin(axis=1)], costs.min(axis=1).tolist()


def spelt(symbols: Iterator[str]) -> str:
    """One character a phone."""
    return "".join(chr(ord("A") + PHONES.index(model_of(symbol))) for symbol in symbols)


@once
def dictionary(language: str) -> Dictionary:
    import wordfreq

    frequency = wordfreq.get_frequency_dict(language, "best")
    known = english_dictionary().get if language == "en" else spanish.WORD.fullmatch
    common = (word for word in wordfreq.top_n_list(language, VOCABULARY) if known(word))
    entries = [(word, way) for word in common for way in pronunciations(word, language)]
    rarity = np.array([-math.log(frequency[word]) for word, _ in entries], np.float32)
    return Dictionary([word for word, _ in entries], [spelt(iter(way)) for _, way in entries], rarity)


def words_of(phones: list[Phone], scores: Floats, stretch: Span, language: str, method: Method) -> list[Word]:
    """`scores` are the stretch's z-scored prosody."""
    firsts, stops = (
        [frame_at(getattr(it, edge), stretch) for it in phones] for edge in ("start_ms", "end_ms")
    )
    features, words = np.nan_to_num(means(scores, firsts, stops)), []
    for phrase in _phrases(phones):
        own, listed = phones[phrase], dictionary(language)
        sounds = spelt(it.symbol for it in own)
        edges = _kmeans(features[phrase], language) if method == "kmeans" else _search(sounds, listed)
        texts, _ = listed.nearest([sounds[first:stop] for first, stop in pairwise(edges)])
        for text, (first, stop) in zip(texts, pairwise(edges), strict=True):
            words.append(Word(text=text, start_ms=own[first].start_ms, end_ms=own[stop - 1].end_ms))
    return words


def _phrases(phones: list[Phone]) -> Iterator[slice]:
    first = 0
    for n in range(1, len(phones) + 1):
        if (
            n in (len(phones), first + LONGEST_PHRASE)
            or phones[n].start_ms - phones[n - 1].end_ms >= PHRASE_GAP_MS
        ):
            yield slice(first, n)
            first = n


def _kmeans(features: Floats, language: str) -> list[int]:
    """Minocha and Balyan's way: each cluster of phones, by their features and their order, is one word."""
    from sklearn.cluster import KMeans

    count = max(1, round(len(features) / PHONES_A_WORD[language]))
    points = np.column_stack([features, TIME_WEIGHT * np.arange(len(features))])
    even = points[((np.arange(count) + 0.5) * len(points) / count).astype(int)]
    labels = KMeans(count, init=even, n_init=1).fit_predict(points)
    return [*np.flatnonzero(np.diff(labels, prepend=-1)).tolist(), len(labels)]


def _search(sounds: str, listed: Dictionary) -> list[int]:
    """The edges that make the cheapest words."""
    parts = [
        (first, stop)
        for stop in range(1, len(sounds) + 1)
        for first in range(max(0, stop - LONGEST_WORD), stop)
    ]
    _, costs = listed.nearest([sounds[first:stop] for first, stop in parts])
    best: dict[int, tuple[float, list[int]]] = {0: (0, [0])}
    for (first, stop), cost in zip(parts, costs, strict=True):
        option = best[first][0] + cost, [*best[first][1], stop]
        best[stop] = min(best.get(stop, option), option)
    return best[len(sounds)][1]
