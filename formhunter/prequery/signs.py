"""The signs that a form is a search, and those that it only arranges a page."""

from urllib.parse import unquote

from formhunter.prequery.fields import Field
from formhunter.prequery.intent import SOUGHT, Intent, is_harmless
from formhunter.prequery.parts import FormPart
from formhunter.prequery.vocabulary import is_caption, is_exactly, tags_of

Signs = frozenset[str]

_SEEKING = frozenset({"search", "filters"})


def search_signs(part: FormPart) -> Signs:
    """The names of what makes a part look like a search. Nothing is submitted without one."""
    if any(field.private == "password" for field in part.fields) or arranging_kind(part):
        return frozenset()
    form, caption = part.form, part.caption
    criteria = [f for f in part.fields if f.is_fillable and not _arranges(f, part.intent)]
    if not any(field.takes_text or field.control.type == "select" for field in criteria) and not (
        criteria and part.intent in (Intent.SEARCH, Intent.SHOW)
    ):
        return frozenset()
    boxes = [field for field in criteria if field.takes_words]
    known = sum("criteria" in field.tags for field in criteria)
    described = " ".join(form.attributes.get(key, "") for key in ("id", "name", "class", "role"))
    said = caption.shown if caption else frozenset()
    signs = {
        "button": part.intent is Intent.SEARCH and "filters" not in said,
        "filter_button": part.intent is Intent.SEARCH and "filters" in said,
        "show_button": part.intent is Intent.SHOW,
        "button_name": caption is not None and (caption.says_search or "filters" in caption.tags),
        "box": any(field.is_query_box for field in boxes),
        "box_label": any("search" in field.shown for field in boxes),
        "box_type": any(field.control.type == "search" for field in boxes),
        "field_name": any(field.says_search or "filters" in field.tags for field in criteria),
        "criteria": known > 0,
        "many_criteria": known > 1,
        "identifier": any("identifiers" in field.tags for field in boxes),
        "open_choices": any("any" in field.shown for field in criteria),
        "action": not part.is_section and _is_sent_to_search(part),
        "form_name": not part.is_section and bool(tags_of(described) & _SEEKING),
        "heading": bool(tags_of(part.heading) & _SEEKING),
        "collection": bool(tags_of(part.heading) & {"collections", "show"}),
        "text": bool(tags_of(f"{part.prose} {part.opening}") & _SEEKING),
        "help": bool(tags_of(part.prose) & {"results", "show"}),
        "hidden": any(
            control.type == "hidden"
            and is_exactly(control.name, "keys")
            and "search" in tags_of(control.value)
            for control in form.controls
        ),
    }
    return frozenset(name for name, present in signs.items() if present)


def is_clear_search(signs: Signs) -> bool:
    """Whether what a person reads and presses says "search", or several names in the code do."""
    return bool(signs & {"button", "filter_button", "box_label", "box_type"}) or (
        "box" in signs and bool(signs & {"action", "button_name", "form_name"})
    )


def is_aimed_at_search(part: FormPart, signs: Signs) -> bool:
    """Whether its request names a search, and nothing that is done with one."""
    return "hidden" in signs or _is_search_address(part.target[1])


def arranging_kind(part: FormPart) -> str | None:
    """`settings`, `navigation` or `range`, if the part has nothing else to fill in."""
    fields = [field for field in part.fields if field.is_fillable]
    choices = [field for field in fields if field.takes_text or field.control.type == "select"]
    others = [field for field in choices if not _arranges(field, part.intent)]
    if others or not choices:
        return "range" if _is_range(others, part) else None
    moves = any(
        field.takes_text or "display:jump" in field.tags or _lists_addresses(field)
        for field in choices
    )
    return "navigation" if moves else "settings"


def _is_range(fields: list[Field], part: FormPart) -> bool:
    """Whether these are just the two ends of a year or a price."""
    if len(fields) != 2 or not all(field.takes_text for field in fields):
        return False
    if all(field.takes_figures for field in fields):
        return True
    about = tags_of(f"{part.heading} {part.prose}") | fields[0].tags | fields[1].tags
    is_bounded = all("bounds" in field.tags or not field.label for field in fields)
    is_filter = "figures" in about or (part.caption is not None and "filters" in part.caption.shown)
    return (
        is_bounded
        and is_filter
        and not any(field.shown & SOUGHT for field in fields if field.takes_words)
    )


def _is_sent_to_search(part: FormPart) -> bool:
    method, action = part.target
    if method != "GET" and action == part.form.page_url:
        return False  # any form on a search's result page may post back to it
    address, _, query = action.partition("//")[2].partition("?")
    values = " ".join(pair.partition("=")[2] for pair in query.split("&"))
    return bool(tags_of(unquote(f"{address} {values}")) & _SEEKING)


def _is_search_address(action: str) -> bool:
    """Whether an address names a search, as `/search/results` does but `/search/pin` does not."""
    address, _, query = action.partition("//")[2].partition("?")
    host, *segments = address.split("/")
    if "search" in tags_of(query) or is_caption(
        address.rpartition("/")[2].partition(".")[0], "answers"
    ):
        return True
    for segment in (*reversed(segments), host):
        stem = unquote(segment.partition(";")[0].partition(".")[0])
        if tags_of(stem) & _SEEKING:
            return not is_exactly(stem, "stored_searches") and "subjects" not in tags_of(stem)
        if not is_harmless(stem):
            return False
    return False


def _arranges(field: Field, intent: Intent) -> bool:
    """Whether a field only sorts, pages or leads elsewhere."""
    if _lists_addresses(field) or field.control.value.startswith(("http://", "https://")):
        return not field.is_query_box  # a menu, or a link to be copied
    if "identifiers" in field.tags:
        return False
    arranges = {tag for tag in field.tags if tag.startswith("display:")}
    if intent is Intent.SEARCH and arranges <= {"display:number", "display:locale"}:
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
