"""The manual's commands run, its links lead somewhere, and its reference is complete."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
RELEASES = ["25e0648"]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=name)
def test_the_examples_run(page, tmp_path):
    run_examples(page.read_text(), tmp_path)


@pytest.mark.released
@pytest.mark.timeout(600)  # a whole manual in one test
@pytest.mark.parametrize("release", RELEASES)
def test_the_examples_of_earlier_manuals_still_run(release, tmp_path):
    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True)

    if subprocess.run(["git", "cat-file", "-e", release], cwd=ROOT, check=False).returncode:
        pytest.skip("needs the repository's history")
    for number, page in enumerate(git("grep", "-lE", "^```(sh|python)$", release, "--", "*.md").split()):
        (folder := tmp_path / str(number)).mkdir()
        run_examples(git("show", page), folder)


def run_examples(text, folder):
    python = ""
    for language, code in BLOCK.findall(text):
        if language == "python":
            python += code  # later blocks use the names of earlier ones
        command = (
            [sys.executable, "-c", python]
            if language == "python"
            else ["bash", "-euo", "pipefail", "-c", code]
        )
        result = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 0, f"{code}\n{result.stderr}"


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
