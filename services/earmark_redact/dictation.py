"""Which numbers are personal: by what was asked, by their shape, and by the details around them.

All thresholds are heuristics. Distances count tokens.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from earmark_redact.figures import Reading, figures_in
from earmark_redact.lexicon import CUES, HINTS, SOUND_ALIKES, WORDS, Kind
from earmark_redact.runs import Run, is_filler, is_spelt, passes_luhn, runs_of
from earmark_redact.tokens import Detail, Tokens

_CUE_REACH, _DIRECT, _NEARBY, _CARD_TALK = 40, 4, 24, 150
_CARD_DIGITS, _LONG, _LONG_IN_PARTS = 13, 7, 9
_ECHO = 4  # digits that are known again
_LENGTHS = {Kind.CODE: range(3, 9), Kind.EXPIRY: range(3, 9)}
_EXPIRY = re.compile(r"(0?[1-9]|1[0-2])(20)?[2-4]\d")


class Cue(NamedTuple):
    first: int
    stop: int
    kind: Kind | None
    """None for a number that is not personal."""
    strong: bool


def cues_in(tokens: Tokens) -> list[Cue]:
    """In order. Where two overlap, the stronger and then the longer stands."""
    lists = [*((*it, True) for it in CUES.items()), *((*it, False) for it in HINTS.items())]
    found = [
        Cue(phrase.start, phrase.stop, kind, strong)
        for kind, pattern, strong in [*lists, (None, WORDS["impersonal"], False)]
        for phrase in tokens.phrases(pattern)
    ]
    taken: dict[int, Cue] = {}
    for cue in sorted(found, key=lambda cue: (not cue.strong, cue.first - cue.stop)):
        if taken.keys().isdisjoint(range(cue.first, cue.stop)):
            taken |= dict.fromkeys(range(cue.first, cue.stop), cue)
    return sorted(set(taken.values()), key=lambda cue: cue.first)


class Dictation:
    def __init__(self, tokens: Tokens) -> None:
        self._tokens, self._cues = tokens, cues_in(tokens)
        self._cue_stops = [cue.stop for cue in self._cues]
        in_cues = {n for cue in self._cues for n in range(cue.first, cue.stop)}
        figures = [it for it in figures_in(tokens) if not in_cues.issuperset(range(it.first, it.stop))]
        measures = (it for it in figures if it.reading in (Reading.MEASURE, Reading.DATE))
        self._barriers = (
            in_cues | set(tokens.removed) | {n for it in measures for n in range(it.first, it.stop)}
        )
        self._runs = runs_of(tokens, figures, self._barriers)
        self._kinds: dict[int, Kind | None] = {}

    def details(self) -> Iterator[Detail]:
        removed = sorted(self._tokens.removed)
        answered = 0
        for n, run in enumerate(self._runs):
            answered = max([answered, *removed[: bisect_left(removed, run.first)][-1:]])
            cues = self._cues[bisect_left(self._cue_stops, run.first - _CUE_REACH) :]
            cues = self._cues[len(self._cues) - len(cues) : bisect_right(self._cue_stops, run.first)]
            if cues and cues[-1].kind is None and self._is_direct(cues[-1], run) and len(run.digits) < 12:
                self._kinds[n] = None
            elif kind := self._asked(run, [cue for cue in cues if cue.stop > answered]) or _shaped(run):
                self._kinds[n], answered = kind, run.first
        self._spread()
        self._echoes()
        for n, found in self._kinds.items():
            if found:
                yield Detail(found, self._places(self._runs[n], found))

    def _is_direct(self, cue: Cue, run: Run) -> bool:
        """Whether the run comes straight after the cue, or opens the answer to it."""
        tokens, words = self._tokens, 0
        for n in reversed(range(cue.stop, run.first)):
            if tokens[n].segment == tokens[cue.first].segment != tokens[run.first].segment:
                break
            words += not is_filler(tokens, n)
        return words <= (_DIRECT if cue.strong else 1)

    def _asked(self, run: Run, cues: list[Cue]) -> Kind | None:
        size = len(run.digits)
        for cue in sorted(reversed(cues), key=lambda cue: not cue.strong):
            direct = cue.strong and self._is_direct(cue, run)
            if cue.kind is Kind.EXPIRY:
                fits = (direct or _is_expiry(run)) and 1 < size < 9 and self._of_a_card(cue)
            elif not cue.kind or run.is_date:
                fits = False
            elif cue.strong:
                fits = (direct and size >= 2 + (not run.bare)) or (run.bare and size >= 3)
                fits &= cue.kind is not Kind.CODE or size < 9
            else:
                spelt = any(figure.parts == len(figure.digits) >= _ECHO for figure in run.figures)
                near = run.first - cue.stop <= _NEARBY
                fits = (run.bare and near and (size >= 6 or spelt)) or (
                    size >= _LONG and self._is_direct(cue, run)
                )
                fits |= cue.kind is Kind.CARD and run.bare and size >= _ECHO and self._is_direct(cue, run)
            if fits:
                return Kind.CARD if _is_card(run.digits) else cue.kind
        return None

    def _of_a_card(self, cue: Cue) -> bool:
        """A contract or an offer expires too."""
        before = self._cues[bisect_left(self._cue_stops, cue.first - _CARD_TALK) :][:_CARD_TALK]
        runs = range(max(0, (at := self._run_after(cue.first)) - _NEARBY), at)
        return (
            any(it.kind in (Kind.CARD, Kind.CODE) and it.first < cue.stop + _NEARBY for it in before)
            or any(self._kinds.get(n) for n in runs if self._runs[n].stop > cue.first - _CARD_TALK)
            or any(self._tokens.removed.get(n) is Kind.CARD for n in range(cue.first - _CARD_TALK, cue.first))
        )

    def _run_after(self, place: int) -> int:
        return bisect_left(self._runs, place, key=lambda run: run.first)

    def _spread(self) -> None:
        """A number near a detail is more of it, a correction of it, or its expiry date or code."""
        tokens = self._tokens
        sources = [(range(n, n + 1), kind, "") for n, kind in tokens.removed.items()]
        sources += [self._source(n, kind) for n, kind in self._kinds.items() if kind]
        while sources:
            places, kind, digits = sources.pop()
            for n in range(max(0, self._run_after(places.start - _NEARBY) - 1), len(self._runs)):
                run = self._runs[n]
                if run.first > places.stop + _NEARBY:
                    break
                between = range(places.stop, run.first) or range(run.stop, places.start)
                if n in self._kinds or len(between) > _NEARBY:
                    continue
                words = sum(not is_filler(tokens, m) for m in between)
                if found := _beside(run, kind, digits, words, follows=run.first >= places.stop):
                    self._kinds[n] = found
                    sources.append(self._source(n, found))

    def _source(self, n: int, kind: Kind) -> tuple[range, Kind, str]:
        return range(self._runs[n].first, self._runs[n].stop), kind, self._runs[n].digits

    def _echoes(self) -> None:
        """A part of a detail is removed wherever it is said again."""
        known = {
            part: kind for n, kind in self._kinds.items() if kind for part in _parts(self._runs[n].digits)
        }
        for n, run in enumerate(self._runs):
            parts = _parts(run.digits)
            if run.bare and parts and all(part in known for part in parts):
                self._kinds.setdefault(n, known[parts[0]])

    def _places(self, run: Run, kind: Kind) -> list[int]:
        """The run's numbers, what its speaker says between them, and what may be misheard digits at its ends."""
        tokens = self._tokens
        numbers = {n for figure in run.figures for n in range(figure.first, figure.stop)}
        segments, voices = {tokens[n].segment for n in numbers}, {tokens[n].voice for n in numbers}
        places = [
            n
            for n in range(run.first, run.stop)
            if tokens[n].segment in segments or (tokens[n].voice in voices and not is_filler(tokens, n))
        ]
        if kind is Kind.CARD and _is_card(run.digits):
            return places
        return [*self._edge(run.first, -1, kind), *places, *self._edge(run.stop - 1, 1, kind)]

    def _edge(self, end: int, step: int, kind: Kind) -> Iterator[int]:
        tokens = self._tokens
        for n in range(end + step, end + step * _NEARBY, step):
            if not 0 <= n < len(tokens) or n in self._barriers or tokens[min(n, n - step)].last:
                return
            lettered = kind in (Kind.ACCOUNT, Kind.IDENTITY) and is_spelt(tokens, n)
            lettered &= tokens[n].capitals and tokens[n].text != "i"
            alike = tokens[n].text in SOUND_ALIKES and (
                tokens[n].pauses if step > 0 else len(tokens[end].text) < 4
            )
            if not (lettered or alike or tokens[n].unsure):
                return
            yield n


def _is_card(digits: str) -> bool:
    return _CARD_DIGITS <= len(digits) <= 19 and digits[0] in "23456" and passes_luhn(digits)


def _is_expiry(run: Run) -> bool:
    return bool(
        re.fullmatch(r"20[2-4]\d|[2-4]\d", run.digits) if run.is_date else _EXPIRY.fullmatch(run.digits)
    )


def _shaped(run: Run) -> Kind | None:
    """Recognition drops and doubles digits, so a card number need not pass its check."""
    bare = [len(figure.digits) for figure in run.figures if figure.reading is Reading.BARE]
    if len(run.digits) >= _CARD_DIGITS and (sum(bare) >= _ECHO or _is_card(run.digits)):
        return Kind.CARD
    if max(bare, default=0) >= _LONG or sum(bare) >= _LONG_IN_PARTS:
        return Kind.NUMBER
    return None


def _beside(run: Run, kind: Kind, digits: str, words: int, *, follows: bool) -> Kind | None:
    """What a run is, so many words from a detail of this kind."""
    size = len(run.digits)
    if kind in (Kind.EMAIL, Kind.PATTERN):
        return None
    whole = kind is Kind.CARD and len(digits) >= 15
    if kind in (Kind.CARD, Kind.CODE) and follows and (whole or run.is_date) and _is_expiry(run):
        return Kind.EXPIRY if run.bare or words <= _DIRECT else None
    if run.bare and (size >= 3 or not words):
        return Kind.CODE if follows and size == 3 and (whole or kind is Kind.EXPIRY) else kind
    short_of_a_group = kind is Kind.CARD and 0 < len(digits) < _CARD_DIGITS and size in (4, 8)
    return kind if short_of_a_group and not run.is_date and words <= 2 * _DIRECT else None


def _parts(digits: str) -> list[str]:
    return [digits[n : n + _ECHO] for n in range(len(digits) - _ECHO + 1)]
