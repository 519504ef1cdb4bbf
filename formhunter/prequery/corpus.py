"""Reading labelled forms: a folder of `truth.jsonl` and `pages/ID.html.gz`."""

import gzip
import json
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from formhunter.errors import InputError
from formhunter.forms import read_forms
from formhunter.forms.model import Form
from formhunter.page import Page
from formhunter.resources import data_path

_CHANGES_STATE = frozenset({
    "login", "registration", "password/login recovery", "contact/comment", "join mailing list",
    "order/add to cart", "poll",
})  # fmt: skip


@dataclass(frozen=True, slots=True)
class LabelledForm:
    site: str
    type: str
    form: Form | None
    """None if the page has no form like the one labelled."""
    query_fields: frozenset[str] = frozenset()

    @property
    def is_search(self) -> bool:
        return self.type == "search"

    @property
    def changes_state(self) -> bool:
        return self.type in _CHANGES_STATE


def read_labelled(folder: Path) -> list[LabelledForm]:
    truth = folder / "truth.jsonl"
    try:
        lines = truth.read_text(encoding="utf-8-sig").split("\n")
    except (OSError, UnicodeError) as error:
        raise InputError(f"cannot read {truth}: {error}") from error
    labelled: list[LabelledForm] = []
    for number, line in enumerate(lines, 1):
        try:
            labelled += _read_page(folder, json.loads(line)) if line.strip() else ()
        except KeyError as error:
            raise InputError(f"{truth}, line {number}: {error} is missing") from error
        except (OSError, EOFError, zlib.error, ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{truth}, line {number}: {error}") from error
    return labelled


@cache
def bundled_examples() -> tuple[LabelledForm, ...]:
    """Model-written, model-labelled forms of kinds that collected pages seldom have."""
    examples = tomllib.loads(data_path("models", "examples.toml").read_text(encoding="utf-8"))
    return tuple(
        LabelledForm(f"{kind}-{number}", kind, read_forms(Page("https://site.example/", html))[0])
        for kind, pages in examples.items()
        for number, html in enumerate(pages)
    )


def _read_page(folder: Path, page: dict[str, Any]) -> Iterator[LabelledForm]:
    file = folder / "pages" / f"{page['id']}.html"
    if file.exists():
        body = file.read_bytes()
    else:
        body = gzip.decompress(file.with_suffix(".html.gz").read_bytes())
    forms = read_forms(Page(page["url"], body.decode("utf-8-sig", "replace")))
    for label in page["forms"]:
        kind = label["type"].strip().lower()
        roles = label.get("roles", {}) if kind == "search" else {}
        boxes = frozenset(name for name, role in roles.items() if role == "search query")
        form = _counterpart(list(forms), label["index"], set(label.get("names", ())))
        yield LabelledForm(page["site"], kind, form, boxes)


def _counterpart(forms: list[Form], index: int, names: set[str]) -> Form | None:
    """Match by control names first: parsers disagree about which forms a page has."""

    def likeness(form: Form) -> tuple[float, int]:
        ours = {control.name for control in form.controls if control.name}
        overlap = len(ours & names) / len(ours | names) if ours | names else 1.0
        return overlap, -abs(form.index - index)

    best = max(forms, key=likeness, default=None)
    return best if best and (likeness(best)[0] > 0 or best.index == index) else None
