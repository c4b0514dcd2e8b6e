"""Ingest's speed, and how often it finds the right streams in real speech that is wired up in known ways.

    python benchmarks/media.py DATA

DATA holds `speech/SET/manifest.jsonl` and `sounds/manifest.jsonl`.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np

from earmark.audio import SAMPLE_RATE, Audio
from earmark.files import Files, describe
from earmark.records.media import Source
from earmark.stores.folder import FolderStore
from earmark_ingest import IngestSettings, ingest

SETS = "librispeech_other", "common_voice_en", "common_voice_es", "common_voice_fi", "common_voice_hi"
TRIALS = 20


def clips(folder, label=None):
    rows = map(json.loads, (folder / "manifest.jsonl").read_text().splitlines())
    return [folder / row["audio"] for row in rows if label in (None, row.get("label"))]


def load(path):
    with av.open(str(path)) as container:
        resampler = av.AudioResampler("flt", "mono", SAMPLE_RATE)
        frames = [out for frame in container.decode(audio=0) for out in resampler.resample(frame)]
    samples = np.concatenate([frame.to_ndarray()[0] for frame in frames])
    return samples * 0.04 / samples.std()


def write(path, tracks, codec="pcm_s16le", rate=SAMPLE_RATE, repeats=1):
    with av.open(str(path), "w") as container:
        layouts = [{1: "mono", 2: "stereo"}[len(track)] for track in tracks]
        streams = [container.add_stream(codec, rate, layout=layout) for layout in layouts]
        for stream, track, layout in zip(streams, tracks, layouts, strict=True):
            for _ in range(repeats):
                frame = av.AudioFrame.from_ndarray(np.array(track, np.float32), "fltp", layout)
                frame.sample_rate = SAMPLE_RATE
                container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
    return path


def index(path, folder, profile="archive"):
    blob = describe(path)
    with tempfile.TemporaryDirectory() as scratch:
        files = Files(FolderStore(folder / "store"), "benchmark", Path(scratch), {blob.name: path})
        return ingest.run(
            source=Source(content=blob), settings=IngestSettings(profile=profile), files=files
        ), files


class Scene:
    """Two talkers who take turns, with some overlap, in 10 to 60 seconds."""

    def __init__(self, seed, speech, music):
        self.rng = rng = np.random.default_rng(seed)
        self.length = int(rng.integers(10, 60)) * SAMPLE_RATE
        self.a, self.b, now, turn = np.zeros(self.length), np.zeros(self.length), 0, 0
        while now < self.length:
            said = speech[rng.integers(len(speech))][: 5 * SAMPLE_RATE]
            (self.b if turn % 2 else self.a)[now : now + len(said)] = said[: self.length - now]
            now, turn = now + len(said) + int(rng.uniform(-0.5, 0.5) * SAMPLE_RATE), turn + 1
        self.both = self.a + self.b
        self.dub = np.resize(
            np.concatenate([speech[n] for n in rng.integers(len(speech), size=15)]), self.length
        )
        self.music = np.resize(music[rng.integers(len(music))], self.length)

    def hiss(self, samples):
        return samples + self.rng.normal(0, 3e-4, self.length)

    def room(self, samples, gain_db):
        """As heard a few metres away, with as much reverberation as direct sound."""
        response = self.rng.normal(size=8000) * np.exp(-np.arange(8000) / 1000)
        response[:200] = 0
        response /= np.linalg.norm(response)
        response[self.rng.integers(40, 200)] = 1
        size = 1 << (self.length + 8000).bit_length()
        heard = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(response, size))[: self.length]
        return heard * 10 ** (gain_db / 20) / np.sqrt(2)

    def echo(self, samples, gain_db):
        return np.roll(samples, self.rng.integers(800, 6400)) * 10 ** (gain_db / 20)

    def bleed(self, gain_db):
        return [
            [self.hiss(self.a + self.room(self.b, gain_db)), self.hiss(self.b + self.room(self.a, gain_db))]
        ]


def alone_db(scene, stream):
    """A stream's power where only the first talker is near, against where only the second is."""
    near = [
        np.convolve(talker[::160] != 0, np.ones(101), "same").repeat(160) > 0 for talker in (scene.a, scene.b)
    ]
    first, second = (np.mean(stream[near[n] & ~near[1 - n]] ** 2) + 1e-12 for n in (0, 1))
    return 10 * np.log10(first / second)


def one(scene, streams):
    return len(streams) == 1


def apart(scene, streams):
    """Each stream has all of its own talker and next to nothing of the other."""
    if len(streams) != 2:
        return False
    kept = [
        np.sum(said[got != 0] ** 2) / np.sum(said**2)
        for said, got in zip((scene.a, scene.b), streams, strict=True)
    ]
    return min(kept) > 0.995 and alone_db(scene, streams[0]) > 35 and alone_db(scene, streams[1]) < -35


def once(scene, streams):
    return one(scene, streams) or apart(scene, streams)


def both_heard(scene, streams):
    return (
        one(scene, streams) and min(np.corrcoef(said, streams[0])[0, 1] for said in (scene.a, scene.b)) > 0.25
    )


def original(scene, streams):
    """The first stream has the talkers, and none has the dub."""
    likeness = [np.corrcoef(said, stream)[0, 1] for stream in streams for said in (scene.both, scene.dub)]
    return likeness[0] > 0.7 and max(likeness[1::2]) < 0.1


CASES = {
    "call legs": (lambda s: [[s.hiss(s.a), s.hiss(s.b)]], apart),
    "call legs in two tracks": (lambda s: [[s.hiss(s.a)], [s.hiss(s.b)]], apart),
    "call legs, line echo at -20 dB": (lambda s: [[s.hiss(s.a), s.hiss(s.b + s.echo(s.a, -20))]], apart),
    "microphones, bleed at -6 dB": (lambda s: s.bleed(-6), once),
    "microphones, bleed at -15 dB": (lambda s: s.bleed(-15), once),
    "microphones, bleed at -25 dB": (lambda s: s.bleed(-25), once),
    "microphones in two tracks, -6 dB": (lambda s: [[mic] for mic in s.bleed(-6)[0]], both_heard),
    "two distant microphones": (lambda s: [[s.hiss(s.room(s.both, 0)), s.hiss(s.room(s.both, -6))]], one),
    "panned talkers over music": (
        lambda s: [[s.a + s.b / 2 + s.music / 4, s.b + s.a / 2 + s.room(s.music, -12)]],
        one,
    ),
    "two languages, left and right": (
        lambda s: [[s.hiss(s.both), s.hiss(s.dub)]],
        lambda _, got: len(got) == 2,
    ),
    "untagged dub": (lambda s: [[s.both + s.music / 2], [s.dub + s.music / 2]], original),
    "music track, then the talkers": (lambda s: [[s.music, s.music], [s.both, s.both]], original),
}


def main(data, folder):
    speech = [load(path) for name in SETS for path in clips(data / "speech" / name)[:20]]
    music = [load(path) for path in clips(data / "sounds", "music")[:20]]
    for name, (wire, holds) in CASES.items():
        right = 0
        for seed in range(TRIALS):
            scene = Scene(seed, speech, music)
            media, files = index(write(folder / "case.mka", wire(scene)), folder)
            streams = []
            for blob in media.channels:
                with Audio(files, [blob]) as audio:
                    streams.append(audio.read(0, scene.length * 1000 // SAMPLE_RATE))
            right += bool(holds(scene, streams))
        print(f"{name:34} {right:3} of {TRIALS} right", flush=True)

    minute = np.resize(np.concatenate(speech), 60 * SAMPLE_RATE)
    for name, track, codec, rate in [
        ("16 kHz mono.wav", [minute], "pcm_s16le", 16_000),
        ("44.1 kHz mono.mp3", [minute], "mp3", 44_100),
        ("44.1 kHz stereo.mp3", [minute, minute / 2], "mp3", 44_100),
        ("8 kHz two legs.wav", [minute, minute[::-1]], "pcm_mulaw", 8000),
    ]:
        path = write(folder / name, [track], codec, rate, repeats=10)
        began = time.process_time()
        index(path, folder)
        print(f"{name:34} {time.process_time() - began:.2f} CPU s for ten minutes", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
