"""`earmark models` and `earmark doctor`."""

import pytest

from builders import TINY
from commands import Command


@pytest.fixture
def bare(tmp_path):
    """A machine without models."""
    folders = {name: str(tmp_path / name) for name in ("HF_HOME", "HF_HUB_CACHE", "EARMARK_CACHE")}
    return Command([], folders | {"EARMARK_RUNNER": "local"})


def test_a_pulled_model_is_listed():
    earmark = Command([], {"EARMARK_RUNNER": "local"})
    pulled = earmark("models", "pull", "asr")
    assert pulled.returncode == 0
    line, _ = pulled.stdout.splitlines()
    assert line.startswith("asr") and line.endswith(TINY)
    assert line in earmark("models", "list").stdout.splitlines()


def test_a_model_that_cannot_be_had_fails_the_pull(bare, tmp_path):
    done = bare("models", "pull", "asr", "--set", f"asr_model={tmp_path}")
    assert done.returncode == 1
    assert "is not a Whisper model" in done.stdout


def test_the_doctor_says_all_that_is_missing_and_downloads_nothing(bare, tmp_path):
    (tmp_path / "file").touch()

    done = bare("doctor", EARMARK_HOME=str(tmp_path / "file/library"))

    missing = [line for line in done.stdout.splitlines() if line.startswith("missing")]
    assert done.returncode == 1
    assert "Set EARMARK_HOME" in missing[0]
    assert any(TINY in line and "earmark models pull" in line for line in missing)
    assert "built-in method will run" in done.stdout
    assert not list(tmp_path.rglob("*.safetensors"))
