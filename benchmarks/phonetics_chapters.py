"""Chapters from terms and prosody beside the text methods, on joined recordings of different subjects.

    python benchmarks/phonetics_chapters.py DATA [--work FOLDER]

Excerpts of the sets under DATA are cut at quiet moments, brought to one level and joined with no added pause.
The text methods read whisper-tiny's transcript. Scores count in seconds, and a boundary may be 15 s off.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from threadpoolctl import threadpool_limits

from earmark.acoustics import HOP, energy, moving_mean
from earmark.audio import SAMPLE_RATE
from earmark.metrics.chapters import pool_scores, score_chapters
from phonetics import indexed, rows, samples_of

TOLERANCE_S = 15
BOOKS, CALLS = "train/speech/librispeech_chapters", "check/speech/service_calls"
VISITS, MEETING = "check/speech/medical_interviews", "check/speech/ami_meeting"
# A set, the number of its recording, and the excerpt's start and length in seconds.
JOINS = {
    "voices change 1": [(BOOKS, 0, 60, 200), (VISITS, 0, 20, 150), (BOOKS, 2, 30, 240), (CALLS, 0, 5, 130)],
    "voices change 2": [(VISITS, 1, 10, 220), (BOOKS, 3, 10, 140), (MEETING, 0, 0, 88), (BOOKS, 1, 300, 190)],
    "one voice 1": [(BOOKS, 0, 280, 210), (BOOKS, 1, 20, 170), (BOOKS, 1, 760, 230)],
    "one voice 2": [(BOOKS, 2, 290, 180), (BOOKS, 3, 160, 175), (BOOKS, 2, 800, 250)],
}
METHODS = {
    "terms and prosody": (["terms"], {}),
    **{name: (["topics"], {"chapter_method": name}) for name in ("fusion", "crf", "texttiling")},
}


@cache
def source(data: Path, name: str, number: int) -> np.ndarray:
    return samples_of(rows(data, name)[number]["audio"])


def excerpt(samples: np.ndarray, start_s: int, length_s: int) -> np.ndarray:
    def quiet_after(second: int) -> int:
        near = samples[second * SAMPLE_RATE : (second + 5) * SAMPLE_RATE]
        return second * SAMPLE_RATE + HOP * int(moving_mean(energy(near), 40).argmin())

    part = samples[quiet_after(start_s) : quiet_after(start_s + length_s)]
    return (0.05 * part / part.std()).clip(-1, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path)
    arguments = parser.parse_args()
    scores, seconds = defaultdict(lambda: defaultdict(list)), Counter()
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        (work := arguments.work or Path(scratch)).mkdir(parents=True, exist_ok=True)
        for name, pieces in JOINS.items():
            parts = [excerpt(source(arguments.data, *piece[:2]), *piece[2:]) for piece in pieces]
            soundfile.write(path := work / f"{name}.flac", np.concatenate(parts), SAMPLE_RATE)
            *wanted, length = (np.cumsum([len(part) for part in parts]) // SAMPLE_RATE).tolist()
            scores["undivided"][name[:-2]].append(score_chapters(wanted, [], length))
            for method, (only, settings) in METHODS.items():
                began = time.process_time()
                index = indexed(path, work, only, language="en", asr_model="openai/whisper-tiny", **settings)
                seconds[method] += time.process_time() - began
                found = [chapter.start_ms // 1000 for chapter in index.chapters[1:]]
                print(name, wanted, method, found, flush=True)
                scores[method][name[:-2]].append(score_chapters(wanted, found, length, TOLERANCE_S))
    print(f"\n| Pk / F1 | {' | '.join(scores['undivided'])} | CPU s |")
    for method, by_kind in scores.items():
        cells = (f"{100 * it.pk:.0f} / {100 * it.f1:.0f}" for it in map(pool_scores, by_kind.values()))
        print(f"| {method} | {' | '.join(cells)} | {seconds[method]:.0f} |")


if __name__ == "__main__":
    main()
