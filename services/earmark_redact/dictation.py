"""Which numbers are personal: by what was asked, by their shape, and by the details around them.

All thresholds are heuristics. Distances count tokens.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator

from earmark_redact.cues import Cue, Cues
from earmark_redact.doubt import doubted_beyond
from earmark_redact.figures import Reading, figures_in
from earmark_redact.lexicon import SOUND_ALIKES, Kind
from earmark_redact.mishearing import with_misheard_digits
from earmark_redact.runs import Run, is_filler, is_spelt, passes_luhn, runs_of
from earmark_redact.tokens import Detail, Tokens

_CUE_REACH, _DIRECT, _NEARBY, _CARD_TALK = 40, 4, 24, 150
_CARD_DIGITS, _LONG, _LONG_IN_PARTS = 13, 7, 9
_USUAL_CARD_DIGITS = 16
_ECHO = 4  # digits that are known again
_EXPIRY = re.compile(r"(0?[1-9]|1[0-2])(20)?[2-4]\d")


class Dictation:
    def __init__(self, tokens: Tokens, cues: Cues) -> None:
        self._tokens, self._cues = tokens, cues
        asked = {cue.stop for cue in cues if cue.strong or cue.kind in (Kind.PHONE, Kind.IDENTITY)}
        figures = [
            it for it in figures_in(tokens, asked) if not cues.places.issuperset(range(it.first, it.stop))
        ]
        figures = with_misheard_digits(tokens, figures, cues.answers)
        measures = [
            range(it.first, it.stop) for it in figures if it.reading in (Reading.MEASURE, Reading.DATE)
        ]
        self._barriers = cues.places.union(tokens.removed, *measures)
        self._runs = runs_of(tokens, figures, self._barriers)
        self._kinds: dict[int, Kind | None] = {}

    def details(self) -> Iterator[Detail]:
        removed = [n for n, kind in self._tokens.removed.items() if kind is not Kind.UNCLEAR]
        answered = 0
        for n, run in enumerate(self._runs):
            if earlier := bisect_left(removed, run.first):
                answered = max(answered, removed[earlier - 1])
            cues = self._cues.ending(max(answered + 1, run.first - _CUE_REACH), run.first)
            if self._is_impersonal(run, cues):
                self._kinds[n] = None
            elif kind := self._asked(run, cues) or _shaped(run):
                self._kinds[n], answered = kind, run.first
        self._gather()
        self._spread()
        self._echoes()
        for n, found in self._kinds.items():
            if found:
                yield Detail(found, self._places(self._runs[n], found))

    def _is_impersonal(self, run: Run, cues: list[Cue]) -> bool:
        named = bool(cues) and cues[-1].kind is None and self._is_direct(cues[-1], run)
        return named and len(run.digits) < _CARD_DIGITS - 1 and not any(it.strong and it.kind for it in cues)

    def _is_direct(self, cue: Cue, run: Run) -> bool:
        """Whether the run comes straight after the cue, or opens the answer to it."""
        tokens, words = self._tokens, 0
        for n in reversed(range(cue.stop, run.first)):
            if tokens[n].segment == tokens[cue.first].segment != tokens[run.first].segment:
                break
            words += not is_filler(tokens, n)
        return words <= (_DIRECT if cue.strong else 1)

    def _asked(self, run: Run, cues: list[Cue]) -> Kind | None:
        for cue in sorted(cues, key=lambda cue: (not cue.strong, -cue.first)):
            if self._answers(run, cue):
                guessed = cue.kind is Kind.CARD and not (cue.strong or self._is_direct(cue, run))
                if guessed and len(run.digits) < _CARD_DIGITS:
                    return Kind.NUMBER
                return Kind.CARD if _is_card(run.digits) else cue.kind
        return None

    def _answers(self, run: Run, cue: Cue) -> bool:
        size, direct = len(run.digits), self._is_direct(cue, run)
        if cue.kind is Kind.EXPIRY:
            return (direct or _is_expiry(run)) and 1 < size < _LONG_IN_PARTS and self._is_of_a_card(cue)
        if (
            cue.kind in (None, Kind.EMAIL)
            or run.is_date
            or (cue.kind is Kind.CODE and size >= _LONG_IN_PARTS)
        ):
            return False
        if cue.strong:
            return size >= 3 - (direct and run.bare) and (direct or run.bare or size >= _CARD_DIGITS)
        if run.first - cue.stop > _NEARBY:
            return False
        if not run.bare:
            return size >= (_LONG if direct else _CARD_DIGITS)
        spelt = sum(it.parts for it in run.figures if it.parts == len(it.digits) > 1) >= _ECHO
        return spelt or size >= (_ECHO if direct and cue.kind is Kind.CARD else 6)

    def _is_of_a_card(self, cue: Cue) -> bool:
        """A contract or an offer expires too."""
        start = cue.first - _CARD_TALK
        return (
            any(it.kind in (Kind.CARD, Kind.CODE) for it in self._cues.ending(start, cue.stop + _NEARBY))
            or any(map(self._kinds.get, range(self._run_after(start), self._run_after(cue.first))))
            or any(self._tokens.removed.get(n) in (Kind.CARD, Kind.UNCLEAR) for n in range(start, cue.first))
        )

    def _run_after(self, place: int) -> int:
        return bisect_left(self._runs, place, key=lambda run: run.first)

    def _gather(self) -> None:
        """Groups with whole sentences between them add up to a card number."""
        chains: list[list[int]] = []
        for n, run in enumerate(self._runs):
            if n not in self._kinds and run.bare and len(run.digits) >= _ECHO and self._ends_a_phrase(run):
                if not chains or run.first - self._runs[chains[-1][-1]].stop > _NEARBY:
                    chains.append([])
                chains[-1].append(n)
        for chain in chains:
            if sum(len(self._runs[n].digits) for n in chain) >= _CARD_DIGITS - 1:
                self._kinds |= dict.fromkeys(chain, Kind.CARD)

    def _ends_a_phrase(self, run: Run) -> bool:
        """Unlike the number in "250 left" or "221 Baker Street"."""
        tokens = self._tokens
        return not tokens.flows(run.stop - 1) or is_filler(tokens, run.stop) or tokens[run.stop].unsure

    def _spread(self) -> None:
        """A number near a detail is more of it, a correction of it, or its expiry date or code."""
        sources = [(range(n, n + 1), kind, "") for n, kind in self._tokens.removed.items()]
        sources += [self._source(n, kind) for n, kind in self._kinds.items() if kind]
        for reach in (_DIRECT, _NEARBY):  # The nearer detail names the kind.
            self._spread_from(sources, reach)

    def _spread_from(self, sources: list[tuple[range, Kind, str]], reach: int) -> None:
        tokens = self._tokens
        for places, kind, digits in sources:  # It grows meanwhile.
            for n in range(max(0, self._run_after(places.start - reach) - 1), len(self._runs)):
                run = self._runs[n]
                if run.first > places.stop + reach:
                    break
                between = range(places.stop, run.first) or range(run.stop, places.start)
                if n in self._kinds or len(between) > reach:
                    continue
                words = sum(not is_filler(tokens, m) for m in between)
                if words > _DIRECT and len(run.digits) <= _ECHO and not self._ends_a_phrase(run):
                    continue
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
                self._kinds[n] = self._kinds.get(n) or known[parts[0]]

    def _places(self, run: Run, kind: Kind) -> list[int]:
        """The run's numbers, its speaker's words between them, and what may be misheard digits around it."""
        tokens = self._tokens
        numbers = {n for figure in run.figures for n in range(figure.first, figure.stop)}
        segments, voices = {tokens[n].segment for n in numbers}, {tokens[n].voice for n in numbers}
        voices = {voice for voice in voices if voice[0]}
        places = [
            n
            for n in range(run.first, run.stop)
            if tokens[n].segment in segments or (tokens[n].voice in voices and not is_filler(tokens, n))
        ]
        if kind is Kind.CARD and _is_card(run.digits):
            return places
        lacking = _USUAL_CARD_DIGITS - len(run.digits) if kind in (Kind.CARD, Kind.NUMBER) else 0
        for end, step in ((run.first, -1), (run.stop - 1, 1)):
            places += self._edge(end, step, kind)
            places += doubted_beyond(tokens, end, step, self._barriers, lacking)
        return places

    def _edge(self, end: int, step: int, kind: Kind) -> Iterator[int]:
        """The letters of an account or identity number, and words that sound like digits."""
        tokens = self._tokens
        for n in range(end + step, end + step * _NEARBY, step):
            if not 0 <= n < len(tokens) or n in self._barriers or tokens[min(n, n - step)].last:
                return
            token = tokens[n]
            letter = (token.capitals and token.text != "i" and is_spelt(tokens, n)) or n in tokens.among(
                "alphabet"
            )
            alike = token.text in SOUND_ALIKES and (token.pauses if step > 0 else len(tokens[end].text) < 4)
            # Such as "real, real, real" for zeros.
            alike |= token.confidence < 1 and any(
                0 <= m < len(tokens) and tokens[m].text == token.text for m in (n - 1, n + 1)
            )
            if not (alike or (letter and kind in (Kind.ACCOUNT, Kind.IDENTITY, Kind.NUMBER))):
                return
            yield n


def _is_card(digits: str) -> bool:
    return _CARD_DIGITS <= len(digits) <= 19 and digits[0] in "23456" and passes_luhn(digits)


def _is_expiry(run: Run) -> bool:
    return bool(re.fullmatch(r"(20)?[2-4]\d" if run.is_date else _EXPIRY, run.digits))


def _shaped(run: Run) -> Kind | None:
    """Recognition drops and doubles digits, so a card number need not pass its check."""
    bare = [len(figure.digits) for figure in run.figures if figure.reading is Reading.BARE]
    if len(run.digits) >= _CARD_DIGITS and (
        sum(bare) >= _ECHO or (len(run.digits) == _USUAL_CARD_DIGITS and _is_card(run.digits))
    ):
        return Kind.CARD
    if max(bare, default=0) >= _LONG or sum(bare) >= _LONG_IN_PARTS:
        return Kind.NUMBER
    return None


def _beside(run: Run, kind: Kind, digits: str, words: int, *, follows: bool) -> Kind | None:
    """What a run is, so many words from a detail of this kind."""
    size = len(run.digits)
    if kind in (Kind.EMAIL, Kind.PATTERN) or (kind is Kind.PHONE and words > 2 * _DIRECT):
        return None
    whole = kind is Kind.CARD and len(digits) >= 15
    if (
        follows
        and _is_expiry(run)
        and (whole or (run.is_date and kind in (Kind.CARD, Kind.CODE, Kind.NUMBER)))
    ):
        return Kind.EXPIRY if run.bare or words <= _DIRECT else None
    if run.bare and (size >= 3 or not words):
        return Kind.CODE if follows and size == 3 and (whole or kind is Kind.EXPIRY) else kind
    lacking = kind in (Kind.CARD, Kind.NUMBER) and _ECHO <= len(digits) < _CARD_DIGITS
    return (
        kind
        if lacking and size >= _ECHO and not run.is_date and words < (_DIRECT if kind is Kind.CARD else 1)
        else None
    )


def _parts(digits: str) -> list[str]:
    return [digits[n : n + _ECHO] for n in range(len(digits) - _ECHO + 1)]
