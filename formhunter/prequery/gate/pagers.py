"""The gate's rules for a pager that is sent as a form, a postback or a script's request.

The caller has found a control that reads as the way to the next page. A questionnaire and a
checkout have a "Next" too, so the request must also show that it only lists records.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from formhunter.common.text import name_words
from formhunter.common.word_lists import word_lists
from formhunter.forms.model import Form
from formhunter.prequery.gate.forms import asks_to_confirm
from formhunter.prequery.gate.requests import Pairs, RequestEvidence, check_request
from formhunter.prequery.gate.rules import Cause, Objection, Rule, first_objection
from formhunter.prequery.vocabulary import entry_in

_UNSET_WHEN_SENT = frozenset({"hidden", "submit", "image", "button", "reset", "select"})


@dataclass(frozen=True)
class PagerEvidence:
    """A pager's request as the gate sees it."""

    method: str
    url: str
    pairs: Pairs
    """What it sends, less the query's own fields."""
    attributes: Mapping[str, str]
    """Of the control that sends it."""
    is_about_results: bool
    """It goes where the search went, or names a page of results."""
    form: Form | None = None
    query_fields: Collection[str] = ()
    caption: str = ""
    """Of the control, unless it plainly offers the next page."""

    @property
    def is_whole_page(self) -> bool:
        """Whether its form wraps the page, so that only the named control is acted on."""
        return any("viewstate" in name.lower() for name, _ in self.pairs)


def check_pager(pager: PagerEvidence) -> Objection | None:
    """The first objection to sending a pager's request."""
    is_post = pager.method != "GET"
    request = RequestEvidence(pager.method, pager.url, pager.pairs, is_submission=is_post)
    return check_request(request) or first_objection(PAGER_RULES, pager)


def _elsewhere(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a request that nothing ties to the results."""
    if not pager.is_about_results:
        yield Cause("nothing but its caption marks it as a pager")


def _confirmed(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a control or form that asks its visitor to confirm."""
    if asks_to_confirm({**(pager.form.attributes if pager.form else {}), **pager.attributes}):
        yield Cause("it asks its visitor to confirm")


def _named_command(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a control whose caption, or name in the code, is a command."""
    names = [value for name, value in pager.pairs if name.startswith("__EVENTT")]
    names += (pager.attributes.get("name", ""), pager.attributes.get("value", ""))
    motions = word_lists("paging")["motions"]
    for name in (*names, pager.caption):
        own = [word for word in name_words(name.rpartition("$")[2][:100]) if word not in motions]
        if word := entry_in(" ".join(own), "commands"):
            yield Cause(f'"{word}" in the name of its control')


def _other_fields(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a form that would send something besides the search and its own state."""
    for control in pager.form.controls if pager.form else ():
        if control.disabled or control.type in _UNSET_WHEN_SENT:
            continue
        if control.name in pager.query_fields:
            continue
        if control.type == "checkbox":
            is_sent = control.checked
        elif pager.is_whole_page:
            is_sent = control.type in ("password", "email", "textarea") and bool(control.value)
        else:  # a box for the number of a page is part of a pager
            is_sent = not (control.is_text_box and control.value.isdecimal())
        if is_sent:
            yield Cause(f'it has the field "{control.name[:60]}"')


def _promising(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a form that tells of an effect, unless it also holds the results."""
    form = pager.form
    is_small = form and not pager.is_whole_page and len(form.text) < 300
    if form and is_small and (entry := entry_in(form.unlinked_text, "promises")):
        yield Cause(f'it says "{entry}"')


PAGER_RULES: tuple[Rule[PagerEvidence], ...] = (
    Rule("pager_elsewhere", _elsewhere, '<form method="post" action="/x"><button>Next</button>'),
    Rule("pager_confirmed", _confirmed, '<form><button data-confirm="Sure?">Next</button>'),
    Rule("pager_command", _named_command, '<form><button name="btnDelete">Next</button>'),
    Rule("pager_fields", _other_fields, '<form><input type="email" name="e"><button>Next</button>'),
    Rule("pager_promise", _promising, "<form>These rows will be deleted. <button>Next</button>"),
)
