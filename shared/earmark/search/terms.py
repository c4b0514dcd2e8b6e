"""The terms by which a sentence is indexed: its words as spoken, their roots, and how it goes on."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import regex
import Stemmer

from earmark.search.store import TERM_BYTES
from earmark.text.lexicon import lexicon
from earmark.text.tokens import LETTERS, UNSPACED, fold

REACH = 7  # tokens that a sentence's entry holds of what follows it
LEMMATISED = ("en", "es", "fi", "hi")  # The rest do with stems, since a dictionary can take seconds to load.

# Korean has spaces, but joins particles to its words, so it too is matched letter by letter.
_LONE = rf"[{UNSPACED.pattern.removesuffix('+')}\p{{Hangul}}]"
_TOKEN = regex.compile(
    rf"(?=[\p{{L}}\p{{N}}])(?:(?={_LONE})\X|[{LETTERS.removesuffix('+')}--{_LONE}]+)", regex.V1
)
# Accents, Hebrew and Arabic vowel points, the tatweel, the nukta and joiners. Indic vowel signs stay.
_OPTIONAL = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u093c\u200c\u200d]")
_ALIKE = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "\u0901": "\u0902"})
_REMEMBERED = 200_000


class Token(NamedTuple):
    start: int
    end: int
    text: str

    @property
    def form(self) -> str:
        return bare(self.text)


def tokens(text: str) -> list[Token]:
    """Runs of letters and digits, and single letters of scripts without spaces."""
    return [Token(found.start(), found.end(), found[0]) for found in _TOKEN.finditer(text)]


def bare(text: str) -> str:
    """Without case and accents."""
    if text.isascii():
        return text.lower()
    return _OPTIONAL.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_ALIKE)


@lru_cache(_REMEMBERED)
def spoken(form: str, past_edge: int = 0) -> bytes:
    """The term of a token in a sentence, or of one that stands so many places after its end."""
    return _hash(f"{past_edge} {form}")


@lru_cache(_REMEMBERED)
def roots(word: str, language: str) -> frozenset[bytes]:
    """Inflections of a word share one of these. Stems join regular ones, and lemmas those like `mice`."""
    forms = {fold(word), bare(word)}
    if language in LEMMATISED:
        forms.add(lexicon(language).entry(word).lemma)
    with suppress(KeyError, UnicodeError):  # Snowball lacks the language.
        forms = set(Stemmer.Stemmer(language, 0).stemWords(list(forms)))
    return frozenset(_hash(f"{language}:{bare(form)}") for form in forms)


def terms_of(own: Sequence[Token], following: Iterable[Token], language: str) -> bytes:
    return b"".join(
        [
            *(spoken(token.form) for token in own),
            *(spoken(token.form, n) for n, token in zip(range(1, REACH + 1), following, strict=False)),
            *sorted({root for token in own for root in roots(token.text, language)}),
        ]
    )


def _hash(text: str) -> bytes:
    return blake2b(text.encode(), digest_size=TERM_BYTES).digest()
