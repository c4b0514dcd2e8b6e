"""Ids, failures, retries, watching and deletion, on both runners."""

import json
import resource
import subprocess

import pytest

from earmark.records.index import key_of
from rigs import Talk, until


def test_a_callers_id_and_metadata_come_back_and_a_repeat_is_one_job(rig, tmp_path):
    talk = Talk(tmp_path)
    own_id = f"Calls/2027 #7.*>{talk.path.stem}"
    arguments = [*rig.indexing, *talk.arguments, "--id", "Calls/2027 #7.*>{stem}", "--meta", "queue=Zürich=1"]

    assert [rig.earmark(*arguments).returncode for _ in range(2)] == [0, 0]

    recording = talk.index["recording"]
    assert (recording["id"], recording["revision"]) == (own_id, 1)
    assert recording["metadata"] == {"queue": "Zürich=1"}
    assert len(talk.starts) == 1
    assert {"Zürich=1" in json.dumps(it, ensure_ascii=False) for it in rig.events(key_of(own_id))} == {True}
    assert json.loads(rig.earmark("status", own_id, "--json").stdout)["status"] == "done"


def test_two_inputs_cannot_share_an_id(rig, tmp_path):
    done = rig.earmark(*rig.indexing, Talk(tmp_path).path, *Talk(tmp_path).arguments, "--id", "one")
    assert done.returncode == 2
    assert "both have the id one" in done.stderr


def test_a_late_failure_delivers_the_transcript_and_a_retry_completes_it(rig, tmp_path):
    talk = Talk(tmp_path, "raise")

    failed = rig.earmark(*rig.indexing, *talk.arguments)

    assert failed.returncode == 1
    assert "unruly failed: ValueError at plugin/unruly.py" in failed.stderr
    assert [segment["text"] for segment in talk.index["segments"]] == [talk.words]
    assert "stage_failed" in [finding["kind"] for finding in talk.index["findings"]]
    listed = rig.earmark("status", "--failed").stdout
    assert talk.path.name in listed
    assert "marzipan" not in failed.stderr + listed

    talk.orders.write_text("finish")
    own_id = talk.index["recording"]["id"]
    assert rig.earmark("retry", own_id).returncode == 0
    assert rig.earmark(*rig.indexing, *talk.arguments).returncode == 0

    assert (talk.index["recording"]["revision"], list(talk.index["extensions"])) == (2, ["unruly"])
    assert talk.path.name not in rig.earmark("status", "--failed").stdout
    assert not [event for event in rig.events(own_id) if event["type"].endswith("failed")]
    assert "nothing to retry" in rig.earmark("retry", own_id).stderr


def test_deleting_leaves_a_tombstone_and_spares_other_recordings(rig, tmp_path):
    doomed, spared = Talk(tmp_path), Talk(tmp_path)
    assert rig.earmark(*rig.indexing, spared.path, *doomed.arguments).returncode == 0
    key, other = doomed.index["recording"]["id"], spared.index["recording"]["id"]
    before = rig.stored(other), rig.events(other)
    assert all([rig.stored(key), *before])

    assert rig.earmark("delete", key).returncode == 0

    assert not rig.stored(key)
    assert [event["type"] for event in rig.events(key)] == ["earmark.recording.deleted"]
    with rig.desk() as desk:
        assert not [*desk.ledger.scan(f"job.{key}"), *desk.ledger.scan(f"recipe.{key}")]
        assert desk.published(other).index.segments[0].text == spared.words
    assert (rig.stored(other), rig.events(other)) == before
    assert doomed.path.exists()
    assert f"no recording {key}" in rig.earmark("delete", key).stderr
    assert rig.earmark(*rig.indexing, *doomed.arguments).returncode == 0
    assert doomed.index["recording"]["revision"] == 3


@pytest.mark.parametrize("verb", ["delete", "cancel"])
def test_a_job_is_stopped_in_the_middle_of_a_task(rig, tmp_path, verb):
    talk = Talk(tmp_path, "wait")
    with rig.started(*rig.indexing, *talk.arguments, "--id", talk.path.stem) as process:
        until(lambda: talk.starts)
        assert rig.earmark(verb, talk.path.stem).returncode == 0
        talk.orders.write_text("finish")
        assert verb[:5] in process.communicate()[1]
    assert process.returncode == 1
    assert not talk.out.exists()
    if verb == "delete":
        until(lambda: not rig.stored(key_of(talk.path.stem)))
    else:
        assert rig.earmark("retry", talk.path.stem).returncode == 0
        assert rig.ended(f"{key_of(talk.path.stem)}-2").status == "done"


def test_only_old_recordings_expire(local_rig, tmp_path):
    talk = Talk(tmp_path)
    local_rig.earmark("index", *talk.arguments)
    key = talk.index["recording"]["id"]

    assert local_rig.earmark("delete", "--older-than", "1").stdout == ""
    assert local_rig.stored(key)
    assert local_rig.earmark("delete", "--older-than", "0").stdout == f"{key}: deleted\n"
    assert not local_rig.stored(key)
    assert local_rig.earmark("delete").returncode == 2


def test_a_watched_folder_takes_what_arrives_and_what_changes(rig, tmp_path):
    (tmp_path / "in/day").mkdir(parents=True)
    index = tmp_path / "out/day/note.txt/index.json"
    options = ["--out", tmp_path / "out", "--only", "transcript", "--watch", "--settle", "0.2"]
    with rig.started(*rig.indexing, tmp_path / "in", *options):
        (tmp_path / "in/broken.mp3").write_text("not audio")
        for text in (f"First of {tmp_path.name}.", "Corrected later."):
            (tmp_path / "in/day/note.txt").write_text(text)
            until(lambda: index.exists() and text in index.read_text("utf-8"))  # noqa: B023
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["day"]


def test_two_commands_share_a_library(local_rig, tmp_path):
    talk = Talk(tmp_path, "wait")
    with (
        local_rig.started("index", *talk.arguments) as one,
        local_rig.started("index", *talk.arguments, "--out", tmp_path / "other") as other,
    ):
        until(lambda: len(talk.starts) == 2)
        talk.orders.write_text("finish")
        assert (one.wait(), other.wait()) == (0, 0)
    assert json.loads((tmp_path / "other" / talk.path.name / "index.json").read_text("utf-8")) == talk.index
    assert talk.index["recording"]["revision"] == 1


@pytest.mark.parametrize("room", [20_000, 60_000, 150_000])
def test_a_disk_that_takes_no_more_is_told_and_corrupts_nothing(local_rig, tmp_path, room):
    (source := tmp_path / "long.txt").write_text("The harbour was quiet that morning.\n" * 600)
    arguments = ["index", source, "--out", tmp_path / "out", "--only", "transcript"]

    full = subprocess.run(
        local_rig.earmark.line(*arguments),
        env=local_rig.earmark.environment,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )

    assert full.returncode == 1
    assert "file too large" in full.stderr or "disk" in full.stderr
    assert "Traceback" not in full.stderr
    assert local_rig.earmark(*arguments).returncode == 0
    assert len(json.loads((tmp_path / "out/long.txt/index.json").read_text("utf-8"))["segments"]) == 600
