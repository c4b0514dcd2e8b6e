"""What is asked of the search store, and what it answers."""

from datetime import date
from typing import Literal

from pydantic import Field, computed_field

from earmark.records.index import Recording
from earmark.records.sounds import SoundLabel
from earmark.timeline import Record, Span

MOST_MATCHES = 10_000
LONGEST_QUERY = 1000

Mode = Literal["all", "words", "meaning"]
Match = Literal["phrase", "words", "meaning"]
Sort = Literal["date", "name", "duration"]


class Filter(Record):
    """A sentence must meet every field that is set, and may meet any one value of a list."""

    recordings: list[str] = []
    """Ids or keys."""
    speakers: list[str] = []
    languages: list[str] = []
    sounds: list[SoundLabel] = []
    """Heard during the sentence or just after it."""
    since: date | None = None
    until: date | None = None
    """The last day that counts."""
    metadata: dict[str, str] = {}
    """Compared as text, without regard to case."""


class Query(Record):
    text: str = Field(max_length=LONGEST_QUERY)
    """Words in double quotes must be spoken just so. Nothing else has a meaning of its own."""
    mode: Mode = "all"
    filter: Filter = Filter()
    offset: int = Field(0, ge=0, le=MOST_MATCHES)
    limit: int = Field(20, ge=1, le=1000)


class Entry(Recording):
    """A published recording, as the catalogue lists it."""

    date: date
    """The metadata's `date` if that is an ISO date, or else the day (UTC) of the first submission."""
    speakers: list[str]
    keywords: list[str]
    summary: str
    chapters: list[str]
    """Their titles."""
    findings: int

    @computed_field  # type: ignore[prop-decorator]
    @property
    def key(self) -> str:
        """The recording's name in addresses."""
        return super().key


class Piece(Record):
    text: str
    matched: bool


class Hit(Span):
    """A moment: from the first matched word to the last, or a sentence that was found by its meaning."""

    recording: Recording
    key: str
    date: date
    segment: str
    speaker: str | None
    language: str
    chapter: str | None
    match: Match
    similarity: float | None
    """The cosine between query and sentence, for a match by meaning."""
    text: str
    """The sentence, and those after it that a phrase runs into."""
    pieces: list[Piece]
    """The same text, cut where highlighting starts and ends."""


class Hits(Record):
    hits: list[Hit]
    total: int
    capped: bool
    """More than `MOST_MATCHES` sentences match, and those of the recordings indexed last were taken."""
    notes: list[str]
    """Why hits may be missing, in sentences for the user."""


class Catalogue(Record):
    entries: list[Entry]
    total: int
    duration_ms: int
    """Of all that pass the filter."""
    notes: list[str]


class Facets(Record):
    """The commonest values of each filter, each with its number of recordings."""

    speakers: dict[str, int]
    languages: dict[str, int]
    sounds: dict[str, int]
    metadata: dict[str, dict[str, int]]
    since: date | None
    until: date | None
