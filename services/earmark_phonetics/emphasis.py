"""How much a word stands out: by the height of its pitch, its loudness, and how drawn out it is."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from earmark.audio import Floats
from earmark.records.transcript import Segment
from earmark.timeline import Span
from earmark_phonetics.contours import INTENSITY, PITCH, frames_of
from earmark_phonetics.edges import retimed
from earmark_phonetics.pronunciation import is_placeholder
from earmark_phonetics.records import Phonation

PEAK = 0.8  # the quantile of a word's frames that stands for its peak, so that one stray frame does not


class Emphasis:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments = segments
        self._cues = [np.full((len(segment.words), 3), np.nan, np.float32) for segment in segments]

    def add(self, phonation: Phonation, scores: Floats, stretch: Span) -> None:
        counts, lengths = Counter[str](), Counter[str]()
        for phone in phonation.phones:
            counts[phone.symbol] += 1
            lengths[phone.symbol] += phone.duration_ms
        for it, word in zip(phonation.words, retimed(phonation.words, stretch), strict=True):
            if not is_placeholder(word.text):
                rows = scores[frames_of(word, stretch)]
                usual_ms = sum(lengths[phone.symbol] / counts[phone.symbol] for phone in it.phones)
                drawn_out = np.log(word.duration_ms / usual_ms) if usual_ms else np.nan
                self._cues[it.segment][it.position] = (
                    _peak(rows[:, PITCH]),
                    _peak(rows[:, INTENSITY]),
                    drawn_out,
                )

    def scores(self) -> dict[str, list[float]]:
        """The sum of the cues' z-scores, itself z-scored. A cue that a word lacks counts as 0."""
        if not self._segments:
            return {}
        summed = _standard(_standard(np.concatenate(self._cues)).sum(axis=1)).astype(float).round(1)
        parts = np.split(summed + 0.0, np.cumsum([len(cues) for cues in self._cues])[:-1])
        return {segment.id: part.tolist() for segment, part in zip(self._segments, parts, strict=True)}


def _peak(values: Floats) -> float:
    known = np.sort(values[~np.isnan(values)])
    return float(known[int(PEAK * (len(known) - 1))]) if len(known) else np.nan


def _standard(values: Floats) -> Floats:
    counts = np.maximum(1, (~np.isnan(values)).sum(axis=0))
    centred = np.nan_to_num(values - np.nansum(values, axis=0) / counts)
    return np.asarray(centred / np.sqrt((centred**2).sum(axis=0) / counts + 1e-6), np.float32)
