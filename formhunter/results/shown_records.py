"""Records together with the markup that shows them, and where their links lead."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from posixpath import splitext
from urllib.parse import parse_qsl, unquote, urlsplit

from lxml.html import HtmlElement
from propcache import cached_property

from formhunter.common.text import is_unspaced, mentions, name_words, squash, stem, text_key, words
from formhunter.common.urls import host_of, registrable_domain, resolve, site_of
from formhunter.page.visible import lines_of
from formhunter.results.model import Record, ResultPage
from formhunter.results.outline import names_of, text_items

MAX_SCORED = 50
"""How many records of one result page are scored."""
_SAMPLE = 11
_EMBEDDED_URL = re.compile(r"https?://[^\s&*]+", re.IGNORECASE)
_SHOWN_ADDRESS = re.compile(
    r"(?:^|\s)(?:https?://|(?=www\.)|(?=\S+\s?[/›]))((?:[a-z0-9-]{1,63}\.){1,6}[a-z]{2,20})\b"
    r"(?![.@]\w)"
)
_MAX_TEXT = 2000


@dataclass(frozen=True)
class ShownRecord:
    """A record with the elements that show it. One from JSON has none."""

    record: Record
    row: tuple[HtmlElement, ...]

    @cached_property
    def items(self) -> tuple[str, ...]:
        """The pieces of text besides the title."""
        texts = [item for part in self.row for item in (*text_items(part), squash(part.tail or ""))]
        items = texts if self.row else map(str, self.record.fields.values())
        return tuple(item for item in items if item not in self.record.title and words(item))

    @cached_property
    def lines(self) -> tuple[str, ...]:
        """The same text as a browser breaks it, so whole where highlighting cuts it up."""
        lines = lines_of(self.row, tails=True) or map(str, self.record.fields.values())
        return tuple(line.replace(self.record.title, "", 1) for line in lines)

    @cached_property
    def names(self) -> str:
        """The class names and the like of all its elements."""
        return " ".join(map(names_of, self.elements()))

    @cached_property
    def address_words(self) -> list[str]:
        """The words of its address that are not in its title."""
        title = set(words(self.record.title))
        return [word for word in name_words(local_part(self.record.url or "")) if word not in title]

    def elements(self) -> Iterator[HtmlElement]:
        for top in self.row:
            yield from top.iter()


def shown_records(result_page: ResultPage) -> list[ShownRecord]:
    """The first `MAX_SCORED` records of `result_page`."""
    rows = result_page.rows or [()] * len(result_page.records)
    return [
        ShownRecord(record, tuple(row))
        for record, row in zip(result_page.records[:MAX_SCORED], rows, strict=False)
    ]


def spread(records: Sequence[ShownRecord]) -> Sequence[ShownRecord]:
    """Enough of the records, from all through the list, to show what they have in common."""
    size = min(len(records), _SAMPLE)
    return [records[at * len(records) // size] for at in range(size)]


def share(records: Sequence[ShownRecord], test: Callable[[ShownRecord], object]) -> float:
    """The share of `records` that pass `test`."""
    return sum(bool(test(shown)) for shown in records) / len(records) if records else 0.0


def matching_share(records: Sequence[Record], query: str | None) -> float:
    """The share of `records` that mention `query`."""
    if not records or not query:
        return 0.0
    sample = records[:MAX_SCORED]
    return sum(mentions(words_shown(record), query) for record in sample) / len(sample)


def shows_words(record: Record, wanted: str) -> bool:
    """Whether the record has each of the words, in any form or as the start of a longer one."""
    if not wanted:
        return True
    shown = words(" ".join((words_shown(record), *map(str, record.fields.values()))))
    text, stems = f" {' '.join(shown)}", set(map(stem, shown))
    return all(
        (word if is_unspaced(word) else f" {word}") in text or stem(word) in stems
        for word in words(wanted) or [wanted]
    )


def words_shown(record: Record) -> str:
    """The record's title and text, less its link: a JSON record holds that, and it may echo."""
    text, link = record.text, record.url or ""
    for value in record.fields.values():
        if isinstance(value, str) and "/" in value and link.endswith(value):
            text = text.replace(value, "")
    return f"{record.title} {text}"


def destination_site(record: Record, page_url: str) -> str:
    """The site that a record leads to, seen through any redirect that counts the click."""
    home = site_of(page_url)
    url = record.url or page_url
    embedded = _EMBEDDED_URL.findall(unquote(unquote(url[len("http") :])))
    targets = [site_of(target) for text in embedded if (target := resolve(page_url, text))]
    if target_site := next((site for site in targets if site != home), None):
        return target_site
    return shown_site(record) or site_of(url)


def shown_site(record: Record) -> str | None:
    """The site whose address a record spells out, as search engines do under each record."""
    text = record.text[:_MAX_TEXT]
    for match in _SHOWN_ADDRESS.finditer(text):
        url = f"http://{match[1]}/"
        explicit = "://" in match[0] or match[1].startswith("www.")
        if explicit or registrable_domain(match[1]):
            return site_of(url)
    return None


def largest_link_group(urls: Iterable[str]) -> list[str]:
    """The most links that share a domain, path depth, extension and parameter names."""
    groups: dict[object, list[str]] = defaultdict(list)
    for url in dict.fromkeys(url.partition("#")[0] for url in urls):
        parts = urlsplit(url)
        steps = [step for step in parts.path.split("/") if step]
        names = frozenset(name for name, _ in parse_qsl(parts.query, keep_blank_values=True))
        suffix = splitext(parts.path.rstrip("/"))[1]
        extension = suffix if suffix[1:].isalpha() else ""
        groups[host_of(url), len(steps), extension, names].append(url)
    return max(groups.values(), key=len, default=[])


def local_part(url: str) -> str:
    """The decoded path and query of `url`."""
    parts = urlsplit(url)
    return unquote(f"{parts.path}?{parts.query}" if parts.query else parts.path)


def is_same_title(one: str, other: str) -> bool:
    """Whether two titles are one, though either may be cut short or go on with a subtitle."""
    shorter, longer = sorted((text_key(one), text_key(other)), key=len)
    return bool(shorter) and f"{longer} ".startswith(f"{shorter} ")
