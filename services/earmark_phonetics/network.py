"""A small network that hears which third of which English phone each 10 ms is, and where words part."""

import numpy as np
from numpy.typing import NDArray

from earmark.acoustics import log_mel, moving_mean
from earmark.audio import Floats
from earmark.threads import once
from earmark_phonetics.arrays import Positions, unit
from earmark_phonetics.settings import WEIGHTS

PHONES = (
    "AA", "AE", "AH", "AO", "AW", "AY", "B", "CH", "D", "DH", "EH", "ER", "EY", "F", "G", "HH", "IH", "IY",
    "JH", "K", "L", "M", "N", "NG", "OW", "OY", "P", "R", "S", "SH", "T", "TH", "UH", "UW", "V", "W", "Y",
    "Z", "ZH",
)  # fmt: skip
THIRDS = 3
SILENCE = THIRDS * len(PHONES)  # the last state
BANDS = 32
CONTEXT = np.array([-11, -8, -6, -4, -2, -1, 0, 1, 2, 4, 6, 8, 11])  # frames
EDGE_CONTEXT, EDGE_COLUMNS = np.array([-12, -9, -6, -4, -2, -1, 0, 1, 3, 5, 8, 11]), 24  # steps of 20 ms
MEAN_FRAMES = 600
DYNAMIC_RANGE_DB = 35  # below the mean level of the speech around


def levels_of(samples: Floats) -> Floats:
    return log_mel(samples, BANDS)


def normalised(levels: Floats, width: int = MEAN_FRAMES) -> Floats:
    """Less the mean spectrum of the speech around, in which loud frames count for more."""
    weights = np.sqrt(np.sqrt((10 ** (levels / 10)).sum(axis=1, keepdims=True)))
    mean = moving_mean(levels * weights, width) / moving_mean(weights, width)
    return np.asarray(np.maximum(levels - mean, -DYNAMIC_RANGE_DB) / 12, np.float32)


def in_context(frames: Floats, at: Positions) -> Floats:
    return _around(frames, at, CONTEXT)


def _around(rows: Floats, at: Positions, offsets: Positions) -> Floats:
    near = np.take(rows, at[:, None] + offsets, axis=0, mode="clip")
    return near.reshape(len(at), len(offsets) * rows.shape[1])


@once
def weights() -> dict[str, Floats]:
    with np.load(WEIGHTS) as stored:
        return {name: stored[name].astype(np.float32) for name in stored}


def log_chances(inputs: Floats, model: dict[str, Floats]) -> Floats:
    """Of each state, for frames `in_context`."""
    for layer in range(3):
        inputs = np.maximum(inputs @ model[f"weights{layer}"] + model[f"bias{layer}"], 0)
    scores = inputs @ model["weights3"] + model["bias3"]
    scores -= scores.max(axis=1, keepdims=True)
    return np.asarray(scores - np.log(np.exp(scores).sum(axis=1, keepdims=True)))


def listen(samples: Floats) -> tuple[Floats, Floats]:
    """For each frame, the log chance of each state, and the chances' roots as a short unit vector."""
    frames, model = normalised(levels_of(samples)), weights()
    chances = log_chances(in_context(frames, np.arange(len(frames))), model)
    return chances, projected(chances, model)


def projected(chances: Floats, model: dict[str, Floats]) -> Floats:
    return unit((np.exp(chances / 2) - model["centre"]) @ model["projection"])


def paired(vectors: Floats, spoken: NDArray[np.bool_]) -> Floats:
    """One vector for each two frames, of zeros where nothing is spoken."""
    even = (vectors * spoken[:, None])[: len(vectors) // 2 * 2]
    return unit(even[::2] + even[1::2])


def around_edges(vectors: Floats, at: Positions) -> Floats:
    return _around(vectors[:, :EDGE_COLUMNS], at, EDGE_CONTEXT)


def word_edges(vectors: Floats) -> Floats:
    """For `paired` vectors, the log chance that a word starts or ends within a step of each one's start."""
    model, odds = weights(), []
    for at in np.array_split(np.arange(len(vectors)), len(vectors) // 10_000 + 1):
        hidden = np.maximum(around_edges(vectors, at) @ model["edge_weights0"] + model["edge_bias0"], 0)
        odds.append((hidden @ model["edge_weights1"] + model["edge_bias1"])[:, 0])
    return np.asarray(-np.logaddexp(0, -np.concatenate(odds)), np.float32)
