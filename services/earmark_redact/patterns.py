"""The user's own regular expressions. No message quotes one, since it may spell out what is to be removed."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

import regex

from earmark.errors import InputError
from earmark_redact.lexicon import REMOVED, Kind
from earmark_redact.numbers import numbers_in
from earmark_redact.runs import is_spelt
from earmark_redact.tokens import Detail, Tokens

LONGEST = 2000  # characters
MOST_REPEATS = 10_000  # Compiling unrolls each fixed count, and nested counts multiply.
SECONDS, SECONDS_PER_CHARACTER = 2.0, 2e-5


def compiled(patterns: list[str]) -> list[regex.Pattern]:
    """Raises `ValueError`."""
    done = []
    for number, pattern in enumerate(patterns, 1):
        if len(pattern) > LONGEST or _unrolled(pattern) > MOST_REPEATS:
            raise ValueError(f"pattern {number} is over {LONGEST} characters or {MOST_REPEATS} repeats")
        try:
            done.append(regex.compile(pattern, regex.IGNORECASE))
        except (regex.error, RecursionError):
            raise ValueError(f"pattern {number} is not a regular expression") from None
    return done


def _unrolled(pattern: str) -> int:
    """At least the number of copies that compiling makes of any part."""
    sizes = [1]
    for mark in regex.finditer(r"\\.|[()+]|\{\s*(\d+)[\d,\s]*\}", pattern):
        if mark[0] == "(":
            sizes.append(1)
        elif mark[0] == ")" and len(sizes) > 1:
            count = regex.match(r"\s*(?:\{\s*(\d+)|(\+))", pattern, pos=mark.end())
            inner = sizes.pop() * (int(count[1] or 1) + 1 if count else 1)
            sizes[-1] = max(sizes[-1], inner)
        elif mark[1]:
            sizes[-1] = max(sizes[-1], int(mark[1]))
    return math.prod(sizes)


@dataclass
class _Text:
    """One speaker's words, with the tokens behind each piece."""

    pieces: list[str] = field(default_factory=list)
    starts: list[int] = field(default_factory=lambda: [0])
    places: list[range] = field(default_factory=list)

    def add(self, piece: str, places: range) -> None:
        self.pieces.append(piece)
        self.starts.append(self.starts[-1] + len(piece))
        self.places.append(places)

    def matches(self, pattern: regex.Pattern) -> Iterator[list[int]]:
        text = "".join(self.pieces)
        for found in pattern.finditer(text, timeout=SECONDS + SECONDS_PER_CHARACTER * len(text)):
            if found[0].strip():
                first, stop = (
                    bisect_right(self.starts, found.start()) - 1,
                    bisect_left(self.starts, found.end()),
                )
                yield [n for at in range(first, stop) for n in self.places[at]]


def matches(patterns: list[regex.Pattern], tokens: Tokens) -> Iterator[Detail]:
    texts = [*_as_written(tokens), *_closed_up(tokens)] if patterns else []
    for number, pattern in enumerate(patterns, 1):
        try:
            yield from (Detail(Kind.PATTERN, places) for text in texts for places in text.matches(pattern))
        except TimeoutError:
            raise InputError(f"redact_patterns: pattern {number} is too slow; avoid nested repeats") from None


def _as_written(tokens: Tokens) -> list[_Text]:
    texts: dict[object, _Text] = {}
    for n, token in enumerate(tokens):
        if not (n and tokens[n - 1].glued):
            text, word = texts.setdefault(token.voice, _Text()), token.word
            text.add("" if word.attached else " ", range(0))
            text.add(REMOVED if token.text == REMOVED else word.text, range(n, n + 1))
    return list(texts.values())


def _closed_up(tokens: Tokens) -> list[_Text]:
    """Without accents or punctuation, and with letters and digits run together: "K, L, one two" is kl12."""
    texts: dict[object, _Text] = {}
    numbers, stop = {number.first: number for number in numbers_in(tokens)}, 0
    in_code: dict[object, bool] = {}
    for n, token in enumerate(tokens):
        if n >= stop:
            text, number = texts.setdefault(token.voice, _Text()), numbers.get(n)
            stop, code = number.stop if number else n + 1, bool(number) or is_spelt(tokens, n)
            text.add("" if code and in_code.get(token.voice) else " ", range(0))
            text.add(number.digits if number else token.text, range(n, stop))
            in_code[token.voice] = code
    return list(texts.values())
