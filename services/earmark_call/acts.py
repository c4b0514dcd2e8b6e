"""What each sentence does in a call, such as stating a problem or making a promise.

Multinomial logistic regression over a sentence's words, its cues and its embedding. The embedding carries
the model to other wordings and languages. A second set of weights does without it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from earmark.records.call import Role
from earmark.threads import once
from earmark_call.wording import cues_in, normalised

Floats = NDArray[np.float32]

WEIGHTS = Path(__file__).parent / "acts.npz"
BY_ROLE: dict[Role, list[str]] = {
    "agent": [
        *("open", "reason", "ask", "sympathy", "working", "hold", "transfer", "explain", "answer"),
        *("offer", "grant", "done", "refuse", "promise", "advise", "wrap"),
    ],
    "caller": [
        "introduce",
        "problem",
        "request",
        "detail",
        "protest",
        "question",
        "solved",
        "intend",
        "leave",
    ],
    "system": ["announce"],
}
ACTS = ["filler", *(act for acts in BY_ROLE.values() for act in acts)]
CUE_WEIGHT = 1.5  # against the length of all of a sentence's word features, which is `WORD_WEIGHT`
WORD_WEIGHT = 2.0
AGENT_PRIOR = 0.65  # There are more examples of what agents say.
SUREST_ODDS = 4.0  # the most log odds that one sentence gives its speaker's role


def features(text: str) -> dict[str, float]:
    plain = normalised(text)
    words = ["0" if word.isdigit() else word for word in plain.split()]
    named = {
        *words,
        *map(" ".join, pairwise(["^", *words, "$"])),
        *(f"-{word[-length:]}" for word in words for length in (2, 3) if len(word) > 4),
    }
    marks = [f"length:{min(len(words).bit_length(), 4)}", *(["?"] if "?" in text else [])]
    return (
        dict.fromkeys(sorted(named), WORD_WEIGHT / len(named) ** 0.5)
        | dict.fromkeys(marks, 1.0)
        | {f"cue:{name}": CUE_WEIGHT for name in cues_in(plain)}
    )


@dataclass(frozen=True)
class Acts:
    chances: Floats
    """By sentence and act."""

    def of(self, *acts: str) -> Floats:
        """Each sentence's chance of being one of these acts."""
        total: Floats = self.chances[:, [ACTS.index(act) for act in acts]].sum(1)
        return total

    def given(self, roles: Sequence[Role | None]) -> "Acts":
        """Knowing who speaks, acts of the other roles all but drop out."""
        fitting = [[act == "filler" or act in BY_ROLE[role or "system"] for act in ACTS] for role in roles]
        chances = self.chances * np.where(np.reshape(fitting, self.chances.shape), 1, 0.1)
        return Acts((chances / chances.sum(1, keepdims=True)).astype(np.float32))

    @property
    def agent_odds(self) -> Floats:
        """The log odds that an agent says each sentence, and not a caller."""
        either = self.of("filler", "introduce") / 2 + self.of("leave") / 4  # Both give names and thanks.
        agent, caller = (
            self.of(*BY_ROLE["agent"], "announce"),
            self.of(*BY_ROLE["caller"]) - self.of("introduce"),
        )
        odds = np.log((AGENT_PRIOR * agent + either) / (caller + either))
        return np.asarray(odds.clip(-SUREST_ODDS, SUREST_ODDS), np.float32)


@once
def _weights() -> tuple[dict[str, int], dict[str, NDArray[np.generic]]]:
    with np.load(WEIGHTS) as file:
        arrays = dict(file)
    return {name: row for row, name in enumerate(arrays["features"].tolist())}, arrays


def classify(texts: Sequence[str], vectors: Floats | None = None, embedded_by: str = "") -> Acts:
    """The vectors count only if `embedded_by` is the fingerprint of the model that the weights know."""
    rows, weights = _weights()
    head = "full" if embedded_by == str(weights["embedded_by"]) else "words"
    table = weights[f"{head}_features"].astype(np.float32)
    scores = np.tile(weights[f"{head}_bias"].astype(np.float32), (len(texts), 1))
    for score, text in zip(scores, texts, strict=True):
        known = {rows[name]: value for name, value in features(text).items() if name in rows}
        score += np.array(list(known.values()), np.float32) @ table[list(known)]
    if head == "full" and vectors is not None:
        scores += vectors @ weights["full_meaning"].astype(np.float32)
    odds = np.exp(scores - scores.max(1, keepdims=True))
    return Acts(odds / odds.sum(1, keepdims=True))
