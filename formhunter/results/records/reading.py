"""Reading a record whose elements and title are already chosen. Nothing here guesses at those."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from lxml.html import HtmlElement

from formhunter.results.model import Record, Value
from formhunter.results.records.listing import Row
from formhunter.results.records.tables import cells_of
from formhunter.results.records.visible import is_hidden, lines_of, text_of
from formhunter.text import squash
from formhunter.urls import resolve

_ELLIPSIS = re.compile(r"\s*(?:\.\.\.?|…)$")
_LABEL = re.compile(r"([^\W\d][^:：,;|.!?]{0,29}?)\s*(?::(?:\s+|$)|：\s*)")
_LABEL_TAGS = ("b", "strong", "span", "label", "em", "i", "font")
_MAX_LABEL_WORDS = 3


def read_record(
    row: Row, title: HtmlElement, base_url: str, headings: Sequence[str] = ()
) -> Record:
    """The record that `row` shows. `headings` name its cells, if it is a table's row."""
    lines = lines_of(row, tails=True)
    shown = text_of(title)
    fields = _columns(row[0], headings) or {
        **dict(
            _labelled(
                row,
                [
                    line
                    for line in lines
                    if shown not in line or line != shown and not line.startswith(shown)
                ],
            )
        ),
        **dict(_defined(row, title)),
    }
    return Record(
        _whole_title(shown, title, row), _url(title, row, base_url), fields, " ".join(lines)
    )


def _whole_title(shown: str, title: HtmlElement, row: Row) -> str:
    """A title that is cut short is often whole in a tooltip or an image's description."""
    stem = _ELLIPSIS.sub("", shown)
    if stem == shown or not stem:
        return shown
    for element in chain(title.iter(), *(part.iter() for part in row)):
        for name in ("title", "alt", "aria-label"):
            whole = squash(element.get(name, ""))
            if len(whole) > len(stem) and whole.startswith(stem) and whole != shown:
                return whole
    return shown


def _url(title: HtmlElement, row: Row, base_url: str) -> str | None:
    own = [*title.iter("a"), *islice(title.iterancestors("a"), 1)]
    links = own if any(link.get("href") for link in own) else chain(*(p.iter("a") for p in row))
    for link in links:
        href = link.get("href", "").strip()
        if href and href != "#" and (url := resolve(base_url, href)):
            return url
    return None


def _columns(row: HtmlElement, headings: Sequence[str]) -> dict[str, Value]:
    fields: dict[str, Value] = {}
    if headings and len(cells := cells_of(row)) == len(headings):
        for heading, cell in zip(headings, cells, strict=True):
            if heading and (text := text_of(cell)):
                fields[heading] = f"{fields[heading]} {text}" if heading in fields else text
    return fields


def _labelled(row: Row, lines: list[str]) -> Iterator[tuple[str, str]]:
    """Values after "Label:", on the same line or the next."""
    if not any(":" in line or "：" in line for line in lines):
        return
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
            if label and title not in term.iter() and (text := text_of(value)):
                yield label, text
