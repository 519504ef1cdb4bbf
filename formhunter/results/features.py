"""The features of a result page. `weights.py` says what each means and weighs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from urllib.parse import unquote

from formhunter.common.json_values import as_list
from formhunter.common.text import is_unspaced, name_words, words
from formhunter.common.values import shows_price_or_isbn
from formhunter.common.word_lists import phrases, word_lists
from formhunter.page import Page
from formhunter.results.outline import names_of
from formhunter.results.records.totals import counts_things
from formhunter.results.records.tree import tree_of
from formhunter.results.rules import Rules
from formhunter.results.shown_records import ShownRecord, local_part, share, shown_site
from formhunter.results.weights import weigh
from formhunter.topics import Topic

# Not people and dates, which any blog post has.
_TELLING_TYPES = frozenset({"price", "salary", "isbn", "organisation", "place"})
_BARE_YEAR = re.compile(r"\W{0,2}(?:19\d|20[0-4])\d\W{0,2}")
# A year that is no part of a date, as in "Faber, 1998" or "Nature. 2004".
_YEAR_OUTSIDE_DATE = re.compile(r"(?:[^\d\s][,.;]| [-–/]) [c©\[]?(?:1[5-9]|20)\d\d\b(?![-/.]\d)")
_CITATION_NAME = re.compile(r"Z3988|(?<![a-z])(?:publisher|isbn|doi|call-?number)(?![a-z])")
# "#178", "CORE-42" or "Bug 9001": what trackers and registers call a record.
_IDENTIFIER = re.compile(r"\W?(?:[A-Za-z]{3,7} )?(?:#|№ ?|[A-Z]{2,10}-)\d[\d-]*\b|\w{3,7} \d{3,}\b")
_NUMBER = re.compile(r"\d+")
_CUT = re.compile(r"\.\.\.|…")
_DATED_PATH = re.compile(r"/(?:19|20)\d\d/[01]?\d/")
_SENTENCE_WORDS = 14
_MAX_HEADINGS = 60
_TYPE_KEY = re.compile(r"(?:post|content|sub|doc|entity)?_?type|bundle|kind", re.IGNORECASE)
_EXCERPT_KEY = re.compile(r"excerpt|snippet|teaser|^body$", re.IGNORECASE)
_TYPE_NAME = re.compile(r"\b[A-Z][A-Za-z]+\b")


def features_of(
    records: Sequence[ShownRecord], rules: Rules, page: Page, topics: Sequence[Topic]
) -> dict[str, float]:
    """What each feature that the records have adds to the score."""
    page_labels = phrases("verdicts", "pages", "labels")
    labels = [label for label in rules.labels if not page_labels.find(label)]
    names = [name for shown in records for name in shown.record.fields]
    typed = set(telling_fields(names, topics))
    if not records[0].row:
        typed |= {key for key in set(names) if telling_fields(_key_names(key), topics)}
    strengths = {
        "typed_attributes": share(records, lambda shown: _has_typed_attribute(shown, typed)),
        "named_attributes": _has_named_attributes(records, topics),
        "offers": share(records, lambda shown: _says(shown, "records", "offers")),
        "citations": share(records, _is_citation),
        "labels": min(len(labels) / 2, 1.0),
        "table": _table_strength(records, rules),
        "controls": any(widget != "img" for widget in rules.widgets),
        "images": "img" in rules.widgets,
        "terse": share(records, lambda shown: shown.items and not _has_prose(shown)),
        "record_names": share(records, lambda shown: _is_named(shown, "records")),
        "identifiers": share(records, _has_identifier),
        "states": share(records, _has_state),
        "counted_things": bool(records[0].row)
        and counts_things(tree_of(page.root), records[0].row[0]),
        "structured_data": schema_leaning(page, at_least=max(len(records) // 2, 1)),
        "prose": share(records, _has_prose),
        "excerpts": share(records, _has_excerpt),
        "shown_addresses": share(records, lambda shown: shown.row and shown_site(shown.record)),
        "page_sizes": share(records, lambda shown: _size_pattern().search(" ".join(shown.items))),
        "bylines": share(records, lambda shown: _says(shown, "pages", "bylines")),
        "page_names": share(records, _is_named_as_page),
        "publishing_software": is_publishing_software(page),
    }
    return weigh(strengths)


def is_sentence(text: str) -> bool:
    """Whether `text` runs on like prose, unlike a citation or a list of names."""
    if is_unspaced(text):
        return sum(len(word) for word in words(text) if is_unspaced(word)) >= 3 * _SENTENCE_WORDS
    tokens = text.split()
    lower_case = (token[0].islower() for token in tokens)
    return len(tokens) >= _SENTENCE_WORDS and sum(lower_case) >= 0.4 * len(tokens)


def telling_fields(names: Iterable[str], topics: Sequence[Topic]) -> dict[str, str]:
    """The types of those `names` that stand for a price, a place or the like in some topic."""
    return {
        name: field.type
        for name, _ in Counter(names).most_common(_MAX_HEADINGS)
        for topic in topics
        if (field := topic.field_for(name)) and field.type in _TELLING_TYPES
    }


def is_publishing_software(page: Page) -> bool:
    """Whether the page names a wiki, a blog or a forum as its generator."""
    generator = " ".join(page.root.xpath("//meta[@name='generator']/@content")).lower()
    return any(name in generator for name in word_lists("verdicts")["pages"]["generators"])


def schema_types(page: Page) -> list[str]:
    """The schema.org type of each thing that the page declares, so with repeats."""
    declared = [*_json_ld_types(page), *page.root.xpath("//@itemtype | //@typeof")]
    return [name for value in declared for name in _TYPE_NAME.findall(value)]


def schema_leaning(page: Page, at_least: int = 1) -> int:
    """1 if the page declares things such as products, -1 if articles, 0 if neither."""
    types = schema_types(page)
    lists = word_lists("verdicts")
    things = sum(name in lists["records"]["schema_types"] for name in types)
    articles = sum(name in lists["pages"]["schema_types"] for name in types)
    if articles >= at_least:  # a review declares its book as well
        return -1
    return 1 if things >= at_least else 0


def _has_prose(shown: ShownRecord) -> bool:
    return any(is_sentence(block) for block in shown.lines)


def _has_excerpt(shown: ShownRecord) -> bool:
    return any(_CUT.search(block) and len(block) > 50 for block in shown.lines)


def _short_items(shown: ShownRecord) -> list[str]:
    """The pieces of text that stand apart. A price inside a sentence is no attribute."""
    return [item for item in shown.items if not is_sentence(item) and not _CUT.search(item)]


def _has_named_attributes(records: Sequence[ShownRecord], topics: Sequence[Topic]) -> bool:
    """Whether class names such as `company` and `location` mark values that have no label."""
    counts: Counter[str] = Counter()
    for shown in records:
        counts.update(dict.fromkeys(shown.names.split(), 1))
    recurring = (name for name, count in counts.items() if count > len(records) / 2)
    return len(set(telling_fields(recurring, topics).values())) >= 2


def _has_typed_attribute(shown: ShownRecord, typed_headings: set[str]) -> bool:
    items = _short_items(shown)
    text = " ".join(items)
    if shows_price_or_isbn(text) or any(map(_BARE_YEAR.fullmatch, items)):
        return True
    return not typed_headings.isdisjoint(shown.record.fields)


def _is_citation(shown: ShownRecord) -> bool:
    if _CITATION_NAME.search(shown.names):
        return True
    lines = (line for line in (shown.record.title, *shown.lines) if not is_sentence(line))
    return any(map(_YEAR_OUTSIDE_DATE.search, lines)) and not _has_prose(shown)


def _has_identifier(shown: ShownRecord) -> bool:
    """Whether the record is shown under the number that its address has."""
    labelled = filter(None, map(_IDENTIFIER.match, (shown.record.title, *shown.items[:6])))
    return any(
        _NUMBER.findall(match[0])[-1] in _NUMBER.findall(local_part(shown.record.url or ""))
        for match in labelled
    ) and not _is_named_as_page(shown)


def _has_state(shown: ShownRecord) -> bool:
    """Whether a word such as "open" or "resolved" stands alone, as a badge does."""
    states = phrases("verdicts", "records", "states")
    said = (words(item) for item in shown.items if len(item) < 20)
    return any(" ".join(found) in states.find_in_words(found) for found in said)


def _says(shown: ShownRecord, table: str, key: str) -> bool:
    if table == "pages":
        texts = [item[-60:] for item in shown.items]
    else:
        controls = (element for element in shown.elements() if element.tag in ("img", "input"))
        texts = _short_items(shown) + [c.get("alt") or c.get("value") or "" for c in controls]
    return bool(phrases("verdicts", table, key).find(" ".join(texts)))


def _table_strength(records: Sequence[ShownRecord], rules: Rules) -> float:
    """How far the records are a table, less columns for a page's date, size or replies."""
    page_labels = phrases("verdicts", "pages", "labels")
    columns = {name for shown in records for name in shown.record.fields}
    own = [name for name in columns if not page_labels.find(name) and name != "author"]
    if not records[0].row:  # data, not markup
        # Beside an excerpt, most keys are a content system's bookkeeping.
        needed = 8 if any(map(_EXCERPT_KEY.search, columns)) else 2
        return min(sum(_is_telling(name, records) for name in own) / needed, 1.0)
    return float(rules.is_table and (not columns or 2 * len(own) >= len(columns)))


def _is_telling(key: str, records: Sequence[ShownRecord]) -> bool:
    values = {shown.record.fields.get(key, "false") for shown in records}
    return not (_is_page_key(key) or values <= {"true", "false", 0})


def _is_page_key(key: str) -> bool:
    return bool(phrases("verdicts", "pages", "keys").find_in_words(name_words(key)))


def _key_names(key: str) -> list[str]:
    """What a key of data may be short for: the "location" of `job.primaryLocation`."""
    return [] if _is_page_key(key) else [*key.split(".")[-2:], *name_words(key)[-1:]]


def _is_named(shown: ShownRecord, table: str) -> bool:
    """Whether the record's address, less its title, or its class says what it is."""
    # Any list has "items" and "details", so a class says less than an address.
    classes = [
        word
        for element in shown.row
        for word in name_words(names_of(element))
        if not word.startswith(("item", "detail", "listing", "record", "article"))
    ]
    if not shown.row:  # data has its type in a field
        kinds = (v for k, v in shown.record.fields.items() if _TYPE_KEY.fullmatch(k))
        classes = [word for kind in kinds for word in name_words(str(kind)[:100])]
        if table == "pages" and "page" in classes:
            return True
        classes = [word for word in classes if not word.startswith(("item", "article"))]
    return bool(phrases("verdicts", table, "names").find_in_words(shown.address_words + classes))


def _is_named_as_page(shown: ShownRecord) -> bool:
    if _DATED_PATH.search(unquote(shown.record.url or "")):
        return True
    return _is_named(shown, "pages") and not _is_named(shown, "records")


@cache
def _size_pattern() -> re.Pattern[str]:
    units = "|".join(word_lists("verdicts")["pages"]["size_units"])
    # Not "$50k" or "40-50k", which are salaries.
    return re.compile(rf"(?<![\w$£€.,–-])\d[\d.,]{{0,9}}\s?(?:{units})(?![\w-])", re.IGNORECASE)


def _json_ld_types(page: Page) -> Iterator[str]:
    pending = list(page.structured_data)
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += value
        elif isinstance(value, dict):
            pending += value.values()
            yield from (each for each in as_list(value.get("@type")) if isinstance(each, str))
