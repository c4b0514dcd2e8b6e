"""A transcript as statements: fluent sentences or main clauses that a summary could quote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from earmark.text import lexicon
from earmark.text.grammars import Token
from earmark.text.reading import Reading
from earmark.text.tokens import count_words
from earmark.timeline import Span
from earmark_summary.fluency import FULL_STOPS, fluent, starts_with, written
from earmark_summary.form import Form, form_of
from earmark_summary.sentences import clauses, runs_on, sentences

CUT_SHORT = 1.5  # faults of a statement whose sentence goes on in another segment


@dataclass(frozen=True)
class Statement:
    segment: int
    speaker: str | None
    language: str
    time: Span
    tokens: list[Token]
    text: str
    length: int
    """In words."""
    lemmas: list[str]
    """Without stop words."""
    is_question: bool
    is_pleasantry: bool
    """It holds a greeting, thanks, an apology or a self-introduction."""
    form: Form
    question: "Statement | None" = None
    """What it answers, if it is quoted with that."""

    @property
    def place(self) -> tuple[int, int]:
        return self.segment, self.tokens[0].start

    @property
    def is_greeting(self) -> bool:
        """It holds little else."""
        return self.is_pleasantry and len(self.lemmas) <= 4


def statements(readings: Sequence[Reading], punctuated: bool) -> list[Statement]:
    found = []
    cut = [False, *(runs_on(*pair) for pair in pairwise(readings)), False]
    for n, reading in enumerate(readings):
        known = lexicon(reading.segment.language)
        pieces = [
            fluent(clause, known)
            for sentence in sentences(reading, punctuated)
            for clause in clauses(fluent(sentence, known), known)
        ]
        for at, tokens in enumerate(pieces):
            if any(token.role != "marks" for token in tokens):
                made = statement(n, reading, tokens)
                cuts = (at == 0 and cut[n]) + (at == len(pieces) - 1 and cut[n + 1])
                found.append(
                    replace(made, form=made.form._replace(garbled=made.form.garbled + CUT_SHORT * cuts))
                )
    return found


def statement(n: int, reading: Reading, tokens: list[Token]) -> Statement:
    language = reading.segment.language
    text = as_sentence(written(tokens, reading.text), language)
    if language == "en":
        text = re.sub(r"(?<!\S)i(?=[ '’])", "I", text)
    pleasantries = courtesies(language)
    asks = text.rstrip("\"”'").endswith(("?", "？", "؟"))
    return Statement(
        segment=n,
        speaker=reading.segment.speaker,
        language=language,
        time=reading.time_of(tokens),
        tokens=tokens,
        text=text,
        length=count_words(text),
        lemmas=[token.entry.lemma for token in tokens if token.role is None],
        is_question=asks,
        is_pleasantry=any(starts_with(tokens[at : at + 3], pleasantries) for at in range(len(tokens))),
        form=form_of(tokens, language, asks),
    )


@cache
def courtesies(language: str) -> frozenset[str]:
    return lexicon(language).listed("pleasantries") | lexicon(language).listed("introductions")


def as_sentence(text: str, language: str) -> str:
    stop = {"hi": "।", "zh": "。", "ja": "。", "th": ""}.get(language, ".")
    return capitalised(text) + ("" if text.rstrip("\"”'»)")[-1:] in FULL_STOPS | {"…"} else stop)


def capitalised(text: str) -> str:
    """With a capital first, unless the first word is spelt as "iPhone" or "node.js" are."""
    start = len(text) - len(text.lstrip('¿¡"“«'))
    word = text[start:].partition(" ")[0].rstrip(".,?!")
    if any(letter.isupper() or letter in "._" for letter in word):
        return text
    return text[:start] + text[start : start + 1].upper() + text[start + 1 :]
