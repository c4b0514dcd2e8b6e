"""Run jobs on real servers while workers and servers are killed, and compare them with an undisturbed run.

The cluster is three NATS nodes, MinIO and two replicas of each worker, all on loopback. It exits 1 unless
every job ends with the index and the events that the local runner gives, at one revision.
"""

import argparse
import json
import os
import random
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import soundfile

import earmark
from earmark.desk.verbs import Desk
from earmark.errors import OutageError
from earmark.inputs import find_inputs
from earmark.orders import make_order
from earmark.runners import Watcher
from earmark.runners.cluster import client
from earmark.runners.cluster.connection import ClusterDesk, cluster_desk
from earmark.runners.cluster.streams import JOBS, LEDGER, TASKS
from earmark.runners.local.library import Library
from loopback import Loopback

SAMPLES = Path(__file__).parent.parent / "samples"
SETTINGS = {"asr_model": "openai/whisper-tiny", "speaker_method": "builtin", "language": "en"}
ACK_WAIT_S = 4
STUCK_S = 240
AUDIO_SHARE = 5  # One job in so many is a recording. The rest are transcripts, which cost less.
GROUPS = {
    "hearing": ["ingest", "sounds", "speakers", "asr"],
    "reading": ["topics", "keywords", "summary", "publish"],
}
WORKERS = {f"{name}{replica}": hosted for name, hosted in GROUPS.items() for replica in (1, 2)}


def make_inputs(folder: Path, count: int, chance: random.Random) -> None:
    lines = (SAMPLES / "town-news.txt").read_text("utf-8").splitlines()
    samples, rate = soundfile.read(SAMPLES / "town-news.ogg")
    folder.mkdir()
    for number in range(count):
        if number % AUDIO_SHARE:
            text = [*chance.sample(lines, 4), f"Host: That was bulletin {number}."]
            (folder / f"{number:04}.txt").write_text("\n".join(text), "utf-8")
        else:
            start = chance.randrange(len(samples) - 12 * rate)
            soundfile.write(folder / f"{number:04}.flac", samples[start : start + 12 * rate], rate)


class Faults:
    def __init__(self, cluster: Loopback, desk: ClusterDesk) -> None:
        self._cluster, self._desk = cluster, desk

    def kill_workers(self, replica: int) -> None:
        self._cluster.stop([f"{name}{replica}" for name in GROUPS], signal.SIGKILL)

    def freeze_workers(self) -> None:
        workers = [self._cluster.running[f"{name}1"] for name in GROUPS]
        frozen = [process for worker in workers for process in (worker, *worker.children())]
        for act, seconds in ((psutil.Process.suspend, 3 * ACK_WAIT_S), (psutil.Process.resume, 0)):
            for process in frozen:
                with suppress(psutil.NoSuchProcess):
                    act(process)
            time.sleep(seconds)

    def restart_minio(self) -> None:
        self._cluster.stop(["minio"], signal.SIGKILL)
        time.sleep(ACK_WAIT_S)

    def restart_nats(self) -> None:
        self._cluster.stop([name for name in self._cluster.running if name.startswith("nats")])
        time.sleep(2 * ACK_WAIT_S)

    def kill_nats_leader(self, stream: str) -> None:
        link = self._desk.link
        leader = patiently(lambda: link.call(partial(link.jetstream.stream_info, stream)).cluster.leader)
        self._cluster.stop([leader], signal.SIGKILL)
        before = backlog(self._desk)
        patiently(lambda: backlog(self._desk) < before or not before)  # The two that are left have to work.

    def in_order(self, *, short: bool) -> list[tuple[str, Callable[[], None]]]:
        faults = [
            ("kill -9 a replica of every stage", partial(self.kill_workers, 1)),
            ("freeze a replica of every stage past its deadline", self.freeze_workers),
            ("kill -9 and restart MinIO", self.restart_minio),
            ("restart all NATS nodes after twice ack_wait", self.restart_nats),
            ("kill -9 the ledger's NATS leader", partial(self.kill_nats_leader, LEDGER)),
        ]
        more = [
            ("kill -9 the other replica of every stage", partial(self.kill_workers, 2)),
            ("kill -9 the task queue's NATS leader", partial(self.kill_nats_leader, TASKS)),
            ("kill -9 the job queue's NATS leader", partial(self.kill_nats_leader, JOBS)),
        ]
        return faults if short else faults + more


def patiently(ask: Callable[[], object]) -> object:
    """The first true answer."""
    deadline = time.monotonic() + STUCK_S
    while time.monotonic() < deadline:
        with suppress(OutageError):
            if answer := ask():
                return answer
        time.sleep(0.1)
    sys.exit(f"FAILED: the cluster made no progress for {STUCK_S} s")


def backlog(desk: ClusterDesk) -> int:
    return patiently(lambda: [desk.queue.length("batch")])[0]


def drain(desk: ClusterDesk, down_to: float) -> int:
    while (left := backlog(desk)) > down_to:
        patiently(lambda: backlog(desk) < left)
    return left


def events_of(desk: Desk) -> set[str]:
    """Without the time at which each was sent."""
    found, after = set(), 0
    while page := desk.events.read(after, 1000):
        found |= {json.dumps(json.loads(event) | {"time": None}) for _, event in page}
        after = page[-1][0]
    return found


def disturbed(work: Path, count: int, *, short: bool) -> tuple[dict[str, bytes | str], set[str]]:
    """Each input's index or error, and the events."""
    variables = {"EARMARK_ACK_WAIT_S": str(ACK_WAIT_S), "EARMARK_ACTIVE_JOBS": "2" if short else "8"}
    cluster = Loopback(work / "cluster", variables)
    inputs, order = find_inputs([work / "in"], work / "disturbed"), make_order(settings=SETTINGS)
    submit = partial(client.submit, inputs=inputs, order=order, wait=False, watcher=Watcher())
    try:
        cluster.up({}, nats_nodes=3)
        with cluster_desk(cluster.settings) as desk:
            jobs = {outcome.source.name: outcome.job for outcome in submit(desk)}
            cluster.up(WORKERS)
            faults = Faults(cluster, desk).in_order(short=short)
            for number, (name, fault) in enumerate(faults):
                # Work goes on during a fault, so the last third is left for that.
                left = drain(desk, count - 1 - count * number / len(faults) * (0.3 if short else 0.7))
                if not left:
                    sys.exit(f"FAILED: no job was left to {name}; run more jobs")
                print(f"{left:4} jobs left: {name}", flush=True)
                fault()
                cluster.up(WORKERS)
            drain(desk, 0)

            def result(job_id: str) -> bytes | str:
                state = desk.state(job_id)
                if state.status != "done":
                    return f"{state.status}: {state.cause}"
                with desk.published(state.job.recording.key).open("index.json") as file:
                    return file.read()

            results = {name: patiently(partial(result, job_id)) for name, job_id in jobs.items()}
            return results, patiently(partial(events_of, desk))
    finally:
        cluster.down()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--short", action="store_true", help="each kind of fault once, on fewer jobs")
    parser.add_argument("--keep", type=Path, help="a new folder in which the logs and results stay")
    options = parser.parse_args()
    count = options.jobs or (60 if options.short else 240)
    with tempfile.TemporaryDirectory() as temporary, ThreadPoolExecutor(1) as beside:
        work = options.keep or Path(temporary)
        work.mkdir(exist_ok=True)
        os.environ["EARMARK_HOME"] = str(work / "home")
        make_inputs(work / "in", count, random.Random(0))
        calm = beside.submit(earmark.index, work / "in", out=work / "calm", settings=SETTINGS)
        results, events = disturbed(work, count, short=options.short)
        wanted = {it.source.name: (it.folder / "index.json").read_bytes() for it in calm.result()}
        with Library() as library:
            wanted_events = events_of(library.desk)
    wrong = [name for name in wanted if results[name] != wanted[name]]
    for name in wrong:
        print(f"{name}: {results[name] if isinstance(results[name], str) else 'another index'}")
    missing, extra = len(wanted_events - events), len(events - wanted_events)
    print(f"{count - len(wrong)} of {count} jobs have the undisturbed run's index.")
    print(f"{len(wanted_events)} events were due: {missing} are missing, and {extra} others came.")
    sys.exit(1 if wrong or missing or extra else 0)


if __name__ == "__main__":
    main()
