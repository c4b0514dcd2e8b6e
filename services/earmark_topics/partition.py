"""From the chance of a boundary at each gap to a division into chapters."""

import numpy as np

from earmark_topics.network import chance
from earmark_topics.passage import Floats, Positions, around, running

SHORTEST_SENTENCES = 3
SHORTEST_WORDS = 35
LONG_TALK_WORDS = 1500
LONGEST_WINDOW = 200  # sentences
HIT_WORTH = 3.0  # of a boundary in the right place, beside that of a window rightly covered
LEAST_PRICE = 0.13  # of a boundary, as the chance that it must have
PRICE_SHARE = 0.45  # of the chance that a typical boundary has
# A chapter is short under 130 words (50 s) or 0.3 of the usual length, but a bulletin's items may be less.
SHORT_WORDS, SHORT_OF_USUAL, SHORT_OF_ALL = 130, 0.3, 0.15
LONG_OF_USUAL = 2
LONG_WORDS, LONG_OF_ALL = 500, 0.5  # one chapter that is over both makes the division lopsided
SHORT_COST, LONG_COST, LOPSIDED_COST = 0.55, 0.25, 8.0
PEAK = 0.5  # a gap is no possible boundary if its chance is under this share of a neighbour's
LONGEST_CHAPTER = 1500  # possible boundaries, which is some four hours of talk; it keeps the time linear
SUBTOPIC_WORDS = 400  # about two and a half minutes
SHORTEST_SUBTOPIC_WORDS = 100
SUBTOPIC_CHANCE = 0.02


def chapter_boundaries(chances: Floats, offsets: Positions, detail: float = 1) -> list[int]:
    """`offsets` counts the words before each gap. `detail` multiplies the number of chapters."""
    found = _best(chances, offsets, SHORTEST_WORDS)
    if found or offsets[-1] >= LONG_TALK_WORDS:  # Only a short recording on one subject stays whole.
        found = _best(chances, offsets, SHORTEST_WORDS, LONG_OF_ALL)
    return found if detail == 1 else _into(round(detail * (len(found) + 1)), chances, offsets, SHORTEST_WORDS)


def subtopic_boundaries(chances: Floats, offsets: Positions) -> list[int]:
    """Within one chapter: none if it is short, else its likeliest turning points."""
    # The gaps near its ends owe their chances to its own boundaries.
    margin = np.minimum(offsets[:-1] - offsets[0], offsets[-1] - offsets[:-1])
    inner = np.where(margin < SHORTEST_SUBTOPIC_WORDS, 0, chances)
    found = _into(int(offsets[-1] - offsets[0]) // SUBTOPIC_WORDS, inner, offsets, SHORTEST_SUBTOPIC_WORDS)
    nearby = around(inner, 2).sum(axis=1)
    return [gap for gap in found if nearby[gap] >= SUBTOPIC_CHANCE]


def _into(parts: int, chances: Floats, offsets: Positions, shortest_words: int) -> list[int]:
    """The boundaries of as nearly this many parts as raising or lowering all odds can give."""
    log_odds = np.log(chances + 1e-12) - np.log(np.maximum(1 - chances, 1e-12))
    low, high, best = -16.0, 16.0, list[int]()
    for _ in range(10):
        if parts < 2 or len(best) + 1 == parts:
            break
        found = _best(chance(log_odds + (shift := (low + high) / 2)), offsets, shortest_words)
        best = min(best, found, key=lambda boundaries: abs(len(boundaries) + 1 - parts))
        low, high = (low, shift) if len(found) + 1 > parts else (shift, high)
    return best


def _best(chances: Floats, offsets: Positions, shortest_words: int, share: float = 1) -> list[int]:
    """The boundaries with the best expected score. A chapter seldom has over this `share` of the words.

    The score rewards a boundary for lying close to a true one, and for covering windows of half a
    chapter's length that hold a true one. The second part is Pk, and keeps doubtful boundaries apart.
    A chapter that is very short or very long costs the more, the further out it is.
    """
    count, chances = len(chances), np.concatenate([[0], chances[1:]])
    words = offsets[-1] - offsets[0]
    if count < 2 * SHORTEST_SENTENCES or words < 2 * shortest_words:
        return []
    window = min(LONGEST_WINDOW, max(2, round(count / (chances.sum() + 1) / 2)))
    totals = running(chances[1:])
    expected = totals[window:] - totals[:-window]
    # Boundaries avoid each other, so a window is empty less often than Poisson's law would have it.
    holds_one = 1 - np.exp(-expected - expected**2 / 2)
    covering = running(np.pad((2 * holds_one - 1) / window, (0, window)))
    nearby = np.minimum(around(chances, 2).sum(axis=1), 1)
    # F1 is highest where a guess needs under half the chance that a typical boundary has. So a recording with
    # clear turning points is cut only at those, and one that drifts is cut at its likeliest places.
    price = max(LEAST_PRICE, PRICE_SHARE * chances @ nearby / (totals[-1] + 1e-9))
    worth = HIT_WORTH * ((nearby + chances) / 2 - price)
    usual = words / (chances.sum() + 1)
    short = max(min(SHORT_WORDS, SHORT_OF_ALL * words), SHORT_OF_USUAL * usual)
    lopsided = max(LONG_WORDS, share * words)

    peaks = np.flatnonzero(chances >= around(chances, 1).max(axis=1) * PEAK)
    gaps = np.concatenate([[0], peaks[peaks > 0], [count]])
    # For each of these gaps: the best score with a boundary there, and the boundary before it.
    scores, previous = np.zeros(len(gaps)), [0] * len(gaps)
    for n, gap in enumerate(gaps.tolist()[1:], 1):
        earlier = slice(max(0, n - LONGEST_CHAPTER), n)
        starts = gaps[earlier]
        lengths = offsets[gap] - offsets[starts]
        gains = scores[earlier] - SHORT_COST * np.log(np.maximum(short / lengths, 1))
        gains -= LONG_COST * np.log(np.maximum(lengths / usual / LONG_OF_USUAL, 1)) ** 2
        gains -= LOPSIDED_COST * np.log(np.maximum(lengths / lopsided, 1))
        if gap < count:
            gains += covering[gap] - covering[np.maximum(starts, gap - window)] + worth[gap]
        gains[(lengths < shortest_words) | (gap - starts < SHORTEST_SENTENCES)] = -np.inf
        scores[n], previous[n] = gains.max(), earlier.start + int(gains.argmax())
    chosen = [previous[-1]]
    while chosen[-1]:
        chosen.append(previous[chosen[-1]])
    return [int(gaps[n]) for n in reversed(chosen[:-1])]
