import numpy as np
import pytest

from builders import make_media, make_transcript
from earmark.audio import SAMPLE_RATE
from earmark.graph import stages
from earmark.records.base import Finding
from earmark.records.index import Identity, Provenance
from earmark.records.keywords import Cluster, Entity, Keyword, Keywords
from earmark.records.sounds import Sound, Sounds
from earmark.records.speakers import Speakers, Turn
from earmark.records.summary import Chapter, Digest, Summary, SummarySentence
from earmark.stage import Made
from earmark.timeline import span
from earmark_publish import playback, publish
from earmark_publish.settings import PublishSettings


@pytest.fixture
def published(files, tmp_path):
    """From artifacts by stage to a results folder."""

    def run(artifacts, name="harbour talk.mp4", **settings):
        provenance = Provenance(version=1, method="test", models={}, settings={})
        everything = {
            stage: Made([artifact], provenance, stage not in stages())
            for stage, artifact in artifacts.items()
        }
        publication = publish.run(
            identity=Identity(id="r1", name=name, revision=1),
            ingest=artifacts["ingest"],
            playback=artifacts.get("playback"),
            everything=everything,
            lost={},
            settings=PublishSettings(**settings),
            files=files,
        )
        folder = tmp_path / publication.files["index.json"].digest
        folder.mkdir(exist_ok=True)
        for file_name, blob in publication.files.items():
            (folder / file_name).write_bytes(files.read(blob))
        return folder

    return run


@pytest.fixture
def interview(files):
    """What every stage made of 14 seconds of talk and then 6 of music."""
    transcript = make_transcript(
        [
            "Welcome to the harbour, where the ferries have run for a century.",
            "Thank you, the harbour has changed a great deal since then.",
            "What became of the lighthouse at Utö?",
            "It is a museum now, with a café.",
        ],
        ["S1", "S2", "S1", "S2"],
    )
    first, second, third, fourth = segments = transcript.segments
    third.words[-1] = third.words[-1].model_copy(update={"confidence": 0.2})
    media = make_media(files, 0.2 * np.sin(np.arange(20 * SAMPLE_RATE) / 9))

    def keyword(text, words, cluster, position):
        mentions = [span(word.start_ms, word.end_ms) for word in words]
        return Keyword(text=text, score=1, mentions=mentions, cluster=cluster, position=position)

    return {
        "ingest": media.model_copy(
            update={"findings": [Finding(kind="damaged", message="A packet is lost.")]}
        ),
        "playback": playback.run(media, files),
        "sounds": Sounds(
            method="test",
            speech=[[span(0, fourth.end_ms)]],
            sounds=[
                Sound(start_ms=0, end_ms=fourth.end_ms, label="speech"),
                Sound(start_ms=fourth.end_ms, end_ms=20_000, label="music"),
            ],
        ),
        "speakers": Speakers(
            method="test",
            turns=[Turn(start_ms=s.start_ms, end_ms=s.end_ms, speaker=s.speaker) for s in segments],
        ),
        "transcript": transcript,
        "keywords": Keywords(
            method="test",
            keywords=[
                keyword("harbour", [first.words[3], second.words[3]], 0, (-1, 0)),
                keyword("lighthouse", [third.words[4]], 0, (-0.5, 1)),
                keyword("museum", [fourth.words[3]], 1, (1, -1)),
            ],
            clusters=[Cluster(name="harbour"), Cluster(name="museum")],
            entities=[Entity(text="Utö", kind="place", segments=[third.id])],
            by_topic=[["harbour"], ["lighthouse"]],
        ),
        "summary": Digest(
            method="test",
            chapters=[
                Chapter(start_ms=0, end_ms=third.start_ms - 500, title="The harbour"),
                Chapter(
                    start_ms=third.start_ms,
                    end_ms=20_000,
                    title="The lighthouse",
                    subtopics=[
                        Chapter(start_ms=fourth.start_ms, end_ms=20_000, title="Café", off_topic=True)
                    ],
                ),
            ],
            summary=Summary(
                text=fourth.text,
                sentences=[SummarySentence(start_ms=fourth.start_ms, end_ms=fourth.end_ms, text=fourth.text)],
            ),
        ),
    }
