"""Numbers in a transcript, whether written as digits or spelt out."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from text_to_num import text2num

from earmark_redact.lexicon import DIGITS, REPEATS, SOUND_ALIKES
from earmark_redact.tokens import Token, Tokens

_SPELT = ("en", "es", "fr", "de", "it", "pt", "nl", "da")  # the languages of text2num
LANGUAGES = frozenset({*_SPELT, *DIGITS, "zh", "ja"})
"""Those whose number words are read."""

_ACCENTED = {
    "veintidos": "veintidós",
    "veintitres": "veintitrés",
    "veintiseis": "veintiséis",
}  # often typed bare
_CONJUNCTIONS = frozenset({"and", "y", "et", "e"})
_ARTICLES = frozenset({"un", "una"})
_OTHER_MEANING = _ARTICLES | {"once", "mil", "miles"}
_UNIT = 1_000_000  # From here on, a number's name is read as its unit.
_LONGEST = 12  # words in one number
_HAN_DIGITS = "零〇一幺二两三四五六七八九"


@dataclass(slots=True)
class Number:
    first: int
    stop: int
    written: str
    """As digits, with any separators that it had."""

    @property
    def digits(self) -> str:
        return re.sub(r"\D", "", self.written)


@lru_cache(maxsize=1 << 16)
def _value(text: str, language: str) -> str | None:
    """English and Spanish are tried in every language, since calls switch and detection errs."""
    if language in DIGITS and text in DIGITS[language]:
        return DIGITS[language][text]
    if len(text) == 1:
        return str(int(unicodedata.numeric(text))) if text in _HAN_DIGITS else None
    own = [language] if language in _SPELT else []
    for tried in own if text in _OTHER_MEANING else [*own, "en", "es"]:
        with suppress(ValueError):
            value = text2num(_ACCENTED.get(text, text), tried)
            return str(value) if value < _UNIT else None
    return None


def value_of(token: Token) -> str | None:
    if token.language == "es" and token.text in _ARTICLES:
        return None
    return token.text if token.text[0].isdecimal() else _value(token.spelling, token.language)


def _number_at(tokens: Tokens, first: int) -> Number | None:
    token = tokens[first]
    if (value := value_of(token)) is None or first in tokens.among("fillers"):  # as in "one second"
        return None
    number, text = Number(first, first + 1, value), token.spelling
    for n in range(first + 1, first + _LONGEST):
        if value == "0" or value is token.text or not tokens.flows(n - 1):
            break
        text += f" {tokens[n].spelling}"
        if tokens[n].text not in _CONJUNCTIONS:
            if (longer := _value(text, token.language)) is None:
                break
            number = Number(first, n + 1, longer)
    return number


def numbers_in(tokens: Tokens) -> Iterator[Number]:
    """In order. "Double four" is 44, and "oh" is 0 before a number."""
    n, said = 0, 0
    while n < len(tokens):
        times = REPEATS.get(tokens[n].text, 1) if tokens.flows(n) else 1
        at = n + (times > 1)
        number, alike = _number_at(tokens, at), SOUND_ALIKES.get(tokens[at].text)
        if not number and alike and (times > 1 or (alike == "0" and _beside_number(tokens, at, said))):
            number = Number(at, at + 1, alike)
        if number:
            yield Number(n, number.stop, number.written[0] * (times - 1) + number.written)
            said = number.stop
        n = number.stop if number else n + 1


def _beside_number(tokens: Tokens, n: int, said: int) -> bool:
    if tokens[n].language != "en":  # Spanish "o" is "or".
        return False
    if 0 < n == said and tokens[n - 1].segment == tokens[n].segment:
        return tokens[n + 1 : n + 2] == [] or tokens[n + 1].text != "clock"
    following = next(
        (m for m in range(n + 1, min(n + 4, len(tokens))) if tokens[m].text != tokens[n].text), n
    )
    return tokens.flows(n) and bool(_number_at(tokens, following) or tokens[following].text in REPEATS)
