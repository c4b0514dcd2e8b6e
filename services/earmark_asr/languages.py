"""Deciding the language of each stretch of speech."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from earmark.best_path import best_path
from earmark.errors import UsageError
from earmark_asr.engines import Encoded
from earmark_asr.whisper import Whisper

_EXCERPT_MS = 7000
_EXCERPT_FRAMES = 85
# Heuristics, in nats. Spoken Hindi and Urdu are much the same, and Whisper takes too much of it for Urdu.
_PRIOR = {"ur": -1.5}
_SWITCH_COST = 2.5
_FLOOR = 0.01  # No one excerpt rules a language out.


@dataclass(frozen=True)
class Languages:
    model: Whisper
    allowed: list[str]

    @classmethod
    def among(cls, model: Whisper, wanted: list[str]) -> "Languages":
        if unknown := [code for code in wanted if code not in model.languages]:
            raise UsageError(
                f"the model does not know the language {', '.join(unknown)}. "
                f"It knows {' '.join(model.languages)}."
            )
        return cls(model, wanted or model.languages)

    @property
    def fixed(self) -> str | None:
        return self.allowed[0] if len(self.allowed) == 1 else None

    def evidence(self, window: Encoded) -> NDArray[np.float64]:
        """Log probabilities of the allowed languages, a row for every few seconds of a window.

        The decoder is shown each excerpt's frames alone, which costs far less than encoding it alone.
        """
        count = max(1, round(window.edges_ms[-1] / _EXCERPT_MS))
        parts = np.array_split(window.states[: window.audio_frames], count)
        shown = min(_EXCERPT_FRAMES, *map(len, parts))
        excerpts = np.stack([part[np.arange(shown) * len(part) // shown] for part in parts])
        found = self.model.tell_languages(excerpts, self.allowed).astype(np.float64) + 1e-12
        found *= np.exp([_PRIOR.get(code, 0) for code in self.allowed])
        # A word or two says little about its language.
        weight = min(1, 2 * window.edges_ms[-1] / _EXCERPT_MS)
        return np.asarray(weight * np.log(found / found.sum(axis=1, keepdims=True) + _FLOOR))

    def follow(self, evidence: Sequence[NDArray[np.float64]]) -> list[list[str]]:
        """The languages of consecutive windows, each window's in order. A change has to be worth its cost."""
        rows = np.concatenate(evidence)
        path = best_path(rows, [_SWITCH_COST] * len(rows))
        by_window = np.split(path, np.cumsum([len(own) for own in evidence])[:-1])
        return [[self.allowed[number] for number, _ in groupby(own)] for own in by_window]
