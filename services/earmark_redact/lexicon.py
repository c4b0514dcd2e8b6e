"""The kinds of detail, and the words by which they are known."""

import re
import tomllib
from enum import StrEnum
from pathlib import Path

REMOVED = "\ufffc"  # stands for a placeholder, so that no rule reads its words


class Kind(StrEnum):
    """Each value, in square brackets, is the placeholder."""

    CARD = "card number"
    EXPIRY = "expiry date"
    CODE = "security code"
    ACCOUNT = "account number"
    IDENTITY = "identity number"
    PHONE = "phone number"
    EMAIL = "email address"
    NUMBER = "personal number"
    UNCLEAR = "unclear speech"
    PATTERN = "personal detail"


def _any_of(phrases: list[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{'|'.join(phrases)})(?!\S)")


_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))

CUES = {Kind(kind): _any_of(phrases) for kind, phrases in _LISTS["cues"].items()}
HINTS = {Kind(kind): _any_of(phrases) for kind, phrases in _LISTS["hints"].items()}
WORDS = {name: _any_of(phrases) for name, phrases in _LISTS["words"].items()}
DIGITS: dict[str, dict[str, str]] = {
    language: {word: str(digit) for digit, words in enumerate(names) for word in words.split("|")}
    for language, names in _LISTS["digits"].items()
}
SOUND_ALIKES: dict[str, str] = {word: n for n, words in _LISTS["sound_alikes"].items() for word in words}
REPEATS: dict[str, int] = {word: int(n) for n, words in _LISTS["repeats"].items() for word in words}
