import pytest

from earmark.runners.local.library import Library


@pytest.fixture
def desk(tmp_path):
    with Library(tmp_path / "home") as library:
        yield library.desk
