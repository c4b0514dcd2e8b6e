"""Pitch, intensity and MFCCs from Praat, and the waveform's envelope and pauses from librosa."""

from collections.abc import Callable
from typing import Any

import numpy as np

from earmark.acoustics import HOP, HOP_MS, WINDOW
from earmark.audio import SAMPLE_RATE, Audio, Floats
from earmark.threads import once
from earmark.timeline import Span, Timeline, span
from earmark_phonetics.contours import COLUMNS, ENVELOPE, INTENSITY, MFCC, PITCH, frames_of
from earmark_phonetics.praat import LOCK

BLOCK_MS, MARGIN_MS = 20_000, 200
LOWEST_HZ, HIGHEST_HZ = 60, 600
PAUSE_BELOW_DB = 20, 38  # the loudest speech of the block: at least, and at most
ABOVE_FLOOR_DB = 7  # Between those limits, a pause is this near to the block's quietest moments.
SHORTEST_PAUSE_MS = 180  # A shorter silence may be the closure of a consonant.


def measure(audio: Audio, stretch: Span, speech: Timeline) -> tuple[Floats, list[Span]]:
    """A row of `contours.COLUMNS` for each 10 ms, and the speech without its pauses.

    Pitch is NaN where no voice is, and so is everything in a block without speech.
    """
    contours = np.full((stretch.duration_ms // HOP_MS, COLUMNS), np.nan, np.float32)
    sounding = []
    for start_ms in range(stretch.start_ms, stretch.end_ms, BLOCK_MS):
        block = span(start_ms, min(start_ms + BLOCK_MS, stretch.end_ms))
        rows = contours[frames_of(block, stretch)]
        if not (len(rows) and speech.overlap_ms(block)):
            continue
        samples = audio.read(block.start_ms - MARGIN_MS, block.end_ms + MARGIN_MS)
        rows[:] = _contours(samples)[MARGIN_MS // HOP_MS :][: len(rows)]
        spoken = np.zeros(len(rows), bool)
        for part in speech.crop(block):
            spoken[frames_of(part, block)] = True
        rows[~spoken, PITCH] = np.nan
        loudest = float(rows[spoken, ENVELOPE].max(initial=1e-4))
        floor = np.quantile(rows[:, ENVELOPE], 0.05) + 1e-9
        depth_db = np.clip(20 * np.log10(loudest / floor) - ABOVE_FLOOR_DB, *PAUSE_BELOW_DB)
        runs = _librosa()[1](samples, top_db=depth_db, ref=loudest, frame_length=WINDOW, hop_length=HOP)
        for first, stop in (
            (runs * HOP_MS // HOP + start_ms - MARGIN_MS).clip(start_ms, block.end_ms).tolist()
        ):
            sounding += speech.crop(span(first, stop))
    return contours, Timeline(sounding, SHORTEST_PAUSE_MS).spans


@once
def _librosa() -> tuple[Callable[..., Any], Callable[..., Any]]:
    """Its modules load at first use, which takes seconds and must be left to one thread."""
    from librosa.effects import split
    from librosa.feature import rms

    return rms, split


def _contours(samples: Floats) -> Floats:
    import parselmouth

    rows = np.empty((len(samples) // HOP, COLUMNS), np.float32)
    times = (np.arange(len(rows)) + 0.5) * HOP_MS / 1000

    def on_our_frames(analysis: Any, values: Any) -> Any:
        return values[np.rint((times - analysis.x1) / analysis.dx).astype(int).clip(0, len(values) - 1)]

    with LOCK:
        sound, step = parselmouth.Sound(samples.astype(np.float64), SAMPLE_RATE), HOP_MS / 1000
        pitch = sound.to_pitch_ac(time_step=step, pitch_floor=LOWEST_HZ, pitch_ceiling=HIGHEST_HZ)
        intensity = sound.to_intensity(minimum_pitch=100, time_step=step)
        cepstra = sound.to_mfcc(number_of_coefficients=MFCC.stop - MFCC.start, time_step=step)
        hertz = on_our_frames(pitch, pitch.selected_array["frequency"])
        decibels = on_our_frames(intensity, intensity.values[0])
        rows[:, MFCC] = on_our_frames(cepstra, cepstra.to_array()[1:].T)
    rows[:, PITCH] = np.where(hertz > 0, hertz, np.nan)
    rows[:, INTENSITY] = np.where(decibels > 0, decibels, np.nan)
    rows[:, ENVELOPE] = _librosa()[0](y=samples[HOP // 2 :], frame_length=WINDOW, hop_length=HOP)[
        0, : len(rows)
    ]
    return rows
