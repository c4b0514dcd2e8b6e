"""Writing the chosen streams as FLAC."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import combinations

import numpy as np
import soundfile

from earmark.audio import SAMPLE_RATE, Floats
from earmark.files import Files
from earmark.records.base import Blob
from earmark_ingest.choice import Stream
from earmark_ingest.levels import FRAME, PIECE, around
from earmark_ingest.tracks import BLOCK, FULL_SCALE, Samples, Track, blocks

OPPOSED = -0.6  # the correlation below which a sum would cancel
COPIED = 0.9
LEAK_MARGIN_DB = 8  # above the expected leak, from which a channel has sound of its own


def write_flacs(pieces: Iterable[Sequence[Samples]], count: int, length: int, files: Files) -> list[Blob]:
    """Store `count` streams of `length` samples, given in pieces that may run past the end."""
    paths = [files.scratch / f"stream{n}.flac" for n in range(count)]
    with ExitStack() as opened:
        flacs = [
            opened.enter_context(
                soundfile.SoundFile(path, "w", SAMPLE_RATE, 1, "PCM_16", compression_level=0)
            )
            for path in paths
        ]
        for piece in pieces:
            for flac, samples in zip(flacs, piece, strict=True):
                flac.write(samples[: length - flac.frames])
    return [files.add(path) for path in paths]


def _own_sound(stream: Stream) -> Floats:
    """For each frame, 1 near sound that the leaks from other streams do not explain, and otherwise 0."""
    levels = np.max([channel.levels for channel in stream.weights], axis=0)
    expected = np.zeros_like(levels)
    for source, channel in stream.leaks:
        leak = source.leak_into(channel)
        ringing = around(source.levels, leak.delay + 10, 2).max(1)  # A room rings on for a fifth of a second.
        expected = np.maximum(expected, ringing + leak.gain_db)
    floor = np.percentile(levels, 10)
    own = (levels > np.maximum(expected, floor) + LEAK_MARGIN_DB * (1 - stream.closeness)).astype(np.float32)
    lasting = (around(own, 2, 2).sum(1) >= 3).astype(np.float32)
    # Soft beginnings and ends of words lie within a quarter of a second. Without a leak nothing is muted.
    gate: Floats = np.maximum(around(lasting, 12, 12).max(1), expected < floor)
    return gate


def _correlations(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """For each piece, the correlation of two signals, and the second one's share of their power."""
    a, b = a.reshape(-1, PIECE), b.reshape(-1, PIECE)
    first, second = np.vecdot(a, a) + 1, np.vecdot(b, b) + 1
    return np.vecdot(a, b) / np.sqrt(first * second), second / (first + second)


def _faded(samples: Floats, gains: Floats) -> Floats:
    """Apply gains that each hold for an equal part of the samples, and change without a click."""
    if (gains == 1).all():
        return samples
    by_frame = np.repeat(gains, len(samples) // FRAME // len(gains))
    steps = np.diff(by_frame, prepend=by_frame[0])[:, None] * np.linspace(-1, 0, FRAME, dtype=np.float32)
    faded: Floats = samples * (by_frame[:, None] + steps).ravel()
    return faded


class Mixer:
    def __init__(self, tracks: Sequence[Track], streams: Sequence[Stream]) -> None:
        self._tracks, self._streams = tracks, streams
        places = [(track.number, position) for track in tracks for position in range(len(track.channels))]
        self._rows = {place: row for row, place in enumerate(places)}
        self._gates = {n: _own_sound(stream) for n, stream in enumerate(streams) if stream.leaks}
        self._louder = 0.55 if any(stream.closeness for stream in streams) else 0.9
        """The share of the power from which a later stream keeps what an earlier one has too."""
        self.inverted = 0
        """How many samples had a channel's polarity turned."""

    def pieces(self, length: int) -> Iterator[list[Samples]]:
        for number, block in enumerate(blocks(self._tracks, length)):
            sums = [self._sum(stream, block) for stream in self._streams]
            if self._streams[0].automatic:
                sums = self._without_copies(sums)
            start = number * BLOCK // FRAME
            for n, gate in self._gates.items():
                sums[n] = _faded(sums[n], gate[start : start + block.shape[1] // FRAME])
            yield [np.rint(each).clip(-FULL_SCALE - 1, FULL_SCALE).astype(np.int16) for each in sums]

    def _sum(self, stream: Stream, block: Floats) -> Floats:
        total, *others = (
            block[self._rows[c.track.number, c.position]] * w for c, w in stream.weights.items()
        )
        for other in others:
            if stream.automatic:
                opposed = _correlations(total, other)[0] < OPPOSED
                self.inverted += int(opposed.sum()) * PIECE
                other = _faded(other, np.where(opposed, np.float32(-1), np.float32(1)))
            total += other
        return np.asarray(total, np.float32)

    def _without_copies(self, sums: list[Floats]) -> list[Floats]:
        """What two streams share, such as an announcement, stays in the first or the much louder one."""
        gains = np.ones((len(sums), len(sums[0]) // PIECE), np.float32)
        for first, second in combinations(range(len(sums)), 2):
            correlation, share = _correlations(sums[first], sums[second])
            copied = np.abs(correlation) > COPIED
            gains[first, copied & (share > self._louder)] = 0
            gains[second, copied & (share <= self._louder)] = 0
        return list(map(_faded, sums, gains))
