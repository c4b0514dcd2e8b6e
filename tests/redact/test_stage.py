"""The audio, the findings and the other artifacts that redaction hands on."""

import numpy as np
import pytest
import soundfile

from builders import make_media, make_transcript
from earmark.audio import SAMPLE_RATE, SAMPLES_PER_MS, Audio
from earmark.metrics.redaction import Item, fates
from earmark.records.media import Cue, Media
from earmark.records.sounds import Sounds
from earmark.records.speakers import Speakers, Turn
from earmark.timeline import Timeline, span
from earmark_redact import RedactSettings, redact
from earmark_redact.keypad import COLUMNS_HZ, ROWS_HZ, keypad_tones

CARD = "Good morning my card number is 4242 4242 4242 4242 thank you and goodbye"  # from 2220 to 3700 ms


def noise(length_ms, level=0.05, seed=0):
    return np.random.default_rng(seed).normal(0, level, length_ms * SAMPLES_PER_MS)


def tones(length_ms, *hertz):
    time = np.arange(length_ms * SAMPLES_PER_MS) / SAMPLE_RATE
    return sum(0.1 * np.sin(2 * np.pi * hz * time) for hz in hertz)


def at(samples, start_ms, added):
    samples[start_ms * SAMPLES_PER_MS :][: len(added)] += added
    return samples


def run(files, media, transcript, speech=None, speakers=None):
    sounds = Sounds(method="test", sounds=[], speech=speech) if speech else None
    given = {"ingest": media, "sounds": sounds, "speakers": speakers, "transcript": transcript}
    return redact.run(**given, settings=RedactSettings(redact=True), files=files)


def changed(files, before, after):
    """The spans in which a stream differs from what it was."""
    old, new = (soundfile.read(files.open(it))[0].reshape(-1, SAMPLES_PER_MS) for it in (before, after))
    moments = np.flatnonzero((old != new).any(axis=1)).tolist()
    return [(it.start_ms, it.end_ms) for it in Timeline(span(n, n + 1) for n in moments).spans]


def delayed(transcript, first, by_ms):
    """With a pause before one word of its only sentence."""
    (segment,) = transcript.segments
    later = [word.at(word.start_ms + by_ms, word.end_ms + by_ms) for word in segment.words[first:]]
    moved = segment.model_copy(update={"words": segment.words[:first] + later, "end_ms": later[-1].end_ms})
    return transcript.model_copy(update={"segments": [moved]})


def test_every_channel_is_bleeped_at_the_words_and_nowhere_else(files):
    media = make_media(files, noise(6000), noise(6000, 0.001, 1))
    made = run(files, media, make_transcript([CARD]), [[span(0, 5180)], []])

    left, right = made.revised["ingest"].channels
    assert changed(files, media.channels[0], left) == changed(files, media.channels[1], right)
    ((start, end),) = changed(files, media.channels[0], left)
    assert 1900 < start <= 2120
    assert 3900 <= end < 4100
    with Audio(files, [left]) as one, Audio(files, [right]) as other:
        assert np.array_equal(
            one.read(start, end), other.read(start, end)
        )  # Nothing of either is left in it.
    assert [(it.kind, it.start_ms, it.end_ms) for it in made.findings] == [("redacted", 2220, 3700)]


def test_digits_that_recognition_dropped_are_bleeped_by_their_voice(files):
    media = make_media(files, noise(9000))
    transcript = delayed(make_transcript([CARD]), 10, 3000)
    voiced = run(files, media, transcript, [[span(0, 3700), span(4300, 5800), span(6700, 8180)]])
    silent = run(files, media, transcript, [[span(0, 3700), span(6700, 8180)]])

    assert 5800 < changed(files, *media.channels, *voiced.revised["ingest"].channels)[-1][1] < 6700
    assert changed(files, *media.channels, *silent.revised["ingest"].channels)[-1][1] < 4300


def test_an_answer_with_no_recognised_words_is_bleeped_and_reported(files):
    media = make_media(files, noise(5000), noise(5000, seed=1))
    speech = [[span(0, 1850)], [span(2500, 3700)]]
    asked = run(files, media, make_transcript(["What is the security code?"]), speech)
    other = run(files, media, make_transcript(["What is the weather like?"]), speech)

    assert [(it.start_ms, it.end_ms) for it in asked.findings] == [(2500, 3700)]
    assert changed(files, media.channels[1], asked.revised["ingest"].channels[1])
    assert not changed(files, media.channels[1], other.revised["ingest"].channels[1])


def test_what_a_script_masks_is_bleeped(files):
    media = make_media(files, noise(6000))
    (segment,) = make_transcript(["I will read it XXXX XXXX XXXX XXXX and that is all"]).segments
    words = [it.model_copy(update={"confidence": None}) if "X" in it.text else it for it in segment.words]
    segments = [segment.model_copy(update={"words": words})]
    transcript = make_transcript([]).model_copy(update={"method": "aligned", "segments": segments})
    made = run(files, media, transcript, [[span(0, 4440)]])

    ((start, end),) = changed(files, *media.channels, *made.revised["ingest"].channels)
    assert start < 1480 < 2960 < end


def test_the_original_is_bleeped_earlier_than_a_respeaker(files):
    both = make_media(files, noise(6000), noise(6000, seed=1))
    media = both.model_copy(update={"channels": both.channels[:1], "respoken": both.channels[1]})
    clean = run(files, media, make_transcript([CARD]), [[span(0, 5180)]]).revised["ingest"]

    ((start, end),) = changed(files, media.respoken, clean.respoken)
    assert start > 1900
    assert changed(files, *media.channels, *clean.channels) == [(0, end)]


def found_keys(files, samples):
    media = make_media(files, samples)
    with Audio(files, media.channels) as audio:
        return keypad_tones(audio, media.duration_ms)


@pytest.mark.parametrize("mistuned", [0.985, 1, 1.015])
def test_each_key_is_found_at_its_shortest(files, mistuned):
    samples, starts = noise(66_000, 0.01), range(1983, 65_000, 4000)  # One lies across two blocks.
    for start, (row, column) in zip(starts, [(a, b) for a in ROWS_HZ for b in COLUMNS_HZ], strict=True):
        at(samples, start, tones(40, row * mistuned, column * mistuned))
    found = found_keys(files, samples)
    assert [it.start_ms for it in found] == pytest.approx(starts, abs=20)


def test_a_key_under_speech_is_found_beside_a_clear_one(files):
    samples = at(at(noise(4000, 0.002), 500, tones(80, 770, 1336)), 2000, tones(80, 852, 1209))
    (keys,) = found_keys(files, at(samples, 1500, noise(1500, 0.15)))
    assert keys.start_ms <= 520
    assert keys.end_ms >= 2060


@pytest.mark.parametrize(
    "hertz", [(350, 440), (480, 620), (1000,), (770,), (659, 1319), range(190, 3000, 190)]
)
def test_other_tones_and_a_voice_are_no_keys(files, hertz):
    assert not found_keys(files, tones(1000, *hertz) / 3)


def test_a_second_pass_changes_nothing(files):
    media = make_media(files, at(noise(12_000, 0.01), 10_000, tones(100, 697, 1477)))
    transcript, speech = delayed(make_transcript([CARD]), 10, 3000), [[span(0, 5000), span(6700, 8180)]]
    first = run(files, media, transcript, speech)
    second = run(files, first.revised["ingest"], first.revised["transcript"], speech)

    assert [it.kind for it in first.revised["ingest"].findings] == ["keypad_tones"]
    assert not found_keys(files, soundfile.read(files.open(first.revised["ingest"].channels[0]))[0])
    assert (second, second.revised) == (first, first.revised)


def test_cues_go_and_speakers_named_by_a_detail_are_renamed(files):
    names = ["+1 202 555 0147", "S1", "ann@example.com", "Speaker 2"]
    media = Media(method="test", duration_ms=9, cues=[Cue(start_ms=0, end_ms=9, text=CARD)])
    turns = Speakers(method="test", turns=[Turn(start_ms=0, end_ms=9, speaker=name) for name in names])
    clean = run(files, media, make_transcript(["Hello."] * 4, names), speakers=turns).revised

    assert not clean["ingest"].cues
    assert [it.speaker for it in clean["transcript"].segments] == ["S2", "S1", "S3", "Speaker 2"]
    assert [it.speaker for it in clean["speakers"].turns] == ["S2", "S1", "S3", "Speaker 2"]


def test_silence_passes_and_a_language_without_rules_is_reported(files):
    assert not run(files, make_media(files, np.zeros(16)), make_transcript([]), [[]]).findings
    (finding,) = run(
        files, Media(method="test", duration_ms=9), make_transcript(["Dzień dobry."], None, "pl")
    ).findings
    assert finding.kind == "redaction_limited"
    assert "spelt out" in finding.message


def test_the_metric_tells_what_is_left_in_text_and_audio():
    said = make_transcript(["It is [card number] two", "and 86 dollars"]).segments
    card, amount = (
        Item(kind="card", value="", spans=[span(740, 1850)]),
        Item(kind="kept", value="", spans=[span(2220, 2960)]),
    )
    leaked, kept = fates([card, amount], said, Timeline([span(700, 1500)]))

    assert (leaked.readable, leaked.audible, leaked.replaced, leaked.bleeped_ms) == (True, True, True, 760)
    assert (kept.replaced, kept.bleeped_ms) == (False, 0)
