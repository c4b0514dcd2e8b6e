"""The docs' examples are run as they stand. A `console` block needs a server or the reader's own files."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from builders import NEWS_TEXT, ROOT

PAGES = {
    str(path.relative_to(ROOT)): path.read_text("utf-8")
    for path in [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/**/*.md"))]
}
SCRIPTS = {
    page: "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    for page, text in PAGES.items()
    if page.startswith("docs") and "```sh" in text
}


def example(page):
    return re.search(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL)[1]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    """One for all pages, so that each sample is recognised once."""
    return tmp_path_factory.mktemp("docs")


@pytest.mark.parametrize("page", SCRIPTS)
def test_the_commands_of_a_page(page, local, library, tmp_path):
    for name in ("samples", "docs"):
        (tmp_path / name).symlink_to(ROOT / name)
    path = f"{Path(sys.executable).parent}:{local.environment['PATH']}"
    variables = local.environment | {"PATH": path, "EARMARK_HOME": str(library), "EARMARK_RUNNER": "local"}
    shell = ["bash", "-euxo", "pipefail", "-c", SCRIPTS[page]]
    done = subprocess.run(shell, cwd=tmp_path, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        file = (ROOT / page).parent / target if target else ROOT / page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it.lower()).replace(" ", "-") for it in headings]


def test_the_page_of_settings_is_current():
    printed = subprocess.check_output([sys.executable, ROOT / "docs/settings_page.py"], text=True)
    assert printed == PAGES["docs/settings.md"]


def test_the_python_call(local, tmp_path):
    (tmp_path / "samples").symlink_to(NEWS_TEXT.parent)
    printed = subprocess.check_output(
        [sys.executable, "-c", example("usage.md")], cwd=tmp_path, env=local.environment, text=True
    )
    index = json.loads((tmp_path / "out/town-news.txt/index.json").read_text("utf-8"))
    assert printed.splitlines() == [f"{it['start_ms']} {it['title']}" for it in index["chapters"]] != []


def test_a_stage_from_another_package(local, tmp_path):
    (tmp_path / "my_package.py").write_text(example("architecture.md"))
    installed = tmp_path / "my_package-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: my-package\nVersion: 1\n")
    (installed / "entry_points.txt").write_text("[earmark.stages]\nquestions = my_package:questions\n")

    done = local(NEWS_TEXT, "--out", tmp_path, "--only", "questions", PYTHONPATH=str(tmp_path))

    assert done.returncode == 0
    index = json.loads((tmp_path / "town-news.txt/index.json").read_text("utf-8"))
    (made,) = index["extensions"]["questions"]
    assert len(made["segments"]) == NEWS_TEXT.read_text().count("?")
