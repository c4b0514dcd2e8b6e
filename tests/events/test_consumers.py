"""The docs' consumers, the OpenSearch export and search, through a recording's life on both runners."""

import json
import re
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager

import pytest

from builders import ROOT
from earmark.search import open_search
from earmark.search.records import Query
from rigs import Rig, cluster_rig, until

EXAMPLES = ROOT / "docs/examples"


@pytest.fixture(params=["local", "cluster"])
def rig(request, tmp_path, monkeypatch):
    home = {"EARMARK_HOME": str(tmp_path / "home")}
    monkeypatch.setenv(*next(iter(home.items())))
    if request.param == "local":
        yield Rig(home | {"EARMARK_RUNNER": "local"})
        return
    # As on other machines, the workers do not share the gateway's folder.
    with cluster_rig(tmp_path / "cluster", EARMARK_HOME=str(tmp_path / "workers")) as rig:
        rig.cluster.up({"embedder": ["embed"]})
        yield Rig(rig.variables | home, rig.cluster)


@contextmanager
def consumer(rig):
    """Gives the function that waits for the example's next line."""
    with ExitStack() as stack:

        def start(*line, **options):
            process = subprocess.Popen(
                line, env=rig.earmark.environment, stdout=subprocess.PIPE, text=True, **options
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process.stdout

        if rig.cluster:
            lines = start(sys.executable, EXAMPLES / "nats_consumer.py")
        else:
            lines = start(
                sys.executable, EXAMPLES / "mirror.py", stdin=start(*rig.earmark.line("events", "-f"))
            )
        told = []
        threading.Thread(target=lambda: [told.append(line.strip()) for line in lines], daemon=True).start()
        yield lambda: until(lambda: told).pop(0)


class BulkTarget:
    """What the bulk API does with externally versioned actions."""

    def __init__(self, rig):
        self.rig, self.position, self.documents, self.versions = rig, 0, {}, {}

    def load(self):
        done = self.rig.earmark("export", "opensearch", "--after", self.position)
        self.position = re.search(r"--after (\d+)", done.stderr)[1]
        assert done.stdout.endswith("\n")
        lines = map(json.loads, done.stdout.splitlines())
        for line in lines:
            ((verb, about),) = line.items()
            assert about["version"] >= self.versions.get(about["_id"], 0)
            self.versions[about["_id"]] = about["version"]
            self.documents[about["_id"]] = next(lines) if verb == "index" else None
        return [it.get("text", it["kind"]) for it in self.documents.values() if it]


def test_a_recording_is_indexed_replaced_and_deleted(rig, tmp_path):
    def index(text):
        (tmp_path / "talk.txt").write_text(text)
        given = ["--out", tmp_path / "out", "--id", "talk", "--only", "embed", "--language", "en"]
        assert rig.earmark(*rig.indexing, tmp_path / "talk.txt", *given).returncode == 0

    def replay(*options):
        return [json.loads(line) for line in rig.earmark("events", *options).stdout.splitlines()]

    def held(word):
        """Read by another process, since closing a file would drop this one's locks on it."""
        folders = [*(tmp_path / "home").glob("**/search")]
        return subprocess.run(["grep", "-rq", word, *folders], stdin=subprocess.DEVNULL).returncode == 0

    target = BulkTarget(rig)
    with consumer(rig) as told, rig.desk() as desk, open_search(desk, following=True) as search:
        index("The ferry sails at noon. Bring marzipan for the crew. It will rain.")
        assert told() == "talk, revision 1: 3 sentences"
        assert len(target.load()) == 4
        assert search.find(Query(text="¿Cuándo sale el barco?")).hits[0].text == "The ferry sails at noon."
        assert held("marzipan")

        index("The ferry is cancelled.")
        assert told() == "talk, revision 2: 1 sentences"
        assert target.load() == ["The ferry is cancelled.", "recording"]
        until(lambda: not held("marzipan"))
        assert [hit.text for hit in search.find(Query(text="ferries")).hits] == ["The ferry is cancelled."]
        segment, marker = replay()
        assert replay("--after", segment["sequence"]) == replay("--kind", "recording") == [marker]

        desk.delete("talk")
        assert told() == "talk, revision 3: deleted"
        assert target.load() == []
        until(lambda: not held("ferry"))
        assert [event["type"] for event in replay()] == ["earmark.recording.deleted"]
    with consumer(rig) as told:
        assert told() == "talk, revision 3: deleted"
