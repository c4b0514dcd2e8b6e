import json
import runpy
import subprocess
import sys

import jsonschema
import pytest
import yaml
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent

from builders import ROOT, make_transcript
from earmark import events
from earmark.events.records import json_schema
from earmark.orders import MAX_ID_LENGTH, MAX_METADATA_BYTES
from earmark.records.index import Index, Recording
from earmark.records.keywords import Keyword
from earmark.records.summary import Chapter, Summary
from earmark.timeline import span

SCHEMA = json.loads((ROOT / "docs/events.schema.json").read_text())
SENTENCES = ["The bridge is closed.", "Trains stop here.", "Now bake the bread."]
Mirror = runpy.run_path(ROOT / "docs/examples/mirror.py")["Mirror"]


def keyword(text, *mentions):
    return Keyword(text=text, score=1, mentions=list(mentions), cluster=0, position=(0, 0))


def index_of(revision=1, sentences=SENTENCES):
    segments = make_transcript(sentences, ["Ann", "Bo", "Ann"]).segments
    edge, end = segments[-1].start_ms, segments[-1].end_ms
    return Index(
        recording=Recording(
            id="tape/7",
            name="Mrs Ek.wav",
            revision=revision,
            metadata={"year": 1987},
            duration_ms=end,
            language="en",
        ),
        segments=segments,
        chapters=[
            Chapter(start_ms=0, end_ms=edge, title="Rail", keywords=["bridge"], summary="It is closed."),
            Chapter(start_ms=edge, end_ms=end, title="Baking"),
        ],
        keywords=[keyword("bridge", segments[0].words[1]), keyword("now", segments[-1].words[0])],
    )


def read(found):
    return [json.loads(event.json) for event in found]


def of_every_type():
    recording = index_of().recording
    return [*events.of_index(index_of()), events.failed(recording, "it broke"), events.deleted(recording)]


def test_a_segment_stands_alone():
    index = index_of()
    first, second, third = (event["data"] for event in read(events.of_index(index))[:3])
    assert third == {
        "recording": {**index.recording.model_dump(), "key": index.recording.key},
        "id": "s2",
        "start_ms": 7 * 370,
        "end_ms": 11 * 370,
        "speaker": "Ann",
        "channel": 0,
        "language": "en",
        "text": "Now bake the bread.",
        "chapter": {"id": "c1", "start_ms": 7 * 370, "end_ms": 11 * 370, "title": "Baking", "keywords": []},
        "keywords": ["now"],
    }
    assert (first["keywords"], second["keywords"], second["chapter"]["title"]) == (["bridge"], [], "Rail")


def test_a_keyword_goes_to_the_one_who_said_it_when_two_speak_at_once():
    (long,), (short,) = (
        make_transcript(["So my refund is late."]).segments,
        make_transcript(["Yes."]).segments,
    )
    short = short.model_copy(update={"start_ms": 700, "end_ms": 900, "words": [short.words[0].at(700, 900)]})
    index = index_of().model_copy(
        update={"segments": [long, short], "keywords": [keyword("refund", span(740, 1110))]}
    )
    assert [event["data"]["keywords"] for event in read(events.of_index(index))[:2]] == [["refund"], []]


def test_the_marker_comes_last_and_counts_the_rest():
    found = events.of_index(index_of())
    assert [event.kind for event in found] == ["segment"] * 3 + ["chapter"] * 2 + ["recording"]
    marker = read(found)[-1]
    assert marker["type"] == "earmark.recording.finished"
    assert (marker["data"]["segments"], marker["data"]["chapters"]) == (3, 2)
    (silent,) = read(events.of_index(Index(recording=index_of().recording)))
    assert silent["data"]["segments"] == 0


def test_ids_are_stable_within_a_revision_and_subjects_across_them():
    first, again, later = (read(events.of_index(index_of(revision))) for revision in (1, 1, 2))
    assert [it["id"] for it in first] == [it["id"] for it in again]
    assert len({it["id"] for it in first + later}) == 2 * len(first)
    assert [it["subject"] for it in first] == [it["subject"] for it in later]
    assert len({it["subject"] for it in first}) == len(first)


def test_a_tombstone_says_only_which_recording():
    recording = index_of(4).recording
    (tombstone,) = read([events.deleted(recording)])
    assert tombstone["data"] == {"recording": {"id": "tape/7", "key": recording.key, "revision": 4}}


@pytest.mark.parametrize("event", of_every_type(), ids=lambda event: event.id[33:])
def test_the_sdk_and_the_schema_accept_it(event):
    parsed = JSONFormat().read(CloudEvent, event.json)
    assert (parsed.get_id(), parsed.get_source()) == (event.id, "earmark")
    assert parsed.get_data()["recording"]["id"] == "tape/7"
    jsonschema.validate(json.loads(event.json), SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(json.loads(event.json) | {"data": {}}, SCHEMA)


def test_the_schema_in_the_docs_is_current():
    assert json_schema() == SCHEMA


def test_asyncapi_has_each_type_on_its_subject():
    documented = {}
    for channel in yaml.safe_load((ROOT / "docs/asyncapi.yaml").read_text())["channels"].values():
        for message in channel["messages"].values():
            definition = message["payload"]["$ref"].removeprefix("./events.schema.json#/definitions/")
            assert SCHEMA["definitions"][definition]["properties"]["type"]["const"] == message["name"]
            documented[message["name"]] = channel["address"]
    assert len(documented) == len(SCHEMA["anyOf"])
    assert documented == {
        json.loads(event.json)["type"]: f"events.{{key}}.{{revision}}.{event.kind}"
        for event in of_every_type()
    }


def test_no_event_outgrows_a_nats_message():
    huge, index = "\x01" * 500_000, index_of()
    outsize = {"id": "🎙" * MAX_ID_LENGTH, "name": huge, "metadata": {"a": "x" * MAX_METADATA_BYTES}}
    index = Index(
        recording=index.recording.model_copy(update=outsize),
        segments=[index.segments[0].model_copy(update={"text": huge, "speaker": huge})],
        chapters=[Chapter(start_ms=0, end_ms=9, title=huge, keywords=[huge] * 99, summary=huge)],
        keywords=[keyword(f"{n}{huge}", span(0, 9)) for n in range(99)],
        summary=Summary(text=huge, sentences=[]),
    )
    assert all(len(it.json) < 10**6 for it in [*events.of_index(index), events.failed(index.recording, huge)])


def test_the_example_consumer_survives_repeats_gaps_and_latecomers():
    first, second = (read(events.of_index(index_of(*given))) for given in [(1,), (2, SENTENCES[:2])])
    key, mirror = index_of().recording.key, Mirror()

    def after(*found):
        for event in found:
            mirror.take(event)
        return [sentence["text"] for sentence in mirror.sentences.get(key, {}).values()]

    assert after(*first[1:]) == []
    assert sorted(after(*first, *first)) == sorted(SENTENCES)
    assert len(after(*second[:-1], *read([events.failed(index_of(2).recording, "no")]))) == 3
    assert after(second[-1], *first) == SENTENCES[:2]
    assert after(*read([events.deleted(index_of(3).recording)]), *second) == []


def test_the_desk_loads_nothing_heavy_for_events_and_search(tmp_path):
    script = (
        "import sys, pathlib, earmark.desk.ending, earmark.events.making, earmark.search as s;"
        "s.forget(pathlib.Path(), 'key', 2); print({'numpy', 'apsw', 'httpx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "set()\n"
    assert not list(tmp_path.iterdir())
