import csv
import json
from pathlib import Path

import av
import jsonschema
import numpy as np
import pysubs2
import pytest

from builders import make_media, make_transcript
from earmark.audio import SAMPLE_RATE
from earmark.records.base import Artifact, Finding
from earmark.records.index import PEAK_MS, Index, json_schema
from earmark.records.media import Media
from earmark.records.topics import Topic, Topics
from earmark.tables import csv_lines
from earmark_publish import playback

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "index.schema.json").read_text())


def index_in(folder):
    return Index.model_validate_json((folder / "index.json").read_bytes())


def test_the_published_schema_is_current():
    assert json_schema() == SCHEMA, "write it again with the command in docs/results.md"


def test_an_index_follows_the_schema_and_a_broken_one_does_not(published, interview):
    for artifacts in (interview, {"ingest": Media(method="test", duration_ms=0)}):
        index = json.loads((published(artifacts) / "index.json").read_bytes())
        jsonschema.validate(index, SCHEMA)
    del index["segments"]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(index, SCHEMA)


def test_the_index_holds_what_each_stage_made(published, interview):
    index = index_in(published(interview))
    assert (index.recording.duration_ms, index.recording.language) == (20_000, "en")
    assert index.segments == interview["transcript"].segments
    assert index.chapters == interview["summary"].chapters
    assert [keyword.text for keyword in index.keywords] == ["harbour", "lighthouse", "museum"]
    assert [finding.kind for finding in index.findings] == ["damaged"]
    assert index.provenance.keys() == interview.keys()


def test_topics_stand_in_when_no_summary_was_made(published, interview):
    part = Topic(start_ms=0, end_ms=5, first=0, stop=1)
    topics = [part.model_copy(update={"label": "Ferries"}), part.model_copy(update={"subtopics": [part]})]
    del interview["summary"]
    chapters = index_in(published({**interview, "topics": Topics(method="test", topics=topics)})).chapters
    assert [chapter.title for chapter in chapters] == ["Ferries", "Chapter 2"]
    assert chapters[1].subtopics[0].title == "Chapter 2.1"


def test_another_packages_stage_reaches_the_index(published, interview):
    class Mood(Artifact):
        mood: str

    mood = Mood(method="test", mood="calm", findings=[Finding(kind="guess", message="Unsure.")])
    index = index_in(published({**interview, "mood": mood}))
    assert list(index.extensions) == ["mood"]
    assert index.extensions["mood"][0]["mood"] == "calm"
    assert index.findings[-1].kind == "guess"


def test_exports(published, interview):
    folder = published(interview, speaker_names={"S1": "Ada\tByron"})

    def lines(name):
        return (folder / name).read_text("utf-8").splitlines()

    assert lines("speakers.rttm")[:2] == [
        "SPEAKER harbour_talk 1 0.000 4.440 <NA> <NA> Ada_Byron <NA> <NA>",
        "SPEAKER harbour_talk 1 4.440 4.070 <NA> <NA> S2 <NA> <NA>",
    ]
    assert lines("speakers.labels.txt")[0] == "0.000000\t4.440000\tAda Byron"
    assert lines("sounds.labels.txt")[1] == "14.060000\t20.000000\tmusic"
    assert lines("chapters.vtt")[:5] == ["WEBVTT", "", "1", "00:00:00.000 --> 00:00:08.510", "The harbour"]
    podcast = json.loads((folder / "chapters.json").read_bytes())
    assert podcast["chapters"][1] == {"startTime": 8.51, "endTime": 20, "title": "The lighthouse"}
    assert lines("captions.srt")[:4] == [
        "1",
        "00:00:00,000 --> 00:00:04,440",
        "Welcome to the harbour,",
        "where the ferries have run for a century.",
    ]


def test_subrip_readers_take_no_spoken_text_for_markup(published):
    said = [r"Use <b>bold</b> or {\an8} in C:\new.", r"Draw {\p1} --> done."]
    folder = published(
        {"ingest": Media(method="test", duration_ms=9000), "transcript": make_transcript(said)}
    )
    events = pysubs2.load(folder / "captions.srt")
    assert (
        " ".join(event.text.replace(r"\N", " ") for event in events).replace("\u2060", "").split()
        == " ".join(said).split()
    )


def decoded(files, blob):
    with files.open(blob) as file, av.open(file) as container:
        return np.concatenate([frame.to_ndarray()[0] for frame in container.decode(audio=0)])


def test_the_playable_copy_has_every_channel_at_its_own_instant(files):
    burst = 0.25 * np.sin(np.linspace(0, 25, 800) ** 2)
    left, right = np.zeros((2, 25 * SAMPLE_RATE))
    left[SAMPLE_RATE:][:800] = right[21 * SAMPLE_RATE :][:800] = burst
    copy = playback.run(make_media(files, left, right), files)
    samples = decoded(files, copy.audio)
    assert 0 <= len(samples) - len(left) < 1024  # the last packet is whole
    assert sorted(np.argsort(np.correlate(samples, burst))[-2:]) == [SAMPLE_RATE, 21 * SAMPLE_RATE]
    peaks = {n * PEAK_MS: peak for n, peak in enumerate(files.read(copy.peaks)) if peak}
    assert peaks == pytest.approx({1000: 128, 21_000: 128}, abs=1)


def test_the_same_audio_gives_the_same_copy(files):
    media = make_media(files, 0.3 * np.sin(np.arange(SAMPLE_RATE) / 5))
    assert playback.run(media, files) == playback.run(media, files)


def test_the_briefest_recording_still_plays(files):
    assert len(decoded(files, playback.run(make_media(files, np.full(16, 0.1)), files).audio))


def test_the_transcript_as_text_and_as_a_table(published, interview):
    folder = published(interview)
    blocks = (folder / "transcript.txt").read_text("utf-8").split("\n\n")
    assert blocks[0] == "The harbour\n==========="
    assert blocks[4] == "[0:08] S1: What became of the lighthouse at Utö?"
    assert blocks[-1] == "[0:14] (music)\n"
    with (folder / "transcript.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["chapter"] for row in rows] == ["The harbour"] * 2 + ["The lighthouse"] * 2
    assert (rows[3]["start_ms"], rows[3]["speaker"], rows[3]["text"]) == (
        "11100",
        "S2",
        "It is a museum now, with a café.",
    )


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-A1", "@SUM(A1)", "\t=1", " =1", "＝1", "a;=1", 'a;"=1', "a\n=1"]
)
def test_no_cell_is_run_as_a_formula_whichever_mark_parts_the_cells(text):
    table = "".join(csv_lines(["text", "number"], [[text, -1]]))
    for mark in ",;\t":
        cells = [cell for row in csv.reader(table.splitlines(), delimiter=mark) for cell in row]
        assert not any(cell.strip().startswith(tuple("=+-@＝")) for cell in cells if cell != "-1")
    assert table.endswith(",-1\r\n")
