"""What a form is, apart from the page that it came from, and how large it may be."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from formhunter.common.errors import LimitError

TEXT_TYPES = frozenset(
    {"text", "search", "url", "number", "date", "month", "week", "time", "datetime-local"}
)
SUBMIT_TYPES = frozenset({"submit", "image"})
WORDS = "FORMHUNTERTERMS"
"""Stands for the query in a form's template."""

MAX_FORMS = 1_000
MAX_CONTROLS = 5_000
MAX_OPTIONS = 20_000
MAX_PAGE_OPTIONS = 50_000
MAX_ELEMENTS = 200_000


class Option(NamedTuple):
    """One choice of a select."""

    value: str
    label: str
    selected: bool = False
    """As a browser shows it: a drop-down with no `selected` option selects its first."""
    disabled: bool = False


@dataclass(frozen=True, slots=True)
class Control:
    """A field or button of a form."""

    type: str
    """An input's type as browsers normalise it, `select` or `textarea`.

    A `<button>` is `submit`, `reset` or `button`.
    """
    name: str = ""
    value: str = ""
    label: str = ""
    """What a person reads as its label; a button's caption."""
    options: tuple[Option, ...] = ()
    checked: bool = False
    disabled: bool = False
    tag: str = "input"
    attributes: Mapping[str, str] = field(default_factory=dict)
    ancestors: tuple[int, ...] = ()
    """Serial numbers of the elements around it inside the form, outermost first.

    The longer the start that two controls share, the closer they stand.
    """
    nearby: str = ""
    """The words just before and after it, 80 characters at most on each side."""
    direction: str = "ltr"
    """What its `dirname` field reports; `auto` leaves that to the value."""

    @property
    def is_text_box(self) -> bool:
        """Whether a query may be typed in it, which rules out password, e-mail and phone fields."""
        return self.type in TEXT_TYPES

    @property
    def is_submit(self) -> bool:
        return self.type in SUBMIT_TYPES

    @property
    def is_editable(self) -> bool:
        return not self.disabled and "readonly" not in self.attributes

    @property
    def is_required(self) -> bool:
        return "required" in self.attributes


@dataclass(frozen=True, slots=True)
class Form:
    """A page's form, as a browser understands it."""

    index: int
    page_url: str
    action: str
    """Absolute, in whatever scheme the page names."""
    method: str
    """`GET`, `POST` or `DIALOG`."""
    controls: tuple[Control, ...]
    enctype: str = "application/x-www-form-urlencoded"
    encoding: str = "utf-8"
    attributes: Mapping[str, str] = field(default_factory=dict)
    text: str = ""
    """The words shown inside it, without those of options."""
    heading: str = ""
    """The heading or legend that introduces it, if one stands in it or just before it."""
    base_url: str = ""
    """What a button's `formaction` is relative to, if not `page_url`."""
    page_encoding: str = "utf-8"
    template: str = ""
    """The whole address of a search that a site declares, with `WORDS` in it."""
    unlinked_text: str = ""
    """`text` without the captions of links, which tell of other pages."""
    intro: str = ""
    """The sentences that stand right before it, after any heading or link."""

    @property
    def default_button(self) -> Control | None:
        """The button that Enter presses."""
        return next((control for control in self.controls if control.is_submit), None)


@dataclass(frozen=True, slots=True)
class Submission:
    """The request that a browser would send."""

    method: str
    url: str
    content_type: str | None = None
    body: bytes | None = None


def too_many(limit: int, what: str) -> LimitError:
    """The error for a page with more than `limit` of `what`."""
    return LimitError(f"the page is past the limit of {limit:,} {what}")
