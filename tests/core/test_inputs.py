from pathlib import Path

import pytest

from earmark.errors import UsageError
from earmark.inputs import find_inputs

OUT = Path("out")


def touch(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(name)
    return [root / name for name in names]


def test_a_tree_is_mirrored_without_companions_hidden_files_or_earlier_results(tmp_path):
    touch(tmp_path, "a.mp3", "1990/b.WAV", "1990/cover.JPG", ".hidden.wav")
    touch(tmp_path, "old/a.mp3/index.json", "old/a.mp3/report.html", "old/a.mp3/captions.vtt")
    assert [item.folder for item in find_inputs([tmp_path], OUT)] == [OUT / "a.mp3", OUT / "1990/b.WAV"]


def test_inputs_of_one_name_get_their_own_folders_whatever_their_order(tmp_path):
    paths = touch(tmp_path, "monday/call.wav", "tuesday/Call.wav")
    found = find_inputs(paths, OUT)
    assert len({str(item.folder).casefold() for item in found}) == 2
    assert found == find_inputs(paths[::-1], OUT)[::-1]


def test_a_file_named_twice_is_one_input(tmp_path):
    assert len(find_inputs([*touch(tmp_path, "a.wav"), tmp_path], OUT)) == 1


def test_transcripts_pair_with_the_recordings_named_like_them(tmp_path):
    first, second, script = touch(tmp_path, "a.mp4", "b.mp4", "A.SRT")
    found = find_inputs([tmp_path], OUT, scripts=tmp_path)
    assert [(item.path, item.script) for item in found] == [(first, script), (second, None)]
    with pytest.raises(UsageError, match="one recording"):
        find_inputs([first, second], OUT, scripts=script)
