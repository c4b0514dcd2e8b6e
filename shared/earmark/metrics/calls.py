"""Scores for the roles of a call, and for what is cited as its issue, outcome and actions."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

from earmark.records.call import Remark, Role
from earmark.records.transcript import Segment
from earmark.timeline import Span, Timeline


def words_in_role(segments: Sequence[Segment], reference: Mapping[Role, Timeline]) -> tuple[int, int]:
    """How many words have a role that speaks at their time, and how many are judged."""
    verdicts = [
        segment.role in speaking
        for segment in segments
        for word in segment.words
        if (speaking := [role for role, line in reference.items() if line.overlap_ms(word)])
    ]
    return sum(verdicts), len(verdicts)


@dataclass(frozen=True)
class Citations:
    given: int = 0
    right: int = 0
    wanted: int = 0
    found: int = 0

    def __add__(self, other: "Citations") -> "Citations":
        return Citations(*map(sum, zip(astuple(self), astuple(other), strict=True)))


def citations(
    cited: Sequence[Remark], wanted: Sequence[Sequence[Span]], allowed: Sequence[Span]
) -> Citations:
    """Each wanted item is found at any one of its spans. A remark is right there, or at an allowed span."""
    right = Timeline([*allowed, *(part for item in wanted for part in item)])
    given = Timeline(cited)
    return Citations(
        given=len(cited),
        right=sum(right.overlap_ms(remark) > 0 for remark in cited),
        wanted=len(wanted),
        found=sum(any(map(given.overlap_ms, item)) for item in wanted),
    )
