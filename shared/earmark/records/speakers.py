"""Who speaks when."""

from earmark.records.base import Artifact
from earmark.records.call import Role
from earmark.timeline import Span


class Turn(Span):
    speaker: str
    role: Role | None = None
    channel: int = 0


class Speakers(Artifact):
    turns: list[Turn]
    """In order of their starts; they may overlap. Labels run S1, S2, ... in order of first appearance."""
