"""Which moments to bleep, and writing the bleeped audio. The thresholds are heuristics.

Recognition drops and mis-times digits, so a bleep also takes the voice that no word accounts for.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import soundfile

from earmark.audio import SAMPLE_RATE, SAMPLES_PER_MS, Audio
from earmark.files import Files
from earmark.records.base import Blob
from earmark.records.transcript import Transcript, Word
from earmark.timeline import Span, Timeline, in_order, span
from earmark_redact.cues import Cues
from earmark_redact.lexicon import REMOVED
from earmark_redact.tokens import Tokens

BEFORE_MS, AFTER_MS = 150, 250  # The second also covers a line's echo.
_WORD_MS, _LETTER_MS, _DIGIT_MS = 150, 70, 500  # the longest that a word is believed to last
_BESIDE_MS, _NEARBY_MS = 1500, 4000
# Voice with no words is suspect from this length: near a detail or a request for one, anywhere, and
# where a script gave the words, which may leave out or mask what is said.
_SUSPECT_NEARBY_MS, _SUSPECT_MS, _UNSCRIPTED_MS = 700, 2500, 1000
_HZ, _LEVEL = 1000, 0.04
_BLOCK_MS = 60_000


class Bleeps(NamedTuple):
    details: list[Span]
    wordless: list[Span]
    """Voice that was not recognised and lies beside no detail."""


def to_bleep(transcript: Transcript, speech: list[list[Span]]) -> Bleeps:
    """For a cleaned transcript, and the voiced stretches of each channel."""
    tokens, scripted = Tokens(transcript.segments), transcript.method == "aligned"
    removed = [tokens[n].word for n in tokens.removed]
    nearby = Timeline([*Cues(tokens).answers.spans, *(widened(it, _NEARBY_MS, _NEARBY_MS) for it in removed)])
    found = Bleeps(list(removed), [])
    for channel, stretches in enumerate(speech):
        own = [token for token in tokens if token.voice[1] == channel and not token.glued]
        words = [
            (it.word, it.text == REMOVED)
            for it in own
            if it.word.confidence or it.text == REMOVED or not scripted
        ]
        voiced, whole = Timeline(stretches), set(map(in_order, stretches))
        for gap, beside in _between(sorted(words, key=lambda pair: pair[0].start_ms), stretches):
            parts = voiced.crop(gap)
            for run in Timeline(parts, _BESIDE_MS).spans:
                length = voiced.overlap_ms(run)
                alone = any(in_order(part) in whole for part in voiced.crop(run))
                if any(map(run.overlap_ms, beside)):
                    found.details.append(run)
                elif length >= (_UNSCRIPTED_MS if scripted else _SUSPECT_MS) or (
                    nearby.overlap_ms(run) and length >= _SUSPECT_NEARBY_MS / (1 + alone)
                ):
                    found.wordless.append(run)
    return found


def widened(part: Span, before_ms: int, after_ms: int) -> Span:
    return span(max(0, part.start_ms - before_ms), part.end_ms + after_ms)


def _between(words: list[tuple[Word, bool]], speech: list[Span]) -> Iterator[tuple[Span, list[Span]]]:
    """Each gap between words, and the reach of the placeholders at its ends.

    A word next to a placeholder may have been stretched over dropped digits, so it is cut to a likely length.
    """
    ends = [Word(text="", start_ms=at, end_ms=at) for at in (0, speech[-1].end_ms if speech else 0)]
    for (left, left_gone), (right, right_gone) in pairwise([(ends[0], False), *words, (ends[1], False)]):
        start, end = left.end_ms, right.start_ms
        if right_gone and not left_gone:
            start = min(start, left.start_ms + _longest_ms(left))
        elif any(map(str.isdigit, left.text)):  # The end of a number that stays is often timed early.
            start = max(start, left.start_ms + _longest_ms(left))
        if left_gone and not right_gone:
            end = max(end, right.end_ms - _longest_ms(right))
        if start < end:
            gone = [word for word, is_gone in ((left, left_gone), (right, right_gone)) if is_gone]
            yield span(start, end), [widened(word, _BESIDE_MS, _BESIDE_MS) for word in gone]


def _longest_ms(word: Word) -> int:
    return _WORD_MS + sum(_DIGIT_MS if it.isdigit() else _LETTER_MS * it.isalpha() for it in word.text)


def bleeped(stream: Blob, bleeps: Timeline, duration_ms: int, files: Files) -> Blob:
    """A copy with a tone in place of the samples. Its phase follows the clock, so two passes are as one."""
    path = files.scratch / "bleeped.flac"
    tone = _LEVEL * np.sin(2 * np.pi * _HZ / SAMPLE_RATE * np.arange(SAMPLES_PER_MS))
    with Audio(files, [stream]) as audio, soundfile.SoundFile(path, "w", SAMPLE_RATE, 1, "PCM_16") as copy:
        for start in range(0, duration_ms, _BLOCK_MS):
            block = span(start, min(start + _BLOCK_MS, duration_ms))
            by_ms = audio.read(block.start_ms, block.end_ms).reshape(-1, SAMPLES_PER_MS)
            for part in bleeps.crop(block):
                by_ms[part.start_ms - start : part.end_ms - start] = tone
            copy.write(np.rint(by_ms.ravel() * 32768).astype(np.int16))
    return files.add(path)
