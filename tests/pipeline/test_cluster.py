import io
import os
import signal
import socket
import subprocess
import sys

import psutil
import pytest
from minio import Minio

from builders import NEWS_TEXT, ROOT
from earmark.runners.cluster.streams import EVENTS, Stream
from rigs import HOSTED, Talk, cluster_rig, until

own_cluster = pytest.mark.skipif("EARMARK_NATS_URL" in os.environ, reason="it needs a cluster of its own")


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def test_an_unreachable_broker_is_named_without_its_password(cluster, closed_port):
    done = cluster(NEWS_TEXT, EARMARK_NATS_URL=f"nats://user:hush@127.0.0.1:{closed_port}")
    assert done.returncode == 1
    assert f"NATS broker at 127.0.0.1:{closed_port}" in done.stderr
    assert "make up" in done.stderr
    assert "hush" not in done.stderr


def test_an_unreachable_store_is_named(cluster, closed_port):
    done = cluster(NEWS_TEXT, EARMARK_S3_URL=f"http://127.0.0.1:{closed_port}")
    assert done.returncode == 1
    assert f"object store at http://127.0.0.1:{closed_port}" in done.stderr


def test_a_stage_that_crashes_fails_alone_after_its_attempts(shared_rig, tmp_path):
    (tmp_path / "other").mkdir()
    bad, good = Talk(tmp_path, "crash"), Talk(tmp_path / "other")
    states = [shared_rig.ended(job) for job in [shared_rig.submit(*it.arguments) for it in (bad, good)]]
    assert [state.status for state in states] == ["failed", "done"]
    assert "unruly crashed or ran out of memory" in states[0].cause
    assert len(bad.starts) == 2


def test_cancelling_ends_the_task_in_flight(shared_rig, tmp_path):
    talk = Talk(tmp_path, "wait")
    job = shared_rig.submit(*talk.arguments)
    ((process, _),) = until(lambda: talk.starts)
    assert shared_rig.earmark("cancel", "--all").stdout == f"{job}: cancelled\n"
    until(lambda: not psutil.pid_exists(int(process)))
    assert "Backlog     0 batch, 0 urgent" in shared_rig.earmark("status").stdout


def test_an_urgent_job_passes_the_backlog(shared_rig, tmp_path):
    backlog, call = [Talk(tmp_path, "wait") for _ in range(24)], Talk(tmp_path, "wait")
    shared_rig.submit(*(talk.path for talk in backlog[1:]), *backlog[0].arguments)
    until(lambda: call.starts)
    job = shared_rig.submit(*call.arguments, "--urgent")
    with shared_rig.desk() as desk:
        until(lambda: "transcript.0" in desk.state(job).done)
        until(lambda: not desk.queue.waiting_tasks("unruly", "urgent"))
        before, views = desk.overview(), desk.open_jobs(0, 100)
        call.orders.write_text("finish")
        until(lambda: not desk.overview().backlog["batch"])
    assert before.backlog == {"urgent": 1, "batch": 24}
    assert sum(view.status == "queued" for _, view in views) == 24 - 16
    assert [words for _, words in call.starts].index(call.words) == 1


def test_removing_a_queued_job_strands_no_other_and_hides_no_event(shared_rig, tmp_path):
    talks = [Talk(tmp_path, "wait") for _ in range(22)]
    shared_rig.submit(*(talk.path for talk in talks[1:]), *talks[0].arguments)
    with shared_rig.desk() as desk:
        jobs = [job for _, job in desk.queue.page(0, 100)]
        desk.delete(jobs.pop(18)[:32])
        desk.cancel(jobs.pop(18))
        talks[0].orders.write_text("finish")
        until(lambda: not desk.queue.page(0, 1))
        assert [desk.state(job).status for job in jobs] == ["done"] * 20

        link, stream = desk.link, Stream(desk.link, EVENTS)
        link.call(lambda: link.jetstream.add_consumer(EVENTS, durable_name="behind"))
        desk.delete(jobs[5][:32])
        until(lambda: stream.consumer("behind").num_pending == len(desk.events.read(0, 10**6)))


def test_a_bucket_is_read_in_place_and_watched(shared_rig, tmp_path):
    settings, out = shared_rig.cluster.settings, tmp_path / "out"
    theirs = Minio(settings.s3_url[7:], "earmark", settings.s3_secret_key.get_secret_value(), secure=False)
    theirs.make_bucket("archive")

    def put(key, text):
        theirs.put_object("archive", key, io.BytesIO(text.encode()), len(text))

    put("radio/1950/añejo 100%.txt", "An old broadcast.")
    put("radio/cover.jpg", "A picture.")
    put("television/other.txt", "Not asked for.")
    options = ["--wait", "--out", out, "--only", "transcript", "--id", "{path}", "--watch", "--settle", "0.2"]
    with shared_rig.started("submit", "s3://archive/radio/", *options):
        until((out / "1950/añejo 100%.txt/index.json").exists)
        put("radio/new.txt", "A new broadcast.")
        until((out / "new.txt/index.json").exists)

    assert sorted(path.name for path in out.iterdir()) == ["1950", "new.txt"]
    with shared_rig.desk() as desk:
        published = desk.published("1950/añejo 100%.txt")
        assert published.index.segments[0].text == "An old broadcast."
        assert not published.files.has(published.state.job.source.content)
    assert "NoSuchBucket" in shared_rig.earmark("submit", "s3://absent/").stderr


@own_cluster
def test_hangs_lost_workers_sigterm_and_retention(tmp_path):
    def talk(order):
        (folder := tmp_path / str(len(list(tmp_path.iterdir())))).mkdir()
        made = Talk(folder, order)
        return made, rig.submit(*made.arguments)

    def restart(**variables):
        rig.cluster.stop(["worker"], signal.SIGKILL)
        rig.cluster.environment |= variables
        rig.cluster.up({"worker": HOSTED})

    with cluster_rig(tmp_path / "cluster", EARMARK_ATTEMPTS="1", EARMARK_ACK_WAIT_S="1") as rig:
        finishing, job = talk("wait")
        until(lambda: finishing.starts)
        worker = rig.cluster.running["worker"]
        worker.terminate()
        finishing.orders.write_text("finish")
        assert worker.wait() == 0
        with rig.desk() as desk:
            assert "unruly.0" in desk.state(job).done

        restart(EARMARK_GRACE_S="0")
        slow, job = talk("wait")
        until(lambda: slow.starts)
        rig.cluster.running["worker"].terminate()
        assert rig.cluster.running["worker"].wait() == 0
        slow.orders.write_text("finish")
        restart()
        assert (rig.ended(job).status, rig.ended(job).failures) == ("done", {})

        poison, job = talk("kill the worker")
        for _ in range(4):
            assert rig.cluster.running["worker"].wait() == -signal.SIGKILL
            restart()
        assert "kept losing its worker" in rig.ended(job).cause
        assert (len(poison.starts), rig.ended(job).published) == (4, True)

        restart(EARMARK_TASK_TIMEOUT_S="5")
        _, job = talk("wait")
        assert "unruly did not finish within 5 s" in rig.ended(job).cause

        restart(EARMARK_RETENTION_DAYS="0.00001")
        until(lambda: not rig.stored(job[:32]))


@own_cluster
def test_jobs_outlive_chaos():
    done = subprocess.run(
        [sys.executable, ROOT / "deploy/chaos.py", "--short"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "60 of 60 jobs" in done.stdout
