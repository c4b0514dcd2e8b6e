"""Splitting text into words and marks, in any script."""

import unicodedata

import regex

# Python's own \w leaves out combining marks, and so cuts Devanagari words at every vowel sign.
LETTERS = r"[\p{L}\p{M}\p{N}\u200c\u200d]+"
_WORD = rf"(?:#(?=\d))?{LETTERS}(?:(?:[-–'’./_&]|(?<=\d)[,:](?=\d)){LETTERS})*(?:\+\+|(?<=\b\p{{Lu}})#)?"
WORD = regex.compile(_WORD)
_PLACEHOLDER = r"\[\p{L}[\p{L}\p{M} _'-]{1,30}\d{0,3}\]"  # what was redacted or not heard: "[card number]"
TOKEN = regex.compile(rf"{_WORD}|{_PLACEHOLDER}|\S")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]+")
LETTERS_PER_UNSPACED_WORD = 2


def fold(word: str) -> str:
    """The form in which words are compared: lower case, composed, with one kind of apostrophe."""
    if word.isascii():
        return word.lower()
    plain = word.lower().replace("’", "'").replace("–", "-").replace("\u200c", "").replace("\u200d", "")
    return unicodedata.normalize("NFC", plain)


def words(text: str) -> list[str]:
    """A text's words, folded."""
    return [fold(word) for word in WORD.findall(text)]


def count_words(text: str) -> int:
    """A text's length as a reader would give it, also in scripts without spaces."""
    if text.isascii():
        return len(text.split())
    unspaced = sum(-(-len(run) // LETTERS_PER_UNSPACED_WORD) for run in UNSPACED.findall(text))
    return unspaced + len(UNSPACED.sub(" ", text).split())
