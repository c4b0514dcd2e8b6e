"""Sentence embeddings through sentence-transformers itself: any of its models, on a GPU if there is one."""

import threading
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from earmark.errors import UnavailableError
from earmark.files import digest
from earmark.models import hub

_SAFETENSORS, _PICKLES = "*.safetensors", "pytorch_model*.bin"
# Repositories hold their weights in several formats, of which one is fetched.
_FILES = "*.json", "*.txt", "*.model", _SAFETENSORS, f"*/{_PICKLES}"


class TorchEmbedder:
    method = "sentence-transformers"

    def __init__(self, name: str) -> None:
        folder = _checkpoint(name)
        from sentence_transformers import SentenceTransformer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        self._lock = threading.Lock()  # The library's tokenizers change their own settings at each call.
        try:
            self._model = SentenceTransformer(str(folder), local_files_only=True, trust_remote_code=False)
            self.dimensions: int = self._encode(["a"]).shape[1]
        except Exception as error:  # Three libraries' errors, which share no other base class.
            cause = " ".join(str(error).split())[:300]
            raise UnavailableError(f"sentence-transformers cannot run the model {name}: {cause}") from error

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._encode(texts) if texts else np.empty((0, self.dimensions), np.float32)

    def _encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        with self._lock:
            vectors = self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, np.float32)


def _checkpoint(name: str) -> Path:
    if not find_spec("sentence_transformers"):
        raise UnavailableError(
            f"running {name} through sentence-transformers needs Earmark's `torch` extra. "
            "Install it, or choose another embedding_model."
        )
    folder = hub.fetch(name, _FILES)
    return folder if any(folder.glob(_SAFETENSORS)) else hub.fetch(name, (*_FILES, _PICKLES))


def fingerprint(name: str) -> str:
    """That of a lone file of weights is the int8 path's, so what was fitted on one serves both."""
    folder = _checkpoint(name)
    weights = [
        path
        for module in (folder, *sorted(filter(Path.is_dir, folder.iterdir())))
        for path in sorted(module.glob(_SAFETENSORS)) or sorted(module.glob(_PICKLES))
    ]
    if not weights:
        raise UnavailableError(f"the embedding model {name} has no weights.")
    first, *rest = map(hub.fingerprint, weights)
    return digest(" ".join([first, *rest])) if rest else first
