"""The beam search, over a decoder that follows a script."""

from types import SimpleNamespace

import numpy as np

from earmark_asr.engines import Encoded, Prompt
from earmark_asr.engines.decoder import Context
from earmark_asr.engines.onnx import OnnxEngine

END = "$"
FRAME_MS = 40


def decoded(options, frames):
    """`options` takes the text so far, and gives the frame listened to and each next letter's probability."""
    texts, widths = [""], []

    def step(context, tokens):
        letters = ("".join(map(chr, row)) for row in tokens)
        texts[:] = [texts[row] + new.strip("\0") for row, new in zip(context.rows, letters, strict=True)]
        widths.append(len(texts))
        logits = np.full((len(texts), 128), -30, np.float32)
        attention = np.full((len(texts), 1, frames), 1e-3, np.float32)
        for row, text in enumerate(texts):
            frame, chances = options(text)
            attention[row, 0, min(frame, frames - 1)] = 1
            for letter, chance in chances.items():
                logits[row, 127 if letter == END else ord(letter)] = np.log(chance)
        return logits, attention

    engine = object.__new__(OnnxEngine)
    engine._decoder = SimpleNamespace(listen=lambda _: Context([], np.zeros(1), [], [0], [1]), step=step)
    prompt = Prompt([], [0], 0, 0, end=127, banned=[], is_digit=lambda token: chr(token).isdigit())
    (result,) = engine.decode([Encoded(np.zeros((frames, 1)), np.arange(frames + 1) * FRAME_MS)], prompt)
    return "".join(map(chr, result.tokens)), widths


def test_a_false_start_beats_a_slightly_likelier_skip_and_the_two_rejoin():
    def options(text):
        if text == "a":
            return 10, {"x": 0.45, "b": 0.55}
        if text in ("", "ax"):
            return (15, {"y": 1}) if text else (5, {"a": 1})
        said = len(text.replace("xy", ""))
        return 15 + 5 * said, {f"abcdefghijklm{END}"[said]: 1}

    text, widths = decoded(options, 85)
    assert text == "axybcdefghijklm"
    assert set(widths[-6:]) == {1}


def test_a_second_choice_to_stop_does_not_cut_off_hard_speech():
    def options(text):
        if len(text) == 20:
            return 99, {END: 1}
        doubtful = {"a": 0.3} | dict.fromkeys("bcdefghijklmnopqrstuvwxyz", 0.028)
        return 5 * len(text), {"a": 0.7, END: 0.3} if len(text) == 2 else doubtful

    assert decoded(options, 100)[0] == "a" * 20


def test_repeated_digits_last_as_long_as_the_speech_and_other_loops_one_round():
    def looping(pair):
        return lambda text: (6 * min(len(text), 15), {pair[len(text) % 2]: 1})

    assert decoded(looping("42"), 100)[0] == "42" * 8
    assert decoded(looping("no"), 100)[0] == "no"
