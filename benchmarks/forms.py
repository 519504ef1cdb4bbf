"""CPU time to read and judge a form, beside Formasaurus's time to judge one.

    python benchmarks/forms.py FOLDER

FOLDER holds pages as .html or .html.gz, at any depth. Each page is measured once, by both tools in
turn, so a busy machine slows both alike. Imports and model loading are done beforehand, on a page
that is not measured.
"""

import argparse
import gzip
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import formasaurus  # type: ignore[import-untyped]
from formasaurus.html import get_forms, load_html

from formhunter.common.errors import LimitError
from formhunter.forms import read_forms
from formhunter.page import Page
from formhunter.prequery import DEFAULT_CLASSIFIER, judge_form

T = TypeVar("T")

URL = "https://site.example/"
WARM_UP = b"<form>Title <input name=q><input type=submit value=Search></form>"
STEPS = {
    "decode": "bytes to text, which both tools need; in neither total",
    "read": "FormHunter: text to forms, with controls and labels; it needs no lxml tree",
    "judge": "FormHunter: judge_form with the default classifier, safety gate included",
    "parse": "Formasaurus: text to lxml forms; not in its total",
    "classify": "Formasaurus: classify(form), the types of the form and of its fields",
    "classify form": "Formasaurus: classify(form, fields=False), the form's type alone",
}


class Meter:
    def __init__(self) -> None:
        self.seconds = dict.fromkeys(STEPS, 0.0)
        self.counts: Counter[str] = Counter()

    def measure(self, body: bytes) -> None:
        page = self._timed("decode", lambda: Page.from_bytes(URL, body))
        ours = self._timed("read", lambda: read_forms(page))
        self._timed("judge", lambda: [judge_form(form, DEFAULT_CLASSIFIER) for form in ours])
        theirs = self._timed("parse", lambda: _lxml_forms(page.text))
        self._timed("classify", lambda: [formasaurus.classify(form) for form in theirs])
        self._timed(
            "classify form", lambda: [formasaurus.classify(form, fields=False) for form in theirs]
        )
        self.counts.update(pages=1, ours=len(ours), theirs=len(theirs))

    def _timed(self, step: str, work: Callable[[], T]) -> T:
        start = time.thread_time()  # not the process's: idle BLAS threads spin
        result = work()
        self.seconds[step] += time.thread_time() - start
        return result

    def per_form(self, step: str) -> float:
        tool = "theirs" if STEPS[step].startswith("Formasaurus") else "ours"
        return 1000 * self.seconds[step] / self.counts[tool]


def _lxml_forms(text: str) -> list[Any]:
    return list(get_forms(load_html(text)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    Meter().measure(WARM_UP)
    meter = Meter()
    for path in sorted([*folder.rglob("*.html"), *folder.rglob("*.html.gz")]):
        body = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        try:
            if body.strip():
                meter.measure(body)
        except LimitError as error:
            parser.exit(1, f"{path}: {error}\n")
    counts = meter.counts
    if not counts["ours"] or not counts["theirs"]:
        parser.exit(1, f"no .html or .html.gz page in {folder} has a form\n")
    print(f"{counts['pages']} pages; {counts['ours']} forms ({counts['theirs']} for Formasaurus)")
    for step, meaning in STEPS.items():
        print(f"{step:14}{meter.per_form(step):7.3f} ms a form   {meaning}")
    total = meter.per_form("read") + meter.per_form("judge")
    for step in ("classify", "classify form"):
        print(f"read + judge = {total:.3f} ms = {total / meter.per_form(step):.3f} of {step}")


if __name__ == "__main__":
    main()
