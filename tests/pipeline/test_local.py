import dataclasses
import json
import signal
import subprocess
import sys
import time

import pytest

import earmark
from builders import NEWS, NEWS_TEXT, TINY, news_lines
from earmark.runners.local.library import Library


def test_a_second_run_computes_nothing_and_a_setting_redoes_only_what_depends_on_it(tmp_path):
    def run(**settings):
        (outcome,) = earmark.index(NEWS_TEXT, out=tmp_path / "out", home=tmp_path / "home", settings=settings)
        return outcome

    assert [run().computed, run().computed, run(summary_words=30).computed] == [7, 0, 2]
    assert len(run(summary_words=30).index.summary.text.split()) <= 38


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_resumes(local, tmp_path, number, status):
    home = tmp_path / "home"

    def recipes():
        with Library(home) as library:
            return sum(len(json.loads(it)["results"]) for it in library.desk.ledger.scan("recipe"))

    command = dataclasses.replace(local, variables={"EARMARK_HOME": str(home)})
    line = command.line(NEWS, "--out", tmp_path / "out", "--only", "asr")
    line = ["env", "--default-signal=INT", *line]  # Tests that run in the background hand on an ignored one.
    with subprocess.Popen(line, env=command.environment, stderr=subprocess.PIPE, text=True) as process:
        while recipes() < 3:
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == status
    kept = recipes()

    (outcome,) = earmark.index(
        NEWS, out=tmp_path / "out", only=["asr"], home=home, settings={"asr_model": TINY}
    )

    assert 1 < outcome.computed == recipes() - kept + 1  # `publish` keeps no recipe
    assert "rings of Saturn" in " ".join(segment.text for segment in outcome.index.segments)


def test_help_loads_no_heavy_library():
    code = "import sys, earmark_cli.main as m; m._application(['--help']); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"numpy", "pydantic", "rich", "onnxruntime", "av", "faststream", "sklearn"}


def test_the_model_runtime_keeps_no_telemetry(local, tmp_path):
    """It would put a device id, and reports that wait to be sent, into the user's cache."""
    own = {name: it for name, it in local.environment.items() if "TELEMETRY" not in name and name != "CI"}
    own |= {"XDG_CACHE_HOME": str(tmp_path / "cache"), "EARMARK_CACHE": str(tmp_path / "cache/earmark")}

    subprocess.run(local.line(NEWS, "--out", tmp_path, "--only", "sounds"), env=own, check=True)

    assert [it.name for it in (tmp_path / "cache").iterdir()] == ["earmark"]


def test_an_unreachable_hub_is_told_with_the_remedy(local, tmp_path):
    done = local(
        NEWS, "--out", tmp_path, "--only", "asr", "--asr-model", "nobody/nothing", HF_HUB_OFFLINE="1"
    )
    assert done.returncode == 1
    assert "nobody/nothing" in done.stderr
    assert "earmark models pull" in done.stderr


def test_a_later_run_on_another_file_of_the_same_name_spares_the_results(tmp_path):
    def run(day, text):
        (tmp_path / day).mkdir(exist_ok=True)
        (tmp_path / day / "call.txt").write_text(text)
        (outcome,) = earmark.index(
            tmp_path / day, out=tmp_path / "out", only=["transcript"], home=tmp_path / "home"
        )
        return outcome

    monday, tuesday = run("monday", "The first call."), run("tuesday", "The second call.")
    assert [it.index.segments[0].text for it in (monday, tuesday)] == ["The first call.", "The second call."]
    assert run("monday", "The first call, corrected.").folder == monday.folder
    assert run("moved", "The first call, corrected.").folder == monday.folder


def test_an_existing_transcript_is_timed(local, tmp_path):
    index = local.index(NEWS, tmp_path, "--only", "asr", "--transcript", NEWS_TEXT)
    heard = local.index(NEWS, tmp_path, "--only", "asr")
    assert " ".join(s["text"] for s in index["segments"]) == " ".join(text for _, text in news_lines())
    assert index["segments"][0]["speaker"] == "Host"
    assert index["segments"][-1]["end_ms"] == heard["segments"][-1]["end_ms"]
