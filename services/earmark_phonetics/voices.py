"""Z-scores of prosody, each against the habits of the voice that speaks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from earmark.audio import Floats
from earmark.records.phonetics import Voice
from earmark.records.speakers import Turn
from earmark.timeline import Span
from earmark_phonetics.contours import COLUMNS, INTENSITY, PITCH, frame_at, frames_of
from earmark_phonetics.records import Phonation

SEMITONES = np.arange(66, 114, 0.1)  # above 1 Hz: from 45 to 724 Hz
# Pitch outside these multiples of a voice's quartiles is creak, an octave error or another sound.
LOWEST, HIGHEST = 0.7, 1.75


def _semitones(hertz: Floats) -> Floats:
    return np.asarray(12 * np.log2(hertz), np.float32)


class Habits:
    """Sums over one voice's speech."""

    def __init__(self) -> None:
        self._sums = np.zeros((3, COLUMNS))
        self._pitches = np.zeros(len(SEMITONES))
        self._frames = self._phones = 0

    def add(self, rows: Floats, phones: int) -> None:
        known = np.nan_to_num(rows).astype(np.float64)
        self._sums += (~np.isnan(rows)).sum(axis=0), known.sum(axis=0), (known**2).sum(axis=0)
        edges = np.append(SEMITONES - 0.05, SEMITONES[-1] + 0.05)
        self._pitches += np.histogram(_semitones(rows[rows[:, PITCH] > 0, PITCH]), edges)[0]
        self._frames, self._phones = self._frames + len(rows), self._phones + phones

    @cached_property
    def _pitch_range(self) -> tuple[float, float]:
        quartiles = np.searchsorted(np.cumsum(self._pitches), np.array([0.25, 0.75]) * self._pitches.sum())
        low, high = SEMITONES[quartiles] + 12 * np.log2([LOWEST, HIGHEST])
        return float(low), float(high)

    @cached_property
    def _norms(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        low, high = self._pitch_range
        usual, sums = self._pitches * ((low <= SEMITONES) & (high >= SEMITONES)), self._sums.copy()
        sums[:, PITCH] = usual.sum(), usual @ SEMITONES, usual @ SEMITONES**2
        mean, square = sums[1:] / np.where(sums[0] > 0, sums[0], np.nan)
        return mean, np.sqrt(np.maximum(square - mean**2, 1e-12))

    def scored(self, rows: Floats) -> Floats:
        """Pitch is scored in semitones, and is NaN where it is unvoiced or outlying."""
        rows, (low, high), (mean, deviation) = rows.copy(), self._pitch_range, self._norms
        pitch = _semitones(rows[:, PITCH])
        rows[:, PITCH] = np.where((pitch >= low) & (pitch <= high), pitch, np.nan)
        return np.asarray((rows - mean) / deviation, np.float32)

    def described(self, name: str) -> Iterator[Voice]:
        mean, deviation = self._norms
        if not np.isnan(mean[INTENSITY]):
            voiced = not np.isnan(mean[PITCH])
            yield Voice(
                name=name,
                pitch_hz=round(2 ** (mean[PITCH] / 12), 1) if voiced else None,
                pitch_deviation_semitones=round(deviation[PITCH], 2) if voiced else None,
                intensity_db=round(mean[INTENSITY], 1),
                intensity_deviation_db=round(deviation[INTENSITY], 1),
                phones_a_second=round(100 * self._phones / self._frames, 1),
            )


class Voices:
    """Every stretch is first learnt, and then scored."""

    def __init__(self, turns: Sequence[Turn], channels: int) -> None:
        self._turns = [[turn for turn in turns if turn.channel == channel] for channel in range(channels)]
        self._habits: dict[str, Habits] = defaultdict(Habits)

    def learn(self, contours: Floats, phonation: Phonation, stretch: Span, channel: int) -> None:
        spoken, onsets = np.zeros((2, len(contours) + 1), bool)
        for part in phonation.speech:
            spoken[frames_of(part, stretch)] = True
        onsets[[frame_at(phone.start_ms, stretch) for phone in phonation.phones]] = True
        for name, own in self._speaking(len(contours), stretch, channel):
            self._habits[name].add(contours[own & spoken[:-1]], int((own & onsets[:-1]).sum()))

    def scored(self, contours: Floats, stretch: Span, channel: int) -> Floats:
        scores = np.empty_like(contours)
        for name, own in self._speaking(len(contours), stretch, channel):
            scores[own] = self._habits[name].scored(contours[own])
        return scores

    def described(self) -> list[Voice]:
        return [voice for name, habits in self._habits.items() for voice in habits.described(name)]

    def _speaking(self, length: int, stretch: Span, channel: int) -> Iterator[tuple[str, NDArray[np.bool_]]]:
        """Each voice's frames. A turn within another wins, and a silence belongs to whoever spoke last."""
        turns = self._turns[channel]
        names = list(dict.fromkeys(turn.speaker for turn in turns)) or [f"Channel {channel + 1}"]
        owners = np.zeros(length, np.intp)
        near = [turn for turn in turns if turn.overlap_ms(stretch)]
        for turn in near:
            owners[frame_at(turn.start_ms, stretch) if turn is not near[0] else 0 :] = names.index(
                turn.speaker
            )
        for turn in near:
            owners[frames_of(turn, stretch)] = names.index(turn.speaker)
        return ((names[number], owners == number) for number in np.unique(owners))
