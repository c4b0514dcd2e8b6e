"""What recognition has to know about scripts."""

import re
import unicodedata

UNSPACED = frozenset({"zh", "yue", "ja", "th", "lo", "my", "km", "bo"})
"""Languages written without spaces between words."""

TOKEN_HUNGRY = frozenset(
    {
        "am",
        "as",
        "bn",
        "bo",
        "gu",
        "hi",
        "hy",
        "ka",
        "km",
        "kn",
        "lo",
        "ml",
        "mr",
        "my",
        "ne",
        "pa",
        "sa",
        "si",
    }
    | {"ta", "te", "th"}
)
"""Languages whose letters take a token or more each, so that a full window overflows the decoder."""

_DIGITS = frozenset({"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"})
_DEVANAGARI = frozenset({"hi", "mr", "ne", "sa"})
_OTHER_THAN_DEVANAGARI = re.compile(r"[^\W\d_\u0900-\u097f]")


def foreign_letters(language: str) -> re.Pattern[str] | None:
    """The letters to forbid where Whisper tends to drift into another script, as from Hindi into Urdu's."""
    return _OTHER_THAN_DEVANAGARI if language in _DEVANAGARI else None


def bare(text: str) -> str:
    """Text without case, spaces or punctuation, for comparing."""
    return "".join(
        c for c in unicodedata.normalize("NFC", text.casefold()) if unicodedata.category(c)[0] in "LMN"
    )


def is_digits(text: str) -> bool:
    """Figures, or a digit as an English word. These do repeat, and one that is lost cannot be redacted."""
    return bare(text).isdigit() or bare(text) in _DIGITS
