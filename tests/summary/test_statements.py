import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import WORD_MS, make_transcript
from earmark.text import words
from earmark_summary.material import Material


def material(sentences, speakers=None, language="en"):
    return Material(make_transcript(sentences, speakers, language), np.ones((len(sentences), 1), np.float32))


@pytest.mark.parametrize(
    ("language", "said", "written"),
    [
        ("en", "Um, so, we we need a, uh, new b- button.", "We need a new button."),
        ("en", "Yeah , it 's , you know , in the in the box .", "It's in the box."),
        ("en", "Hi Chris, the parcel left on Monday and", "The parcel left on Monday."),
        (
            "en",
            "However, it's basically kind of slow in like the evening and stuff.",
            "It's slow in the evening.",
        ),
        ("en", "I've been having just been feeling sick.", "I've just been feeling sick."),
        ("es", "Bueno, eh, el el tren sale hoy.", "El tren sale hoy."),
        ("fi", "No siis se on niinku tosi kallis.", "Se on tosi kallis."),
        ("hi", "हम्म, ट्रेन धीरे धीरे चलती है", "ट्रेन धीरे धीरे चलती है।"),
    ],
)
def test_disfluencies_go(language, said, written):
    assert [each.text for each in material([said], language=language).statements] == [written]


@pytest.mark.parametrize(
    "said",
    [
        "Do you know the code is five five 7 7?",
        "The ER needs a 5 mm needle.",
        "She had had a holiday in Bora Bora.",
        "I like this kind of tea.",
        "Right now the price is $4.50 (about £3).",
        "That was kind of you.",
        "It looks just like a duck.",
        "Well water is not safe.",
        "Take vitamin d daily.",
        "-5 degrees is cold.",
        "Dr. Smith said so.",
    ],
)
def test_what_only_looks_like_a_disfluency_stays(said):
    assert [each.text for each in material([said]).statements] == [said]


@pytest.mark.parametrize(
    ("said", "reported"),
    [
        (
            "I was charged twice for my order.",
            "The customer says that they were charged twice for their order.",
        ),
        ("The US parcel is late.", "The customer says that the US parcel is late."),
        ("Please check your records.", "The customer asks the agent to check their records."),
        ("You never called me.", "The customer tells the agent, “You never called me.”"),
        ("I told them twice.", "The customer says, “I told them twice.”"),
        ("I think we should wait.", "The customer says, “I think we should wait.”"),
        ("The parcel is late.", "The customer tells the agent that the parcel is late."),
        ("Ben is my brother.", "The customer says that Ben is their brother."),
        ("Where is the parcel?", "The customer asks, “Where is the parcel?”"),
    ],
)
def test_speech_is_reported_only_where_its_sense_is_safe(said, reported):
    call = material([said, "Let me look."], ["Customer", "Agent"])
    assert call.attributed(call.statements[0]) == reported


@pytest.mark.parametrize(
    ("language", "said", "fault"),
    [
        ("en", "The headache probably around seven or eight.", "partial"),
        ("en", "If the parcel arrives after the weekend.", "partial"),
        ("en", "We moved the, to a server the is faster.", "garbled"),
        ("en", "They never sent it to the warehouse.", "leaning"),
        ("en", "The second is much cheaper to run.", "leaning"),
        ("en", "Let's move on to the next slide.", "idle"),
        ("es", "Eso nos ha hecho mucho daño este invierno.", "leaning"),
        ("hi", "उससे हमें इस साल बहुत नुकसान हुआ।", "leaning"),
    ],
)
def test_what_cannot_stand_alone_is_known(language, said, fault):
    (statement,) = material([said], language=language).statements
    assert getattr(statement.form, fault) >= 1


def test_a_plain_statement_has_no_fault_and_outranks_chatter():
    said = material(
        ["The council will repair the bridge before October.", "I guess you could maybe do stuff."]
    )
    plain, chatter = said.statements
    assert plain.form.faults == 0
    assert said.grades[plain.place, False] > said.grades[chatter.place, False] + 2


def test_unpunctuated_sentences_are_found_across_segments():
    said = material(["the bridge was closed after the flood so we took the", "ferry across the river"])
    assert [each.text for each in said.statements] == [
        "The bridge was closed after the flood.",
        "We took the ferry across the river.",
    ]
    assert said.statements[1].time.start_ms == 8 * WORD_MS


SPEECH = "um so we I you know not never 5 the pump , . ? - and but if like b- button it's".split()  # noqa: SIM905


@given(st.lists(st.sampled_from(SPEECH), min_size=1, max_size=120))
def test_statements_add_no_word_and_lose_no_figure(said):
    found = material([" ".join(said)]).statements
    kept = [token.form for each in found for token in each.tokens if token.role != "marks"]
    remaining = iter(words(" ".join(said)))
    assert all(word in remaining for word in kept)
    assert kept.count("5") == said.count("5")
    assert ("not" in kept) == ("not" in said)
    assert all(len(each.tokens) <= 70 for each in found)
