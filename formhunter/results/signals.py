"""Weighing a list of results: a database's records (above 0), or a site's own pages (below)."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from urllib.parse import unquote

from formhunter.common.text import is_unspaced, name_words, text_key, words
from formhunter.common.word_lists import phrases, word_lists
from formhunter.page import Page
from formhunter.results.hits import Hit, local_part, share, shown_site
from formhunter.results.outline import names_of
from formhunter.results.rules import Rules
from formhunter.topics import Topic

WEIGHTS = {
    "typed_attributes": 3.0,
    "named_attributes": 3.0,
    "offers": 1.5,
    "citations": 1.5,
    "labels": 1.5,
    "table": 2.0,
    "controls": 1.0,
    "images": 0.3,
    "terse": 1.2,
    "record_names": 1.2,
    "identifiers": 2.0,
    "states": 1.2,
    "structured_data": 2.0,
    "prose": -0.8,
    "excerpts": -1.2,
    "shown_addresses": -2.5,
    "page_sizes": -2.5,
    "bylines": -1.5,
    "page_names": -1.5,
    "publishing_software": -2.0,
}
"""What each signal adds when every record shows it."""

PRICE = re.compile(
    r"(?:[$£€¥￥₹₩₽]|\b(?:USD|EUR|GBP|CHF|Rs\.?))\s?\d"
    r"|\d\s?(?:[€₽円元원]|(?:USD|EUR|GBP|CHF|zł|kr|Kč|руб)\b)"
)
ISBN = re.compile(r"\b97[89](?:-?\d){10}\b|\bISBN\W{0,3}\d")
# Not people and dates, which any blog post has.
_TELLING_TYPES = frozenset({"price", "salary", "isbn", "organisation", "place"})
_BARE_YEAR = re.compile(r"\W{0,2}(?:19\d|20[0-4])\d\W{0,2}")
# A year that is no part of a date, as in "Faber, 1998" or "Nature. 2004".
_CITED_YEAR = re.compile(r"(?:[^\d\s][,.;]| [-–/]) [c©\[]?(?:1[5-9]|20)\d\d\b(?![-/.]\d)")
# "#178", "CORE-42" or "Bug 9001": what trackers and registers call a record.
_IDENTIFIER = re.compile(r"\W?(?:[A-Za-z]{3,7} )?(?:#|№ ?|[A-Z]{2,10}-)\d[\d-]*\b|\w{3,7} \d{3,}\b")
_NUMBER = re.compile(r"\d+")
_CUT = re.compile(r"\.\.\.|…")
_DATED_PATH = re.compile(r"/(?:19|20)\d\d/[01]?\d/")
_SENTENCE_WORDS = 14
_MAX_HEADINGS = 60


def weigh(
    hits: Sequence[Hit], rules: Rules, page: Page, topics: Sequence[Topic]
) -> dict[str, float]:
    """The weight of each signal that the records show."""
    page_labels = phrases("verdicts", "pages", "labels")
    labels = [label for label in rules.labels if not page_labels.find(label)]
    typed = set(telling_fields((name for hit in hits for name in hit.record.fields), topics))
    strengths = {
        "typed_attributes": share(hits, lambda hit: _has_typed_attribute(hit, typed)),
        "named_attributes": _has_named_attributes(hits, topics),
        "offers": share(hits, lambda hit: _says(hit, "records", "offers")),
        "citations": share(hits, _is_citation),
        "labels": min(len(labels) / 2, 1.0),
        "table": _table_strength(hits, rules),
        "controls": any(widget != "img" for widget in rules.widgets),
        "images": "img" in rules.widgets,
        "terse": share(hits, lambda hit: hit.items and not _has_prose(hit)),
        "record_names": share(hits, lambda hit: _is_named(hit, "records")),
        "identifiers": share(hits, _has_identifier),
        "states": share(hits, _has_state),
        "structured_data": schema_leaning(page, at_least=max(len(hits) // 2, 1)),
        "prose": share(hits, _has_prose),
        "excerpts": share(hits, _has_excerpt),
        "shown_addresses": share(hits, lambda hit: hit.row and shown_site(hit.record)),
        "page_sizes": share(hits, lambda hit: _size_pattern().search(" ".join(hit.items))),
        "bylines": share(hits, lambda hit: _says(hit, "pages", "bylines")),
        "page_names": share(hits, _is_named_as_page),
        "publishing_software": is_publishing_software(page),
    }
    weights = {name: round(WEIGHTS[name] * strength, 2) for name, strength in strengths.items()}
    return {name: weight for name, weight in weights.items() if weight}


def is_sentence(text: str) -> bool:
    """Whether `text` runs on like prose, unlike a citation or a list of names."""
    if is_unspaced(text):
        return sum(len(word) for word in words(text) if is_unspaced(word)) >= 3 * _SENTENCE_WORDS
    tokens = text.split()
    lower_case = sum(token[0].islower() for token in tokens)
    return len(tokens) >= _SENTENCE_WORDS and lower_case >= 0.4 * len(tokens)


def _has_prose(hit: Hit) -> bool:
    return any(is_sentence(block) for block in hit.lines)


def _has_excerpt(hit: Hit) -> bool:
    return any(_CUT.search(block) and len(block) > 50 for block in hit.lines)


def _short_items(hit: Hit) -> list[str]:
    """An attribute stands apart. A price in the middle of a sentence is only mentioned."""
    return [item for item in hit.items if not is_sentence(item) and not _CUT.search(item)]


def telling_fields(names: Iterable[str], topics: Sequence[Topic]) -> dict[str, str]:
    """The types of those `names` that stand for a price, a place or the like in some topic."""
    return {
        name: field.type
        for name, _ in Counter(names).most_common(_MAX_HEADINGS)
        for topic in topics
        if (field := topic.field_for(name)) and field.type in _TELLING_TYPES
    }


def _has_named_attributes(hits: Sequence[Hit], topics: Sequence[Topic]) -> bool:
    """Whether class names such as `company` and `location` mark values that have no label."""
    counts: Counter[str] = Counter()
    for hit in hits:
        counts.update(dict.fromkeys(" ".join(map(names_of, hit.elements())).split(), 1))
    recurring = (name for name, count in counts.items() if count > len(hits) / 2)
    return len(set(telling_fields(recurring, topics).values())) >= 2


def _has_typed_attribute(hit: Hit, typed_headings: set[str]) -> bool:
    items = _short_items(hit)
    text = " ".join(items)
    if PRICE.search(text) or ISBN.search(text) or any(map(_BARE_YEAR.fullmatch, items)):
        return True
    return not typed_headings.isdisjoint(hit.record.fields)


def _is_citation(hit: Hit) -> bool:
    lines = (line for line in (hit.record.title, *hit.lines) if not is_sentence(line))
    return any(map(_CITED_YEAR.search, lines)) and not _has_prose(hit)


def _has_identifier(hit: Hit) -> bool:
    """Whether the record is shown under the number that its address has."""
    numbers = set(_NUMBER.findall(local_part(hit.record.url or "")))
    shown = filter(None, map(_IDENTIFIER.match, (hit.record.title, *hit.items[:6])))
    return any(
        _NUMBER.findall(match[0])[-1] in numbers for match in shown
    ) and not _is_named_as_page(hit)


def _has_state(hit: Hit) -> bool:
    """Whether a word such as "open" or "resolved" stands alone, as a badge does."""
    states = phrases("verdicts", "records", "states")
    return any(len(item) < 20 and text_key(item) in states.find(item) for item in hit.items)


def _says(hit: Hit, table: str, key: str) -> bool:
    if table == "pages":
        texts = [item[-60:] for item in hit.items]
    else:
        controls = (element for element in hit.elements() if element.tag in ("img", "input"))
        texts = _short_items(hit) + [c.get("alt") or c.get("value") or "" for c in controls]
    return bool(phrases("verdicts", table, key).find(" ".join(texts)))


def _table_strength(hits: Sequence[Hit], rules: Rules) -> float:
    """Columns count, unless they only give each page's date, size or replies."""
    page_labels = phrases("verdicts", "pages", "labels")
    columns = {name for hit in hits for name in hit.record.fields}
    own = [name for name in columns if not page_labels.find(name) and name != "author"]
    if not hits[0].row:  # data, not markup
        page_keys = phrases("verdicts", "pages", "keys")
        return min(sum(not page_keys.find_in_words(name_words(name)) for name in own) / 2, 1.0)
    return float(rules.is_table and (not columns or 2 * len(own) >= len(columns)))


def _is_named(hit: Hit, table: str) -> bool:
    """Whether the record's address, less its title, or its class says what it is."""
    title = set(words(hit.record.title))
    address = [word for word in name_words(local_part(hit.record.url or "")) if word not in title]
    # Any list has "items" and "details", so a class says less than an address.
    classes = [
        word
        for element in hit.row
        for word in name_words(names_of(element))
        if not word.startswith(("item", "detail", "listing", "record", "article"))
    ]
    return bool(phrases("verdicts", table, "names").find_in_words(address + classes))


def _is_named_as_page(hit: Hit) -> bool:
    if _DATED_PATH.search(unquote(hit.record.url or "")):
        return True
    return _is_named(hit, "pages") and not _is_named(hit, "records")


def is_publishing_software(page: Page) -> bool:
    generator = " ".join(page.root.xpath("//meta[@name='generator']/@content")).lower()
    return any(name in generator for name in word_lists("verdicts")["pages"]["generators"])


@cache
def _size_pattern() -> re.Pattern[str]:
    units = "|".join(word_lists("verdicts")["pages"]["size_units"])
    # Not "$50k" or "40-50k", which are salaries.
    return re.compile(rf"(?<![\w$£€.,–-])\d[\d.,]{{0,9}}\s?(?:{units})(?![\w-])", re.IGNORECASE)


# A pattern rather than a parser: much JSON-LD is not valid JSON.
_DECLARED = re.compile(r'"@type"\s*:\s*(\[[^\[\]]{0,200}\]|"[^"]{0,100}")')
_TYPE_NAME = re.compile(r"\b[A-Z][A-Za-z]+\b")


def schema_types(page: Page) -> list[str]:
    """A name for each thing declared, so with repeats."""
    declared = [
        value
        for script in page.root.iterfind(".//script[@type='application/ld+json']")
        for value in _DECLARED.findall(script.text or "")
    ]
    declared += page.root.xpath("//@itemtype | //@typeof")
    return [name for value in declared for name in _TYPE_NAME.findall(value)]


def schema_leaning(page: Page, at_least: int = 1) -> int:
    """1 if the page declares things such as products, -1 if articles, 0 if neither."""
    types = schema_types(page)
    words = word_lists("verdicts")
    things = sum(name in words["records"]["schema_types"] for name in types)
    articles = sum(name in words["pages"]["schema_types"] for name in types)
    if articles >= at_least:  # a review declares its book as well
        return -1
    return 1 if things >= at_least else 0
