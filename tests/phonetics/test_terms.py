"""Terms, spoken search, chapters and topics."""

import numpy as np
import pytest

from builders import make_transcript
from earmark.metrics.phonetics import TermScore, score_terms, words_in
from earmark.records.phonetics import Occurrence, Term
from earmark.timeline import span
from earmark_phonetics import discovery, lda, planning
from earmark_phonetics.arrays import unit
from earmark_phonetics.chapters import Phrase, chapters_of
from earmark_phonetics.contours import COLUMNS
from earmark_phonetics.grouping import Inventory
from earmark_phonetics.spotting import spot

LECTURE = (
    "Photosynthesis feeds every green plant",
    "Leaves need light because photosynthesis stops after dark",
    "Some bacteria manage photosynthesis without oxygen",
    "Farmers measure photosynthesis during summer",
)


@pytest.mark.parametrize("stretch_ms", [300_000, 8000])
def test_a_recurring_word_is_found_with_no_transcript(say, analyse, monkeypatch, stretch_ms):
    monkeypatch.setattr(planning, "STRETCH_MS", stretch_ms)
    monkeypatch.setattr(planning, "LEEWAY_MS", 2000)
    monkeypatch.setattr(discovery, "BLOCK_STRETCHES", 1)
    speech = say(*LECTURE)

    made, _ = analyse(speech, transcribed=False)

    term = made.phonetics.terms[0]
    assert [words_in(at, speech.words) for at in term.occurrences] == [("photosynthesis",)] * 4
    assert term.text is None and "S" in term.phones.split()
    assert [it.title for it in made.chapters] == ["Chapter 1"]


def test_a_transcript_names_the_terms_and_keeps_its_own_chapters(say, analyse):
    speech = say(*LECTURE)

    made, own = (analyse(speech, term_chapters=chosen)[0] for chosen in (False, True))

    assert made.phonetics.terms[0].text == "photosynthesis"
    assert "chapters" not in made.index_parts()
    assert own.index_parts()["chapters"][0].title.startswith("photosynthesis")


def test_an_example_is_spotted_at_another_pace():
    random = np.random.default_rng(0)
    example, heard = (unit(random.normal(size=(length, 40))) for length in (20, 300))
    heard[50:70], heard[200:230] = example, example[np.arange(30) * 2 // 3]

    exact, slow = spot(example, heard, 0.6)

    assert exact == pytest.approx((50, 70, 1))
    assert slow[:2] == pytest.approx((200, 230), abs=1)


def test_a_full_inventory_forgets_its_rarest_term():
    common, rare, new = unit(np.random.default_rng(0).normal(size=(3, 240)))
    inventory = Inventory(2)

    numbers = [
        inventory.number(*it)
        for it in [
            (common, 500, 9),
            (rare, 500, 2),
            (new, 500, 2),
            (common, 520, 2),
            (rare, 500, 2),
            (common, 900, 2),
        ]
    ]

    assert numbers == [0, 1, 2, 0, 3, 4]


def phrases(count, changed_from=None):
    random = np.random.default_rng(1)
    return [
        Phrase(
            span(4000 * n + int(random.integers(300)), 4000 * n + 3400),
            random.normal(size=COLUMNS) + 3 * (changed_from is not None and n >= changed_from),
            0,
        )
        for n in range(count)
    ]


def test_chapters_change_with_the_terms():
    random = np.random.default_rng(2)
    times = [random.integers(n % 3 * 200_000, (n % 3 + 1) * 200_000 - 500, 6).tolist() for n in range(36)]
    terms = [
        Term(
            id=f"T{n}",
            phones="",
            signature="",
            occurrences=[Occurrence(start_ms=ms, end_ms=ms + 500) for ms in own],
        )
        for n, own in enumerate(times)
    ]

    assert [it.start_ms for it in chapters_of(phrases(150), terms)] == pytest.approx(
        [0, 200_000, 400_000], abs=12_000
    )
    assert len(chapters_of(phrases(150), [])) == 1


def test_lda_tells_two_subjects_apart():
    random = np.random.default_rng(3)
    subjects = (
        ["bridge", "train", "railway", "station", "pillar", "river"],
        ["bread", "flour", "oven", "dough", "loaf", "crust"],
    )
    said = [f"The {' and the '.join(random.choice(subjects[n // 20], 10))} [card number]." for n in range(40)]

    found = lda.topic_map([*lda.lemma_passages(make_transcript(said).segments)], None)

    assert {frozenset(word.text for word in it.words) for it in found.topics} == set(map(frozenset, subjects))
    assert [it.share for it in found.topics] == pytest.approx([0.5, 0.5], abs=0.01)
    assert found.topics[0].position != found.topics[1].position


def test_pairs_are_scored_by_the_words_that_they_hold():
    words = make_transcript(["the plague came the plague and plague"]).segments[0].words
    group = [span(0, 740), span(1100, 1900), span(2200, 2590), span(5000, 5400)]

    assert score_terms([group], words) == TermScore(pairs=6, same=1, same_longest=3)
