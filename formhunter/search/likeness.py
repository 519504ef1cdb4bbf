"""Whether two records of different sources describe one thing."""

import re
from collections.abc import Iterator, Mapping, Set
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from formhunter.common.pay import Pay
from formhunter.common.people import Name, is_same_person, name_of, people_in
from formhunter.common.text import fold, name_words, text_key, words
from formhunter.common.times import age_beside, ageless
from formhunter.common.values import DATE, ISBN, is_placeholder
from formhunter.common.word_lists import entries, phrases, word_lists, word_set
from formhunter.results.model import Record, Value
from formhunter.topics import Topic

_ASIDE = re.compile(r"[(\[（]([^()\[\]（）]{1,120})[)\]）]\s*$")
_LANGUAGE_SIGN = re.compile(r"(?<=[A-Za-z])(?:\+\+|#(?!\d))")
_OTHER_TITLE = re.compile(r"(?:[:;]\s*or\b|,\s*or,)[^:;()\[\]\d]{1,120}$", re.IGNORECASE)
_SERIES_NUMBER = re.compile(r"#\s?\d|,\s*(\w+)\.? \d")
_SPELLINGS = [
    (re.compile(british), american)
    for british, american in [
        (r"(?<=\w{3})our(?=(?:s|ed|ing|al|ite|hood)?$)", "or"),
        (r"(?<=\w{4})is(?=(?:e[drs]?|ing|ations?)$)", "iz"),
        (r"(?<=\w{3})tre(?=s?$)", "ter"),
        (r"(?<=\w{5})ll(?=(?:[eo]rs?|ed|ing)$)", "l"),
        (r"(?<=p)aed", "ed"),
    ]
]
_CODE = re.compile(r"(?:[^\W\d]+[.:：]+ )?#?((?:[A-Z]{1,5} )?[\w/.-]{3,30})")
_CODE_IN_TEXT = re.compile(r"\b[A-Z]{1,6}[-/]?\d{3,12}(?:[-/]\d{1,12})?\b")
_FEWEST_DIGITS = 3
_SHORTEST_CUT_TITLE = 16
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
    isbns: tuple[str, ...] = ()
    prices: tuple[str, ...] = ()
    shared: tuple[str, ...] = ()
    """Those that describe the thing itself. All others, such as a price, are a source's own."""


class Code(NamedTuple):
    """A value that may be a reference number."""

    scheme: str
    """What the numbers of one series have in common: "vr 9" for VR-48210."""
    text: str
    is_reference: bool
    """Its letters or its heading say so. Bare figures may be one site's own numbering."""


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
    identifiers: tuple[tuple[str, str], ...]
    """The valid ones, each with its field's name."""
    facts: tuple[tuple[str, str], ...]
    """Values in which records must not differ, unless they are one author's work."""
    codes: tuple[Code, ...]
    day: int | None
    pays: tuple[Pay, ...] = ()
    """One for each of the topic's salaries."""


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
        isbns=typed("isbn"),
        prices=typed("price"),
        shared=tuple(field.name for field in fields if field.type not in ("price", "date")),
    )


def traits_of(record: Record, roles: Roles) -> Traits:
    """What is compared of a record."""
    fields = record.fields
    maker = next((str(fields[name]) for name in roles.makers if name in fields), "")
    makers = people_in(maker) if roles.is_work else tuple(filter(None, [name_of(maker)]))
    title = _without_credit(record.title, makers) if roles.is_work else record.title
    telling = roles.years if roles.makers else ageless(fields)
    facts = {name: _comparable(fields[name]) for name in telling if name in fields}
    if roles.makers and not roles.is_work:
        kinds = (_hours().get(text_key(str(value))) for value in fields.values())
        if hours := next(filter(None, kinds), None):
            facts["hours"] = hours
    return Traits(
        *_title(title, roles.is_work),
        makers=makers,
        location=_location_of(
            ", ".join(str(fields[name]) for name in roles.places if name in fields)
        ),
        identifiers=tuple(_identifiers(fields, roles)),
        facts=tuple(each for each in facts.items() if each[0] not in roles.identifiers),
        codes=() if roles.is_work else tuple(sorted(set(_codes(record, roles)))),
        day=_day(fields, roles),
        pays=tuple(Pay.of(fields, name) for name in roles.salaries[::2]),
    )


def details_of(record: Record, roles: Roles) -> dict[str, str]:
    """The values that may tell a record from its look-alikes. A row's number does not."""
    idle = (*roles.prices, *entries("harvest", "incidental", "fields"))
    # Looking for an age is slow, and a name or an identifier is none.
    fields = record.fields
    named = {name: fields[name] for name in (*roles.makers, *roles.identifiers) if name in fields}
    rest = ageless({name: value for name, value in fields.items() if name not in named})
    shown = {
        name: text_key(_comparable(value))
        for name, value in (rest | named).items()
        if fold(name) not in idle and not name.endswith("_period")
    }
    return {
        name: text
        for name, text in shown.items()
        if text and not (text.isdecimal() and len(text) < _FEWEST_DIGITS)
    }


def are_same(one: Traits, other: Traits, roles: Roles) -> bool:
    """Whether two records show enough to be one thing, provided that they do not `differ`."""
    if not one.title or not titles_agree(one, other):
        return False
    if one.makers and other.makers:
        return True
    is_whole = one.is_cut or other.is_cut or one.series == other.series
    if roles.is_work:
        return is_whole
    if roles.makers:
        return any(code.is_reference for code in shared_codes(one, other))
    return not set(one.facts).isdisjoint(other.facts)


def differ(one: Traits, other: Traits, roles: Roles, schemes: Set[str]) -> bool:
    """Whether a value other than the title shows that two records describe two things.

    `schemes` are those of the codes that sources were seen to share.
    """
    if _any_differs(one.identifiers, other.identifiers):
        return True
    if one.makers and other.makers:
        if not _makers_agree(one, other, roles):
            return True
        if roles.is_work:
            return False
    if any(map(Pay.contradicts, one.pays, other.pays)):
        return True
    if _any_differs(one.facts, other.facts) or not _locations_agree(one.location, other.location):
        return True
    mine, theirs = (
        {code.scheme for code in each.codes if code.is_reference or code.scheme in schemes}
        for each in (one, other)
    )
    if not (mine & theirs) <= {code.scheme for code in shared_codes(one, other)}:
        return True
    if any(code.is_reference for code in shared_codes(one, other)):
        return False
    return bool(one.day and other.day and abs(one.day - other.day) > _DAYS_BETWEEN_POSTINGS)


def are_unrelated(one: Traits, other: Traits, roles: Roles) -> bool:
    """Whether two records differ too much for one identifier to be right for both.

    They are numbered parts, or their titles and makers differ, and not just by their script.
    """
    mine, theirs = set(_numbers(one.title)), set(_numbers(other.title))
    return bool(mine - theirs and theirs - mine) or (
        bool(one.makers and other.makers)
        and not _makers_agree(one, other, roles)
        and not titles_agree(one, other)
        and one.makers[0][0].isascii() == other.makers[0][0].isascii()
    )


def shared_codes(one: Traits, other: Traits) -> list[Code]:
    """The codes that both records show."""
    texts = {code.text for code in other.codes}
    return [code for code in one.codes if code.text in texts]


def titles_agree(one: Traits, other: Traits) -> bool:
    """Whether two titles have the same words, as far as they are shown."""
    if one.is_cut or other.is_cut:
        (start, is_cut), (whole, _) = sorted(
            (("".join(each.title + each.series), each.is_cut) for each in (one, other)),
            key=lambda pair: (len(pair[0]), not pair[1]),
        )
        return is_cut and len(start) >= _SHORTEST_CUT_TITLE and whole.startswith(start)
    if one.series and other.series and not _series_agree(one.series, other.series):
        return False
    return "".join(one.title) == "".join(other.title) and (
        _numbers(one.title) == _numbers(other.title)
    )


def _makers_agree(one: Traits, other: Traits, roles: Roles) -> bool:
    """Whether two records, both with makers, share an author or have one organisation."""
    if not roles.is_work:
        return "".join(one.makers[0]) == "".join(other.makers[0])
    generations = word_set("merging", "generations")
    return any(
        generations.isdisjoint(set(a) ^ set(b)) and is_same_person(a, b)
        for a in one.makers
        for b in other.makers
    )


def _any_differs(one: tuple[tuple[str, str], ...], other: tuple[tuple[str, str], ...]) -> bool:
    values = dict(other)
    return any(values.get(name, value) != value for name, value in one)


def _identifiers(fields: Mapping[str, Value], roles: Roles) -> Iterator[tuple[str, str]]:
    for name in roles.identifiers:
        text = _comparable(fields.get(name, ""))
        valid = ISBN.parse(text) if name in roles.isbns else text
        if valid and valid != "0" and not is_placeholder(valid):
            yield name, valid


def _codes(record: Record, roles: Roles) -> Iterator[Code]:
    """The record's reference numbers, known by their form since their headings vary."""
    typed = (*roles.shared, *roles.salaries, *roles.prices, *roles.dates)
    shown = [("", text) for text in _CODE_IN_TEXT.findall(record.text)]
    for name, value in record.fields.items():
        if name not in typed and (found := _CODE.fullmatch(str(value))):
            shown.append((name, found[1]))
    for name, text in shown:
        if sum(map(str.isdecimal, text)) < _FEWEST_DIGITS or DATE.occurs_in(text):
            continue
        key = text_key(text)
        has_letters = key[0].isalpha()
        is_named = bool(phrases("merging", "references").find_in_words(name_words(name)))
        yield Code(re.sub(r"\d+" if has_letters else r"\d", "9", key), key, has_letters or is_named)


def _series_agree(one: Name, other: Name) -> bool:
    fillers = word_set("merging", "parts") | word_set("merging", "articles")
    less, more = sorted((set(one) - fillers, set(other) - fillers), key=len)
    return less <= more and _numbers(one) == _numbers(other)


def _comparable(value: Value) -> str:
    """A value as text to compare. A source without a topic gives its numbers as text."""
    return str(value).removesuffix(".0") if isinstance(value, float) else fold(str(value))


def _without_credit(title: str, makers: tuple[Name, ...]) -> str:
    """The title without the authors that libraries write after a slash."""
    rest, _, credit = title.rpartition(" / ")
    is_credit = rest and any(is_same_person(a, b) for a in people_in(credit) for b in makers)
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
        elif _is_series_note(aside[1], words(rest)):
            text, series = rest, tuple(note)
    if is_work and not is_cut:
        text = _without_idle_subtitle(text)
    found, articles = words(text), word_set("merging", "articles")
    if len(found) > 1 and found[0] in articles:
        del found[0]
    elif len(found) > 1 and text.rpartition(",")[2].strip().lower() in articles - {"a"}:
        del found[-1]
    return tuple(map(_respelt, found)), series, is_cut


@lru_cache(maxsize=4096)
def _respelt(word: str) -> str:
    """A word in American spelling. Any other change of a letter may make another word."""
    for british, american in _SPELLINGS:
        word = british.sub(american, word)
    return word


def _is_series_note(text: str, title: list[str]) -> bool:
    """Whether a note in brackets names a series, as "(Discworld, #4)" does.

    "(Volume 2)" and "(Grade 3)" do not, nor does the note of a later part whose title is the
    series' own name.
    """
    mark, note = _SERIES_NUMBER.search(text), words(text)
    if not mark or (mark[1] and fold(mark[1]) not in word_set("merging", "series_marks")):
        return False
    name = {word for word in note if not word.isdecimal()} - word_set("merging", "parts")
    return bool(name) and (_numbers(tuple(note))[:1] == ["1"] or not name.issuperset(title))


def _day(fields: Mapping[str, Value], roles: Roles) -> int | None:
    try:
        if (age := age_beside(fields, roles.dates[0])) and age.slack > _DAYS_BETWEEN_POSTINGS:
            return None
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
def _hours() -> dict[str, str]:
    """Each name of a kind of working hours, with its first name."""
    return {text_key(name): row[0] for row in word_lists("merging")["hours"] for name in row}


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
