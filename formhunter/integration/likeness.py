"""Whether two records of different sources describe one thing."""

import re
from collections.abc import Mapping
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from formhunter.resources import word_lists
from formhunter.results.model import Record, Value
from formhunter.text import words
from formhunter.topics import Topic

Name = tuple[str, ...]

_ASIDE = re.compile(r"[(\[（]([^()\[\]（）]{1,120})[)\]）]\s*$")
_LANGUAGE_SIGN = re.compile(r"(?<=[A-Za-z])(?:\+\+|#(?!\d))")
_SEVERAL = re.compile(r"[;&、/]| and | und | et ")
_SHORTEST_CUT_TITLE = 16
_SHORTEST_MISSPELT_WORD = 6
_DAYS_BETWEEN_POSTINGS = 14


class Roles(NamedTuple):
    """Which of a topic's fields tell its records apart."""

    identifiers: tuple[str, ...] = ()
    makers: tuple[str, ...] = ()
    """Its people or, if it has none, its organisations."""
    is_work: bool = False
    """People make its records, so that a title says much. A vacancy's says little."""
    places: tuple[str, ...] = ()
    salaries: tuple[str, ...] = ()
    years: tuple[str, ...] = ()
    dates: tuple[str, ...] = ()


class Traits(NamedTuple):
    title: Name
    series: Name
    is_cut: bool
    makers: tuple[Name, ...]
    place: frozenset[str]
    facts: tuple[tuple[str, Value], ...]
    """Values in which records must not differ, unless they are one author's work."""
    day: int | None


def roles_of(topic: Topic | None) -> Roles:
    fields = topic.fields if topic else ()

    def typed(kind: str) -> tuple[str, ...]:
        return tuple(field.name for field in fields if field.type == kind)

    return Roles(
        identifiers=tuple(field.name for field in fields if field.identifies),
        makers=typed("person") or typed("organisation"),
        is_work=bool(typed("person")),
        places=typed("place"),
        salaries=tuple(f"{name}_{end}" for name in typed("salary") for end in ("min", "max")),
        years=typed("year"),
        dates=typed("date"),
    )


def traits_of(record: Record, roles: Roles) -> Traits:
    fields = record.fields
    maker = next((str(fields[name]) for name in roles.makers if name in fields), "")
    names = _SEVERAL.split(maker) if roles.is_work else [maker]
    telling = (*roles.identifiers, *roles.salaries, *roles.years) if roles.makers else fields
    return Traits(
        *_title(record.title, roles.is_work),
        makers=tuple(filter(None, map(name_of, names))),
        place=frozenset(w for n in roles.places if n in fields for w in words(str(fields[n]))),
        facts=tuple((name, fields[name]) for name in telling if name in fields),
        day=_day(fields, roles),
    )


@lru_cache(maxsize=4096)
def name_of(text: str) -> Name:
    fillers = _listed("name_fillers")
    return tuple(word for word in words(text) if word not in fillers)


def are_same(one: Traits, other: Traits, roles: Roles) -> bool:
    if not one.title or not _titles_agree(one, other):
        return False
    have_makers = bool(one.makers and other.makers)
    if have_makers and not makers_agree(one, other, roles):
        return False
    if have_makers and roles.is_work:
        return True
    facts = dict(other.facts)
    shared = [value == facts[name] for name, value in one.facts if name in facts]
    if not all(shared) or not (one.place <= other.place or other.place <= one.place):
        return False
    if one.day and other.day and abs(one.day - other.day) > _DAYS_BETWEEN_POSTINGS:
        return False
    if have_makers:
        return True
    is_whole = one.is_cut or other.is_cut or (one.title, one.series) == (other.title, other.series)
    return is_whole and (roles.is_work or (not roles.makers and bool(shared)))


def makers_agree(one: Traits, other: Traits, roles: Roles) -> bool:
    if not roles.is_work:
        return "".join(one.makers[0]) == "".join(other.makers[0])
    return any(is_same_person(a, b) for a in one.makers for b in other.makers)


def is_same_person(one: Name, other: Name) -> bool:
    """In any order, with initials for names, and perhaps among other people's names."""
    short, long = sorted(([w for w in n if not w.isdecimal()] for n in (one, other)), key=len)
    shared = {word for word in short if word in long}
    if not any(len(word) > 1 for word in shared):
        return False
    rest = [word for word in long if word not in shared]
    initials = "".join(word[0] for word in rest)
    return all(
        word in initials or word[0] in rest or any(_is_misspelt(word, each) for each in rest)
        for word in short
        if word not in shared
    )


def _titles_agree(one: Traits, other: Traits) -> bool:
    if one.is_cut != other.is_cut:
        start, whole = ("".join(t.title + t.series) for t in sorted((one, other), key=_is_whole))
        return len(start) >= _SHORTEST_CUT_TITLE and whole.startswith(start)
    if one.series and other.series and _numbers(one.series) != _numbers(other.series):
        return False
    if one.title == other.title:
        return True
    if _numbers(one.title) != _numbers(other.title):
        return False
    if len(one.title) != len(other.title):
        return "".join(one.title) == "".join(other.title)
    differing = [pair for pair in zip(one.title, other.title, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_misspelt(*differing[0])


def _is_whole(traits: Traits) -> bool:
    return not traits.is_cut


def _is_misspelt(one: str, other: str) -> bool:
    """A slip inside a long word. Another start or ending makes another word."""
    return (
        min(len(one), len(other)) >= _SHORTEST_MISSPELT_WORD
        and one.isascii()
        and (one[:2], one[-1]) == (other[:2], other[-1])
        and bool(one.strip("ivxlc"))
        and OSA.distance(one, other) == 1
    )


def _numbers(name: Name) -> list[str]:
    return [word for word in name if word.isdecimal()]


@lru_cache(maxsize=4096)
def _title(text: str, is_work: bool) -> tuple[Name, Name, bool]:
    is_cut = text.endswith(("...", "…"))
    text = _LANGUAGE_SIGN.sub(lambda sign: " sharp" if sign[0] == "#" else " plus", text)
    text = text.replace("&", " and ")
    series: Name = ()
    if is_work and (aside := _ASIDE.search(text)):
        rest, note = text[: aside.start()], words(aside[1])
        if _listed("bindings").issuperset(note):
            text = rest
        elif _is_series_note(note, words(rest)):
            text, series = rest, tuple(note)
    found, articles = words(text), _listed("articles")
    if len(found) > 1 and found[0] in articles:
        del found[0]
    elif len(found) > 1 and text.rpartition(",")[2].strip().lower() in articles - {"a"}:
        del found[-1]
    return tuple(found), series, is_cut


def _is_series_note(note: list[str], title: list[str]) -> bool:
    """Such as "(Discworld, #4)". Not "(Volume 2)", nor a later part under the series' own name."""
    name = {word for word in note if not word.isdecimal()} - _listed("parts")
    numbers = _numbers(tuple(note))
    return bool(name and numbers) and (numbers[0] == "1" or not name.issuperset(title))


def _day(fields: Mapping[str, Value], roles: Roles) -> int | None:
    try:
        return date.fromisoformat(str(fields[roles.dates[0]])).toordinal()
    except (LookupError, ValueError):
        return None


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(words(word_lists("merging")[name]))
