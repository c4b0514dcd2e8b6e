"""Topics by latent Dirichlet allocation, and their places on a map."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.records.phonetics import MapTopic, Place, Term, TopicMap, TopicWord
from earmark.records.transcript import Segment
from earmark.text import content_lemmas
from earmark.timeline import Span
from earmark_phonetics.pronunciation import is_placeholder

LEMMAS_A_PASSAGE, TERMS_A_PASSAGE = 40, 12
FEWEST_PASSAGES, MOST_FITTED = 4, 3000
MOST_WORDS = 20_000
WORDS_SHOWN, PASSAGES_SHOWN = 15, 6
RELEVANCE = 0.6  # the weight of a word's count in a topic, against that of its being special to the topic
PASSES, STARTS = 25, 3


@dataclass(frozen=True)
class Passage:
    """One document for the model."""

    at: Place
    words: list[str]


Example = tuple[str, Place]
"""What a discovered term is called, and where it is heard."""


def example_of(term: Term, recording: str | None = None) -> Example:
    first = term.occurrences[0]
    return term.label, Place(start_ms=first.start_ms, end_ms=first.end_ms, recording=recording)


def lemma_passages(segments: Sequence[Segment], recording: str | None = None) -> Iterator[Passage]:
    said = (" ".join(word.text for word in it.words if not is_placeholder(word.text)) for it in segments)
    lemmas = (content_lemmas(text, it.language) for text, it in zip(said, segments, strict=True))
    return _passages(zip(segments, lemmas, strict=True), LEMMAS_A_PASSAGE, recording)


def term_passages(terms: Mapping[str, Iterable[Term]], recording: str | None = None) -> Iterator[Passage]:
    """`terms` are by the name that each has in the model."""
    heard = [(at, [name]) for name, same in terms.items() for term in same for at in term.occurrences]
    return _passages(sorted(heard, key=lambda it: it[0].start_ms), TERMS_A_PASSAGE, recording)


def _passages(items: Iterable[tuple[Span, list[str]]], size: int, recording: str | None) -> Iterator[Passage]:
    start_ms, end_ms, words = 0, 0, list[str]()
    for at, more in items:
        start_ms, end_ms = start_ms if words else at.start_ms, max(end_ms, at.end_ms)
        words += more
        if len(words) >= size:
            yield Passage(Place(start_ms=start_ms, end_ms=end_ms, recording=recording), words)
            words = []
    if words:
        yield Passage(Place(start_ms=start_ms, end_ms=end_ms, recording=recording), words)


def topic_map(
    passages: Sequence[Passage], count: int | None, terms: Mapping[str, Example] | None = None
) -> TopicMap | None:
    """None if too little recurs. With `terms`, the passages' words are its keys."""
    from sklearn.decomposition import LatentDirichletAllocation
    from sklearn.feature_extraction.text import CountVectorizer

    spread = Counter(word for passage in passages for word in dict.fromkeys(passage.words))
    totals = Counter(word for passage in passages for word in passage.words)
    commonest = max(2, len(passages) // 2)
    words = [it for it, total in totals.most_common(MOST_WORDS) if total > 1 and spread[it] <= commonest]
    if min(len(passages), len(words)) < FEWEST_PASSAGES:
        return None
    counts = CountVectorizer(analyzer=lambda passage: passage.words, vocabulary=words).transform(passages)
    count = min(count or min(12, max(2, round(math.sqrt(len(passages) / 2)))), len(passages))
    fitted = counts[:: -(-len(passages) // MOST_FITTED)]
    models = (
        LatentDirichletAllocation(
            count, doc_topic_prior=0.2, topic_word_prior=0.1, max_iter=PASSES, random_state=seed
        ).fit(fitted)
        for seed in range(STARTS)
    )
    model = min(models, key=lambda it: it.bound_)
    shares = model.transform(counts)
    in_words = model.components_ / model.components_.sum(axis=1, keepdims=True)
    # Each use of a word is divided among the topics, by their shares of the passage and of the word.
    listed, uses = counts.tocoo(), np.zeros_like(in_words)
    evidence = sum(
        share[listed.row] * chance[listed.col] for share, chance in zip(shares.T, in_words, strict=True)
    )
    for own, share, chance in zip(uses, shares.T, in_words, strict=True):
        np.add.at(own, listed.col, listed.data * share[listed.row] * chance[listed.col] / evidence)

    def word(topic: int, n: int) -> TopicWord:
        text, example = terms[words[n]] if terms else (words[n], None)
        return TopicWord(text=text, count=round(uses[topic, n], 1), total=totals[words[n]], example=example)

    places = _places(in_words)
    topics = [
        MapTopic(
            share=round(uses[topic].sum() / uses.sum(), 3),
            position=(round(places[topic, 0], 3), round(places[topic, 1], 3)),
            words=[word(topic, n) for n in _telling(uses[topic], uses.sum(axis=0))],
            passages=[passages[n].at for n in _typical(shares, topic, passages)],
        )
        for topic in np.argsort(-uses.sum(axis=1), kind="stable")
        if uses[topic].max() >= 0.5
    ]
    return TopicMap(units="terms" if terms else "lemmas", topics=topics)


def _telling(uses: NDArray[np.float64], totals: NDArray[np.float64]) -> list[int]:
    """The best words by relevance, and then those that a reader who weighs it otherwise would see."""
    ranks = (
        np.argsort(
            -np.where(uses >= 0.5, np.log(uses + 1e-9) - (1 - weight) * np.log(totals), -np.inf),
            kind="stable",
        )
        for weight in (RELEVANCE, 1, 0.1)
    )
    return [n for n in dict.fromkeys(int(n) for rank in ranks for n in rank[:WORDS_SHOWN]) if uses[n] >= 0.5]


def _typical(shares: NDArray[np.float64], topic: int, passages: Sequence[Passage]) -> list[int]:
    """Each recording's best passage comes before any one's second best."""
    places: dict[str | None, int] = defaultdict(int)
    ranked: list[tuple[bool, int, int, int]] = []
    for n in np.argsort(-shares[:, topic], kind="stable")[: 50 * PASSAGES_SHOWN].tolist():
        if shares[n].argmax() == topic:
            places[passages[n].at.recording] += 1
            ranked.append((shares[n, topic] < 0.7, places[passages[n].at.recording], len(ranked), n))
    return [n for *_, n in sorted(ranked)[:PASSAGES_SHOWN]]


def _places(in_words: NDArray[np.float64]) -> NDArray[np.float64]:
    """Classical scaling of the topics' Jensen-Shannon distances."""
    from scipy.spatial.distance import pdist, squareform

    centring = np.eye(len(in_words)) - 1 / len(in_words)
    values, vectors = np.linalg.eigh(
        -centring @ squareform(pdist(in_words, "jensenshannon") ** 2) @ centring / 2
    )
    places = (vectors * np.sqrt(values.clip(0)))[:, :-3:-1]
    places *= np.where(places[0] > 0, -1, 1)  # An eigenvector's sign is arbitrary.
    return np.asarray(places / (np.abs(places).max() + 1e-9))
