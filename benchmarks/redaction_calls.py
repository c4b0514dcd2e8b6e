"""Synthetic telephone calls with invented personal details, and the moments at which each is spoken."""

import io
import random
import re
import runpy
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from redaction_wordings import SETS, invent
from scipy import signal

from earmark.metrics.redaction import Item
from earmark.timeline import span

RATE, PER_MS = 8000, 8
PIPER = ("ljspeech", "john")
ESPEAK = {
    "en": ("en-us", "en-us+f3", "en-gb+m3", "en-gb-x-rp+f2", "en-gb-scotland+m1", "en-029+f4"),
    "es": ("es", "es+f3", "es-419+m3", "es-419+f2"),
}
CODECS = ("ULAW", "ALAW", "GSM610", "G721_32")
ROWS, COLUMNS, KEYS = (697, 770, 852, 941), (1209, 1336, 1477), "123456789*0#"
_SYNTHESIS = runpy.run_path(str(Path(__file__).parent.parent / "samples/synthesise.py"))


@cache
def _piper(name, language):
    voice = _SYNTHESIS["Voice"](name, 1.0)
    if language != "en":  # An English voice says Spanish phonemes with a strong accent.
        voice._accent = language
    return voice


@cache
def _say(text, voice, language):
    if voice in PIPER:
        clauses = text if text[-1] in ",.?" else f"{text},"
        return _piper(voice, language).say(clauses), _SYNTHESIS["RATE"]
    wav = subprocess.check_output(["espeak-ng", "--stdout", "-s", "165", "-v", voice, text])
    return soundfile.read(io.BytesIO(wav))


def speak(text, voice, language, pace):
    """The phrase without the silence around it. A pace over 1 is quicker and higher."""
    samples, rate = _say(text, voice, language)
    samples = signal.resample(samples, round(len(samples) * RATE / rate / pace))
    loud = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max())
    samples = samples[loud[0] : loud[-1]]
    return samples * 0.07 / samples.std()


def key_tone(key, length_ms):
    row, column = divmod(KEYS.index(key), 3)
    angle = 2 * np.pi * np.arange(length_ms * PER_MS) / RATE
    return 0.07 * np.sin(ROWS[row] * angle) + 0.09 * np.sin(COLUMNS[column] * angle)


@dataclass
class _Call:
    rng: random.Random
    language: str
    voices: dict[str, tuple[str, float]]
    now: int = 300 * PER_MS
    pieces: list = field(default_factory=list)

    def add(self, role, samples, pause_ms):
        start = self.now
        self.pieces.append((role, start, samples))
        self.now += len(samples) + self.rng.randint(*pause_ms) * PER_MS
        return span(start // PER_MS, (start + len(samples)) // PER_MS)

    def say(self, role, text, pause_ms=(0, 120)):
        voice, pace = self.voices[role]
        return self.add(role, speak(text, voice, self.language, pace), pause_ms)

    def dictate(self, role, detail, wording, style):
        """One detail, group by group, with hesitations or the other party between the groups."""
        other, spans, rng = "C" if role == "A" else "A", [], self.rng
        if style == "keyed":
            return [self.add(role, key_tone(key, rng.randint(50, 160)), (50, 260)) for key in detail.value]
        for n, group in enumerate(detail.groups, 1):
            last = n == len(detail.groups)
            spans.append(self.say(role, group, (0, 150) if last else (60, 550)))
            if last or rng.random() > 0.55:
                continue
            if style == "hesitant":
                self.say(role, rng.choice(wording["hesitations"]), (100, 700))
            elif style == "prompted":
                self.say(other, rng.choice(wording["prompts"]), (150, 500))
            elif style == "echoed" and n < 3:
                spans.append(self.say(other, group, (150, 400)))
        return spans


def _line(side, rng):
    """One side as the far end hears it: noise, the telephone band, and a codec."""
    noise = np.random.default_rng(rng.getrandbits(32)).normal(size=len(side))
    noise = signal.lfilter([1], [1, -rng.uniform(0, 0.95)], noise)
    band = signal.butter(4, (300, 3400), "bandpass", fs=RATE, output="sos")
    noise = signal.sosfilt(band, noise)
    heard = signal.sosfilt(band, side) + noise / noise.std() * 0.06 * 10 ** (-rng.uniform(12, 35) / 20)
    coded = io.BytesIO()
    soundfile.write(
        coded, (heard * rng.uniform(0.4, 1.3)).clip(-1, 1), RATE, rng.choice(CODECS), format="WAV"
    )
    return soundfile.read(io.BytesIO(coded.getvalue()))[0][: len(side)]


def make_call(name, number, path):
    """Write one call of a set, and give what is said in it."""
    import onnxruntime  # After Earmark, which turns its telemetry off.

    rng = random.Random(f"{name} {number}")
    onnxruntime.set_seed(number)
    language = "es" if number % 4 == 3 else "en"
    wording = SETS[name][language]
    # No Spanish Piper voice is used, and the English ones are hardly understood in Spanish.
    piper_share = 0.65 if language == "en" else 0.25 * (name == "development")
    voices = {
        role: (own if rng.random() < piper_share else rng.choice(ESPEAK[language]), rng.uniform(0.93, 1.14))
        for role, own in zip("AC", rng.sample(PIPER, 2), strict=True)
    }
    call, items = _Call(rng, language, voices), []
    scenes = [rng.choice(wording[part]) for part in ("card", "other", "innocent")]
    rng.shuffle(scenes)
    for line in " | ".join(scenes).split(" | "):
        role, _, text = line.partition(": ")
        for plain, slot, kept in re.findall(r"([^{}<>]+)|\{([\w ]+)\}|<([^>]+)>", text):
            if slot:
                kind, _, style = slot.partition(" ")
                style = style or rng.choice(("plain", "plain", "hesitant", "prompted", "echoed"))
                detail = invent(kind, name, language, rng)
                spans = call.dictate(role, detail, wording, style)
                items.append(
                    Item(kind="keypad" if style == "keyed" else kind, value=detail.value, spans=spans)
                )
            elif kept:
                items.append(Item(kind="kept", value=kept, spans=[call.say(role, kept)]))
            elif plain.strip(" ,.?"):
                items.append(
                    Item(kind="talk", value=plain, spans=[call.say(role, plain.strip(" ").lstrip(",.? "))])
                )
        call.now += rng.randint(150, 600) * PER_MS
    sides = {role: np.zeros(call.now + RATE // 2) for role in "AC"}
    for role, start, samples in call.pieces:
        sides[role][start : start + len(samples)] += samples
    agent, caller = sides.values()
    layout = rng.choice(("mono", "mono", "stereo", "stereo", "echo"))
    if layout == "echo":
        gain, delay = 10 ** (-rng.uniform(18, 32) / 20), rng.randint(10, 180) * PER_MS
        agent, caller = agent + gain * np.roll(caller, delay), caller + gain * np.roll(agent, delay)
    channels = [agent + caller] if layout == "mono" else [agent, caller]
    soundfile.write(path, np.column_stack([_line(side, rng) for side in channels]), RATE, "PCM_16")
    return items
