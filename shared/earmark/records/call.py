"""What a supervisor needs to know of a call."""

from typing import Literal

from earmark.records.base import Artifact
from earmark.timeline import Record, Span

Role = Literal["agent", "caller", "system"]
"""`system` is a menu or a recorded announcement."""
PEOPLE: tuple[Role, Role] = ("agent", "caller")


class Remark(Span):
    """Something that was said, or a language model's account of it, with who said it and when."""

    text: str
    speaker: str | None
    role: Role | None


class Side(Record):
    """The figures of one role. One that the input cannot give is null."""

    speakers: list[str]
    labels: list[str] = []
    """What a transcript file calls them. Empty after redaction."""
    talk_ms: int
    words_per_minute: int | None = None
    fastest: Span | None = None
    """The sentence that is spoken fastest."""
    longest_monologue: Span | None = None
    interruptions: list[Span] | None = None
    """Where this side began to talk over the other."""
    responses: list[Span] | None = None
    """Each wait from the end of the other side's turn to this side's answer."""
    response_ms: int | None = None
    """The median of those waits."""

    def names(self, role: str) -> list[str]:
        """What its speakers are called, apart from their role."""
        return [name for name in dict.fromkeys([*self.speakers, *self.labels]) if name.lower() != role]


class Hold(Span):
    sound: Literal["music", "tone", "announcement", "silence"]
    """What the caller mostly hears. Silence is a hold only if the agent announced one."""


class Category(Record):
    name: str
    required: bool
    """A call without a match falls short."""
    matches: list[Remark]


class Call(Record):
    talk_share: dict[str, float]
    """Of `agent` and `caller`. They add up to 1, or are both 0 if nobody speaks."""
    issue: Remark | None = None
    outcome: Remark | None = None
    actions: list[Remark] = []
    sides: dict[str, Side] = {}
    silences: list[Span] | None = None
    """Where nobody speaks and nobody is on hold. Null for text without times."""
    holds: list[Hold] | None = None
    """Null for a transcript file."""
    transfers: list[Remark] = []
    categories: list[Category] = []
    """Each of the user's categories, matched or not."""


class Roles(Artifact):
    labels: dict[str, list[str]] = {}
    """By role, the speakers' names in a transcript file."""


class CallReview(Artifact):
    call: Call

    def index_parts(self) -> dict[str, object]:
        return {"call": self.call}
