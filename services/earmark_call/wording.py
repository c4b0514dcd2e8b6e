"""How a sentence is worded: its plain form, and the turns of phrase in `cues.toml` that it holds."""

import re
import tomllib
from importlib.resources import files
from typing import Any

import regex

from earmark.text.tokens import LETTERS, fold
from earmark.threads import once

HESITATION = re.compile(r"(u+[hm]+|e+[hm]+|erm?|a+h+|hm+|mm+)\W*")

_CLITICS = {"n't": "not", "'ll": "will", "'ve": "have", "'re": "are", "'m": "am", "'d": "would", "'s": "is"}
_CLITIC = re.compile(rf"(?<=\w)({'|'.join(_CLITICS)})\b")
_LOST_APOSTROPHE = re.compile(
    r"\b(?:(?i:(do|does|did|is|was|are|were|has|have|had|could|would|should))(nt)|(I)(ll|d))\b"
)
_WORD = regex.compile(rf"{LETTERS}(?:'{LETTERS})?")
_LETTERS = regex.compile(LETTERS)


@once
def _table() -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "cues.toml").read_text("utf-8"))


@once
def _cue(name: str) -> re.Pattern[str]:
    pattern = "|".join(_table()["cues"][name])
    whole = re.sub(r"<(\w+)>", lambda part: f"(?:{_table()['parts'][part[1]]})", pattern)
    return re.compile(rf"\b(?:{whole})\b")


@once
def opening() -> re.Pattern[str]:
    """A greeting or a word such as "well", with the marks and space after it."""
    return re.compile(rf"[¡]?(?:{'|'.join(_table()['openings']['patterns'])})[,.!]* ", re.IGNORECASE)


def normalised(text: str) -> str:
    """Words in lower case with a space between, contractions written out, and no hesitations."""
    text = _LOST_APOSTROPHE.sub(lambda word: f"{word[1]}n't" if word[1] else f"I'{word[4]}", text)
    spellings = _table()["spellings"]
    spelt = " ".join(spellings.get(word, word) for word in _WORD.findall(fold(text)))
    words = _LETTERS.findall(_CLITIC.sub(lambda clitic: f" {_CLITICS[clitic[1]]}", spelt))
    return " ".join(word for word in words if not HESITATION.fullmatch(word))


def has(cue: str, plain: str) -> bool:
    """Whether normalised text holds a cue."""
    return bool(_cue(cue).search(plain))


def cues_in(plain: str) -> list[str]:
    return [name for name in _table()["cues"] if has(name, plain)]
