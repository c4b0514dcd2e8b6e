"""What the whole command costs, from ten seconds to ten hours, and past its limits.

    python benchmarks/growth.py clip RECORDING
    python benchmarks/growth.py length DATA [--minutes 12 120]
    python benchmarks/growth.py day DATA [--hours 10]
    python benchmarks/growth.py limits

DATA holds `speech/medical_interviews/manifest.jsonl` and `sounds/manifest.jsonl`. Every run is a new
process with an empty library. Wall time needs an idle machine. It runs on Linux.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import soundfile
from recognition import load

from earmark.audio import SAMPLE_RATE
from earmark.results import read_index

MINUTE = 60 * SAMPLE_RATE
TINY = "--asr-model", "openai/whisper-tiny"
CAP_MB = 500


@dataclass(frozen=True)
class Run:
    wall_s: float
    cpu_s: float
    peak_mb: float
    status: int
    output: str

    def __str__(self) -> str:
        return f"{self.wall_s:7.1f} s {self.cpu_s:7.1f} CPU s {self.peak_mb:6.0f} MB"


def index(path: Path, *options: str, cap_mb: int | None = None) -> Run:
    def cap() -> None:
        if cap_mb:
            resource.setrlimit(resource.RLIMIT_DATA, (cap_mb << 20, cap_mb << 20))

    command = [Path(sys.executable).with_name("earmark"), "index", path, "--out", path.parent / "out"]
    with tempfile.TemporaryDirectory() as home:
        started = time.perf_counter()
        with subprocess.Popen(
            [*command, *options],
            env=os.environ | {"EARMARK_HOME": home, "COLUMNS": "1000"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=cap,
        ) as process:
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - started
    if status and not cap_mb:
        sys.exit(output)
    cpu_s = usage.ru_utime + usage.ru_stime
    return Run(wall_s, cpu_s, usage.ru_maxrss / 1024, os.waitstatus_to_exitcode(status), output)


def described(path: Path, *options: str) -> tuple[Run, int]:
    run, found = index(path, *options), read_index(path.parent / "out" / path.name)
    words = sum(len(segment.words) for segment in found.segments)
    speakers = len({turn.speaker for turn in found.turns})
    print(
        f"{path.stem:12} {run} {words:7} words {speakers} speakers {len(found.chapters)} chapters", flush=True
    )
    return run, words


def write(path: Path, blocks: Iterable[np.ndarray]) -> Path:
    with soundfile.SoundFile(path, "w", SAMPLE_RATE, 1, "PCM_16") as file:
        for block in blocks:
            file.write(np.clip(block, -1, 1))
    return path


def listed(folder: Path, labels: Iterable[str | None] = (None,)) -> list[Path]:
    rows = map(json.loads, (folder / "manifest.jsonl").read_text("utf-8").splitlines())
    return [folder / row["audio"] for row in rows if row.get("label") in labels]


def spoken_minutes(data: Path) -> np.ndarray:
    """Twelve minutes of two interviews, a row each."""
    first, second, *_ = listed(data / "speech" / "medical_interviews")
    return np.resize(np.concatenate([load(first), load(second)]), (12, MINUTE))


def clip(args: argparse.Namespace, work: Path) -> None:
    path = write(work / "10 s.flac", [load(args.recording)[: 10 * SAMPLE_RATE]])
    index(path)  # downloads and converts
    for _ in range(3):
        described(path)


def length(args: argparse.Namespace, work: Path) -> None:
    speech = spoken_minutes(args.data)
    index(write(work / "warm.flac", [speech[0, : 5 * SAMPLE_RATE]]), *TINY)
    (short, few), (long, many) = (
        described(write(work / f"{minutes} min.flac", islice(cycle(speech), minutes)), *TINY)
        for minutes in args.minutes
    )
    print(
        f"Ratios: time {long.wall_s / short.wall_s:.2f}, CPU time {long.cpu_s / short.cpu_s:.2f}, "
        f"memory {long.peak_mb / short.peak_mb:.2f}, words {many / few:.2f}"
    )


def day(args: argparse.Namespace, work: Path) -> None:
    """Each ten minutes hold one of speech, three of music and noise, and six of a quiet room."""
    speech, room = cycle(spoken_minutes(args.data)), np.random.default_rng(0).normal(0, 3e-4, MINUTE)
    sounds = cycle(listed(args.data / "sounds", ("music", "constant_noise", "variable_noise")))

    def minute(number: int) -> np.ndarray:
        if number % 10 == 0:
            return next(speech)
        return np.resize(load(next(sounds)), MINUTE) if number % 10 <= 3 else room

    described(write(work / f"{args.hours} h.flac", map(minute, range(60 * args.hours))), *TINY)


def limits(_: argparse.Namespace, work: Path) -> None:
    def silence(name: str, channels: int, seconds: int, rate: int) -> Path:
        with wave.open(str(work / name), "wb") as file:
            file.setparams((channels, 1, rate, 0, "NONE", ""))
            for _ in range(seconds // 60):
                file.writeframesraw(b"\x80" * (60 * rate * channels))
        return work / name

    def text(name: str, content: str) -> Path:
        (work / name).write_text(content)
        return work / name

    for path in (
        silence("49 hours.wav", 1, 49 * 3600, 1000),
        silence("65 channels.wav", 65, 60, 8000),
        silence("405 channel hours.wav", 9, 45 * 3600, 100),
        text("33 MB.txt", "Hello there.\n" * 2_540_000),
        text("49 hours.vtt", "WEBVTT\n\n49:00:00.000 --> 49:00:02.000\nHello.\n"),
    ):
        run = index(path, cap_mb=CAP_MB)
        verdict = "refused" if run.status == 1 and "limit" in run.output else f"NOT REFUSED: {run.output}"
        print(f"{path.name:22} {run}  {verdict}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    verbs = parser.add_subparsers(required=True)
    own = {verb: verbs.add_parser(verb.__name__) for verb in (clip, length, day, limits)}
    for verb, its in own.items():
        its.set_defaults(verb=verb)
    own[clip].add_argument("recording", type=Path)
    own[length].add_argument("data", type=Path)
    own[length].add_argument("--minutes", type=int, nargs=2, default=[12, 120])
    own[day].add_argument("data", type=Path)
    own[day].add_argument("--hours", type=int, default=10)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        args.verb(args, Path(work))


if __name__ == "__main__":
    main()
