"""Two ways to run one Whisper model: `onnx` on a processor, and `ctranslate` through faster-whisper."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from earmark.audio import Floats

MOST_TOKENS = 224  # Half of the decoder's context, as in training.
_LONGEST_LOOP = 60  # tokens


@dataclass(frozen=True)
class Encoded:
    states: Floats
    """A row per frame: the audio's, and then the padding's."""
    edges_ms: NDArray[np.int64]
    """When each frame of the audio starts, and when the last one ends."""

    @property
    def audio_frames(self) -> int:
        return len(self.edges_ms) - 1


@dataclass(frozen=True)
class Prompt:
    """What the decoder is told, in token ids."""

    hint: list[int]
    start: list[int]
    """Start of transcript, language and task."""
    no_timestamps: int
    no_speech: int
    end: int
    banned: list[int]
    is_digit: Callable[[int], bool]

    @property
    def tokens(self) -> list[int]:
        return [*self.hint, *self.start, self.no_timestamps]


@dataclass(frozen=True)
class Decoded:
    tokens: list[int]
    probabilities: list[float]
    edges_ms: NDArray[np.int64]
    """When each token starts in the window, and when the last one ends."""
    no_speech: float
    """The model's belief that the window holds no speech."""


class Engine(Protocol):
    """Threads may share an engine. On a processor, each call takes one core."""

    method: str

    def encode(self, samples: Floats, *, condensed: bool) -> Encoded: ...

    def languages(self, excerpts: Floats, start: int, tokens: list[int]) -> Floats:
        """The probabilities of these language tokens, a row for each of some runs of encoded frames."""
        ...

    def decode(self, windows: Sequence[Encoded], prompt: Prompt) -> list[Decoded]: ...


def before_loop(tokens: list[int]) -> int:
    """How many tokens to keep of a run that was cut off: one round of a loop that goes on to its end."""
    stop = len(tokens)
    for period in range(1, min(_LONGEST_LOOP, len(tokens) // 2) + 1):
        start = len(tokens) - period
        while start > 0 and tokens[start - 1] == tokens[start - 1 + period]:
            start -= 1
        if len(tokens) - start >= max(2 * period, 8):
            stop = min(stop, start + period)
    return stop
