"""Either runner with the `unruly` stage, for tests of what becomes of jobs."""

import json
import subprocess
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from builders import ROOT
from commands import Command
from earmark.runners.cluster.connection import cluster_desk
from earmark.runners.local.library import Library
from loopback import Loopback

PLUGIN = {"PYTHONPATH": str(ROOT / "tests/pipeline/plugin")}
HOSTED = ["ingest", "transcript", "unruly", "publish"]


def until(condition):
    """The first true answer."""
    deadline = time.monotonic() + 120
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.03)
    return answer


@dataclass
class Rig:
    variables: dict[str, str]
    cluster: Loopback | None = None

    @property
    def earmark(self):
        return Command([], self.variables)

    @property
    def indexing(self):
        return ["submit", "--wait"] if self.cluster else ["index"]

    @contextmanager
    def desk(self):
        if self.cluster:
            with cluster_desk(self.cluster.settings) as desk:
                yield desk
        else:
            with Library(Path(self.variables["EARMARK_HOME"])) as library:
                yield library.desk

    @contextmanager
    def started(self, *arguments):
        line, environment = self.earmark.line(*arguments), self.earmark.environment
        with subprocess.Popen(line, env=environment, stderr=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()

    def submit(self, *arguments, **variables):
        """The id of the job."""
        done = self.earmark("submit", *arguments, **variables)
        assert done.returncode == 0, done.stderr
        return done.stdout.split()[0]

    def ended(self, job_id):
        with self.desk() as desk:
            until(lambda: desk.state(job_id).ended_at)
            return desk.state(job_id)

    def stored(self, key):
        """The names of a recording's blobs."""
        if not self.cluster:
            return list(Path(self.variables["EARMARK_HOME"]).glob(f"recordings/{key}/*/*"))
        return list(self.cluster.settings.store().listing(f"s3://earmark/{key}/"))

    def events(self, key):
        with self.desk() as desk:
            return [json.loads(event) for _, event in desk.events.read(0, 10**6) if key.encode() in event]


@contextmanager
def cluster_rig(folder, **variables):
    variables = PLUGIN | {"EARMARK_ACK_WAIT_S": "2", "EARMARK_ATTEMPTS": "2"} | variables
    cluster = Loopback(folder, variables)
    try:
        cluster.up({"worker": HOSTED})
        yield Rig(variables | cluster.variables, cluster)
    finally:
        cluster.down()


class Talk:
    """A transcript file that no other test has, and the orders for its `unruly` stage."""

    def __init__(self, folder, order="finish"):
        self.words = f"The password is marzipan{uuid.uuid4().hex[:8]}."
        self.path, self.orders = folder / f"{uuid.uuid4().hex[:8]}.txt", folder / "orders"
        self.path.write_text(self.words)
        self.orders.write_text(order)
        self.out = folder / "out"
        self.arguments = [self.path, "--out", self.out, "--only", "unruly", "--set", f"orders={self.orders}"]

    @property
    def index(self):
        return json.loads((self.out / self.path.name / "index.json").read_text("utf-8"))

    @property
    def starts(self):
        """The process and the words of each start of the stage, on any file in this folder."""
        noted = self.orders.with_suffix(".starts")
        return [line.split(" ", 1) for line in noted.read_text().splitlines()] if noted.exists() else []
