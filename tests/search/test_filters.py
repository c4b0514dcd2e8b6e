from datetime import date

import pytest

from earmark.records.index import key_of
from earmark.records.sounds import Sound
from earmark.search.records import Filter


@pytest.fixture
def library(bench):
    sounds = [
        Sound(start_ms=0, end_ms=700, label="speech", music=True),
        Sound(start_ms=700, end_ms=5920, label="speech"),
        Sound(start_ms=5920, end_ms=9000, label="applause"),
    ]
    lines = ["Radio first.", "And then a few more words to pass the time away here.", "Radio last."]
    bench.add("gala", lines, ["Zoë", "Bo", "Bo"], sounds=sounds, metadata={"series": "Arts", "live": True})
    bench.add("Éxito", ["La radio."], ["Bo"], "es", date(2021, 6, 30), metadata={"series": "News", "tape": 7})
    bench.add("hum", day=date(2019, 1, 1), sounds=[Sound(start_ms=0, end_ms=9, label="music")])
    return bench


FIRST, LAST, SPANISH = "Radio first.", "Radio last.", "La radio."


@pytest.mark.parametrize(
    ("wanted", "texts"),
    [
        ({}, {FIRST, LAST, SPANISH}),
        ({"speakers": ["zoe"]}, {FIRST}),
        ({"speakers": ["Bo", "Nobody"]}, {LAST, SPANISH}),
        ({"speakers": ["Bo"], "languages": ["en-GB"]}, {LAST}),
        ({"sounds": ["music"]}, {FIRST}),
        ({"sounds": ["applause"]}, {LAST}),
        ({"sounds": ["applause"], "speakers": ["Zoë"]}, set()),
        ({"since": "2021-06-30", "until": "2021-06-30"}, {SPANISH}),
        ({"until": "2021-06-29"}, {FIRST, LAST}),
        ({"metadata": {"series": "arts", "live": "true"}}, {FIRST, LAST}),
        ({"metadata": {"tape": "7"}}, {SPANISH}),
        ({"metadata": {"tape": "7", "series": "Arts"}}, set()),
        ({"recordings": ["Éxito"]}, {SPANISH}),
        ({"recordings": [key_of("gala"), "unknown"]}, {FIRST, LAST}),
    ],
)
def test_a_sentence_must_pass_every_filter(library, wanted, texts):
    assert {hit.text for hit in library.hits("radio", **wanted)} == texts


def test_the_catalogue_is_sorted_paged_and_filtered(library):
    def ids(**asked):
        return [entry.id for entry in library.search.catalogue(**asked).entries]

    assert ids() == ["Éxito", "gala", "hum"]
    assert ids(sort="name", descending=False, offset=1) == ["gala", "hum"]
    assert ids(sort="duration", limit=1) == ["gala"]
    assert ids(filter=Filter(sounds=["music"])) == ["gala", "hum"]
    assert ids(text="NEWS exit") == ["Éxito"]
    page = library.search.catalogue(limit=1)
    assert (page.total, page.duration_ms, page.entries[0].speakers) == (3, 18 * 370, ["Bo"])
    assert page.model_dump()["entries"][0]["key"] == key_of("Éxito")


def test_facets_count_recordings(library):
    facets = library.search.facets()
    assert facets.speakers == {"Bo": 2, "Zoë": 1}
    assert facets.sounds == {"music": 2, "applause": 1, "speech": 1}
    assert facets.metadata == {"series": {"Arts": 1, "News": 1}, "live": {"true": 1}, "tape": {"7": 1}}
    assert (facets.since, facets.until) == (date(2019, 1, 1), date(2021, 6, 30))
    assert library.search.facets(Filter(speakers=["Zoë"])).languages == {"en": 1}


def test_an_empty_library_answers(bench):
    assert bench.hits("radio") == bench.search.catalogue().entries == bench.search.themes().themes == []
    assert bench.search.facets().since is None
