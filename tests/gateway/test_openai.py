"""The transcription endpoint, through OpenAI's own client."""

import re
import subprocess
import sys

import openai
import pysubs2
import pytest
from openai.types.audio import TranscriptionDiarized, TranscriptionVerbose

from builders import ROOT

TALK = ("talk.txt", b"Zed: Hello there, the tide is out.\nAmy: So it is.\nZed: Then we walk.\n")


@pytest.fixture
def create(server):
    client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.token, max_retries=0)
    return lambda file, **more: client.audio.transcriptions.create(model="whisper-1", file=file, **more)


def test_speech_comes_back_with_word_times_and_is_not_kept(server, create, clip):
    before = server.http.get("/v1/recordings").json()["total"], server.events("")
    answer = create(
        clip, response_format="verbose_json", timestamp_granularities=["word", "segment"], temperature=0
    )
    TranscriptionVerbose.model_validate(answer.model_dump())
    assert (answer.language, answer.duration) == ("english", 23)
    assert "".join(segment.text for segment in answer.segments).strip() == answer.text
    (engineers,) = (word for word in answer.words if word.word.lower() == "engineers")
    assert 8.5 < engineers.start < engineers.end < 11
    assert (server.http.get("/v1/recordings").json()["total"], server.events("")) == before
    assert [path.name for path in server.folder.glob("home/**/uploads/*/*")] == ["lock"]


def test_speakers_are_told_apart(create, clip):
    answer = create(clip, response_format="diarized_json", chunking_strategy="auto", language="en")
    TranscriptionDiarized.model_validate(answer.model_dump())
    speakers = {word: it.speaker for it in answer.segments for word in it.text.lower().split()}
    assert (speakers["welcome"], speakers["engineers"]) == ("A", "B")


def test_the_other_formats(create):
    text = "Hello there, the tide is out. So it is. Then we walk."
    assert create(TALK).text == create(TALK, response_format="text").strip() == text
    for name in ("srt", "vtt"):
        cues = pysubs2.SSAFile.from_string(create(TALK, response_format=name))
        assert (cues.format, cues[0].plaintext) == (name, "Hello there, the tide is out.")
    assert list(create(TALK, stream=True))[-1].text == text


def test_refusals_are_the_clients_own_errors(server, create):
    failed = server.http.get("/v1/status").json()["failed"]
    with pytest.raises(openai.BadRequestError):
        create(("noise.mp3", b"no audio" * 99))
    with pytest.raises(openai.BadRequestError, match="response_format"):
        create(TALK, response_format="docx")
    with pytest.raises(openai.AuthenticationError):
        create(TALK, extra_headers={"Authorization": "Bearer another"})
    assert server.http.get("/v1/status").json()["failed"] == failed


def test_the_example_in_the_docs(embedded, clip, tmp_path):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/api.md").read_text("utf-8"), re.DOTALL)[1]
    example = re.sub(r'api_key=".*"', f'api_key="{embedded.token}"', example)
    (tmp_path / "samples").mkdir()
    (tmp_path / "samples/town-news.ogg").symlink_to(clip)
    code = example.replace("http://127.0.0.1:8000", embedded.url)
    assert (
        "railway bridge"
        in subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True).lower()
    )
