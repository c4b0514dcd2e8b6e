"""One behaviour suite for both stores."""

import io
import random
import uuid

import pytest

from earmark.runners.cluster.settings import cluster_settings
from earmark.stores.folder import FolderStore


@pytest.fixture(params=["folder", "bucket"])
def store(request, tmp_path, monkeypatch):
    if request.param == "folder":
        return FolderStore(tmp_path / "store")
    for name, value in request.getfixturevalue("cluster").variables.items():
        monkeypatch.setenv(name, value)
    return cluster_settings().store()


def test_a_file_is_read_back_whole_and_by_range(store, tmp_path):
    content, key = random.Random(0).randbytes(1_300_000), f"{uuid.uuid4().hex}/a.bin"
    (tmp_path / "a").write_bytes(content)
    assert not store.has(key)

    store.put(key, tmp_path / "a")

    assert store.has(key)
    with store.open(key) as file:
        assert file.read() == content
        file.seek(524_000)
        assert file.read(600_000) == content[524_000:1_124_000]
        file.seek(-10, io.SEEK_END)
        assert (file.read(100), file.read(100)) == (content[-10:], b"")


def test_a_missing_file_is_an_error(store):
    with pytest.raises(FileNotFoundError):
        store.open("nothing/here")


@pytest.mark.parametrize("size", [0, 1, 512 * 1024, 512 * 1024 + 1])
def test_a_file_at_the_edge_of_a_range_is_read_whole(store, tmp_path, size):
    content, key = random.Random(size).randbytes(size), f"{uuid.uuid4().hex}/a.bin"
    (tmp_path / "a").write_bytes(content)
    store.put(key, tmp_path / "a")
    with store.open(key) as file:
        assert file.read() == content
