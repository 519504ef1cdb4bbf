"""Finding the title of the record that a page is about."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple
from urllib.parse import urlsplit

from formhunter.common.text import Phrases, fold, is_unspaced, legible, text_key, words
from formhunter.common.values import PRICE
from formhunter.common.word_lists import phrases, word_set
from formhunter.page import Page
from formhunter.results.attributes import names
from formhunter.results.own_pages.labels import Pair, meaning_of, names_description
from formhunter.results.own_pages.lines import Line, Lines, digest, is_marked, lineage, parts_of
from formhunter.results.records.tree import is_title_label
from formhunter.topics import Topic

_LONGEST = 400
_LONGEST_UNCUT = 30
"""A listing may cut a longer title short without saying so."""
_ENOUGH = 1.5
_TOP = 5
_RANKS = {1: 3.0, 2: 1.5, 3: 1.0, 4: 0.5, 7: 0.5}
_SEGMENT = re.compile(r" [|–—·»›:-]+ |\s*[|｜]\s*|: |_")
_CUT = re.compile(r" ?(?:…|\.{3}|\[\.{3}\])$")
_FURTHER = re.compile(r"\s*[:：;,./|(（\[=–—]|\s+-|\s+(?:by|von|par|door|at|bei|chez) ")
_ADDITION = re.compile(r" ?[(\[（]([^()\[\]]{1,40})[)\]）]$| [-–] ([^-–]{1,30})$")
_DOMAIN = re.compile(r"[\w-]{3,}\.(?:com|org|co\.[a-z]{2})")
_CODE = re.compile(r"[ –-]*[(\[]#?[A-Z-]{0,5}\d{5,}\w{0,3}[)\]]$")
_LARGE = re.compile(r"font-size: ?(?:(?:1[6-9]|[23]\d)p[xt]|(?:x+-)?large)")
_TITLE_META = ("og:title", "twitter:title", "citation_title", "dc.title")


class Title(NamedTuple):
    """A record's title, and where it stands."""

    text: str
    line: Line | None = None
    rest: str = ""
    """What follows it in its line, such as a byline."""


def is_title_of(listed: str, stated: str) -> bool:
    """Whether two titles are one, though either may be cut short or go on with a subtitle.

    "Dune" is not "Dune Messiah".
    """
    short, long = sorted((listed, stated), key=lambda each: len(_letters(_CUT.sub("", each))))
    start = _letters(_CUT.sub("", short))
    if not start or not _letters(long).startswith(start):
        return not start and listed == stated
    if _CUT.search(short) or (short is listed and len(short) > _LONGEST_UNCUT and " " in long):
        return True
    ends = (each.start() for each in _FURTHER.finditer(long[:_LONGEST]))
    return any(_letters(long[:end]) == start for end in (len(long), *ends))


def window_titles(page: Page, meta: Mapping[str, list[str]]) -> list[str]:
    """What the page calls itself in the window's title and to link previews."""
    found = [*(meta[name][0] for name in _TITLE_META if name in meta)]
    found.append(legible(page.root.findtext(".//title") or ""))
    return [text[:_LONGEST] for text in dict.fromkeys(found) if text]


def segments(text: str) -> list[str]:
    return [part.strip() for part in _SEGMENT.split(text) if part.strip()]


class TitleFinder:
    """Weighs each text of a page that may be its record's title."""

    def __init__(
        self,
        page: Page,
        meta: Mapping[str, list[str]],
        declared: Sequence[str],
        fixed: Collection[str],
        topic: Topic,
    ) -> None:
        self._windows = window_titles(page, meta)
        self._keys = [f" {text_key(each)} " for each in self._windows]
        # Several declared things are a list, or the record and those related to it.
        self._declared = list(dict.fromkeys(declared))
        self._fixed = fixed
        self._makers: set[str] = set()
        self._topic = topic
        host = (urlsplit(page.url).hostname or "").removeprefix("www.")
        own = (*meta.get("og:site_name", ()), *meta.get("application-name", ()))
        domains = (part for each in self._windows for part in segments(each))
        hosts = (host, *(part for part in domains if _DOMAIN.fullmatch(part)))
        stems = (stem for each in hosts for stem in each.split(".")[:-1])
        self.site_names = set(map(_letters, (*own, *hosts, *stems)))

    def find(self, lines: Lines, pairs: Sequence[Pair], listed: str | None) -> Title | None:
        """The likeliest title. Agreeing with the listing's makes one likelier, but not certain."""
        best, most = None, _ENOUGH - 0.01
        for title, score in self._candidates(lines, pairs, listed):
            if listed and is_title_of(listed, title.text):
                is_heading = title.line and 0 < title.line.rank < 5 and not title.line.is_link
                score += 6 if is_heading else 4.5
            elif score <= most or self._is_the_sites(title.text):
                continue
            elif digest(title.text) in self._fixed and title.text not in self._declared:
                # Its records may yet all have one title, so it stays as the last resort.
                score = max(score - (6 if title.text in self._windows else 4), _ENOUGH)
            if score > most:
                best, most = title, score
        is_listed = best and best.line and best.line.rank != 1 and lines.is_in_list(best.line)
        return None if best and is_listed and not self._agreement(best.text) else best

    def _candidates(
        self, lines: Lines, pairs: Sequence[Pair], listed: str | None
    ) -> Iterator[tuple[Title, float]]:
        known = [(p, m) for p in pairs if p.texts and (m := meaning_of(p.label, self._topic))]
        self._makers = {p.text for p, m in known if m.field.type == "person"} - {
            (listed or "").partition(": ")[0]
        }
        titled = [p for p, m in known if m.field.is_title] or [
            p for p in pairs if p.texts and is_title_label(p.label) and "name" not in fold(p.label)
        ]
        titled = [
            pair for pair in titled if not self._is_the_sites(pair.text) or pair.text == listed
        ]
        for pair in titled[:1] if len({each.text for each in titled}) < 3 else ():
            title = self._bare(pair.texts[0], pair.lines[-len(pair.texts)])
            # "Position" or "Role" may only be a category.
            is_plain = (
                is_title_label(pair.label.rpartition(" ")[2])
                or self._topic.field_named("title") is not None
            )
            in_table = len(known) > 2
            score = 8.5 if is_plain and in_table else 5.0 if is_plain or in_table else 3.0
            yield title, score + self._agreement(title.text)
        yield from self._shown(lines, pairs, listed)
        if len(self._declared) < 3:
            yield from (
                (self._bare(name), 3.5 + self._agreement(name) / 4) for name in self._declared
            )
        for window in self._windows:
            parts = [part for part in segments(window) if not self._is_the_sites(part)]
            parts = [part for part in parts if digest(part) not in self._fixed]
            yield from ((self._bare(part), _ENOUGH) for part in parts[:1])
            if listed:
                yield from ((self._bare(part), 0) for part in (*parts[1:], window))

    def _shown(
        self, lines: Lines, pairs: Sequence[Pair], listed: str | None
    ) -> Iterator[tuple[Title, float]]:
        rows = [a for a, b in pairwise(pairs) if a.texts and b.lines[0].at - a.lines[-1].at <= 1]
        table = next((row.lines[0].at for row in rows if not 0 < row.lines[0].rank < 4), -1)
        labels = {pair.lines[0].at for pair in pairs}
        cards = {at for span in lines.cards for at in span}
        start = _letters(listed or "")[:4]
        for line in lines.all:
            zones = {zone for zone, element in line.zones if element not in lines.wrappers}
            is_apart = zones - {"side"} or line.at in cards
            is_label = line.at in labels and line.rank in (0, 7)
            if len(line.text) > _LONGEST or (is_apart and line.rank != 1):
                continue
            if (line.is_link and not 0 < line.rank < 3) or _is_logo(line) or _is_sum(line):
                continue
            inner = (e for e in lineage(line.pieces[0].element) if len(lines.spans[e]) == 1)
            is_named = any(is_marked(each, "title") for each in inner)
            score = _RANKS.get(line.rank, 0.0) + is_named
            after = lines.all[line.at + 1 : line.at + 11]
            is_over = line.at == table - 1 or self._leads(line, after, is_named=is_named)
            score += 1.5 * is_over + 0.5 * (0 < table - line.at < 15)
            score -= 2.5 * bool(zones) + 1.5 * line.is_hidden + 4 * (line.at in cards)
            score -= line.is_link + 2 * (len(line.text) > _LONGEST / 2) + is_label
            if not 0 < line.rank < 7:
                score += _prominence(line)
            # A link that shares a heading with other lines leads to the maker or the series.
            score -= 2 * (line.is_link and len(lines.spans[line.block]) > 1)
            # A site's name stands over its menu.
            score -= 3.5 * (sum(each.is_link for each in after) > 7 and line.at < _TOP)
            is_listed = start and _letters(line.text[:20]).startswith(start)
            if score > 0 or is_listed or any(line.text[:20] in each for each in self._windows):
                title = self._in_line(line)
                yield title, score + self._agreement(title.text)
                # A heading may add the place or the format to the title that the page declares.
                for name in self._declared[:2] if line.rank else ():
                    if line.text.startswith(f"{name} "):
                        rest = line.text.removeprefix(name).strip()
                        yield (
                            self._bare(name, line)._replace(rest=rest),
                            score + self._agreement(name),
                        )

    def _leads(self, line: Line, after: Sequence[Line], *, is_named: bool) -> bool:
        """Whether a line stands over a byline, or is named as a title and stands over a price."""
        if not after or len(after[0].text) > 80 or meaning_of(line.text, self._topic):
            return False
        is_sought = any(each.type == "person" for each in self._topic.fields)
        is_byline = is_sought and names.is_person(names.byline(after[0].text) or "")
        return is_byline or (is_named and _is_sum(after[0]))

    def _agreement(self, text: str) -> float:
        """How well the page's other names for itself agree with a text."""
        key = text_key(text)
        if not key:
            return 0
        inner = key if is_unspaced(key) else f" {key} "
        found = [each for each in self._keys if inner in each]
        score = 0.0
        if found:
            share = max(len(key) / len(each) for each in found)
            score = 1.5 + min(1.0, 2 * share) + 0.5 * any(e.startswith(f" {key}") for e in found)
        elif any(is_title_of(part, text) for each in self._windows for part in segments(each)[:1]):
            score = 2.5
        if any(key == text_key(name) for name in self._declared):
            return score + 3
        return score + 1.5 * any(is_title_of(name, text) for name in self._declared)

    def _in_line(self, line: Line) -> Title:
        """The title in a line that may go on, in other elements, with a badge or a byline."""
        parts = parts_of(line)
        whole = self._bare(line.text, line)
        for first in parts[:2] if len(parts) > 1 else ():
            before, _, rest = line.text.partition(first.text)
            is_part = rest.startswith((" /", "/")) or names.byline(rest.strip())
            is_named = any(first.text in segments(each) for each in self._windows)
            is_added = rest.startswith((" - ", " – ")) and rest.islower()
            if before.strip() and not before.rstrip().endswith(":"):
                break
            if ((is_part or (is_named and is_added)) and not before) or self._agreement(
                first.text
            ) > self._agreement(whole.text):
                return self._bare(first.text, line)._replace(rest=rest.strip())
        return whole

    def _bare(self, text: str, line: Line | None = None) -> Title:
        """A title without its maker, its byline, its reference number and its format."""
        rest = ""
        if any(each.type == "person" for each in self._topic.fields):
            head, slash, tail = text.partition(" / ")
            by = re.search(r",? (by \S+ .*)", text)
            if slash:
                text, rest = head, f"/ {tail}"
            elif by and names.is_person(names.byline(by[1]) or "") and text not in self._declared:
                is_heading = line is not None and len(parts_of(line)) == 1 and text in self._windows
                text, rest = (text, "") if is_heading else (text[: by.start()], by[1])
        maker, colon, work = text.partition(": ")
        if colon and maker in self._makers:
            text = work
        text = _CODE.sub("", text) or text
        added = _ADDITION.search(text)
        if added and phrases("record_pages", "page", "formats").find(added[1] or added[2]):
            text = text[: added.start()]
        return Title(text.strip(" /:"), line, rest)

    def _is_the_sites(self, text: str) -> bool:
        """Whether a text is the site's name, or a heading that any of its pages may have."""
        if _letters(text) in self.site_names or names_description(text, self._topic):
            return True
        if text in self._declared:
            return False
        general = word_set("record_pages", "page", "headings")
        own = site_terms(self._topic)
        first, _, rest = text.partition(" ")
        is_plural = first.lower() != self._topic.name.lower() and first.endswith("s")
        if is_plural and own.find(first) and rest.startswith(("at ", "in ", "with ")):
            return True  # "Careers at Acme"
        return all(
            word in general or (word.isdigit() and " " in text) or word in own.find(word)
            for word in words(text)
        )


@lru_cache(maxsize=16)
def site_terms(topic: Topic) -> Phrases:
    return Phrases((topic.name, f"{topic.name}s", *topic.site_terms))


def _prominence(line: Line) -> float:
    """What large type adds to a line that is no heading."""
    for element in islice(lineage(line.pieces[0].element), 3):
        size = element.get("size", "") if element.tag == "font" else ""
        if size in ("4", "5", "6", "7", "+1", "+2", "+3") or element.tag == "big":
            return 1.5
        if _LARGE.search(element.get("style", "")):
            return 1.5
    return 0


def _is_sum(line: Line) -> bool:
    return len(line.text) < 15 and any(each[0] == line.text for each in PRICE.find(line.text))


def _is_logo(line: Line) -> bool:
    """Whether a heading is the site's name: it is marked so, or leads to the front page."""
    if not 0 < line.rank < 7:
        return False
    link = line.pieces[0].link
    is_home = link is not None and re.fullmatch(r"(?:https?://[^/]+)?/", link.get("href", ""))
    return bool(is_home) or is_marked(line.block, "logo")


def _letters(text: str) -> str:
    return "".join(words(text))
