import numpy as np
import pytest

import earmark
from builders import NEWS_TEXT
from commands import Command
from earmark.embedding_settings import DEFAULT_EMBEDDING_MODEL as MODEL
from earmark.errors import UnavailableError
from earmark.models.embedding import embedder, embedding_models
from earmark.records.index import key_of
from earmark.runners.local.library import Library
from earmark.search import open_search
from earmark.search.meaning import SHORTLIST
from earmark.search.records import Filter, Query
from earmark.themes.clusters import unit


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("news")
    earmark.index(NEWS_TEXT, out=folder / "out", home=folder / "home", id="news")
    return folder / "home"


@pytest.fixture(scope="module")
def news(home):
    with Library(home) as library, open_search(library.desk) as search:
        yield search


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("puente dañado", "bridge"),
        ("चंद्र ग्रहण", "moon"),
        ("junaliikenne", "trains"),
        ("astronomy", "telescope"),
    ],
)
def test_meaning_is_found_across_languages(news, query, word):
    hit = news.find(Query(text=query, mode="meaning")).hits[0]
    assert word in hit.text.lower()
    assert hit.match == "meaning"
    assert hit.chapter


def test_words_come_before_meaning_and_quotes_rule_it_out(news):
    hits = news.find(Query(text="flour")).hits
    assert [hit.match for hit in hits] == sorted((hit.match for hit in hits), reverse=True)
    assert {hit.match for hit in hits} == {"phrase", "meaning"}
    assert len({hit.segment for hit in hits}) == len(hits)
    assert {hit.match for hit in news.find(Query(text='"flour"')).hits} == {"phrase"}
    assert news.find(Query(text="football")).hits == []


def test_the_shortlist_keeps_the_nearest_under_a_filter_too(bench):
    query, count = embedder(MODEL).embed(["rain"])[0], 5 * SHORTLIST
    chance = np.random.default_rng(0)
    noise = unit(chance.normal(size=(count, len(query))).astype(np.float32))
    vectors = unit(noise + chance.exponential(0.15, (count, 1)).astype(np.float32) * query)
    speakers = [f"S{n % 3}" for n in range(count)]
    bench.add(
        "a", ["One two three."] * count, speakers, vectors=vectors, fingerprint=embedding_models(MODEL)[MODEL]
    )
    for wanted in ([], ["S1"], ["S0", "S2"]):
        hits = bench.search.find(
            Query(text="rain", mode="meaning", filter=Filter(speakers=wanted), limit=10)
        ).hits
        cosines = np.sort(
            [v @ query for v, it in zip(vectors, speakers, strict=True) if it in wanted or not wanted]
        )
        assert [hit.similarity for hit in hits] == pytest.approx(cosines[::-1][:10], abs=0.003)
        assert all(hit.speaker in wanted for hit in hits if wanted)


def test_vectors_of_another_model_are_left_out_and_that_is_told(bench):
    vectors = embedder(MODEL).embed(["It will rain today."])
    bench.add("ours", ["It will rain today."], vectors=vectors, fingerprint=embedding_models(MODEL)[MODEL])
    bench.add("theirs", ["It will rain today."], vectors=vectors[:, :100], fingerprint="another")
    found = bench.search.find(Query(text="wet weather"))
    assert [hit.recording.id for hit in found.hits] == ["ours"]
    assert found.notes[0].startswith("1 of 2 recordings")


def test_sentences_too_short_to_mean_much_are_left_to_words(bench):
    bench.add(
        "a", ["Yes."], vectors=embedder(MODEL).embed(["Yes."]), fingerprint=embedding_models(MODEL)[MODEL]
    )
    assert [bench.search.find(Query(text=text)).total for text in ("yes", "sí")] == [1, 0]


def test_words_are_found_without_the_model(home, tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_EMBEDDING_MODEL", str(tmp_path))
    with Library(home) as library, open_search(library.desk) as search:
        found = search.find(Query(text="flour"))
        assert found.hits
        assert "Only words" in found.notes[0]
        with pytest.raises(UnavailableError):
            search.find(Query(text="flour", mode="meaning"))


def test_themes_group_the_keywords(news):
    themes = news.themes().themes
    (baking,) = [it for it in themes if "sourdough bread" in [keyword.text for keyword in it.keywords]]
    assert "eclipse" not in [keyword.text for keyword in baking.keywords]
    assert baking.recordings == [key_of("news")]


def test_the_command(home):
    search = Command(["search"], {"EARMARK_HOME": str(home)})
    done = search('"in March engineers"', "--speaker", "host", "--since", "2020-01-01")
    assert done.stdout.startswith("town-news.txt  0:0")
    assert "March. Engineers" in done.stdout
    assert search("--rebuild").stdout == "The search store holds 1 recordings.\n"
    refused = search("bridge", "--sound", "bells")
    assert refused.returncode == 2
    assert "applause" in refused.stderr
