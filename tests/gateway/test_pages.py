"""The web library in Chromium."""

import json
import shutil
import threading

import pytest
from playwright.sync_api import expect

from builders import NEWS_TEXT
from rigs import PLUGIN

MARKUP = """<img src=x> "a" 'b' &amp; {{1}}"""

expect.set_options(timeout=45_000)


@pytest.fixture
def visit(browser):
    """Opens a page by way of the log-in. None may raise an error or ask another host for anything."""
    page, faults, asked = browser.new_page(), [], set()
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
    page.on("request", lambda request: asked.add(request.url.split("/")[2]))

    def log_in(server, path="/"):
        page.goto(server.url + path)
        page.get_by_label("Access token").fill(server.token)
        page.keyboard.press("Enter")
        page.wait_for_url(server.url + path)
        return page

    yield log_in
    page.close()
    assert not faults and len(asked) == 1


def test_from_an_upload_to_its_tombstone(server, visit, clip, tmp_path):
    seen = []

    def consume():
        with server.http.stream("GET", "/v1/events") as stream:
            for line in stream.iter_lines():
                event = json.loads(line[6:]) if line.startswith("data: ") else None
                if event and (name in line or (seen and seen[0]["data"]["recording"]["key"] in line)):
                    seen.append(event)
                    if event["type"].endswith("deleted"):
                        return

    name = "harbour bridge.flac"
    consumer = threading.Thread(target=consume, daemon=True)
    consumer.start()
    page = visit(server)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add recordings").click()
    chooser.value.set_files(shutil.copy(clip, tmp_path / name))
    page.get_by_role("button", name="Index").click()
    expect(page.locator(".entry", has_text=name)).to_contain_text("English")

    page.keyboard.type('/"deep cracks"\n')
    hit = page.locator(".hit", has_text=name)
    expect(hit.locator("mark").first).to_contain_text("deep")
    hit.get_by_role("button").click()
    page.wait_for_function("() => document.querySelector('audio').played.length")
    assert 10 < (at := page.evaluate("document.querySelector('audio').played.start(0)")) < 14
    hit.get_by_role("link").click()
    expect(page.locator("[data-t].current")).to_have_text("deep")
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.locator("[data-t].current")).not_to_have_text("deep")
    assert page.evaluate("document.querySelector('audio').played.start(0)") == pytest.approx(at, abs=0.05)
    server.eventually(lambda: any("deep cracks" in event["data"].get("text", "") for event in seen))

    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("heading", name="Library")).to_be_visible()
    expect(page.locator(".entry", has_text=name)).to_have_count(0)
    consumer.join(60)
    assert seen[-1]["type"] == "earmark.recording.deleted"
    assert server.events(seen[0]["data"]["recording"]["key"]) == [seen[-1]]


def test_a_job_shows_its_stages_and_then_joins_the_list(serve, visit, tmp_path):
    (orders := tmp_path / "orders").write_text("wait")
    with serve(tmp_path, **PLUGIN, EARMARK_ORDERS=str(orders)) as server:
        try:
            assert server.upload("held.txt", NEWS_TEXT.read_bytes(), only="unruly").status_code == 202
            page = visit(server)
            expect(page.locator(".job .stages .ready")).to_have_text("unruly: under way")
            expect(page.locator(".job .stages .done").first).to_contain_text("ingest")
        finally:
            orders.write_text("finish")
        expect(page.locator(".entry")).to_contain_text("held.txt")
        expect(page.locator(".job")).to_have_count(0)


def test_a_line_is_corrected_and_a_speaker_named_by_keyboard(embedded, visit):
    address = embedded.add("keys.txt", NEWS_TEXT.read_bytes(), id="keys")
    line = embedded.http.get(f"{address}/index").json()["segments"][2]
    page = visit(embedded, f"{address[3:]}#t={line['start_ms'] / 1000}")
    expect(page.locator("[data-t].current")).to_have_text("Engineers")
    page.keyboard.type("eTwo divers\n")
    expect(page.locator(".passage.current")).to_contain_text("Two divers inspected the bridge last week")
    expect(page.locator("#notice")).to_contain_text("up to date")
    page.keyboard.type("rAda\n")
    expect(page.locator("#speakers bdi")).to_have_text(["Host", "Ada"])
    expect(page.locator(".passage.current")).to_contain_text("Two divers inspected")
    assert "Ada: Two divers inspected" in embedded.http.get(f"{address}/files/transcript.txt").text


def test_a_dropped_file_that_fails_says_why_and_can_be_deleted(embedded, visit):
    page = visit(embedded)
    dropped = page.evaluate_handle("new DataTransfer()")
    dropped.evaluate("(it) => void it.items.add(new File(['no sound'], 'mute.mp3'))")
    page.dispatch_event("main", "drop", {"dataTransfer": dropped})
    page.get_by_role("button", name="Index").click()
    failed = page.locator(".job.failed", has_text="mute.mp3")
    expect(failed.locator(".cause")).not_to_be_empty()
    page.get_by_role("link", name="Jobs").click()
    failed.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(failed).to_have_count(0)


def test_users_text_stays_text_and_filters_narrow_on_a_phone(embedded, visit):
    name = "<img src=x> 'b' &amp; {{1}}.txt"
    address = embedded.add(
        name, f"Odd: The zebra saw {MARKUP} today.", metadata=json.dumps({"<i>box": MARKUP})
    )
    page = visit(embedded)
    page.set_viewport_size({"width": 360, "height": 700})
    page.get_by_label("Filters").get_by_role("link", name=MARKUP).click()
    expect(page.locator(".entry .name")).to_have_text([name])
    for path in ("/", "/?q=zebra", "/themes", "/jobs", address[3:], "/recordings/<img src=x>"):
        page.goto(embedded.url + path)
        expect(page.locator("img")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    expect(page.get_by_role("heading")).to_have_text("Not Found")
