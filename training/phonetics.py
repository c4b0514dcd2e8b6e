"""Fit the phone network that term discovery and free phone recognition use.

    python training/phonetics.py DATA [--out FILE]

DATA holds `speech/NAME/manifest.jsonl` for the sets in `SETS`. Whisper-tiny transcribes them, pocketsphinx
aligns the words, and the network learns the aligned phones. It takes about 8 CPU minutes.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
from sklearn.neural_network import MLPClassifier
from threadpoolctl import threadpool_limits

import earmark
from earmark.acoustics import HOP_MS
from earmark.audio import SAMPLE_RATE
from earmark_phonetics import network
from earmark_phonetics.alignment import Aligner
from earmark_phonetics.network import BANDS, CONTEXT, PHONES, SILENCE, THIRDS
from earmark_phonetics.opening import opened
from earmark_phonetics.records import Spoken
from earmark_phonetics.settings import WEIGHTS

SETS = "librispeech_voices", "medical_interviews", "sales_call"
LONGEST_MS = 360_000  # of one recording, so that its few voices do not outweigh the rest
WIDTHS = len(CONTEXT) * BANDS, 384, 256, 192, SILENCE + 1
EPOCHS, BATCH, LEARNING_RATE, DROPOUT = 16, 256, 1.5e-3, 0.1
SILENCE_KEPT = 0.25
PIECE = 400  # frames that are distorted alike
COMPONENTS, EDGE_EPOCHS = 40, 3
UNKNOWN = -1
QUIET_DB = 16  # below the median of the speech

Example = tuple[np.ndarray, np.ndarray]
"""Mel levels, and for each frame its state and whether a word's edge is near."""


def recordings(data: Path) -> Iterator[np.ndarray]:
    for name in SETS:
        folder, clips = data / "speech" / name, []
        for line in (folder / "manifest.jsonl").read_text("utf-8").splitlines():
            with opened(folder / json.loads(line)["audio"]) as (media, [audio]):
                clips.append(audio.read(0, min(media.duration_ms, LONGEST_MS)))
        pause = np.zeros(SAMPLE_RATE, np.float32)
        yield from (
            [np.concatenate([part for it in clips for part in (it, pause)])] if "voices" in name else clips
        )


def labelled(samples: np.ndarray) -> Example:
    with tempfile.TemporaryDirectory() as scratch:
        soundfile.write(path := Path(scratch, "speech.flac"), samples.clip(-1, 1), SAMPLE_RATE)
        settings = {"asr_model": "openai/whisper-tiny", "language": "en"}
        (outcome,) = earmark.index(
            path, out=Path(scratch, "out"), home=Path(scratch, "home"), only=["transcript"], settings=settings
        )
        words = [word for segment in outcome.index.segments for word in segment.words]
        with opened(path) as (media, [audio]):
            aligned = Aligner(audio).align([Spoken(word=word, language="en") for word in words], media.whole)
    levels = network.levels_of(samples)
    return levels, labels_of(levels, aligned)


def labels_of(levels: np.ndarray, aligned: list) -> np.ndarray:
    """Between words, only quiet frames count as silence: the others may be speech that was missed."""
    states, edges = np.full(len(levels), UNKNOWN), np.zeros(len(levels), int)
    for ms in (ms for word in filter(None, aligned) for ms in (word[0].start_ms, word[-1].end_ms)):
        edges[max(0, round(ms / HOP_MS) - 2) : round(ms / HOP_MS) + 3] = 1
    for phone in (phone for word in aligned for phone in word or []):
        first, stop = (min(round(ms / HOP_MS), len(states)) for ms in (phone.start_ms, phone.end_ms))
        thirds = (THIRDS * (np.arange(stop - first) + 0.5) / (stop - first)).astype(int)
        states[first:stop] = THIRDS * PHONES.index(phone.symbol) + thirds
    loudness = levels.max(axis=1)
    quiet = loudness < np.median(loudness[states != UNKNOWN]) - QUIET_DB
    return np.column_stack([np.where(quiet & (states == UNKNOWN), SILENCE, states), edges])


def distorted(examples: list[Example], random: np.random.Generator) -> tuple[np.ndarray, ...]:
    """Normalised frames with their labels, as if from other throats, paces, rooms and lines."""
    pieces, bands = [], np.arange(BANDS)
    for all_levels, labels in examples:
        for first in range(random.integers(PIECE), len(labels) - PIECE, PIECE):
            kept = first + np.arange(0, PIECE, random.uniform(0.85, 1.2)).astype(int)
            power = 10 ** (all_levels[kept] / 10)
            moved = bands + random.normal(0, 0.9) * np.minimum(1, (bands + 2) / 14)
            power = power @ np.maximum(0, 1 - np.abs(bands[:, None] - moved.clip(0, BANDS - 1)))
            if random.random() < 0.25:
                echo = random.uniform(0, 0.15) * random.uniform(0.6, 0.9) ** np.arange(20)
                power = power + sum(gain * np.roll(power, n + 1, axis=0) for n, gain in enumerate(echo))
            floor = power.mean(axis=0) * 1e-6
            if random.random() < 0.4:
                colour = 10 ** (random.uniform(-2, 0.3) * bands / BANDS)
                floor += power.mean() * 10 ** random.uniform(-3.5, -1) * colour
            if random.random() < 0.2:  # A telephone line has nothing above 4 kHz.
                power[:, random.integers(23, 27) :] = 0
            levels = 10 * np.log10(power + floor * random.gamma(4, 0.25, power.shape) + 1e-12)
            width = random.choice([network.MEAN_FRAMES, 150], p=[0.8, 0.2])
            pieces.append((network.normalised(levels.astype(np.float32), width), labels[kept]))
    frames, labels = map(np.concatenate, zip(*pieces, strict=True))
    return frames, *labels.T


def fit(examples: list[Example]) -> dict[str, np.ndarray]:
    """Adam, with a rate that falls to nothing."""
    random = np.random.default_rng(0)
    model = {}
    for layer, (fan_in, fan_out) in enumerate(pairwise(WIDTHS)):
        model[f"weights{layer}"] = random.normal(0, fan_in**-0.5, (fan_in, fan_out)).astype(np.float32)
        model[f"bias{layer}"] = np.zeros(fan_out, np.float32)
    moments = {name: (np.zeros_like(it), np.full_like(it, 1e-6)) for name, it in model.items()}
    for epoch in range(EPOCHS):
        frames, states, _ = distorted(examples, random)
        chosen = (states != UNKNOWN) & ((states != SILENCE) | (random.random(len(states)) < SILENCE_KEPT))
        order = random.permutation(np.flatnonzero(chosen))
        batches, right = np.array_split(order, len(order) // BATCH), 0
        for step, batch in enumerate(batches):
            gradients, hits = _gradients(model, network.in_context(frames, batch), states[batch], random)
            right += hits
            rate = LEARNING_RATE * (1 - (epoch + step / len(batches)) / EPOCHS)
            for name, gradient in gradients.items():
                mean, square = moments[name]
                mean += 0.1 * (gradient - mean)
                square += 0.001 * (gradient * gradient + 1e-16 - square)
                model[name] -= rate * mean / np.sqrt(square)
        print(f"epoch {epoch + 1}: {right / len(order):.1%} of states right", flush=True)
    return model


def _gradients(model: dict, inputs: np.ndarray, states: np.ndarray, random: np.random.Generator) -> tuple:
    layers = [inputs]
    for layer in range(3):
        hidden = np.maximum(layers[-1] @ model[f"weights{layer}"] + model[f"bias{layer}"], 0)
        layers.append(hidden * (random.random(hidden.shape, np.float32) > DROPOUT) / (1 - DROPOUT))
    scores = layers[-1] @ model["weights3"] + model["bias3"]
    chances = np.exp(scores - scores.max(axis=1, keepdims=True))
    error = chances / chances.sum(axis=1, keepdims=True) - 0.05 / len(chances.T)
    error[np.arange(len(states)), states] -= 0.95
    error /= len(states)
    gradients = {}
    for layer in reversed(range(4)):
        gradients[f"weights{layer}"], gradients[f"bias{layer}"] = layers[layer].T @ error, error.sum(axis=0)
        if layer:
            error = error @ model[f"weights{layer}"].T * (layers[layer] > 0) / (1 - DROPOUT)
    return gradients, int((scores.argmax(axis=1) == states).sum())


def counts(examples: list[Example]) -> dict[str, np.ndarray]:
    """Log chances of each state, and of each phone after another. Silence is the last phone."""
    states = np.concatenate([labels[labels[:, 0] != UNKNOWN, 0] for _, labels in examples])
    prior = np.bincount(states, minlength=SILENCE + 1) + 10.0
    prior[SILENCE] *= SILENCE_KEPT
    phones = (states // THIRDS)[np.diff(states // THIRDS, prepend=-1) != 0]
    follows = np.ones((len(PHONES) + 1,) * 2)
    np.add.at(follows, (phones[:-1], phones[1:]), 1)
    return {"prior": np.log(prior / prior.sum()), "follows": np.log(follows / follows.sum(axis=1)[:, None])}


def projection(examples: list[Example], model: dict) -> dict[str, np.ndarray]:
    """The principal components of the roots of the states' chances in speech, half whitened."""
    frames, states, _ = distorted(examples, np.random.default_rng(1))
    spoken = np.flatnonzero((states != UNKNOWN) & (states != SILENCE))[::4]
    roots = np.exp(network.log_chances(network.in_context(frames, spoken), model) / 2)
    values, vectors = np.linalg.eigh(np.cov(roots.T))
    return {"centre": roots.mean(axis=0), "projection": (vectors * values**-0.25)[:, : -COMPONENTS - 1 : -1]}


def edge_network(examples: list[Example], model: dict) -> dict[str, np.ndarray]:
    random, classifier = (
        np.random.default_rng(2),
        MLPClassifier((96,), alpha=0.01, batch_size=256, random_state=0),
    )
    for _ in range(EDGE_EPOCHS):
        frames, states, edges = distorted(examples, random)
        batches = np.array_split(np.arange(len(frames)), 100)
        chances = np.concatenate(
            [network.log_chances(network.in_context(frames, at), model) for at in batches]
        )
        vectors = network.paired(network.projected(chances, model), chances[:, SILENCE] < np.log(0.4))
        at = np.flatnonzero(((states != UNKNOWN) & ((states != SILENCE) | (edges == 1)))[::2][: len(vectors)])
        for _ in range(3):
            classifier.partial_fit(network.around_edges(vectors, at), edges[2 * at], classes=[0, 1])
    layers = {"weights": classifier.coefs_, "bias": classifier.intercepts_}
    return {f"edge_{name}{n}": it for name, both in layers.items() for n, it in enumerate(both)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--out", type=Path, default=WEIGHTS)
    arguments = parser.parse_args()
    examples = [labelled(samples) for samples in recordings(arguments.data)]
    model = fit(examples) | counts(examples)
    model |= projection(examples, model)
    model |= edge_network(examples, model)
    np.savez_compressed(arguments.out, **{name: it.astype(np.float16) for name, it in model.items()})


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
