"""Putting placeholders in a transcript."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby

import regex

from earmark.records.transcript import Segment, Word, spell
from earmark_redact.cues import Cues
from earmark_redact.dictation import Dictation
from earmark_redact.doubt import garbled
from earmark_redact.emails import Addresses
from earmark_redact.lexicon import Kind
from earmark_redact.patterns import matches
from earmark_redact.tokens import Tokens, breaths, placeholders

_OPENING, _CLOSING = re.compile('["“«¿¡]*'), re.compile('["”».,;:?!…。、，？！।]*$')


def cleaned(segments: list[Segment], patterns: list[regex.Pattern]) -> list[Segment]:
    """The rules are applied until they find nothing, so that cleaning the result again changes nothing."""
    while True:
        tokens = Tokens(segments)
        cues = Cues(tokens)
        found = [
            *garbled(tokens, cues.answers, cues.places),  # Of two kinds for one word, the later stands.
            *Dictation(tokens, cues).details(),
            *matches(patterns, tokens),
            *Addresses(tokens, cues).details(),
        ]
        marks: defaultdict[int, dict[int, Kind]] = defaultdict(dict)
        for kind, places in found:
            for n in places:
                if n not in tokens.removed:
                    marks[tokens[n].segment][tokens[n].position] = kind
        if not marks:
            return segments
        segments = [_replaced(it, marks[n]) if n in marks else it for n, it in enumerate(segments)]


def _replaced(segment: Segment, marks: dict[int, Kind]) -> Segment:
    for n, kind in placeholders(segment.words):
        marks |= {n: kind, n + 1: kind}
    words: list[Word] = []
    for part in breaths(segment):  # What the other party says in a pause is not bleeped.
        for marked, run in groupby(part, marks.get):
            said = [segment.words[n] for n in run]
            words += _placeholder(marked, said) if marked else said
    return segment.model_copy(update={"words": words, "text": spell(words)})


def _placeholder(kind: Kind, words: list[Word]) -> Iterator[Word]:
    """Two words over the same time, with the punctuation at both ends."""
    opening, closing = _OPENING.match(words[0].text), _CLOSING.search(words[-1].text)
    assert opening and closing
    first, second = f"{opening[0]}[{kind}]{closing[0]}".split()
    start, end = words[0].start_ms, max(word.end_ms for word in words)
    yield Word(text=first, start_ms=start, end_ms=(start + end) // 2, attached=words[0].attached)
    yield Word(text=second, start_ms=(start + end) // 2, end_ms=end)
