"""How well discovered terms and phone times agree with a timed reference."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import comb

from earmark.records.transcript import Word
from earmark.text.tokens import words as split
from earmark.timeline import Span


def words_in(part: Span, words: Sequence[Word]) -> tuple[str, ...]:
    """Of words in order, those that lie at least half in a span, or that fill half of it."""
    first = bisect_right(words, part.start_ms, key=lambda word: word.end_ms)
    stop = bisect_left(words, part.end_ms, key=lambda word: word.start_ms)
    held = (
        it for it in words[first:stop] if 2 * it.overlap_ms(part) >= min(it.duration_ms, part.duration_ms)
    )
    return tuple(token for word in held for token in split(word.text))


@dataclass(frozen=True)
class TermScore:
    pairs: int
    """Of occurrences within a group."""
    same: int
    """Pairs that hold exactly the same words."""
    same_longest: int
    """Pairs whose longest word is the same."""


def score_terms(groups: Iterable[Sequence[Span]], words: Sequence[Word]) -> TermScore:
    pairs = same = same_longest = 0
    for group in groups:
        said = [it for part in group if (it := words_in(part, words))]
        pairs += comb(len(group), 2)
        same += sum(comb(count, 2) for count in Counter(said).values())
        same_longest += sum(comb(count, 2) for count in Counter(max(it, key=len) for it in said).values())
    return TermScore(pairs, same, same_longest)


def distances_ms(wanted: Iterable[int], found: Sequence[int]) -> list[int]:
    """From each wanted time to the nearest of some found times, which are in order."""
    around = ((time, bisect_left(found, time)) for time in wanted)
    return [min(abs(time - it) for it in found[max(0, n - 1) : n + 1]) for time, n in around]
