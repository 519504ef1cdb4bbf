"""The gate's rules for a form: evidence that submitting it would change something.

What a visitor sees outweighs the names in the code.
"""

from collections.abc import Iterator, Mapping

from formhunter.prequery.fields import Field
from formhunter.prequery.gate.evidence import ASKING, SAID_BY_BOX, FormEvidence
from formhunter.prequery.gate.requests import check_request
from formhunter.prequery.gate.rules import Cause, Objection, Rule, first_objection
from formhunter.prequery.intent import SOUGHT, Intent, intent_of, is_harmless
from formhunter.prequery.signs import is_clear_search
from formhunter.prequery.vocabulary import READING, entry_in, is_caption, is_exactly, split, tags_of

_PRIVATE = {
    "email": "an e-mail address",
    "phone": "a phone number",
    "user": "a person",
    "birth": "a date of birth",
}
_PERSONAL_AREAS = frozenset(
    {"commands", "subjects:login", "subjects:registration", "subjects:basket", "subjects:contact"}
)
_PROMPT_WORDS = 3
_TICK_WORDS = 3
_TICK_BYTES = 30


def check_form(form: FormEvidence) -> Objection | None:
    """The first evidence that submitting the form would change something."""
    return (
        first_objection(CONTROL_RULES, form)
        or check_request(form.request)
        or first_objection(WORDING_RULES, form)
    )


def asks_to_confirm(attributes: Mapping[str, str]) -> bool:
    """Whether an element's attributes make a script ask "Are you sure?" first."""
    script = attributes.get("onsubmit", "") + attributes.get("onclick", "")
    return "confirm(" in script or any(key.endswith("-confirm") for key in attributes)


def _password(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a password field."""
    fields, button = form.part.fields, form.part.button
    if not (passwords := [field for field in fields if field.private == "password"]):
        return
    kind = button and button.command
    if kind not in ("login", "registration", "password_reset"):
        names = sum(field.takes_text or bool(field.private) for field in fields) - len(passwords)
        kind = "login" if len(passwords) == names == 1 and not kind else "other"
    yield Cause(f"{passwords[0]} takes a password", kind or "other")


def _file(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a file field."""
    for field in form.part.fields:
        if field.control.type == "file":
            yield Cause(f"{field} takes a file", "upload")


def _scheme(form: FormEvidence) -> Iterator[Cause]:
    """Objects to an address that is not for the web, such as `mailto:`."""
    scheme = form.part.target[1].partition(":")[0].lower()
    if scheme not in ("http", "https", "javascript"):
        yield Cause(f"it is sent to {scheme[:20]}:", "contact" if scheme == "mailto" else "other")


def _button(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a button that asks for a change."""
    if (button := form.part.button) and button.command:
        is_stated = "commands" in tags_of(button.label)
        yield Cause(f"{button} asks for a change", button.command if is_stated else "other")


def _other_button(form: FormEvidence) -> Iterator[Cause]:
    """Objects if sending the form could do the work of another button that asks for a change."""
    part = form.part
    others = [b for b in part.other_buttons if b.command and not is_exactly(b.label, "resets")]
    if part.button is None:
        # Enter sends the request that the scripted buttons were meant to send.
        has_search = any(b.says_search and not b.command for b in part.other_buttons)
        if not has_search and not (part.is_get and is_clear_search(form.signs)):
            yield from (Cause(f"Enter would do the work of {other}") for other in others)
        return
    # A "look up" beside "save" only helps to fill in a record.
    is_named = bool(form.signs & {"box", "action", "heading"})
    is_record = not part.is_get and not is_named and len(form.boxes) > 1
    for other in others:
        is_helper = is_record and other.command == "edit"
        if other.control.is_submit and (is_helper or _sends_the_same(part.button, other)):
            yield Cause(f"{other} may send the same request")


def _sends_the_same(button: Field, other: Field) -> bool:
    if button.control.name or other.control.name:
        return False
    keys = ("formaction", "formmethod", "onclick")
    return all(button.control.attributes.get(k) == other.control.attributes.get(k) for k in keys)


def _whole_page(form: FormEvidence) -> Iterator[Cause]:
    """Objects to posting a whole page that is for an account or a purchase.

    The site's other pages have the same box.
    """
    if form.part.is_section and not form.part.is_get:
        named = tags_of(form.page_name)
        if named & _PERSONAL_AREAS and not named & (SOUGHT | {"search"}):
            yield Cause(f'it posts the whole of the page "{form.page_name[:60]}"')


def _confirmation(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a form that asks its visitor to confirm."""
    button = form.part.button
    if asks_to_confirm(
        {**form.part.form.attributes, **(button.control.attributes if button else {})}
    ):
        yield Cause("it asks its visitor to confirm")


def _private_field(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a field for a private detail, unless it is a criterion that may stay empty."""
    for field in form.part.fields:
        if field.private and not _may_stay_empty(field, form):
            yield Cause(f"{field} asks for {_PRIVATE[field.private]}")


def _telling_field(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a field that no search has, such as a quantity."""
    for field in form.part.fields:
        kind = field.telling_kind
        if kind and not (kind == "basket" and len(form.boxes) > 1 and _may_stay_empty(field, form)):
            yield Cause(f"no search has {field}")


def _may_stay_empty(field: Field, form: FormEvidence) -> bool:
    """Whether a field is an optional criterion of a search.

    A staff directory, or a log, may have a phone number or a user among its criteria.
    """
    if field.control.is_required or "owner" in field.shown or "*" in field.label:
        return False
    if form.part.intent not in ASKING or not form.boxes:
        return False
    if field.private == "user" or not field.label:
        return form.part.is_get or form.presses_search
    return len(form.boxes) > 1 and form.presses_search and (form.part.is_get or form.is_aimed)


def _message(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a text area, unless the form is plainly a search."""
    is_query = form.presses_search or (len(form.boxes) == 1 and form.request.says_search)
    for field in form.part.fields:
        if field.control.type == "textarea" and not is_query:
            yield Cause(f"{field} takes a message")


def _opt_in(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a tick or a schedule that is already set, and that does more than narrow."""
    for field in form.part.fields:
        if field.control.checked and not _only_narrows(field):
            yield Cause(f"{field} is ticked")
        chosen = (option.label for option in field.control.options if option.selected)
        if not form.presses_search and any(is_exactly(label, "schedules") for label in chosen):
            yield Cause(f"{field} sets how often something is sent")


def _only_narrows(tick: Field) -> bool:
    """Whether a tick only narrows a search.

    "To buy" and "Search in newsletters too" do, but a sentence about the visitor does not.
    """
    said = tick.shown if tick.label else tick.tags
    if said & {"promises", "commands:newsletter", "commands:delete", "commands:edit", "plain"}:
        return False
    is_short = len(split(tick.label)) <= _TICK_WORDS and len(tick.label.encode()) <= _TICK_BYTES
    if tick.control.type == "radio":
        return is_short or "subjects:newsletter" not in said
    if said & {"subjects:newsletter", "private:email", "future"}:
        return intent_of(tick.label) is Intent.SEARCH
    if said & {"scope", "filters"}:
        return True
    reads = intent_of(tick.label) in ASKING or is_harmless(tick.label)
    return "visitor" not in said and (is_short or reads)


def _promise(form: FormEvidence) -> Iterator[Cause]:
    """Objects to wording that tells of an effect, or of one person's affairs."""
    part = form.part
    is_plain_get = part.is_get and (form.is_aimed or part.intent is Intent.SHOW)
    prompts = [f.label for f in part.fields if f.takes_text and "search" not in f.shown]
    if not form.signs & SAID_BY_BOX and not (form.presses_search and is_plain_get):
        prompts.append(part.heading)
    wanted = [(text, tag) for text in prompts for tag in ("promises", "personal")]
    if not part.is_get and not form.presses_search:
        wanted.append((part.heading, "promises:contact"))
    # A search's text may well tell of other things that the site offers.
    has_criteria = bool(form.signs & {"box", "many_criteria"})
    if not (has_criteria and (form.presses_search or part.is_section or is_plain_get)):
        wanted.append((part.prose, "promises"))
    if len(form.boxes) == 1:
        wanted += [(t, "promises:delete") for t in (part.heading, part.prose, form.boxes[0].label)]
    for text, tag in wanted:
        if entry := entry_in(text, tag):
            yield Cause(f'it says "{entry}"')


def _command_label(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a lone box whose prompt is a command.

    "Add a keyword" is one, but "What do you want to add?" is not.
    """
    if len(form.boxes) != 1 or form.presses_search or form.is_aimed:
        return
    (box,) = form.boxes
    if "saved_name" in box.shown:
        yield Cause(f"{box} names a search that is to be kept")
    start = split(box.label)[:2]
    if "search" in box.shown or "," in box.label or is_harmless(box.label):
        return
    if form.part.is_get and _asks_to_type(box.label):
        return
    asks_someone = not form.part.is_get and "subjects:contact" in tags_of(start[0])
    if "commands" in tags_of(" ".join(start)) or is_exactly(start[0], "writes") or asks_someone:
        yield Cause(f"{box} asks for a change")


def _asks_to_type(prompt: str) -> bool:
    """Whether a prompt says only to put a query into the box: "Insert keywords here"."""
    rest = [word for word in split(prompt) if not is_caption(word, "typing")]
    if len(rest) == len(split(prompt)):
        return False
    said = tags_of(" ".join(rest))
    is_query = "keywords" in said and not said & {"commands", "subjects", "promises", "future"}
    return is_query and len(rest) <= _PROMPT_WORDS


def _search_as_object(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a button such as "Pin this search".

    Beside an unknown word, "search" is most often what that word does something to.
    """
    button = form.part.button
    if button and form.part.intent is Intent.MENTION and not form.vouches_for(button):
        yield Cause(f"{button} does something unknown with a search")


def _unknown_order(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a fixed value, such as that of `action`, that is not known to be harmless."""
    names_search = any("search" in tags_of(value) for _, value in form.request.pairs)
    if not form.signs or (form.presses_search and (form.part.is_get or names_search)):
        return
    for name, value in form.request.pairs:
        if is_exactly(name, "verb_keys") and not tags_of(value) & (READING | {"plain"}):
            is_choice = any(field.name == name for field in form.part.fields)
            if not is_choice and not is_harmless(value):
                yield Cause(f'the value of "{name}" is not known to be harmless')


def _personal_area(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a POST to `/orders` or `/account`, which at best looks up one person's affairs."""
    if not (form.part.is_get or form.part.is_section or form.signs & {"box_label", "collection"}):
        areas = (each for each in form.request.segments if is_exactly(each, "own_areas"))
        yield from (Cause(f'it is posted to "{area}"') for area in areas)


def _lone_identifier(form: FormEvidence) -> Iterator[Cause]:
    """Objects to a form with only a box for an identifier, and no word of its purpose.

    An ISBN is as good for ordering or returning a book as for finding it.
    """
    if "identifier" in form.signs and form.signs <= {"identifier", "criteria"}:
        box = form.boxes[0]
        if len(form.part.fields) == 1 and entry_in(box.label, "criteria") in (
            None,
            entry_in(box.label, "identifiers"),
        ):
            yield Cause(f"nothing says what is done with {box}")


_BOX = '<input name="q" placeholder="Keywords">'
_SEARCH = f"{_BOX}<button>Search</button>"

CONTROL_RULES: tuple[Rule[FormEvidence], ...] = (
    Rule("password", _password, f'<form><input type="password" name="p">{_SEARCH}</form>'),
    Rule("file", _file, f'<form><input type="file" name="f">{_SEARCH}</form>'),
    Rule("scheme", _scheme, f'<form action="mailto:desk@library.example">{_SEARCH}</form>'),
    Rule("button", _button, f"<form>{_BOX}<button>Save search</button></form>"),
    Rule("other_button", _other_button, f"<form>{_SEARCH}<button>Erase all</button></form>"),
    Rule(
        "whole_page",
        _whole_page,
        '<form method="post" action="/cart"><input type="hidden" name="__VIEWSTATE">'
        f'{_SEARCH}<input type="tel"></form>',
    ),
    Rule("confirmation", _confirmation, f'<form data-confirm="Sure?">{_SEARCH}</form>'),
)
WORDING_RULES: tuple[Rule[FormEvidence], ...] = (
    Rule("private_field", _private_field, f'<form>Your e-mail <input name="e">{_SEARCH}</form>'),
    Rule("telling_field", _telling_field, f'<form>Quantity <input name="n">{_SEARCH}</form>'),
    Rule("message", _message, f"<form>{_BOX}<textarea></textarea><button>OK</button></form>"),
    Rule(
        "opt_in",
        _opt_in,
        f'<form><label><input type="checkbox" checked> Email me new jobs</label>{_SEARCH}</form>',
    ),
    Rule("promise", _promise, f"<form><p>Matching rows will be deleted.</p>{_SEARCH}</form>"),
    Rule("command_label", _command_label, '<form>Add a keyword <input name="q"></form>'),
    Rule(
        "search_as_object",
        _search_as_object,
        f"<form>{_BOX}<button>Pin this search</button></form>",
    ),
    Rule(
        "unknown_order",
        _unknown_order,
        f'<form method="post"><input type="hidden" name="action" value="kick">{_SEARCH}</form>',
    ),
    Rule(
        "personal_area",
        _personal_area,
        f'<form method="post" action="/orders/find">{_SEARCH}</form>',
    ),
    Rule(
        "lone_identifier", _lone_identifier, '<form>ISBN <input name="n"><button>Go</button></form>'
    ),
)
