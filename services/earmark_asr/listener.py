"""Hearing windows of one channel: from the audio to timed words, in one pass with no second thoughts."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from earmark.audio import Audio
from earmark.records.transcript import Word
from earmark.threads import spread
from earmark.timeline import Span
from earmark_asr.engines import Encoded
from earmark_asr.packing import WINDOW_MS, pack
from earmark_asr.records import Window
from earmark_asr.whisper import Whisper
from earmark_asr.words import to_words


@dataclass(frozen=True)
class Reading:
    window: Window
    language: str
    words: list[Word]
    no_speech: float


@dataclass(frozen=True)
class Listener:
    model: Whisper
    channels: Sequence[Audio]
    may_condense: bool

    def repack(self, window: Window, speech: Sequence[Span], limit_ms: int = WINDOW_MS) -> list[Window]:
        """Some of a window's speech in windows of its own, whose margins stay clear of the rest."""
        others = [phrase for phrase in window.speech if not any(map(phrase.overlap_ms, speech))]
        start = max(
            [window.extent.start_ms, *(it.end_ms for it in others if it.end_ms <= speech[0].start_ms)]
        )
        end = min([window.extent.end_ms, *(it.start_ms for it in others if it.start_ms >= speech[-1].end_ms)])
        return pack(
            speech, window.channel, window.extent.at(start, end), self.channels[window.channel], limit_ms
        )

    def encode(self, windows: Sequence[Window], *, condensed: bool = True) -> dict[Window, Encoded]:
        def encode_one(window: Window) -> Encoded:
            audio = self.channels[window.channel]
            samples = np.concatenate([audio.read(piece.start_ms, piece.end_ms) for piece in window.pieces])
            return self.model.engine.encode(samples, condensed=condensed and self.may_condense)

        return dict(zip(windows, spread(encode_one, windows), strict=True))

    def read(self, encoded: dict[Window, Encoded], language: str, *, hint: str = "") -> list[Reading]:
        if not encoded:
            return []
        tokenizer = self.model.tokenizer(language)
        # On the shared threads, no more batches are held in memory than there are cores to decode them.
        (batch,) = spread(lambda it: self.model.decode(it, language, hint), [list(encoded.values())])
        return [
            Reading(window, language, to_words(decoded, window, tokenizer), decoded.no_speech)
            for window, decoded in zip(encoded, batch, strict=True)
        ]

    def hear(
        self, windows: Sequence[Window], language: str, *, condensed: bool = True, hint: str = ""
    ) -> list[Reading]:
        return self.read(self.encode(windows, condensed=condensed), language, hint=hint)
