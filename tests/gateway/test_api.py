"""The HTTP API, over the embedded runner and over a cluster."""

import csv
import io
import json
from urllib.parse import quote

import pytest

from builders import NEWS_TEXT

FERRY = """WEBVTT

00:01.000 --> 00:05.000
<v S1>The fairy to the island leaves the harbour at noon every day.

00:05.500 --> 00:09.000
<v S2>Tickets for the island are sold at the harbour office.
"""


def rows(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


@pytest.fixture(scope="session")
def heard(server, clip):
    return server.add("bridge.flac", clip.read_bytes(), id="heard", language="en")


def test_a_recording_comes_back_under_the_callers_id_with_every_file(server):
    fields = {
        "id": "shelf/7 ä",
        "metadata": '{"series": "=News", "reel": 7}',
        "settings": '{"keyword_count": 4}',
    }
    content = NEWS_TEXT.read_bytes()
    first = server.http.post(
        "/v1/recordings?lane=urgent", files={"file": ("C:\\tapes\\Uutiset ä.txt", content)}, data=fields
    )
    job = server.ended(first)
    assert (job["status"], job["lane"], job["progress"], set(job["stages"].values())) == (
        "done",
        "urgent",
        1,
        {"done"},
    )
    assert first.headers["location"] == f"/v1/jobs/{job['id']}"
    assert server.upload("Uutiset ä.txt", content, **fields).json()["id"] == job["id"]

    address = f"/v1/recordings/{quote(fields['id'], safe='')}"
    index = server.http.get(f"{address}/index").json()
    assert (index["recording"]["name"], index["recording"]["metadata"]["reel"]) == ("Uutiset ä.txt", 7)
    assert len(index["keywords"]) == 4
    files = server.http.get(address).json()["files"]
    assert {"captions.srt", "transcript.txt", "transcript.csv", "report.html"} <= {it["name"] for it in files}
    assert all(len(server.http.get(it["url"]).content) == it["size"] for it in files)
    (row,) = rows(server.http.get("/v1/exports/catalogue.csv", params={"meta": "reel=7"}))
    assert (row["id"], row["speakers"], row["meta:series"]) == ("shelf/7 ä", "Host | Reporter", "'=News")
    assert job["key"] in [
        key for it in server.http.get("/v1/themes").json()["themes"] for key in it["recordings"]
    ]


def test_lists_are_paged_and_filtered(server):
    for name in "bca":
        server.add(f"{name}.vtt", FERRY, id=f"paged-{name}", metadata='{"box": "paged"}', only="transcript")
    asked = {"meta": "box=paged", "sort": "name", "order": "ascending", "limit": 2}
    pages = [server.http.get("/v1/recordings", params=asked | {"offset": n}).json() for n in (0, 2)]
    assert [[it["name"] for it in page["entries"]] for page in pages] == [["a.vtt", "b.vtt"], ["c.vtt"]]
    found = server.http.get(
        "/v1/search", params={"q": '"harbour office"', "recording": "paged-b", "speaker": "S2"}
    )
    assert [(it["recording"]["id"], it["segment"]) for it in found.json()["hits"]] == [("paged-b", "s2")]


def test_audio_is_sent_by_range(server, heard):
    def get(wanted, **headers):
        return server.http.get(f"{heard}/files/audio.m4a", headers={"Range": wanted, **headers})

    whole = get("")
    audio, tag = whole.content, whole.headers["etag"]
    assert (whole.status_code, whole.headers["content-type"], audio[4:8]) == (200, "audio/mp4", b"ftyp")
    for wanted, part in [
        ("0-0", audio[:1]),
        ("900-", audio[900:]),
        ("-50", audio[-50:]),
        ("7-99999999", audio[7:]),
    ]:
        assert ((it := get(f"bytes={wanted}")).status_code, it.content) == (206, part)
    assert get("bytes=5-9", **{"If-Range": tag}).headers["content-range"] == f"bytes 5-9/{len(audio)}"
    assert get("bytes=5-9", **{"If-Range": '"older"'}).content == get("bytes=9-5").content == audio
    assert get(f"bytes={len(audio)}-").status_code == 416
    assert get("", **{"If-None-Match": tag}).status_code == 304
    assert server.http.head(f"{heard}/files/audio.m4a").headers["content-length"] == str(len(audio))


def test_edits_reach_every_output_and_outlive_indexing_again(server, heard, clip):
    line = server.http.get(f"{heard}/index").json()["segments"][0]
    correction = {
        "start_ms": line["start_ms"],
        "end_ms": line["end_ms"],
        "text": "Welcome to the Quillby gazette.",
    }
    server.http.post(f"{heard}/corrections", json=correction).raise_for_status()
    job = server.ended(
        server.http.post(f"{heard}/renamings", json={"speaker": line["speaker"], "name": "Ada Byron"})
    )
    assert job["status"] == "done"

    def check():
        index = server.http.get(f"{heard}/index").json()
        assert (index["segments"][0]["text"], index["segments"][0]["speaker"]) == (
            correction["text"],
            "Ada Byron",
        )
        assert index["turns"][0]["speaker"] == "Ada Byron"
        assert line["speaker"] not in json.dumps([index[part] for part in ("turns", "segments", "summary")])
        for name in ("captions.vtt", "transcript.txt", "transcript.csv", "report.html"):
            assert (
                "Quillby" in (text := server.http.get(f"{heard}/files/{name}").text) and "Ada Byron" in text
            )
        hits = server.http.get("/v1/search?q=quillby&mode=words").json()["hits"]
        assert [hit["speaker"] for hit in hits] == ["Ada Byron"]
        said = [it["data"] for it in server.events(job["key"]) if "segment" in it["type"]]
        assert (said[0]["text"], said[0]["speaker"]) == (correction["text"], "Ada Byron")

    check()
    server.add(
        "bridge.flac", clip.read_bytes(), id="heard", language="en", settings='{"vocabulary": ["pillars"]}'
    )
    check()
    server.ended(server.http.delete(f"{heard}/edits"))
    assert server.http.get(f"{heard}/index").json()["segments"][0]["text"] == line["text"]


@pytest.mark.parametrize(
    ("path", "body", "status"),
    [
        ("corrections", {"start_ms": 0, "end_ms": 10**9, "text": "Late."}, 400),
        ("corrections", {"start_ms": 9, "end_ms": 5, "text": "Backwards."}, 400),
        ("corrections", {"start_ms": 0, "end_ms": 5, "channel": 3, "text": "Elsewhere."}, 400),
        ("renamings", {"speaker": "Nobody", "name": "Ada"}, 409),
        ("renamings", {"speaker": "S1", "name": " \n"}, 400),
    ],
)
def test_an_edit_that_fits_nothing_is_refused(server, heard, path, body, status):
    assert server.http.post(f"{heard}/{path}", json=body).status_code == status


def test_a_job_is_cancelled_and_retried(server, clip):
    job = server.upload("again.flac", clip.read_bytes(), id="again", language="en", only="transcript").json()
    assert job["id"] in [it["id"] for it in server.http.get("/v1/jobs").json()["jobs"]]
    assert server.http.post("/v1/jobs/again/cancel").json()["status"] == "cancelled"
    assert job["id"] in server.http.get("/v1/jobs?status=cancelled").text
    assert "again.flac" in server.http.get("/jobs/cancelled").text
    assert server.http.get("/v1/recordings/again/index").status_code == 404
    again = server.ended(server.http.post(f"/v1/jobs/{job['id']}/retry"))
    assert (again["status"], again["recording"]["revision"]) == ("done", 2)
    assert server.http.post("/v1/jobs/again/retry").status_code == 409


def test_a_file_that_is_no_recording_fails_with_its_cause(server):
    job = server.ended(server.upload("scan.mp3", b"%PDF-1.4 " * 99))
    assert job["status"] == "failed"
    assert job["error"] in [it["error"] for it in server.http.get("/v1/jobs?status=failed").json()["jobs"]]
    assert server.http.get("/v1/status").json()["failed"] >= 1


def test_a_consumer_resumes_after_the_last_event_that_it_had(server):
    def positions(lines):
        return (int(line[4:]) for line in lines if line.startswith("id: "))

    server.add("first.vtt", FERRY, id="first", only="transcript")
    *_, before, last = positions(server.http.get("/v1/events?follow=false").text.splitlines())
    with server.http.stream("GET", "/v1/events?after=0", headers={"Last-Event-ID": str(before)}) as stream:
        following = positions(stream.iter_lines())
        assert next(following) == last
        server.add("second.vtt", FERRY, id="second", only="transcript")
        assert next(following) > last


def test_nothing_of_a_redacted_upload_is_shown_or_left(server):
    said = "Agent: Your card, please?\nCaller: My card number is 4539 1488 0343 6467, for the blue kettle.\n"
    address = server.add("call.txt", said, redact="true", profile="call")
    line = server.http.get(f"{address}/index").json()["segments"][-1]
    typed = {
        "start_ms": line["start_ms"],
        "end_ms": line["end_ms"],
        "text": "My card number is 4539 1488 0343 6467, for the red kettle.",
    }
    assert server.ended(server.http.post(f"{address}/corrections", json=typed))["status"] == "done"
    files = [it["url"] for it in server.http.get(address).json()["files"]]
    shown = [
        server.http.get(it).text
        for it in (address[3:], f"{address}/edits", "/?q=kettle", "/v1/exports/calls.csv", *files)
    ]
    assert all("kettle" in text for text in shown[:3]) and "call.txt" in shown[3]
    assert not any("1488 0343" in text or ">1488<" in text for text in shown)
    assert server.files_with(b"1488 0343") == []
    assert server.http.delete(f"{address}/edits").status_code == 409


def test_the_log_has_the_callers_trace_and_none_of_their_text(server):
    trace = "4bf92f3577b34da6a3ce929d0e0e4736"
    headers = {"traceparent": f"00-{trace}-00f067aa0ba902b7-01"}
    files = {"file": ("zanzibar.vtt", FERRY)}
    job = server.ended(
        server.http.post("/v1/recordings", files=files, data={"only": "transcript"}, headers=headers)
    )
    server.http.get("/v1/search?q=zanzibar")

    def of_the_job():
        logs = [server.folder / "log", *server.folder.glob("cluster/*.log")]
        return [line for log in logs for line in log.read_text().splitlines() if job["id"] in line]

    server.eventually(lambda: any(trace in line for line in of_the_job()))
    assert "search" in [json.loads(line).get("operation") for line in server.log.splitlines()]
    assert "zanzibar" not in server.log and "harbour" not in server.log
