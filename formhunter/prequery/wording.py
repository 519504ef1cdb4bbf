"""The gate's checks on what a form tells its reader: labels, heading and text."""

from collections.abc import Iterator

from formhunter.prequery.parts import Part
from formhunter.prequery.signs import is_clear_search
from formhunter.prequery.vocabulary import Tags, is_exactly, kind_in, split, tags_of


def wording(part: Part) -> Tags:
    return tags_of(part.heading) | tags_of(part.opening)


def _imperative_kind(label: str) -> str | None:
    """The command of a prompt such as "Add a keyword", but not of "What do you want to add?"."""
    start = split(label)[:2]
    if start and "," not in label and is_exactly(start[0], "writes"):
        return "edit"
    return None if "," in label else kind_in(tags_of(" ".join(start)), "commands")


def check_words(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    boxes = [field for field in part.fields if field.takes_text]
    for field in boxes:
        label = field.shown
        kind = kind_in(label, "promises")
        is_help = kind == "password_reset" and field.is_query_box and "search" in label
        yield None if is_help else kind
        if len(boxes) == 1 and "search" not in label and "button" not in signs:
            yield None if signs & {"action", "box_type"} else _imperative_kind(field.label)
    heading, text = tags_of(part.heading), tags_of(part.opening)
    box_says_so = bool(signs & {"box_label", "box_type"})
    if not box_says_so or "promises:delete" in heading:
        yield kind_in(heading, "promises") or ("lookup" if "personal" in heading else None)
    presses_search = "button" in signs and bool(signs & {"box", "many_criteria"})
    is_explained = presses_search or (
        box_says_so and len(boxes) == 1 and (part.is_section or "action" in signs)
    )
    if not is_explained or ("promises:delete" in text and len(boxes) == 1):
        yield kind_in(text, "promises")
    if not is_clear_search(signs):
        if heading & {"subjects:settings", "subjects:poll"}:
            yield kind_in(heading, "subjects")
        if not heading & {"search", "filters"} and not signs > {"action"}:
            kind = kind_in(heading, "commands") or kind_in(heading, "subjects")
            # A bare search box often follows a link to the login or the basket.
            is_neighbour = "box" in signs and part.heading not in part.text
            yield None if is_neighbour and kind in ("login", "registration", "basket") else kind
        if len(boxes) == 1 and not signs & {"box", "identifier", "button_name"}:
            yield kind_in(boxes[0].tags, "subjects") if "criteria" not in boxes[0].tags else None


def check_purpose(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    """A title box or a `q` says little under a heading that announces something else."""
    if not signs or not signs <= {"box", "criteria", "many_criteria"} or not part.heading:
        return
    is_own_heading = part.heading in part.text or "box" not in signs
    asks_to_see = part.caption is not None and "show" in part.caption.shown
    if is_own_heading and not asks_to_see and "collections" not in tags_of(part.heading):
        yield "other"
