import unicodedata
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from builders import WORD_MS, make_transcript, make_words
from earmark.search import service
from earmark.search.records import Filter, Query

one_store = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.mark.parametrize(
    ("language", "query", "marked"),
    [
        ("en", "CRACKED pillar", "Deep [cracks] in two [pillars]."),
        ("en", "mouse run", "The [mice] [ran] away."),
        ("en", "cafe", "At the [Café] Royal."),
        ("en", "smith", "It is [Smith]'s turn."),
        ("en", "don't", "I [don’t] know."),
        ("en", "covid-19", "Since [Covid 19] began."),
        ("es", "cancion", "Tres [canciones] nuevas."),
        ("es", "pedir", "Ella [pidió] agua."),
        ("es", unicodedata.normalize("NFD", "AÑO"), "Dos [años] más."),
        ("fi", "kaupunki", "Asun [kaupungissa] nyt."),
        ("fi", "Helsingistä", "Hän muutti [Helsinkiin]."),
        ("fi", "paivaa", "Hyvää [päivää]."),
        ("hi", "किताब", "ये [किताबें] नई हैं।"),
        ("hi", "जरूरत", "इसकी [ज़रूरत] है।"),
        ("de", "STRASSE", "Die [Straße] ist zu."),
        ("zh", "天气 北京", "今天[北京]的[天气]很好。"),
        ("zh", "iphone", "我的[iPhone]坏了。"),
        ("ja", "東京", "明日[東京]へ行きます。"),
        ("th", "ภาษาไทย", "ฉันพูด[ภาษาไทย]ได้"),
        ("ko", "서울", "저는 [서울]에서 삽니다."),
        ("ar", "كتب", "هو [كَتَبَ] رسالة"),
    ],
)
def test_a_word_is_found_in_any_form(bench, language, query, marked):
    bench.add("a", ["Nothing else.", marked.replace("[", "").replace("]", "")], language=language)
    assert bench.marked(query) == [marked]


@pytest.mark.parametrize(
    ("language", "query", "text"),
    [
        ("hi", "कल", "यह काला है।"),
        ("ja", "京東", "明日東京へ行きます。"),
        ("en", "art", "Start the party."),
        ("en", "3.5", "From 5 to 3."),
        ("en", '"stone pillar"', "Two stone pillars."),
        ("en", "“pillars stone”", "Two stone pillars."),
        ("en", "stone bridge", "Two stone pillars."),
        ("en", "care", "A red car."),  # In Spanish, the two have one stem.
    ],
)
def test_what_only_looks_alike_is_not(bench, language, query, text):
    bench.add("a", [text], language=language)
    bench.add("b", ["Hola."], language="es")
    assert bench.search.find(Query(text=query, mode="words")).total == 0


def test_a_hit_is_the_moment_of_its_words(bench):
    bench.add("a", ["Good evening.", "The old bridge is closed."], ["Ann", "Bo"])
    (hit,) = bench.hits("old bridges")
    assert (hit.start_ms, hit.end_ms) == (3 * WORD_MS, 5 * WORD_MS)
    assert (hit.recording.id, hit.segment, hit.speaker, hit.match) == ("a", "s1", "Bo", "words")


@pytest.mark.parametrize("query", ["in March. Yes! Engineers came", '"in march yes engineers came"'])
def test_a_phrase_runs_across_sentences_and_is_found_once(bench, query):
    bench.add("a", ["It closed in March.", "Yes.", "Engineers came today.", "Yes."])
    assert bench.marked(query) == ["It closed [in March. Yes. Engineers came] today."]
    assert [(hit.start_ms, hit.end_ms) for hit in bench.hits(query)] == [(2 * WORD_MS, 7 * WORD_MS)]


def test_a_phrase_keeps_to_its_channel_and_ends_at_a_long_pause(bench):
    first, aside, second, late = make_transcript(["My number is", "Mm-hm.", "five six.", "Seven."]).segments
    late = late.model_copy(
        update={"start_ms": 60_000, "end_ms": 61_000, "words": make_words("Seven.", 60_000)}
    )
    bench.add("a", segments=[first, aside.model_copy(update={"channel": 1}), second, late])
    assert bench.marked('"number is five"') == ["My [number is five] six."]
    assert bench.marked('"six seven"') == []


def test_a_long_phrase_must_match_to_its_end(bench):
    words = [f"w{n}" for n in range(60)]
    bench.add("a", [" ".join(words[:3]), " ".join(words[3:])])
    assert len(bench.hits(f'"{" ".join(words)}"')) == 1
    assert bench.hits(f'"{" ".join(words[:-1])} other"') == []


names = count()
letters = st.lists(st.sampled_from("abc"), min_size=1, max_size=6)


@one_store
@given(st.lists(letters, min_size=1, max_size=8), letters, st.integers(0, 5), st.integers(0, 8))
def test_phrases_agree_with_a_scan(bench, sentences, other, first, length):
    bench.add(name := f"r{next(names)}", list(map(" ".join, sentences)))
    said = [(n, word) for n, sentence in enumerate(sentences) for word in sentence]
    phrase, expected = [word for _, word in said[first : first + length]] or other, {}
    for start, (n, _) in enumerate(said):
        if [word for _, word in said[start : start + len(phrase)]] == phrase:
            expected.setdefault(f"s{n}", start * WORD_MS)
    found = bench.search.find(Query(text=f'"{" ".join(phrase)}"', filter=Filter(recordings=[name])))
    assert [(hit.segment, hit.start_ms) for hit in found.hits] == list(expected.items())
    assert found.total == len(expected)


def test_operators_are_plain_words(bench):
    bench.add("a", ["Cats or dogs.", "Cats and <b>mice</b>.", "Not near cats."])
    assert bench.marked("cats OR dogs") == ["[Cats or dogs]."]
    assert bench.marked('NOT NEAR(cats*"') == ["[Not near cats]."]
    assert bench.marked("<b>mice") == ["Cats and <[b>mice]</b>."]
    assert bench.marked("* ^ ' \" \x00") == []


@one_store
@given(st.text(min_size=1, max_size=40) | st.text("ab \"'*()-:^.北ก่́ि\u200d", max_size=12))
def test_any_text_can_be_asked_and_finds_itself(bench, text):
    bench.add(name := f"r{next(names)}", [f"{text} end"])
    hits = bench.hits(text, recordings=[name])
    assert [hit.text for hit in hits] == [f"{text} end"] * any(map(str.isalnum, text))


def test_exact_matches_come_first_and_no_recording_fills_the_page(bench):
    bench.add("much", ["The budget."] * 6)
    bench.add("little", ["Budgets.", "A budget."])
    order = [(hit.recording.id, hit.segment) for hit in bench.hits("budget")]
    assert order[:3] == [("much", "s0"), ("much", "s1"), ("little", "s1")]
    assert order[-1] == ("little", "s0")


def test_pages_add_up_and_a_cut_is_told(bench, monkeypatch):
    for name in "abc":
        bench.add(name, ["A tree.", "Trees."] * 4)
    pages = [bench.search.find(Query(text="tree", offset=n, limit=5)) for n in range(0, 25, 5)]
    assert [hit for page in pages for hit in page.hits] == bench.hits("tree")
    assert {(page.total, page.capped) for page in pages} == {(24, False)}
    monkeypatch.setattr(service, "MOST_MATCHES", 15)
    found = bench.search.find(Query(text="tree"))
    assert (found.total, found.capped) == (15, True)
    assert {hit.recording.id for hit in found.hits if hit.match == "words"} == {"c"}
