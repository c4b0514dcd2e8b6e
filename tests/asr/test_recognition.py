"""Real recognition with whisper-tiny."""

import json
import re
import shutil
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from faster_whisper.feature_extractor import FeatureExtractor
from safetensors.numpy import load_file, save_file

from builders import TINY
from earmark.errors import UsageError
from earmark.records.transcript import Word, spell
from earmark_asr.checkpoint import checkpoint
from earmark_asr.engines.ctranslate import ctranslate2_folder
from earmark_asr.engines.onnx import OnnxEngine
from earmark_asr.verbatim import without_fillers
from earmark_asr.whisper import Whisper

SECOND = 16_000
SPANISH = (
    "Buenos días a todos. Hoy vamos a hablar de la historia de nuestra ciudad. "
    "La semana pasada los estudiantes visitaron el museo con sus profesores. "
    "Después de la visita, todos comieron juntos en el parque."
)


def words_of(shards, channel=0):
    return [
        w
        for shard in shards
        for passage in shard.passages
        if passage.channel == channel
        for w in passage.words
    ]


def text_of(shards, channel=0):
    return spell(words_of(shards, channel)).lower()


def test_every_word_has_its_own_time_and_none_spans_a_pause(hear, news):
    words = words_of(hear(np.concatenate([news[: 9 * SECOND], np.zeros(10 * SECOND), news[: 9 * SECOND]])))
    first, second = (word for word in words if word.text.startswith("Welcome"))
    assert 800 < first.start_ms < 1300
    assert abs(second.start_ms - first.start_ms - 19_000) < 150
    assert all(0 < word.duration_ms < 1500 and 0 <= word.confidence <= 1 for word in words)
    assert all(before.end_ms <= after.start_ms for before, after in pairwise(words))


def test_channels_are_transcribed_apart(hear, news):
    shards = hear(news[: 12 * SECOND], news[-12 * SECOND :])
    assert "railway" in text_of(shards, 0)
    assert "moon" in text_of(shards, 1)
    assert "moon" not in text_of(shards, 0)


def test_faint_speech_is_read_like_loud_speech(hear, news):
    assert "railway bridge" in text_of(hear(news[: 9 * SECOND] / 60))


def test_each_stretch_is_in_its_own_language(hear, news, speak):
    shards = hear(
        np.concatenate([news[: 9 * SECOND], np.zeros(SECOND), speak(SPANISH, "es")]), language="en,es"
    )
    english, spanish = (passage for shard in shards for passage in shard.passages)
    assert (english.language, spanish.language) == ("en", "es")
    assert "railway bridge" in spell(english.words).lower()
    assert "historia de nuestra ciudad" in spell(spanish.words).lower()
    assert english.words[-1].end_ms < 10_000 <= spanish.words[0].start_ms


def test_hindi_is_written_in_devanagari(hear, speak):
    text = text_of(hear(speak("आज मौसम बहुत अच्छा है और हम बाज़ार जा रहे हैं", "hi"), language="hi"))
    assert not re.search(r"[a-z\u0600-\u06ff]", text)


def test_an_unknown_language_is_refused(hear, news):
    with pytest.raises(UsageError, match="xx"):
        hear(news[: 3 * SECOND], language="xx")


def first_hearing(monkeypatch, change, times=1):
    """Make the decoder go wrong, as it does on real speech, the first so many times."""
    decode, calls = Whisper.decode, iter(range(times))

    def faulty(self, *arguments):
        decoded = decode(self, *arguments)
        return [change(one) for one in decoded] if next(calls, None) is not None else decoded

    monkeypatch.setattr(Whisper, "decode", faulty)


def stopped_after(count):
    return lambda it: replace(it, tokens=it.tokens[:count], edges_ms=it.edges_ms[: count + 1])


def test_speech_after_an_early_stop_is_heard_again_and_nothing_is_doubled(hear, news, monkeypatch):
    first_hearing(monkeypatch, stopped_after(9), times=2)  # with the primer, and without
    shards = hear(news[: 22 * SECOND], language="en")
    assert [text_of(shards).count(phrase) for phrase in ("welcome", "first story", "stone", "million")] == [
        1
    ] * 4
    assert not shards[0].findings


def test_speech_that_stays_missing_is_a_finding(hear, news, monkeypatch):
    first_hearing(monkeypatch, stopped_after(0), times=100)
    (finding,) = hear(news[: 9 * SECOND], language="en")[0].findings
    assert finding.kind == "missing_words"
    assert finding.end_ms - finding.start_ms > 6000


def test_a_finding_quotes_nothing_that_was_said(hear, news, monkeypatch):
    first_hearing(monkeypatch, stopped_after(5), times=100)
    (shard,) = hear(news[: 9 * SECOND], language="en")
    assert "town news" in text_of([shard])
    assert shard.findings
    assert not re.search("welcome|town|news", str(shard.findings).lower())


def test_no_hearing_is_condensed_if_that_is_turned_off(hear, speak, monkeypatch):
    encode, asked = OnnxEngine.encode, []

    def noting(self, samples, *, condensed):
        asked.append(condensed)
        return encode(self, samples, condensed=condensed)

    monkeypatch.setattr(OnnxEngine, "encode", noting)
    hear(
        speak("Our guest today is Catherine.", "en-us"),
        language="en",
        vocabulary=["Kathryn"],
        asr_condense=False,
    )
    assert asked == [False, False]


@pytest.mark.parametrize(
    ("heard", "written"),
    [
        ("Um, it's, uh, dry.", "It's, dry."),
        ("No, um. Uh, iPhones. Um... Uh-huh.", "No. iPhones. Uh-huh."),
        ("Um, uh. The ERM fell, uh?", "The ERM fell?"),
    ],
)
def test_fillers_go_and_the_sentences_stay_whole(heard, written):
    words = [Word(start_ms=0, end_ms=1, text=text) for text in heard.split()]
    assert spell(without_fillers(words, "en")) == written
    assert spell(without_fillers(words, "de")) == heard


@pytest.mark.parametrize("sound", ["tone", "noise"])
def test_no_text_is_written_over_a_sound_that_was_taken_for_speech(hear, sound):
    tone = 0.1 * np.sin(2 * np.pi * 1000 * np.arange(12 * SECOND) / SECOND)
    noise = np.random.default_rng(0).normal(0, 0.05, 12 * SECOND)
    assert not words_of(hear(tone if sound == "tone" else noise, vocabulary=["Saturn", "Earmark"]))


def test_a_long_vocabulary_applies_to_the_end_and_changes_nothing_else(hear, news, speak):
    samples = np.concatenate([news[-40 * SECOND :], speak("Our guest today is Catherine.", "en-us")])
    plain = spell(words_of(hear(samples, language="en")))
    name = "Katherine" if "Catherine" in plain else "Catherine"  # Processors differ in which they hear.
    terms = [*(f"Quixotl{n}" for n in range(500)), name, "JUPITER"]
    hinted = spell(words_of(hear(samples, language="en", vocabulary=terms)))
    assert hinted.endswith(f" is {name}.")
    assert hinted.rpartition(" is ")[0] == plain.rpartition(" is ")[0].replace("Jupiter", "JUPITER")


def test_a_ctranslate2_folder_runs_through_faster_whisper(hear, news):
    shards = hear(news[: 9 * SECOND], asr_model=str(ctranslate2_folder(checkpoint(TINY), "int8")))
    assert shards[0].method == "faster-whisper, int8"
    assert "railway bridge" in text_of(shards)
    assert 800 < words_of(shards)[0].start_ms < 1300


@pytest.fixture
def wide_model(tmp_path):
    """whisper-tiny stored like the large models: in float16, and reading 128 mel bands."""
    folder = shutil.copytree(checkpoint(TINY).folder, tmp_path / "wide")
    weights = load_file(folder / "model.safetensors")
    narrow, wide = (FeatureExtractor(feature_size=bands).mel_filters for bands in (80, 128))
    blend = narrow @ wide.T
    blend /= blend.sum(axis=1, keepdims=True)
    weights["model.encoder.conv1.weight"] = np.einsum(
        "onk,nw->owk", weights["model.encoder.conv1.weight"], blend
    )
    save_file(
        {name: value.astype(np.float16, "C") for name, value in weights.items()}, folder / "model.safetensors"
    )
    (folder / "config.json").write_text(json.dumps(checkpoint(TINY).config | {"num_mel_bins": 128}))
    return folder


@pytest.mark.parametrize("converted", [False, True])
def test_a_model_with_128_bands_loads(hear, news, wide_model, converted):
    folder = ctranslate2_folder(checkpoint(str(wide_model)), "int8") if converted else wide_model
    assert "railway bridge" in text_of(hear(news[: 9 * SECOND], asr_model=str(folder)))


@pytest.mark.parametrize("size", ["base", "small"])
def test_larger_models_read_the_demo(hear, news, size):
    text = text_of(hear(news[: 8 * SECOND], asr_model=f"openai/whisper-{size}"))
    assert text.startswith("welcome to the town news. our first story is the old railway bridge")


@pytest.mark.parametrize("setting", ["asr_digits", "redact"])
def test_dictated_digits_are_spelt_out_where_they_matter(hear, speak, setting):
    samples = speak(
        "The number is four, seven, one, nine, two, eight, three, five, six, four, two, one.", "en-us"
    )
    heard = spell(words_of(hear(samples, language="en", **{setting: True})))
    assert "seven" in heard.lower() and not any(map(str.isdigit, heard))
