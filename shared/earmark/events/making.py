"""The events of a revision."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import accumulate
from typing import Any, Literal

from earmark.events import records
from earmark.records.index import Identity, Index

Part = Literal["segment", "chapter"]


def subject_of(key: str, part: Part, number: int) -> str:
    return f"{key}-{part}-{number}"


def indexed(index: Index) -> Iterator[records.Indexed]:
    identity = index.recording
    recording = records.Described(key=identity.key, **dict(identity))
    headings = [records.Heading(id=f"c{n}", **dict(chapter)) for n, chapter in enumerate(index.chapters)]
    spoken = _keywords_by_segment(index)

    def envelope(part: Part, number: int) -> dict[str, Any]:
        return _envelope(recording, f"{part}-{number}", subject_of(recording.key, part, number))

    for n, (segment, chapter) in enumerate(zip(index.segments, chapters_of(index), strict=True)):
        heading = None if chapter is None else headings[chapter]
        said = records.SegmentData(
            recording=recording, chapter=heading, keywords=list(spoken[n]), **dict(segment)
        )
        yield records.SegmentIndexed(data=said, **envelope("segment", n))
    for n, whole in enumerate(index.chapters):
        about = records.ChapterData(recording=recording, id=headings[n].id, **dict(whole))
        yield records.ChapterIndexed(data=about, **envelope("chapter", n))
    marker = records.FinishedData(
        recording=recording,
        segments=len(index.segments),
        chapters=len(index.chapters),
        keywords=[keyword.text for keyword in index.keywords],
        summary=index.summary.text if index.summary else None,
    )
    yield records.RecordingFinished(data=marker, **_envelope(recording, "finished", recording.key))


def failed(identity: Identity, cause: str) -> records.RecordingFailed:
    data = records.FailedData(recording=records.Named(key=identity.key, **dict(identity)), cause=cause)
    return records.RecordingFailed(data=data, **_envelope(data.recording, "failed", identity.key))


def deleted(identity: Identity) -> records.RecordingDeleted:
    data = records.DeletedData(
        recording=records.Reference(id=identity.id, key=identity.key, revision=identity.revision)
    )
    return records.RecordingDeleted(data=data, **_envelope(data.recording, "deleted", identity.key))


def chapters_of(index: Index) -> list[int | None]:
    """The position of each segment's chapter."""
    starts = [chapter.start_ms for chapter in index.chapters]
    return [max(0, bisect_right(starts, it.start_ms) - 1) if starts else None for it in index.segments]


def _envelope(recording: records.Reference, what: str, subject: str) -> dict[str, Any]:
    return {
        "id": f"{recording.key}-{recording.revision}-{what}",
        "subject": subject,
        "time": datetime.now(UTC),
    }


def _keywords_by_segment(index: Index) -> dict[int, dict[str, None]]:
    """A mention belongs to the segment that has a word starting with it, since two parties may overlap."""
    starts = [segment.start_ms for segment in index.segments]
    reach = list(accumulate((segment.end_ms for segment in index.segments), max))
    found: dict[int, dict[str, None]] = defaultdict(dict)
    for keyword in index.keywords:
        for mention in keyword.mentions:
            near = range(bisect_right(reach, mention.start_ms - 1), bisect_right(starts, mention.start_ms))
            if near:
                found[min(reversed(near), key=lambda n: _distance(index, n, mention.start_ms))][
                    keyword.text
                ] = None
    return found


def _distance(index: Index, segment: int, time_ms: int) -> int:
    return min((abs(word.start_ms - time_ms) for word in index.segments[segment].words), default=0)
