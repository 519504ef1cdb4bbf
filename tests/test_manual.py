"""Every Python example in the manual runs as it stands, and every public name exists."""

import os
import re
import shutil
import subprocess
import sys
from importlib import import_module
from textwrap import dedent

import pytest

from tests.golden.comparing import USUAL_PORTS, crawl_practice_sites
from tests.running import ROOT

# These share the practice sites' fixed ports, and a server that stops takes its sessions along.
pytestmark = pytest.mark.xdist_group("fixed ports")

BLOCK = re.compile(r"^ *```python\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
PUBLIC_NAMES = re.compile(r"^\| `(formhunter\.[\w.]+)` \| (.*) \|$", re.MULTILINE)


def examples():
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        for number, code in enumerate(BLOCK.findall(page.read_text(encoding="utf-8")), 1):
            yield pytest.param(dedent(code), id=f"{page.name}-{number}")


def public_names():
    reference = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
    for module, names in PUBLIC_NAMES.findall(reference):
        yield pytest.param(module, re.findall(r"`(\w+)`", names), id=module)


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    crawl_practice_sites(folder)
    return folder


def test_the_manual_has_examples_and_public_names():
    assert list(examples())
    assert list(public_names())


@pytest.mark.parametrize(("module", "names"), list(public_names()))
def test_public_names_exist(module, names):
    assert not [name for name in names if not hasattr(import_module(module), name)]


@pytest.mark.parametrize("code", list(examples()))
def test_example(prepared, tmp_path, code):
    shutil.copytree(prepared, tmp_path, dirs_exist_ok=True)
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "example.py"],
        capture_output=True,
        encoding="utf-8",
        cwd=tmp_path,
        env={**os.environ, **USUAL_PORTS},
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
