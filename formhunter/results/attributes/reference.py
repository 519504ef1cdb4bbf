"""Looking texts up in the lists of places, names and labels that `build_reference.py` makes."""

import json
import re
from functools import cache, lru_cache
from typing import Any

from formhunter.common.resources import data_path
from formhunter.common.text import is_unspaced, text_key, words
from formhunter.common.word_lists import entries, entry_set

_PARTS = re.compile(r"[,;/|()（），、·•]|\s[-–—]\s|(?<=[A-Z]{2})[-.]|(?<=[^\x00-\u2e7f])-")
_CODE = re.compile(r"\b[A-Z]{2,3}\b")
_POSTCODE = re.compile(r"\b(?:[A-Z]{1,2}\d\w?(?: \d[A-Z]{2})?|\d[\d-]*)\b")
_LONGEST_PLACE = 120


@cache
def _lists() -> dict[str, Any]:
    lists: dict[str, Any] = json.loads(data_path("words", "reference.json").read_bytes())
    return lists


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(_lists()[name].split("|"))


def english_label(label: str) -> str | None:
    """The English for a label in another language."""
    found: str | None = _lists()["labels"].get(text_key(label))
    return found


def has_given_name(text: str) -> bool:
    return not _listed("given_names").isdisjoint(words(text)[:4])


def has_legal_form(text: str) -> bool:
    """Whether a name ends as a firm's does: "Acme S.p.A."."""
    parts = words(text.replace(".", ""))
    return len(parts) > 1 and parts[-1] in _listed("legal_forms") and ", " not in text[-4:]


def is_region(text: str) -> bool:
    """Whether a place is only a country, a province or the code of one, and so follows a town."""
    parts = [part.strip() for part in _PARTS.split(text)]
    return all(len(part) < 4 or text_key(part) in _listed("regions") for part in parts)


@lru_cache(maxsize=2048)
def place_share(text: str) -> float:
    """The share of a text's parts that are known places: 1 for "Hybrid in Leeds, England"."""
    if len(text) > _LONGEST_PLACE:
        return 0
    parts = [part for part in _PARTS.split(text) if any(map(str.isalpha, part))]
    shares = [_part_share(part.strip()) for part in parts]
    if not shares:
        return 0
    # A town that no list has stands before its region. "Tucker, Lee and Ek" only starts as one.
    return sum(shares) / len(shares) * (1 if shares[-1] else 0.8)


def _part_share(part: str) -> float:
    if _is_listed(text_key(part)):
        return 1
    codes = entries("attributes", "places", "region_codes")
    bare = _CODE.sub(lambda found: "" if found[0] in codes else found[0], part)
    has_code = bare != part
    found = words(_POSTCODE.sub("", bare))
    telling = [word for word in found if word not in entry_set("attributes", "places", "fillers")]
    if not telling:
        return float(
            has_code or not entry_set("attributes", "places", "anywhere").isdisjoint(found)
        )
    if _is_listed(" ".join(telling)):
        return 1
    # A district follows its town: "Berlin-Mitte", "東京都港区".
    if is_unspaced(telling[0]):
        has_town = any(_is_listed(telling[0][:end]) for end in (2, 3, 4))
        return has_town * (
            1 if len(telling) > 1 or telling[0][-1] in "市区區县縣町村都府県구" else 0.4
        )
    is_district = len(telling) == 2 and "-" in part and _is_listed(telling[0])
    is_coded = has_code and len(telling) < 4 and part[0].isalpha()
    return 0.6 if is_coded else 0.4 if is_district else 0


def _is_listed(key: str) -> bool:
    return (
        key in _listed("towns")
        or key in _listed("regions")
        or key in entry_set("attributes", "places", "names")
    )
