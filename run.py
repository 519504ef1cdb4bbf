#!/usr/bin/env python3
"""Run FormHunter from a checkout. The first run installs it into .venv.

python3 run.py crawl book_forms -a topic=Book    any formhunter command
python3 run.py test                              the tests; further arguments go to pytest
python3 run.py lint                              ruff and mypy
python3 run.py install                           only install what those two need
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

EXTRAS = {"train": "[train]", "test": "[test]", "lint": "[test,lint]", "install": "[test,lint]"}
LINTERS = (["ruff", "check", "."], ["ruff", "format", "--check", "."], ["mypy"])


def install(extras: str) -> None:
    requirements = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest()
    stamps = [VENV / f"installed{each}" for each in (extras, EXTRAS["install"])]
    if PYTHON.exists() and any(s.exists() and s.read_text() == requirements for s in stamps):
        return
    print(f"Installing into {VENV} (once; it takes a minute or so)", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(VENV, with_pip=True)
    pip = ["pip", "install", "-qq", "--disable-pip-version-check", "-e", f".{extras}"]
    if subprocess.call([PYTHON, "-m", *pip], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed: see pip's message above.")
    stamps[0].write_text(requirements)


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments else ""
    install(EXTRAS.get(task, ""))
    if task == "install":
        return 0
    if task == "lint":
        return max(subprocess.call([PYTHON, "-m", *linter], cwd=ROOT) for linter in LINTERS)
    if task == "test":
        os.chdir(ROOT)
        command = [str(PYTHON), "-m", "pytest", "-n", "auto", *arguments[1:]]
    else:
        command = [str(PYTHON), "-m", "formhunter", *arguments]
    if os.name == "nt":
        return subprocess.call(command)
    return os.execv(PYTHON, command)  # so that signals reach the crawl itself


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("FormHunter needs Python 3.11 or later.")
    sys.exit(main(sys.argv[1:]))
