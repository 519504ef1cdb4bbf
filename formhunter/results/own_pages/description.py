"""Finding a record's running text: all of it, and nothing else."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, dropwhile, islice, takewhile
from typing import NamedTuple

from formhunter.common.text import is_unspaced, text_key, words
from formhunter.common.values import is_placeholder
from formhunter.common.word_lists import entry_set, phrases
from formhunter.results.own_pages.labels import Pair, meaning_of, names_description
from formhunter.results.own_pages.lines import Line, Lines, is_marked, lineage
from formhunter.results.own_pages.titles import Title
from formhunter.topics import Topic

MAX_LENGTH = 50_000
_SENTENCE = 60
_LEAST_UNNAMED = 150
"""The length that a text needs if nothing calls it a description."""
_LEAST_OWN = 100
_LONGEST_TEASER = 330
_OPENING = 25
_MOST_NAMED = 20
_CUT = re.compile(r"(?:…|\.{3})[\])]?$")
_STAMP = re.compile(r"\d{4}.{1,10}\d:\d\d:\d\d")
_EXTENT = re.compile(
    r".{0,30}\b\d+ ?(?:p|pages|S|Seiten|v|vol|pp|str|с)\b.{0,90}|.{0,90}\d ?cm\b.{0,30}"
)


class Description(NamedTuple):
    """A record's running text, and the lines that show it."""

    text: str = ""
    lines: Sequence[Line] = ()


class DescriptionFinder:
    """Weighs the parts of a page that may be its record's description."""

    def __init__(
        self,
        lines: Lines,
        own: Sequence[Line],
        title: Title,
        pairs: Sequence[Pair],
        fixed: Collection[str],
        topic: Topic,
    ) -> None:
        self._lines = lines
        self._title_at = title.line.at if title.line else -1
        self._title = title.text
        self._own = {line.at: line for line in own if line is not title.line}
        self._fixed = fixed
        self._topic = topic
        self._labelled = [p for p in pairs if p.texts and names_description(p.label, topic)]
        self._facts = {line.at for pair in pairs if self._is_fact(pair) for line in pair.lines[:3]}
        self._rows = {p.lines[0].at for p in pairs if len(p.lines) > 1} & self._facts
        self._pairs = pairs
        self._parts = {line.at for line in own if _is_part(line)}
        self._parts |= {
            p.lines[0].at for p in pairs if len(p.lines) > 1 and _is_heading_of("parts", p.label)
        }
        self._ended = self._other_sections() | self._forms()
        self._weights = [self._weight(line) for line in lines.all]

    def find(self, declared: str, previews: Sequence[str]) -> Description:
        """The description. `declared` is that in structured data, and `previews` in meta tags."""
        shown = self._shown([text for text in (declared, *previews) if text])
        is_short = len(declared) < _LONGEST_TEASER
        if not _is_text(declared) or (is_short and _CUT.search(declared)):
            return shown
        if text_key(declared[:_SENTENCE])[:_OPENING] in text_key(shown.text):
            is_better = len(declared) > len(shown.text)
        else:
            # A short one that only link previews share is written for search engines.
            is_better = not is_short or not (shown.text or declared in previews)
        return Description(declared, shown.lines) if is_better else shown

    def _shown(self, openings: Sequence[str]) -> Description:
        labelled = [self._described(lines) for lines in islice(self._under_labels(), _MOST_NAMED)]
        marked = map(self._described, islice(self._marked(), _MOST_NAMED))
        named = max((_joined(labelled), *marked), key=self._size)
        densest = self._described(self._densest())
        if named.text:
            later = {line.at for line in densest.lines if line.at > named.lines[-1].at}
            if later.isdisjoint(self._parts):
                return self._with_parts(named)
            span = range(named.lines[0].at, densest.lines[-1].at + 1)
            return self._described(self._within(span)) if span else named
        first = self._opening(openings)
        if first and first not in densest.lines:
            return self._described(self._block_of(first))
        has_parts = any(line.at in self._parts for line in densest.lines)
        # A sentence that the site's other pages lack is likelier to be the record's.
        least = _LEAST_OWN if self._fixed and densest.text.endswith((".", "。")) else _LEAST_UNNAMED
        return densest if first or has_parts or self._size(densest) >= least else named

    def _with_parts(self, found: Description) -> Description:
        """A description, with the parts that follow it under labels of their own."""
        lines = list(found.lines)
        for pair in self._pairs:
            if pair.lines[0].at in self._parts and 0 < pair.lines[0].at - lines[-1].at <= 2:
                lines += pair.lines
        return self._described(lines) if len(lines) > len(found.lines) else found

    def _is_fact(self, pair: Pair) -> bool:
        if names_description(pair.label, self._topic) or _is_heading_of("parts", pair.label):
            return False
        is_row = len(pair.lines) == 2 and len(pair.text) < _LEAST_UNNAMED
        is_row = is_row and pair.lines[1].block.tag != "li"
        return is_row or bool(meaning_of(pair.label, self._topic) and len(pair.text) < 300)

    def _weight(self, line: Line) -> int:
        """The length of a line that may be running text, and otherwise 0."""
        if line.at not in self._own or line.at < self._title_at or line.is_hidden:
            return 0
        length = len(line.text) * (2 if is_unspaced(line.text[:20]) else 1)
        if length < (_SENTENCE / 3 if line.block.tag == "li" else _SENTENCE):
            return 0
        linked = sum(len(piece.text.strip()) for piece in line.pieces if piece.link is not None)
        is_other = (
            line.at in self._facts
            or line.at in self._ended
            or 0 < line.rank < 4
            or (length < _LEAST_OWN and _STAMP.search(line.text))
            or line.pieces[0].element.tag in ("small", "label")
            or 2 * linked > len(line.text)
            or any(
                zone == "side" and self._is_apart(self._lines.spans[e]) for zone, e in line.zones
            )
            or line.digest in self._fixed
        )
        return 0 if is_other else length

    def _is_apart(self, span: range) -> bool:
        return self._title_at not in span

    def _size(self, found: Description) -> int:
        return sum(self._weights[line.at] or len(line.text) // 2 for line in found.lines)

    def _within(self, span: range) -> list[Line]:
        return [self._own[at] for at in span if at in self._own]

    def _starts(self, line: Line) -> bool:
        """Whether a line is a description's heading, such as "Synopsis" or "Synopsis of Emma"."""
        if line.is_link or not 0 < line.rank < 7:
            return not line.is_link and names_description(line.text, self._topic)
        first, *rest = line.text.partition(self._title)[0].split(maxsplit=4) or [""]
        # "Description de l'entreprise" is about another field.
        named = (meaning_of(each, self._topic) for each in words(" ".join(rest)) if len(each) > 4)
        is_led = names_description(first, self._topic) and len(rest) < 4 and not any(named)
        return is_led or names_description(line.text, self._topic)

    def _ends(self, line: Line) -> bool:
        """Whether a line is the heading of something other than the description."""
        if not (line.rank and line.text.count(" ") < 5 and _is_heading_of("ends", line.text)):
            return False
        is_general = text_key(self._topic.name) in words(line.text) and line.rank < 7
        goes_on = any(at in self._parts for at in range(line.at, line.at + 40))
        return not goes_on and not (is_general and self._topic.title_field and self._parts)

    def _other_sections(self) -> set[int]:
        """The lines under headings such as "About the author"."""
        found: set[int] = set()
        for heading in self._own.values():
            if heading.at not in found and 0 < heading.rank < 7 and self._ends(heading):
                for line in self._within(self._lines.section(heading, self._title_at)):
                    if 0 < line.rank <= heading.rank or self._starts(line):
                        break
                    found.add(line.at)
        return found

    def _forms(self) -> set[int]:
        """The lines of the forms to fill in after the title, such as an application's."""
        spans = (
            span
            for element, span in self._lines.spans.items()
            if element.tag == "form" and 0 <= self._title_at < span.start
            if not any(map(self._starts, self._within(span)))
            if element.xpath("count(.//label) > 1")
        )
        return {at for span in spans for at in span}

    def _under_labels(self) -> Iterator[list[Line]]:
        """The lines under each label and heading that means a description."""
        cells = set()
        for pair in self._labelled:
            holder = self._lines.holder(pair.lines[0])
            if len(pair.lines) == 1 or (holder is not None and holder.tag in ("th", "td", "dt")):
                cells.add(pair.lines[0].at)
                first, *rest = pair.lines[-len(pair.texts) :]
                goes_on = len(pair.lines) == 1 and holder is None
                yield self._block_of(first) if goes_on else [first, *rest]
        headings = [e for e in self._own.values() if e.at not in cells and self._starts(e)]
        for heading in headings[:_MOST_NAMED]:
            if heading.block.tag not in ("li", "th") and heading.at not in self._ended:
                yield self._section(heading)

    def _section(self, heading: Line) -> list[Line]:
        found: list[Line] = []
        for line in self._within(self._lines.section(heading, self._title_at)):
            is_next = 0 < line.rank <= min(heading.rank or 6, 6) and line.at not in self._parts
            # A further part of the text has a heading of its own, and running text under it.
            goes_on = found and self._parts and any(self._weights[line.at + 1 : line.at + 3])
            if (is_next and not goes_on) or (self._starts(line) and not found):
                break
            if found and line.at in self._facts and not self._parts:
                break
            found.append(line)
        return found

    def _marked(self) -> Iterator[list[Line]]:
        """The lines of each outermost element whose name in the markup means a description."""
        marked = [
            (span, element)
            for element, span in self._lines.spans.items()
            if span
            and self._is_apart(span)
            and element.attrib
            and is_marked(element, "description")
        ]
        end = 0
        for span, element in sorted(marked, key=lambda each: (each[0].start, -each[0].stop)):
            around = [e for e in lineage(element) if self._is_apart(self._lines.spans[e])][:2]
            if span.start < end or any(is_marked(e, "not_description") for e in around):
                continue
            lines = self._within(span)
            prose = [e for e in lines if e.at not in self._facts and e.at not in self._ended]
            length = sum(len(line.text) for line in prose if not line.is_link)
            if 2 * len(prose) >= len(lines) and length >= _SENTENCE / 2:
                end = span.stop
                yield lines

    def _densest(self) -> list[Line]:
        """The running text of the smallest element that holds most of it."""
        sums = [0, *accumulate(self._weights)]
        spans = (
            s for s in self._lines.spans.values() if sums[s.stop] - sums[s.start] > 0.7 * sums[-1]
        )
        lines = self._within(min(spans, key=len, default=range(0)))
        starts = (n for n, e in enumerate(lines) if self._weights[e.at] or e.at in self._parts)
        lines = lines[next(starts, len(lines)) :]
        # The next tab is about something else.
        around = lineage(lines[0].block) if lines else ()
        panel = next(
            (e for e in around if is_marked(e, "panel") or e.get("role") == "tabpanel"), None
        )
        return lines if panel is None else [e for e in lines if e.at in self._lines.spans[panel]]

    def _opening(self, openings: Sequence[str]) -> Line | None:
        """The line that starts as the page says that its description does."""
        keys = {key for text in openings if len(key := _opening_key(text)) == _OPENING}
        prose = (line for line in self._own.values() if self._weights[line.at])
        return next((line for line in prose if _opening_key(line.text) in keys), None)

    def _block_of(self, first: Line) -> list[Line]:
        """A line, and those that follow it in its element until a labelled value."""
        spans = (self._lines.spans[each] for each in lineage(first.block))
        span = next((each for each in spans if len(each) > 1), range(0))
        rest = self._within(range(first.at + 1, span.stop)) if self._is_apart(span) else []
        return [first, *takewhile(lambda line: line.at not in self._facts, rest)]

    def _described(self, lines: Sequence[Line]) -> Description:
        """The text of some lines, without its heading, its teaser and whatever follows it."""
        body = dropwhile(lambda e: self._starts(e) or e.at in self._facts or e.is_link, lines)
        whole = _after_teaser(list(takewhile(lambda line: not self._ends(line), body)))
        kept = [line for line in self._before_table(whole) if not _is_toggle(line.text)]
        kept = self._without_tail(kept) if kept and not _is_absent(kept[0].text) else []
        if not kept:
            return Description()
        first = next((pair for pair in self._labelled if pair.lines == (kept[0],)), None)
        texts = [first.text if first else kept[0].text, *(line.text for line in kept[1:])]
        last, after = kept[-1].pieces[-1], self._own.get(kept[-1].at + 1)
        has_toggle = last.element is not kept[-1].block and _is_toggle(last.text.strip())
        if has_toggle:
            texts[-1] = texts[-1].removesuffix(last.text.strip()).strip()
        text = "\n".join(texts)
        is_teaser = _CUT.search(text) and (has_toggle or (after and _is_toggle(after.text)))
        is_fixed = len(text) < _LONGEST_TEASER and all(e.digest in self._fixed for e in kept)
        is_own = _is_text(text) and not (is_teaser or is_fixed)
        return Description(text, kept) if is_own else Description()

    def _before_table(self, lines: list[Line]) -> list[Line]:
        """The lines before the rows of facts that stand at their end."""
        rest = sum(self._weights[line.at] for line in lines)
        least = rest / 10
        for n, line in enumerate(lines):
            if line.at in self._rows and rest < least:
                return lines[:n]
            rest -= self._weights[line.at]
        return lines

    def _without_tail(self, lines: list[Line]) -> list[Line]:
        """The lines as far as the last sentence, and the short ones that stand with it."""
        last = max((n for n, line in enumerate(lines) if self._weights[line.at]), default=0)
        if any(line.is_hidden for line in lines):
            last = max(n for n, e in enumerate(lines) if n <= last or len(e.text) > _SENTENCE)
        last = max([last, *(n + 1 for n, e in enumerate(lines[:-1]) if e.at in self._parts)])
        around = list(lineage(lines[last].block))[1 : 3 if lines[last].block.tag == "li" else 2]
        is_whole = len(self._lines.spans[lines[last].block]) > 1 and lines[last].block.tag != "p"
        span = self._lines.spans[lines[last].block if is_whole or not around else around[-1]]
        tail = takewhile(
            lambda e: e.at in span and not (e.is_link or e.at in self._facts), lines[last + 1 :]
        )
        kept = [*lines[: last + 1], *tail]
        while kept and kept[-1].rank:
            kept.pop()
        return kept


def _joined(parts: Sequence[Description]) -> Description:
    """The texts that a page labels as descriptions, such as its own and the publisher's, as one."""
    kept: list[Description] = []
    for part in sorted((each for each in parts if each.text), key=lambda each: -len(each.text)):
        ends = (_opening_key(part.text), text_key(part.text[-_SENTENCE:])[-_OPENING:])
        longer = [text_key(each.text) for each in kept]
        is_repeat = any(ends[0] in key and ends[1] in key for key in longer)
        if not (is_repeat or (kept and _CUT.search(part.text))):
            kept.append(part)
    kept.sort(key=lambda each: each.lines[0].at)
    lines = [line for each in kept for line in each.lines]
    return Description("\n".join(each.text for each in kept), lines)


def _after_teaser(lines: list[Line]) -> list[Line]:
    """The lines from where the text starts again, if its start was shown first."""
    if lines and len(opening := lines[0].text[:_OPENING]) == _OPENING:
        for n, line in enumerate(lines[1:], 1):
            before = lines[n - 1]
            is_cut = _CUT.search(before.text) or _is_toggle(before.text)
            if line.text.startswith(opening) and (
                is_cut or line.is_hidden != lines[0].is_hidden or n == 1
            ):
                is_longer = sum(len(e.text) for e in lines[n:]) >= len(lines[0].text)
                return lines[n:] if is_longer else lines[:n]
    return lines


def _opening_key(text: str) -> str:
    return text_key(text[:_SENTENCE])[:_OPENING]


def _is_heading_of(kind: str, text: str) -> bool:
    return len(text) < _SENTENCE and bool(phrases("record_pages", "sections", kind).find(text))


def _is_part(line: Line) -> bool:
    """Whether a line is the heading of one of a description's parts."""
    is_heading = line.rank or line.text.endswith((":", "：")) or line.text.isupper()
    return bool(is_heading) and not line.is_link and _is_heading_of("parts", line.text)


def _is_toggle(text: str) -> bool:
    toggles = entry_set("record_pages", "description", "toggles")
    return len(text) < _OPENING and text_key(text) in toggles


def _is_absent(text: str) -> bool:
    absent = phrases("record_pages", "description", "absent")
    return is_placeholder(text) or (len(text) < 2 * _SENTENCE and bool(absent.find(text)))


def _is_text(text: str) -> bool:
    """Whether a text may be a description, and is no notice of none and no count of pages."""
    is_prose = 10 < len(text) <= MAX_LENGTH and (text.count(" ") > 1 or is_unspaced(text))
    return is_prose and not (_is_absent(text) or _EXTENT.fullmatch(text))
