"""Speak `town-news.txt` and `support-call.txt` into `.ogg` files with two Piper voices.

It needs espeak-ng on PATH. Name one sample to make only that.
Both voices were trained on public-domain recordings: LJ Speech, and a LibriVox reader's.
"""

import json
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

import av
import numpy as np

from earmark.models.hub import fetch
from earmark.models.runtime import session

HERE = Path(__file__).parent
VOICES = ("ljspeech", 1.0), ("john", 1.15)  # with how slowly each speaks
RATE = 22_050
HOLD_S = 12
SHIFTS_S = {"interrupting": -2.0, "after a silence": 4.0}


class Voice:
    def __init__(self, name: str, slowness: float) -> None:
        self._scales = np.array([0.5, slowness, 0.5], np.float32)
        model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
        folder = fetch("rhasspy/piper-voices", (model, f"{model}.json"))
        config = json.loads((folder / f"{model}.json").read_bytes())
        self._ids, self._accent = config["phoneme_id_map"], config["espeak"]["voice"]
        self._session = session(folder / model)

    def say(self, sentence: str) -> np.ndarray:
        phonemes = " ".join(
            _phonemes(clause[:-1], self._accent) + clause[-1]
            for clause in re.findall(r"[^,.?]+[,.?]", sentence)
        )
        symbols = [symbol for symbol in f"^{phonemes}$" if symbol in self._ids]
        ids = np.array([[n for symbol in symbols for n in (*self._ids[symbol], *self._ids["_"])]])
        samples = self._session.run(
            None, {"input": ids, "input_lengths": np.array([ids.size]), "scales": self._scales}
        )
        return (samples[0] * 0.08 / samples[0].std()).ravel()

    def say_all(self, text: str) -> np.ndarray:
        sentences = re.split(r"(?<=[.?]) ", text)
        return np.concatenate([part for it in sentences for part in (self.say(it), np.zeros(RATE // 4))])


def _phonemes(text: str, accent: str) -> str:
    spoken = subprocess.check_output(["espeak-ng", "-q", "--ipa", "-v", accent, text], text=True)
    return unicodedata.normalize("NFD", " ".join(spoken.split()))


def town_news(voices: dict[str, Voice]) -> np.ndarray:
    parts = [np.zeros(RATE)]
    for line in (HERE / "town-news.txt").read_text().splitlines():
        role, _, text = line.partition(": ")
        parts += [voices[role].say_all(text), np.zeros(RATE // 4)]
    return np.concatenate(parts)[None]


def support_call(voices: dict[str, Voice]) -> np.ndarray:
    """The agent on the left and the caller on the right. Directions stand in square brackets."""
    sides, now = np.zeros((2, 180 * RATE)), RATE
    for line in (HERE / "support-call.txt").read_text().splitlines():
        role, _, text = line.partition(": ")
        direction, _, text = text.rpartition("] ")
        if direction == "[after hold music":
            sides[0, now : now + HOLD_S * RATE] = _tune()
            now += HOLD_S * RATE
        now += round(SHIFTS_S.get(direction[1:], 0.4) * RATE)
        said = voices[role].say_all(text)
        sides[int(role == "Caller"), now : now + len(said)] = said
        now += len(said)
    return sides[:, : now + RATE]


def _tune() -> np.ndarray:
    """Broken chords of plucked notes."""
    time, tune = np.arange(RATE) / RATE, np.zeros((HOLD_S + 1) * RATE)
    for beat in range(4 * HOLD_S):
        root, third = [(0, 4), (-3, 3), (-7, 4), (-5, 4)][beat // 8 % 4]
        for semitones in [root + (0, third, 7, 12)[beat % 4], *[root - 12] * (beat % 2 == 0)]:
            hertz = 392 * 2 ** (semitones / 12)
            note = sum(np.sin(2 * np.pi * n * hertz * time) * np.exp(-3 * n * time) / n for n in range(1, 7))
            tune[beat * RATE // 4 :][:RATE] += 0.03 * note
    return tune[: HOLD_S * RATE]


def write(name: str, channels: np.ndarray, rate: int, bit_rate: int) -> None:
    layout = "mono" if len(channels) == 1 else "stereo"
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels, np.float32), "fltp", layout)
    frame.sample_rate = RATE
    with av.open(str(HERE / f"{name}.ogg"), "w") as output:
        stream = output.add_stream("libopus", rate=rate, layout=layout, bit_rate=bit_rate)
        output.mux([*stream.encode(frame), *stream.encode(None)])


def main(name: str) -> None:
    first, second = (Voice(*voice) for voice in VOICES)
    if name == "town-news":
        write(name, town_news({"Host": first, "Reporter": second}), 24_000, 24_000)
    else:
        write("support-call", support_call({"Agent": first, "Caller": second}), 8000, 40_000)


if __name__ == "__main__":
    for sample in sys.argv[1:] or ["town-news", "support-call"]:
        main(sample)
