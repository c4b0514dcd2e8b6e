"""The columns of a stretch's prosody, which has a row for each 10 ms and NaN for what was not measured."""

import numpy as np
from numpy.typing import ArrayLike

from earmark.acoustics import HOP_MS
from earmark.audio import Floats
from earmark.timeline import Span
from earmark_phonetics.arrays import running

PITCH, INTENSITY, ENVELOPE = 0, 1, 2  # in hertz, in decibels, and as root mean square
COLUMNS = 15
MFCC = slice(3, COLUMNS)


def frame_at(time_ms: int, stretch: Span) -> int:
    return min(max(0, time_ms - stretch.start_ms + HOP_MS // 2), stretch.duration_ms) // HOP_MS


def frames_of(part: Span, stretch: Span) -> slice:
    return slice(frame_at(part.start_ms, stretch), frame_at(part.end_ms, stretch))


def means(rows: Floats, firsts: ArrayLike, stops: ArrayLike) -> Floats:
    """Of the values that were measured in each run of rows. NaN where there are none."""
    sums, counts = running(np.nan_to_num(rows)), running(~np.isnan(rows))
    first, stop = np.asarray(firsts, int), np.asarray(stops, int)
    with np.errstate(invalid="ignore"):
        return np.asarray((sums[stop] - sums[first]) / (counts[stop] - counts[first]), np.float32)
