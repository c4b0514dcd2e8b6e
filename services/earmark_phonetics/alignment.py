"""Forced alignment of timed words with pocketsphinx."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from pocketsphinx import Decoder

from earmark.acoustics import HOP_MS
from earmark.audio import Audio, Floats
from earmark.records.phonetics import Phone
from earmark.records.transcript import Word
from earmark.timeline import Span
from earmark_phonetics.pronunciation import Pronunciation, model_of, pronunciations
from earmark_phonetics.records import Spoken

FRAME_DELAY_MS = 8  # from a Sphinx frame's start to the 10 ms in the middle of its 25.6 ms window
LONGEST_PIECE_MS = 20_000
LONGEST_GAP_MS = 1000  # within a run of words
MARGIN_MS = 300  # heard on each side of a piece, where no other word is
FARTHEST_MOVE_MS = 500  # of a word from where the recogniser heard it
LONGEST_PHONE_MS = 700
WORST_SCORE = {"en": -55, "es": -65}  # a frame, in Sphinx's units. Right words score -10 to -40 in English.
RETRIES = 4  # halvings of a piece that will not align
CONTEXT_WORDS = 2

Aligned = list[Phone] | None
"""A word's phones, or None if it would not align."""


def _pcm(samples: Floats) -> bytes:
    return np.asarray(samples.clip(-1, 1) * np.float32(32767), "<i2").tobytes()


def _decode(decoder: Decoder, sound: bytes) -> None:
    decoder.reinit_feat()  # Its estimate of the noise would carry over from the last piece.
    decoder.start_utt()
    decoder.process_raw(sound, full_utt=True)
    decoder.end_utt()


class Aligner:
    """For one channel, on one thread."""

    def __init__(self, audio: Audio, channel: int = 0) -> None:
        self._audio, self._channel = audio, channel
        self._decoder = Decoder(
            lm=None, dict=None, bestpath=False, beam=1e-160, pbeam=1e-160, wbeam=1e-140, loglevel="FATAL"
        )
        self._names: dict[tuple[str, str], str | None] = {}
        self._said: dict[str, Pronunciation] = {}

    def align(self, words: Sequence[Spoken], within: Span) -> list[Aligned]:
        """The phones of each word, in order and never overlapping. No sound outside `within` is heard."""
        times = [it.word for it in words]
        # Neighbours share the gap between them.
        edges = [within.start_ms, *((a.end_ms + b.start_ms) // 2 for a, b in pairwise(times)), within.end_ms]
        edges = np.maximum.accumulate(edges).clip(within.start_ms, within.end_ms).tolist()
        found: list[Aligned] = [None] * len(words)
        waiting = [(run, run, 0) for run in _runs(times, [bool(self._name(it)) for it in words])]
        while waiting:
            piece, run, failures = waiting.pop()
            # A cut may fall inside a word, so words beyond it are aligned too, except in the last tries.
            more = CONTEXT_WORDS if failures < RETRIES - 1 else 0
            wide = range(max(run.start, piece.start - more), min(run.stop, piece.stop + more))
            start_ms = max(edges[wide.start], times[wide.start].start_ms - MARGIN_MS)
            end_ms = min(edges[wide.stop], times[wide.stop - 1].end_ms + MARGIN_MS)
            too_long = end_ms - start_ms > LONGEST_PIECE_MS
            heard = [] if too_long else self.fit(words[wide.start : wide.stop], start_ms, end_ms)
            for n, phones in zip(wide, heard, strict=False):
                if n in piece and _plausible(phones, times[n]):
                    found[n] = phones
            if not heard and len(piece) > 1 and failures < RETRIES:
                waiting += [(half, run, failures + (not too_long)) for half in _halves(times, piece)]
        return list(_apart(found))

    def _name(self, spoken: Spoken) -> str | None:
        """The word's name in the decoder's dictionary, to which it is added if need be."""
        key = spoken.word.text, spoken.language
        if key not in self._names:
            name, ways = f"w{len(self._names)}", pronunciations(*key)
            for n, way in enumerate(ways, 1):
                variant = name if n == 1 else f"{name}({n})"
                self._decoder.add_word(variant, " ".join(map(model_of, way)), update=False)
                self._said[variant] = way
            self._names[key] = name if ways else None
        return self._names[key]

    def fit(self, words: Sequence[Spoken], start_ms: int, end_ms: int) -> list[list[Phone]]:
        """The phones of words that fill a stretch, whatever their own times. Empty if they do not fit it."""
        names = [name for it in words if (name := self._name(it))]
        samples = self._audio.read(start_ms, max(start_ms, end_ms))
        if len(names) < len(words) or not samples.any():
            return []
        decoder, sound = self._decoder, _pcm(samples)
        try:
            decoder.set_align_text(" ".join(names))
            _decode(decoder, sound)
            if not decoder.hyp():
                return []
            decoder.set_alignment()
            _decode(decoder, sound)
        except RuntimeError:  # The sound ended before the text.
            return []

        def time(frame: int) -> int:
            return min(start_ms + frame * HOP_MS + FRAME_DELAY_MS, end_ms)

        heard, score, length = [], 0, 0
        alignment = decoder.get_alignment()
        for word in alignment:
            if word.name in self._said:
                frames = [(phone.start, phone.start + phone.duration) for phone in word]
                phones = [
                    Phone(symbol=symbol, channel=self._channel, start_ms=time(first), end_ms=time(stop))
                    for symbol, (first, stop) in zip(self._said[word.name], frames, strict=True)
                ]
                heard.append(phones)
                score, length = score + word.score, length + word.duration
        return heard if len(heard) == len(names) and score >= WORST_SCORE[words[0].language] * length else []


def _plausible(phones: list[Phone], word: Word) -> bool:
    apart_ms = max(phones[0].start_ms - word.end_ms, word.start_ms - phones[-1].end_ms)
    return apart_ms <= FARTHEST_MOVE_MS and all(0 < it.duration_ms <= LONGEST_PHONE_MS for it in phones)


def _apart(words: list[Aligned]) -> Iterator[Aligned]:
    """Two pieces may disagree on the edge between them."""
    now_ms = 0
    for phones in words:
        if not phones or phones[0].end_ms <= now_ms:
            yield None
        else:
            yield [phones[0].at(max(now_ms, phones[0].start_ms), phones[0].end_ms), *phones[1:]]
            now_ms = phones[-1].end_ms


def _runs(words: Sequence[Span], pronounced: list[bool]) -> Iterator[range]:
    """Runs of words that can be pronounced, with no long gap."""
    first = 0
    for n in range(len(words) + 1):
        skipped = n == len(words) or not pronounced[n]
        if skipped or (n > first and words[n].start_ms - words[n - 1].end_ms > LONGEST_GAP_MS):
            if n > first:
                yield range(first, n)
            first = n + skipped


def _halves(words: Sequence[Span], piece: range) -> tuple[range, range]:
    """Cut at the widest gap, or among like gaps near the middle."""

    def fitness(n: int) -> int:
        return (words[n].start_ms - words[n - 1].end_ms + 20) * min(n - piece.start, piece.stop - n, 8)

    middle = (piece.start + piece.stop) / 2
    cut = max(piece[1:], key=lambda n: (fitness(n), -abs(n - middle)))
    return range(piece.start, cut), range(cut, piece.stop)
