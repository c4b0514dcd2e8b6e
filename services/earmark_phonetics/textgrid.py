"""Everything that is timed, as the tiers of Praat TextGrids."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from praatio.textgrid import IntervalTier, Textgrid

from earmark.acoustics import HOP_MS
from earmark.audio import Floats
from earmark.files import Files
from earmark.records.base import Export
from earmark.records.phonetics import Phone
from earmark.terminal import plain
from earmark.timeline import Span, clock, in_order
from earmark_phonetics.contours import ENVELOPE, INTENSITY, MFCC, PITCH, frame_at, means
from earmark_phonetics.warping import warp

Label = tuple[int, int, str]
"""Start and end in milliseconds, and text."""

_FEATURES: dict[str, tuple[slice, Callable[[float], str]]] = {
    "intensity (dB)": (slice(INTENSITY, INTENSITY + 1), "{:.1f}".format),
    "pitch (Hz)": (slice(PITCH, PITCH + 1), "{:.0f}".format),
    "envelope (RMS)": (slice(ENVELOPE, ENVELOPE + 1), "{:.4f}".format),
    "MFCC": (MFCC, "{:.0f}".format),
}


def labelled(part: Span, text: str) -> Label:
    return part.start_ms, part.end_ms, text


def feature_tiers(
    phones: list[Phone], contours: Floats, scores: Floats, stretch: Span
) -> Iterator[tuple[str, list[Label]]]:
    """For each feature, its mean over the frames that warping gives to each phone."""
    frames = np.array([[frame_at(ms, stretch) for ms in in_order(it)] for it in phones], int).reshape(-1, 2)
    edges, measured = np.unique(frames), np.where(np.isnan(scores), np.float32("nan"), contours)
    for name, (columns, written) in _FEATURES.items():
        warped = warp(scores[:, columns], edges)[np.searchsorted(edges, frames)]
        values = means(measured[:, columns], *warped.T).tolist()
        times = (stretch.start_ms + HOP_MS * warped).tolist()
        texts = ("" if row[0] != row[0] else " ".join(map(written, row)) for row in values)
        yield name, [(start_ms, end_ms, text) for (start_ms, end_ms), text in zip(times, texts, strict=True)]


class Grid:
    """The tiers of one part of a recording, on the recording's clock."""

    def __init__(self, part: Span) -> None:
        self._part = part
        self._tiers: dict[str, list[Label]] = defaultdict(list)

    def add(self, tier: str, labels: Iterable[Label]) -> None:
        first, last = in_order(self._part)
        self._tiers[plain(tier)] += (it for it in labels if it[0] < last and it[1] > first)

    def export(self, number: int, files: Files) -> Export:
        first, last = self._part.start_ms, max(self._part.end_ms, self._part.start_ms + 1)
        grid = Textgrid(first / 1000, last / 1000)
        for name, labels in self._tiers.items():
            intervals, now_ms = [], first
            for start_ms, end_ms, text in sorted(labels):  # A tier's intervals may not overlap.
                if (start_ms := max(start_ms, now_ms)) < (end_ms := min(end_ms, last)):
                    intervals.append((start_ms / 1000, end_ms / 1000, plain(text)))
                    now_ms = end_ms
            grid.addTier(IntervalTier(name, intervals, first / 1000, last / 1000))
        path = files.scratch / "phonetics.TextGrid"
        grid.save(str(path), "short_textgrid", includeBlankSpaces=True)
        if number == 1:
            return Export(name=path.name, purpose="Words, phones and prosody, Praat", blob=files.add(path))
        return Export(
            name=f"phonetics-{number}.TextGrid", purpose=f"The same from {clock(first)}", blob=files.add(path)
        )
