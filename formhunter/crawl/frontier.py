"""The pages of one site that are still to visit, likeliest first."""

import heapq
import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count, islice, takewhile
from math import inf
from typing import NamedTuple

import brotli
from lxml.html import HtmlElement

from formhunter.common.redaction import public_url
from formhunter.common.urls import origin_of, site_of
from formhunter.crawl.link_rating import PROMISING, Rating, rate
from formhunter.page import Page
from formhunter.page.links import Link, link_of, link_targets
from formhunter.prequery.gate.links import LinkEvidence, check_link
from formhunter.prequery.gate.places import LinkPlaces
from formhunter.topics import Topic

logger = logging.getLogger(__name__)

MAX_LINKS_A_SITE = 10_000
MAX_VIEWS_A_SHAPE = 2
MAX_VIEWS_A_SITE = 10

_LARGEST_KEPT_PAGE = 500_000
_KEPT_BYTES = 1_000_000
_JUDGED_AT_ONCE = 12
_SEED_SCORE = 100.0
_DEPTH_COST = 0.5
_REPEAT_COST = 1.5


class QueuedLink(NamedTuple):
    """A link that waits in the frontier. Links sort by cost, then by their unique serial."""

    cost: float
    serial: int
    url: str
    identity: str
    depth: int
    rating: Rating
    referer: str | None = None

    @property
    def is_seed(self) -> bool:
        return self.referer is None

    @property
    def score(self) -> float:
        return self.rating.score

    @property
    def topical(self) -> bool:
        return self.rating.topical


@dataclass(eq=False)
class _Unjudged:
    """A compressed page, with the links that it has added to the frontier."""

    url: str
    text: bytes
    encoding: str
    links: dict[str, QueuedLink]
    batch: int = _JUDGED_AT_ONCE
    """How many to judge next. It grows, so that no page is parsed often."""

    def page(self) -> Page:
        return Page(self.url, brotli.decompress(self.text).decode(), self.encoding)


class Frontier:
    """The links of one site that wait to be read, likeliest first and else breadth-first.

    Each visit to a template makes its other pages wait longer, and only a few views are read, so
    that calendars, facets and lists cannot use up the budget.
    """

    def __init__(self, site: str, topic: Topic | None, max_depth: int, limit: int = 100) -> None:
        self.site = site
        self._kept = 2 * limit
        self._worst_kept = inf
        self._topic = topic
        self._max_depth = max_depth
        self._references: dict[int, int] = {}
        self._depths: dict[int, int] = {}
        """Of every address on the site that a visited page links to, by its hash."""
        self._waiting: dict[str, QueuedLink] = {}
        self._visited: set[str] = set()
        self._by_shape: defaultdict[str, list[QueuedLink]] = defaultdict(list)
        self._heads: list[tuple[float, int, QueuedLink]] = []
        """The first link of each shape by its rank, among entries that are out of date."""
        self._visits: Counter[str] = Counter()
        self._views: Counter[str] = Counter()
        self._serials = count()
        self._unjudged: dict[int, _Unjudged] = {}
        """By the serial of each link that the gate has not seen."""

    def add_seeds(self, urls: Iterable[str]) -> None:
        for url in urls:
            # What looks like a token may be all that tells two seeds apart.
            identity = _bare(url)
            if hash(identity) not in self._depths:
                self._depths[hash(identity)] = self._depths[hash(_identity(url))] = 0
                rating = Rating(_SEED_SCORE, url)
                self._push(QueuedLink(-_SEED_SCORE, next(self._serials), url, identity, 0, rating))

    def add_links(self, page: Page, depth: int) -> None:
        """Queue the links of a page that lies `depth` links from a seed."""
        self._visited.add(_identity(page.url))
        if len(self._references) > MAX_LINKS_A_SITE:
            self._references.clear()
        links = {}
        home = f"{origin_of(page.url)}/" if site_of(page.url) == self.site else ()
        for url, element in link_targets(page, self._references, depth):
            if len(self._depths) >= MAX_LINKS_A_SITE:
                break
            if not url.startswith(home) and site_of(url) != self.site:
                continue
            identity = _identity(url)
            if self._depths.get(key := hash(identity), depth + 2) > depth + 1:
                self._depths[key] = depth + 1
                if depth < self._max_depth and (
                    link := self._queued_link(link_of(url, element), identity, depth, page.url)
                ):
                    links[url] = link
                    self._push(link)
        if links:
            self._defer_gate(page, links)
        if len(self._waiting) > 3 * self._kept:
            self._forget_hopeless()

    def _defer_gate(self, page: Page, links: dict[str, QueuedLink]) -> None:
        """Keep the page until one of its links is due. Judging all would halve a crawl's speed."""
        is_large = len(page.text) > _LARGEST_KEPT_PAGE
        text = b"" if is_large else brotli.compress(page.text.encode(errors="replace"), quality=0)
        unjudged = _Unjudged(page.url, text, page.encoding, links)
        self._unjudged |= {link.serial: unjudged for link in links.values()}
        if is_large or sum(len(each.text) for each in {*self._unjudged.values()}) > _KEPT_BYTES:
            self._judge([*links.values()], page)
        elif (first := self._likeliest(None)) and links.get(first.url) is first:
            self._judge(self._likeliest_with(first), page)  # which saves parsing the page again

    def has_link_to(self, url: str) -> bool:
        return hash(_identity(url)) in self._depths

    def _queued_link(
        self, found: Link, identity: str, depth: int, referer: str
    ) -> QueuedLink | None:
        if (rating := rate(found, self._topic, referer)) is None:
            return None
        if (earlier := self._waiting.get(identity)) and earlier.score > rating.score:
            rating = earlier.rating
        cost = _DEPTH_COST * depth - rating.score
        if cost <= self._worst_kept or _may_be_sought(rating):
            serial = next(self._serials)
            return QueuedLink(cost, serial, found.url, identity, depth + 1, rating, referer)
        return None

    def _likeliest_with(self, due: QueuedLink) -> list[QueuedLink]:
        """A link that the gate has not seen, and those of its page that may be due soon."""
        page = self._unjudged[due.serial]
        others = (each for each in page.links.values() if each.serial in self._unjudged)
        soonest = self._ranked(each for each in others if each is not due)[: page.batch]
        page.batch *= 2
        return [due, *(link for _, link in soonest)]

    def _judge(self, links: list[QueuedLink], page: Page) -> None:
        """Put links of a page before the gate if they still wait, and drop those it refuses."""
        places, elements = LinkPlaces(page), {}
        missing = {link.url for link in links}
        for url, element in takewhile(lambda _: missing, link_targets(page)):
            if url in missing:
                missing.remove(url)
                elements[url] = element
        for link in links:
            del self._unjudged[link.serial]
            if self._waiting.get(link.identity) is link and not _passes(link.url, elements, places):
                del self._waiting[link.identity]
                self._advance(link.rating.shape)

    def _ranked(self, links: Iterable[QueuedLink]) -> list[tuple[float, QueuedLink]]:
        """The links that are due, by what each will cost once those before it are visited."""
        visits, ranked = dict(self._visits), []
        for link in sorted(filter(self._is_due, links)):
            visits[link.rating.shape] = (before := visits.get(link.rating.shape, 0)) + 1
            ranked.append((link.cost + _REPEAT_COST * before, link))
        return sorted(ranked)

    def _forget_hopeless(self) -> None:
        """A link with twice the page limit ahead of it would only take up memory."""
        ranked = self._ranked(self._waiting.values())
        pages = [entry for entry in ranked if not entry[1].rating.is_view][: self._kept]
        if len(pages) == self._kept:
            self._worst_kept = pages[-1][0]
        others = (s for _, s in ranked if s.rating.is_view or _may_be_sought(s.rating))
        kept = {*(link for _, link in pages), *islice(others, self._kept)}
        self._waiting, self._by_shape, self._heads = {}, defaultdict(list), []
        needed = {link.serial for link in kept}
        self._unjudged = {key: each for key, each in self._unjudged.items() if key in needed}
        for link in sorted(kept):
            self._push(link)

    def pop(self, wanted: Callable[[QueuedLink], bool] | None = None) -> QueuedLink | None:
        """The likeliest link. Only with `wanted` are all that wait looked at."""
        while (link := self._likeliest(wanted)) and (unjudged := self._unjudged.get(link.serial)):
            self._judge(self._likeliest_with(link), unjudged.page())
        if link:
            self._visited.add(link.identity)
            self._visits[link.rating.shape] += 1
            if link.rating.is_view:
                self._views[link.rating.shape] += 1
            self._advance(link.rating.shape)
        return link

    def _likeliest(self, wanted: Callable[[QueuedLink], bool] | None) -> QueuedLink | None:
        if wanted is not None:
            due = filter(self._is_due, filter(wanted, self._waiting.values()))
            return min(due, key=self._rank, default=None)
        while self._heads:
            entry = self._heads[0]
            link = entry[-1]
            links = self._by_shape[link.rating.shape]
            is_current = bool(links) and links[0] is link and entry == self._rank(link)
            if is_current and self._is_due(link):
                return link
            heapq.heappop(self._heads)
            if is_current:
                self._advance(link.rating.shape)
        return None

    def _push(self, link: QueuedLink) -> None:
        self._waiting[link.identity] = link
        links = self._by_shape[link.rating.shape]
        heapq.heappush(links, link)
        if links[0] is link:
            heapq.heappush(self._heads, self._rank(link))

    def _advance(self, shape: str) -> None:
        links = self._by_shape[shape]
        while links and not self._is_due(links[0]):
            heapq.heappop(links)
        if links:
            heapq.heappush(self._heads, self._rank(links[0]))

    def _rank(self, link: QueuedLink) -> tuple[float, int, QueuedLink]:
        return link.cost + _REPEAT_COST * self._visits.get(link.rating.shape, 0), link.serial, link

    def _is_due(self, link: QueuedLink) -> bool:
        identity = link.identity
        if identity in self._visited or self._waiting.get(identity) is not link:
            return False
        if not link.rating.is_view or link.score >= PROMISING:
            return True
        views = self._views
        return views[link.rating.shape] < MAX_VIEWS_A_SHAPE and views.total() < MAX_VIEWS_A_SITE


def _passes(url: str, elements: dict[str, HtmlElement], places: LinkPlaces) -> bool:
    if (element := elements.get(url)) is None:
        return False
    if objection := check_link(LinkEvidence.on_page(url, element, places)):
        logger.debug("Not following %s: %s (%s)", public_url(url), objection.cause, objection.rule)
    return objection is None


def _may_be_sought(rating: Rating) -> bool:
    """Whether a visit may ask for such a link out of turn."""
    return rating.topical or rating.is_entrance or rating.lists_sites or rating.score >= PROMISING


def _identity(url: str) -> str:
    return _bare(public_url(url) if "?" in url or ";" in url else url)


def _bare(url: str) -> str:
    return url.partition("://")[2].removeprefix("www.").rstrip("/")
