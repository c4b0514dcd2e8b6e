"""Finding keypad tones (DTMF, ITU-T Q.23) in the signal. The thresholds are heuristics."""

import numpy as np
from numpy.typing import NDArray

from earmark.acoustics import HOP_MS, power_spectrum
from earmark.audio import SAMPLE_RATE, Audio, Floats
from earmark.timeline import Span, Timeline, span

ROWS_HZ, COLUMNS_HZ = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
_BIN_HZ = SAMPLE_RATE / 512
_BAND = slice(round(300 / _BIN_HZ), round(3400 / _BIN_HZ))
_TOLERANCE = 0.02
_TWIST = 16  # the greatest ratio of the two tones' powers, 12 dB
_FLOOR = 1e-7  # -70 dBFS
# The two tones hold this share of the power in a clear key, and in one that speech or noise lies over.
_CLEAR, _COVERED = 0.9, 0.3
_FRAMES = 3
_SEQUENCE_MS = 2500  # Keys this close are bleeped as one, which also hides their number and rhythm.
_BLOCK_MS = 30_000


def keypad_tones(audio: Audio, duration_ms: int) -> list[Span]:
    clear: list[Span] = []
    covered: list[Span] = []
    for start in range(0, duration_ms, _BLOCK_MS):
        keys, purity = _keys(audio.read(start, start + _BLOCK_MS + _FRAMES * HOP_MS))
        for found, least in ((clear, _CLEAR), (covered, _COVERED)):
            held = np.lib.stride_tricks.sliding_window_view(np.where(purity > least, keys, -1), _FRAMES)
            for frame in np.flatnonzero((held[:, 0] >= 0) & (held == held[:, :1]).all(axis=1)).tolist():
                found.append(span(start + frame * HOP_MS, start + (frame + _FRAMES) * HOP_MS))
    sure = Timeline(clear)
    return [keys for keys in Timeline(covered, _SEQUENCE_MS).spans if sure.overlap_ms(keys)]


def _keys(samples: Floats) -> tuple[NDArray[np.intp], Floats]:
    """Each frame's key or -1, and its tones' share of the power."""
    spectrum = power_spectrum(samples)
    (row, low), (column, high) = _tone(spectrum, ROWS_HZ), _tone(spectrum, COLUMNS_HZ)
    weaker = np.minimum(low, high)
    is_key = (row >= 0) & (column >= 0) & (weaker > _FLOOR) & (weaker * _TWIST > np.maximum(low, high))
    purity = (low + high) / (spectrum[:, _BAND].sum(axis=1) + _FLOOR)
    return np.where(is_key, 4 * row + column, -1), np.asarray(purity, np.float32)


def _tone(spectrum: Floats, choices_hz: tuple[int, ...]) -> tuple[NDArray[np.intp], Floats]:
    """Which of these frequencies each frame's strongest peak among them is, or -1, and its power."""
    lowest, highest = round(0.96 * choices_hz[0] / _BIN_HZ), round(1.04 * choices_hz[-1] / _BIN_HZ)
    bins = lowest + spectrum[:, lowest : highest + 1].argmax(axis=1)[:, None] + np.arange(-2, 3)
    lobe = np.take_along_axis(spectrum, bins, axis=1)
    power = lobe.sum(axis=1)
    hz = _BIN_HZ * (lobe * bins).sum(axis=1) / (power + 1e-20)
    errors = np.abs(hz[:, None] / choices_hz - 1)
    return np.where(errors.min(axis=1) < _TOLERANCE, errors.argmin(axis=1), -1), power
