"""A checkpoint's tokenizer, in a form that is quick to load.

The tokenizers library takes 0.7 s to index a multilingual Unigram vocabulary. Such a vocabulary is
therefore kept apart, as the sorted hashes of its pieces, and the library does the rest.
"""

import functools
import hashlib
import json
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import cast

import numpy as np
from tokenizers import Tokenizer

from earmark.models import hub

_RULES, _PIECES, _SCORES = "tokenizer.json", "pieces.json", "scores.npy"
_SORTED_KEYS, _SORTED_IDS, _FACTS = "keys.npy", "ids.npy", "facts.npy"
_KEY_BYTES = 8
_UNKNOWN_PENALTY = 10.0  # SentencePiece scores an unknown character this far below the rarest piece.


def save_tokenizer(source: Path, token_limit: int, folder: Path) -> None:
    tokenizer = Tokenizer.from_file(str(source))
    tokenizer.no_padding()
    tokenizer.enable_truncation(token_limit)
    rules = json.loads(tokenizer.to_str())
    model = rules["model"]
    if model["type"] == "Unigram" and not model.get("byte_fallback"):
        pieces, scores = zip(*model["vocab"], strict=True)
        table = {"pieces": pieces, "unknown": model["unk_id"], "frame": tokenizer.encode("").ids}
        (folder / _PIECES).write_text(json.dumps(table, ensure_ascii=False), "utf-8")
        np.save(folder / _SCORES, scores)
        model["vocab"] = model["vocab"][: model["unk_id"] + 1]
    (folder / _RULES).write_text(json.dumps(rules), "utf-8")


def load_tokenizer(folder: Path) -> Callable[[str], list[int]]:
    """From a text to its token ids, framed by the special tokens and cut to the model's limit."""
    rules = Tokenizer.from_file(str(folder / _RULES))
    if (folder / _PIECES).exists():
        return _Unigram(rules, folder).encode
    return lambda text: list(rules.encode(text).ids)


class _Unigram:
    def __init__(self, rules: Tokenizer, folder: Path) -> None:
        table = hub.converted(folder / _PIECES, "sorted1", functools.partial(_sort_pieces, folder))
        self._rules = rules
        self._keys, self._ids = (np.load(table / name) for name in (_SORTED_KEYS, _SORTED_IDS))
        self._scores = np.load(folder / _SCORES)
        self._unknown, self._opening, self._closing, self._longest = np.load(table / _FACTS).tolist()
        self._scores[self._unknown] = self._scores.min() - _UNKNOWN_PENALTY
        self._room = cast("dict[str, int]", rules.truncation)["max_length"] - 2
        self._pieces = functools.lru_cache(maxsize=20_000)(self._likeliest_pieces)

    def encode(self, text: str) -> list[int]:
        if self._rules.normalizer:
            text = self._rules.normalizer.normalize_str(text)
        words = self._rules.pre_tokenizer.pre_tokenize_str(text)
        ids = [piece for word, _ in words for piece in self._pieces(word)]
        return [self._opening, *ids[: self._room], self._closing]

    def _likeliest_pieces(self, word: str) -> list[int]:
        """Viterbi search. `best[n]` is the score of `word[:n]`, and its last piece's start and id."""
        best = [(0.0, 0, 0)] + [(-math.inf, 0, 0)] * len(word)
        for start, end, piece, gain in self._known_parts(word):
            if (score := best[start][0] + gain) > best[end][0]:
                best[end] = score, start, piece
        ids: list[int] = []
        end = len(word)
        while end:
            _, end, piece = best[end]
            if not (ids and piece == ids[-1] == self._unknown):  # A run of unknown characters is one token.
                ids.append(piece)
        return ids[::-1]

    def _known_parts(self, word: str) -> Iterator[tuple[int, int, int, float]]:
        """The start, end, id and score of each piece in a word, and of each character that is none."""
        spans = [
            (start, end)
            for start in range(len(word))
            for end in range(start + 1, min(len(word), start + self._longest) + 1)
        ]
        parts = np.array([_key(word[start:end]) for start, end in spans], self._keys.dtype)
        places = np.minimum(np.searchsorted(self._keys, parts), len(self._keys) - 1)
        ids = np.where(self._keys[places] == parts, self._ids[places], self._unknown)
        for (start, end), piece, score in zip(spans, ids.tolist(), self._scores[ids].tolist(), strict=True):
            if piece != self._unknown or end == start + 1:
                yield start, end, piece, score


def _key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=_KEY_BYTES).digest()


def _sort_pieces(source: Path, folder: Path) -> None:
    table = json.loads((source / _PIECES).read_text("utf-8"))
    keys = np.array(list(map(_key, table["pieces"])))
    order = np.argsort(keys).astype(np.int32)
    np.save(folder / _SORTED_KEYS, keys[order])
    np.save(folder / _SORTED_IDS, order)
    np.save(folder / _FACTS, [table["unknown"], *table["frame"], max(map(len, table["pieces"]))])
