"""The gate's doubts about a form: the ways in which its evidence of a search may fall short.

No list knows every word that acts, so a form must show that it searches, and a POST must show
more than a GET. A doubt stops a form unless the `combined` classifier is sure of it.
"""

from collections.abc import Iterator

from formhunter.prequery.gate.evidence import ASKING, SAID_BY_BOX, SAID_BY_CODE, FormEvidence
from formhunter.prequery.gate.rules import Cause, Objection, Rule, first_objection
from formhunter.prequery.intent import SOUGHT, Intent, is_harmless
from formhunter.prequery.vocabulary import READING, is_caption, is_exactly, kind_in, split, tags_of

_SENTENCE_BYTES = 18
_SENTENCE_WORDS = 5
_LABEL_WORDS = 2


def doubts_about(form: FormEvidence) -> list[Objection]:
    """Each way in which the evidence that the form is a search falls short."""
    return [doubt for rule in DOUBTS if (doubt := first_objection([rule], form))]


def _unknown_button(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a button whose caption is not known to only search."""
    part, button = form.part, form.part.button
    if button is None or part.intent is Intent.PLAIN:
        return
    if part.intent not in ASKING:
        if not form.vouches_for(button):
            yield Cause(f"{button} is not known to be harmless")
        return
    # "Search alert" and "Search request" are things that a button starts.
    kind = kind_in(tags_of(button.label), "subjects")
    if kind in ("newsletter", "contact") and not (part.is_get and form.is_aimed):
        yield Cause(f"{button} names more than a search")
    elif not part.is_get and not is_harmless(button.label):
        yield Cause(f"{button} has a word that is not known to be harmless")


def _heading(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a form whose heading asks for a change.

    Under a button that says no more than "OK", the heading tells what a form is for.
    """
    part = form.part
    if part.heading_intent is not Intent.CHANGE or form.asks_for_results:
        return
    # A site's box often follows a link to the login or the basket.
    said = tags_of(part.heading)
    kind = kind_in(said, "commands") or kind_in(said, "subjects")
    is_neighbour = kind in ("login", "registration", "basket") and part.heading not in part.text
    is_about_search = bool(said & READING)
    if is_about_search or not (form.is_site_box and (form.is_aimed or is_neighbour)):
        yield Cause(f'its heading is "{part.heading[:60]}"')


def _named_button(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a button with a command in its name or style."""
    button = form.part.button
    if button and not form.asks_for_results and button.is_named_for_change:
        yield Cause(f"{button} has a command in its name")


def _record(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a form that holds a record's values or its ID, as an edit form does."""
    part = form.part
    if form.asks_for_results or form.is_aimed or form.signs & (SAID_BY_BOX | SAID_BY_CODE):
        return
    if part.is_get and form.reads_as_search:
        return
    hidden = (control for control in part.form.controls if control.type == "hidden")
    names_record = form.is_sent_to_record or any(
        control.value.isdigit() and is_exactly(control.name, "record_keys") for control in hidden
    )
    filled = [box for box in form.boxes if box.control.value and not box.is_query_box]
    if names_record and (filled or not part.is_get):
        yield Cause("it is tied to one record")
    elif len(filled) > 1:
        yield Cause(f"{filled[0]} holds a record's value")


def _unknown_purpose(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a form whose heading is not known to announce a search."""
    part = form.part
    if not part.heading or form.is_site_box or (part.is_get and form.asks_for_results):
        return
    if part.heading_intent in ASKING:
        is_bare = not part.prose and bool(form.signs & {"criteria", "box"})
        is_known = form.asks_for_results or part.is_get or is_bare or is_harmless(part.heading)
    elif form.presses_search:
        is_known = part.heading_intent not in (Intent.CHANGE, Intent.MENTION)
    else:
        is_filter = part.is_get and (form.is_aimed or "box_label" in form.signs) and not part.prose
        is_known = is_filter or is_harmless(part.heading)
    if not is_known:
        yield Cause(f'its heading is "{part.heading[:60]}"')


def _unexplained_text(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a form whose text does not speak of searching.

    A search seldom needs explaining, and its help text speaks of searching.
    """
    part, said = form.part, tags_of(form.part.prose)
    if part.is_section or len(part.prose.encode()) <= _SENTENCE_BYTES:
        return
    is_quiet = not said & {"future", "subjects", "service"}
    tells_of_future = "future" in said
    is_reading_get = part.is_get and form.asks_for_results
    # "List" and "Show" are also what is done with an offer that is about to be published.
    if is_reading_get and (form.presses_search or form.is_aimed or not tells_of_future):
        return
    if part.is_get and form.is_site_box and is_quiet:
        return
    is_scanned = "identifier" in form.signs and not part.is_get and not form.asks_for_results
    helping = READING if is_scanned else READING | {"results", "keywords"}
    is_help = bool(said & helping) and "service" not in said
    if form.presses_search:
        is_brief = len(split(part.prose)) < _SENTENCE_WORDS and part.prose.isascii()
        is_known = is_help or (is_quiet and (is_brief or "criteria" in said))
    elif tells_of_future:
        is_known = is_help and is_reading_get
    else:
        is_known = is_help or (part.is_get and form.reads_as_search)
    if not is_known:
        yield Cause(f'it says "{part.prose[:60]}"')


def _odd_prompt(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a lone box whose prompt has nothing to do with searching, whatever its name."""
    if len(form.boxes) != 1 or form.reads_as_search or form.signs & SAID_BY_CODE:
        return
    if form.part.is_section and form.boxes[0].says_search:  # any text of the page may precede it
        return
    prompt = split(form.boxes[0].label)
    said = " ".join(word for word in prompt if not is_caption(word, "questions"))
    if len(prompt) > _LABEL_WORDS and tags_of(said).isdisjoint(SOUGHT | READING):
        yield Cause(f"{form.boxes[0]} does not ask for a query")


def _posted_to_store(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a POST to an address that names stored things, such as `/searches`."""
    if form.part.is_get or form.part.is_section or form.asks_for_results:
        return
    name = form.page_name
    if is_exactly(name, "stored_searches") or ("subjects" in tags_of(name) and not _is_named(form)):
        yield Cause(f'it is posted to "{name[:60]}"')


def _weak_post(form: FormEvidence) -> Iterator[Cause]:
    """Doubts a POST with a box that is no known criterion, or with nothing that says "search"."""
    part = form.part
    if part.is_get or part.is_section or form.asks_for_results or form.is_titled_search:
        return
    for box in form.boxes if len(form.boxes) > 1 else ():
        if not (box.is_query_box or box.says_search or box.tags & SOUGHT or box.takes_figures):
            yield Cause(f"it is a POST, and {box} is no known criterion")
    is_bare_box = len(part.fields) == 1 and "field_name" in form.signs
    if not (form.reads_as_search or _is_named(form) or is_bare_box):
        yield Cause("it is a POST, and nothing in it says that it searches")


def _is_named(form: FormEvidence) -> bool:
    return form.is_aimed or bool(form.signs & {"form_name", "button_name"})


_BOX = '<input name="q" placeholder="Keywords">'

DOUBTS: tuple[Rule[FormEvidence], ...] = (
    Rule("unknown_button", _unknown_button, f"<form>{_BOX}<button>Nominate</button></form>"),
    Rule("heading", _heading, f"<h2>Job alert</h2><form>{_BOX}<button>OK</button></form>"),
    Rule("named_button", _named_button, f'<form>{_BOX}<button name="erase">OK</button></form>'),
    Rule("record", _record, f'<form method="post" action="/books/17">{_BOX}</form>'),
    Rule("unknown_purpose", _unknown_purpose, f"<h2>Name the mascot</h2><form>{_BOX}</form>"),
    Rule(
        "unexplained_text",
        _unexplained_text,
        f'<form method="post" action="/search"><p>A driver sets off at once.</p>{_BOX}</form>',
    ),
    Rule(
        "odd_prompt", _odd_prompt, '<form><input name="q" placeholder="What needs doing?"></form>'
    ),
    Rule(
        "posted_to_store", _posted_to_store, f'<form method="post" action="/searches">{_BOX}</form>'
    ),
    Rule("weak_post", _weak_post, f'<form method="post" action="/x">{_BOX}</form>'),
)
