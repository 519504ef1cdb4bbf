"""Telling who made a work from those who translated, illustrated or edited it."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from formhunter.common.text import any_of, is_unspaced, words
from formhunter.common.word_lists import entries, word_lists
from formhunter.common.wording import Meanings

_BRACKETED = re.compile(r" ?[(\[（【]([^()\[\]（）【】]{1,40})[)\]）】]")
_AFTER_COMMA = re.compile(r"(?:,| [-–—]|(?<=\d)-) ([^\W\d][^\d,;:()]{1,24}?)\.?(?=$| ?[;,])")
_AFTER_SPACE = re.compile(r" ([^\W\d]{7,})(?=$| ?[;,])")
"""A role that only its markup sets off. A short word may be a name."""
_BETWEEN = re.compile(r" ?[;；、，] ?| / | & |,? (?:and|und|et) ")
_CLAUSE = re.compile(r"[;；,，|/(\[] ?|(?<=[^\W\d]{2})\. | [-–—·•] |(?<=\w) (?=[a-zà-ž])")
_LONGEST_CLAUSE = 60


def makers(text: str) -> str:
    """A list of people, without those whose roles show that they did not make the work."""
    text = _before_helpers(text) if _roles().first(text) else text
    if not _may_have_marks(text):
        return text
    people = [(name, role_after(name)) for name in _people(text)]
    roles = [role for _, role in people]
    if "maker" in roles:
        # Beside "(Author)", any other word in brackets is another role.
        roles = [role or ("helper" if _BRACKETED.search(name) else None) for name, role in people]
    if all(role in (None, "maker") for role in roles):
        return text
    # In "A 著, B, C 译" the last role is B's too.
    for at in reversed(range(1, len(roles) - 1)):
        if roles[at] is None and any(roles[:at]):
            roles[at] = roles[at + 1]
    return "; ".join(credited([name for name, _ in people], roles))


def _may_have_marks(text: str) -> bool:
    """Whether a role may follow a name in the text. Most are only a name."""
    return bool(_roles().first(text) or _any_suffix().search(text))


def credited(names: Sequence[str], roles: Sequence[str | None]) -> list[str]:
    """The makers among people with these roles. Editors count if they lead and none is named."""
    leading = next((role for role in roles if role != "helper"), None)
    wanted = (None, "editor" if leading == "editor" and "maker" not in roles else "maker")
    return [name for name, role in zip(names, roles, strict=True) if role in wanted]


@lru_cache(maxsize=16)  # asked twice of a lone name
def role_in(name: str, text: str) -> str | None:
    """The role that a record's text gives to a name, in the words just before or after it."""
    before, found, after = text.partition(name)
    if not found:
        return None
    lead = before.rpartition("\n")[2][-_LONGEST_CLAUSE:]
    starts = (0, *(each.end() for each in _CLAUSE.finditer(lead)))
    for start in starts if _roles().first(lead + name) else ():
        if (credit := _leading_role(lead[start:] + name)) and credit[1] >= len(lead) - start:
            return credit[0]
    after = after.partition("\n")[0]
    mark = _BRACKETED.match(after) or _AFTER_COMMA.match(after) or _suffix().match(after)
    mark = mark or _AFTER_SPACE.match(after)
    return role_after(name + mark[0]) if mark else None


def parted_by_role(names: str, text: str) -> list[str]:
    """A list's people one by one, if a role that follows it in `text` is only its last name's."""
    if role_in(names, text) in (None, "maker"):
        return [names]
    people = _people(names)
    return people if people and role_in(people[0], text) in (None, "maker") else [names]


def role_after(name: str) -> str | None:
    """The role that follows a name: "maker", "editor" or "helper". The first of these counts."""
    marks = [part for each in _marks(name) for part in re.split("[,/&]| and ", each[1])]
    found = {_role_named(mark) for mark in marks}
    if _suffix().search(name):
        found.add("helper")
    elif name.endswith(entries("values", "bylines", "after")):
        found.add("maker")
    return next((role for role in ("maker", "editor", "helper") if role in found), None)


def maker_marks(text: str) -> list[re.Match[str]]:
    """The brackets that call the name before them a maker, as "(Author)" does."""
    return [each for each in _BRACKETED.finditer(text) if _role_named(each[1]) == "maker"]


def without_roles(text: str) -> str:
    for mark in sorted(_marks(text), key=lambda each: -each.start()):
        text = text[: mark.start()] + text[mark.end() :]
    return text


def _marks(text: str) -> list[re.Match[str]]:
    """The roles that stand after names. In "Lee, Ed" and "Ann Lee, Reader" a name is no role."""
    bracketed = [each for each in _BRACKETED.finditer(text) if _role_named(each[1])]
    return bracketed or [
        each
        for each in [*_AFTER_COMMA.finditer(text)] or _AFTER_SPACE.finditer(text)
        if _role_named(each[1]) and (each[1].islower() or len(words(text[: each.start()])) > 1)
    ]


def _role_named(mark: str) -> str | None:
    """The role, if the words are one and little else, as "Foreword by" is."""
    role = _roles().first(mark)
    if role is None and mark.strip() in entries("values", "roles", "helper_after"):
        return "helper"
    rest = _roles().rest(mark).split()
    return role if all(len(word) < 4 and not word.isdigit() for word in rest) else None


def _leading_role(text: str) -> tuple[str, int] | None:
    """The role that a text such as "translated by Ann Lee" starts with, and where the name does."""
    found = _credit().match(text)
    if not found or not (role := _roles().first(" ".join(found["role"].split()[:3]))):
        return None
    if not _starts_with_role(found["role"]):
        return None
    # With nothing between it and the name, a word such as "Read" may be a name itself.
    is_marked = found["by"] or found["role"].endswith(".") or found["role"].islower()
    return (role, found.end()) if is_marked else None


def _starts_with_role(text: str) -> bool:
    found = words(text)
    return any(not _roles().rest(" ".join(found[:count])) for count in (1, 2, 3))


def _before_helpers(text: str) -> str:
    """The "Ann Lee" of "Ann Lee; translated by Bo Ek"."""
    for start, end in ((0, 0), *(each.span() for each in _CLAUSE.finditer(text))):
        credit = _leading_role(text[end:])
        if credit and (credit[0] == "helper" or (start and credit[0] == "editor")):
            return re.sub(r"[ ,;]*(?:\b(?:and|with|with an?|und|mit einem))?$", "", text[:start])
    return text


def _people(text: str) -> list[str]:
    """The names in a list, each with its role. "Lee, Ann, 1950-, translator" is one."""
    people: list[str] = []
    spaced = _BRACKETED.sub(lambda each: re.sub("[,;/&]| and ", "\0", each[0]), text)
    for listed in _BETWEEN.split(spaced):
        for part in re.split(r"(?<=[)\]）著]) (?=\w)", listed):
            first, *rest = part.split(", ")
            people.append(first)
            for each in rest:
                bare = _BRACKETED.sub("", each)
                is_whole = " " in people[-1] or is_unspaced(people[-1])
                is_name = is_unspaced(bare) or bool(re.search(r"^\D\S* .*[^\W\d]{2}", bare))
                if people[-1].endswith(")") or (is_whole and is_name and not _role_named(bare)):
                    people.append(each)
                else:
                    people[-1] += f", {each}"
    return [name.replace("\0", ",").strip() for name in people if name.strip()]


@cache
def _roles() -> Meanings:
    lists = word_lists("values")["roles"]
    return Meanings({role: lists[role] for role in ("maker", "editor", "helper")})


@cache
def _credit() -> re.Pattern[str]:
    by = any_of(*entries("values", "bylines", "by"))
    return re.compile(
        rf"(?P<role>[^\d:：;,()]{{1,50}}?(?=(?: {by} | ?[:：]))|[^\W\d]+\.?(?= [^\W\d]))"
        rf"(?:(?P<by> {by} | ?[:：] ?)| )"
    )


@cache
def _any_suffix() -> re.Pattern[str]:
    lists = entries("values", "roles", "helper_after"), entries("values", "bylines", "after")
    return re.compile(any_of(*lists[0], *lists[1]))


@cache
def _suffix() -> re.Pattern[str]:
    # A bare 역 may end a name, so Korean roles need their space.
    after = any_of(*entries("values", "roles", "helper_after"))
    return re.compile(rf"(?:[ /]|(?![가-힣])){after}(?=$|[ ;；,，|/])")
