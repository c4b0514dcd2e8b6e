import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.config import resolve
from earmark.errors import UsageError
from earmark.graph import hosted_by, inputs_of, select, stages
from earmark.job import Job, Result, ready, tasks_of
from earmark.records.base import Blob
from earmark.records.index import Identity
from earmark.records.media import Source

BLOB = Blob(digest="0", size=1, suffix=".wav")


def make_job(only=(), **settings):
    recording = Identity(id="r", name="talk.wav", revision=0)
    return Job(
        recording=recording,
        source=Source(content=BLOB),
        stages=select(only, {}, is_text=False),
        settings=settings,
    )


def test_only_runs_what_a_stage_needs_and_what_follows_it():
    assert set(select(["asr"], {}, is_text=False)) >= {"ingest", "sounds", "asr", "transcript", "publish"}
    assert not {"speakers", "embed", "summary"} & set(select(["asr"], {}, is_text=False))
    assert not {"asr", "transcript"} & set(select(["speakers"], {}, is_text=False))
    assert {"asr", "embed", "topics"} <= set(select(["keywords"], {}, is_text=False))


def test_a_transcript_skips_the_audio_stages():
    assert select([], {}, is_text=True) == [
        "ingest",
        "transcript",
        "embed",
        "topics",
        "keywords",
        "summary",
        "publish",
    ]


def test_a_service_name_stands_for_its_stages():
    assert hosted_by(["asr"]) == ["windows", "asr", "transcript"]
    assert hosted_by(["embed"]) == ["embed"]


@given(st.lists(st.sampled_from(list(stages())), max_size=2), st.integers(1, 4), st.randoms())
def test_in_any_order_each_task_runs_once_after_its_inputs(only, shards, random):
    job, done = make_job(only), {}
    while due := ready(job, done):
        task = random.choice(due)
        assert task.name not in done
        for name in inputs_of(stages()[task.stage], job.stages):
            assert all(before.name in done for before in tasks_of(name, done))
        count = shards if task.stage == "windows" else 1
        done[task.name] = Result(artifact=BLOB, models={}, shard_count=count, provisional=False)
    assert len(done) == len(job.stages) + (shards - 1) * ("asr" in job.stages)


def test_the_call_wins_over_the_environment(monkeypatch):
    monkeypatch.setenv("EARMARK_LANGUAGE", "fi")
    monkeypatch.setenv("EARMARK_SUMMARY_WORDS", "40")
    values = resolve({"language": "es", "speaker_names": '{"S1": "Host"}'})
    assert (values["language"], values["summary_words"], values["speaker_names"]) == (
        "es",
        40,
        {"S1": "Host"},
    )


@pytest.mark.parametrize(
    ("given_settings", "message"),
    [({"langauge": "es"}, "Did you mean language"), ({"summary_words": "many"}, "summary_words")],
)
def test_a_wrong_setting_is_named(given_settings, message):
    with pytest.raises(UsageError, match=message):
        resolve(given_settings)
