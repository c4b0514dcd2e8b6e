"""From a transcript to its ranked, timed and clustered keywords."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Protocol

import numpy as np

from earmark.models.embedding import embedder
from earmark.records.keywords import Cluster, Keyword, Keywords
from earmark.records.topics import Topic
from earmark.records.transcript import Transcript
from earmark.text import fold
from earmark.text.reading import Reading
from earmark.themes import clusters
from earmark.themes.clusters import CONTEXT_WEIGHT, Vectors, unit
from earmark_keywords import KeywordSettings, phrases, word_counts
from earmark_keywords.entities import find_entities
from earmark_keywords.terms import Term, Use

SPARE_TERMS = 15  # embedded beyond those asked for, since meaning reorders them and repeats drop out
TOPIC_KEYWORDS = 5
MOSTLY = 0.7  # a phrase is a fragment if this share of its uses lie within one longer phrase
EXCLUSIVE_WEIGHT = 0.3


class Method(Protocol):
    MEANING_WEIGHT: float

    def terms(self, readings: Sequence[Reading]) -> list[Term]: ...
    def weight(self, term: Term, uses: Sequence[Use]) -> float: ...


METHODS: dict[str, Method] = {"phrases": phrases, "word_counts": word_counts}


def extract(
    transcript: Transcript, sentences: Vectors, topics: list[Topic], settings: KeywordSettings
) -> Keywords:
    method = METHODS[settings.keyword_method]
    readings = [Reading(segment) for segment in transcript.segments]
    terms = sorted(method.terms(readings), key=lambda term: -method.weight(term, term.uses))
    entities = find_entities(readings, settings.embedding_model)
    kinds = {fold(entity.text): entity.kind for entity in entities}

    shortlist = terms[: settings.keyword_count + SPARE_TERMS]
    vectors = embedder(settings.embedding_model).embed([term.text for term in shortlist])
    scores = np.array([method.weight(term, term.uses) for term in shortlist])
    scores += method.MEANING_WEIGHT * vectors @ unit(sentences.sum(axis=0))
    ranked = np.argsort(-scores, kind="stable").tolist()
    chosen = [ranked[n] for n in _distinct((shortlist[n] for n in ranked), settings.keyword_count)]

    for n in chosen:
        vectors[n] += CONTEXT_WEIGHT * unit(sentences[[use.segment for use in shortlist[n].uses]].sum(axis=0))
    vectors = unit(vectors[chosen])
    grouped = clusters.cluster(vectors)
    keywords = [
        Keyword(
            text=shortlist[n].text,
            score=round(math.exp(scores[n] - scores[chosen[0]]), 4),
            mentions=[readings[use.segment].time_of(use.phrase.tokens) for use in shortlist[n].uses],
            entity=kinds.get(fold(shortlist[n].text)),
            cluster=int(grouped.labels[rank]),
            position=grouped.position(rank),
        )
        for rank, n in enumerate(chosen)
    ]
    names = clusters.names([keyword.text for keyword in keywords], vectors, grouped.labels)
    of_subtopics = iter(_of_topics([part for topic in topics for part in topic.subtopics], terms, method))
    return Keywords(
        method=settings.keyword_method,
        keywords=keywords,
        clusters=[Cluster(name=name) for name in names],
        silhouette=round(grouped.silhouette, 3),
        entities=entities,
        by_topic=_of_topics(topics, terms, method),
        by_subtopic=[[next(of_subtopics) for _ in topic.subtopics] for topic in topics],
    )


def _of_topics(topics: list[Topic], terms: list[Term], method: Method) -> list[list[str]]:
    """Each topic's best terms, preferring those that the rest of the recording does not use."""
    firsts = [topic.first for topic in topics]
    scored: list[list[tuple[float, Term]]] = [[] for _ in topics]
    for term in terms:
        uses_in: dict[int, list[Use]] = defaultdict(list)
        for use in term.uses:
            n = bisect_right(firsts, use.segment) - 1
            if n >= 0 and use.segment < topics[n].stop:
                uses_in[n].append(use)
        for n, uses in uses_in.items():
            if any(use.phrase.whole for use in uses):
                score = method.weight(term, uses) + EXCLUSIVE_WEIGHT * math.log(len(uses) / len(term.uses))
                scored[n].append((score, Term(term.key, term.language, uses)))
    ranked = ([term for _, term in sorted(found, key=lambda pair: -pair[0])] for found in scored)
    return [[best[n].text for n in _distinct(best, TOPIC_KEYWORDS)] for best in ranked]


def _distinct(ranked: Iterable[Term], count: int) -> list[int]:
    """The positions of the first terms that are no respelling and no fragment of a better one."""
    kept: dict[int, Term] = {}
    for n, term in enumerate(ranked):
        if not any(_repeats(term, better) for better in kept.values()):
            kept[n] = term
        if len(kept) == count:
            break
    return list(kept)


def _repeats(term: Term, better: Term) -> bool:
    if sorted(term.key) == sorted(better.key) or _letters(term) == _letters(better):
        return True
    short, long = sorted((term, better), key=lambda term: len(term.key))
    return set(short.key) < set(long.key) and len(long.uses) > MOSTLY * len(short.uses)


def _letters(term: Term) -> str:
    return "".join(term.key).replace("-", "")
