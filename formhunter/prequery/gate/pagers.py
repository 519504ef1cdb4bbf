"""The gate's rules for a pager that is sent as a form, a postback or a script's request.

The caller has found a control that reads as the way to the next page. A questionnaire and a
checkout have a "Next" too, so the request must show that it only lists records. A doubt refuses it.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from urllib.parse import unquote, urlsplit

from formhunter.common.text import name_words, words
from formhunter.common.word_lists import phrases, word_lists
from formhunter.forms.identity import is_token
from formhunter.forms.model import Control, Form
from formhunter.prequery.gate.forms import asks_to_confirm
from formhunter.prequery.gate.requests import Pairs, RequestEvidence, check_request
from formhunter.prequery.gate.rules import Cause, Objection, Rule, first_objection
from formhunter.prequery.vocabulary import entry_in, tags_of

_NO_FIELDS = frozenset({"hidden", "submit", "image", "button", "reset"})
_PROSE = "showing displaying per by sorted and first last total jump"
_CODE = (
    "action at btn cmd context count ctx current ddl dir direction faces id img index javax "
    "jakarta key lang lnk locale nav no num number pager paging pos position prev query search "
    "select size state submit token txt viewstate viewstategenerator eventvalidation"
)
_NO_NAME_ALONE = frozenset({"id", "item", "items", "key", "number", "count", "total", "title"})
_STAGES = frozenset({"wizard", "step", "stage", "finish", "survey", "question", "checkout"})
_STEP_WORDS = "adim etap etapa etape fase faze krok paso passo phase schritt shag stap steg trin"
_STEPS = _STAGES.union(_STEP_WORDS.split())
_WIDGET = re.compile(r"(?<![A-Za-z])(?:[b-df-hj-np-tv-z]{2,6}|ib|ibtn|imgbtn)(?![a-z])")
"""The kind of a control as code abbreviates it: the "lb" of "lbNext"."""
_DISPLAY = frozenset({"display:sort", "display:page"})
_BETWEEN_NUMBERS = re.compile(r"(?<=\d)\s*[^\W\d]{1,5}\s*(?=\d)|[第共]")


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
    """It goes where the search went, or carries the search and its place to another address.

    For a script's GET, naming a page of results will do.
    """
    form: Form | None = None
    query_fields: Collection[str] = ()
    caption: str = ""
    """Of the control, unless it plainly offers the next page."""
    beside: str | None = None
    """The text from the control to the rows. None if it does not stand by them."""
    explained: Collection[tuple[str, str]] = ()
    """The pairs that the result page's address has too, or that name this page or the next."""
    holds_rows: bool = False
    """Its form wraps the result rows."""
    is_numbered: bool = False
    """It is a grid's own command for a page, or sends the query with the next page's number."""
    is_after_end: bool = False
    """The result page is known to be short, and no count promises more."""

    @property
    def is_whole_page(self) -> bool:
        """Whether its form wraps the page, so that only the named control is acted on."""
        controls = self.form.controls if self.form else ()
        return self.holds_rows and any("viewstate" in each.name.lower() for each in controls)


def check_pager(pager: PagerEvidence) -> Objection | None:
    """The first objection to sending a pager's request."""
    is_like_link = pager.method == "GET" and pager.form is None
    return check_effect(pager) or first_objection(_PROOFS[:1] if is_like_link else _PROOFS, pager)


def check_effect(pager: PagerEvidence) -> Objection | None:
    """The first sign that the control is no pager. Other objections are only doubts."""
    is_post = pager.method != "GET"
    request = RequestEvidence(pager.method, pager.url, pager.pairs, is_submission=is_post)
    is_like_link = not is_post and pager.form is None
    return check_request(request) or first_objection(_SIGNS[:2] if is_like_link else _SIGNS, pager)


def foreign_word(text: str) -> str | None:
    """The first word of a text that a pager has no use for."""
    said = [word for word in words(_BETWEEN_NUMBERS.sub(" ", text)) if not word.isdecimal()]
    return next((word for word in said if not _is_pager_word(word)), None)


def is_pager_name(name: str) -> bool:
    """Whether a name in the code speaks only of paging, order or a search's state."""
    said = [word for word in name_words(re.split(r"[$:]", name)[-1][:100]) if word.isalpha()]
    if said and _NO_NAME_ALONE.issuperset(said):
        return False
    is_record = "id" in said and not {"search", "query", "result", "results"} & {*said}
    code = _CODE.split()
    return not is_record and all(
        len(word) == 1 or word in code or _is_pager_word(word) for word in said
    )


def names_step(text: str) -> bool:
    """Whether a name or a path speaks of a step in a procedure."""
    return not _STEPS.isdisjoint(name_words(text[:200]))


def may_list(url: str) -> bool:
    """Whether an address that the search has not used is free of any word for an action."""
    path = " ".join(name_words(unquote(urlsplit(url).path)[:200]))
    return not (names_step(path) or tags_of(path) & {"subjects", "commands"})


def _is_pager_target(target: str) -> bool:
    """Whether a postback names its control by nothing but its kind, its place and paging."""
    own = _WIDGET.sub(" ", re.split(r"[$:]", target)[-1][:100])
    return is_pager_name(re.sub(r"(?i)hyperlink|link|image|button|bottom|top", " ", own))


def _is_pager_word(word: str) -> bool:
    lists = ("next", "previous", "ends", "page_words")
    is_listed = word in _plain_words() or any(phrases("paging", name).find(word) for name in lists)
    return is_listed or _is_display(word)


@cache
def _plain_words() -> frozenset[str]:
    paging, scripted = word_lists("paging"), word_lists("scripted")
    lists = (paging["beside"], paging["motions"], scripted["more"], scripted["beside"], [_PROSE])
    return frozenset(word for entries in lists for word in words(" ".join(entries)))


def _is_display(text: str) -> bool:
    """Whether it names an order or a page's size. "Order" alone may as well be a purchase."""
    tags = tags_of(text)
    return bool(tags & _DISPLAY) and not tags & {"subjects", "commands"}


def _elsewhere(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a request that does not go where the search went."""
    if not pager.is_about_results:
        yield Cause("it does not go where the search went")


def _after_end(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a POST from a page that has shown the list's end."""
    if pager.is_after_end and pager.method != "GET":
        yield Cause("the list has ended")


def _apart(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a control that a heading or other matter parts from the rows."""
    if pager.beside is None:
        yield Cause("it does not stand by the results")
    elif not pager.is_numbered and (word := foreign_word(_without_own(pager.beside, pager))):
        yield Cause(f'"{word[:60]}" stands beside it')


def _worded(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a form of its own that speaks of anything but pages."""
    if (form := pager.form) and not pager.holds_rows:
        text = _without_own(form.unlinked_text, pager)
        text = text.replace(pager.caption or "\0", " ") if pager.explained else text
        # With its range, a sentence is about the list: "Books 11 to 20 of 73 in stock".
        is_range = pager.beside == "" and len(re.findall(r"\d+", text)) > 2
        if not is_range and (word := foreign_word(text)):
            yield Cause(f'it says "{word[:60]}"')


def _without_own(text: str, pager: PagerEvidence) -> str:
    for control in pager.form.controls if pager.form else ():
        if control.label and control.name in pager.query_fields:
            text = text.replace(control.label, " ")
    return text


def _staged(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a control that its code calls a step of a procedure."""
    names = [
        value for name, value in pager.pairs if name.startswith("__EVENT") and len(value) < 200
    ]
    names += (pager.attributes.get(key, "")[:200] for key in ("name", "id", "class", "value"))
    for word in sorted(_STAGES.intersection(name_words(" ".join(names)))):
        yield Cause(f'"{word}" in the name of its control')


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
    """Objects to a field that is not the search's, and names no page, size or order."""
    for control in pager.form.controls if pager.form else ():
        if control.disabled or control.type in _NO_FIELDS or control.name in pager.query_fields:
            continue
        if not (_is_for_paging(control, pager) or _is_idle(control, pager)):
            yield Cause(f'it has the field "{control.name[:60]}"')


def _is_for_paging(control: Control, pager: PagerEvidence) -> bool:
    if control.type not in ("select", "text", "number") or foreign_word(control.label):
        return False
    is_pressed = control.name and control.name == pager.attributes.get("name")
    is_explained = any(name == control.name for name, _ in pager.explained)
    is_sized = control.type == "select" and is_pager_name(control.name)
    return bool(is_pressed or is_explained or (is_sized and _is_display(control.name)))


def _is_idle(control: Control, pager: PagerEvidence) -> bool:
    """Whether a field of a form around the rows gives the server nothing to act on."""
    if not pager.holds_rows:
        return False
    if control.type == "checkbox":
        return not control.checked
    if pager.is_whole_page and pager.is_numbered:  # the grid alone takes its command
        return not (control.type in ("password", "email", "textarea") and control.value)
    return not any(value for name, value in pager.pairs if name == control.name)


def _other_values(pager: PagerEvidence) -> Iterator[Cause]:
    """Objects to a value that is neither the search's, a page's place, nor the form's state."""
    if pager.is_whole_page:
        return
    controls = pager.form.controls if pager.form else ()
    known = {
        each.name for each in controls if is_token(each) and not _STAGES & {*name_words(each.name)}
    }
    numbered = {name for names in word_lists("paging")["parameters"].values() for name in names}
    for name, value in pager.pairs:
        if value in ("", name) or name in known or (name, value) in pager.explained:
            continue
        is_misnumbered = name.lower() in numbered and value.lower() != "next"
        is_staged = not _STAGES.isdisjoint(name_words(value[:200]))
        is_order = name.lower() in ("action", "cmd") and not is_pager_name(value)
        is_postback = name.startswith("__EVENT") and (pager.is_numbered or _is_pager_target(value))
        if not is_postback and (is_misnumbered or is_staged or is_order or not is_pager_name(name)):
            yield Cause(f'it sends "{name[:60]}"')


_SIGNS: tuple[Rule[PagerEvidence], ...] = (
    Rule("pager_confirmed", _confirmed, '<form><button data-confirm="Sure?">Next</button>'),
    Rule("pager_command", _named_command, '<form><button name="btnDelete">Next</button>'),
    Rule("pager_stage", _staged, '<form><button name="StepNextButton">Next</button>'),
    Rule("pager_after_end", _after_end, '3 rows of 10 <form method="post"><button>Next</button>'),
    Rule("pager_apart", _apart, "<h2>Your visit</h2><form><button>Next</button>"),
    Rule("pager_wording", _worded, "<form>Question 1 of 3 <button>Next</button>"),
)
_PROOFS: tuple[Rule[PagerEvidence], ...] = (
    Rule("pager_elsewhere", _elsewhere, '<form method="post" action="/x"><button>Next</button>'),
    Rule("pager_fields", _other_fields, '<form><input type="email" name="e"><button>Next</button>'),
    Rule("pager_values", _other_values, '<form><input type="hidden" name="sku" value="7">'),
)
