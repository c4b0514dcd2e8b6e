"""What the server refuses, and what it survives."""

import http.client
import json
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest
from filelock import FileLock

from commands import Command
from earmark.config import fields
from earmark.graph import select
from earmark_gateway.jobs import CALLERS_SETTINGS, Submission

NOTE = "Host: The tide is out.\n"
BOUNDED = {"Content-Type": "multipart/form-data; boundary=edge"}
OPENING = b'--edge\r\nContent-Disposition: form-data; name="file"; filename="long.wav"\r\n\r\n'


@pytest.fixture(scope="module")
def small(serve, tmp_path_factory):
    """With no token, and low limits."""
    limits = {"EARMARK_MAX_UPLOAD_GB": "0.002", "EARMARK_MAX_QUEUE": "1", "EARMARK_TOKEN": ""}
    folder = tmp_path_factory.mktemp("small")
    (folder / "home").mkdir()
    with FileLock(folder / "home/queue.lock"), serve(folder, **limits) as server:  # No job is taken up.
        yield server


def announced(server, size, path="/v1/recordings"):
    """The answer to an upload of which nothing has been sent yet."""
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    connection.request("POST", path, headers=BOUNDED | {"Content-Length": str(size)})
    with connection.getresponse() as response:
        return response.status, json.load(response)["error"]["message"], response.headers


def leftovers(server):
    return [path.name for path in server.folder.glob("home/uploads/*/*") if path.name != "lock"]


@pytest.mark.parametrize(("token", "message"), [("", "EARMARK_TOKEN"), ("short", "at least 16")])
def test_another_address_needs_a_real_token(token, message):
    done = Command(["serve"], {"EARMARK_TOKEN": token})("--host", "0.0.0.0", "--port", "0")
    assert done.returncode == 2 and message in done.stderr


def test_only_the_probes_answer_without_the_token(embedded):
    with httpx.Client(base_url=embedded.url) as stranger:
        assert [stranger.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
        for path, operations in embedded.http.get("/openapi.json").json()["paths"].items():
            assert all(stranger.request(it, path).status_code == 401 for it in operations if "/v1/" in path)
        assert (
            stranger.get("/v1/status", headers={"Cookie": "earmark_session=session.a.b"}).status_code == 401
        )
        assert stranger.get("/themes").headers["location"] == "/login?next=%2Fthemes"
        logged_in = stranger.post("/login?next=//localhost/", data={"token": embedded.token})
        assert logged_in.headers["location"] == "/" and embedded.token not in logged_in.headers["set-cookie"]
        assert stranger.get("/v1/status").status_code == 200


@pytest.mark.parametrize(
    ("method", "headers", "status"),
    [
        ("GET", {}, 200),
        ("GET", {"Host": "localhost:8000"}, 200),
        ("GET", {"Host": "rebound.example"}, 403),
        ("POST", {"Origin": "http://other.example"}, 403),
        ("POST", {"Origin": "null"}, 403),
        ("POST", {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "audio"}, 403),
        ("GET", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200),
    ],
)
def test_other_sites_can_only_link_here(small, method, headers, status):
    assert httpx.request(method, f"{small.url}/v1/recordings", headers=headers).status_code == status


def test_an_oversized_upload_and_a_full_lane_are_refused_before_the_body(small):
    assert announced(small, 3_000_000)[:2] == (
        413,
        "an upload is limited to 0.002 GB; EARMARK_MAX_UPLOAD_GB sets this",
    )
    unannounced = small.http.post(
        "/v1/recordings", content=iter([OPENING, b"x" * 3_000_000]), headers=BOUNDED
    )
    assert unannounced.status_code == 413
    assert small.upload("note.txt", NOTE).status_code == 202
    status, _, headers = announced(small, 1_000_000)
    assert (status, headers["Retry-After"]) == (429, "60")
    assert (
        small.http.post("/v1/recordings?lane=urgent", files={"file": ("b.txt", "Other.")}).status_code == 202
    )
    assert leftovers(small) == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"settings": '{"asr_model": "some/folder"}'}, "cannot hold asr_model"),
        ({"settings": '{"llm_url": "x", "redact": false}'}, "cannot hold llm_url, redact"),
        ({"settings": '{"speakers": 0}'}, "speakers"),
        ({"redcat": "true"}, "redcat"),
        ({"redact": ["true", "false"]}, "twice"),
        ({"metadata": '{"a": [1]}'}, "metadata"),
        ({"only": "nothing"}, "no stage is named"),
    ],
)
def test_a_wrong_field_is_named(embedded, fields, message):
    response = embedded.upload("note.txt", NOTE, **fields)
    assert response.status_code == 400 and message in response.json()["error"]["message"]


def test_a_caller_cannot_turn_off_the_operators_redaction(monkeypatch):
    monkeypatch.setenv("EARMARK_REDACT", "true")
    order = Submission(redact=False, only="transcript").order("batch", {})
    assert "redact" in select(order.only, order.settings, is_text=False)


def test_callers_settings_exist():
    assert fields().keys() >= CALLERS_SETTINGS


def test_redaction_cannot_be_lost_on_the_way(embedded):
    assert (
        embedded.http.post("/v1/recordings?redact=true", files={"file": ("a.txt", NOTE)}).status_code == 400
    )
    cut = OPENING + b'RIFF\r\n--edge\r\nContent-Disposition: form-data; name="redact"\r\n\r\ntr'
    assert "last boundary" in embedded.http.post("/v1/recordings", content=cut, headers=BOUNDED).text


def test_an_upload_takes_no_memory_and_a_broken_one_leaves_nothing(embedded):
    process, peaks = psutil.Process(embedded.process.pid), []

    def body():
        yield OPENING
        for _ in range(200):
            yield bytes(1_000_000)
            peaks.append(process.memory_info().rss)
        assert leftovers(embedded)
        raise InterruptedError

    with pytest.raises(InterruptedError):
        embedded.http.post("/v1/recordings", content=body(), headers=BOUNDED)
    assert peaks[-1] - peaks[0] < 100_000_000
    embedded.eventually(lambda: not leftovers(embedded))


def test_an_accepted_job_outlives_the_server(serve, tmp_path):
    (tmp_path / "home").mkdir()
    with FileLock(tmp_path / "home/queue.lock"), serve(tmp_path) as server:
        accepted = server.upload("note.txt", NOTE, only="transcript")
        server.process.kill()
    with serve(tmp_path) as server, server.http.stream("GET", "/v1/events"):
        assert server.ended(accepted)["status"] == "done"
        server.process.terminate()
        assert server.process.wait() == 0
    assert list(tmp_path.glob("home/uploads/*/")) == []
    done = Command(["export", "catalogue"], {"EARMARK_HOME": str(tmp_path / "home")})()
    assert [line.split(",")[1] for line in done.stdout.splitlines()] == ["name", "note.txt"]


def test_every_answer_agrees_with_the_openapi_document(embedded, tmp_path):
    embedded.add("note.txt", NOTE, id="known")
    (tmp_path / "schemathesis.toml").write_text(CONFIGURATION)
    run = [Path(sys.executable).with_name("schemathesis"), "run", f"{embedded.url}/openapi.json"]
    options = ["--header", f"Authorization: Bearer {embedded.token}", "--max-examples", "10", "--seed", "1"]
    done = subprocess.run([*run, *options], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


CONFIGURATION = """
[parameters]
"query.follow" = false
"query.wait" = 0
"path.recording" = "known"
"path.job" = "known"

# Or else the recording would be gone before the rest is tried on it.
[[operations]]
include-operation-id = "delete_recording"
parameters = { "path.recording" = "unknown" }

[phases.stateful]
enabled = false

# What a schema cannot say is refused too, such as an empty file or a span that runs backwards.
[checks.positive_data_acceptance]
enabled = false
"""
