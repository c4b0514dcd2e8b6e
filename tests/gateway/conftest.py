import json
import signal
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
import soundfile

from builders import NEWS, read_samples
from commands import Command, loopback

TOKEN = "a-token-for-the-tests"


@dataclass
class Server:
    url: str
    process: subprocess.Popen
    folder: Path
    """Its library, its log and any cluster's data."""
    http: httpx.Client
    token: str = TOKEN

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def upload(self, name, content, **fields):
        return self.http.post("/v1/recordings", files={"file": (name, content)}, data=fields)

    def ended(self, response):
        """The job that a request made, once it has ended."""
        assert response.status_code == 202, response.text
        for _ in range(5):
            if (job := self.http.get(f"/v1/jobs/{response.json()['id']}?wait=60").json())["ended_at"]:
                break
        return job

    def add(self, name, content, **fields):
        """The address of a recording that has been indexed."""
        job = self.ended(self.upload(name, content, **fields))
        assert job["status"] == "done", job
        return f"/v1/recordings/{job['key']}"

    def events(self, key):
        lines = self.http.get("/v1/events?follow=false").text.splitlines()
        return [json.loads(line[6:]) for line in lines if line.startswith("data: ") and key in line]

    def files_with(self, content):
        """MinIO empties its `.trash` in its own time."""
        files = (path for path in self.folder.rglob("*") if path.is_file() and ".trash" not in path.parts)
        return [path for path in files if content in path.read_bytes()]

    @staticmethod
    def eventually(check):
        deadline = time.monotonic() + 60
        while not check():
            assert time.monotonic() < deadline
            time.sleep(0.1)


def command_in(folder, **variables):
    places = {"EARMARK_HOME": str(folder / "home"), "EARMARK_CLUSTER": str(folder / "cluster")}
    return Command(["serve", "--port", "0"], places | {"EARMARK_TOKEN": TOKEN} | variables)


@contextmanager
def serving(folder, **variables):
    command = command_in(folder, **variables)
    with (
        (folder / "log").open("a") as log,
        subprocess.Popen(
            command.line(), env=command.environment, stdout=subprocess.PIPE, stderr=log, text=True
        ) as process,
    ):
        try:
            url = process.stdout.readline().rpartition(" ")[2].strip()
            assert url, (folder / "log").read_text()
            with httpx.Client(
                base_url=url, headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120
            ) as http:
                yield Server(url, process, folder, http)
        finally:
            process.send_signal(signal.SIGTERM)
    assert "Traceback" not in (folder / "log").read_text()


@pytest.fixture(scope="session")
def serve():
    return serving


@pytest.fixture(scope="session")
def embedded(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("embedded")) as server:
        yield server


@pytest.fixture(scope="session")
def clustered(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clustered")
    with loopback(command_in(folder)), serving(folder) as server:
        yield server


@pytest.fixture(scope="session", params=["embedded", "clustered"])
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """The host and the reporter, on the railway bridge."""
    path = tmp_path_factory.mktemp("clip") / "bridge.flac"
    soundfile.write(path, read_samples(NEWS)[: 23 * 16_000], 16_000)
    return path
