"""Reading labelled forms: saved pages, with a table of labels or a `truth.jsonl`."""

import gzip
import json
import tomllib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from formhunter.common.errors import InputError, LimitError
from formhunter.common.resources import data_path
from formhunter.common.tables import Cells, code_of, read_rows, read_text, yes_or_no
from formhunter.common.urls import resolve, site_of
from formhunter.forms import read_forms
from formhunter.forms.model import Form
from formhunter.page import Page

_CHANGES_STATE = frozenset({
    "login", "registration", "password/login recovery", "contact/comment", "join mailing list",
    "order/add to cart", "poll", "password_reset", "newsletter", "contact", "comment", "basket",
    "edit", "delete", "upload",
})  # fmt: skip
_TYPES = {
    code_of(kind): kind
    for kind in sorted(
        {"search", "other", "lookup", "settings", "navigation", "range", *_CHANGES_STATE}
    )
}
_COLUMNS = {
    "page": ("page", "file", "source"),
    "form": ("form", "index", "form_index"),
    "type": ("type", "label", "kind"),
    "url": ("url", "page_url"),
    "site": ("site",),
    "query_field": ("query_field",),
}
_EXAMPLE_URL = "https://site.example/"
_LAYOUTS = ("truth.jsonl", "labels.csv", "labels.jsonl")


@dataclass(frozen=True, slots=True)
class LabelledForm:
    """A form with its site, its true type, and the names of its query boxes."""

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


def read_labelled(folder: Path, tables: Sequence[Path] = ()) -> list[LabelledForm]:
    """The forms of the folder's `truth.jsonl`, and of `tables` or else the folder's own table."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    truth, *own = (folder / name for name in _LAYOUTS)
    tables = tables or [table for table in own if table.exists()]
    if not tables and not truth.exists():
        raise InputError(f"{folder} has none of {', '.join(_LAYOUTS)}; name a file with --labels")
    labelled = _read_truth(truth) if truth.exists() else []
    for table in tables:
        for number, row in read_rows(table, _COLUMNS, "type"):
            try:
                labelled += [_read_row(folder, row)] if "type" in row else []
            except (OSError, ValueError, LimitError) as error:
                raise InputError(f"{table}, line {number}: {error}") from error
    return labelled


@cache
def bundled_examples(name: str | None = None) -> tuple[LabelledForm, ...]:
    """Model-written, model-labelled forms of kinds that collected pages seldom have.

    `name` is that of one of their files.
    """
    files = sorted(data_path("models", "examples").iterdir(), key=lambda file: file.name)
    return tuple(
        LabelledForm(f"{file.name} {kind} {number}", kind, read_forms(Page(_EXAMPLE_URL, html))[0])
        for file in files
        if file.name == f"{name}.toml" or (name is None and file.name.endswith(".toml"))
        for kind, pages in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for number, html in enumerate(pages)
    )


def _read_row(folder: Path, row: Cells) -> LabelledForm:
    answer = yes_or_no(row["type"])
    kind = _TYPES.get(code_of(row["type"])) if answer is None else "search" if answer else "other"
    if kind is None:
        raise ValueError(f"unknown type {row['type']}; use search, other, or a kind such as login")
    if "page" not in row:
        raise ValueError("the page column must name a saved page")
    url = row.get("url", "http://localhost/")
    if resolve(url, "") is None:
        raise ValueError(f"url must be a full http or https address, not {url}")
    body = (folder / row["page"].replace("\\", "/")).read_bytes()
    forms = {str(form.index): form for form in read_forms(Page.from_bytes(url, body))}
    form = forms.get(row.get("form", "0" if len(forms) == 1 else "").removesuffix(".0"))
    if form is None:
        raise ValueError(f"{row['page']} has {len(forms)} forms; give the form's number, from 0")
    boxes = frozenset([row["query_field"]] if kind == "search" and "query_field" in row else [])
    if not boxes <= {control.name for control in form.controls}:
        raise ValueError(f"the form has no field {row['query_field']}")
    site = row.get("site") or (site_of(url) if "url" in row else row["page"])
    return LabelledForm(site.lower(), kind, form, boxes)


def _read_truth(truth: Path) -> list[LabelledForm]:
    folder, lines = truth.parent, read_text(truth).split("\n")
    labelled: list[LabelledForm] = []
    for number, line in enumerate(lines, 1):
        try:
            labelled += _read_page(folder, json.loads(line)) if line.strip() else ()
        except KeyError as error:
            raise InputError(f"{truth}, line {number}: {error} is missing") from error
        except (OSError, EOFError, zlib.error, ValueError, TypeError, AttributeError) as error:
            raise InputError(f"{truth}, line {number}: {error}") from error
    return labelled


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
    """The form that a label is for.

    Match by control names first: parsers disagree about which forms a page has.
    """

    def likeness(form: Form) -> tuple[float, int]:
        ours = {control.name for control in form.controls if control.name}
        overlap = len(ours & names) / len(ours | names) if ours | names else 1.0
        return overlap, -abs(form.index - index)

    best = max(forms, key=likeness, default=None)
    return best if best and (likeness(best)[0] > 0 or best.index == index) else None
