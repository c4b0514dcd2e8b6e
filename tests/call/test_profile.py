"""The profile as a user runs it."""

import csv
import io
import shutil
import time

import pytest

import earmark
from builders import ROOT, TINY
from commands import Command
from earmark.desk.opening import open_desk
from earmark.records.edits import Edits, Renaming

SAMPLE = ROOT / "samples/support-call"
CALL = {"profile": "call"}


def test_the_sample_call(tmp_path):
    [outcome] = earmark.index(SAMPLE.with_suffix(".ogg"), out=tmp_path, settings=CALL | {"asr_model": TINY})
    index, review = outcome.index, outcome.index.call
    assert {it.speaker for it in [*index.segments, *index.turns]} == {"agent", "caller"}
    assert "arrived" in review.issue.text
    assert "replacement" in review.outcome.text
    assert [(it.sound, round(it.duration_ms, -3)) for it in review.holds] == [
        ("music", pytest.approx(12_000, abs=1000))
    ]
    assert (len(review.silences), len(review.sides["caller"].interruptions)) == (1, 1)
    assert f'href="#t={review.issue.start_ms / 1000}"' in (outcome.folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("redact", [False, True])
def test_figures_stay_with_their_roles_after_a_renaming(redact, tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(tmp_path / "home"))
    settings = CALL | {"redact": redact}
    [outcome] = earmark.index(
        SAMPLE.with_suffix(".txt"), out=tmp_path, only=["call"], settings=settings, id="c"
    )
    before, greeting = outcome.index.call, outcome.index.segments[0]
    assert (before.silences, before.sides["agent"].response_ms) == (None, None)  # The text has no times.

    renaming = Renaming(start_ms=greeting.start_ms, end_ms=greeting.end_ms, name="Alice")
    with open_desk(working=True) as desk:
        job = desk.edit("c", lambda _: Edits(renamings=[renaming])).job
        while not desk.state(job.id).ended_at:
            time.sleep(0.02)
        after = desk.published("c").index.call
    assert (after.talk_share, after.sides["agent"].speakers) == (before.talk_share, ["Alice"])
    assert (after.outcome.speaker, after.outcome.role, after.issue) == ("Alice", "agent", before.issue)


def test_the_table_and_the_page_keep_text_as_text(tmp_path):
    calls, out = tmp_path / "calls", tmp_path / "out"
    calls.mkdir()
    shutil.copy(SAMPLE.with_suffix(".txt"), calls / "=1+1.txt")
    (calls / "señal.txt").write_text(
        "Agente: Dígame.\nCliente: No me funciona el móvil, sale 3 < 5 & nada.\n", "utf-8"
    )
    run = Command([], {"EARMARK_HOME": str(tmp_path / "home")})
    categories = f"call_categories=@{ROOT / 'samples/call-categories.toml'}"
    assert run("calls").returncode == 1
    assert (
        run(
            "index", calls, "--out", out, "--profile", "call", "--only", "call", "--set", categories
        ).returncode
        == 0
    )

    from_library = run("calls").stdout
    first, second = csv.DictReader(io.StringIO(run("calls", out).stdout.lstrip("\ufeff")))
    assert (first["name"], first["category:greeting"], first["hold_s"]) == ("'=1+1.txt", "1", "")
    assert (second["outcome"], second["missing_categories"]) == ("", "greeting | recording notice")
    assert second["issue"] in from_library
    page = next(out.rglob("señal.txt/report.html")).read_text("utf-8")
    assert "sale 3 &lt; 5 &amp; nada" in page
    assert "Missing: " in page

    (out / "index.json").write_text("{")
    damaged = run("calls", out)
    assert (damaged.returncode, len(damaged.stdout.splitlines())) == (1, 3)


def test_the_command_prints_the_issue_and_a_title_without_the_agents_name(tmp_path):
    done = Command(["index"], {})(SAMPLE.with_suffix(".txt"), "--profile", "call", "--out", tmp_path)
    assert "Issue, caller: I paid for a new phone" in done.stdout
    assert "Alice" not in done.stdout.partition("Chapters")[2].partition("Summary")[0]
