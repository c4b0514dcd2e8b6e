"""Contours small enough for the index."""

import base64

import numpy as np

from earmark.acoustics import HOP_MS
from earmark.audio import Floats
from earmark.records.phonetics import Prosody
from earmark.timeline import Span
from earmark_phonetics.contours import COLUMNS, ENVELOPE, INTENSITY, MFCC, PITCH

FINEST_STEP_MS = 50
MOST_STEPS = 36_000  # Beyond half an hour the steps grow.
SCALE, NONE = 25, -128


class Plot:
    """One channel's z-scores, averaged over each step."""

    def __init__(self, duration_ms: int) -> None:
        self._step_ms = max(FINEST_STEP_MS, -(-duration_ms // (MOST_STEPS * HOP_MS)) * HOP_MS)
        self._sums, self._counts = np.zeros((2, -(-duration_ms // self._step_ms), COLUMNS), np.float32)

    def add(self, scores: Floats, stretch: Span) -> None:
        steps = (stretch.start_ms + HOP_MS * np.arange(len(scores))) // self._step_ms
        np.add.at(self._sums, steps, np.nan_to_num(scores))
        np.add.at(self._counts, steps, ~np.isnan(scores))

    def written(self) -> Prosody:
        means = np.rint(SCALE * self._sums / np.maximum(self._counts, 1)).clip(-127, 127)
        columns = np.where(self._counts > 0, means, NONE).astype(np.int8).T
        texts = [base64.b64encode(column.tobytes()).decode() for column in columns]
        return Prosody(
            step_ms=self._step_ms,
            pitch=texts[PITCH],
            intensity=texts[INTENSITY],
            envelope=texts[ENVELOPE],
            mfcc=texts[MFCC],
        )
