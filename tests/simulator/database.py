"""What a simulated source finds for a query, before any of it is shown."""

import re
from difflib import get_close_matches

from tests.simulator.records import KINDS, SUBJECTS

_STOP_WORDS = {"a", "after", "and", "for", "in", "of", "the"}
_SHORTEST_INDEXED = 3
SORTS = {
    "title": lambda item: (item.title, item.id),
    "highest": lambda item: (-item.low, item.id),
    "lowest": lambda item: (item.low, item.id),
}


class Database:
    """A source's items as they are now. A `query` holds a request's parameters."""

    def __init__(self, quirks, items):
        self.quirks = quirks
        self.items = list(items)

    def matches(self, item, text):
        """Whether the source's own way of matching finds the item for these words."""
        manner, shown = self.quirks.matching, f"{item.title} {item.maker}".lower()
        if not text.strip():
            return True
        if manner == "substring":
            return all(part in shown for part in text.lower().split())
        if manner == "full_text":
            asked, known = _stems(text), _stems(f"{shown} {item.blurb}")
        else:
            asked, known = _words(text), _words(shown)
        return bool(asked & known) if manner == "any_word" else bool(asked) and asked <= known

    def is_blank(self, query):
        return not any(query.get(name, "").strip() for name in ("q", *self._working_boxes()))

    def hits(self, query):
        """All of a query's items, in the order in which they are stored."""
        if self.is_blank(query) and self.quirks.blank != "lists_all":
            return []
        text = query.get("q", "")
        return [i for i in self.items if self.matches(i, text) and self._passes(i, query)]

    def ordered(self, hits, query, random):
        if self.quirks.sorts and query.get("sort") in SORTS:
            return sorted(hits, key=SORTS[query["sort"]])
        if not self.quirks.order:
            return hits
        shuffled = random.sample(hits, len(hits))
        return sorted(shuffled, key=lambda i: i.maker) if self.quirks.order == "ties" else shuffled

    def respelt(self, text):
        """The known word that the text may be a slip for, or None."""
        known = [word.lower() for word in SUBJECTS[self.quirks.topic]]
        close = get_close_matches(text.lower(), known, n=1, cutoff=0.75)
        return close[0] if close and close[0] != text.lower() else None

    def _working_boxes(self):
        return (
            ("by", "min", "max") if self.quirks.boxes and self.quirks.filters != "ignored" else ()
        )

    def _passes(self, item, query):
        quirks, kinds = self.quirks, KINDS[self.quirks.topic]
        kind = query.get("kind", "")
        if quirks.default == "forced" and kind not in kinds:
            kind = kinds[0]
        is_applied = quirks.default or (quirks.select != "none" and quirks.filters != "ignored")
        if is_applied and kind in kinds and item.kind != kind:
            return False
        if not self._working_boxes():
            return True
        low = item.high if quirks.filters == "bind_high" else item.low
        high = item.low if quirks.filters == "bind_low" else item.high
        least, most = query.get("min", ""), query.get("max", "")
        return (
            query.get("by", "").strip().lower() in item.maker.lower()
            and not (least.isdecimal() and high < int(least))
            and not (most.isdecimal() and low > int(most))
        )


def _words(text):
    return set(re.findall(r"\w+", text.lower()))


def _stems(text):
    indexed = (word for word in _words(text) - _STOP_WORDS if len(word) >= _SHORTEST_INDEXED)
    return {word.removesuffix("s") for word in indexed}
