"""Reducing labels, identifiers and options to what different sites' have in common."""

from functools import cache, lru_cache

from formhunter.filling.wording import without_asides
from formhunter.resources import word_lists
from formhunter.text import fold, name_words

_LONGEST_LABEL = 120


@cache
def listed(name: str) -> frozenset[str]:
    return frozenset(fold(word_lists("schema")[name]).split())


@lru_cache(maxsize=20_000)
def slug(text: str, *, is_bound: bool = False) -> str:
    """ "Select a department:" and `ddlDepartment` are both `department`."""
    found = name_words(without_asides(text[:_LONGEST_LABEL]))
    idle = listed("fillers") | listed("bounds") if is_bound else listed("fillers")
    kept = [word for word in found if word not in idle and word.strip("0")]
    return "" if all(word.isdigit() for word in kept) else "_".join(kept)


@lru_cache(maxsize=20_000)
def match_key(text: str) -> str:
    """The same for `job_types`, "Job type" and `jobtype`."""
    return singular("".join(name_words(text)))


def singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies"):
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("sses", "uses", "ches", "xes")) else word.removesuffix("s")


def abbreviates(short: str, long: str) -> bool:
    """As "dept" does "department": its start, then consonants of the rest, in order.

    A bare start is not enough, or "count" would stand for "country".
    """
    if not 3 <= len(short) <= min(5, len(long) - 3) or long.startswith(short):
        return False
    shared = next(place for place, letter in enumerate(short) if letter != long[place])
    rest = iter(long[shared:])
    return (
        shared > 0
        and short[-1] == long[-1]
        and not set(short[max(1, shared - 1) :]) & set("aeiou")
        and all(letter in rest for letter in short[shared:])
    )
