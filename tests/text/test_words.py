import pytest
from hypothesis import given
from hypothesis import strategies as st

from builders import make_transcript
from earmark.text import content_lemmas, lexicon, words
from earmark.text.phrases import parse
from earmark.text.reading import Reading
from earmark.text.tables import WordTable
from earmark.text.tokens import count_words


def test_devanagari_words_keep_their_vowel_signs():
    assert words("भारतीय किसानों ने कहा।") == ["भारतीय", "किसानों", "ने", "कहा"]


def test_technical_words_stay_whole():
    assert words("Node.js, C++ and #2234 cost 1,200.50.") == [
        "node.js",
        "c++",
        "and",
        "#2234",
        "cost",
        "1,200.50",
    ]


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("en", "Um, yeah, the children were running 25 tests", ["child", "run", "test"]),
        ("es", "Pues los gatos comieron pescado", ["gato", "comer", "pescado"]),
        ("hi", "किसानों ने बहुत किताबें खरीदीं", ["किसान", "किताब", "खरीदना"]),
        ("fi", "No niissä taloissa on ikkunoita", ["talo", "ikkuna"]),
        ("zh", "我们讨论气候变化", ["讨论", "气候变化"]),
        ("xx", "Some Words", ["some", "words"]),
    ],
)
def test_content_lemmas(language, text, lemmas):
    assert content_lemmas(text, language) == lemmas


@pytest.mark.parametrize(
    ("language", "text", "phrases"),
    [
        ("en", "The solar panel charges the battery pack quickly.", ["solar panel", "battery pack"]),
        ("en", "we need to test a lot of interesting test cases in New York", ["test cases", "New York"]),
        (
            "es",
            "El panel solar carga la batería de litio.",
            ["panel solar", "batería", "batería de litio", "litio"],
        ),
        ("hi", "जलवायु परिवर्तन से किसानों को घर छोड़ना पड़ता है।", ["जलवायु परिवर्तन", "किसान", "घर"]),
        ("fi", "Puhumme uusiutuvasta energiasta ja metsistä.", ["uusiutuva energia", "metsä"]),
        ("de", "Der Klimawandel trifft die Landwirtschaft hart.", ["Klimawandel", "Landwirtschaft"]),
    ],
)
def test_noun_phrases_leave_out_verbs_and_empty_words(language, text, phrases):
    assert [phrase.text for phrase in parse(text, language).phrases if phrase.whole] == phrases


def test_text_without_spaces_is_counted_in_words():
    assert count_words("我们讨论气候变化") == 4
    assert count_words("किसानों ने कहा") == 3


@given(st.text(), st.sampled_from(["en", "es", "hi", "fi", "zh"]))
def test_tokens_cover_any_text_in_order(text, language):
    spans = list(lexicon(language).split(text))
    assert "".join("".join(text[start:end] for start, end in spans).split()) == "".join(text.split())
    assert all(phrase.key for phrase in parse(text, language).phrases)


def test_a_phrase_is_timed_by_its_own_words():
    (segment,) = make_transcript(["We bought, at last, a (solar) heat pump today."]).segments
    reading = Reading(segment)
    time = reading.time_of(next(phrase for phrase in reading.phrases if phrase.text == "heat pump").tokens)
    assert (time.start_ms, time.end_ms) == (segment.words[6].start_ms, segment.words[7].end_ms)


def test_a_word_table_is_read_from_its_source_once(tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path / "a cache?"))
    first = WordTable("wordfreq", "xx", lambda language: [("talo", 0.5), ("it's", 0.25)])
    again = WordTable("wordfreq", "xx", lambda language: [])
    assert dict(first) == dict(again) == {"talo": 0.5, "it's": 0.25}
    assert "Talo" not in again
    assert not WordTable("wordfreq", "../yy", lambda language: [])
