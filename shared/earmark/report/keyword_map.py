"""Keywords on the plane of their first two principal components, with labels that do not collide."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from earmark.scripts import width

MARGIN = 22
LETTER, LINE, GAP = 6.6, 14, 7  # a label's width per character, its height and its distance from the dot
DOT = 4


class Keyword(Protocol):
    text: str
    position: tuple[float, float]


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def meets(self, other: "Box") -> bool:
        apart = self.right <= other.left or other.right <= self.left
        return not (apart or self.bottom <= other.top or other.bottom <= self.top)


class Label(NamedTuple):
    x: float
    y: float
    anchor: str


@dataclass(frozen=True)
class Point:
    keyword: Keyword
    x: float
    y: float
    label: Label | None
    """None where better keywords left no room."""


def place(keywords: Sequence[Keyword], across: int, down: int) -> list[Point]:
    xs = _spread([keyword.position[0] for keyword in keywords], across)
    ys = _spread([-keyword.position[1] for keyword in keywords], down)
    taken = [Box(x - DOT, y - DOT, x + DOT, y + DOT) for x, y in zip(xs, ys, strict=True)]
    return [
        Point(keyword, x, y, _claim(x, y, LETTER * width(keyword.text), across, taken))
        for keyword, x, y in zip(keywords, xs, ys, strict=True)
    ]


def _spread(values: list[float], size: int) -> list[float]:
    low, high = min(values, default=0), max(values, default=0)
    shares = ((value - low) / (high - low) if high > low else 0.5 for value in values)
    return [round(MARGIN + share * (size - 2 * MARGIN)) for share in shares]


def _claim(x: float, y: float, length: float, across: int, taken: list[Box]) -> Label | None:
    """The first free place beside, above or below a dot, which is then taken."""
    places = [Label(x + GAP, y, "start"), Label(x - GAP, y, "end")]
    for shift, anchor in ((0, "middle"), (-DOT, "start"), (DOT, "end")):
        places += [Label(x + shift, y + rise, anchor) for rise in (2 - LINE, LINE - 2)]
    for label in places:
        left = label.x - length * {"start": 0, "middle": 0.5, "end": 1}[label.anchor]
        box = Box(left, label.y - LINE / 2, left + length, label.y + LINE / 2)
        if box.left >= 0 and box.right <= across and not any(map(box.meets, taken)):
            taken.append(box)
            return label
    return None
