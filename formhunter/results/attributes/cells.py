"""Every place in a record where a value may stand, each under a key that other records share."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple
from urllib.parse import parse_qsl
from weakref import WeakKeyDictionary

from lxml.html import HtmlElement

from formhunter.common.json_values import Members, members_of, walk_json
from formhunter.common.text import fold, name_words, squash
from formhunter.common.urls import resolve
from formhunter.common.word_lists import entry_set
from formhunter.page import Page
from formhunter.page.visible import BLOCKS, SPOKEN_ONLY, is_hidden, walk_visible
from formhunter.results.attributes.columns import Column, Source
from formhunter.results.model import Record, Row
from formhunter.results.records.json_fields import json_fields

Place = tuple[Source, str]
Cells = dict[Place, list[str]]

LINKS: Place = ("mark", "link=")
"""The texts of a record's links."""
PICTURES: Place = ("mark", "picture=")
"""The descriptions of a record's pictures, such as "Acme logo"."""

_LEAD = "before title"
"""The key of what stands before the title on its line, as a citation's authors do."""
_MAX_ELEMENTS = 400
_MAX_VALUE = 400
_SHORT = 60
_MOST_PANELS = 6
_CENTS = re.compile("cents|fraction|decimal")
_MAX_MARKED_PARTS = 120
_GAP = "\x1f"  # between adjacent inline elements; white space to `squash`
_BREAK = "\x1e"  # between lines; the same
_RATING = re.compile(r"\brating")
_HOLDERS = ("@graph", "itemListElement", "item", "mainEntity")
_SEPARATORS = (
    re.compile(rf"[|｜·•{_GAP}]|\s(?:~|--)\s"),
    re.compile(r"(?<![\dkK€])\s[/–—-]\s|\s[/–—-]\s(?![\d$£€])|;\s|\s(?=\(\d{4}\))"),
)
_MAY_PART = re.compile(f"[|｜·•{_GAP}~/–—;(-]|^at ")
_ENDS_WORD = re.compile(r"[a-zà-ÿ]{4}")
_PACKED = re.compile(" [/|·•] ")
LABELLED = re.compile(r"([^\W\d][^:：,;]{1,28}?) ?(?:: |：) ?(\S.*)")
_LIGATURE = re.compile(r"material-(?:icons|symbols)")
_COINS = {"au": "author", "creator": "author", "date": "published", "pub": "publisher"}
_COINS |= {"publisher": "publisher", "isbn": "isbn"}
_NAMING = {
    *("itemprop", "property", "rel", "data-testid", "data-test", "data-test-id", "data-qa"),
    *("data-automation", "data-cy", "data-at", "data-label", "data-field", "aria-label"),
    *("data-automation-id", "data-ph-at-id", "data-ui", "data-th", "data-title", "data-e2e"),
}
_UNNAMED_KINDS = "icon", "link", "picture", "attribute"
"""The marks that any element may give, whatever its names."""
_ATTRIBUTE_KINDS = frozenset({*_NAMING, "title", "id", "href", "time"})
_LINK_WORD = re.compile(
    r"/([a-zA-Z]{3,12})(?=/[^/])|[?&]([a-zA-Z_.-]{2,20})=|=([a-zA-Z]{2,12})(?=:|%3A|&)"
)
_Index = dict[str, dict[str, Any] | None]
_INDEXES: WeakKeyDictionary[Page, _Index] = WeakKeyDictionary()


def marks_for(columns: Iterable[Column]) -> frozenset[str]:
    """The keys of the marks that these columns read, and the kinds of those, such as "label"."""
    keys = [column.key for column in columns if column.source == "mark"]
    kinds = (key.partition("=")[0] for key in keys)
    return frozenset([*keys, *(f"{key}Currency" for key in keys), *kinds])


def cells_of(page: Page, record: Record, row: Row, marks: Collection[str] | None = None) -> Cells:
    """The texts of a record, by their places.

    The texts under the names in the markup take much of the time. With `marks`, others than those
    may be left out.
    """
    walk = _Walk(row, marks)
    has_labels = marks is None or "label" in marks
    cells: Cells = {("heading", k): [walk.unstruck(str(v))] for k, v in record.fields.items()}
    if row:
        cells |= {("linked_data", k): [v] for k, v in _linked_fields(page, record).items()}
    cells |= {("mark", key): texts for key, texts in walk.marks.items()}
    lines: list[str] = []
    all_pieces: list[str] = []
    for key, line, text in _around_title(walk.lines, record.title):
        if key == _LEAD:
            cells["line", key] = [text[:_MAX_VALUE]]
        elif len(text) <= _MAX_VALUE:
            lines.append(text)
            cells["line", key] = [text]
            pieces = _pieces(line) if _MAY_PART.search(line) else [text]
            for n, piece in enumerate(pieces):
                cells["piece", f"{key}/{n}"] = [piece]
            all_pieces += pieces
            for name, value in _self_named(pieces) if has_labels or walk.notes_icons else ():
                cells.setdefault(("mark", name), [value])
    packed = {} if row else _packed_pieces(record)
    cells |= {("piece", key): [piece] for key, piece in packed.items()}
    for label, text in _folded_pairs(walk.hidden) if has_labels else ():
        cells.setdefault(("mark", f"label={label}"), [text[:_MAX_VALUE]])
    for name, texts in _coins(row).items() if marks is None or "coins" in marks else ():
        cells["mark", f"coins={name}"] = texts
    cells["any_piece", ""] = [
        each for each in (*all_pieces, *packed.values()) if len(each) <= _SHORT
    ]
    cells["title", ""] = [record.title[:_MAX_VALUE]]
    cells["text", ""] = ["\n".join(lines)]
    return cells


def packed_values(text: str) -> list[str]:
    """The values of a line that data holds ready for showing: "Ann Lee / Faber / 1998"."""
    parts = _PACKED.split(text) if len(text) < _MAX_VALUE / 2 else []
    return parts if 1 < len(parts) <= 8 and all(0 < len(p) <= _SHORT for p in parts) else []


def _packed_pieces(record: Record) -> dict[str, str]:
    return {
        f"after {key} 1/{n}": piece
        for key, value in record.fields.items()
        if isinstance(value, str) and value != record.title
        for n, piece in enumerate(packed_values(value))
    }


def _linked_fields(page: Page, record: Record) -> dict[str, str]:
    """The fields of the JSON-LD object that has the record's address or title."""
    if (index := _INDEXES.get(page)) is None:
        index = _INDEXES[page] = _index(page)
    if not index or not (thing := index.get(record.url or "") or index.get(fold(record.title))):
        return {}
    firsts = {k: v[0] for k, v in thing.items() if isinstance(v, list) and v and _is_nameless(v[0])}
    return {key: str(value) for key, value in json_fields(thing | firsts).items()}


def _self_named(pieces: list[str]) -> Iterator[tuple[str, str]]:
    """The marks and values of the pieces that start with a label, or an emoji as their icon."""
    for piece in pieces:
        if labelled := LABELLED.fullmatch(piece):
            yield f"label={labelled[1]}", labelled[2]
        elif piece[0] > "\U0001f000":
            yield f"icon={unicodedata.name(piece[0], '').lower()}", piece[1:].lstrip("\ufe0f ")


def _folded_pairs(panels: list[HtmlElement]) -> Iterator[tuple[str, str]]:
    """The labels and values in the parts of a record that a click unfolds."""
    for panel in panels[:_MOST_PANELS]:
        walk = _Walk(tuple(panel.iterchildren("*")), marks=())
        lines = [(block, squash(line)) for block, line in walk.lines]
        for (block, line), (_, following) in pairwise([*lines, ("", "")]):
            is_label = line.endswith((":", "：")) or block.startswith(("dt", "th"))
            if labelled := LABELLED.fullmatch(line):
                yield labelled[1], labelled[2]
            elif is_label and following and not following.endswith((":", "：")):
                yield line.rstrip(":： "), following


def _coins(row: Row) -> dict[str, list[str]]:
    """What a record's COinS span says: an OpenURL query that is meant for citation managers."""
    spans = (e for root in row for e in root.iter("span") if "Z3988" in e.get("class", ""))
    found: dict[str, list[str]] = {}
    if (span := next(spans, None)) is not None:
        for key, value in parse_qsl(span.get("title", "")):
            if name := _COINS.get(key.removeprefix("rft.")):
                found.setdefault(name, []).append(squash(value)[:_MAX_VALUE])
    return found


def _icon_names(icon: HtmlElement) -> list[str]:
    """The names that an SVG icon has, or that the symbol has which it uses."""
    names = [icon.get(name, "") for name in ("class", "aria-label", "data-icon", "data-testid")]
    names += (e.text or "" for e in icon.iter("title"))
    names += (v.rpartition("#")[2] for e in icon.iter("use") for v in e.values() if "#" in v)
    return " ".join(names).split()


def _around_title(lines: list[tuple[str, str]], title: str) -> Iterator[tuple[str, str, str]]:
    """The lines less the title, raw and squashed, each keyed by its side, block and rank."""
    seen: dict[str, int] = {}
    side = "before"
    for block, line in lines:
        text = squash(line)
        start = text.find(title) if title else -1
        if len(text) > 8 and title.startswith(text.rstrip(".… ")):
            side = "after"
            continue
        if start == 0 or (start > 0 and side == "before"):
            if start > 0:
                yield _LEAD, text[:start], text[:start].strip()
            rest = line.partition(title)[2] or text[start + len(title) :]
            side, block, line = "after", "title", rest.lstrip().lstrip(" ,.:;-–—")
            text = squash(line)
        if any(map(str.isalnum, line)):
            key = f"{side} {block}"
            seen[key] = seen.get(key, 0) + 1
            yield f"{key} {seen[key]}", line, text


def _pieces(line: str) -> list[str]:
    strong, weak = _SEPARATORS
    parts = [part for part in strong.split(line) if any(map(str.isalnum, part))]
    if len(parts) == 1:
        halves = parts[0].split(" in ") if parts[0].startswith("at ") else weak.split(parts[0])
        parts = [part for part in halves if any(map(str.isalnum, part))]
    return [squash(part) for part in parts[:8]]


def is_cents(element: HtmlElement) -> bool:
    """The raised 99 of $14.99, written with no point."""
    text = element.text or ""
    is_pair = len(text) == 2 and text.isdigit()
    return is_pair and (element.tag == "sup" or bool(_CENTS.search(element.get("class", ""))))


class _Look(NamedTuple):
    """What an element's tag and classes say of it. The rows of a list repeat a few."""

    tag: str
    classes: str
    keys: tuple[str, ...]
    is_block: bool
    is_former: bool
    is_aside: bool
    """It is for screen readers, or a rating."""


@lru_cache(maxsize=4096)
def _look(tag: str, classes: str) -> _Look:
    is_former = not entry_set("attributes", "markup", "former").isdisjoint(name_words(classes))
    return _Look(
        tag,
        classes,
        keys=tuple(f"class={name}" for name in classes.split()),
        is_block=tag in BLOCKS,
        is_former=is_former or tag in ("del", "s", "strike"),
        is_aside=bool(SPOKEN_ONLY.search(classes) or _RATING.search(classes)),
    )


@lru_cache(maxsize=4096)
def _block_key(tag: str, depth: int, classes: str) -> str:
    # The classes of rows and cells often alternate.
    name = "" if tag in ("tr", "td") or depth == 1 else classes.strip().partition(" ")[0]
    return f"{tag}{depth}.{re.sub('[0-9]', '', name)}"


class _Walk:
    """One pass over a row, for its lines and for the text under each name in its markup."""

    def __init__(self, row: Row, marks: Collection[str] | None) -> None:
        self._wanted = frozenset(marks or ())
        self.notes_icons = marks is None or "icon" in marks
        self._notes_all = marks is None or not self._wanted.isdisjoint(_UNNAMED_KINDS)
        self._notes_attributes = self._notes_all or not self._wanted.isdisjoint(_ATTRIBUTE_KINDS)
        self.marks: dict[str, list[str]] = {}
        self.lines: list[tuple[str, str]] = []
        self._struck: list[str] = []
        self.hidden: list[HtmlElement] = []
        self._parts: list[str] = []
        self._line_start = 0
        self._blocks = [""]
        self._icon: list[str] = []
        self._icon_start = 0
        self._open: list[tuple[_Look, int]] = []
        """The open elements, each with the place of its first part."""
        room = _MAX_ELEMENTS
        for step, element, text in walk_visible(row, self._skip_or_enter, tails=True):
            if step == "open":
                room -= 1
            elif step == "close":
                self._leave(element)
            self._parts.append(text)
            if not room:
                break
        self._end_line()

    def unstruck(self, text: str) -> str:
        """A text of the row, less what the row strikes out."""
        for struck in self._struck:
            text = text.replace(struck, "", 1).strip()
        return text

    def _skip_or_enter(self, element: HtmlElement) -> bool:
        """Whether the element is left out. If not, it is entered."""
        attributes = dict(element.items())
        look = _look(str(element.tag), attributes.get("class", ""))
        if not self._is_shown(element, look, attributes):
            return True
        if look.is_block:
            self._end_line()
            key = _block_key(look.tag, len(self._blocks), look.classes)
            self._blocks.append(self._blocks[-1] if look.tag == "br" else key)
        else:
            self._set_off(element, look)
        self._open.append((look, len(self._parts)))
        return False

    def _is_shown(self, element: HtmlElement, look: _Look, attributes: dict[str, str]) -> bool:
        if self.notes_icons and look.tag == "svg":
            self._start_icon(_icon_names(element))
        if look.tag == "button" or is_hidden(element):
            if look.is_block and len(element):
                self.hidden.append(element)
            return False
        if (
            look.is_former
            or "line-through" in attributes.get("style", "")
            or attributes.get("data-a-strike")
        ) and len(text := squash(element.text_content())) < 50:
            self._struck.append(text)
            return False
        if look.is_aside and len(element) == 0:
            text = squash(element.text or "")
            if not any(map(str.isdigit, text)):
                self._struck += [text] if " " in text else []
                # A label for screen readers names what follows it, as an icon does.
                if text and text.count(" ") < 2 and SPOKEN_ONLY.search(look.classes):
                    self._start_icon([*self._icon, text] if self._is_icon_bare() else [text])
                return False
            return len(text) > len("4.5")
        return True

    def _set_off(self, element: HtmlElement, look: _Look) -> None:
        """Put a decimal point or a gap before an inline element, if it needs one."""
        if is_cents(element) and self._parts and "".join(self._parts[-3:])[-1:].isdigit():
            self._parts.append(".")
        elif look.tag in ("span", "a", "time", "small"):
            before = element.getprevious()
            if (element.text or "")[:1].isupper() and _ENDS_WORD.search(
                "".join(self._parts[-3:])[-4:]
            ):
                self._parts.append(_GAP)  # highlighting parts a word, but not before a capital
            elif before is not None and not (before.tail or "").strip():
                self._parts.append(_GAP if look.classes or before.tail else "")

    def _leave(self, element: HtmlElement) -> None:
        look, start = self._open.pop()
        may_give_mark = not self._wanted.isdisjoint(look.keys) or (
            self._notes_attributes and self._has_other_marks(element, look)
        )
        if may_give_mark and len(self._parts) - start < _MAX_MARKED_PARTS:
            lines = map(squash, "".join(self._parts[start:]).split(_BREAK))
            self._note(element, " | ".join(filter(None, lines)), look)
        if look.is_block:
            self._end_line()
            self._blocks.pop()
        elif self.notes_icons and look.tag in ("b", "strong", "label") and not self._icon:
            # Bold words that start a line name what follows them, even with no colon.
            text = squash(element.text or "")
            if text.count(" ") < 2 and text == squash("".join(self._parts[self._line_start :])):
                self._start_icon([text] if text.replace(" ", "").isalpha() else [])

    def _note_icon_or_link(self, element: HtmlElement, text: str, classes: list[str]) -> None:
        if not text and element.tag in ("i", "span", "img"):
            folder, _, file = element.get("src", "")[-60:].rpartition("/")
            is_icon = file.endswith(".svg") or "icon" in folder + file
            self._start_icon([*classes, file.partition(".")[0]] if is_icon else classes)
            self._mark(PICTURES[1], element.get("alt", ""))
        elif _LIGATURE.search(element.get("class", "")):
            self._start_icon([text])
        elif element.tag == "a":
            self._mark(LINKS[1], text)

    def _has_other_marks(self, element: HtmlElement, look: _Look) -> bool:
        return len(element.attrib) > (0 if self._notes_all else bool(look.classes))

    def _note(self, element: HtmlElement, text: str, look: _Look) -> None:
        stated = element.get("content") or element.get("datetime")
        if self._notes_all and not stated:
            self._note_icon_or_link(element, text, look.classes.split())
        keys = list(look.keys)
        for name, value in element.items() if self._notes_attributes else ():
            if name in _NAMING or (name == "title" and len(value) < 20):
                keys += [f"{name}={value}"] if squash(value) != text else []
            elif name == "id":
                keys.append(f"id={re.sub('[0-9]', '', value)}")
            elif name == "href":
                keys += (f"href={''.join(word)}" for word in _LINK_WORD.findall(value))
            elif name == "datetime":
                keys.append("time=datetime")
            elif name.startswith("data-"):
                self._mark(f"attribute={name[5:]}", squash(value))
        for key in keys:
            self._mark(key, squash(stated) if stated else text)

    def _mark(self, key: str, text: str) -> None:
        if 0 < len(text) <= _MAX_VALUE:
            texts = self.marks.setdefault(key, [])
            if not texts or texts[-1] not in text:  # else it wraps what is marked already
                texts.append(text)

    def _start_icon(self, names: list[str]) -> None:
        self._end_icon()
        self._icon, self._icon_start = names, len(self._parts)

    def _is_icon_bare(self) -> bool:
        return not "".join(self._parts[self._icon_start :]).strip()

    def _end_icon(self) -> None:
        """An icon names the text between it and the next icon, separator or line."""
        if self._icon and (pieces := _pieces("".join(self._parts[self._icon_start :]))):
            for name in self._icon:
                self._mark(f"icon={name}", pieces[0])
            self._icon = []

    def _end_line(self) -> None:
        line = "".join(self._parts[self._line_start :])
        if line and not line.isspace():
            self._end_icon()
            self._icon = []
            self.lines.append((self._blocks[-1], line))
        self._parts.append(_BREAK)
        self._line_start = len(self._parts)


def _is_nameless(value: object) -> bool:
    return isinstance(value, dict) and "name" not in value


def _index(page: Page) -> _Index:
    """The page's JSON-LD objects by address and by title; None where two objects share one."""
    index: _Index = {}
    for _, thing in walk_json(page.structured_data, _held_things):
        if isinstance(thing, dict) and thing.keys().isdisjoint(_HOLDERS):
            for key in _keys(thing, page):
                index[key] = thing if index.get(key, thing) == thing else None
    return index


def _held_things(value: Any) -> Members:
    if isinstance(value, dict):
        return [(key, value[key]) for key in _HOLDERS if key in value]
    return members_of(value)


def _keys(thing: dict[str, Any], page: Page) -> set[str]:
    url, title = thing.get("url") or thing.get("@id"), thing.get("title") or thing.get("name")
    keys = (
        isinstance(url, str) and resolve(page.base_url, url, page.encoding),
        isinstance(title, str) and fold(squash(title)),
    )
    return {key for key in keys if key}
