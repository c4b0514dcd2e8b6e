"""The default method: a trained network weighs meaning, word use, cue phrases and turn-taking together."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.threads import once
from earmark_topics import cohesion, cues, turns
from earmark_topics.network import chance, states
from earmark_topics.passage import Floats, Passage, around

WEIGHTS = Path(__file__).with_name("fusion.npz")
OPTIONAL = ("ngram", "vector", "phrase", "speaker", "question")
"""Kinds of evidence that a recording may lack. A column's name starts with its kind."""


def evidence(passage: Passage, ngrams: Floats, directions: Floats | None) -> dict[str, Floats]:
    """The columns that this passage allows. `directions` score a vector as an opening and as a close."""
    columns = [*cohesion.cohesion_columns(passage), *turns.shape_columns(passage)]
    if directions is not None:
        columns += [
            *cohesion.likeness_columns(passage),
            *cues.score_columns("vector", passage.vectors @ directions),
        ]
    if passage.language == "en":
        columns += cues.score_columns("ngram", cues.ngram_scores(passage, ngrams))
    if passage.language in cues.PHRASE_LANGUAGES:
        columns += cues.phrase_columns(passage)
    if len(set(passage.speakers)) > 1:
        columns += turns.speaker_columns(passage)
    if passage.is_punctuated:
        columns += turns.question_columns(passage)
    return dict(columns)


@dataclass(frozen=True)
class Scaling:
    names: list[str]
    means: Floats
    deviations: Floats

    def rows(self, columns: dict[str, Floats], without: Collection[str] = ()) -> Floats:
        """The network's input: standard scores, zero where unknown, and a flag for each missing kind."""
        kinds = {name.partition(" ")[0] for name in columns}.difference(without)
        rows = np.zeros((len(columns["size 0"]), len(self.names) + len(OPTIONAL)), np.float32)
        for n, name in enumerate(self.names):
            if name.partition(" ")[0] in kinds:
                rows[:, n] = (columns[name] - self.means[n]) / self.deviations[n]
        rows[:, len(self.names) :] = [kind not in kinds for kind in OPTIONAL]
        return np.clip(rows, -4, 4)


@dataclass(frozen=True)
class Fusion:
    ngrams: Floats
    directions: Floats
    embedding_fingerprint: str
    scaling: Scaling
    networks: list[list[Floats]]

    def chances(self, passage: Passage, embedding_fingerprint: str, added: Floats) -> Floats:
        """That a chapter starts at each sentence, with these log odds added."""
        directions = self.directions if embedding_fingerprint == self.embedding_fingerprint else None
        rows = self.scaling.rows(evidence(passage, self.ngrams, directions))
        outputs = np.mean([states(weights, rows)[-1] for weights in self.networks], axis=0, dtype=float)
        here, nearby = chance(outputs[:, 0]), chance(outputs[:, 1])
        here[0] = 0
        # The second output is the chance of a start within two sentences. The first meets it halfway.
        agreement = np.log(nearby + 1e-9) - np.log(np.clip(around(here, 2).sum(axis=1), 1e-9, 1))
        starts: Floats = np.minimum(chance(outputs[:, 0] + added) * np.exp(agreement / 2), 0.999)
        return starts

    def save(self, path: Path) -> None:
        layers = {
            f"layer{n}": np.array(layer, np.float16)
            for n, layer in enumerate(zip(*self.networks, strict=True))
        }
        np.savez_compressed(
            path,
            allow_pickle=False,
            ngrams=self.ngrams.astype(np.float16),
            directions=self.directions,
            embedding_fingerprint=self.embedding_fingerprint,
            **vars(self.scaling),
            **layers,
        )


@once
def shipped() -> Fusion:
    with np.load(WEIGHTS) as stored:
        layers = [stored[name].astype(np.float32) for name in stored if name.startswith("layer")]
        return Fusion(
            stored["ngrams"],
            stored["directions"],
            str(stored["embedding_fingerprint"]),
            Scaling(stored["names"].tolist(), stored["means"], stored["deviations"]),
            [list(network) for network in zip(*layers, strict=True)],
        )
