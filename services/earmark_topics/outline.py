"""From a transcript to its topics, by the chosen method."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from earmark.errors import UsageError
from earmark.language_model import LanguageModel, LanguageModelError
from earmark.models.embedding import embedder, embedding_models
from earmark.models.hub import fingerprint
from earmark.records.base import Finding
from earmark.records.sounds import Sounds
from earmark.records.topics import Topic, Topics
from earmark.records.transcript import Segment
from earmark_topics import crf, fusion
from earmark_topics.breaks import break_log_odds
from earmark_topics.cues import has_phrase
from earmark_topics.labels import assign_labels, propose_labels
from earmark_topics.partition import (
    LONG_TALK_WORDS,
    SHORTEST_SENTENCES,
    chapter_boundaries,
    subtopic_boundaries,
)
from earmark_topics.passage import Floats, Passage
from earmark_topics.settings import TopicSettings
from earmark_topics.texttiling import texttiling

# A chapter is off topic if this share of its words is in greetings, farewells or advertising.
ASIDE_SHARE = 1 / 3
CRF_SHARE, CRF_SHARE_UNPUNCTUATED = 1 / 3, 1 / 2


@dataclass(frozen=True)
class _Division:
    boundaries: list[int]
    chances: Floats | None = None
    """Of a boundary at each sentence, where the method gives them. Subtopics come from these."""
    outside: Floats | None = None
    """The chance that each sentence is off topic, where the method gives it."""
    labels: dict[int, str | None] = field(default_factory=dict)


def method_models(settings: TopicSettings) -> dict[str, str]:
    """The weights that the chosen method uses, beside those that embedded the sentences."""
    if settings.chapter_method == "texttiling":
        return {}
    if settings.chapter_method != "crf":
        return {"fusion": fingerprint(fusion.WEIGHTS), "crf": fingerprint(crf.SHIPPED)}
    path = settings.chapter_crf or crf.SHIPPED
    fitted = crf.Crf.load(path)
    if fitted.embedding_fingerprint not in embedding_models(settings.embedding_model).values():
        raise UsageError(
            f"the chapter CRF was fitted on other embeddings, those of {fitted.embedding_model}. "
            "Choose that embedding_model, or fit one with `earmark fit chapters`."
        )
    return {"crf": fingerprint(path)}


def outline(
    segments: Sequence[Segment],
    vectors: Floats,
    embedded_by: str,
    sounds: Sounds | None,
    settings: TopicSettings,
) -> Topics:
    """`embedded_by` is the fingerprint of the model that made the vectors."""
    method, detail = settings.chapter_method, settings.chapter_detail
    if not segments:
        return Topics(method=method, topics=[])
    passage = Passage.of(segments, vectors)
    division, findings, provisional = None, [], False
    if len(passage) < 2 * SHORTEST_SENTENCES:
        division = _Division([])
    elif method == "texttiling":
        division = _Division(texttiling(passage, detail))
    elif method == "crf":
        chances, outside = crf.Crf.load(settings.chapter_crf or crf.SHIPPED).chances(passage)
        division = _Division(chapter_boundaries(chances, passage.offsets, detail), chances, outside)
    elif method == "labels":
        consequence = "The chapters are those of the built-in method."
        try:
            if not (division := _by_labels(passage, settings)):
                message = f"No sentence is within chapter_threshold of a proposed topic label. {consequence}"
                findings.append(Finding(kind="language_model", message=message))
        except LanguageModelError as error:
            findings, provisional = [error.finding(consequence)], True
    if not division:
        method = "fusion"
        chances = _fused(passage, embedded_by, break_log_odds(segments, sounds))
        division = _Division(chapter_boundaries(chances, passage.offsets, detail), chances)
    topics = _topics(segments, passage, division)
    return Topics(method=method, findings=findings, provisional=provisional, topics=topics)


def _fused(passage: Passage, embedded_by: str, breaks: Floats) -> Floats:
    """In long talk the CRF's view counts too, and more where there are no sentences to go by."""
    chances = fusion.shipped().chances(passage, embedded_by, breaks)
    if passage.offsets[-1] >= LONG_TALK_WORDS:
        second = crf.Crf.load(crf.SHIPPED)
        if second.embedding_fingerprint == embedded_by:
            share = CRF_SHARE if passage.is_punctuated else CRF_SHARE_UNPUNCTUATED
            return (1 - share) * chances + share * second.chances(passage)[0]
    return chances


def _by_labels(passage: Passage, settings: TopicSettings) -> _Division | None:
    proposed = propose_labels(passage, LanguageModel(settings), settings.llm_part_words)
    threshold = None if settings.chapter_threshold == "auto" else settings.chapter_threshold
    embed = embedder(settings.embedding_model).embed
    labels = assign_labels(passage, proposed, embed, threshold, settings.chapter_detail)
    return _Division(sorted(labels)[1:], labels=labels) if labels else None


def _topics(segments: Sequence[Segment], passage: Passage, division: _Division) -> list[Topic]:
    def runs(first: int, boundaries: list[int], stop: int) -> list[Topic]:
        """Each ends with its last word, or where the next one starts if two people speak at once."""
        found = []
        for a, b in pairwise([first, *boundaries, stop]):
            end_ms = max(segment.end_ms for segment in segments[a:b])
            end_ms = min(end_ms, segments[b].start_ms) if b < len(segments) else end_ms
            found.append(Topic(first=a, stop=b, start_ms=segments[a].start_ms, end_ms=end_ms))
        return found

    topics, asides = [], has_phrase(passage, "aside")
    for topic in runs(0, division.boundaries, len(segments)):
        part = slice(topic.first, topic.stop)
        off_topic = np.average(asides[part], weights=passage.sizes[part]) >= ASIDE_SHARE
        if division.outside is not None:
            off_topic |= division.outside[part].mean() > 0.5
        inner = []
        if division.chances is not None:
            inner = subtopic_boundaries(division.chances[part], passage.offsets[topic.first : topic.stop + 1])
        details = {
            "label": division.labels.get(topic.first),
            "off_topic": bool(off_topic),
            "subtopics": runs(topic.first, [topic.first + n for n in inner], topic.stop) if inner else [],
        }
        topics.append(topic.model_copy(update=details))
    if all(topic.off_topic for topic in topics):  # There is then no topic to be off.
        return [topic.model_copy(update={"off_topic": False}) for topic in topics]
    return topics
