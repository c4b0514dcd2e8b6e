"""Timing a corrected line. Words that stand keep their times, and new ones share those that they replace."""

from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

import regex

from earmark.records.edits import Correction
from earmark.records.transcript import Word, spell
from earmark.text.tokens import UNSPACED, words

_SHORTEST_WORD_MS, _USUAL_WORD_MS = 80, 400

Token = tuple[str, bool]
"""A word's text, and whether it is attached to the one before."""


@dataclass
class _Run:
    """New words, the time that they share, and the positions of the old words that had it."""

    tokens: list[Token]
    start_ms: int
    end_ms: int
    sources: range


def reword(old: list[Word], correction: Correction) -> list[tuple[int, Word]]:
    """The correction's words, within its span, each with the position of the old word that it stands for."""

    def within(time_ms: int) -> int:
        return min(max(time_ms, correction.start_ms), correction.end_ms)

    tokens, reworded = _tokens(correction.text, old), []
    old = [word.at(within(word.start_ms), within(word.end_ms)) for word in old]
    for run in _runs(old, tokens, correction):
        edges = [0, *accumulate(len(text) for text, _ in run.tokens)]
        times = [run.start_ms + (run.end_ms - run.start_ms) * edge // edges[-1] for edge in edges]
        for n, (text, attached) in enumerate(run.tokens):
            word = Word(text=text, attached=attached, start_ms=times[n], end_ms=times[n + 1])
            reworded.append((run.sources[n * len(run.sources) // len(run.tokens)], word))
    return reworded


def _tokens(text: str, old: list[Word]) -> list[Token]:
    """Scripts without spaces are cut at the words that were there, and elsewhere at each letter."""
    if text == spell(old):
        return [(word.text, word.attached) for word in old]
    known = sorted({word.text for word in old if UNSPACED.search(word.text)}, key=len, reverse=True)
    letter = rf"(?={UNSPACED.pattern})\X\p{{P}}*|(?:(?!{UNSPACED.pattern})\X)+"
    piece = regex.compile("|".join([*map(regex.escape, known), letter]))
    tokens = [
        (part, position > 0)
        for chunk in text.split()
        for position, part in enumerate(piece.findall(chunk) if UNSPACED.search(chunk) else [chunk])
    ]
    return [(tokens[0][0], old[0].attached), *tokens[1:]] if tokens and old else tokens


def _runs(old: list[Word], tokens: list[Token], correction: Correction) -> Iterator[_Run]:
    if not old:
        if tokens:
            yield _Run(tokens, correction.start_ms, correction.end_ms, range(1))
        return
    before, after = [tuple(words(word.text)) for word in old], [tuple(words(text)) for text, _ in tokens]
    runs: list[_Run] = []
    waiting: list[Token] = []
    for _, first, stop, new_first, new_stop in SequenceMatcher(None, before, after, False).get_opcodes():
        new = tokens[new_first:new_stop]
        if len(new) == stop - first:
            runs += [
                _Run([token], old[n].start_ms, old[n].end_ms, range(n, n + 1))
                for n, token in enumerate(new, first)
            ]
        elif new and first < stop:
            end_ms = max(word.end_ms for word in old[first:stop])
            runs.append(_Run(new, old[first].start_ms, end_ms, range(first, stop)))
        elif new:  # Added words go into the pause if there is one, and else share a neighbour's time.
            start_ms = old[first - 1].end_ms if first else correction.start_ms
            end_ms = old[first].start_ms if first < len(old) else correction.end_ms
            if end_ms - start_ms >= _SHORTEST_WORD_MS * len(new):
                end_ms = min(end_ms, start_ms + _USUAL_WORD_MS * len(new))
                runs.append(_Run(new, start_ms, end_ms, range(max(first - 1, 0), max(first, 1))))
            elif runs:
                runs[-1].tokens += new
            else:
                waiting = new
    if waiting:
        runs[0].tokens[:0] = waiting
    yield from runs
