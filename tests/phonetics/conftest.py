"""Synthetic speech whose word times are known, and the phonetic stages run on it."""

from dataclasses import dataclass

import numpy as np
import parselmouth
import pytest
from parselmouth.praat import call

import earmark_phonetics as service
from builders import make_media
from earmark.records.sounds import Sound, Sounds
from earmark.records.transcript import Segment, Transcript, Word, spell
from earmark.timeline import Timeline
from earmark_phonetics.espeak import VOICES
from earmark_phonetics.settings import AnnotationSettings, PhoneticSettings

WORD_TIER = 3


@dataclass
class Speech:
    samples: np.ndarray
    segments: list[Segment]

    @property
    def words(self):
        return [word for segment in self.segments for word in segment.words]


@pytest.fixture(scope="session")
def say():
    def speak(*sentences, language="en", voice="Male1", channel=0):
        synthesiser = call("Create SpeechSynthesizer", VOICES[language], voice)
        call(synthesiser, "Speech output settings", 16_000, 0.01, 1, 1, 150, "IPA")
        parts, segments = [np.zeros(8000)], []
        for text in sentences:
            made = {it.class_name: it for it in call(synthesiser, "To Sound", text, "yes")}
            grid, start_ms = made["TextGrid"], sum(map(len, parts)) // 16
            words = [
                Word(
                    text=label,
                    start_ms=start_ms + round(1000 * call(grid, "Get start time of interval", WORD_TIER, n)),
                    end_ms=start_ms + round(1000 * call(grid, "Get end time of interval", WORD_TIER, n)),
                )
                for n in range(1, call(grid, "Get number of intervals", WORD_TIER) + 1)
                if (label := call(grid, "Get label of interval", WORD_TIER, n))
            ]
            times = {"start_ms": words[0].start_ms, "end_ms": words[-1].end_ms, "channel": channel}
            name = f"s{channel}.{len(segments)}"
            segments.append(
                Segment(id=name, speaker=None, language=language, text=text, words=words, **times)
            )
            parts += [0.5 * made["Sound"].values[0], np.zeros(9600)]
        samples = np.concatenate(parts)
        return Speech(samples + np.random.default_rng(0).normal(0, 3e-4, len(samples)), segments)

    return speak


@pytest.fixture
def analyse(files):
    """Runs the stages on one `Speech` a channel. `words` changes what the recogniser heard."""

    def run(*channels, words=lambda heard: heard, transcribed=True, speakers=None, **settings):
        length = max(len(it.samples) for it in channels)
        media = make_media(files, *(np.pad(it.samples, (0, length - len(it.samples))) for it in channels))
        speech = [Timeline(it.segments).spans for it in channels]
        sounds = Sounds(method="test", sounds=[Sound(label="speech", **dict(media.whole))], speech=speech)
        segments = [
            segment.model_copy(update={"words": (own := words(segment.words)), "text": spell(own)})
            for it in channels
            for segment in it.segments
        ]
        language = segments[0].language if segments else None
        transcript = Transcript(method="test", language=language, segments=segments) if transcribed else None
        stretches = service.stretches.run(media, sounds, transcript, files)
        phones = [service.phones.run(media, stretches, n, files) for n in range(stretches.shard_count)]
        terms = service.terms.run(phones, PhoneticSettings(), files)
        made = service.annotation.run(
            phones, terms, None, sounds, speakers, transcript, AnnotationSettings(**settings), files
        )
        return made, transcript and service.phonetics.run(
            transcript, phones, terms, PhoneticSettings(), files
        )

    return run


@pytest.fixture
def tiers(files):
    """An annotation's TextGrids as Praat reads them: by tier, each labelled interval in milliseconds."""

    def read(made):
        found = {}
        for export in (it for it in made.exports if it.name.endswith(".TextGrid")):
            (path := files.scratch / export.name).write_bytes(files.read(export.blob))
            grid = parselmouth.read(str(path))
            for tier in range(1, call(grid, "Get number of tiers") + 1):
                found.setdefault(call(grid, "Get tier name", tier), []).extend(
                    (
                        *(
                            round(1000 * call(grid, f"Get {edge} time of interval", tier, n))
                            for edge in ("start", "end")
                        ),
                        label,
                    )
                    for n in range(1, call(grid, "Get number of intervals", tier) + 1)
                    if (label := call(grid, "Get label of interval", tier, n))
                )
        return found

    return read
