"""How a transcript's words may be said: ARPAbet for English, IPA for Spanish."""

import re
from collections import defaultdict
from itertools import islice, product
from pathlib import Path

from pocketsphinx import get_model_path

from earmark.text.tokens import fold
from earmark.threads import once
from earmark_phonetics import espeak, spanish

Pronunciation = tuple[str, ...]

LANGUAGES = frozenset(espeak.VOICES)
MOST_VARIANTS = 4
LONGEST_WORD = 60  # characters

_ARPABET = {
    "aɪ": "AY", "aʊ": "AW", "eɪ": "EY", "oʊ": "OW", "ɔɪ": "OY", "tʃ": "CH", "dʒ": "JH",
    "ɑ": "AA", "a": "AE", "æ": "AE", "ʌ": "AH", "ə": "AH", "ɐ": "AH", "ɔ": "AO", "o": "AO", "ɛ": "EH",
    "e": "EH", "ɚ": "ER", "ɜ": "ER", "ɪ": "IH", "ᵻ": "IH", "i": "IY", "ʊ": "UH", "u": "UW",
    "ð": "DH", "θ": "TH", "ʃ": "SH", "ʒ": "ZH", "ŋ": "NG", "ɹ": "R", "ɾ": "T", "ʔ": "T", "ɡ": "G",
    "h": "HH", "x": "K", "j": "Y", **{letter: letter.upper() for letter in "bdfklmnprstvwz"},
}  # fmt: skip
_FROM_IPA = {"en": _ARPABET, "es": {it: it for it in spanish.MODELS} | spanish.ALLOPHONES}
_PART = re.compile(r"[0-9]+(?:[.,:][0-9]+)*(?:st|nd|rd|th|s)?|[a-zà-öø-ž]+(?:'[a-z]+)*|[$€£%&+@]")
_PRICE = re.compile(r"([$€£])(\d+(?:,\d{3})*)(?:\.(\d\d))?")
_YEAR = re.compile(r"(1[1-9]|20)([1-9]\ds?)")


@once
def english_dictionary() -> dict[str, list[str]]:
    """The CMU dictionary: each word's pronunciations, with spaces between phones."""
    listed = defaultdict(list)
    with Path(get_model_path("en-us/cmudict-en-us.dict")).open(encoding="utf-8") as lines:
        for line in lines:
            word, phones = line.rstrip().split(" ", 1)
            listed[word.partition("(")[0]].append(phones)
    return dict(listed)


def pronunciations(text: str, language: str) -> list[Pronunciation]:
    """Empty for what is not spoken as written: marks, another script, or a placeholder such as `[NAME]`."""
    if language not in LANGUAGES or is_placeholder(text) or len(text) > LONGEST_WORD:
        return []
    parts = _PART.findall(_PRICE.sub(r"\2 \1 \3", fold(text)))
    ways = islice(product(*(_ways(part, language) for part in parts)), MOST_VARIANTS)
    return list(dict.fromkeys(filter(None, (sum(way, ()) for way in ways))))


def is_placeholder(text: str) -> bool:
    return "[" in text or "]" in text


def model_of(symbol: str) -> str:
    """The English acoustic model for a phone of either language."""
    return spanish.MODELS.get(symbol, symbol)


def _ways(part: str, language: str) -> list[Pronunciation]:
    if language == "es":
        said = spanish.phonemes(part) if spanish.WORD.fullmatch(part) else [*_synthesised(part, language)]
        return [tuple(spanish.seseo(said)), tuple(said)]
    if listed := english_dictionary().get(part):
        return [tuple(phones.split()) for phones in listed]
    readings = [part]
    if year := _YEAR.fullmatch(part):
        readings.append(" ".join(year.groups()))
    if part.isdecimal() and len(part) > 2:
        readings.append(" ".join(part))
    return [_synthesised(reading, language) for reading in readings]


def _synthesised(text: str, language: str) -> Pronunciation:
    symbols = _FROM_IPA[language]
    known = "|".join(sorted(symbols, key=len, reverse=True))
    return tuple(symbols[it] for label in espeak.phonemes(text, language) for it in re.findall(known, label))
