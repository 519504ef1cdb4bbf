"""Reading a record whose elements and title are already chosen. Nothing here guesses at those."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, pairwise, takewhile

from lxml import html
from lxml.html import HtmlElement

from formhunter.common.text import legible, squash
from formhunter.page.visible import BLOCKS, HEADINGS, is_hidden, is_spoken_only, lines_of, text_of
from formhunter.results.model import Record, Row
from formhunter.results.records.intruders import is_paid_label
from formhunter.results.records.links import record_url
from formhunter.results.records.tables import cells_of
from formhunter.results.records.tree import is_title_label, markup_hints, wording_hints

_ELLIPSIS = re.compile(r"\s*(?:\.\.\.?|…)$")
_LABEL = re.compile(r"([^\W\d][^:：,;|.!?]{0,29}?)\s*(?::(?:\s+|$)|：\s*)")
_SEPARATOR = re.compile(r" [|·•] (?=[^:|·•]{1,30}:)")
_MAX_TITLE_PARTS = 20
_MAX_NOTE = 30
_NARROW_ONLY = re.compile(r"(?<!\S)(?:(?:sm|md|lg):hidden|d-(?:sm|md|lg)-none|visible-xs\S*)(?!\S)")
_LABEL_TAGS = ("b", "strong", "span", "label", "em", "i", "font")
_EMPHASIS = ("a", "b", "em", "mark", "strong")
"""These mark the query's words in a title, and are no badges."""
_MAX_LABEL_WORDS = 3
_RANK = re.compile(r"(\d{1,3}(?:,\d{3})+|\d{1,7}) ?[.)．）]\s*(?=\S)")
_YEARS = range(1000, 2100)


def read_record(
    row: Row,
    title: HtmlElement,
    base_url: str,
    headings: Sequence[str] = (),
    encoding: str = "utf-8",
) -> Record:
    """The record that `row` shows.

    `headings` name its cells, if it is a table's row. `encoding` is the page's: a browser sends the
    query of a link in it.
    """
    lines = _lines(row)
    shown = _without_notes(_shown_title(title), title)
    details = [line for line in lines if not line.startswith(shown)]
    fields = _columns(row[0], headings) or dict(
        chain(_labelled(row, details), _defined(row, title))
    )
    if not headings and (labelled := _labelled_title(shown, fields)):
        shown, title = labelled, html.Element("span")  # its link is not the record's
    return Record(
        legible(_whole_title(shown, title, row)),
        record_url(title, row, base_url, headings, encoding),
        {name: legible(value) for name, value in fields.items()},
        legible(" ".join(lines)),
    )


def _lines(row: Row) -> list[str]:
    """The row's lines. In preformatted text, each line that is not indented begins one."""
    lines = lines_of(row, tails=True)
    for block in (part for part in row if part.tag == "pre"):
        own = [
            line for text in re.split(r"\n(?=\S)", block.text_content()) if (line := squash(text))
        ]
        whole = " ".join(own)
        lines = [part for line in lines for part in (own if line == whole else [line])]
    return lines


def has_rank(title: str) -> bool:
    """Whether the title begins with a number such as "12." or "12)"."""
    return _RANK.match(title) is not None


def are_ranked(records: Sequence[Record]) -> bool:
    """Whether the titles begin with numbers that count up. One title cannot show that."""
    marks = [mark for record in records if (mark := _RANK.match(record.title))]
    if len(marks) < max(2, len(records)):
        return False
    if all(re.match(r"\d+\.\d", record.title) for record in records):
        return False  # versions or sections
    numbers = [int(mark[1].replace(",", "")) for mark in marks]
    if (len(numbers) == 2 or numbers[0] in _YEARS) and numbers[0] % 5 != 1:
        return False  # no page begins there
    # A row that was dropped, such as an advertisement, leaves a gap.
    steps = [second - first for first, second in pairwise(numbers)]
    return min(steps) > 0 and steps.count(1) >= 0.7 * len(steps)


def without_rank(record: Record) -> Record:
    if not (mark := _RANK.match(record.title)):
        return record
    title = record.title[mark.end() :]
    fields = {
        name: value[mark.end() :]
        if isinstance(value, str) and value.startswith(record.title)
        else value
        for name, value in record.fields.items()
    }
    text = record.text.replace(record.title, title, 1)
    return replace(record, title=title, fields=fields, text=text)


def past_numbers(title: str) -> str:
    """The title less all its leading numbers, so the same with its rank and without."""
    start = 0
    while mark := _RANK.match(title, start):
        start = mark.end()
    return title[start:]


def _labelled_title(shown: str, fields: dict[str, str]) -> str | None:
    """The text after "Title:", which no element holds, if `shown` is a button or another value."""
    titles = (value for label, value in fields.items() if is_title_label(label))
    if (title := next(titles, None)) is None or shown in title or title in shown:
        return None
    is_button = len(shown) <= _MAX_NOTE and "opening" in wording_hints(shown)
    return title if is_button or shown in fields.values() or shown[:-1] in fields else None


def _shown_title(title: HtmlElement) -> str:
    """The title without the badges, details and second copies that share its element."""
    if title.tag not in HEADINGS or not (lines := lines_of([title])):
        title = next((node for node in title.iter(*HEADINGS) if text_of(node)), title)
        lines = lines_of([title])
    links = list(islice(title.iterdescendants("a"), 3))
    if len(links) == 2 and (copy := text_of(links[0])) and copy == text_of(links[1]):
        return copy
    has_blocks = any(node.tag in BLOCKS and node.tag != "br" for node in title.iterdescendants())
    if title.tag in HEADINGS:
        return max(lines, key=len, default="") if has_blocks else " ".join(lines)
    return " ".join(lines[:1] if has_blocks or title.tag in BLOCKS else lines)


def _without_notes(shown: str, title: HtmlElement) -> str:
    """Drop badges, icons, what only screen readers say, and a second copy of the title."""
    parts = list(islice(title.iterdescendants(), _MAX_TITLE_PARTS))
    for node in parts:
        if not (note := text_of(node)) or note == shown:
            continue
        if _is_note(node, note) or _is_copy(node, note, shown, parts):
            rest = shown.removesuffix(note) if shown.endswith(note) else shown.removeprefix(note)
            shown = rest.strip() or shown
    return shown


def _is_note(node: HtmlElement, text: str) -> bool:
    if is_spoken_only(node):
        return True
    if node.tag in _EMPHASIS or len(text) > _MAX_NOTE:
        return False
    return is_paid_label(text) or "note" in markup_hints(node.get("class", ""))


def _is_copy(node: HtmlElement, text: str, shown: str, parts: list[HtmlElement]) -> bool:
    """Whether the node is one of two copies of the title, or a short form for small screens."""
    if _NARROW_ONLY.search(node.get("class", "")):
        return True
    if shown not in (text + text, f"{text} {text}") or node.tag in _EMPHASIS:
        return False
    # A title may repeat a word, but then both are highlighted alike.
    return sum(part.tag == node.tag and part.items() == node.items() for part in parts) == 1


def _whole_title(shown: str, title: HtmlElement, row: Row) -> str:
    """The title in full. One that is cut short is often whole in a tooltip or an `alt`."""
    stem = _ELLIPSIS.sub("", shown)
    if stem == shown or not stem:
        return shown
    for element in chain(title.iter(), *(part.iter() for part in row)):
        for name in ("title", "alt", "aria-label"):
            whole = squash(element.get(name, ""))
            if len(whole) > len(stem) and whole.startswith(stem) and whole != shown:
                return whole
    return shown


def _columns(row: HtmlElement, headings: Sequence[str]) -> dict[str, str]:
    fields: dict[str, str] = {}
    if headings and len(cells := cells_of(row)) == len(headings):
        for heading, cell in zip(headings, cells, strict=True):
            if heading and (text := text_of(cell)):
                fields[heading] = f"{fields[heading]} {text}" if heading in fields else text
    return fields


def _labelled(row: Row, lines: list[str]) -> Iterator[tuple[str, str]]:
    """Values after "Label:", on the same line or the next."""
    if not any(":" in line or "：" in line for line in lines):
        return
    lines = [part for line in lines for part in _SEPARATOR.split(line)]
    marked = (squash(node.text or "") for part in row for node in part.iter(*_LABEL_TAGS))
    labels = list(islice(dict.fromkeys(text for text in marked if _LABEL.fullmatch(text)), 30))
    if labels:
        starts = re.compile("(" + "|".join(map(re.escape, sorted(labels, key=len)[::-1])) + ")")
        lines = [part for line in lines for part in starts.sub("\n\\1", line).split("\n") if part]
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if (match := _LABEL.match(line)) and len(match[1].split()) <= _MAX_LABEL_WORDS:
            value = line[match.end() :] or ("" if _LABEL.match(following) else following)
            if value := value.strip(" ,;|·"):
                yield match[1], value


def _defined(row: Row, title: HtmlElement) -> Iterator[tuple[str, str]]:
    """Values of the definition lists and two-column tables inside a record."""
    for part in row:
        for term in part.iterdescendants("dt", "th"):
            value = term.getnext()
            if value is None or value.tag not in ("dd", "td") or is_hidden(value):
                continue
            label = text_of(term).rstrip(" :：")
            more = takewhile(lambda each: each.tag == "dd", value.itersiblings("*"))
            texts = (text_of(each) for each in (value, *more) if not is_hidden(each))
            if label and title not in term.iter() and (text := "; ".join(filter(None, texts))):
                yield label, text
