"""A page as a depth-first list of its visible elements, with what their names hint at."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache

from lxml.html import HtmlElement

from formhunter.common.errors import LimitError
from formhunter.common.text import Phrases, name_words, names
from formhunter.common.word_lists import word_lists
from formhunter.page.visible import BLOCKS, is_hidden, walk_visible

MAX_DEPTH = 256
MAX_NODES = 60_000
_MAX_NAME = 200
_MAX_LABEL = 14
_NO_HINTS: frozenset[str] = frozenset()
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")
_FURNITURE_TAGS = frozenset({"nav", "footer", "aside", "dialog"})
_FURNITURE_ROLES = names("navigation contentinfo complementary menu banner dialog tablist")
NAMING_ATTRIBUTES = names(
    "id itemprop data-testid data-test-id data-test data-cy data-qa data-automation "
    "data-automation-id data-at data-hook data-ui aria-roledescription"
)
# Utility classes say how an element looks, and nothing of what it is.
# Nor do those that name what it has ("has-sidebar"), or what it is filed under ("tag-popular").
_UTILITY = re.compile(
    r"(?<!\S)(?:\S*[:\[]|backdrop-filter|(?:has|with|without|product_cat|product_tag)-)\S*"
    r"|(?<=\s)(?:tag|category)-\S*"
)
_EMPTY = re.compile(
    r"(?<![a-z])(?:no|zero|empty)[-_]?(?:search[-_]?)?(?:results?|hits)(?![a-z])"
    r"|(?:search|results?)[-_]{0,2}(?:empty|none)",
    re.IGNORECASE,
)
_PROMINENT = re.compile(
    r"(?:^|[\s:])(?:(?:font|fw|font-weight)-(?:medium|semibold|bold|extrabold)|text-(?:lg|\d?xl)"
    r"|(?:\w+-)?h[1-6])(?!\S)"
)


@dataclass(slots=True, eq=False, repr=False)
class VisibleNode:
    """A visible element, with its place in the tree and in the tree's text."""

    element: HtmlElement
    tag: str
    parent: "VisibleNode | None" = None
    index: int = 0
    """Its place in the tree, where its descendants follow it up to `stop`."""
    stop: int = 0
    position: int = 0
    """Among its siblings."""
    depth: int = 0
    path: int = 0
    """Equal for nodes with the same tags from the root down."""
    start: int = 0
    end: int = 0
    style: str = ""
    """Its first class name, without digits."""
    hints: frozenset[str] = _NO_HINTS
    link: "VisibleNode | None" = None
    """The link that it is, or is in."""
    cell: "VisibleNode | None" = None
    """The table cell that it is, or is in."""
    children: list["VisibleNode"] = field(default_factory=list)

    def lineage(self) -> Iterator["VisibleNode"]:
        """The node and its ancestors, the nearest first."""
        node: VisibleNode | None = self
        while node:
            yield node
            node = node.parent

    @property
    def size(self) -> int:
        """The length of its text."""
        return self.end - self.start


class VisibleTree:
    """A page's visible elements and text. Each node knows the span of the text that it shows.

    Whoever uses its nodes must keep the tree too.
    """

    def __init__(self, root: HtmlElement) -> None:
        self.nodes = [VisibleNode(root, "html")]
        self._paths: dict[tuple[int, str], int] = {}
        self._pieces: list[str] = []
        self._length = 0
        self._last = "\n"
        self._walk()
        self.text = "".join(self._pieces)

    def __del__(self) -> None:
        # Left in their cycles, the nodes would be most of the garbage collector's work.
        for node in self.nodes:
            node.parent = node.link = node.cell = None

    def text_of(self, node: VisibleNode, limit: int = 400) -> str:
        return self.text[node.start : min(node.end, node.start + limit)].strip()

    def node_at(self, offset: int) -> VisibleNode:
        """The innermost node that shows the text at `offset`."""
        last = self.nodes[bisect_right(self.nodes, offset, key=lambda node: node.start) - 1]
        return next((node for node in last.lineage() if node.end > offset), self.nodes[0])

    def line_at(self, offset: int) -> str:
        return self.text[offset : offset + 200].partition("\n")[0]

    def is_labelled_title(self, node: VisibleNode) -> bool:
        """Whether the node, or its cell, follows a label such as "Title:"."""
        value = node.parent if node.parent and not node.position else node
        if not value.position or value.parent is None:
            return False
        label = value.parent.children[value.position - 1]
        if not 1 < label.size < _MAX_LABEL:
            return False
        text = self.text_of(label)
        is_label = text.endswith((":", "：")) or (label.tag in ("dt", "th") and value.tag != "th")
        return is_label and is_title_label(text)

    def nodes_of(self, row: list[VisibleNode], limit: int = 120) -> list[VisibleNode]:
        return self.nodes[row[0].index : min(row[-1].stop, row[0].index + limit)]

    def _walk(self) -> None:
        node = root = self.nodes[0]

        def is_skipped(element: HtmlElement) -> bool:
            return node.depth == MAX_DEPTH or is_hidden(element)

        for step, element, text in walk_visible(root.element, is_skipped, tails=True):
            if step == "open":
                node = self._open(element, node)
            elif step == "close":
                self._close(node)
                node = node.parent or root
            if text and not (self._last in " \n" and text.isspace()):
                self._write(text)
        self._close(root)

    def _close(self, node: VisibleNode) -> None:
        node.end, node.stop = self._length, len(self.nodes)
        if node.tag in BLOCKS:
            self._break_line()

    def _open(self, element: HtmlElement, parent: VisibleNode) -> VisibleNode:
        if len(self.nodes) == MAX_NODES:
            raise LimitError(f"the answer is past the limit of {MAX_NODES:,} shown elements")
        tag, named = str(element.tag), dict(element.items())
        if tag in BLOCKS:
            self._break_line()
        path = self._paths.setdefault((parent.path, tag), len(self._paths) + 1)
        node = VisibleNode(element, tag, parent, len(self.nodes), 0, len(parent.children))
        node.depth, node.path, node.start = parent.depth + 1, path, self._length
        node.link = node if tag == "a" and "href" in named else parent.link
        node.cell = node if tag in ("td", "th") else parent.cell
        if classes := named.get("class", "").strip():
            node.style = classes.split(None, 1)[0].translate(_WITHOUT_DIGITS)
        node.hints = element_hints(tag, named)
        parent.children.append(node)
        self.nodes.append(node)
        return node

    def _write(self, raw: str) -> None:
        text = " ".join(raw.split())
        if text and raw[-1].isspace():
            text += " "
        if raw[0].isspace() and self._last not in " \n":
            text = " " + text
        if text:
            self._pieces.append(text)
            self._length += len(text)
            self._last = text[-1]

    def _break_line(self) -> None:
        if self._last != "\n":
            self._pieces.append("\n")
            self._length += 1
            self._last = "\n"


@lru_cache(maxsize=6)
def tree_of(root: HtmlElement) -> VisibleTree:
    """The tree of a page, which callers share and must not change.

    A form's few responses are read many times in a row.
    """
    return VisibleTree(root)


def element_hints(tag: str, named: dict[str, str]) -> frozenset[str]:
    """What an element's tag and attributes hint at."""
    hints = markup_hints(classes) if (classes := named.get("class", "").strip()) else _NO_HINTS
    for key in NAMING_ATTRIBUTES.intersection(named):
        hints |= markup_hints(named[key].translate(_WITHOUT_DIGITS))
    if "-" in tag:  # a web component
        hints |= markup_hints(tag)
    if (role := named.get("role")) == "heading" or tag == "summary":
        hints |= {"title"}
    if tag in _FURNITURE_TAGS or role in _FURNITURE_ROLES:
        hints |= {"furniture", "landmark"}
    return hints


def markup_hints(names: str) -> frozenset[str]:
    """The lists of `records.toml`'s `markup` that these class names or ids are on.

    Utility classes for large or bold text give the hint "prominent". "no-results" gives "empty".
    """
    return _hints("markup", names[:_MAX_NAME])


def wording_hints(text: str) -> frozenset[str]:
    """The lists of `records.toml`'s `wording` that have an entry in this text."""
    return _hints("wording", text[:_MAX_NAME])


def is_title_label(label: str) -> bool:
    """Whether a value with this label is the title: "Job title" is, "Series title" is not."""
    is_plain = heading_rank(label) > 2 and all(map(heading_rank, name_words(label)))
    return is_plain and "subject" not in label.lower()  # in a record, that is another thing


def heading_rank(heading: str) -> int:
    """How surely a column or key of this name holds titles: 0 for not at all, up to 4."""
    hints = _hints("headings", heading[:_MAX_NAME])
    if not hints:
        return 0
    return (3 if "title" in hints else 1) + (len(name_words(heading)) == 1)


@lru_cache(maxsize=8192)
def _hints(table: str, names: str) -> frozenset[str]:
    if table == "markup":  # single words, of which a site has far fewer than it has names
        hints = _NO_HINTS.union(*map(_word_hints, name_words(_UTILITY.sub("", names))))
        if _EMPTY.search(names):
            return frozenset({"empty"})
        return hints | {"prominent"} if _PROMINENT.search(names) else hints
    found = name_words(names)
    return frozenset(hint for hint, phrases in _lists(table) if phrases.find_in_words(found))


@lru_cache(maxsize=8192)
def _word_hints(word: str) -> frozenset[str]:
    return frozenset(hint for hint, phrases in _lists("markup") if phrases.find_in_words([word]))


@cache
def _lists(table: str) -> list[tuple[str, Phrases]]:
    return [(hint, Phrases(entries)) for hint, entries in word_lists("records")[table].items()]
