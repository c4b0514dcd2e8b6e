"""Figures that are dictated as one number, across hesitations, misheard words and the other party's turns.

All thresholds are heuristics.
"""

from dataclasses import dataclass
from functools import cached_property

from earmark_redact.figures import Figure, Reading
from earmark_redact.lexicon import SOUND_ALIKES
from earmark_redact.tokens import Tokens

_LONGEST_GAP = 24  # tokens
_STRAY_WORDS = 2  # of the speaker's own, between two parts
_OTHERS_WORDS = 10


@dataclass
class Run:
    figures: list[Figure]

    @property
    def first(self) -> int:
        return self.figures[0].first

    @property
    def stop(self) -> int:
        return self.figures[-1].stop

    @cached_property
    def digits(self) -> str:
        return "".join(figure.digits for figure in self.figures)

    @property
    def bare(self) -> bool:
        """Whether some part of it reads as nothing else."""
        return any(figure.reading is Reading.BARE for figure in self.figures)

    @property
    def is_date(self) -> bool:
        return self.figures[0].reading is Reading.DATE


def passes_luhn(digits: str) -> bool:
    doubled = (int(digit) * (1 + n % 2) for n, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in doubled) % 10 == 0


def runs_of(tokens: Tokens, figures: list[Figure], barriers: set[int]) -> list[Run]:
    """No run crosses a barrier, or holds a measure. A date is a run of its own."""
    runs: list[Run] = []
    for figure in (figure for figure in figures if figure.reading is not Reading.MEASURE):
        last = runs[-1] if runs else None
        apart = not last or last.is_date or figure.reading is Reading.DATE
        if last and not apart and _joins(tokens, last.figures, figure, barriers):
            last.figures.append(figure)
        else:
            runs.append(Run([figure]))
    return runs


def _joins(tokens: Tokens, earlier: list[Figure], figure: Figure, barriers: set[int]) -> bool:
    gap = range(earlier[-1].stop, figure.first)
    if len(gap) > _LONGEST_GAP or not barriers.isdisjoint(gap):
        return False
    voices = {tokens[gap.start - 1].voice, tokens[gap.stop].voice}
    words = [n for n in gap if not is_filler(tokens, n)]
    own = [n for n in words if tokens[n].voice in voices]
    if len(words) - len(own) > _OTHERS_WORDS:
        return False
    may_be_misheard = len(own) == 1 and tokens[own[0]].confidence < 1
    if not own or (may_be_misheard and figure.reading is earlier[-1].reading is Reading.BARE):
        return True
    so_far = sum(len(it.digits) for it in earlier[-6:] if it.reading is Reading.BARE)
    dictated = figure.reading is Reading.BARE and so_far >= 2 and so_far + len(figure.digits) >= 5
    return dictated and sum(0.4 if tokens[n].unsure else 1 for n in own) <= _STRAY_WORDS


def is_filler(tokens: Tokens, n: int) -> bool:
    return n in tokens.among("fillers") or tokens[n].text in SOUND_ALIKES or is_spelt(tokens, n)


def is_spelt(tokens: Tokens, n: int) -> bool:
    """Whether this is a letter or a few, as in an IBAN."""
    text = tokens[n].text
    letters = text.isalpha() and (len(text) == 1 or (tokens[n].capitals and len(text) <= 4))
    return letters or n in tokens.among("alphabet")
