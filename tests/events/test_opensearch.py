import json

import pytest

import earmark
from builders import NEWS_TEXT, ROOT
from earmark.errors import UsageError
from earmark_gateway import searching


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("news")
    earmark.index(NEWS_TEXT, out=folder / "out", home=folder / "home", metadata={"year": 1987})
    return folder / "home"


@pytest.fixture
def requests(home, tmp_path, monkeypatch):
    monkeypatch.setenv("EARMARK_HOME", str(home))
    monkeypatch.setattr(searching, "_REQUEST_BYTES", 5000)
    searching.opensearch(index="news", out=tmp_path)
    return [list(map(json.loads, file.read_bytes().splitlines())) for file in sorted(tmp_path.iterdir())]


def test_no_request_parts_an_action_from_its_document(requests):
    assert len(requests) > 2
    for lines in requests:
        assert [line["index"]["_index"] for line in lines[::2]] == ["news"] * len(lines[1::2])
    *parts, whole = [document for lines in requests for document in lines[1::2]]
    assert len(parts) == whole["segments"] + whole["chapters"]


def test_the_example_mapping_names_real_fields(requests):
    def mapped(properties, path=""):
        for name, field in properties.items():
            yield from (
                mapped(field["properties"], f"{path}{name}.") if "properties" in field else [path + name]
            )

    def present(document, path=""):
        for name, value in document.items():
            yield path + name
            yield from present(value, f"{path}{name}.") if isinstance(value, dict) else []

    mapping = json.loads((ROOT / "docs/examples/opensearch-index.json").read_text())["mappings"]
    fields = {field for lines in requests for document in lines[1::2] for field in present(document)}
    assert set(mapped(mapping["properties"])) <= fields


def test_a_used_folder_and_a_bad_name_are_refused(requests, tmp_path):
    with pytest.raises(UsageError, match="not empty"):
        searching.opensearch(out=tmp_path)
    with pytest.raises(UsageError, match="lower-case"):
        searching.opensearch(index="My News")
