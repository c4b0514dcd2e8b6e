"""What is said."""

from earmark.records.base import Artifact
from earmark.records.call import Role
from earmark.timeline import Span


class Word(Span):
    text: str
    """With its punctuation, and no white space."""
    confidence: float | None = None
    """The recogniser's probability. Null for a word that came from a transcript file and was not heard."""
    attached: bool = False
    """No space stands before this word, as in Chinese, Japanese or Thai."""


def spell(words: list[Word]) -> str:
    """Words as running text."""
    return "".join(word.text if word.attached else f" {word.text}" for word in words).strip()


class Segment(Span):
    """One sentence by one speaker."""

    id: str
    speaker: str | None
    role: Role | None = None
    """In the call profile. It outlasts a renaming."""
    channel: int = 0
    language: str
    text: str
    words: list[Word]


class Transcript(Artifact):
    language: str | None
    """The language spoken for longest. Null when nothing is said."""
    segments: list[Segment]
    """In order of their starts."""

    def index_parts(self) -> dict[str, object]:
        return {"segments": self.segments}
