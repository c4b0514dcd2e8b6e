"""A transcript's segments, parsed, with the time of every phrase."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from earmark.records.transcript import Segment, spell
from earmark.text.grammars import EDGE, Token
from earmark.text.phrases import parse
from earmark.timeline import Span, span


class Reading:
    def __init__(self, segment: Segment) -> None:
        self.segment = segment
        self.text = spell(segment.words) or segment.text
        self.tokens, self.phrases = parse(self.text, segment.language)
        self._word_ends = list(
            accumulate(len(word.text) + (n > 0 and not word.attached) for n, word in enumerate(segment.words))
        )

    def around(self, tokens: Sequence[Token]) -> tuple[Token, Token]:
        """The tokens just before and after a run of this segment's tokens."""
        first = bisect_left(self.tokens, tokens[0].start, key=lambda token: token.start)
        stop = first + len(tokens)
        return self.tokens[first - 1] if first else EDGE, self.tokens[stop] if stop < len(
            self.tokens
        ) else EDGE

    def stands_apart(self, tokens: Sequence[Token]) -> bool:
        return all(token.role in ("marks", "fillers") for token in self.around(tokens))

    def word_at(self, token: Token) -> int:
        """The position, among the segment's words, of the one in which a token starts."""
        return self._word_holding(token.start)

    def _word_holding(self, letter: int) -> int:
        return min(bisect_right(self._word_ends, letter), len(self._word_ends) - 1)

    def time_of(self, tokens: Sequence[Token]) -> Span:
        """When a run of this segment's tokens is spoken."""
        words = self.segment.words
        if not words:
            return span(self.segment.start_ms, self.segment.end_ms)
        first, last = words[self.word_at(tokens[0])], words[self._word_holding(tokens[-1].end - 1)]
        return span(first.start_ms, max(first.end_ms, last.end_ms))


def hidden_kinds(readings: Iterable[Reading]) -> set[str]:
    """What the placeholders stand for, such as "card number". A call that asks for one is not about it."""
    return {
        token.form[1:-1] for reading in readings for token in reading.tokens if token.role == "placeholders"
    }
