"""Whisper's decoder in int8 on ONNX Runtime, a step at a time.

Each step also gives the attention of the alignment heads, so word times need no second pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from earmark.audio import Floats
from earmark.models.hub import converted
from earmark.models.runtime import session
from earmark_asr.checkpoint import Checkpoint
from earmark_asr.engines.encoder import feed_forward

if TYPE_CHECKING:
    from earmark.models.graph import Graph

_HEAD_SIZE = 64
_HIDDEN = np.float32(-1e9)


@dataclass
class Context:
    """What the decoder holds for a batch of windows, each with one beam or more."""

    audio: list[Floats]
    """Each layer's keys and values of the encoded audio, a row per window."""
    audio_bias: Floats
    text: list[Floats]
    """Each layer's keys and values of the tokens so far, a row per beam."""
    rows: list[int]
    """The row of `text` that each beam goes on from."""
    widths: list[int]
    """How many beams each window has."""

    def follow(self, beams: list[list[int]]) -> None:
        """Go on from these beams of each window. A window with none is dropped."""
        firsts = accumulate(self.widths, initial=0)
        self.rows = [first + beam for first, own in zip(firsts, beams, strict=False) for beam in own]
        if not all(beams):
            kept = [n for n, own in enumerate(beams) if own]
            for row, old in enumerate(kept):  # In place, since a window takes 55 MB with whisper-small.
                for part in self.audio if row != old else []:
                    part[row] = part[old]
            self.audio, self.audio_bias = [part[: len(kept)] for part in self.audio], self.audio_bias[kept]
        self.widths = [len(own) for own in beams if own]


class Decoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        folder = converted(checkpoint.weights, "decoder-5", lambda target: _build(checkpoint, target))
        self._listen, self._step = session(folder / "listen.onnx"), session(folder / "step.onnx")
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._positions = np.load(folder / "positions.npy")
        self._heads = self._positions.shape[1] // _HEAD_SIZE

    def listen(self, windows: Sequence[Floats]) -> Context:
        """The context of these encoded windows, before any token."""
        count, length = len(windows), max(map(len, windows))
        layers = len(self._listen.get_outputs()) // 2
        shapes = [(count, self._heads, _HEAD_SIZE, length), (count, self._heads, length, _HEAD_SIZE)]
        audio = [np.empty(shape, np.float32) for shape in shapes * layers]
        bias = np.zeros((count, 1, 1, length), np.float32)
        for row, states in enumerate(windows):
            bias[row, ..., len(states) :] = _HIDDEN
            binding = self._listen.io_binding()
            binding.bind_cpu_input("states", np.pad(states, ((0, length - len(states)), (0, 0)))[None])
            for output, part in zip(self._listen.get_outputs(), audio, strict=True):
                binding.bind_output(
                    output.name, "cpu", 0, np.float32, (1, *part.shape[1:]), part[row].ctypes.data
                )
            self._listen.run_with_iobinding(binding)
        text = [np.empty((count, self._heads, 0, _HEAD_SIZE), np.float32)] * 2 * layers
        return Context(audio, bias, text, list(range(count)), [1] * count)

    def step(self, context: Context, tokens: NDArray[np.int64]) -> tuple[Floats, Floats]:
        """Read more tokens, a row per beam. Gives the next token's logits, and where each head listens."""
        known, new = context.text[0].shape[2], tokens.shape[1]
        # Attention to the audio works on a table with a row of slots per window, which the tokens fill.
        filled = np.arange(max(context.widths) * new) < np.array(context.widths)[:, None] * new
        places = np.flatnonzero(filled).reshape(tokens.shape)
        feeds = {
            "x": self._embeddings[tokens].astype(np.float32) + self._positions[known : known + new],
            "text_bias": np.triu(np.full((new, known + new), _HIDDEN), known + 1),
            "audio_bias": context.audio_bias[:, None],
            "slots": np.cumsum(filled, dtype=np.int64).reshape(filled.shape) - 1,
            "places": places,
            "rows": np.array(context.rows),
            **{f"audio{n}": part[:, :, None] for n, part in enumerate(context.audio)},
            **{f"text{n}": part for n, part in enumerate(context.text)},
        }
        logits, attention, *context.text = self._step.run(None, feeds)
        context.rows = list(range(len(tokens)))
        windows, slots = np.divmod(places[:, -1], filled.shape[1])
        return logits, attention[windows, :, slots, 0]


def _build(checkpoint: Checkpoint, target: Path) -> None:
    from earmark.models.graph import Graph

    weights, config = checkpoint.read_weights("decoder"), checkpoint.config
    np.save(target / "embeddings.npy", weights["embed_tokens.weight"].astype(np.float16))
    np.save(target / "positions.npy", weights["embed_positions.weight"].astype(np.float32))
    width, depth = config["d_model"], config["decoder_layers"]
    for name in weights:
        if (
            "q_proj" in name
        ):  # Scaled in the graph, attention would miss the runtime's quick path for one row.
            weights[name] = weights[name] * _HEAD_SIZE**-0.5

    listen = Graph(weights)
    states = listen.input("states", np.float32, [1, "frames", width])
    outputs = [
        _by_head(listen, listen.linear(states, f"layers.{n}.encoder_attn.{part}_proj"), order)
        for n in range(depth)
        for part, order in (("k", [0, 2, 3, 1]), ("v", [0, 2, 1, 3]))
    ]
    listen.save(outputs, target / "listen.onnx")

    step = Graph(weights, by_row=True)
    step.save(_step(step, width, depth, checkpoint.alignment_heads), target / "step.onnx")


def _reshape(graph: "Graph", x: str, *shape: int) -> str:
    return graph.op("Reshape", x, graph.constant(np.array(shape)))


def _by_head(graph: "Graph", x: str, order: Sequence[int] = (0, 2, 1, 3)) -> str:
    return graph.op("Transpose", _reshape(graph, x, 0, 0, -1, _HEAD_SIZE), perm=order)


def _step(graph: "Graph", width: int, depth: int, alignment_heads: list[list[int]]) -> list[str]:
    heads = width // _HEAD_SIZE
    x = graph.input("x", np.float32, ["beams", "new", width])
    text_bias = graph.input("text_bias", np.float32, ["new", "all"])
    audio_bias = graph.input("audio_bias", np.float32, ["windows", 1, 1, 1, "frames"])
    slots = graph.input("slots", np.int64, ["windows", "slots"])
    rows = graph.input("rows", np.int64, ["beams"])
    places = graph.input("places", np.int64, ["beams", "new"])

    def weigh(query: str, keys: str, bias: str) -> str:
        return graph.op("Softmax", graph.op("Add", graph.op("MatMul", query, keys), bias))

    texts, listening = [], []
    for n in range(depth):
        name = f"layers.{n}.self_attn"
        normed = graph.norm(x, f"{name}_layer_norm")
        query, *new = (_by_head(graph, graph.linear(normed, f"{name}.{part}_proj")) for part in "qkv")
        for m, part in enumerate(new, 2 * n):
            known = graph.input(f"text{m}", np.float32, ["earlier_beams", heads, "known", _HEAD_SIZE])
            texts.append(graph.op("Concat", graph.op("Gather", known, rows), part, axis=2))
        weights = weigh(query, graph.op("Transpose", texts[-2], perm=[0, 1, 3, 2]), text_bias)
        mixed = graph.op("Transpose", graph.op("MatMul", weights, texts[-1]), perm=[0, 2, 1, 3])
        x = graph.op("Add", x, graph.linear(_reshape(graph, mixed, 0, 0, width), f"{name}.out_proj"))

        # A head's keys and values serve a window's slots in turn, one row each, while they are in the cache.
        name, by_head = f"layers.{n}.encoder_attn", [0, 2, 1, 3, 4]
        keys = graph.input(f"audio{2 * n}", np.float32, ["windows", heads, 1, _HEAD_SIZE, "frames"])
        values = graph.input(f"audio{2 * n + 1}", np.float32, ["windows", heads, 1, "frames", _HEAD_SIZE])
        query = graph.linear(graph.norm(x, f"{name}_layer_norm"), f"{name}.q_proj")
        query = graph.op("Gather", _reshape(graph, query, -1, heads, 1, _HEAD_SIZE), slots)
        weights = weigh(graph.op("Transpose", query, perm=by_head), keys, audio_bias)
        mixed = graph.op("Transpose", graph.op("MatMul", weights, values), perm=by_head)
        mixed = graph.op("Gather", _reshape(graph, mixed, -1, width), places)
        x = feed_forward(graph, graph.op("Add", x, graph.linear(mixed, f"{name}.out_proj")), f"layers.{n}")
        if own := [head for layer, head in alignment_heads if layer == n]:
            listening.append(graph.op("Gather", weights, graph.constant(np.array(own)), axis=1))

    last = graph.op("Gather", x, graph.constant(np.array(-1)), axis=1)
    logits = graph.linear(graph.norm(last, "layer_norm"), "embed_tokens")
    return [logits, graph.op("Concat", *listening, axis=1), *texts]
