import numpy as np
import pytest

from earmark.metrics.keywords import v_measure
from earmark.themes.clusters import cluster, unit
from earmark_keywords import KeywordSettings, keywords
from keywords.programmes import CHAPTERS, stage_inputs, unpunctuated


def find(files, chapters=CHAPTERS, language="en", **settings):
    return keywords.run(**stage_inputs(files, chapters, language), settings=KeywordSettings(**settings))


def texts(found):
    return [keyword.text for keyword in found.keywords]


@pytest.mark.parametrize("chapters", [CHAPTERS, unpunctuated()])
def test_the_subjects_lead_and_nothing_is_a_filler_fragment_or_inflection(files, chapters):
    found = [text.removesuffix("s") for text in texts(find(files, chapters))]
    assert {"heat pump", "sourdough bread", "chess tournament"} <= set(found[:5])
    assert len(found) == len(set(found)) >= 10
    assert not {"pump", "heat", "chess", "um", "yeah", "okay", "topic", "rise", "ferment"} & set(found)


def test_mentions_are_the_times_of_the_words_in_any_inflection(files):
    inputs = stage_inputs(files)
    found = keywords.run(**inputs, settings=KeywordSettings())
    pump = next(keyword for keyword in found.keywords if keyword.text.startswith("heat pump"))
    words = [word for segment in inputs["transcript"].segments for word in segment.words]
    heard = [" ".join(word.text for word in words if word.overlap_ms(mention)) for mention in pump.mentions]
    assert heard == ["heat pumps", "heat pump", "Heat pumps", "heat pump"]


def test_names_have_their_kinds_and_segments(files):
    found = find(files)
    kinds = {entity.text: entity.kind for entity in found.entities}
    assert kinds == {
        "Maria Gonzalez": "person",
        "Uppsala University": "organisation",
        "Finland": "place",
        "Madrid": "place",
        "India": "place",
        "Microsoft": "organisation",
    }
    assert next(entity.segments for entity in found.entities if entity.text == "Finland") == ["s5"]
    assert next(each.entity for each in found.keywords if each.text == "Uppsala University") == "organisation"


def test_clusters_part_the_subjects_and_are_named_after_members(files):
    found = find(files)
    of = {keyword.text: keyword.cluster for keyword in found.keywords}
    assert of["dough"] == of["flour"]
    assert len({of["sourdough bread"], of["chess tournament"], of["compressor"]}) == 3
    assert all(of[name] == n for n, each in enumerate(found.clusters) for name in each.name.split(", "))
    at = {keyword.text: np.array(keyword.position) for keyword in found.keywords}
    assert np.linalg.norm(at["dough"] - at["flour"]) < np.linalg.norm(at["dough"] - at["grandmaster"])


def test_each_topic_has_its_own_keywords(files):
    firsts = [phrases[0].removesuffix("s") for phrases in find(files).by_topic]
    assert firsts == ["heat pump", "sourdough bread", "chess tournament"]


@pytest.mark.parametrize(
    ("language", "text", "best", "place"),
    [
        ("es", "Los paneles solares dan luz en Chile.|Pues un panel solar dura décadas.", "solar", "Chile"),
        ("hi", "जलवायु परिवर्तन से भारत में बाढ़ आती है।|किसान जलवायु परिवर्तन से डरते हैं।", "जलवायु परिवर्तन", "भारत"),
        (
            "fi",
            "Puhumme ilmastonmuutoksesta Ruotsissa.|Ilmastonmuutoksen takia jää sulaa.",
            "ilmastonmuutos",
            "Ruotsi",
        ),
    ],
)
def test_other_languages(files, language, text, best, place):
    found = find(files, [text.split("|")], language)
    assert best in found.keywords[0].text
    assert len(found.keywords[0].mentions) == 2
    assert [(entity.text, entity.kind) for entity in found.entities] == [(place, "place")]


def test_word_counts_lists_the_commonest_words(files):
    found = find(files, keyword_method="word_counts", keyword_count=2)
    assert [text.removesuffix("s") for text in texts(found)] == ["heat", "pump"]


@pytest.mark.parametrize(
    ("chapters", "wanted"), [([], []), ([["Um, yeah."]], []), ([["The volcano."]], ["volcano"])]
)
def test_little_or_nothing_said(files, chapters, wanted):
    found = find(files, chapters)
    assert texts(found) == wanted
    assert len(found.clusters) == len(wanted)


@pytest.mark.parametrize("size", [8, 60])
def test_the_silhouette_finds_the_number_of_clusters(size):
    random = np.random.default_rng(1)
    truth = np.repeat(np.arange(4), size)
    vectors = unit(
        (random.normal(size=(4, 64))[truth] + 0.5 * random.normal(size=(len(truth), 64))).astype("f4")
    )
    assert v_measure(truth, cluster(vectors).labels) == pytest.approx(1)


@pytest.mark.parametrize(
    ("language", "text", "wanted"),
    [
        (
            "en",
            "yesterday sarah okafor flew from new zealand to the united nations",
            {"sarah okafor": "person", "new zealand": "place", "united nations": "organisation"},
        ),
        (
            "en",
            "Former Ohio governor Mary T. Quill uses PayJoin.",
            {"Ohio": "place", "Mary T. Quill": "person"},
        ),
        ("hi", "सुनीता चौहान ने जयपुर में प्याज बेचा।", {"सुनीता चौहान": "person", "जयपुर": "place"}),
        ("fi", "Vieraana on Liisa Korhonen Oulusta.", {"Liisa Korhonen": "person", "Oulu": "place"}),
    ],
)
def test_names_are_found_whole_with_or_without_capitals(files, language, text, wanted):
    assert {entity.text: entity.kind for entity in find(files, [[text]], language).entities} == wanted


def test_a_placeholder_is_no_keyword_or_name(files):
    found = find(
        files, [["The invoice went to [name] at [email address].", "[name] paid with [card number]."]]
    )
    assert (texts(found), found.entities) == (["invoice"], [])
