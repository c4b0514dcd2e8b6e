"""What a release has stored opens whole in every later one.

`library-1.zip` must never change. A release with a new format keeps another one, which
`KEEP_LIBRARY=PATH pytest -k keeping` writes.
"""

import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import soundfile

from builders import NEWS, NEWS_TEXT, read_samples
from commands import Command
from earmark.results import read_index
from earmark.versions import NewerFormatError

KEPT = sorted(Path(__file__).parent.glob("library-*.zip"))
RECORDINGS = "spoken", "written"


def contents(server):
    """All that a user can read of the library."""
    get = server.http.get
    found = {"events": server.events(""), "failed": get("/v1/jobs?status=failed").json()}
    for name in RECORDINGS:
        files = get(f"/v1/recordings/{name}").json()["files"]
        found[name] = {
            "index": get(f"/v1/recordings/{name}/index").json(),
            "edits": get(f"/v1/recordings/{name}/edits").json(),
            "files": {it["name"]: hashlib.sha256(get(it["url"]).content).hexdigest() for it in files},
        }
    return found


def is_within(old, new):
    """A later release may add fields."""
    if isinstance(old, dict):
        return all(name in new and is_within(value, new[name]) for name, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_within, old, new))
    return old == new


def correct(server, name, text):
    line = server.http.get(f"/v1/recordings/{name}/index").json()["segments"][0]
    change = {"start_ms": line["start_ms"], "end_ms": line["end_ms"], "text": text}
    job = server.ended(server.http.post(f"/v1/recordings/{name}/corrections", json=change))
    assert job["status"] == "done"


def test_keeping_a_library(serve, tmp_path):
    soundfile.write(clip := tmp_path / "clip.flac", read_samples(NEWS)[: 4 * 16_000], 16_000)
    (folder := tmp_path / "kept").mkdir()
    with serve(folder) as server:
        server.add("clip.flac", clip.read_bytes(), id="spoken", metadata='{"reel": 7}')
        address = server.add("news.txt", NEWS_TEXT.read_bytes(), id="written")
        correct(server, "written", "Welcome to the marzipan news.")
        server.ended(server.http.post(f"{address}/renamings", json={"speaker": "Host", "name": "Anchor"}))
        server.http.delete(server.add("gone.txt", b"This one is deleted.", id="gone"))
        assert server.ended(server.upload("broken.mp3", b"no sound", id="broken"))["status"] == "failed"
        before = contents(server)
    with serve(folder) as server:
        assert contents(server) == before
    if target := os.environ.get("KEEP_LIBRARY"):
        (folder / "log").unlink()
        (folder / "contents.json").write_text(json.dumps(before))
        shutil.make_archive(target.removesuffix(".zip"), "zip", folder)


@pytest.mark.parametrize("kept", KEPT, ids=lambda path: path.stem)
def test_a_kept_library_opens_whole_and_can_be_worked_on(kept, serve, tmp_path):
    shutil.unpack_archive(kept, tmp_path)
    with serve(tmp_path) as server:
        assert is_within(json.loads((tmp_path / "contents.json").read_text()), contents(server))
        server.eventually(lambda: "Anchor" in server.http.get("/v1/search?q=marzipan&mode=words").text)
        for name in RECORDINGS:
            correct(server, name, "Good evening.")
            assert "Good evening." in server.http.get(f"/v1/recordings/{name}/files/transcript.txt").text
            assert "evening." in server.http.get(f"/recordings/{name}").text
        assert "Anchor" in server.http.get("/v1/recordings/written/files/captions.vtt").text


@pytest.mark.parametrize(
    "change",
    [
        "PRAGMA user_version = 99",
        "UPDATE ledger SET value = CAST(json_set(CAST(value AS TEXT), '$.format_version', 99) AS BLOB)",
    ],
)
def test_a_newer_library_is_refused(change, tmp_path):
    shutil.unpack_archive(KEPT[-1], tmp_path)
    with closing(sqlite3.connect(tmp_path / "home/library.sqlite")) as database, database:
        database.execute(change)
    done = Command(["status"], {"EARMARK_HOME": str(tmp_path / "home")})("written")
    assert done.returncode == 1
    assert "format version 99, which a newer Earmark wrote" in done.stderr


def test_a_newer_index_is_refused(tmp_path):
    (tmp_path / "index.json").write_text('{"format_version": 99}')
    with pytest.raises(NewerFormatError, match="Upgrade Earmark"):
        read_index(tmp_path)
