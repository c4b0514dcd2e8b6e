"""Whisper on a processor: int8 graphs on ONNX Runtime, built from the checkpoint at first use."""

import math
from collections.abc import Sequence

import numpy as np

from earmark.audio import Floats
from earmark_asr.checkpoint import Checkpoint
from earmark_asr.engines import Decoded, Encoded, Prompt, before_loop
from earmark_asr.engines.alignment import first_frames
from earmark_asr.engines.decoder import Decoder
from earmark_asr.engines.encoder import Encoder
from earmark_asr.engines.features import features
from earmark_asr.engines.search import Step, log_softmax, search


class OnnxEngine:
    method = "ONNX Runtime, int8"

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._bands = checkpoint.config["num_mel_bins"]
        self._encoder, self._decoder = Encoder(checkpoint), Decoder(checkpoint)

    def encode(self, samples: Floats, *, condensed: bool) -> Encoded:
        return self._encoder.encode(features(samples, self._bands), condensed=condensed)

    def languages(self, excerpts: Floats, start: int, tokens: list[int]) -> Floats:
        logits, _ = self._decoder.step(
            self._decoder.listen(list(excerpts)), np.full((len(excerpts), 1), start)
        )
        return np.exp(log_softmax(logits[:, tokens]))

    def decode(self, windows: Sequence[Encoded], prompt: Prompt) -> list[Decoded]:
        found = search(self._decoder, windows, prompt)
        return [
            _timed(best.path(), window, prompt, silence)
            for window, (best, silence) in zip(windows, found, strict=True)
        ]


def _timed(steps: list[Step], window: Encoded, prompt: Prompt, no_speech: float) -> Decoded:
    """The last step is the end of the text, or stands for it where the text was cut off."""
    if steps[-1].token != prompt.end:
        stop = before_loop([step.token for step in steps])
        # Digits do repeat, and Whisper loses count. Those that it wrote while it still moved on were spoken.
        if any(prompt.is_digit(step.token) for step in steps[stop:]):
            stop = max(
                stop, 1 + next(n for n, it in enumerate(steps) if it.reached_ms == steps[-1].reached_ms)
            )
        steps = steps[: stop + 1]
    starts = first_frames(np.stack([step.attention[:, : window.audio_frames] for step in steps]))
    text = steps[:-1]
    probabilities = [math.exp(step.log_probability) for step in text]
    return Decoded([step.token for step in text], probabilities, window.edges_ms[starts], no_speech)
