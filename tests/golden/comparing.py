"""Comparing output with expected files. With UPDATE_GOLDEN=1 the files are rewritten instead."""

import difflib
import json
import os
from pathlib import Path

import pytest

from tests.running import formhunter

GOLDEN = Path(__file__).parent
# A form's ID depends on its site's port.
USUAL_PORTS = {"FORMHUNTER_DEMO_PORT": "23710"}
PRACTICE_CRAWL = "crawl", "book_forms", "-a", "browser=never", "-O", "forms.jsonl"


def assert_golden(name, value):
    __tracebackhide__ = True
    path = GOLDEN / "expected" / f"{name}.json"
    actual = json.dumps(value, ensure_ascii=False, indent=1, sort_keys=True) + "\n"
    if os.environ.get("UPDATE_GOLDEN") == "1":
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(actual, encoding="utf-8", newline="\n")
    expected = path.read_text(encoding="utf-8") if path.exists() else ""
    if actual != expected:
        diff = difflib.unified_diff(
            expected.splitlines(), actual.splitlines(), f"{name}.json", "actual", n=6, lineterm=""
        )
        advice = "If the change is meant, run again with UPDATE_GOLDEN=1."
        pytest.fail("\n".join([*diff, advice]), pytrace=False)


def run(folder, *arguments):
    """The standard output of a command that must succeed."""
    done = formhunter(*arguments, cwd=folder, env=USUAL_PORTS)
    assert done.returncode == 0, done.stderr
    return done.stdout


def crawl_practice_sites(folder, *arguments):
    run(folder, *PRACTICE_CRAWL, *arguments)
