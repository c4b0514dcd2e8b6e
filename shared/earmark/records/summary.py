"""A recording in brief."""

from earmark.records.base import Artifact
from earmark.timeline import Record, Span


class Chapter(Span):
    title: str
    keywords: list[str] = []
    summary: str = ""
    off_topic: bool = False
    subtopics: list["Chapter"] = []


class SummarySentence(Span):
    """A sentence of the summary, with the moment that it rests on."""

    text: str
    speaker: str | None = None


class Summary(Record):
    text: str
    sentences: list[SummarySentence]

    @classmethod
    def of(cls, sentences: list[SummarySentence]) -> "Summary | None":
        return cls(text=" ".join(each.text for each in sentences), sentences=sentences) if sentences else None


class Digest(Artifact):
    chapters: list[Chapter]
    """One per topic."""
    summary: Summary | None
    """Null when nothing is said."""

    def index_parts(self) -> dict[str, object]:
        return {"chapters": self.chapters, "summary": self.summary}
