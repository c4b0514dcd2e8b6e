"""Sentence embeddings from a sentence-transformers checkpoint: in int8, or as `torch:NAME` in PyTorch."""

import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from earmark.errors import UnavailableError
from earmark.files import digest
from earmark.models import embedding_torch, hub
from earmark.threads import once

WEIGHTS = "model.safetensors"
CHECKPOINT_FILES = (WEIGHTS, "tokenizer.json", "modules.json", "*config.json")
ENCODER, TOKEN_TABLE = "encoder.onnx", "tokens.npy"
_REMEMBERED = 20_000  # vectors: 35 MB with the default model
_TORCH = "torch:"
TORCH_HINT = f"With the `torch` extra, any sentence-transformers model runs as {_TORCH}NAME."


class Embedder(Protocol):
    """Threads may share it."""

    method: str
    dimensions: int

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One unit-length row a text. Text beyond the model's limit (128 tokens by default) is not read."""
        ...


class Int8Embedder:
    """A text's vector never depends on the texts beside it."""

    method = "int8"

    def __init__(self, folder: Path) -> None:
        from earmark.models.runtime import session
        from earmark.models.tokenizer import load_tokenizer

        self._encoder = session(folder / ENCODER)
        # The table is most of a multilingual model, and a recording touches a few thousand of its rows.
        # They are read from the file, since mapping them would make all the pages around them resident.
        table = np.load(folder / TOKEN_TABLE, mmap_mode="r")
        self._table, self._start, self._row_bytes = folder / TOKEN_TABLE, table.offset, table.strides[0]
        self._tokenize = load_tokenizer(folder)
        self.dimensions: int = table.shape[1]
        # An edit changes few of a recording's sentences. Keyed by hash, so that no text stays in memory.
        remember = cached(LRUCache(_REMEMBERED), key=digest, lock=threading.Lock())
        self._vector = remember(self._compute)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array(list(map(self._vector, texts)), np.float32).reshape(len(texts), self.dimensions)

    def _compute(self, text: str) -> NDArray[np.float32]:
        rows = []
        with self._table.open("rb", buffering=0) as file:
            for token in self._tokenize(text):
                file.seek(self._start + token * self._row_bytes)
                rows.append(np.frombuffer(file.read(self._row_bytes), np.float16))
        # One text a run: a batch would share its quantisation scales, and needs padding.
        tokens = np.array(rows, np.float32)
        vector: NDArray[np.float32] = self._encoder.run(None, {"tokens": tokens[None]})[0].ravel()
        return vector / np.linalg.norm(vector)


def _checkpoint(name: str) -> Path:
    folder = hub.fetch(name, CHECKPOINT_FILES)
    if missing := [
        file for file in (WEIGHTS, "config.json", "tokenizer.json") if not (folder / file).exists()
    ]:
        raise UnavailableError(f"the embedding model {name} has no {' and no '.join(missing)}. {TORCH_HINT}")
    return folder


def embedding_models(name: str) -> dict[str, str]:
    """The answer to a stage's `models` hook."""
    if name.startswith(_TORCH):
        return {name: embedding_torch.fingerprint(name.removeprefix(_TORCH))}
    return {name: hub.fingerprint(_checkpoint(name) / WEIGHTS)}


@once
def embedder(name: str) -> Embedder:
    """The model of that hub name or folder, converted at first use."""
    if name.startswith(_TORCH):
        return embedding_torch.TorchEmbedder(name.removeprefix(_TORCH))
    checkpoint = _checkpoint(name)

    def convert(folder: Path) -> None:
        from earmark.models.embedding_conversion import convert_checkpoint

        convert_checkpoint(name, checkpoint, folder)

    return Int8Embedder(hub.converted(checkpoint / WEIGHTS, "embedder1", convert))
