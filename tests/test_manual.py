"""Every Python example in the manual runs."""

import os
import re
import shutil
import subprocess
import sys
from textwrap import dedent

import pytest

from tests.golden.comparing import GOLDEN, USUAL_PORTS, crawl_practice_sites
from tests.running import ROOT

# These share the practice sites' fixed ports, and a server that stops takes its sessions along.
pytestmark = pytest.mark.xdist_group("fixed ports")

BLOCK = re.compile(r"^ *```python\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
NEEDS_A_CRAWLER = re.compile(r"\b(open_replay|Federation)\b")
SAMPLES = {
    "page.html": "forms/library-and-login.html",
    "answer.html": "results/table.html",
    "empty.html": "results/empty.html",
}
# Runs example.py with the names that examples may take as given.
RUNNER = """
import runpy
from pathlib import Path
from formhunter.page import Page

given = {
    "url": "https://books.example/search?q=river",
    "html": Path("answer.html").read_text(encoding="utf-8"),
    "answer_to_another_query": Page.from_bytes(
        "https://books.example/search?q=zqxv", Path("empty.html").read_bytes()
    ),
}
runpy.run_path("example.py", given, "__main__")
"""


def examples():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        for number, code in enumerate(BLOCK.findall(page.read_text(encoding="utf-8")), 1):
            fragment = pytest.mark.xfail(
                bool(NEEDS_A_CRAWLER.search(code)), reason="needs a running crawler"
            )
            yield pytest.param(dedent(code), id=f"{page.name}-{number}", marks=fragment)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    crawl_practice_sites(folder)
    for name, sample in SAMPLES.items():
        shutil.copy(GOLDEN / sample, folder / name)
    return folder


def test_the_manual_has_examples():
    assert list(examples())


@pytest.mark.parametrize("code", list(examples()))
def test_example(prepared, tmp_path, code):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "-c", RUNNER],
        capture_output=True,
        encoding="utf-8",
        cwd=tmp_path,
        env={**os.environ, **USUAL_PORTS},
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
