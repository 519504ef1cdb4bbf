"""The tree that `Parser` builds: its elements, which of them are open, and its flow of text."""

from collections import defaultdict

from propcache import cached_property

from formhunter.common.text import names
from formhunter.forms.model import MAX_ELEMENTS, Option, too_many
from formhunter.forms.tokens import parse_attributes
from formhunter.page.document import MAX_DEPTH
from formhunter.page.visible import HEADINGS

BREAK = "\0"
"""Stands in the flow of text wherever a new line starts."""
GAP = "#gap"
"""The tag of a node that stands for markup that was passed over."""

CELLS = names("td th")
_ROW_GROUPS = names("tbody thead tfoot")
_TABLE_FRAME = _ROW_GROUPS | names("table tr")
TABLE_PARTS = _ROW_GROUPS | CELLS | names("tr caption colgroup col")
VOID = names(
    "area base basefont bgsound br col embed frame hr image img input keygen link meta param "
    "source track wbr"
)
PARAGRAPH_ENDERS = HEADINGS | names(
    "address article aside blockquote center dd details dialog dir div dl dt fieldset figcaption "
    "figure footer form header hgroup hr li listing main menu nav ol p pre search section summary "
    "table ul xmp"
)
IMPLIED_END = names("dd dt li optgroup option p rb rp rt rtc")
INTEGRATION_POINTS = names("foreignobject desc title mi mo mn ms mtext")
_BLOCKS = PARAGRAPH_ENDERS | TABLE_PARTS | {"br", "legend", GAP}
_SCOPES = CELLS | names("applet caption marquee object select table template")
_SPECIAL = PARAGRAPH_ENDERS - {"dialog"} | TABLE_PARTS | _SCOPES | names("button noscript")
_ITEM_SCOPES = _SPECIAL - names("address div p")


class Node:
    """An element. Its text is `flow[start:end]`."""

    __slots__ = (
        "_attributes",
        "depth",
        "end",
        "foreign",
        "form",
        "item_scope",
        "options",
        "order",
        "parent",
        "scope",
        "serial",
        "source",
        "special",
        "start",
        "tag",
        "text",
    )
    scope: int
    special: int
    item_scope: int
    """These three are depths: an end tag reaches no element outside the one that binds it."""
    form: "Node | None"
    order: tuple[int, ...]
    """With `serial` added, sorts in tree order: what strays into a table moves ahead of it."""
    options: list["Option | Node"]
    text: str

    def __init__(self, tag: str, source: str, parent: "Node | None", serial: int, at: int) -> None:
        self.tag = tag
        self.source = source
        self.parent = parent
        self.serial = serial
        self.start = self.end = at
        self.depth = 0
        self.foreign = False
        self._attributes: dict[str, str] | None = None

    @property
    def attributes(self) -> dict[str, str]:
        if self._attributes is None:
            self._attributes = parse_attributes(self.source)
        return self._attributes

    def inside(self, tags: frozenset[str], steps: int = MAX_DEPTH) -> "Node | None":
        """The nearest such element around this one, at most `steps` levels up."""
        node = self.parent
        while node is not None and steps:
            if node.tag in tags:
                return node
            node, steps = node.parent, steps - 1
        return None


class Tree:
    """A page's elements in source order, with the HTML standard's stack of open elements."""

    def __init__(self) -> None:
        root = Node("html", "", None, 0, 0)
        root.scope = root.special = root.item_scope = 0
        root.form, root.order = None, ()
        self.top = root
        self.nodes = [root]
        self.stack = [root]
        self.open: defaultdict[str, list[Node]] = defaultdict(list)
        self.flow = [BREAK]
        self.holders: dict[int, Node] = {}
        """The element around each piece of the flow that has words."""

    def element_by_id(self, identifier: str) -> Node | None:
        return self._by_id.get(identifier) if identifier else None

    @cached_property
    def _by_id(self) -> dict[str, Node]:
        nodes = [node for node in reversed(self.nodes) if "id" in node.source.lower()]
        return {node.attributes.get("id", ""): node for node in nodes}

    def add(self, tag: str, source: str) -> Node:
        """Insert an element without opening it."""
        top, flow, nodes = self.top, self.flow, self.nodes
        if tag in _BLOCKS and flow[-1] != BREAK:
            flow.append(BREAK)
        node = Node(tag, source, top, serial := len(nodes), len(flow))
        if serial > MAX_ELEMENTS:
            raise too_many(MAX_ELEMENTS, "elements in and around its forms")
        nodes.append(node)
        node.form, node.order = top.form, top.order
        if top.order and top.tag in _TABLE_FRAME and not _belongs_in_table(node):
            node.order = (*top.order[:-1], 0)
        return node

    def push(self, tag: str, source: str) -> Node:
        """Insert an element and open it."""
        top = self.top
        node = self.top = self.add(tag, source)
        depth = node.depth = top.depth + 1
        if depth > MAX_DEPTH:
            raise too_many(MAX_DEPTH, "levels of nesting")
        if tag in _SPECIAL:
            node.special = depth
            node.scope = depth if tag in _SCOPES else top.scope
            node.item_scope = depth if tag in _ITEM_SCOPES else top.item_scope
            if tag == "table":
                node.order = (*node.order, node.serial, 1)
        else:
            node.scope, node.special, node.item_scope = top.scope, top.special, top.item_scope
        self.stack.append(node)
        self.open[tag].append(node)
        return node

    def pop(self) -> None:
        """Close the innermost open element."""
        node, flow = self.stack.pop(), self.flow
        self.top = self.stack[-1]
        self.open[node.tag].pop()
        node.end = len(flow)
        if node.tag in _BLOCKS and flow[-1] != BREAK:
            flow.append(BREAK)

    def detach(self, form: Node) -> None:
        """Close a form but not the elements that are open inside it."""
        self.open["form"].pop()
        del self.stack[form.depth]
        for node in self.stack[form.depth :]:
            node.depth -= 1
            outer = self.stack[node.depth - 1]
            node.scope = node.depth if node.scope > node.depth else outer.scope
            node.special = node.depth if node.special > node.depth else outer.special
            node.item_scope = node.depth if node.item_scope > node.depth else outer.item_scope

    def pop_to(self, depth: int) -> None:
        """Close everything deeper than `depth`."""
        while self.top.depth > depth:
            self.pop()

    def innermost(self, tag: str, bound: int = 0) -> Node | None:
        """The innermost open `tag`, if it is at depth `bound` or deeper."""
        peers = self.open.get(tag)
        return peers[-1] if peers and peers[-1].depth >= bound else None

    def close(self, tag: str, bound: int) -> bool:
        """Close the innermost open `tag` at depth `bound` or deeper; say whether there was one."""
        node = self.innermost(tag, bound)
        if node is not None:
            self.pop_to(node.depth - 1)
        return node is not None

    def depth_of(self, *tags: str) -> int:
        """The depth of the innermost open element among `tags`, or 0."""
        return max([peers[-1].depth for tag in tags if (peers := self.open.get(tag))], default=0)

    def end_element(self, tag: str) -> None:
        """Close what this end tag closes, if anything."""
        top = self.top
        if tag in TABLE_PARTS or tag == "table":
            self.close(tag, self.depth_of("table", "template"))
        elif tag == "template":
            self.close(tag, 0)
        elif tag in HEADINGS:
            if (depth := self.depth_of(*HEADINGS)) > top.scope:
                self.pop_to(depth - 1)
        elif tag == "p":
            self.close(tag, max(top.scope, self.depth_of("button")))
        elif tag == "li":
            self.close(tag, max(top.scope, self.depth_of("ul", "ol")))
        elif tag in _SPECIAL and tag != "noscript":
            self.close(tag, top.scope)
        else:
            self.close(tag, top.special)

    def make_way_for_block(self, tag: str) -> None:
        """Close the elements that this start tag ends, such as a paragraph."""
        if tag == "li":
            self.close(tag, self.top.item_scope)
        elif tag in ("dd", "dt"):
            if not self.close("dd", self.top.item_scope):
                self.close("dt", self.top.item_scope)
        elif tag == "table" and self.in_table_frame():
            self.end_element("table")
        if self.open["p"]:
            self.end_element("p")
        if tag in HEADINGS and self.top.tag in HEADINGS:
            self.pop()

    def make_way_in_table(self, tag: str, table: Node) -> None:
        """Close and open what is needed for this part of a table to start."""
        depth = table.depth
        if tag in CELLS:
            depth = self.depth_of("table", "tr", *_ROW_GROUPS)
        elif tag == "tr":
            depth = self.depth_of("table", *_ROW_GROUPS)
        self.pop_to(depth)
        if self.top is table and (tag in CELLS or tag == "tr"):
            self.push("tbody", "")
        if tag in CELLS and self.top.tag != "tr":
            self.push("tr", "")

    def in_table_frame(self) -> bool:
        """Whether this spot is in a table but in none of its cells."""
        table = self.innermost("table")
        return table is not None and table.depth > self.depth_of("td", "th", "caption", "template")


def _belongs_in_table(node: Node) -> bool:
    if node.tag == "input":
        return node.attributes.get("type", "").lower() == "hidden"
    return node.tag in TABLE_PARTS or node.tag == "form"
