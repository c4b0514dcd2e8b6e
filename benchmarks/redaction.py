"""Recall and precision of redaction on synthetic telephone calls, through real recognition.

    python benchmarks/redaction.py WORK [--set NAME] [--show]
    python benchmarks/redaction.py WORK --data DATA

The calls and their transcripts are kept in WORK, so a second run only redacts. With DATA, it prints
instead what is removed from real calls (speech/*_calls) and transcripts (text/seg_*).
"""

import argparse
import json
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from redaction_calls import make_call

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
from earmark_redact.text import cleaned
from keywords import rows, spoken

COUNTS = {"development": 44, "test": 104}
STEP_MS = 10


class Heard(Record):
    items: list[Item]
    ingest: Media
    sounds: Sounds
    transcript: Transcript


def recognise(path, items, folder, files):
    settings = {"language": "en,es", "asr_digits": True}  # It is heard as with `redact`, and kept.
    options = {"only": ["transcript", "speakers"], "settings": settings, "id": "{stem}"}
    earmark.index(path, out=folder / "out", home=folder / "home", **options)
    with Library(folder / "home") as library:
        made = library.desk.published(path.stem)
        kinds = {"ingest": Media, "sounds": Sounds, "transcript": Transcript}
        heard = Heard(items=items, **{stage: made.artifact(stage, kind) for stage, kind in kinds.items()})
        for stream in heard.ingest.channels:
            files.write(made.files.read(stream), stream.suffix)
    (folder / f"{path.stem}.json").write_text(heard.model_dump_json())


def recognised(path, folder, files, make=list):
    kept = folder / f"{path.stem}.json"
    if not kept.exists():
        recognise(path, make(), folder, files)
    return Heard.model_validate_json(kept.read_bytes())


def files_in(folder):
    for name in ("calls", "scratch"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    return Files(FolderStore(folder), "audio", folder / "scratch")


def redacted(heard, files):
    given = {stage: getattr(heard, stage) for stage in ("ingest", "sounds", "transcript")}
    return redact.run(**given, speakers=None, settings=RedactSettings(), files=files).revised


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
    folder, files = work / name, files_in(work / name)
    by_kind, right, seconds, audio_ms = defaultdict(list), [], 0.0, 0
    for number in range(COUNTS[name]):
        path = folder / "calls" / f"{number:03}.wav"
        heard = recognised(path, folder, files, partial(make_call, name, number, path))
        started = time.process_time()
        clean = redacted(heard, files)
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


def show_removed(name, before, after):
    words = [word for segment in before for word in segment.words]
    places = placeholder_spans(after)
    print(f"{name}: {len(places)} placeholders in {len(words)} words")
    for place in places:
        print("   ", *(word.text for word in words if word.overlap_ms(place)))


def false_alarms(data, work):
    folder, files = work / "real", files_in(work / "real")
    for listing in sorted(data.glob("speech/*_calls/manifest.jsonl")):
        for row in map(json.loads, listing.read_text("utf-8").splitlines()):
            heard = recognised(listing.parent / row["audio"], folder, files)
            clean = redacted(heard, files)
            show_removed(row["audio"], heard.transcript.segments, clean["transcript"].segments)
            bleeped = replaced(heard.ingest, clean["ingest"], files)
            print(f"    {bleeped.duration_ms / 1000:.1f} of {heard.ingest.duration_ms / 1000:.0f} s bleeped")
    for listing in sorted(data.glob("text/seg_*/data.jsonl")):
        name = listing.parent.name
        lines = [line for row in rows(data, name) for line in row["sentences"]]
        segments = spoken(lines, None, "es" if name.endswith("_es") else "en").segments
        show_removed(name, segments, cleaned(segments, []))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("--set", choices=list(COUNTS), default=list(COUNTS)[-1])
    parser.add_argument("--show", action="store_true", help="print the calls in which something went wrong")
    parser.add_argument("--data", type=Path)
    arguments = parser.parse_args()
    if arguments.data:
        false_alarms(arguments.data, arguments.work)
    else:
        score(arguments.set, arguments.work, arguments.show)
