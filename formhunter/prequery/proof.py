"""The gate's demands for positive evidence, which hold where no list knows the bad word."""

import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import parse_qsl, unquote

from formhunter.prequery.parts import Part
from formhunter.prequery.signs import action_of
from formhunter.prequery.vocabulary import READING, is_caption, is_exactly, kind_in, split, tags_of

_HARMLESS = READING | {"keywords", "criteria", "collections", "identifiers", "any"}
_SAID_BY_BUTTON = frozenset({"button", "filter_button"})
_SAID_BY_BOX = frozenset({"box_label", "box_type"})
_RECORD_IN_PATH = re.compile(r"/\d+(?:/[a-z_-]*)?$")
_SHORTEST_VERB = 3
_SENTENCE_BYTES = 18


def check_caption(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    """No list has every command in every language, so a caption must be known to be harmless."""
    button = part.button
    if not signs or not button or button.is_neutral:
        return
    is_get = action_of(part)[0] == "GET"
    said = split(button.label)
    if button.shown & READING:
        is_aimed = _ends_in_search(part)
        is_aside = "action" in signs and not is_aimed
        if not _only_reads(said, not is_aside and (is_get or (is_aimed and "box" in signs))):
            yield "other"
    elif "search" not in button.named:
        is_icon = len(said) == 1 and {"button_name", "box"} <= signs
        # Beside a label that we can read, the caption is not just "search" in another language.
        is_vouched_for = (
            _ends_in_search(part)
            and bool(signs & {"box", "many_criteria", "button_name"})
            and ("button_name" in signs or (is_get and "box_label" not in signs))
        )
        if not (is_icon or is_vouched_for or all(map(_is_harmless, said))):
            yield "other"


def _only_reads(said: tuple[str, ...], is_trusted: bool) -> bool:
    """True of "Search recalls", but not of "Search and zap" or "Pin this search"."""
    verb = next((at for at, word in enumerate(said) if tags_of(word) & READING), 0)
    before, after = said[:verb], said[verb + 1 :]
    if len(after) > 1 and is_caption(after[0], "conjunctions") and not _is_harmless(after[1]):
        return False
    if all(map(_is_harmless, before)) or is_caption(said[verb], "final_verbs"):
        return True
    return is_trusted and not any(is_caption(word, "determiners") for word in before)


def check_orders(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    """What a parameter such as `action` tells the server to do must be known to be harmless."""
    method, action = action_of(part)
    if not signs or (method == "GET" and "button" in signs):
        return
    fixed = [(c.name, c.value) for c in part.form.controls if c.type == "hidden" and not c.disabled]
    if "?" in action:
        fixed += parse_qsl(action.partition("?")[2])
    if "button" in signs and any("search" in tags_of(value) for _, value in fixed):
        return
    for name, value in fixed:
        if is_exactly(name, "verb_keys") and not tags_of(value) & READING:
            is_known = all(
                len(word) < _SHORTEST_VERB or _is_harmless(word) for word in split(value)
            )
            yield None if is_known else "other"


def check_evidence(part: Part, signs: frozenset[str]) -> Iterator[str | None]:
    """A POST needs more than a GET, and a doubt needs more than no doubt."""
    if not signs or part.is_section:
        return
    method, action = action_of(part)
    is_pressed = bool(signs & _SAID_BY_BUTTON)
    is_labelled = bool(signs & _SAID_BY_BOX)
    promises = "future" in tags_of(part.opening)
    if method == "GET":
        if not is_pressed and not (is_labelled and _ends_in_search(part)):
            is_aside = "action" in signs and not is_labelled and not _ends_in_search(part)
            yield "other" if promises or (is_aside and _has_prose(part)) else None
        return
    is_aimed = _ends_in_search(part) or "hidden" in signs
    if not is_aimed and not is_pressed and action != part.form.page_url:
        yield kind_in(tags_of(action.partition("?")[0].rpartition("/")[2]), "subjects")
    if not is_labelled and any(is_exactly(piece, "own_areas") for piece in action.split("/")[3:]):
        yield "lookup"
    if promises and not (is_pressed and is_aimed and "box" in signs):
        yield "other"
    if not is_aimed and not (is_pressed and "field_name" in signs) and _names_record(part, action):
        yield None if is_labelled else "edit"
    if not is_pressed and "button_name" not in signs and not _is_backed(part, signs, is_aimed):
        yield "other"


def _is_backed(part: Part, signs: frozenset[str], is_aimed: bool) -> bool:
    """Whether the rest of a posted form makes up for a button that does not say "search"."""
    boxes = sum(field.takes_text for field in part.fields)
    unexplained = any(
        not field.is_query_box and not field.tags & _HARMLESS and not field.says_search
        for field in part.fields
        if field.takes_text and boxes > 1
    )
    is_named = is_aimed or "form_name" in signs
    if signs & _SAID_BY_BOX:
        return not unexplained and (is_named or not _has_prose(part))
    if part.caption and "show" in part.caption.shown:
        return True
    known = sum(bool(field.tags & _HARMLESS) for field in part.fields) > 1
    is_announced = "heading" in signs and ("box" in signs or (known and _starts_search(part)))
    is_bare = boxes == len(part.fields) == 1 and "field_name" in signs
    has_support = is_named or is_announced or is_bare or "open_choices" in signs
    return has_support and not unexplained and not _has_prose(part)


@lru_cache(maxsize=4096)
def _is_harmless(word: str) -> bool:
    return (
        not word.isalpha()
        or bool(tags_of(word) & _HARMLESS)
        or any(is_caption(word, name) for name in ("neutral", "go", "harmless"))
    )


def _starts_search(part: Part) -> bool:
    """True under "Search our stock", but not under "Post a search"."""
    return "search" in tags_of(" ".join(split(part.heading)[:1]))


def _ends_in_search(part: Part) -> bool:
    return _is_search_address(action_of(part)[1])


@lru_cache(maxsize=1024)
def _is_search_address(action: str) -> bool:
    """True of `/search` and `/search/results`, but not of `/search/pin`."""
    address, _, query = action.partition("//")[2].partition("?")
    host, *segments = address.split("/")
    if "search" in tags_of(query) or is_caption(
        address.rpartition("/")[2].partition(".")[0], "answers"
    ):
        return True
    for segment in (*reversed(segments), host):
        stem = unquote(segment.partition(";")[0].partition(".")[0])
        if tags_of(stem) & {"search", "filters"}:
            return not is_exactly(stem, "stored_searches")
        if not all(len(word) < _SHORTEST_VERB or _is_harmless(word) for word in split(stem)):
            return False
    return False


def _names_record(part: Part, action: str) -> bool:
    return bool(_RECORD_IN_PATH.search(action.partition("?")[0])) or any(
        control.type == "hidden"
        and control.value.isdigit()
        and is_exactly(control.name, "record_keys")
        for control in part.form.controls
    )


def _has_prose(part: Part) -> bool:
    """Whether it has a sentence besides its labels: a search seldom needs explaining."""
    text = part.opening.replace(part.heading, "", 1)
    for field in (*part.fields, *filter(None, [part.caption])):
        text = text.replace(field.control.label, "", 1)
    # Scripts without spaces say as much in fewer characters.
    weight = len(text.strip().encode())
    return weight > _SENTENCE_BYTES and not tags_of(text) & {"search", "filters"}
