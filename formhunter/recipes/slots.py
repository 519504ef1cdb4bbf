"""Where the query and the page stand in the requests that a script made."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from formhunter.common.redaction import conceal
from formhunter.common.word_lists import word_lists
from formhunter.forms import Control, is_token
from formhunter.page import Page
from formhunter.recipes.calls import MAX_DEPTH, Call, Place
from formhunter.recipes.model import PAGE, PageParameter, Paging, Slot
from formhunter.recipes.paging import link_parameter, named_parameter
from formhunter.recipes.reading import document_of
from formhunter.results.records import Listing
from formhunter.results.records.documents import plain_key

_TIMESTAMP = re.compile(r"\d{10,}|0\.\d+")


def slots_for(asked: Sequence[tuple[Call, str]]) -> tuple[Slot, ...]:
    """The places at which each call holds its text, with the same words around it."""
    found = [set(_holding(call, text)) for call, text in asked]
    return tuple(sorted(set.intersection(*found), key=repr))


def _holding(call: Call, text: str) -> Iterator[Slot]:
    word = re.compile(rf"(?<![^\W_]){re.escape(text)}(?![^\W_])", re.IGNORECASE)
    for place, value in call.values().items():
        if type(value) is int and str(value) == text:
            yield Slot(at=place, type="number")
        elif isinstance(value, str):
            for found in word.finditer(value):
                before, after = value[: found.start()], value[found.end() :]
                is_quoted = before.count('"') % 2
                kind = {"type": "quoted"} if is_quoted else {}
                yield Slot.model_validate({"at": place, "before": before, "after": after, **kind})


def differ_only_at(calls: Sequence[Call], places: Collection[Place]) -> bool:
    """Anything else that changes is computed by the script, unless it only counts or tells time."""
    first, *others = (call.values() for call in calls)
    return all(
        place in places or _is_counter(place, first.get(place), other.get(place))
        for other in others
        for place in first.keys() | other.keys()
        if first.get(place) != other.get(place)
    )


def _is_counter(place: Place, *values: object) -> bool:
    is_serial = place[-1] in ("_", "draw", "id") and all(str(v).isdecimal() for v in values)
    return is_serial or all(_TIMESTAMP.fullmatch(str(value)) for value in values)


def holds_secret(call: Call, secrets: Collection[str]) -> bool:
    return any(
        conceal(str(value), secrets) != str(value)
        or is_token(Control("hidden", "" if place[0] == "path" else str(place[-1]), str(value)))
        for place, value in call.values().items()
        # GraphQL names a stored query by its hash, which is the same for everyone.
        if value and "persistedQuery" not in place and not _TIMESTAMP.fullmatch(str(value))
    )


def learn_paging(
    first: Call, page: Page, listing: Listing, second: Call | None
) -> tuple[Paging, Slot | None]:
    """`second` is the request that "load more" made after this answer, if it was pressed."""
    size, before = len(listing.records), first.values()
    after = second.values() if second else {}
    changed = {
        place: value
        for place, value in after.items()
        if value != before.get(place) and not _is_counter(place, value, before.get(place))
    }
    stated = _stated(document_of(page))
    keys = word_lists("paging")["more_keys"]
    flags = (place for place, value in stated.items() if type(value) is bool and -1 not in place)
    more = next((place for place in flags if plain_key(place[-1]) in keys), None)
    if listing.next_url and first.body is None:
        return Paging(by="link", parameter=link_parameter(listing.next_url, size), size=size), None
    for place, value in changed.items():
        if parameter := _counting(before.get(place), value, size):
            paging = Paging(by="parameter", parameter=parameter, more=more, size=size)
            return paging, _slot(place, value)
    for place, value in changed.items():
        sources = (at for at, held in stated.items() if held and str(held) == str(value))
        if cursor := next(sources, None):
            return Paging(by="cursor", cursor=cursor, more=more, size=size), _slot(place, value)
    for place, value in before.items():
        if (listing.total or 0) > size and (named := named_parameter(place[-1], value, size)):
            parameter = named.model_copy(update={"name": PAGE})
            paging = Paging(by="parameter", parameter=parameter, more=more, size=size)
            return paging, _slot(place, value)
    return Paging(), None


def _slot(place: Place, value: object) -> Slot:
    return Slot(at=place, type="number" if type(value) is int else "text")


def _counting(before: object, after: object, size: int) -> PageParameter | None:
    if not (str(after).isdecimal() and len(str(after)) < 9):
        return None
    second = int(str(after))
    if second in (1, 2) and str(before) in ("None", "", str(second - 1)):
        return PageParameter(name=PAGE, first=second - 1)
    if second - size in (0, 1) and str(before) in ("None", "", str(second - size)):
        return PageParameter(name=PAGE, counts="records", first=second - size)
    return None


def _stated(document: Any) -> Mapping[Place, Any]:
    """The answer's plain values, outermost first. Of a list only the last item can lead on."""
    found = {}
    members: list[tuple[Place, Any]] = [((), document)]
    for place, value in members:
        if isinstance(value, dict) and len(place) < MAX_DEPTH:
            members += (((*place, key), inner) for key, inner in value.items())
        elif isinstance(value, list) and value and len(place) < MAX_DEPTH:
            members.append(((*place, -1), value[-1]))
        elif place:
            found[place] = value
    return found
