"""Prosody, the TextGrid, and the dictionary's words."""

import base64
from dataclasses import replace

import numpy as np
import pytest

from earmark.records.phonetics import Phone
from earmark.records.speakers import Speakers, Turn
from earmark.timeline import span
from earmark_phonetics.contours import COLUMNS, PITCH
from earmark_phonetics.dictionary_words import words_of
from earmark_phonetics.pronunciation import pronunciations
from earmark_phonetics.voices import Habits

FIRST, SECOND = "Seven yellow lemons were rolling along", "Nobody really remembers why"


def test_each_voice_is_scored_against_its_own_habits(say, analyse, tiers):
    low, high = say(FIRST), say(SECOND, voice="Female2")
    offset = len(low.samples) // 16
    moved = high.segments[0].at(offset + 500, offset + high.segments[0].end_ms)
    both = replace(low, samples=np.concatenate([low.samples, high.samples]), segments=[*low.segments, moved])
    turns = [
        Turn(speaker=f"S{n}", start_ms=it.start_ms, end_ms=it.end_ms) for n, it in enumerate(both.segments, 1)
    ]
    name = 'Dr "Ñ"\n!'

    made, _ = analyse(
        both, transcribed=False, speakers=Speakers(method="test", turns=turns), speaker_names={"S2": name}
    )

    man, woman = made.phonetics.voices
    assert (man.name, woman.name) == ("S1", name)
    assert 80 < man.pitch_hz < 130 and woman.pitch_hz > 1.5 * man.pitch_hz
    (prosody,) = made.phonetics.prosody
    pitch = np.frombuffer(base64.b64decode(prosody.pitch), np.int8)
    for own in np.split(pitch, [offset // prosody.step_ms]):
        assert abs(own[own != -128].mean() / 25) < 0.3
    assert (pitch[: 400 // prosody.step_ms] == -128).all()
    assert any(pause.start_ms < offset < pause.end_ms for pause in made.phonetics.pauses)
    assert tiers(made)['speaker Dr "Ñ" !'] == [(moved.start_ms, moved.end_ms, 'Dr "Ñ" !')]


def test_an_octave_error_is_left_out():
    rows = np.ones((200, COLUMNS), np.float32)
    rows[:, PITCH] = np.linspace(100, 130, 200)
    rows[:3, PITCH] = 55, 260, np.nan
    (habits := Habits()).add(rows, 20)

    pitch = habits.scored(rows)[:, PITCH]

    assert np.isnan(pitch[:3]).all()
    assert (pitch[3:].mean(), pitch[3:].std()) == pytest.approx((0, 1), abs=0.03)


def test_a_word_said_louder_gains_emphasis(say, analyse):
    speech = say(FIRST, SECOND)
    (plain, _), word = analyse(speech), speech.words[2]
    speech.samples /= 3
    speech.samples[16 * word.start_ms : 16 * word.end_ms] *= 3

    stressed, _ = analyse(speech)

    before, after = (it.phonetics.emphasis["s0.0"] for it in (plain, stressed))
    assert after[2] > before[2] + 0.5 > 0


def test_praat_opens_a_tier_for_everything_on_each_channel(say, analyse, tiers):
    made, sharpened = analyse(say(FIRST), say("Mañana llega", language="es", channel=1))

    read = tiers(made)

    spanish = next(it for it in sharpened.segments if it.channel == 1)
    assert read["words 2"] == [(it.start_ms, it.end_ms, it.text) for it in spanish.words]
    assert read["phones 2"] == [(it.start_ms, it.end_ms, it.symbol) for it in made.phones if it.channel == 1]
    assert read["sounds"][0][2] == "speech"
    for tier in "intensity (dB) 1", "envelope (RMS) 1", "MFCC 1":
        assert all(abs(a[0] - b[0]) <= 25 for a, b in zip(read[tier], read["phones 1"], strict=True))
    assert 80 < np.median([float(label) for *_, label in read["pitch (Hz) 1"]]) < 130
    assert len(read["MFCC 1"][0][2].split()) == 12


@pytest.mark.parametrize("length", [0, 100, 32_000])
@pytest.mark.parametrize("transcribed", [True, False])
def test_a_recording_without_speech(say, analyse, tiers, length, transcribed):
    made, _ = analyse(
        replace(say(), samples=np.zeros(length + 16)), transcribed=transcribed, dictionary_words="kmeans"
    )

    assert (made.phones, made.phonetics.terms, made.phonetics.voices, made.phonetics.pauses) == (
        [],
        [],
        [],
        [],
    )
    assert not made.chapters and not made.phonetics.topic_map
    assert tiers(made)["phones"] == []


@pytest.mark.parametrize(
    ("method", "text"),
    [("search", "the government closed another bridge"), ("kmeans", "black stone bridge house")],
)
def test_the_dictionary_makes_words_of_phones(method, text):
    said = [(n, symbol) for n, word in enumerate(text.split()) for symbol in pronunciations(word, "en")[0]]
    phones = [Phone(symbol=symbol, start_ms=80 * n, end_ms=80 * n + 80) for n, (_, symbol) in enumerate(said)]
    scores = np.repeat(np.float32([[2 * (n % 2)] * COLUMNS for n, _ in said]), 8, axis=0)

    found = words_of(phones, scores, span(0, phones[-1].end_ms), "en", method)

    assert " ".join(word.text for word in found) == text
