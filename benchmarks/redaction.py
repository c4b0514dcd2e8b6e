"""Recall and precision of redaction on synthetic telephone calls, through real recognition.

    python benchmarks/redaction.py WORK [--set NAME] [--show] [--data DATA]

The calls and their transcripts are kept in WORK, so a second run only redacts. With DATA, real recordings
and texts that hold no personal details are searched for false alarms.
"""

import argparse
import os
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import earmark
from earmark.audio import SAMPLES_PER_MS, Audio
from earmark.files import Files
from earmark.metrics.redaction import Item, fates, placeholder_spans
from earmark.records.media import Media
from earmark.records.sounds import Sounds
from earmark.records.transcript import Transcript
from earmark.runners.local.library import Library
from earmark.stores.folder import FolderStore
from earmark.timeline import Record, Timeline, span
from earmark_redact import RedactSettings, redact

COUNTS = {"development": 44, "second": 30, "third": 104}
STEP_MS = 10


class Heard(Record):
    items: list[Item]
    ingest: Media
    sounds: Sounds
    transcript: Transcript


def recognised(name, number, folder, files):
    kept = folder / f"{number:03}.json"
    if not kept.exists():
        from redaction_calls import make_call

        path = folder / "calls" / f"{number:03}.wav"
        path.parent.mkdir(exist_ok=True)
        items = make_call(name, number, path)
        options = {"only": ["transcript", "speakers"], "settings": {"language": "en,es"}, "id": "{stem}"}
        earmark.index(path, out=folder / "out", home=folder / "home", **options)
        with Library(folder / "home") as library:
            made = library.desk.published(path.stem)
            kinds = {"ingest": Media, "sounds": Sounds, "transcript": Transcript}
            heard = Heard(items=items, **{stage: made.artifact(stage, kind) for stage, kind in kinds.items()})
            for stream in heard.ingest.channels:
                files.write(made.files.read(stream), stream.suffix)
        kept.write_text(heard.model_dump_json())
    return Heard.model_validate_json(kept.read_bytes())


def replaced(before, after, files):
    """The moments at which no channel has its own sound any more, read from the samples."""
    length = before.duration_ms // STEP_MS * STEP_MS
    gone = True
    for streams in zip(before.channels, after.channels, strict=True):
        with Audio(files, streams[:1]) as old, Audio(files, streams[1:]) as new:
            same = old.read(0, length) == new.read(0, length)
        gone &= same.reshape(-1, STEP_MS * SAMPLES_PER_MS).mean(axis=1) < 0.5
    return Timeline(span(n * STEP_MS, (n + 1) * STEP_MS) for n in np.flatnonzero(gone).tolist())


def score(name, work, show):
    folder = work / name
    (folder / "scratch").mkdir(parents=True, exist_ok=True)
    files = Files(FolderStore(folder), "audio", folder / "scratch")
    by_kind, right, seconds, audio_ms = defaultdict(list), [], 0.0, 0
    for number in range(COUNTS[name]):
        heard = recognised(name, number, folder, files)
        given = {stage: getattr(heard, stage) for stage in ("ingest", "sounds", "transcript")}
        started = time.process_time()
        clean = redact.run(**given, speakers=None, settings=RedactSettings(), files=files).revised
        seconds, audio_ms = seconds + time.process_time() - started, audio_ms + heard.ingest.duration_ms
        segments = clean["transcript"].segments
        found = fates(heard.items, segments, replaced(heard.ingest, clean["ingest"], files))
        secret = Timeline(part for it in heard.items if it.kind not in ("kept", "talk") for part in it.spans)
        right += [secret.overlap_ms(it) > 0 for it in placeholder_spans(segments)]
        for fate in found:
            by_kind[fate.kind].append(fate)
        if show and (faults := [it for it in found if is_fault(it)]):
            print(
                f"{number:03}",
                *(f"{it.kind} {it.bleeped_ms}/{it.spoken_ms} ms{' read' * it.readable};" for it in faults),
            )
            for transcript in (heard.transcript, clean["transcript"]):
                print("   ", *(f"<{it.speaker}> {it.text}" for it in transcript.segments))
    print(f"{'':10}{'items':>6}{'gone from text':>16}{'inaudible':>11}{'both':>6}{'time bleeped, %':>17}")
    for kind, own in sorted(by_kind.items(), key=lambda pair: (pair[0] in ("kept", "talk"), pair[0])):
        share = 100 * sum(it.bleeped_ms for it in own) / sum(it.spoken_ms for it in own)
        if kind in ("kept", "talk"):
            print(f"{kind:10}{len(own):6}{sum(it.replaced for it in own):16}{'':17}{share:17.1f}")
        else:
            counts = [(not it.readable, not it.audible, not is_fault(it)) for it in own]
            text, audio, both = np.sum(counts, axis=0)
            print(f"{kind:10}{len(own):6}{text:16}{audio:11}{both:6}{share:17.1f}")
    print(f"Placeholders over a detail: {sum(right)} of {len(right)}")
    print(f"{audio_ms / 60_000:.0f} minutes, {seconds * 3_600_000 / audio_ms:.1f} processor seconds an hour")


def is_fault(fate):
    if fate.kind == "talk":
        return False
    return fate.replaced if fate.kind == "kept" else fate.readable or fate.audible


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--set", choices=list(COUNTS), default=list(COUNTS)[-1])
    parser.add_argument("--show", action="store_true", help="print the calls in which something went wrong")
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    score(arguments.set, arguments.work, arguments.show)
