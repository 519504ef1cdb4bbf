"""Where the query stands in the requests that a script made."""

import re
from collections.abc import Collection, Iterator, Sequence

from formhunter.common.redaction import conceal
from formhunter.common.text import name_words
from formhunter.forms import Control, is_token
from formhunter.recipes.calls import Call, Place
from formhunter.recipes.model import Slot

_TIMESTAMP = re.compile(r"\d{10,}|0\.\d+")
_COUNT = re.compile(r"\d{1,9}")
RELATION = r"([\w.]+)\s*(?:==?|:|\s(?:all|any|adj|exact)\s)\s*"
"""An index and its relation in a query language such as CQL: `dc.title all `, `title:`."""
_ENDS = {"start": "end", "from": "to", "first": "last", "begin": "end"}


def slots_for(asked: Sequence[tuple[Call, str]]) -> tuple[Slot, ...]:
    """The places at which each call holds its text, with the same words around it."""
    found = [set(_holding(call, text)) for call, text in asked]
    return tuple(sorted(set.intersection(*found), key=repr))


def slot_between(call: Call, at: Place, before: str, after: str) -> Slot:
    """The slot between these texts, of the type that keeps a query from being read as syntax."""
    slot = Slot(at=at, before=before, after=after)
    if before.count('"') % 2:
        return slot.model_copy(update={"type": "quoted"})
    if before.count("'") % 2:
        return slot.model_copy(update={"type": "sql"})
    is_term = re.search(f"{RELATION}$", before) or "searchretrieve" in call.url.lower()
    return slot.model_copy(update={"type": "term"}) if is_term and after[:1] in " )" else slot


def blank_slots(call: Call, name: str) -> tuple[Slot, ...]:
    """The places at which a field that was left empty is sent under its own name."""
    places = (at for at, value in call.values().items() if at[-1] == name and value == "")
    return tuple(Slot(at=at) for at in sorted(places, key=repr))


def window_end(call: Call, at: Place, offset: str) -> dict[Place, int | str]:
    """The end that must move with the offset at `at`, if the call asks for rows "from … to".

    Grids send `startRow=0&endRow=20` or `range=[0,19]` in place of a page's size.
    """
    values = call.values()
    names = name_words(str(at[-1]))
    ending = [_ENDS.get(word, word) for word in names]
    for place, end in values.items():
        if place[:-1] != at[:-1] or place == at:
            continue
        is_pair = at[-2:] == ("range", 0) and place[-1] == 1
        numbers = [str(each) for each in (values.get(at), end, offset)]
        if (is_pair or name_words(str(place[-1])) == ending != names) and all(
            map(_COUNT.fullmatch, numbers)
        ):
            start, last, wanted = map(int, numbers)
            moved = last + wanted - start
            return {place: moved if type(end) is int else str(moved)} if last > start else {}
    return {}


def differ_only_at(calls: Sequence[Call], places: Collection[Place]) -> bool:
    """Whether the calls differ only at `places` and in counters. A script computes any other."""
    first, *others = (call.values() for call in calls)
    return all(
        place in places or is_counter(place, first.get(place), other.get(place))
        for other in others
        for place in first.keys() | other.keys()
        if first.get(place) != other.get(place)
    )


def is_counter(place: Place, *values: object) -> bool:
    """Whether the values only number the requests, or tell the time."""
    is_serial = place[-1] in ("_", "draw", "id") and all(str(v).isdecimal() for v in values)
    return is_serial or all(_TIMESTAMP.fullmatch(str(value)) for value in values)


def holds_secret(call: Call, secrets: Collection[str]) -> bool:
    """Whether the call carries a token, or one of `secrets`."""
    return any(
        conceal(str(value), secrets) != str(value)
        or is_token(Control("hidden", "" if place[0] == "path" else str(place[-1]), str(value)))
        for place, value in call.values().items()
        # GraphQL names a stored query by its hash, which is the same for everyone.
        if value and "persistedQuery" not in place and not _TIMESTAMP.fullmatch(str(value))
    )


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
