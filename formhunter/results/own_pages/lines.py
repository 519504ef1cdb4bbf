"""A page as lines of text, and which of them may speak of its own record."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from hashlib import blake2b
from itertools import accumulate, islice
from typing import Literal, NamedTuple

from lxml import etree
from lxml.html import HtmlElement
from propcache import cached_property

from formhunter.common.text import legible, name_words, squash, text_key
from formhunter.common.word_lists import entry_set, phrases
from formhunter.page.visible import BLOCKS, HEADINGS, has_hiding_attribute, is_hidden
from formhunter.results.attributes.cells import is_cents

MAX_LINES = 5_000
Zone = Literal["furniture", "others", "side"]

_ZONE_TAGS: dict[str, Zone] = {"nav": "furniture", "footer": "furniture", "dialog": "furniture"}
_ZONE_TAGS |= {"aside": "side"}
_ZONE_ROLES = frozenset({"navigation", "banner", "contentinfo", "dialog", "search", "menu"})
_UNREAD = frozenset({"head", "noscript", "button", "script", "style", "svg", "select", "template"})
_STRUCK = frozenset({"del", "s", "strike"})
_BOLD = frozenset({"b", "strong"})
_LIGATURE = re.compile("material-(?:icons|symbols)")
_SHORT = 60
_FOOT = 500
_MOST_LEVELS = 12


class Piece(NamedTuple):
    """A run of text, with the element that it stands in."""

    text: str
    element: HtmlElement
    link: HtmlElement | None


@dataclass(frozen=True, eq=False)
class Line:
    """The text between two breaks."""

    at: int
    text: str
    pieces: tuple[Piece, ...]
    block: HtmlElement
    is_hidden: bool
    """It is in a closed tab, say."""
    zones: tuple[tuple[Zone, HtmlElement], ...]
    """The elements around it that are marked as no part of a record."""

    @cached_property
    def is_link(self) -> bool:
        return all(p.link is not None for p in self.pieces if any(map(str.isalnum, p.text)))

    @property
    def digest(self) -> str:
        return digest(self.text)

    @cached_property
    def rank(self) -> int:
        """From 1 to 6 for a heading, 7 for a short line in bold, and otherwise 0."""
        for element in islice(lineage(self.block), 2 if len(self.text) < 2 * _SHORT else 1):
            if element.tag in HEADINGS:
                return int(str(element.tag)[1])
        if len(self.text) >= _SHORT:
            return 0
        is_bold = all(_is_in_bold(p.element) for p in self.pieces if p.text.strip(" :：\n\t\r\xa0"))
        return 7 if is_bold or self.block.tag in ("dt", "th") else 0


def digest(text: str) -> str:
    """A short stand-in for a text, which gives away nothing that the page said."""
    return blake2b(text.encode("utf-8", "replace"), digest_size=4).hexdigest()


def _is_in_bold(element: HtmlElement) -> bool:
    return element.tag in _BOLD or getattr(element.getparent(), "tag", "") in _BOLD


def marks_of(element: HtmlElement) -> frozenset[str]:
    """The words of an element's classes and other names."""
    get = element.get
    test_name = get("data-testid") or get("data-test") or get("data-automation-id") or ""
    return _words(f"{get('class', '')} {get('id', '')} {get('itemprop', '')} {test_name}"[:300])


def is_marked(element: HtmlElement, kind: str) -> bool:
    return not entry_set("record_pages", "markup", kind).isdisjoint(marks_of(element))


@lru_cache(maxsize=8192)
def _words(names: str) -> frozenset[str]:
    return frozenset(name_words(names))


@lru_cache(maxsize=8192)
def _zone_named(marks: frozenset[str]) -> Zone | None:
    zones: tuple[Zone, ...] = ("others", "furniture", "side")
    return next((z for z in zones if marks & entry_set("record_pages", "markup", z)), None)


class Lines:
    """The first `MAX_LINES` lines of a page, without struck-out text."""

    def __init__(self, root: HtmlElement) -> None:
        self.all: list[Line] = []
        self.spans: dict[HtmlElement, range] = {}
        """The lines that each element has a part in."""
        self._pieces: list[Piece] = []
        self._has_text = False
        self._blocks = [root]
        self._links: list[HtmlElement | None] = [None]
        self._hiders: list[HtmlElement] = []
        self._zones: tuple[tuple[Zone, HtmlElement], ...] = ()
        self._marked: dict[HtmlElement, Zone] = {}
        self._walk(root)

    def of(self, element: HtmlElement) -> list[Line]:
        span = self.spans.get(element, range(0))
        return self.all[span.start : span.stop]

    def holder(self, line: Line) -> HtmlElement | None:
        """The outermost element with only this line in it. None if it shares its block."""
        found = None
        for element in lineage(line.pieces[0].element):
            if len(self.spans.get(element, ())) != 1 or element.tag in ("tr", "dl", "body"):
                break
            found = element
        return found if len(self.spans.get(line.block, ())) == 1 else None

    def own(self, title: Line | None) -> list[Line]:
        """The lines that are not the site's furniture, other records or what readers say."""
        at = title.at if title else -1
        marked = (
            self.spans[e]
            for e, zone in self._marked.items()
            if zone != "side" and e not in self.wrappers
        )
        dropped: set[int] = set()
        for span in (*self.cards, *self._sections(at), *marked, self._foot(at)):
            dropped.update(() if at in span else span)
        return [line for line in self.all if line.at not in dropped]

    def _foot(self, title_at: int) -> range:
        """The lines of a footer that is not marked as one: it ends the page with a copyright."""
        last = next((line for line in self.all[-3:] if "©" in line.text), None)
        found = range(0)
        for span in (self.spans[each] for each in (lineage(last.block) if last else ())):
            inside = self.all[span.start : span.stop]
            if title_at in span or sum(len(e.text) for e in inside if not e.is_link) > _FOOT:
                break
            if any(piece.link is not None for line in inside for piece in line.pieces):
                found = span
        return found

    @cached_property
    def wrappers(self) -> set[HtmlElement]:
        """The elements that are named as no part of a record, but whose headings say otherwise."""
        return {
            element
            for element, span in ((each, self.spans[each]) for each in self._marked)
            if (len(span) > 0.6 * len(self.all) and element.xpath("boolean(.//h1|.//h2)"))
            or any(_heads_description(self.all[at]) for at in span[:2])
        }

    @cached_property
    def cards(self) -> list[range]:
        """The lines of each of several like elements that start with a link, as records do."""
        found: dict[tuple[object, ...], list[range]] = {}
        for element, span in self.spans.items():
            if 1 < len(span) <= 20 and element.tag in BLOCKS:
                link = self.all[span.start].pieces[0].link
                is_linked = link is not None and not link.get("href", "").startswith("#")
                if is_linked or self._has_linked_picture(element):
                    kind = element.get("class", "").strip()
                    kind = re.sub(r"\d", "", kind.partition(" ")[0])
                    found.setdefault((element.getparent(), element.tag, kind), []).append(span)
        return [span for spans in found.values() if len(spans) > 2 for span in spans]

    def _has_linked_picture(self, element: HtmlElement) -> bool:
        """Whether a picture in an element leads where some of its text does."""
        pictures = {link.get("href") for link in element.iterfind(".//a[img]")}
        links = (p.link for line in self.of(element) for p in line.pieces if p.link is not None)
        return bool(pictures) and any(link.get("href") in pictures for link in links)

    def is_in_list(self, line: Line) -> bool:
        """Whether a line starts one of several like elements, which start as it does."""
        for element in lineage(line.block):
            span, parent = self.spans[element], element.getparent()
            if span.start == line.at and len(span) > 2 and parent is not None:
                spans = (self.spans.get(e, range(0)) for e in parent if e.tag == element.tag)
                alike = (self.all[s.start] for s in spans if abs(len(s) - len(span)) < 2)
                return sum(_path(e.block) == _path(line.block) for e in alike) > 2
        return False

    def section(self, heading: Line, title_at: int = -1) -> range:
        """The lines after a heading, as far as the element goes that holds it and some of them."""
        for element in lineage(heading.block):
            span = self.spans.get(element, range(0))
            if span.stop > heading.at + 1:
                stop = title_at if heading.at < title_at < span.stop else span.stop
                return range(heading.at + 1, min(stop, len(self.all)))
        return range(0)

    def _sections(self, title_at: int) -> Iterator[range]:
        others = phrases("record_pages", "sections", "others")
        said = [0, *accumulate(0 if e.is_link or e.zones else len(e.text) for e in self.all)]
        end = 0
        for line in self.all:
            if line.at < end or line.at == title_at or len(line.text) > _SHORT or line.is_link:
                continue
            rank = line.rank or (7 if line.text.isupper() or is_marked(line.block, "title") else 0)
            is_tab = line.block.tag in ("li", "th") or re.search(r"[:：] ?\S", line.text)
            if rank and not is_tab and others.find(line.text):
                is_part = phrases("record_pages", "sections", "parts").find(line.text)
                if is_part or (rank == 7 and line.block.tag == "p" and line.text.count(" ") > 2):
                    continue
                span = self.section(line, title_at)
                headings = (e for e in map(self.all.__getitem__, span) if e.rank and not e.is_link)
                ends = (e.at for e in headings if e.rank <= rank or _heads_description(e))
                end = next(ends, span.stop)
                # Reviews follow a record, so "Review vacancy" with nothing before it is none.
                is_most = end - line.at > 5 and 2 * (said[end] - said[line.at]) > said[-1]
                if not ((is_most or end == title_at) and said[line.at] < _SHORT / 2):
                    yield range(line.at, end)

    def _walk(self, root: HtmlElement) -> None:
        walker = etree.iterwalk(root, events=("start", "end"))
        starts: list[int | None] = []
        for event, element in walker:
            if event == "end":
                if (start := starts.pop()) is not None:
                    self._leave(element, start)
                if element.tail and (parent := element.getparent()) is not None:
                    self._add(element.tail, parent)
            elif len(self.all) >= MAX_LINES or _is_unread(element):
                walker.skip_subtree()
                self._drop_label(element)
                starts.append(None)
            else:
                self._enter(element)
                starts.append(len(self.all))
                if element.text:
                    self._add(element.text, element)
        self._end_line()

    def _drop_label(self, unread: HtmlElement) -> None:
        """Leave out the label of a struck-out price, which would else be that of the next line."""
        is_sum = self._has_text and re.search(r"\d[.,]\d\d", unread.text or "")
        if is_sum and not (unread.tail or "").strip() and len(self._pieces) < 4:
            text = "".join(piece.text for piece in self._pieces).strip()
            after = unread.getnext()
            if re.fullmatch(r"\D{2,30}[:：]", text) and (after is None or after.tag in BLOCKS):
                self._pieces, self._has_text = [], False

    def _enter(self, element: HtmlElement) -> None:
        tag = element.tag
        if tag in BLOCKS:
            self._end_line()
            self._blocks.append(element)
            zone = _ZONE_TAGS.get(str(tag))
            if element.attrib:
                is_furniture = element.get("role") in _ZONE_ROLES
                zone = "furniture" if is_furniture else _zone_named(marks_of(element)) or zone
                if is_hidden(element):
                    self._hiders.append(element)
            if zone and len(self._zones) < _MOST_LEVELS:
                self._zones += ((zone, element),)
                self._marked[element] = zone
        elif tag == "a":
            self._links.append(element if element.get("href") else None)
        elif self._has_text:
            self._enter_inline(element)

    def _enter_inline(self, element: HtmlElement) -> None:
        is_label = _starts_pair(element) and self._blocks[-1].tag not in HEADINGS
        if not (is_label or is_cents(element)):
            return
        last = "".join(piece.text for piece in self._pieces[-3:]).rstrip()[-1:]
        # In "Published: London : Faber", the place is no label.
        if is_label and last not in (":", "："):
            self._end_line()
        elif last.isdigit():
            while not self._pieces[-1].text.strip():
                self._pieces.pop()
            piece = self._pieces.pop()
            self._pieces.append(piece._replace(text=f"{piece.text.rstrip()}."))

    def _leave(self, element: HtmlElement, start: int) -> None:
        if element.tag in BLOCKS:
            self._end_line()
            self._blocks.pop()
            if self._zones and self._zones[-1][1] is element:
                self._zones = self._zones[:-1]
            if self._hiders and self._hiders[-1] is element:
                self._hiders.pop()
        elif element.tag == "a":
            self._links.pop()
        self.spans[element] = range(start, len(self.all) + self._has_text)

    def _add(self, text: str, element: HtmlElement) -> None:
        if not text.isspace():
            self._has_text = True
        if self._has_text:
            self._pieces.append(Piece(text, element, self._links[-1]))

    def _end_line(self) -> None:
        if not self._has_text:
            return
        text = legible("".join(piece.text for piece in self._pieces))
        pieces, block = tuple(self._pieces), self._blocks[-1]
        self.all.append(Line(len(self.all), text, pieces, block, bool(self._hiders), self._zones))
        self._pieces, self._has_text = [], False


def lineage(element: HtmlElement) -> Iterator[HtmlElement]:
    """The element and its nearest ancestors."""
    outer: HtmlElement | None = element
    for _ in range(_MOST_LEVELS):
        if outer is None:
            return
        yield outer
        outer = outer.getparent()


def parts_of(line: Line) -> list[Piece]:
    """The line's pieces that have words, each squashed and without separators at its ends."""
    found = (p._replace(text=legible(p.text).strip(" ,;|·•/–—-")) for p in line.pieces)
    return [piece for piece in found if any(map(str.isalnum, piece.text))]


def place_keys(lines: list[Line]) -> Iterator[tuple[str, Line, str]]:
    """Each line and each part of one, under a key for where it stands.

    A key counts the like places, so a page with one more or fewer of them has none of those keys.
    """
    found = []
    for line in lines:
        found.append((_path(line.block), line, line.text))
        if len(parts := parts_of(line)) > 1:
            found += ((f"{_path(p.element)} part", line, p.text) for p in parts)
        if len(texts := re.split(" [|·•/–—-] ", line.text)) > 1:
            found += ((f"{_path(line.block)} text", line, squash(text)) for text in texts)
    totals = Counter(path for path, _, _ in found)
    seen: Counter[str] = Counter()
    for path, line, text in found:
        seen[path] += 1
        if totals[path] <= 5:
            yield digest(f"{path} {seen[path]}/{totals[path]}"), line, text


def _heads_description(line: Line) -> bool:
    headings = entry_set("record_pages", "description", "headings")
    return 0 < line.rank < 7 and text_key(line.text) in headings


def _starts_pair(element: HtmlElement) -> bool:
    """Whether an inline element is a label. Style sheets often give each its own line."""
    text = (element.text or "").strip()
    return 1 < len(text) < _SHORT / 2 and text.endswith((":", "：")) and len(element) == 0


def _path(element: HtmlElement) -> str:
    steps = (f"{e.tag!s}.{e.get('class', '').strip().partition(' ')[0]}" for e in lineage(element))
    return re.sub(r"\d", "", " ".join(list(steps)[:4]))


def _is_unread(element: HtmlElement) -> bool:
    tag = element.tag
    if tag in _UNREAD or tag in _STRUCK:
        # The heading of a panel that unfolds is often a button.
        return tag != "button" or getattr(element.getparent(), "tag", "") not in HEADINGS
    if not element.attrib:
        return is_hidden(element)
    if is_hidden(element):
        # A long hidden text is the rest of one that is cut short, or a closed tab.
        is_folded = has_hiding_attribute(element.items()) and tag not in ("textarea", "iframe")
        return not is_folded or (tag not in BLOCKS and len(element) == 0 and _is_short(element))
    is_former = not entry_set("attributes", "markup", "former").isdisjoint(marks_of(element))
    is_struck = is_former or "line-through" in element.get("style", "")
    is_icon = _LIGATURE.search(element.get("class", ""))
    return bool(is_struck or is_icon) and len(element) < 4 and _is_short(element)


def _is_short(element: HtmlElement) -> bool:
    return sum(len(str(text).strip()) for text in islice(element.itertext(), _SHORT)) < _SHORT
