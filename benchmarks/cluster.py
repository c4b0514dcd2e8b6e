"""What the cluster costs and how it scales, on loopback servers. Run it on an idle machine.

python benchmarks/cluster.py scaling RECORDING     one single-core recogniser against two
python benchmarks/cluster.py throughput FOLDER     against the local runner, with the servers' cost per job
python benchmarks/cluster.py overhead              the time that queueing and storage add to a job
python benchmarks/cluster.py backlog [JOBS]        submitting, status and the sweep behind a long queue
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import psutil
import soundfile

sys.path.append(str(Path(__file__).parent.parent / "deploy"))
import earmark
from earmark.files import describe
from earmark.inputs import Input, find_inputs
from earmark.orders import make_order
from earmark.runners import Watcher
from earmark.runners.cluster import client, streams
from earmark.runners.cluster.connection import ClusterDesk, cluster_desk
from loopback import Loopback, usual_workers

NEWS = Path(__file__).parent.parent / "samples/town-news.ogg"
ROUNDS = 2


@contextmanager
def running(work: Path, workers: dict[str, list[str]]) -> Iterator[tuple[Loopback, ClusterDesk]]:
    cluster = Loopback(work / "cluster")
    try:
        cluster.up(workers)
        with cluster_desk(cluster.settings) as desk:
            yield cluster, desk
    finally:
        cluster.down()


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def on_cluster(
    desk: ClusterDesk, path: Path, work: Path, only: Sequence[str] = (), lane: str = "batch"
) -> None:
    """A new id makes a new recording, so that nothing is reused."""
    order = make_order(only, id=f"{uuid.uuid4()}/{{path}}", lane=lane)
    outcomes = client.submit(desk, find_inputs([path], work / "out"), order, wait=True, watcher=Watcher())
    assert not [outcome.error for outcome in outcomes if outcome.error]


def locally(path: Path, work: Path) -> None:
    outcomes = earmark.index(path, out=work / "local", id=f"{uuid.uuid4()}/{{path}}")
    assert not [outcome.error for outcome in outcomes if outcome.error]


def recognising_s(cluster: Loopback, names: Sequence[str]) -> float:
    """The time that these replicas have spent in tasks, by their logs."""
    logs = ((cluster.folder / f"{name}.log").read_text().splitlines() for name in names)
    return sum(json.loads(line).get("seconds", 0) for lines in logs for line in lines)


def scaling(work: Path, recording: str, rounds: str = "2") -> None:
    """One replica and two take turns, since a shared machine's speed drifts."""
    workers = {"rest": ["ingest", "sounds", "windows", "transcript", "publish"]}
    cores = {f"asr{core}": core for core in sorted(os.sched_getaffinity(0))[:2]}
    seconds: dict[int, float] = {1: 0, 2: 0}
    with running(work, workers) as (cluster, desk):
        for count in [1, 2] * int(rounds):
            names = list(cores)[:count]
            cluster.stop([name for name in cores if name in cluster.running and name not in names])
            for name in names:
                cluster.up({name: ["asr"]})
                for thread in cluster.running[name].threads():
                    os.sched_setaffinity(thread.id, [cores[name]])
            on_cluster(desk, NEWS, work, ["asr"])
            before = recognising_s(cluster, names)
            took = timed(lambda: on_cluster(desk, Path(recording), work, ["asr"]))
            busy = (recognising_s(cluster, names) - before) / count
            seconds[count] += took
            print(f"{count} replica(s): {took:.1f} s in all, each recognising for {busy:.1f} s", flush=True)
    print(f"Two replicas reach {seconds[1] / seconds[2]:.2f}x of one.")


def costs(cluster: Loopback, desk: ClusterDesk) -> dict[str, float]:
    link, objects = desk.link, [blob.size for _, blob in desk.store.listing("s3://earmark/")]
    found = {f"{name} CPU s": sum(cluster.running[name].cpu_times()[:2]) for name in ("nats", "minio")}
    for name in (streams.LEDGER, streams.EVENTS):
        state = link.call(lambda: link.jetstream.stream_info(name)).state  # noqa: B023
        found |= {
            f"{name} writes": state.last_seq,
            f"{name} kept": state.messages,
            f"{name} kB": state.bytes / 1e3,
        }
    return found | {"objects": len(objects), "store MB": sum(objects) / 1e6}


def throughput(work: Path, folder: str) -> None:
    """After a round to warm up, the runners take turns."""
    with running(work, usual_workers()) as (cluster, desk):
        sides = partial(locally, Path(folder), work), partial(on_cluster, desk, Path(folder), work)
        rounds = []
        for _ in range(1 + ROUNDS):
            before = costs(cluster, desk)
            rounds.append([timed(side) for side in sides])
            print("local {:.1f} s, cluster {:.1f} s".format(*rounds[-1]), flush=True)
        after = costs(cluster, desk)
    local, spread = np.mean(rounds[1:], axis=0)
    indexes = [earmark.results.read_index(path) for path in (work / "local").glob("*")]
    hours = sum(index.recording.duration_ms for index in indexes) / 3_600_000
    uploads = sum(path.stat().st_size for path in Path(folder).iterdir()) / 1e6
    print(f"{len(indexes)} recordings, {hours * 60:.1f} minutes, {uploads:.1f} MB")
    print(
        f"local {local:.1f} s, cluster {spread:.1f} s: {local / spread:.0%} of the local runner's throughput"
    )
    for name in after:
        used = after[name] - before[name]
        print(f"{name:24}{used / len(indexes):10.3f} a job{used / hours:12.1f} an hour of audio")


def overhead(work: Path) -> None:
    """A second of silence passes through every stage, so nearly all of its time is the runner's."""
    soundfile.write(clip := work / "silence.wav", np.zeros(16_000), 16_000)
    local = [timed(lambda: locally(clip, work)) for _ in range(11)][1:]
    with running(work, usual_workers()) as (_, desk):
        spread = [timed(lambda: on_cluster(desk, clip, work)) for _ in range(26)][6:]
    print(f"local: median {statistics.median(local):.3f} s")
    print(f"cluster: median {statistics.median(spread):.3f} s, longest {max(spread):.3f} s")


def backlog(work: Path, jobs: str = "100000") -> None:
    """The jobs all name one short transcript in a bucket, under ids of their own."""
    (note := work / "note.txt").write_text("A short note.")
    workers = {"worker": ["ingest", "transcript", "publish"]}
    with running(work, workers) as (cluster, desk):
        cluster.stop(["worker"])
        desk.store.put(f"theirs/{describe(note).name}", note)
        (stored,) = desk.store.listing("s3://earmark/theirs/")
        inputs = [Input(Path(f"{n}.txt"), work / "out", stored=stored) for n in range(int(jobs))]
        order, nats = make_order(["transcript"], id="{name}"), cluster.running["nats"]

        def submit(batch: list[Input]) -> float:
            start, own = time.perf_counter(), time.process_time()
            client.submit(desk, batch, order, wait=False, watcher=Watcher())
            print(f"  {(time.process_time() - own) / len(batch) * 1000:.2f} ms of the client's CPU a job")
            return len(batch) / (time.perf_counter() - start)

        print(f"submitting the first 1,000: {submit(inputs[:1000]):.0f} jobs/s", flush=True)
        submit(inputs[1000:-1000] or inputs[:1])
        print(f"submitting the last 1,000: {submit(inputs[-1000:]):.0f} jobs/s")
        print(
            f"NATS: {nats.memory_info().rss / 1e6:.0f} MB, {sum(nats.cpu_times()[:2]):.0f} CPU s", flush=True
        )
        command = [str(Path(sys.executable).with_name("earmark")), "status"]
        seconds = timed(lambda: subprocess.run(command, env=os.environ | cluster.variables, check=True))
        print(f"earmark status: {seconds:.2f} s, of which the overview {timed(desk.overview) * 1000:.0f} ms")
        print(f"a page of 50 jobs: {timed(lambda: desk.open_jobs(len(inputs) // 2, 50)) * 1000:.0f} ms")
        cluster.up(workers)
        on_cluster(desk, note, work, ["transcript"], "urgent")
        print(f"an urgent job: {timed(lambda: on_cluster(desk, note, work, ['transcript'], 'urgent')):.2f} s")
        print(f"deleting a recording: {timed(lambda: desk.delete(inputs[-1].path.name)):.2f} s")
        before = desk.queue.length("batch")
        time.sleep(10)
        print(f"draining: {(before - desk.queue.length('batch')) / 10:.1f} jobs/s", flush=True)
        cluster.stop(["worker"], signal.SIGKILL)
        stranded = [job_id for _, job_id in desk.queue.page(0, cluster.settings.active_jobs, "batch")]
        cluster.up(workers)
        start = time.perf_counter()
        while not all(desk.state(job_id).ended_at for job_id in stranded):
            time.sleep(0.2)
        waited = f"{time.perf_counter() - start:.0f} s, at an ack_wait of {cluster.settings.ack_wait_s:.0f} s"
        print(f"the jobs of a killed worker ended after {waited}")


if __name__ == "__main__":
    verbs = {verb.__name__: verb for verb in (scaling, throughput, overhead, backlog)}
    if len(sys.argv) < 2 or sys.argv[1] not in verbs:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        os.environ |= {"EARMARK_HOME": f"{temporary}/home", "OPENBLAS_NUM_THREADS": "1"}
        print(f"{psutil.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
        verbs[sys.argv[1]](Path(temporary), *sys.argv[2:])
