"""What laying out text has to know about writing systems."""

import re
import unicodedata
from typing import Literal

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f]")


def width(text: str) -> int:
    """The columns that a text takes at most: full-width characters count twice."""
    if text.isascii():
        return len(text)
    return len(text) + sum(unicodedata.east_asian_width(character) in "WF" for character in text)


def is_mark(character: str) -> bool:
    """Whether a character is written on the one before it, as accents and Indic vowel signs are."""
    return unicodedata.category(character).startswith("M")


def direction(text: str) -> Literal["ltr", "rtl"]:
    """The direction of most letters. The first letter, which browsers go by, may be a foreign name's."""
    leftward = len(_RIGHT_TO_LEFT.findall(text))
    return "rtl" if leftward and 2 * leftward > sum(map(str.isalpha, text)) else "ltr"


def one_line(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())
