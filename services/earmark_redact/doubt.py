"""Words that the recogniser doubts, where they may be misheard details. The thresholds are heuristics.

A word's doubt is the seconds that it lasts, times how far its confidence lies under some level.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator

from earmark.timeline import Timeline
from earmark_redact.lexicon import REMOVED, REPEATS, Kind
from earmark_redact.tokens import Detail, Token, Tokens

_LONGEST_MS = 600
_GAP_MS, _REACH = 1500, 30
_DIGIT_MS = 450
_BESIDE_LEVEL, _GARBLED_LEVEL, _OWED_LEVEL = 0.45, 0.6, 0.8
_GARBLED, _GARBLED_ANSWER = 0.6, 0.25  # Real speech stays under the first.
_GARBLED_GAP_MS = 2500
_RECOVERED = 0.4
_LEAST = 0.02


def _doubt(token: Token, level: float) -> float:
    seconds = 0 if token.glued else min(token.word.duration_ms, _LONGEST_MS) / 1000
    return seconds * (level - token.confidence)


def doubted_beyond(
    tokens: Tokens, end: int, step: int, barriers: Container[int], lacking: int = 0
) -> list[int]:
    """The speaker's next tokens on one side of a detail, as far as makes their doubt greatest.

    For the time that the digits it is `lacking` would take, even fairly sure words are suspect.
    """
    passed, kept, total, best, passed_ms = [end], 1, 0.0, _LEAST, 0
    for n in range(end + step, min(len(tokens), max(-1, end + step * _REACH)), step):
        if tokens[n].voice != tokens[end].voice:
            continue
        earlier, later = (tokens[m] for m in sorted((passed[-1], n)))
        owed = passed_ms < lacking * _DIGIT_MS
        apart = later.word.start_ms - earlier.word.end_ms > _GAP_MS or (earlier.last and not owed)
        if apart or n in barriers or total < -_RECOVERED / 2:
            break
        passed.append(n)
        passed_ms += 0 if tokens[n].glued else tokens[n].word.duration_ms
        doubles = any(token.text in REPEATS for token in tokens[max(0, n - 1) : n + 1])
        total += _doubt(tokens[n], (_OWED_LEVEL if owed else _BESIDE_LEVEL) + doubles)
        if total > best:
            kept, best = len(passed), total
    return passed[1:kept]


def garbled(tokens: Tokens, answers: Timeline, barriers: Container[int]) -> Iterator[Detail]:
    """Stretches that were not understood. Less doubt is needed where a detail has just been asked for."""
    by_channel = defaultdict(list)
    for n, token in enumerate(tokens):
        by_channel[token.voice[1]].append(n)
    for places in by_channel.values():
        found = [
            tokens[n].word
            for stretch, doubt in _doubted(tokens, places, barriers)
            if doubt >= (_GARBLED_ANSWER if answers.overlap_ms(tokens[stretch[0]].word) else _GARBLED)
            for n in stretch
        ]
        # The recogniser grows sure of its own inventions, so a short clear part between two is no better.
        unclear = Timeline(found, _GARBLED_GAP_MS)
        inside = (n for n in places if unclear.overlap_ms(tokens[n].word) and n not in barriers)
        yield Detail(Kind.UNCLEAR, list(inside))


def _doubted(
    tokens: Tokens, places: Iterable[int], barriers: Container[int]
) -> Iterator[tuple[list[int], float]]:
    """The stretches of greatest total doubt (Kadane's method)."""
    passed: list[int] = []
    kept, total, best = 0, 0.0, 0.0
    for n in places:
        passed.append(n)
        if tokens[n].text == REMOVED or n in barriers:
            total = 0
        elif (total := total + _doubt(tokens[n], _GARBLED_LEVEL)) > best:
            kept, best = len(passed), total
        if total <= max(0, best - _RECOVERED):
            if kept:
                yield passed[:kept], best
            passed, kept, total, best = [], 0, 0.0, 0.0
    if kept:
        yield passed[:kept], best
