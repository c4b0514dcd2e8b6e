"""Phones and word edges."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as some

from earmark.records.phonetics import Phone
from earmark.records.transcript import Word
from earmark.timeline import span
from earmark_phonetics import planning
from earmark_phonetics.edges import retimed
from earmark_phonetics.network import PHONES
from earmark_phonetics.pronunciation import model_of, pronunciations
from earmark_phonetics.records import AlignedWord
from earmark_phonetics.warping import warp

ENGLISH = "Engineers found deep cracks beneath seven stone pillars", "Buses carry passengers across town"
SPANISH = "Mañana visitamos cinco pueblos pequeños cerca del río", "Tenemos mucho trabajo esta semana"


def late(words):
    return [word.at(word.start_ms + 130, word.end_ms + 130) for word in words]


def errors_ms(speech, sharpened):
    found = [word for segment in sharpened.segments for word in segment.words]
    return [abs(a.start_ms - b.start_ms) for a, b in zip(speech.words, found, strict=True)]


@pytest.mark.parametrize(
    ("language", "sentences", "opening"), [("en", ENGLISH, "EH N JH"), ("es", SPANISH, "m a ɲ a n a b i s")]
)
def test_late_words_are_moved_to_their_sound(say, analyse, language, sentences, opening):
    speech = say(*sentences, language=language)

    made, sharpened = analyse(speech, words=late)

    assert np.median(errors_ms(speech, sharpened)) <= 40
    assert " ".join(phone.symbol for phone in made.phones).startswith(opening)
    assert all(a.end_ms <= b.start_ms for a, b in pairwise(made.phones))
    assert all(it.start_ms == it.words[0].start_ms for it in sharpened.segments)
    assert not made.findings


def test_a_word_that_cannot_be_said_spoils_no_other(say, analyse):
    speech = say(*ENGLISH)

    def misheard(words):
        return [it.model_copy(update={"text": "石头"}) if it.text == "beneath" else it for it in late(words)]

    made, sharpened = analyse(speech, words=misheard)

    errors = errors_ms(speech, sharpened)
    assert np.median(errors[:3] + errors[6:]) <= 40
    assert [it.message for it in made.findings] == [
        "1 of 13 words would not align and keep the recogniser's times."
    ]


def test_a_sentence_that_was_never_spoken_keeps_its_times(say, analyse):
    speech = say(*ENGLISH)
    invented = speech.segments[1].words
    speech.samples[16 * invented[0].start_ms :] = 0

    made, sharpened = analyse(speech)

    assert sharpened.segments[1].words[1:] == invented[1:]
    assert sharpened.segments[0].words != speech.segments[0].words
    assert any(it.kind == "not_aligned" and it.end_ms == invented[-1].end_ms for it in made.findings)


def test_nothing_is_made_of_the_sound_under_a_placeholder(say, analyse):
    speech = say(*ENGLISH)
    marks = {"seven": "[card", "stone": "number]"}
    hidden = span(speech.words[5].start_ms + 10, speech.words[6].end_ms - 10)

    made, _ = analyse(
        speech,
        words=lambda words: [it.model_copy(update={"text": marks.get(it.text, it.text)}) for it in words],
    )

    assert not [phone for phone in made.phones if phone.overlap_ms(hidden)]
    assert not made.findings


def test_another_language_gets_free_phones_and_keeps_its_times(say, analyse):
    speech = say(*SPANISH, language="es")
    speech.segments[:] = [it.model_copy(update={"language": "fi"}) for it in speech.segments]

    made, sharpened = analyse(speech, dictionary_words="search")

    assert [it.words for it in sharpened.segments] == [it.words for it in speech.segments]
    assert len(made.phones) > 30
    assert [it.kind for it in made.findings] == ["not_aligned", "no_dictionary"]


def test_stretches_are_cut_at_pauses_and_lose_nothing(say, analyse, tiers, monkeypatch):
    monkeypatch.setattr(planning, "STRETCH_MS", 5000)
    monkeypatch.setattr(planning, "LEEWAY_MS", 3000)
    monkeypatch.setattr("earmark_phonetics.annotating.STRETCHES_A_GRID", 2)
    speech = say(*ENGLISH * 2)

    made, sharpened = analyse(speech, words=late)

    assert np.median(errors_ms(speech, sharpened)) <= 40
    assert [it.name for it in made.exports][:2] == ["phonetics.TextGrid", "phonetics-2.TextGrid"]
    assert [label for *_, label in tiers(made)["words"]] == [word.text for word in speech.words]


@pytest.mark.parametrize(
    ("text", "language", "wanted"),
    [
        ("Don’t,", "en", "D OW N T"),
        ("well-known", "en", "W EH L N OW N"),
        ("1984.", "en", "N AY N T IY N EY T IY F AO R"),
        ("$5", "en", "F AY V D AA L ER"),
        ("Zorblat", "en", "Z AO R B L AE T"),
        ("¿Guerra?", "es", "g e r a"),
        ("cigüeña", "es", "θ i g w e ɲ a"),
        ("quince", "es", "k i n s e"),
        ("8", "es", "o tʃ o"),
    ],
)
def test_pronunciations(text, language, wanted):
    assert tuple(wanted.split()) in pronunciations(text, language)


@given(some.text("aeñç'’-.,:$%&@+0123456789٣²ßİ石 ", max_size=12), some.sampled_from(["en", "es"]))
def test_any_text_is_said_in_phones_that_have_a_model(text, language):
    assert {model_of(symbol) for way in pronunciations(text, language) for symbol in way} <= set(PHONES)


@given(some.lists(some.tuples(some.integers(0, 300), some.integers(-400, 400), some.booleans()), min_size=1))
def test_retimed_words_stay_in_order(drawn):
    words, now = [], 400
    for length, error, aligned in drawn:
        heard = Word(text="a", start_ms=now + error, end_ms=now + error + length)
        phones = [Phone(symbol="AH", start_ms=now, end_ms=(now := now + 30 + length))] if aligned else []
        words.append(AlignedWord(word=heard, language="en", phones=phones))

    found = list(retimed(words, span(0, now + 2000)))

    if any(it.phones for it in words):
        assert all(a.start_ms < a.end_ms <= b.start_ms for a, b in pairwise(found))
    else:
        assert found == [it.word for it in words]


def test_warping_moves_an_edge_to_where_the_feature_changes():
    frames = np.repeat(np.float32([0, 3, 3, -1]), [12, 8, 10, 10])[:, None]

    assert warp(frames, np.array([0, 10, 20, 31, 40])).tolist()[1::2] == [12, 30]
