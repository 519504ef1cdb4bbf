"""The keys of a request that ask for a page: by its number, by an offset or by a cursor."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

from formhunter.common.json_values import Members, object_members, walk_json
from formhunter.common.word_lists import word_lists
from formhunter.page import Page
from formhunter.recipes.calls import MAX_DEPTH, Place
from formhunter.recipes.model import EndpointRequest, Request
from formhunter.recipes.paging.model import PAGE, PageParameter, Paging
from formhunter.recipes.paging.steps import Position
from formhunter.recipes.reading import document_of
from formhunter.results.records.json_fields import json_fields, plain_key

COUNTS: dict[str, Literal["pages", "records"]] = {"page": "pages", "offset": "records"}
"""What the parameters in each word list count."""
_GRAPHQL_ARGUMENT = re.compile(r"(\w+)\s*:\s*\$(\w+)")
_NEXT_PREFIX = re.compile(r"^(?:next|end)[_-]?(.)", re.IGNORECASE)


def counts_of(name: str | int) -> Literal["pages", "records"] | None:
    """What a parameter of this name counts, if it is one for paging."""
    names = word_lists("paging")["parameters"]
    return next((counts for kind, counts in COUNTS.items() if plain_key(name) in names[kind]), None)


def is_cursor_name(name: str | int) -> bool:
    return plain_key(name) in word_lists("paging")["parameters"]["cursor"]


def asks_next(pairs: Iterable[tuple[str, str]], at: Position) -> bool:
    """Whether a parameter with a name for paging has the value of the very next page."""
    wanted = {"pages": {str(at.pages + 1)}, "records": {str(at.records), str(at.records + 1)}}
    return any(value in wanted[counts] for name, value in pairs if (counts := counts_of(name)))


def shown_paging(request: Request, page: Page, size: int) -> Paging:
    """The parameter or cursor that a first page of `size` records and its request show."""
    sent, stated = _keys_of(request), stated_values(page)
    more = more_flag(stated)
    if cursor := _cursor_in(stated):
        at = next((place for place, name in sent.items() if is_cursor_name(name)), None)
        name = _NEXT_PREFIX.sub(lambda found: found[1].lower(), str(cursor[-1]))
        if at or not any(map(counts_of, sent.values())):
            at = at or _beside(request, name if is_cursor_name(name) else "cursor")
            return Paging(by="cursor", cursor=cursor, cursor_at=at, more=more)
    if isinstance(request, EndpointRequest):
        parameter = _sent_parameter(request, sent, size) or _stated_parameter(request, page, size)
    else:
        parameter = named_parameter([*controls_of(page), *request.entries], size)
    return Paging(by="parameter" if parameter else None, parameter=parameter, more=more)


def usual_parameter(request: Request) -> PageParameter:
    """The likeliest parameter of a source that has shown none."""
    if not isinstance(request, EndpointRequest):
        return PageParameter(name="page")
    offsets = word_lists("paging")["offset_for_size"]
    for place in request.call.values():
        if place[0] != "path" and (name := offsets.get(plain_key(place[-1]))):
            return PageParameter(name=PAGE, counts="records", first=0, at=(*place[:-1], name))
    return PageParameter(name=PAGE, at=_beside(request, "page"))


def named_parameter(pairs: Iterable[tuple[str, str]], size: int) -> PageParameter | None:
    """The parameter with a name for paging, and the value of a first or a second page.

    The whole name must be known, unlike in a link: `price_from=0` has a first page's value too.
    """
    numbered = [(name, int(value)) for name, value in pairs if is_number(value)]
    for name, value in sorted(numbered, key=lambda pair: pair[1]):
        if counts := counts_of(name):
            first = value if value < 2 else first_value(value, counts, size)
            if first is not None:
                return PageParameter(name=name, counts=counts, first=first)
    return None


def first_value(second: int, counts: str, size: int) -> int | None:
    """The first page's value, given the second page's. Sources count from 0 or from 1."""
    first = second - (1 if counts == "pages" else size)
    return first if first in (0, 1) else None


def is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 9


def stated_values(page: Page) -> Mapping[Place, Any]:
    """The answer's plain values, outermost first. Of a list only the last item can lead on."""

    def members(value: Any) -> Members:
        return [(-1, value[-1])] if isinstance(value, list) and value else object_members(value)

    values = walk_json(document_of(page), members, MAX_DEPTH)
    return {place: value for place, value in values if place and not isinstance(value, dict | list)}


def more_flag(stated: Mapping[Place, Any]) -> Place | None:
    """Where a JSON answer says whether there is another page."""
    keys = word_lists("paging")["more_keys"]
    flags = (place for place, value in stated.items() if type(value) is bool and -1 not in place)
    return next((place for place in flags if plain_key(place[-1]) in keys), None)


def stated_at(page: Page, place: Place | None) -> object:
    """The value at that place of a JSON answer, or None."""
    value = document_of(page) if place else None
    for key in place or ():
        try:
            value = value[key]  # type: ignore[index]
        except (LookupError, TypeError):
            return None
    return value


def controls_of(page: Page) -> Iterator[tuple[str, str]]:
    """The names and values that a page offers in its controls, or states in its JSON."""
    if isinstance(document := document_of(page), dict):
        for key, value in json_fields(document).items():
            yield key.rpartition(".")[2], str(value)
        return
    for control in page.root.iter("input", "button", "option"):
        owner = control.getparent() if control.tag == "option" else control
        if owner is not None and (name := owner.get("name")) and control.get("disabled") is None:
            yield name, control.get("value", "")


def _keys_of(request: Request) -> dict[Place, str]:
    """The request's places and what each is called, with GraphQL variables that it left unset."""
    if not isinstance(request, EndpointRequest):
        return {("query", name): name for name, _ in request.entries}
    values = request.call.values()
    keys = {place: str(place[-1]) for place in values if place[0] != "path"}
    for place, value in values.items():
        if place[-1] == "query" and (*place[:-1], "variables") in {at[: len(place)] for at in keys}:
            for argument, variable in _GRAPHQL_ARGUMENT.findall(str(value)):
                if argument != "first":  # in GraphQL, that is the size of a page
                    keys[(*place[:-1], "variables", variable)] = argument
            keys.pop((*place[:-1], "variables", "first"), None)
    taken = {slot.at for slots in request.slots.values() for slot in slots}
    return {place: name for place, name in keys.items() if place not in taken}


def _cursor_in(stated: Mapping[Place, Any]) -> Place | None:
    keys = word_lists("paging")["cursor_keys"]
    places = [
        place
        for place, value in stated.items()
        if value and value is not True and plain_key(place[-1]) in keys
        if not str(value).startswith(("http:", "https:", "/", "?"))
        if -1 not in place or place[-1] == "cursor"
    ]
    return min(places, key=lambda place: keys.index(plain_key(place[-1])), default=None)


def _sent_parameter(
    request: EndpointRequest, keys: Mapping[Place, str], size: int
) -> PageParameter | None:
    values = request.call.values()
    for place, name in keys.items():
        value = values.get(place, 0 if counts_of(name) == "records" else "")
        if str(value) in ("0", "1") and (named := named_parameter([(name, str(value))], size)):
            return named.model_copy(update={"name": PAGE, "at": place})
    return None


def _stated_parameter(request: EndpointRequest, page: Page, size: int) -> PageParameter | None:
    """The parameter that a first page's request leaves out, but its response names."""
    stated = [(str(at[-1]), str(v)) for at, v in stated_values(page).items() if at.count(-1) == 0]
    if named := named_parameter([*stated, *controls_of(page)], size):
        name = "page" if plain_key(named.name) == "currentpage" else named.name
        return named.model_copy(update={"name": PAGE, "at": _beside(request, name)})
    return None


def _beside(request: Request, name: str) -> Place:
    """The place for a new key: beside the query's own."""
    if not isinstance(request, EndpointRequest):
        return ("query", name)
    places = (slot.at for slots in request.slots.values() for slot in slots)
    holders = (at[:-1] for at in places if at[0] != "path" and isinstance(at[-1], str))
    return (*next(holders, ("query",)), name)
