"""The command as a user runs it on the demo recording, and the pages in Chromium."""

import json
import shutil
from itertools import pairwise

import pytest
import soundfile
import typer
import webvtt
from playwright.sync_api import expect
from typer.testing import CliRunner

import earmark
from builders import NEWS, NEWS_TEXT, TINY, read_samples
from earmark.errors import InputError, UsageError
from earmark.graph import select
from earmark.metrics.phonetics import words_in
from earmark.results import read_index
from earmark.timeline import span
from earmark_phonetics import commands


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out, settings = tmp_path_factory.mktemp("out"), {"asr_model": TINY, "language": "en"}
    (outcome,) = earmark.index(NEWS, out=out, only=["phonetics"], settings=settings)
    return outcome.folder


@pytest.fixture(scope="module")
def words(results):
    return [word for segment in read_index(results).segments for word in segment.words]


@pytest.fixture(scope="module")
def page(browser):
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    yield page
    assert not faults


def run(verb, *arguments):
    (app := typer.Typer()).command()(verb)
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False).stdout


def test_the_stages_run_on_request():
    own = {"stretches", "phones", "terms", "annotation", "phonetics"}

    assert not own & {*select([], {}, is_text=False)}
    assert own <= {*select([], {"phonetics": True}, is_text=False)}
    assert own | {"asr", "transcript"} <= {*select(["phonetics"], {}, is_text=False)}
    assert (own | {"asr"}) & {*select(["terms"], {}, is_text=False)} == own - {"phonetics"}
    assert not own & {*select([], {"phonetics": True}, is_text=True)}


def test_words_start_at_phones_and_captions_stay_valid(results, words):
    starts = {phone.start_ms for phone in read_index(results).phones}
    cues = webvtt.read(results / "captions.vtt")

    assert sum(word.start_ms in starts for word in words) > 0.97 * len(words)
    assert all(a.start_ms < a.end_ms <= b.start_ms for a, b in pairwise(words))
    assert all(a.start < a.end <= b.start for a, b in pairwise(cues))
    assert [word.text for word in words] == " ".join(cue.text for cue in cues).split()


def test_a_spoken_example_finds_its_other_occurrences(results, words, tmp_path):
    example, *others = (word for word in words if word.text.startswith("telescope"))
    soundfile.write(
        tmp_path / "example.wav", read_samples(NEWS)[16 * example.start_ms : 16 * example.end_ms], 16_000
    )
    marked = "--start", example.start_ms / 1000, "--end", example.end_ms / 1000

    for arguments in (results, *marked), (tmp_path / "example.wav", results.parent):
        hits = map(json.loads, run(commands.find, *arguments, "--json", "--least", 0.45).splitlines())
        said = [words_in(span(it["start_ms"], it["end_ms"]), words) for it in hits]
        assert said[:3] == [("telescope",)] * (1 + len(others))


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((NEWS,), UsageError, "name the recordings"),
        ((NEWS, "--start", "1:2:3:4"), UsageError, "is not a time"),
        ((NEWS, "--start", "9", "--end", "0"), UsageError, "must come after"),
        ((NEWS_TEXT, NEWS), InputError, "has no sound"),
        ((NEWS, NEWS), InputError, "longer than 10 s"),
    ],
)
def test_a_wrong_search_is_refused(arguments, error, message):
    with pytest.raises(error, match=message):
        run(commands.find, *arguments)


def test_a_term_plays_each_occurrence_and_stops(results, page):
    term = read_index(results).phonetics.terms[0]
    page.goto((results / "report.html").as_uri())

    page.locator("#terms button").first.click()

    expect(page.locator("#terms li").first.locator("a").last).to_have_class("time sounding", timeout=30_000)
    expect(page.locator(".sounding")).to_have_count(0, timeout=30_000)
    assert page.evaluate("document.querySelector('audio').paused")
    assert (
        1000 * page.evaluate("document.querySelector('audio').currentTime") >= term.occurrences[-1].end_ms - 1
    )


@pytest.mark.parametrize("units", ["lemmas", "terms"])
def test_a_collections_map_links_to_its_recordings(results, page, tmp_path, units):
    for name in "a #1", "<b>":
        shutil.copytree(results, tmp_path / name)
    options = ["--terms"] * (units == "terms")

    found = json.loads(
        run(commands.topics, tmp_path, "--out", tmp_path / "map.html", "--count", 3, "--json", *options)
    )

    assert found["units"] == units
    assert all(word["total"] % 2 == 0 for topic in found["topics"] for word in topic["words"])
    page.goto((tmp_path / "map.html").as_uri())
    page.locator(".topic-names button").nth(1).click()
    shown = page.locator(".topic-detail:visible")
    expect(shown.locator("li").first).to_contain_text(found["topics"][1]["words"][0]["text"])
    shown.locator(".times a", has_text="a #1").first.click()
    expect(page.locator("#prosody")).to_be_attached()
