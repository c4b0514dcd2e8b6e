"""Time the gateway's endpoints and pages on a 10-second clip, a three-hour recording and a large library.

    python benchmarks/gateway.py FOLDER [--recordings 10000]

The library is made up, in FOLDER, and is kept for the next run. Each figure is the server's CPU time for a
request and, in brackets, the time that the client waited: the median of several, after the first.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache, partial
from itertools import accumulate
from pathlib import Path

import httpx
import psutil
from playwright.sync_api import sync_playwright
from wordfreq import top_n_list

from earmark.areas import files_of
from earmark.desk import tasks
from earmark.desk.verbs import Desk
from earmark.files import Files, digest
from earmark.job import Job, Result, Task
from earmark.orders import make_order
from earmark.records.base import Artifact, Blob
from earmark.records.index import PEAK_MS, Identity, Index, Playback, Publication, Recording
from earmark.records.keywords import Keyword
from earmark.records.media import Media, Source
from earmark.records.sounds import Sound, Sounds
from earmark.records.speakers import Speakers, Turn
from earmark.records.summary import Summary
from earmark.records.transcript import Segment, Transcript, Word, spell
from earmark.runners.local.library import Library

WORDS = top_n_list("en", 8000)
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
WORD_MS, AUDIO_BYTES_A_MS = 370, 4
LENGTHS_MS = {"clip": 10_000, "long": 3 * 3_600_000}
LATER_STAGES = ["embed", "topics", "keywords", "summary", "publish"]

order = cache(make_order)


def talk(duration_ms: int, speakers: list[str], dice: random.Random) -> list[Segment]:
    segments, now, speaker = [], 0, speakers[0]
    while now + 21 * WORD_MS < duration_ms:
        texts = dice.choices(WORDS, cum_weights=WEIGHTS, k=dice.randint(6, 20))
        texts[0], texts[-1] = texts[0].title(), texts[-1] + "."
        starts = range(now, duration_ms, WORD_MS)
        words = [
            Word(text=text, start_ms=at, end_ms=at + WORD_MS, confidence=round(dice.random() ** 0.2, 3))
            for text, at in zip(texts, starts, strict=False)
        ]
        speaker = dice.choice(speakers) if dice.random() < 0.3 else speaker
        said = {"id": f"s{len(segments) + 1}", "speaker": speaker, "language": "en", "text": spell(words)}
        segments.append(Segment(start_ms=now, end_ms=words[-1].end_ms, words=words, **said))
        now = words[-1].end_ms + 200
    return segments


def enter(
    desk: Desk, who: Identity, make: Callable[[Files], dict[str, Artifact]], rest: list[str], length_ms: int
) -> None:
    """A job whose first stages have made these artifacts. A server runs the rest."""
    source = Source(content=Blob(digest=digest(who.id), size=0, suffix=".wav"))
    job = Job(recording=who, source=source, stages=[], settings=order().settings)
    with tempfile.TemporaryDirectory() as scratch:
        files = files_of(desk.store, job, "ingest", Path(scratch))
        blobs = {
            name: files.write(it.model_dump_json().encode(), ".json") for name, it in make(files).items()
        }
    state = desk.enter(job.model_copy(update={"stages": [*blobs, *rest]}), order(), {})
    result = partial(Result, models={}, shard_count=1, provisional=False, duration_ms=length_ms)
    done = {Task(stage=name).name: result(artifact=blob) for name, blob in blobs.items()}
    if not (state := tasks.advance(desk, state.job, lambda it: it.changed(done=done))).ended_at:
        desk.queue.add(state)


def heard(length_ms: int, files: Files) -> dict[str, Artifact]:
    dice = random.Random(length_ms)
    segments = talk(length_ms, ["S1", "S2", "S3"], dice)
    audio, peaks = dice.randbytes(AUDIO_BYTES_A_MS * length_ms), dice.randbytes(length_ms // PEAK_MS)
    turns = [Turn(start_ms=it.start_ms, end_ms=it.end_ms, speaker=it.speaker) for it in segments]
    return {
        "ingest": Media(method="made up", duration_ms=length_ms),
        "playback": Playback(
            method="made up", audio=files.write(audio, ".m4a"), peaks=files.write(peaks, ".peaks")
        ),
        "sounds": Sounds(
            method="made up", speech=[], sounds=[Sound(start_ms=0, end_ms=length_ms, label="speech")]
        ),
        "speakers": Speakers(method="made up", turns=turns),
        "transcript": Transcript(method="made up", language="en", segments=segments),
    }


def shelved(who: Identity, files: Files) -> dict[str, Artifact]:
    """Half a minute of talk, of which only `index.json` is kept."""
    dice = random.Random(who.id)
    segments = talk(30_000, [f"Speaker {dice.randrange(300)}" for _ in range(2)], dice)
    terms = dice.sample(WORDS[1000:4000], 15)
    index = Index(
        recording=Recording(**who.model_dump(), duration_ms=30_000, language="en"),
        segments=segments,
        keywords=[Keyword(text=it, score=1, mentions=[], cluster=0, position=(0, 0)) for it in terms],
        summary=Summary(text=" ".join(it.text for it in segments[:3]), sentences=[]),
    )
    blob = files.write(index.model_dump_json().encode(), ".json")
    return {"publish": Publication(method="made up", files={"index.json": blob}, purposes={})}


def make_library(home: Path, count: int) -> None:
    with Library(home) as library:
        desk = library.desk
        for number in range(desk.ledger.count("recording"), count):
            day = date(2000, 1, 1) + timedelta(number % 9000)
            metadata = {"date": day.isoformat(), "series": WORDS[500 + number % 40], "reel": number}
            who = Identity(id=f"tape-{number}", name=f"tape {number:05}.wav", revision=1, metadata=metadata)
            enter(desk, who, partial(shelved, who), [], 30_000)
        for name, length_ms in LENGTHS_MS.items():
            if not any(it.last.recording.id == name for it in desk.recordings()):
                who = Identity(id=name, name=f"{name}.wav", revision=1)
                enter(desk, who, partial(heard, length_ms), LATER_STAGES, length_ms)


class Timer:
    def __init__(self, http: httpx.Client, server: psutil.Process) -> None:
        self.http, self.server = http, server

    def of(self, act: Callable[[], object], times: int = 1) -> str:
        waits, before = [], sum(self.server.cpu_times()[:2])
        for _ in range(times):
            started = time.perf_counter()
            act()
            waits.append(time.perf_counter() - started)
        cpu_s = (sum(self.server.cpu_times()[:2]) - before) / times
        return f"{1000 * cpu_s:,.0f} ms ({1000 * statistics.median(waits):,.0f})"

    def get(self, address: str, **headers: str) -> str:
        def act() -> int:
            return len(self.http.get(address, headers=headers).raise_for_status().content)

        started, size = time.perf_counter(), act()
        times = 3 if time.perf_counter() - started > 0.5 else 10
        return f"{self.of(act, times)}, {size / 1000:,.0f} kB"

    def correct(self, name: str) -> str:
        json = {"start_ms": 0, "end_ms": 2000, "text": f"It is {time.time()}."}
        send = partial(self.http.post, f"/v1/recordings/{name}/corrections", json=json)
        return self.of(lambda: self.wait(send().raise_for_status().json()["id"]))

    def wait(self, name: str) -> None:
        while not (job := self.http.get(f"/v1/jobs/{name}?wait=60").json())["ended_at"]:
            pass
        assert job["status"] == "done", job


def recordings(timer: Timer) -> None:
    def row(title: str, measure: Callable[[str], str]) -> None:
        print(f"{title:46}", *(f"{measure(name):30}" for name in LENGTHS_MS), flush=True)

    row("", str)
    for address in ("/recordings/{}", "/v1/jobs/{}", "/v1/recordings/{}", "/v1/recordings/{}/index"):
        row(address, lambda name: timer.get(address.format(name)))  # noqa: B023
    for file in timer.http.get("/v1/recordings/clip").json()["files"]:
        row(file["name"], lambda name: timer.get(f"/v1/recordings/{name}/files/{file['name']}"))  # noqa: B023
    row(
        "a range of audio", lambda it: timer.get(f"/v1/recordings/{it}/files/audio.m4a", Range="bytes=-32000")
    )

    row("a correction, until it is published", timer.correct)
    row("another one", timer.correct)


def library(timer: Timer) -> None:
    for title in ("themes, for the first time", "themes, after a change"):
        timer.correct("clip")
        print(f"{title:46}", timer.of(partial(timer.http.get, "/v1/themes")))
    pages = ["/", "/?sort=name&offset=5000", "/?speaker=Speaker+7", "/?text=tape+09", "/?q=government+money"]
    lists = ["recordings", "facets", "search?q=government+money", "themes", "jobs", "status"]
    whole = ["exports/catalogue.csv", "exports/calls.csv", "exports/opensearch.ndjson", "events?follow=false"]
    for address in [
        *pages,
        "/themes",
        "/jobs",
        "/jobs/cancelled",
        "/activity",
        *(f"/v1/{it}" for it in lists),
        "/readyz",
    ]:
        print(f"{address:46}", timer.get(address), flush=True)
    for address in whole:
        print(f"/v1/{address:42}", timer.of(partial(timer.http.get, f"/v1/{address}")), flush=True)
    with tempfile.TemporaryFile() as file:
        file.truncate(10**9)
        peak = timer.server.memory_info().rss
        sent = partial(
            timer.http.post, "/v1/recordings", files={"file": ("empty.bin", file)}, data={"id": "big"}
        )
        took = timer.of(sent)
        print(f"{'an upload of 1 GB':46}", took, f"{(timer.server.memory_info().rss - peak) / 1e6:+.0f} MB")
    print(f"{'its deletion':46}", timer.of(partial(timer.http.delete, "/v1/recordings/big")))


def browser(url: str) -> None:
    """The CPU time of Chromium's main thread."""
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def spent(title: str, act: Callable[[], object]) -> None:
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable", {"timeDomain": "threadTicks"})
            act()
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            metrics = {it["name"]: it["value"] for it in session.send("Performance.getMetrics")["metrics"]}
            print(f"{'Chromium: ' + title:46} {1000 * metrics['TaskDuration']:,.0f} ms", flush=True)
            session.detach()

        page.goto(f"{url}/jobs")
        for address in ("/", "/themes", "/recordings/clip", "/recordings/long"):
            spent(address, partial(page.goto, url + address))
        spent("a jump to the middle", partial(page.evaluate, "location.hash = 't=5400'"))
        spent("opening a correction", partial(page.keyboard.press, "e"))
        page.keyboard.press("Escape")
        spent("finding a phrase", partial(page.fill, "#search", "of the"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--recordings", type=int, default=10_000)
    parser.add_argument("--parts", nargs="+", default=["recordings", "library", "browser"])
    arguments = parser.parse_args()
    make_library(arguments.folder, arguments.recordings)
    own = {"EARMARK_HOME": str(arguments.folder), "EARMARK_RUNNER": "local", "EARMARK_TOKEN": ""}
    command = [Path(sys.executable).with_name("earmark"), "serve", "--port", "0"]
    with (arguments.folder / "log").open("w") as log:
        server = psutil.Popen(command, env=os.environ | own, stdout=subprocess.PIPE, stderr=log, text=True)
    try:
        url = server.stdout.readline().split()[-1]
        timer = Timer(httpx.Client(base_url=url, timeout=None), server)
        for name in LENGTHS_MS:
            timer.wait(name)
        while timer.http.get("/v1/recordings?limit=1").json()["notes"]:
            time.sleep(5)
        timer.http.get("/v1/search?q=ready")
        for part in arguments.parts:
            browser(url) if part == "browser" else {"recordings": recordings, "library": library}[part](timer)
    finally:
        server.terminate()
        server.wait()


if __name__ == "__main__":
    main()
