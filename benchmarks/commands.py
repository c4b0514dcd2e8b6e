"""Time the commands, each as a new process, on a 10-second clip, a three-hour recording and a large library.

    python benchmarks/commands.py DATA FOLDER

DATA is that of `growth.py`, and FOLDER a library that `gateway.py` has made.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from growth import TINY, spoken_minutes, write

from earmark.audio import SAMPLE_RATE

ON_A_RECORDING = {
    "index": ["index", "{file}", "--out", "{out}", *TINY],
    "index, again": ["index", "{file}", "--out", "{out}", *TINY],
    "index, with a new summary length": ["index", "{file}", "--out", "{out}", *TINY, "--summary-words", "70"],
    "search": ["search", "chest pain"],
    "events": ["events"],
    "themes": ["themes", "{out}"],
    "topics": ["topics", "{out}"],
    "find": ["find", "{file}", "--start", "3", "--end", "4"],
    "eval words": ["eval", "words", "{results}", "{results}/transcript.txt"],
    "delete": ["delete", "--older-than", "0"],
}
ON_A_LIBRARY = [
    ["--help"],
    ["settings"],
    ["doctor"],
    ["models", "list"],
    ["status"],
    ["status", "tape-5000"],
    ["search", "government money", "--mode", "words"],
    ["search", "government money"],
    ["export", "catalogue"],
    ["calls"],
    ["events"],
    ["export", "opensearch"],
    ["search", "--rebuild"],
]


def timed(arguments: list[str], home: Path) -> str:
    started = time.perf_counter()
    done = subprocess.run(
        [Path(sys.executable).with_name("earmark"), *arguments],
        env=os.environ | {"EARMARK_HOME": str(home), "EARMARK_RUNNER": "local"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    took = f"{time.perf_counter() - started:7.2f} s"
    return f"{took}, exit {done.returncode}: {done.stderr.strip()[-200:]}" if done.returncode else took


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    args = parser.parse_args()
    for arguments in ON_A_LIBRARY:
        print(f"{' '.join(arguments):40}", timed(arguments, args.folder), flush=True)
    speech = spoken_minutes(args.data)
    for name, blocks in {"clip": [speech[0, : 10 * SAMPLE_RATE]], "long": islice(cycle(speech), 180)}.items():
        with tempfile.TemporaryDirectory() as temporary:
            work = Path(temporary)
            file = write(work / f"{name}.flac", blocks)
            places = {"file": file, "out": work / "out", "results": work / "out" / file.name}
            for title, arguments in ON_A_RECORDING.items():
                filled = [it.format(**places) for it in arguments]
                print(f"{name}: {title:34}", timed(filled, work / "home"), flush=True)


if __name__ == "__main__":
    main()
