"""Which moments to bleep, and writing the bleeped audio. The thresholds are heuristics.

Recognition drops and mis-times digits, so a bleep also takes the voice that no word accounts for.
"""

from collections.abc import Iterator

import numpy as np
import soundfile

from earmark.audio import SAMPLE_RATE, SAMPLES_PER_MS, Audio
from earmark.files import Files
from earmark.records.base import Blob
from earmark.records.transcript import Segment, Transcript, Word
from earmark.timeline import Span, Timeline, span
from earmark_redact.dictation import cues_in
from earmark_redact.tokens import Tokens, placeholders

BEFORE_MS, AFTER_MS = 150, 250  # The second also covers a line's echo.
_WORD_MS, _LETTER_MS, _DIGIT_MS = 200, 80, 500  # the longest that a word is believed to last
_CHAIN_MS = 1500  # Wordless voice this close to a detail belongs to it.
_ANSWER_MS = 6000
_WORDLESS_MS, _UNSCRIPTED_MS = 300, 1000
_HZ, _LEVEL = 1000, 0.04
_BLOCK_MS = 60_000


def removed_spans(segment: Segment) -> list[Span]:
    words = segment.words
    return [span(words[n].start_ms, words[n + 1].end_ms) for n, _ in placeholders(words)]


def to_bleep(transcript: Transcript, speech: list[list[Span]]) -> list[Span]:
    """The placeholders of a cleaned transcript, and the wordless voice that may be a detail."""
    segments = transcript.segments
    removed = [part for segment in segments for part in removed_spans(segment)]
    scripted = transcript.method == "aligned"
    wordless = [
        part
        for channel, voiced in enumerate(speech)
        for part in _wordless([it for it in segments if it.channel == channel], voiced, scripted)
    ]
    answers = Timeline(_answers(segments))
    # A script may leave out or mask what is said, and the recognised words are not at hand.
    suspect = [
        part
        for part in wordless
        if (part.duration_ms >= _WORDLESS_MS and answers.overlap_ms(part))
        or (scripted and part.duration_ms >= _UNSCRIPTED_MS)
    ]
    seeds = Timeline([*removed, *suspect])
    chains = Timeline(it for it in Timeline([*removed, *wordless], _CHAIN_MS).spans if seeds.overlap_ms(it))
    return [*removed, *(part for part in wordless if chains.overlap_ms(part))]


def _wordless(segments: list[Segment], voiced: list[Span], scripted: bool) -> Iterator[Span]:
    words = [word for segment in segments for word in segment.words if word.confidence or not scripted]
    believed = Timeline(word for word in words if word.duration_ms <= _longest_ms(word))
    for stretch in voiced:
        yield from (part for part in believed.gaps(stretch) if part.duration_ms > BEFORE_MS)


def _longest_ms(word: Word) -> int:
    return _WORD_MS + sum(_DIGIT_MS if character.isdigit() else _LETTER_MS for character in word.text)


def _answers(segments: list[Segment]) -> Iterator[Span]:
    """The moments after each request for a detail."""
    tokens = Tokens(segments)
    for cue in cues_in(tokens):
        if cue.strong:
            last = tokens[cue.stop - 1]
            end = segments[last.segment].words[last.word].end_ms
            yield span(end, end + _ANSWER_MS)


def bleeped(stream: Blob, bleeps: Timeline, duration_ms: int, files: Files) -> Blob:
    """A copy in which a tone replaces the samples. Its phase follows the clock, so a second pass is the same."""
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
