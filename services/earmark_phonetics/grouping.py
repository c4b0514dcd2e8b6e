"""From pairs of like stretches to groups.

A group is one stretch and those that match it directly, so that a chain of matches cannot drift from one
word to another.
"""

import numpy as np

from earmark.audio import Floats
from earmark_phonetics.arrays import Positions, running, unit
from earmark_phonetics.matching import REACH, Matches

LEAST_SCORE = 2.7  # of a match: about 0.4 s of close likeness between the edges of words
SLACK = 0.1  # of a group's first stretch, by which a match may fall short of it at either end
PARTS, COLUMNS = 10, 24  # of a signature
LIKE_MEMBERS = 0.7  # the cosine of signatures within a group
LIKE_TERMS = 0.82  # the same, for two groups to be one term
LIKE_LENGTHS = 1.4


def signatures(vectors: Floats, stretches: Positions) -> Floats:
    """One unit vector for each stretch, whatever its length: the means of its equal parts."""
    parts = []
    for first, stop in stretches:
        sums = running(vectors[first:stop, :COLUMNS])
        parts.append(np.diff(sums[np.linspace(0, stop - first, PARTS + 1).round().astype(int)], axis=0))
    return unit(unit(np.array(parts, np.float32)).reshape(len(stretches), PARTS * COLUMNS))


def group(vectors: Floats, matches: Matches) -> list[Positions]:
    """Each group's stretches, the most typical first. No moment is in two groups."""
    good = matches.scores >= LEAST_SCORE
    sides = np.concatenate([matches.sides[good], matches.sides[good][:, ::-1]])
    order = np.argsort(sides[:, 0, 0], kind="stable")
    sides, scores = sides[order], np.tile(matches.scores[good], 2)[order]
    starts = np.ascontiguousarray(sides[:, 0, 0])
    stars = []
    for first, stop in np.unique(sides[:, 0], axis=0):
        slack = int(SLACK * (stop - first))
        near = np.arange(*np.searchsorted(starts, [first - REACH, first + slack + 1]))
        near = near[sides[near, 0, 1] >= stop - slack]
        own, other = sides[near, 0], sides[near, 1]
        shares = ((np.array([first, stop]) - own[:, :1]) / np.diff(own)).clip(0, 1)
        partners = np.rint(other[:, :1] + shares * np.diff(other)).astype(int)
        worth = scores[near] * np.diff(shares)[:, 0]
        _, distinct = np.unique(partners[:, 0] // (stop - first), return_index=True)
        stars.append((-worth[distinct].sum(), np.vstack([[first, stop], partners[np.argsort(-worth)]])))
    taken, groups = np.zeros(len(vectors) + REACH, bool), []
    for _, star in sorted(stars, key=lambda it: it[0]):
        if taken[slice(*star[0])].any():
            continue
        prints, members = signatures(vectors, star), []
        for member, cosine in zip(star, prints @ prints[0], strict=True):
            if cosine >= LIKE_MEMBERS and not taken[slice(*member)].any():
                taken[slice(*member)] = True
                members.append(member)
        if len(members) > 1:
            groups.append(np.array(members))
        else:
            taken[slice(*star[0])] = False
    return groups


class Inventory:
    """Gives like groups one number. When it is full, a new one displaces the rarest and oldest."""

    def __init__(self, size: int) -> None:
        self._sums = np.zeros((size, PARTS * COLUMNS), np.float32)
        self._signatures = self._sums.copy()
        self._counts, self._lengths = np.zeros(size), np.ones(size)
        self._numbers = np.full(size, -1)
        self._given = 0

    def number(self, signature: Floats, length_ms: float, count: int) -> int:
        used = min(self._given, len(self._numbers))
        cosines = self._signatures[: used + 1] @ signature
        cosines[np.abs(np.log(self._lengths[: used + 1] / length_ms)) > np.log(LIKE_LENGTHS)] = 0
        if cosines[slot := int(cosines.argmax())] < LIKE_TERMS:
            slot = int((self._counts + self._numbers / (self._given + 1)).argmin())
            self._sums[slot], self._counts[slot], self._lengths[slot] = 0, 0, length_ms
            self._numbers[slot], self._given = self._given, self._given + 1
        self._sums[slot] += count * signature
        self._counts[slot] += count
        self._signatures[slot] = unit(self._sums[slot])
        return int(self._numbers[slot])
