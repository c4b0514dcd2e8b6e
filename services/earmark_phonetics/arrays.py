"""Arrays as blobs."""

import io
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from earmark.audio import Floats
from earmark.files import Files
from earmark.records.base import Blob

Positions: TypeAlias = NDArray[np.intp]


def save(values: Floats, files: Files) -> Blob:
    np.save(file := io.BytesIO(), values.astype(np.float16))
    return files.write(file.getvalue(), ".npy")


def load(blob: Blob, files: Files) -> Floats:
    return np.asarray(np.load(io.BytesIO(files.read(blob))), np.float32)


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9), np.float32)


def running(values: NDArray[np.generic]) -> NDArray[np.float64]:
    """Sums of the first 0, 1, 2, ... rows."""
    return np.concatenate([np.zeros((1, *values.shape[1:])), np.cumsum(values, axis=0, dtype=np.float64)])
