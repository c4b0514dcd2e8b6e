"""Spanish spelling to phonemes, and the English acoustic model that stands in for each."""

import re

MODELS = {
    "a": "AA", "e": "EY", "i": "IY", "o": "OW", "u": "UW", "j": "Y", "w": "W",
    "p": "P", "t": "T", "k": "K", "b": "B", "d": "D", "g": "G", "f": "F", "θ": "TH", "s": "S", "x": "HH",
    "tʃ": "CH", "ʝ": "Y", "m": "M", "n": "N", "ɲ": "N", "l": "L", "ɾ": "D", "r": "R",
}  # fmt: skip
ALLOPHONES = {
    "β": "b",
    "ð": "d",
    "ɣ": "g",
    "ɡ": "g",
    "ɛ": "e",
    "ɔ": "o",
    "ɪ": "i",
    "ʊ": "u",
    "ŋ": "n",
    "ʎ": "ʝ",
}
WORD = re.compile("(?=.*[aeiouyáéíóú])[a-záéíóúüñ]+")

# The first rule that fits is taken. A letter with no rule stands for itself.
_RULES = {
    "ch": "tʃ", "ll": "ʝ", "ñ": "ɲ", "h": "", "v": "b", "z": "θ", "j": "x", "^x": "s", "x": "k s",
    "qu(?=[eiéí])": "k", "c(?=[eiéí])": "θ", "[cq]": "k", "gu(?=[eiéí])": "g", "g(?=[eiéí])": "x",
    "rr|^r|(?<=[lns])r": "r", "r": "ɾ", "y(?=[aeiouáéíóú])": "ʝ", "y": "i",
    "i(?=[aeouáéóú])": "j", "ü|u(?=[aeioáéíó])": "w", "á": "a", "é": "e", "í": "i", "ó": "o", "ú": "u",
}  # fmt: skip
_LETTERS = re.compile("|".join(f"({rule})" for rule in _RULES) + "|.")
_SOUNDS = list(_RULES.values())


def phonemes(word: str) -> list[str]:
    """Of a word that fits `WORD`, as said in northern Spain."""
    said = (_SOUNDS[it.lastindex - 1] if it.lastindex else it[0] for it in _LETTERS.finditer(word))
    return " ".join(said).split()


def seseo(said: list[str]) -> list[str]:
    """The same as said in the Americas."""
    return ["s" if phoneme == "θ" else phoneme for phoneme in said]
