"""The signs that a form is a search, and those that it only arranges a page."""

from urllib.parse import unquote

from formhunter.forms import Form, target_of
from formhunter.prequery.fields import Field
from formhunter.prequery.parts import Part
from formhunter.prequery.vocabulary import is_caption, is_exactly, split, tags_of

_SEEKING = frozenset({"search", "filters"})
_SOUGHT = _SEEKING | {"keywords", "criteria", "identifiers", "collections"}
_IN_NAMES = frozenset({"box", "criteria"})
_LABEL_WORDS = 2


def action_of(part: Part) -> tuple[str, str]:
    """The method and address that pressing the part's button would use."""
    return target_of(part.form, part.button.control if part.button else None)


def _sent_to_search(form: Form, method: str, action: str) -> bool:
    if method != "GET" and action == form.page_url:
        return False  # any form on a search's result page may post back to it
    address, _, query = action.partition("//")[2].partition("?")
    values = " ".join(pair.partition("=")[2] for pair in query.split("&"))
    return bool(tags_of(unquote(f"{address} {values}")) & _SEEKING)


def search_signs(part: Part) -> frozenset[str]:
    """Nothing is submitted without one of these."""
    if any(field.private == "password" for field in part.fields):
        return frozenset()  # nothing could make up for it, and logins are the commonest forms
    form, caption = part.form, part.caption
    fields = [field for field in part.fields if field.is_fillable]
    is_sought = caption is not None and "search" in caption.shown
    criteria = [field for field in fields if not _arranges(field, is_sought)]
    if not any(field.takes_text or field.control.type == "select" for field in criteria) and not (
        criteria and caption and caption.shown & _SEEKING
    ):
        return frozenset()
    boxes = [field for field in criteria if field.takes_text]
    method, action = action_of(part)
    known = sum("criteria" in field.tags for field in criteria)
    described = " ".join(form.attributes.get(key, "") for key in ("id", "name", "class", "role"))
    hidden = [control for control in form.controls if control.type == "hidden"]
    signs = {
        "button": is_sought,
        "show_button": method == "GET" and _shows(caption) and len(boxes) + len(criteria) > 1,
        "button_name": caption is not None and caption.says_search,
        "filter_button": caption is not None and "filters" in caption.tags,
        "box": any(field.is_query_box for field in boxes),
        "box_label": any("search" in field.shown for field in boxes),
        "box_type": any(field.control.type == "search" for field in boxes),
        "field_name": any(field.says_search or "filters" in field.tags for field in criteria),
        "criteria": method == "GET" and known > (0 if boxes else 1),
        "many_criteria": known > 1 and (method == "GET" or _shows(caption)),
        "identifier": any("identifiers" in field.tags for field in boxes) and method == "GET",
        "open_choices": sum("any" in field.shown for field in criteria) > 1,
        "action": not part.is_section and _sent_to_search(form, method, action),
        "form_name": not part.is_section and bool(tags_of(described) & _SEEKING),
        "heading": bool(tags_of(part.heading) & _SEEKING),
        "text": bool(tags_of(part.opening) & _SEEKING),
        "hidden": any(
            is_exactly(control.name, "keys") and "search" in tags_of(control.value)
            for control in hidden
        ),
    }
    found = frozenset(name for name, present in signs.items() if present)
    if found <= _IN_NAMES and len(criteria) == 1 and boxes and _asks_for_something_else(boxes[0]):
        return frozenset()
    # The word "search" may be no more than the subject of a poll's question.
    is_hearsay = found <= {"field_name", "text"} and (not boxes or "?" in part.text)
    return frozenset() if is_hearsay and (method != "GET" or "?" in part.text) else found


def _asks_for_something_else(box: Field) -> bool:
    """Whether its prompt is a phrase that has nothing to do with searching, whatever its name."""
    prompt = split(box.label)
    said = " ".join(word for word in prompt if not is_caption(word, "questions"))
    return len(prompt) > _LABEL_WORDS and tags_of(said).isdisjoint(_SOUGHT)


def is_clear_search(signs: frozenset[str]) -> bool:
    """Whether what a person reads and presses says "search", not just the code behind it."""
    return bool(signs & {"button", "filter_button", "box_label", "box_type"}) or (
        "box" in signs and bool(signs & {"action", "button_name", "form_name"})
    )


def arranging_kind(part: Part) -> str | None:
    """`settings` or `navigation`, if the part has nothing else to fill in."""
    fields = [field for field in part.fields if field.is_fillable]
    choices = [field for field in fields if field.takes_text or field.control.type == "select"]
    if not choices or not all(_arranges(field, False) for field in choices):
        return None
    moves = any(
        field.takes_text or "display:jump" in field.tags or _lists_addresses(field)
        for field in choices
    )
    return "navigation" if moves else "settings"


def _arranges(field: Field, is_sought: bool) -> bool:
    if _lists_addresses(field) or field.control.value.startswith(("http://", "https://")):
        return not field.is_query_box  # a menu, or a link to be copied
    if "identifiers" in field.tags:
        return False
    arranges = {tag for tag in field.tags if tag.startswith("display:")}
    if is_sought and arranges and arranges <= {"display:number", "display:locale"}:
        return False  # a patent's number, or the language of a course
    if field.takes_text:
        if field.shown & {"search", "keywords"} or field.control.type == "search":
            return False
        if field.is_query_box:  # `p` and `s` may be a page or a size
            return "display:page" in field.shown or field.control.type == "number"
        return "display" in field.tags and "criteria" not in field.tags
    labels = [option.label.strip() for option in field.control.options[:1]]
    return any("display" in tags for tags in (field.tags, *map(tags_of, labels))) and not (
        "criteria" in field.named and "display" not in field.named
    )


def _lists_addresses(field: Field) -> bool:
    options = field.control.options
    return bool(options) and options[-1].value.startswith(("/", "http:", "https:", "?"))


def _shows(caption: Field | None) -> bool:
    return caption is not None and "show" in caption.shown
