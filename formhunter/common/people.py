"""People's names: those in a list, and whether two are one person's."""

import re
from functools import lru_cache

from rapidfuzz.distance import OSA

from formhunter.common.text import words
from formhunter.common.word_lists import word_set

Name = tuple[str, ...]

_SEVERAL = re.compile(r"[;&、/]| and | und | et ")
_SHORTEST_MISSPELT_WORD = 6


@lru_cache(maxsize=4096)
def name_of(text: str) -> Name:
    """The words of a person's or an organisation's name, without its fillers."""
    fillers = word_set("merging", "name_fillers")
    return tuple(word for word in words(text) if word not in fillers)


def people_in(text: str) -> tuple[Name, ...]:
    """The names in a list of people."""
    people: list[Name] = []
    for listed in _SEVERAL.split(text):
        surname: Name = ()
        for part in map(name_of, listed.split(",")):
            if all(map(str.isdecimal, part)):
                continue
            if word_set("merging", "generations").issuperset(part) and (surname or people):
                people.append((surname or people.pop()) + part)
                surname = ()
            elif surname and not _are_two_people(surname, part):
                people.append(surname + part)
                surname = ()
            else:
                people.append(surname)
                surname = part
        people.append(surname)
    return tuple(name for name in people if not word_set("merging", "nobody").issuperset(name))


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


def _are_two_people(one: Name, other: Name) -> bool:
    """Whether a comma parts two people, as in "Smith M, Brown J" but not "Le Guin, Ursula K."."""
    return min(len(one), len(other)) > 1 and (len(other[-1]) > 1 or len(one[-1]) == 1)


def _is_misspelt(one: str, other: str) -> bool:
    """Whether two long words differ by one slip inside. Another start or end makes another word."""
    return (
        min(len(one), len(other)) >= _SHORTEST_MISSPELT_WORD
        and one.isascii()
        and (one[:2], one[-1]) == (other[:2], other[-1])
        and bool(one.strip("ivxlc"))
        and OSA.distance(one, other) == 1
    )
