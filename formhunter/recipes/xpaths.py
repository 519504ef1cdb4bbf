"""The small part of XPath that recipes are written in.

A recipe may come from anyone. A path in this grammar descends freely once and then only takes
children, and its tests look at one element each, so it can only select elements, and quickly.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from lxml import etree
from lxml.html import HtmlElement

from formhunter.common.redaction import looks_random
from formhunter.common.text import name_words

MAX_STEPS = 12
_MAX_CLASSES = 2
_TAG = r"[a-z][a-z0-9-]{0,40}"
_NAME = r"[A-Za-z_][A-Za-z0-9_-]{0,60}"
_HAS_CLASS = "contains(concat(' ',normalize-space(@class),' '),' {} ')"
_TEST = "|".join(
    [
        r"[1-9][0-9]{0,2}",
        r"(?:@(?:id|rel|title|aria-label)|normalize-space\(text\(\)\))='[^'\x00-\x1f]{1,62}'",
        re.escape(_HAS_CLASS).replace(r"\{\}", _NAME),
    ]
)
_CLASS_TEST = re.compile(re.escape(f"[{_HAS_CLASS}]").replace(r"\{\}", f"({_NAME})"))
_STEP = rf"(?:{_TAG}|\*)(?:\[(?:{_TEST})\]){{0,4}}"
_STEPS = rf"{_STEP}(?:/{_STEP}){{0,{MAX_STEPS}}}"
_FREE_DESCENT = re.compile(r"^(\.?)//(?!.*\[\d)")
_FROM_PAGE = re.compile(rf"//{_STEPS}")
_FROM_RECORD = re.compile(rf"\.(?://?{_STEPS})?")
# Names that say where an element stands or what state it is in, not what it is.
_PASSING = frozenset({"odd", "even", "first", "last", "alt", "active", "selected", "current"})


def is_page_path(path: str) -> bool:
    return _is_valid(path, _FROM_PAGE)


def is_record_path(path: str) -> bool:
    return _is_valid(path, _FROM_RECORD)


def select(scope: HtmlElement, path: str) -> list[HtmlElement]:
    found: list[HtmlElement] = _compiled(path)(scope)
    return found


def page_paths(elements: Sequence[HtmlElement]) -> Iterator[str]:
    """Paths that select all of `elements`, from the loosest to the strictest."""
    lineages = ([element, *islice(element.iterancestors(), MAX_STEPS)] for element in elements)
    levels = list(zip(*lineages, strict=False))
    for placed in (False, True):
        steps = [_step(level, placed=placed and n > 0) for n, level in enumerate(levels)]
        for length in range(1, len(steps) + 1):
            path = "//" + "/".join(reversed(steps[:length]))
            if "[" in path or length >= min(3, len(steps)):
                yield path


def record_paths(pairs: Sequence[tuple[HtmlElement, HtmlElement]]) -> list[str]:
    """Paths from each record to its element: one for each way in which they are nested."""
    groups: dict[tuple[str, ...], list[list[HtmlElement]]] = {}
    for record, element in pairs:
        chain = [element, *element.iterancestors()]
        chain = chain[: chain.index(record) + 1]
        groups.setdefault(tuple(str(node.tag) for node in chain[:-1]), []).append(chain)
    commonest = sorted(groups.values(), key=len, reverse=True)[:3]
    return list(dict.fromkeys(filter(is_record_path, map(_record_path, commonest))))


def _record_path(chains: list[list[HtmlElement]]) -> str:
    levels = list(zip(*chains, strict=True))[:-1]
    steps = [_step(level) for level in levels]
    for length in range(1, len(steps) + 1):
        path = ".//" + "/".join(reversed(steps[:length]))
        is_telling = re.search(r"\[|/h\d", path) and is_record_path(path)
        if is_telling and all(select(chain[-1], path) == chain[:1] for chain in chains):
            return path
    return "/".join([".", *(_step(level, placed=True) for level in reversed(levels))])


def _step(elements: Sequence[HtmlElement], *, placed: bool = False) -> str:
    """What the elements have in common, less what is likely to change."""
    first = elements[0]
    tag = str(first.tag)
    if not re.fullmatch(_TAG, tag) or any(element.tag != tag for element in elements):
        tag = "*"
    if tag in ("html", "body"):
        return tag
    name = first.get("id", "")
    is_wrapper = len({element.getroottree().getroot() for element in elements}) == len({*elements})
    if is_wrapper and _lasts(name) and all(element.get("id") == name for element in elements):
        return f"{tag}[@id='{name}']"
    counts = Counter(c for e in elements for c in dict.fromkeys(e.get("class", "").split()))
    shared = [name for name, count in counts.items() if count == len(elements) and _lasts(name)]
    if placed and tag != "*" and len(places := set(map(_place, elements))) == 1:
        tag += f"[{places.pop()}]"
    return tag + "".join(f"[{_HAS_CLASS.format(name)}]" for name in shared[:_MAX_CLASSES])


def _place(element: HtmlElement) -> int:
    return 1 + len(list(islice(element.itersiblings(str(element.tag), preceding=True), 998)))


def _lasts(name: str) -> bool:
    is_plain = re.fullmatch(_NAME, name) and not any(map(str.isdigit, name))
    return bool(is_plain) and _PASSING.isdisjoint(name_words(name)) and not looks_random(name)


def _is_valid(path: str, grammar: re.Pattern[str]) -> bool:
    try:
        return bool(grammar.fullmatch(path)) and _compiled(path) is not None
    except (etree.XPathError, ValueError):
        return False


@lru_cache(maxsize=1024)
def _compiled(path: str) -> etree.XPath:
    # Without a place to count, libxml2 need not list all nodes before it tests their children.
    path = _FREE_DESCENT.sub(r"\1/descendant::", path)
    # It takes long over the exact test of a class, so a loose one comes first.
    return etree.XPath(_CLASS_TEST.sub(r"[contains(@class,'\1')]\g<0>", path), regexp=False)
