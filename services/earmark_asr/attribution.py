"""Giving each word to a speaker."""

from collections import defaultdict
from itertools import groupby

from earmark.records.speakers import Turn
from earmark.timeline import Span, Timeline, span
from earmark_asr.spoken import Spoken, ends_sentence

# Heuristic costs of a change of speaker, in the unit of one word that lies wholly in another's turn.
_AT_FULL_STOP, _AT_PAUSE, _MID_PHRASE = 0.1, 1.2, 2.5
_PAUSE_MS = 250
_REACH_MS = 500


def attribute(said: list[Spoken], turns: list[Turn], *, by_channel: bool) -> list[Spoken]:
    """Words go to the turns that hold them, and changes of speaker lean toward the ends of sentences.

    Word times and turn edges are each a little off, so taking every word alone would hand the first or
    last word of many sentences to the other speaker. A speaker that a script names is kept.
    """
    attributed: list[Spoken] = []
    for channel, run in groupby(sorted(said, key=lambda item: item.channel), key=lambda item: item.channel):
        words = list(run)
        spans: defaultdict[str, list[Span]] = defaultdict(list)
        for turn in turns:
            if turn.channel == channel or not by_channel:
                spans[turn.speaker].append(turn)
        path = _speakers(words, {speaker: Timeline(own) for speaker, own in spans.items()}) if spans else []
        attributed += [
            it._replace(speaker=it.speaker or who) for it, who in zip(words, path, strict=False)
        ] or words
    return attributed


def _speakers(said: list[Spoken], talk: dict[str, Timeline]) -> list[str]:
    import numpy as np

    from earmark.best_path import best_path

    scores = (np.array([_presence(own, item.word) for own in talk.values()]) for item in said)
    costs, names = [0, *map(_change_cost, said, said[1:])], list(talk)
    return [names[number] for number in best_path(scores, costs)]


def _presence(talk: Timeline, word: Span) -> float:
    """The share of a word that lies in a speaker's turns, and a little for turns close by."""
    around = span(max(0, word.start_ms - _REACH_MS), word.end_ms + _REACH_MS)
    return (
        talk.overlap_ms(word) / max(word.duration_ms, 1) + 0.3 * talk.overlap_ms(around) / around.duration_ms
    )


def _change_cost(before: Spoken, after: Spoken) -> float:
    if ends_sentence(before.word.text, after.word.text):
        return _AT_FULL_STOP
    return _AT_PAUSE if after.word.start_ms - before.word.end_ms >= _PAUSE_MS else _MID_PHRASE
