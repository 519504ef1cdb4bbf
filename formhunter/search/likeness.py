"""Whether two records of different sources describe one thing."""

import re
from collections.abc import Mapping
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from formhunter.common.text import fold, words
from formhunter.common.word_lists import entries, word_lists, word_set
from formhunter.results.model import Record, Value
from formhunter.topics import Topic

Name = tuple[str, ...]

_ASIDE = re.compile(r"[(\[（]([^()\[\]（）]{1,120})[)\]）]\s*$")
_LANGUAGE_SIGN = re.compile(r"(?<=[A-Za-z])(?:\+\+|#(?!\d))")
_SEVERAL = re.compile(r"[;&、/]| and | und | et ")
_OTHER_TITLE = re.compile(r"(?:[:;]\s*or\b|,\s*or,)[^:;()\[\]\d]{1,120}$", re.IGNORECASE)
_SHORTEST_CUT_TITLE = 16
_SHORTEST_MISSPELT_WORD = 6
_DAYS_BETWEEN_POSTINGS = 14

_SEPARATOR = re.compile(r"[,，()]| [-–] ")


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


class Location(NamedTuple):
    """A town or region, with the regions and countries that a record puts it in."""

    name: str
    within: frozenset[str]


class Traits(NamedTuple):
    """The parts of a record that are compared, in their normal forms."""

    title: Name
    series: Name
    is_cut: bool
    makers: tuple[Name, ...]
    location: Location | None
    facts: tuple[tuple[str, str], ...]
    """Values in which records must not differ, unless they are one author's work."""
    day: int | None


def roles_of(topic: Topic | None) -> Roles:
    """The roles of a topic's fields, by their types."""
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
    """What `are_same` compares of a record."""
    fields = record.fields
    maker = next((str(fields[name]) for name in roles.makers if name in fields), "")
    makers = _people(maker) if roles.is_work else tuple(filter(None, [name_of(maker)]))
    title = _without_credit(record.title, makers) if roles.is_work else record.title
    telling = (*roles.identifiers, *roles.salaries, *roles.years) if roles.makers else fields
    return Traits(
        *_title(title, roles.is_work),
        makers=makers,
        location=_location_of(
            ", ".join(str(fields[name]) for name in roles.places if name in fields)
        ),
        facts=tuple((name, _comparable(fields[name])) for name in telling if name in fields),
        day=_day(fields, roles),
    )


@lru_cache(maxsize=4096)
def name_of(text: str) -> Name:
    """The words of a person's or an organisation's name, without its fillers."""
    fillers = word_set("merging", "name_fillers")
    return tuple(word for word in words(text) if word not in fillers)


def are_same(one: Traits, other: Traits, roles: Roles) -> bool:
    """Whether two records describe one thing."""
    if not one.title or not _titles_agree(one, other):
        return False
    have_makers = bool(one.makers and other.makers)
    if have_makers and not makers_agree(one, other, roles):
        return False
    if have_makers and roles.is_work:
        return True
    facts = dict(other.facts)
    shared = [value == facts[name] for name, value in one.facts if name in facts]
    if not all(shared) or not _locations_agree(one.location, other.location):
        return False
    if one.day and other.day and abs(one.day - other.day) > _DAYS_BETWEEN_POSTINGS:
        return False
    if have_makers:
        return True
    is_whole = one.is_cut or other.is_cut or (one.title, one.series) == (other.title, other.series)
    return is_whole and (roles.is_work or (not roles.makers and bool(shared)))


def makers_agree(one: Traits, other: Traits, roles: Roles) -> bool:
    """Whether two records, both with makers, share an author or have one organisation."""
    if not roles.is_work:
        return "".join(one.makers[0]) == "".join(other.makers[0])
    return any(is_same_person(a, b) for a in one.makers for b in other.makers)


def is_same_person(one: Name, other: Name) -> bool:
    """Whether two names may be one person's.

    The words may come in any order, as initials, or among other people's names.
    """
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
    if one.series and other.series and not _series_agree(one.series, other.series):
        return False
    if one.title == other.title:
        return True
    if _numbers(one.title) != _numbers(other.title):
        return False
    if len(one.title) != len(other.title):
        return "".join(one.title) == "".join(other.title)
    differing = [pair for pair in zip(one.title, other.title, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_misspelt(*differing[0])


def _series_agree(one: Name, other: Name) -> bool:
    fillers = word_set("merging", "parts") | word_set("merging", "articles")
    less, more = sorted((set(one) - fillers, set(other) - fillers), key=len)
    return less <= more and _numbers(one) == _numbers(other)


def _comparable(value: Value) -> str:
    """A value as text to compare. A source without a topic gives its numbers as text."""
    return str(value).removesuffix(".0") if isinstance(value, float) else fold(str(value))


def _people(text: str) -> tuple[Name, ...]:
    """The names in a list of people."""
    people: list[Name] = []
    for listed in _SEVERAL.split(text):
        surname: Name = ()
        for part in map(name_of, listed.split(",")):
            if all(map(str.isdecimal, part)):
                continue
            if surname and not _are_two_people(surname, part):
                people.append(surname + part)
                surname = ()
            else:
                people.append(surname)
                surname = part
        people.append(surname)
    return tuple(name for name in people if not word_set("merging", "nobody").issuperset(name))


def _are_two_people(one: Name, other: Name) -> bool:
    """Whether a comma parts two people, as in "Smith M, Brown J" but not "Le Guin, Ursula K."."""
    return min(len(one), len(other)) > 1 and (len(other[-1]) > 1 or len(one[-1]) == 1)


def _without_credit(title: str, makers: tuple[Name, ...]) -> str:
    """The title without the authors that libraries write after a slash."""
    rest, _, credit = title.rpartition(" / ")
    is_credit = rest and any(is_same_person(a, b) for a in _people(credit) for b in makers)
    return rest if is_credit else title


def _without_idle_subtitle(title: str) -> str:
    """Drop ": a novel" and ": or, The Other Title", which tell no two works apart."""
    rest, _, subtitle = title.rpartition(":")
    if rest and (word_set("merging", "genres") | word_set("merging", "articles")).issuperset(
        words(subtitle)
    ):
        title = rest
    other = _OTHER_TITLE.search(title)
    if other and word_set("merging", "parts").isdisjoint(words(other[0])):
        return title[: other.start()]
    return title


def _is_whole(traits: Traits) -> bool:
    return not traits.is_cut


def _is_misspelt(one: str, other: str) -> bool:
    """Whether two long words differ by one slip inside. Another start or end makes another word."""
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
    """A title's words, those of its series, and whether the source cut it short."""
    is_cut = text.endswith(("...", "…"))
    text = _LANGUAGE_SIGN.sub(lambda sign: " sharp" if sign[0] == "#" else " plus", text)
    text = text.replace("&", " and ")
    series: Name = ()
    if is_work and (aside := _ASIDE.search(text)):
        rest, note = text[: aside.start()], words(aside[1])
        if word_set("merging", "bindings").issuperset(note):
            text = rest
        elif _is_series_note(note, words(rest)):
            text, series = rest, tuple(note)
    if is_work and not is_cut:
        text = _without_idle_subtitle(text)
    found, articles = words(text), word_set("merging", "articles")
    if len(found) > 1 and found[0] in articles:
        del found[0]
    elif len(found) > 1 and text.rpartition(",")[2].strip().lower() in articles - {"a"}:
        del found[-1]
    return tuple(found), series, is_cut


def _is_series_note(note: list[str], title: list[str]) -> bool:
    """Whether a note in brackets names a series, as "(Discworld, #4)" does.

    "(Volume 2)" does not, nor does the note of a later part whose title is the series' own name.
    """
    name = {word for word in note if not word.isdecimal()} - word_set("merging", "parts")
    numbers = _numbers(tuple(note))
    return bool(name and numbers) and (numbers[0] == "1" or not name.issuperset(title))


def _day(fields: Mapping[str, Value], roles: Roles) -> int | None:
    try:
        return date.fromisoformat(str(fields[roles.dates[0]])).toordinal()
    except (LookupError, ValueError):
        return None


def _location_of(text: str) -> Location | None:
    parts = _parts(text)
    if not parts:
        return None
    modes = _parts(",".join(entries("merging", "ways_of_working")))
    name, *wider = [part for part in parts if part not in modes] or parts
    return Location(name, frozenset(a for part in wider for a in _countries().get(part, (part,))))


def _locations_agree(one: Location | None, other: Location | None) -> bool:
    if one is None or other is None:
        return True
    less, more = sorted((one.within, other.within), key=len)
    # A region is often added to tell a town from a better-known namesake.
    return one.name == other.name and less <= more and bool(less or more <= _countries().keys())


def _parts(text: str) -> list[str]:
    return [part for each in _SEPARATOR.split(text) if (part := "".join(words(each)))]


@cache
def _countries() -> dict[str, tuple[str, ...]]:
    """Each name of a country, with its first name and that of the state it is part of."""
    lists = word_lists("merging")
    known: dict[str, tuple[str, ...]] = {}
    for names in (_parts(",".join(row)) for row in lists["countries"]):
        known.update(dict.fromkeys(names, (names[0],)))
    for whole, *members in (_parts(",".join(row)) for row in lists["unions"]):
        known.update({member: (member, whole) for member in members})
    return known
