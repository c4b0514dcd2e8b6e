"""The transcript as a reader wants it: in paragraphs, among headings and sounds."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal

from earmark.records.index import Index
from earmark.records.sounds import Sound, notable
from earmark.records.speakers import Turn
from earmark.records.summary import Chapter
from earmark.records.transcript import Segment
from earmark.timeline import Span, Timeline

PARAGRAPH_CHARACTERS = 400
PARAGRAPH_PAUSE_MS = 2500
TURN_PAUSE_MS = 500


@dataclass(frozen=True, eq=False)
class Voice:
    name: str
    number: int
    spans: list[Span]
    share: float


@dataclass(frozen=True)
class Passage:
    kind: Literal["chapter", "subtopic", "sound", "speech"]
    opening: Chapter | Sound | Segment
    segments: list[Segment] = field(default_factory=list)


def voices(index: Index) -> dict[str, Voice]:
    """By name, in order of appearance. A transcript file has no turns, so its sentences stand in."""
    heard: dict[str, list[Span]] = defaultdict(list)
    spoken: list[Turn | Segment] = [*(index.turns or index.segments)]
    for part in spoken:
        if part.speaker:
            heard[part.speaker].append(part)
    timelines = {name: Timeline(parts, TURN_PAUSE_MS) for name, parts in heard.items()}
    total_ms = max(1, sum(timeline.duration_ms for timeline in timelines.values()))
    return {
        name: Voice(name, number, timeline.spans, timeline.duration_ms / total_ms)
        for number, (name, timeline) in enumerate(timelines.items())
    }


def passages(index: Index) -> list[Passage]:
    parts = [
        *(Passage("chapter", chapter) for chapter in index.chapters),
        *(Passage("subtopic", subtopic) for chapter in index.chapters for subtopic in chapter.subtopics),
        *(Passage("sound", sound) for sound in (notable(index.sounds) if index.segments else index.sounds)),
        *(Passage("speech", segment, [segment]) for segment in index.segments),
    ]
    joined: list[Passage] = []
    for part in sorted(parts, key=lambda part: part.opening.start_ms):
        if (
            joined
            and joined[-1].segments
            and part.segments
            and _goes_on(joined[-1].segments, part.segments[0])
        ):
            joined[-1].segments.extend(part.segments)
        else:
            joined.append(part)
    return joined


def _goes_on(paragraph: list[Segment], segment: Segment) -> bool:
    last = paragraph[-1]
    return (
        (last.speaker, last.channel, last.language) == (segment.speaker, segment.channel, segment.language)
        and segment.start_ms - last.end_ms < PARAGRAPH_PAUSE_MS
        and sum(len(earlier.text) for earlier in paragraph) < PARAGRAPH_CHARACTERS
    )
