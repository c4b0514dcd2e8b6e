"""The phrases that announce or ask for a detail."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from earmark.timeline import Timeline, span
from earmark_redact.lexicon import CUES, HINTS, WORDS, Kind
from earmark_redact.tokens import Tokens

_SAME_PHRASE = 4  # tokens, as in "my account that ends in"
_ANSWER_MS = 5000


class Cue(NamedTuple):
    first: int
    stop: int
    kind: Kind | None
    """None for a number that is not personal."""
    strong: bool
    """It asks for a detail, where a weak one only names its subject."""


class Cues(list[Cue]):
    """In order. Where two overlap, the stronger and then the longer stands."""

    def __init__(self, tokens: Tokens) -> None:
        lists = [*((*it, True) for it in CUES.items()), *((*it, False) for it in HINTS.items())]
        found = [
            Cue(phrase.start, phrase.stop, kind, strong)
            for kind, pattern, strong in [*lists, (None, WORDS["impersonal"], False)]
            for phrase in tokens.phrases(pattern)
        ]
        self.places: set[int] = set()
        standing = []
        for cue in sorted(found, key=lambda cue: (not cue.strong, cue.first - cue.stop)):
            if self.places.isdisjoint(range(cue.first, cue.stop)):
                self.places.update(range(cue.first, cue.stop))
                standing.append(cue)
        for cue in sorted(standing, key=lambda cue: cue.first):
            names_no_kind = cue.kind is Kind.NUMBER and self and cue.first - self[-1].stop <= _SAME_PHRASE
            self.append(cue._replace(kind=self[-1].kind) if names_no_kind else cue)
        asked = (
            tokens[cue.stop - 1].word.end_ms
            for cue in self
            if cue.kind and (cue.strong or cue.kind is Kind.CARD)
        )
        self.answers = Timeline(span(end, end + _ANSWER_MS) for end in asked)
        """The moments after each request for a detail, or mention of a card."""

    def ending(self, earliest: int, latest: int) -> list[Cue]:
        stops = [
            bisect(self, n, key=_stop) for bisect, n in ((bisect_left, earliest), (bisect_right, latest))
        ]
        return self[stops[0] : stops[1]]


def _stop(cue: Cue) -> int:
    return cue.stop
