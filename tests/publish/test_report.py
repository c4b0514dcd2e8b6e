"""The report in Chromium, opened from disk with no network."""

from itertools import combinations

import pytest
from playwright.sync_api import expect

from builders import make_transcript
from earmark.records.keywords import Keyword
from earmark.records.media import Media
from earmark.records.sounds import Sound, Sounds
from earmark.records.summary import Chapter, Digest

MARKUP = r"</script><img src=x> &amp; {{1}} --> \N"


@pytest.fixture
def opened(browser, published):
    """Opens a report. No page may raise an error or ask for anything outside its folder."""
    page, faults = browser.new_page(offline=True), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request))

    def visit(artifacts, fragment="", **options):
        page.goto((published(artifacts, **options) / "report.html").as_uri() + fragment)
        return page

    yield visit
    page.close()
    assert not faults


def text_only(transcript):
    return {
        "ingest": Media(method="test", duration_ms=transcript.segments[-1].end_ms),
        "transcript": transcript,
    }


def position(page):
    return page.evaluate("document.querySelector('audio').currentTime")


def test_a_click_seeks_and_the_transcript_follows_playback(opened, interview):
    page = opened(interview)
    page.locator("#transcript").get_by_text("became").click()
    assert position(page) == pytest.approx(8.88)
    expect(page.locator("#playing")).to_have_text("The lighthouse")
    page.keyboard.press("Space")
    page.mouse.wheel(0, 10)
    expect(page.get_by_label("Follow")).not_to_be_checked()
    page.wait_for_function("document.querySelector('.passage.current').textContent.includes('museum')")
    page.get_by_role("button", name="Pause").click()
    assert position(page) > 11
    assert page.evaluate("document.querySelector('audio').duration") == pytest.approx(20, abs=0.02)


def test_links_keys_and_the_timeline_lead_to_their_moments(opened, interview):
    page = opened(interview, "#t=4.5")
    word = page.locator("[data-t].current")
    expect(word).to_have_text("Thank")
    page.locator("#summary a").click()
    expect(word).to_have_text("It")
    page.keyboard.press("[")
    expect(word).to_have_text("What")
    page.keyboard.press("d")
    expect(word).to_have_text("Utö?")
    expect(page.locator("#transcript .doubtful")).to_have_text(["Utö?"])
    page.locator("#track").click()
    assert position(page) == pytest.approx(10, abs=0.05)
    page.keyboard.press("ArrowLeft")
    assert position(page) == pytest.approx(5, abs=0.05)


def test_keywords_and_search_mark_their_words(opened, interview):
    page = opened(interview)
    page.get_by_role("button", name="harbour").click()
    expect(page.locator(".found")).to_have_text(["harbour,", "harbour"])
    expect(page.locator("#mentions a")).to_have_text(["0:01", "0:05"])
    page.locator("figure circle").last.click()
    expect(page.locator(".found")).to_have_text(["museum"])
    page.keyboard.type("/NOW with a cafe\n")
    expect(page.locator(".found")).to_have_text(["now,", "with", "a", "café."])
    expect(page.locator("#matches")).to_have_text("1 of 1")


@pytest.mark.parametrize("width", [340, 1280])
def test_a_far_moment_of_a_long_transcript_file_comes_into_view(opened, width):
    transcript = make_transcript([f"This is sentence {n} of many." for n in range(600)], "AAB" * 200)
    page = opened(text_only(transcript))
    page.set_viewport_size({"width": width, "height": 700})
    page.keyboard.type("/sentence 580\n")
    expect(page.locator(".passage.current")).to_contain_text("580")
    expect(page.locator("[data-t].current")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    expect(page.locator("audio, #play")).to_have_count(0)


def test_users_text_stays_text_in_the_page_and_in_webvtt(opened, published):
    chapters = Digest(method="test", summary=None, chapters=[Chapter(start_ms=0, end_ms=900, title=MARKUP)])
    artifacts = {**text_only(make_transcript([MARKUP], [MARKUP])), "summary": chapters}
    page = opened(artifacts, name=MARKUP)
    expect(page.locator("h1, #chapters b, #speakers bdi, h3, .who b, .passage p")).to_have_text([MARKUP] * 6)
    expect(page.locator("img")).to_have_count(0)
    parse = """async (text) => {
        const track = document.createElement("video").appendChild(document.createElement("track"));
        track.src = "data:text/vtt," + encodeURIComponent(text);
        track.track.mode = "hidden";
        await new Promise((resolve, reject) => Object.assign(track, { onload: resolve, onerror: reject }));
        const cues = [...track.track.cues].map((cue) => cue.getCueAsHTML());
        return cues.map((cue) => [cue.firstChild.title ?? null, cue.textContent]);
    }"""
    folder = published(artifacts)
    assert page.evaluate(parse, (folder / "captions.vtt").read_text("utf-8")) == [[MARKUP, MARKUP]]
    assert page.evaluate(parse, (folder / "chapters.vtt").read_text("utf-8")) == [[None, MARKUP]]


def test_arabic_that_opens_with_a_latin_name_runs_right_to_left(opened, published):
    artifacts = text_only(make_transcript(["BBC تبث الأخبار كل صباح."], language="ar"))
    words = opened(artifacts).locator("[data-t]")
    assert words.first.bounding_box()["x"] > words.last.bounding_box()["x"]
    assert "\n\u200fBBC" in (published(artifacts) / "captions.vtt").read_text("utf-8")


def test_a_recording_without_speech_lists_its_sounds(opened, interview):
    sounds = Sounds(method="test", speech=[[]], sounds=[Sound(start_ms=0, end_ms=20_000, label="music")])
    kept = {stage: interview[stage] for stage in ("ingest", "playback")}
    page = opened({**kept, "sounds": sounds, "transcript": make_transcript([])})
    expect(page.locator("#transcript p")).to_have_text(
        ["No speech was found in this recording.", "music, 0:20"]
    )
    page.locator("#track").click()
    assert position(page) == pytest.approx(10, abs=0.05)


def test_a_report_parted_from_its_audio_says_so(opened, published, interview):
    page = opened(interview)
    (published(interview) / "audio.m4a").unlink()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("audio.m4a")


def test_labels_on_a_crowded_map_do_not_collide_and_the_best_keyword_has_one(opened, interview):
    spots = [(0, 0), (-9, -9), (9, 9), *((n % 5 / 2, n // 5 / 2) for n in range(1, 25))]
    keywords = [
        Keyword(text=f"tide {n}", score=1, mentions=[], cluster=0, position=at) for n, at in enumerate(spots)
    ]
    page = opened({**interview, "keywords": interview["keywords"].model_copy(update={"keywords": keywords})})
    labels = page.locator("figure text")
    expect(labels.first).to_have_text("tide 0")
    boxes = labels.evaluate_all("(labels) => labels.map((label) => label.getBoundingClientRect())")
    assert 3 < len(boxes) < len(spots)
    for a, b in combinations(boxes, 2):
        assert (
            a["right"] <= b["left"]
            or b["right"] <= a["left"]
            or a["bottom"] <= b["top"]
            or b["bottom"] <= a["top"]
        )
