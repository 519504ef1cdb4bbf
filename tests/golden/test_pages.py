"""What `inspect` and `extract` make of saved pages."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from formhunter.forms import form_id, read_forms
from formhunter.page import Page
from tests.golden.comparing import GOLDEN, assert_golden, run
from tests.running import json_lines

SITE = "site.example"
URL = f"https://{SITE}/start/Default.aspx"
FORM_PAGES = sorted(path.name for path in (GOLDEN / "forms").glob("*.html"))
REQUESTS = tomllib.loads((GOLDEN / "results/requests.toml").read_text(encoding="utf-8"))

# `extract` takes one file, and starting Python for each would take most of the time.
MANY_COMMANDS = """
import json, runpy, sys
for arguments in json.load(sys.stdin):
    sys.argv[1:] = arguments
    try:
        runpy.run_module("formhunter", run_name="__main__")
    except SystemExit as end:
        if end.code:
            raise
"""


@pytest.fixture(scope="module")
def inspected():
    arguments = ("--url", URL, "--set", "q=café 书", "--json")
    return json_lines(run(GOLDEN / "forms", "inspect", *FORM_PAGES, *arguments))


@pytest.fixture(scope="module")
def extracted():
    commands = [
        ["extract", name, "--url", request["url"], "--query", request["query"], "--json"]
        for name, request in REQUESTS.items()
    ]
    done = subprocess.run(
        [sys.executable, "-c", MANY_COMMANDS],
        input=json.dumps(commands),
        capture_output=True,
        encoding="utf-8",
        cwd=GOLDEN / "results",
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return dict(zip(REQUESTS, json_lines(done.stdout), strict=True))


@pytest.mark.parametrize("name", FORM_PAGES)
def test_form_page(inspected, name):
    page = Page.from_bytes(URL, (GOLDEN / "forms" / name).read_bytes())
    found = {
        "form_ids": [form_id(SITE, form) for form in read_forms(page)],
        "inspect": [line for line in inspected if line["source"] == name],
    }
    assert_golden(f"forms/{Path(name).stem}", found)


@pytest.mark.parametrize("name", REQUESTS)
def test_result_page(extracted, name):
    assert_golden(f"results/{Path(name).stem}", extracted[name])
