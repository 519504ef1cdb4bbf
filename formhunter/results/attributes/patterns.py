"""Picking the part of a text that is a name or a year, as citations and listings write them."""

import re
from collections.abc import Callable
from functools import cache, lru_cache

from formhunter.common.text import any_of, is_unspaced
from formhunter.common.values import YEAR_PATTERN
from formhunter.common.word_lists import entries, phrases
from formhunter.results.attributes import names
from formhunter.results.attributes.dates import without_other_years
from formhunter.results.attributes.reference import has_legal_form, is_region, place_share

_RESPONSIBILITY = re.compile(r"(?:^| )/ \[?(.{2,120}?)\]?(?: ?; |\.? [-–—] |(?<=\w{3})\. |\.?$)")
_SENTENCE_END = re.compile(r"(?<=[^\W\d]{3})\. ")
_NATIONALITY = re.compile(r"^[\[(（【〔][^\x00-\u2e7f]{1,4}[\])）】〕] ?")
_NO_NAME = re.compile(r"[:：?。$£€¥₹%|]|^\W|^\d+\W|\d{4}|\d[.,/-]\d|https?\b")
_AFTER_NAMES = re.compile(r"(?<=[^\W\d]{2})\.(?: |$)| ?[(（]\d| [-–—/]{1,2} | /(?=\d)|, (?=\d)")
_NO_PLACE = re.compile(
    r"^[A-Z]{2}$|^[a-z]+$|^[^\w(\[]|[$£€]|\d{4}-\d\d-|\d[./]\d\d?[./]\d| \d\d?, \d{4}$"
)
_NO_PEOPLE = re.compile(r"\|| / |^\W*\d|[$£€¥%]|(?: [a-z]+){4}")
_DASH = re.compile(" [-–—]{1,2} ")
_BEFORE_YEAR = re.compile(
    rf"(?:^|[:：] ?)([^\W\d][^:：;,|/]{{1,60}}?)"
    rf"(?:[,，] ?(?:[A-Z.]{{2,4}} )?[\[c©]{{0,2}}|(?<=[^\x00-\u2e7f]) )"
    rf"{YEAR_PATTERN}(?!\d|-\d{{4}})"
)
_CITED_YEAR = re.compile(
    r"(?:^|[,.;/|] ?|[(\[]| (?=\d{4}\.\d))((?:1[5-9]|20)\d\d)"
    r"(?=$|[,)\]]|\.(?!\d{3})|-\d\d\b| [-–—|])"
)
_BESIDE_PLACE = re.compile(r" ?(?:\+ ?\d+ \w+(?:…|\.{3})?|\(\d[\d.,]* ?(?:km|mi|miles)\))$")
_LONGEST_NAME = 80


def last_group(pattern: re.Pattern[str]) -> Callable[[str], str | None]:
    """A function that gives the group of the last match, as a citation ends with its imprint."""
    return lambda text: found[-1][1] if (found := list(pattern.finditer(text))) else None


def responsibility(text: str) -> str | None:
    """The names after a citation's slash. Several slashes only separate values."""
    match = _RESPONSIBILITY.search(text) if text.count(" / ") < 2 else None
    return match[1] if match and names.is_person(match[1]) else None


@lru_cache(maxsize=2048)
def credit(text: str) -> str | None:
    """The names of a byline that is one sentence of several: "By Ann Lee. First published…"."""
    sentences = (_publishing().split(each)[0].rstrip() for each in _SENTENCE_END.split(text)[:3])
    return next(filter(None, map(names.byline, sentences)), None)


@lru_cache(maxsize=2048)
def people(text: str) -> str | None:
    """The text, if it names one or more people, less a last word such as "Paperback"."""
    head, _, last = text.rpartition(" ")
    if head and last[:1].isupper() and _is_wording(last):
        text = head
    if len(text) > 2 * _LONGEST_NAME or _NO_PEOPLE.search(text):
        return None
    listed = names.bare_person(text).split(", ")
    is_list = len(listed) > 1 and all(map(names.is_person, listed))
    return text if is_list or names.is_person(text) else None


def first_names(text: str) -> str | None:
    """The people with whom a citation starts: the "Lee, Ann" of "Lee, Ann (1998). Tides"."""
    head = _AFTER_NAMES.split(text, 1)[0]
    is_unspaced_name = is_unspaced(head) and len(head) < 12 and len(names.bare_person(head)) < 6
    return short_name(head) if is_unspaced_name else people(head)


def without_nationality(text: str) -> str:
    """A name without the country that Chinese catalogues put before it in brackets."""
    return _NATIONALITY.sub("", text)


@lru_cache(maxsize=2048)
def short_name(text: str) -> str | None:
    """The text, if it may be a name: it is no sentence, label, sum, date or wording of the site."""
    text = without_nationality(text).rstrip(" :")
    if not 1 < len(text) <= _LONGEST_NAME or text.count(" ") > 8 or _NO_NAME.search(text):
        return None
    is_firm = names.is_organisation(text) or has_legal_form(text)
    is_phrase = text[0].islower() and " " in text
    if _publishing().match(text):
        return None
    return text if is_firm or not (is_phrase or _is_wording(text)) else None


def known_place(text: str) -> str | None:
    """The text, if half or more of it is known places."""
    # Some town has the name of almost any word: "normal", "Sale $9", "March 1, 2004".
    is_other = _NO_PLACE.search(text) and text not in ("UK", "US", "remote")
    is_place = place_share(text) >= 0.5 and not is_other and not names.is_organisation(text)
    return text if is_place else None


def known_places(text: str) -> str | None:
    """The text, if all of it is known places: "Leeds; York; Remote"."""
    return known_place(text) if place_share(text) > 0.7 else None


def bare_place(text: str) -> str:
    """A place without its distance, or the count of those that are not shown."""
    return _BESIDE_PLACE.sub("", text)


def publisher(text: str) -> str:
    """The "Faber" of "London : Faber" and of "Published by Faber. London"."""
    if len(parts := _publishing().split(text)) > 1:
        return _SENTENCE_END.split(parts[1])[0]
    head, *rest = re.split(" ?[:：] ?", text, maxsplit=1)
    return rest[0] if rest and place_share(head) >= 0.5 else text


@lru_cache(maxsize=2048)
def name_before_year(text: str) -> str | None:
    """The "Faber" of "Ann Lee - Faber, 1998" and of "Published by Faber, 1998"."""
    name = last_group(_BEFORE_YEAR)(_DASH.sub(":", _publishing().sub(":", text)))
    return short_name(name) if name else None


@cache
def _publishing() -> re.Pattern[str]:
    return re.compile(rf"(?i)\b{any_of(*entries('attributes', 'labels', 'published_by'))} ")


def dated_citation(text: str) -> str | None:
    """The year that stands alone among a citation's parts: "Tides, vol. 3, 1998, pp. 1-9"."""
    found = set(_CITED_YEAR.findall(without_other_years(text)))
    return found.pop() if len(found) == 1 else None


def town(text: str) -> str | None:
    """The text, if it is a known place or may be one that no list has."""
    is_possible = short_name(text) and not names.is_organisation(text)
    return text if is_possible or known_place(text) else None


@lru_cache(maxsize=2048)
def _name_and_place(text: str) -> tuple[str | None, str | None]:
    for gap in re.finditer(r", | in | \(", text[:_LONGEST_NAME]):
        name, place = text[: gap.start()], text[gap.end() :].removesuffix(")")
        # A legal form ends the name, so a country or a town that no list has may follow it.
        if has_legal_form(name) and gap[0] == ", " and town(place):
            return (name, place) if short_name(name) else (None, None)
        is_district = place_share(name) >= 0.5 or place in name
        if (
            place_share(place) == 1
            and known_place(place)
            and not is_district
            and not is_region(place)
        ):
            return (name, place) if short_name(name) else (None, None)
    return None, None


def name_before_place(text: str) -> str | None:
    """The "Acme" of "Acme, Leeds"."""
    return _name_and_place(text)[0]


def place_after_name(text: str) -> str | None:
    """The "Leeds" of "Acme, Leeds"."""
    return _name_and_place(text)[1]


@cache
def _publication() -> re.Pattern[str]:
    said = any_of(*entries("attributes", "labels", "published"))
    return re.compile(
        rf"(?i)(?<![a-z])(?:{said})(?![a-z])[^\n;|]{{0,24}}?(?<!\d)({YEAR_PATTERN})\b"
    )


def published_year(text: str) -> str | None:
    """The year in "First published in 1998"."""
    return found[1] if (found := _publication().search(text)) else None


def _is_wording(text: str) -> bool:
    if is_unspaced(text) and len(text) > 8:
        return False
    return any(phrases("attributes", "labels", name).find(text) for name in ("not_a_name", "terms"))
