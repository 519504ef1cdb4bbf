"""What the names of people, organisations and places look like."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from formhunter.common.text import any_of, is_unspaced, name_words, squash, words
from formhunter.common.times import is_month
from formhunter.common.word_lists import entries, entry_set, phrases
from formhunter.results.attributes import roles
from formhunter.results.attributes.cells import Cells

_LIFE_DATES = re.compile(
    r" ?\*\d{4}-?(?:\d{4})?\*|,? ?[(\[（]?(?:\b(?:ca?\.|approximately) )?"
    r"\b\d{4}\?? ?[-–] ?(?:\d{4}\??|\.{4})?(?!\d)[)\]）]?\.?"
)
_INVERTED = re.compile(r"[^\W\d][\w'’-]+, [^\W\d](?:[a-zà-ž]|\.)")
_DETAIL = re.compile(r"(?:[,(/]| - )([^,(/]*)")
_NAME_BREAK = re.compile(r"[;/&]|\band\b")
_BYLINE_END = re.compile(
    r" [|·•~–—-] |\s*\||(?:[,(] ?[^\W\d]*\.? ?| )(?=\d)| ; "
    # A further sentence, as in "Ann Lee. First published in 1990".
    r"|(?<=[a-zà-ž]{2})(?<!Mrs)(?<!Prof)\. (?=\w+:? (?:[a-zà-ž]{4}|(?:[a-zà-ž]+ )?\d))"
)
_LOWER_CASE_PAIR = re.compile(r",? [a-zà-ž]+(?= ([a-zà-ž]{3,})\b)")
_JOINT = re.compile(r"(?<=[a-zà-ÿß]{3})(?<!Fitz)(?=[A-ZÀ-Þ])")
"""Where two names touch, as in "Ann HoltTom Berg"."""
_POSTCODE = re.compile(r"^\d{4,5} [A-ZÄÖÜ][a-zäöüé]|\b[A-Z]{1,2}\d\w? \d[A-Z]{2}\b|\(\d\d\)$")


@cache
def _bylines() -> tuple[re.Pattern[str], re.Pattern[str]]:
    before, lower, after = (
        any_of(*entries("values", "bylines", name))
        for name in ("before", "before_in_lower_case", "after")
    )
    return (
        re.compile(rf"(?:(?i:{before})|{lower})(?: ?: ?| )"),
        re.compile(rf" ?/?{after}(?=$|[ ;；,，|])"),
    )


@lru_cache(maxsize=1024)
def bare_person(text: str) -> str:
    """The names of a work's makers, without "by", roles, dates of life and those who helped."""
    before, after = _bylines()
    # "Von Arnim, Elizabeth" and "de Beauvoir, Simone" start with their surnames.
    if (start := before.match(text)) and not (
        start[0].strip().lower() in entry_set("values", "bylines", "particles")
        and re.fullmatch(r"\S+(?:, .*)?", text[start.end() :])
    ):
        text = text[start.end() :]
    text = roles.without_roles(roles.makers(text))
    text = squash(after.sub("", _LIFE_DATES.sub("", text)))
    text = _before_other_details(text).strip(" ,;:")
    return re.sub(r"(?<=[a-z]{3})\.$", "", text.replace(" ,", ","))


def listed(text: str, key: str) -> str:
    """The names under a plural key such as "authors", parted where only their markup was."""
    if entry_set("values", "bylines", "plurals").isdisjoint(name_words(key)):
        return text
    return "; ".join(_people_among(text.split(" | ")) or [text])


def _people_among(texts: Sequence[str]) -> list[str]:
    """The names in these texts, parted where two touch, if they are several and all people's."""
    parts = [part for text in texts for part in _JOINT.split(text)]
    return parts if len(parts) > 1 and all(map(is_person, parts)) else []


def authors(people: str, cells: Cells) -> str | None:
    """The makers among a record's people, by what else the record shows.

    Its pieces part the names that only the markup parts, and its text gives their roles.
    """
    pieces, text = cells.get(("any_piece", ""), ()), "".join(cells.get(("text", ""), ()))
    names = [name for each in people.split("; ") for name in _parted(each, pieces)]
    names = [name for each in names for name in roles.parted_by_role(each, text)]
    return "; ".join(roles.credited(names, [roles.role_in(name, text) for name in names])) or None


def _parted(text: str, pieces: Sequence[str]) -> list[str]:
    """The names that run together in `text`, if each is a piece or a whole name."""
    names, rest = [], text
    for piece in pieces:
        name = bare_person(piece) if piece.rpartition(" ")[2] in rest and text not in piece else ""
        if name and rest.startswith(name) and (is_person(name) or is_unspaced(name)):
            names.append(name)
            rest = rest.removeprefix(name).lstrip()
    if not rest and len(names) > 1:
        return names
    return _people_among([text]) or ([text] if rest else names)


def _before_other_details(text: str) -> str:
    """The "Ann Lee" of "Ann Lee, Paperback, 2004"."""
    for part in _DETAIL.finditer(text):
        detail = part[1].strip()
        is_wording = phrases("attributes", "labels", "not_a_name").find(detail.partition(" ")[0])
        if part.start() and (is_wording or any(map(str.isdigit, detail))):
            return text[: part.start()]
    return text


def byline(text: str) -> str | None:
    """The names in "by Jane Austen | 1815" or "鲁迅 著"."""
    before, after = _bylines()
    for part in text.split("|"):
        if start := before.match(part := part.strip()):
            names, *rest = _BYLINE_END.split(part[start.end() :])
            names = _before_prose(names)
            first, _, last = names.strip().rpartition(" ")
            # The word before a number may be its month or its label, or else the surname.
            if rest and " " in first and (is_month(last) or last.rstrip(":").isupper()):
                names = first
            return names if names[:1].isupper() or is_unspaced(names[:1]) else None
    ends = [*after.finditer(text[:100]), *roles.maker_marks(text[:100])]
    end = min((each.start() for each in ends), default=50)
    return text[:end] if end < 50 else None


def _before_prose(text: str) -> str:
    """The "Ann Lee" of "Ann Lee and first printed in", but all of "Ann Lee and de Witt"."""
    particles = entry_set("values", "bylines", "particles")
    prose = (each for each in _LOWER_CASE_PAIR.finditer(text) if each[1] not in particles)
    return next((text[: each.start()] for each in prose), text)


@lru_cache(maxsize=2048)
def is_name(text: str) -> bool:
    """Whether the text is short, and neither a sentence, a label nor the site's own wording."""
    return (
        1 < len(text) <= 70
        and text.count(" ") < 9
        and not text[0].islower()
        and sum(map(str.isdigit, text)) < min(3, len(text) / 2)
        and not re.search(r"[:：!?…。$£€\[\]]|\.\.\.|^\d+\W", text)
        and not phrases("attributes", "labels", "not_a_name").find(text)
    )


@lru_cache(maxsize=2048)
def is_person(text: str) -> bool:
    text = bare_person(text)
    first = _NAME_BREAK.split(text)[0].strip()
    parts = first.replace(",", " ").split()
    particles = entry_set("values", "bylines", "particles")
    return (
        1 < len(parts) <= 4 + 2 * first.count(",")
        and all(part[0].isupper() or part.strip(".") in particles for part in parts)
        and is_name(first)
        and not any(map(str.isdigit, text))
        and not is_organisation(first)
    )


def is_inverted_name(text: str) -> bool:
    """Whether the text is a name as libraries write it: "Austen, Jane"."""
    return bool(_INVERTED.match(text)) and is_person(text) and not is_place(text)


def is_organisation(text: str) -> bool:
    return len(text) <= 70 and bool(phrases("attributes", "organisations", "suffixes").find(text))


def is_place(text: str) -> bool:
    if len(text) > 60 or len(words(text)) > 7 or is_organisation(text):
        return False
    codes = re.findall(r"(?:^|[ ,(-])([A-Z]{2,3})(?=$|[,)-]| \d)", text)
    return (
        any(code in entries("attributes", "places", "region_codes") for code in codes)
        or bool(_POSTCODE.search(text))
        or bool(phrases("attributes", "places", "names").find(text))
    )


def may_be_place(text: str) -> bool:
    return is_place(text) or (is_name(text) and not is_organisation(text))
