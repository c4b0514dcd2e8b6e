"""A transcript as one row of plain tokens, in the order of the conversation."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import regex

from earmark.records.transcript import Segment, Word
from earmark_redact.lexicon import REMOVED, WORDS, Kind

_BREATH_MS = 900
_UNSURE = 0.5
_TOKEN = regex.compile(r"\d+(?:[.,:/]\d+)*|\p{Han}|(?:(?!\p{Han})[\p{L}\p{M}])+|[\p{Sc}@%_]")
_ACCENTS, _INVISIBLE = re.compile("[\u0300-\u036f]"), re.compile("[\u200b-\u200f\u2060]")
_LONG_WORD = re.compile(r"[^\W\d]{5}")
_PLACEHOLDER = re.compile(rf"\W*\[({'|'.join(Kind)})\]\W*")


@dataclass(slots=True)
class Token:
    text: str
    """In lower case, without accents, and with ASCII digits."""
    spelling: str
    """The same with its accents."""
    word: Word
    segment: int
    position: int
    """Of its word in the segment."""
    voice: tuple[str | None, int]
    language: str
    capitals: bool = False
    glued: bool = False
    """The next token is in the same word."""
    after: str = ""
    """The punctuation that follows it."""
    last: bool = False
    """A sentence ends here, or a long pause follows."""

    @property
    def pauses(self) -> bool:
        return self.last or (not self.glued and bool(self.after.strip("-")))

    @property
    def confidence(self) -> float:
        return 1 if self.word.confidence is None else self.word.confidence

    @property
    def unsure(self) -> bool:
        return self.confidence < _UNSURE


class Detail(NamedTuple):
    """Tokens to remove."""

    kind: Kind
    places: list[int]


def placeholders(words: list[Word], start: int = 0) -> Iterator[tuple[int, Kind]]:
    """The position of the first of each placeholder's two words."""
    for n, (word, following) in enumerate(pairwise(words), start):
        if "[" in word.text and (found := _PLACEHOLDER.fullmatch(f"{word.text} {following.text}")):
            yield n, Kind(found[1])


def breaths(segment: Segment) -> list[range]:
    """The positions of a segment's words, parted at long pauses."""
    pairs = enumerate(pairwise(segment.words), 1)
    cuts = [n for n, (word, following) in pairs if following.start_ms - word.end_ms >= _BREATH_MS]
    return [range(*edges) for edges in pairwise([0, *cuts, len(segment.words)]) if segment.words]


class Tokens(list[Token]):
    def __init__(self, segments: list[Segment]) -> None:
        self.removed: dict[int, Kind] = {}
        parts = [(number, part) for number, segment in enumerate(segments) for part in breaths(segment)]
        # An answer may be part of a sentence that began before the question.
        for number, part in sorted(parts, key=lambda it: segments[it[0]].words[it[1].start].start_ms):
            self._read(number, segments[number], part)
        self._text = " ".join(token.text for token in self)
        self._starts = list(accumulate((len(token.text) + 1 for token in self), initial=0))
        self.among = cache(self._among)

    def _read(self, number: int, segment: Segment, part: range) -> None:
        first, known = len(self), dict(placeholders(segment.words[part.start : part.stop], part.start))
        voice = segment.speaker, segment.channel
        shouted = segment.text.isupper() and _LONG_WORD.search(segment.text)  # as broadcast captions are
        for n in part:
            word = segment.words[n]
            text, place = _plain(word.text), (number, n, voice, segment.language)
            if n in known:
                self.removed[len(self)] = known[n]
                whole = word.at(word.start_ms, max(word.end_ms, segment.words[n + 1].end_ms))
                self.append(Token(REMOVED, REMOVED, whole, *place))
            elif n - 1 in known:
                self[-1].after = text.partition("]")[2]
            else:
                found = list(_TOKEN.finditer(text))
                for it, following in zip(found, [*found[1:], None], strict=False):
                    after = text[it.end() : following.start() if following else None]
                    lower, capitals = it[0].lower(), it[0].isupper() and (len(it[0]) == 1 or not shouted)
                    self.append(
                        Token(_without_accents(lower), lower, word, *place, capitals, bool(following), after)
                    )
        if len(self) > first:
            self[-1].last = True

    def phrases(self, pattern: re.Pattern[str]) -> list[range]:
        return [
            range(bisect_left(self._starts, found.start()), bisect_left(self._starts, found.end()))
            for found in pattern.finditer(self._text)
        ]

    def _among(self, name: str) -> frozenset[int]:
        """The positions of the tokens in the phrases of one of the lexicon's lists."""
        return frozenset(n for phrase in self.phrases(WORDS[name]) for n in phrase)

    def flows(self, n: int) -> bool:
        """Whether token `n` runs on into the next with no punctuation."""
        return 0 <= n < len(self) - 1 and not self[n].pauses


def _plain(text: str) -> str:
    if text.isascii():
        return text
    visible = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text))
    return "".join(str(unicodedata.decimal(character, character)) for character in visible)


def _without_accents(text: str) -> str:
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text))) or text
