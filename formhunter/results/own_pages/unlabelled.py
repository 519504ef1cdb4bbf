"""The values that no label names: those known by their markup, their type and their place."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from lxml.html import HtmlElement

from formhunter.common.pay import pay_period
from formhunter.common.text import any_of, name_words, squash, text_key, words
from formhunter.common.values import ISBN, PRICE, SALARY, YEAR
from formhunter.common.word_lists import entries, phrases
from formhunter.page.visible import text_of
from formhunter.results.attributes import amounts, dates, names, patterns
from formhunter.results.attributes.naming import main_fields, namer_for
from formhunter.results.attributes.reference import has_given_name, has_legal_form
from formhunter.results.own_pages.labels import Pair, meaning_of
from formhunter.results.own_pages.lines import Line, Lines, lineage, marks_of, parts_of
from formhunter.results.own_pages.titles import Title, segments, site_terms
from formhunter.topics import Topic, TopicField

_UNDER = 8
"""The lines under a title that may be known by their place alone."""
_NEAR = 40
"""Those that may be known by their markup or their type."""
_LONGEST = 160
_LINK_WORD = re.compile(
    r"/([a-zA-Z]{3,12})(?=/[^/])|[?&]([a-zA-Z_.-]{2,20})=|=([a-z]{2,12})(?=:|%3A)"
)
_NAMING = (
    "itemprop",
    "property",
    "rel",
    "id",
    "data-testid",
    "data-test",
    "data-qa",
    "data-ui",
    "data-automation",
    "data-automation-id",
    "data-cy",
    "data-at",
    "data-field",
)
_SEPARATOR = re.compile(r" ?[|·•] ?| [/–—-] ")
_JOINERS = re.compile(r"(?:\W|\b(?:and|und|et|en|y|e|with)\b)*")


class Claim(NamedTuple):
    """Texts that may give a field's value."""

    field: TopicField
    texts: Sequence[str]
    label: str = ""


def _is_pay(text: str) -> bool:
    """Whether a text is a salary and little else, unlike "A bonus of £500 on joining"."""
    found = next(SALARY.find(text), None) if len(text) < _LONGEST / 2 else None
    return found is not None and (found.start() < 6 or bool(pay_period(text)))


def _is_place(text: str) -> bool:
    """Whether a text is known places, or has one beside a region's code or a house's number."""
    is_address = names.is_place(text) or re.search(r"[^\W\d] \d[\d/]*, |^\d+ [^\W\d].*, ", text)
    is_town = (
        "," in text and is_address and patterns.known_place(text) and not dates.lone_date(text)
    )
    return bool(patterns.known_places(text) or is_town)


SHAPES: dict[str, Callable[[str], object]] = {
    "person": lambda text: patterns.people(text) or patterns.short_name(names.bare_person(text)),
    "organisation": patterns.short_name,
    "place": lambda text: patterns.town(text) or names.is_place(text),
    "year": dates.lone_year,
    "date": dates.lone_date,
    "salary": _is_pay,
    "price": PRICE.occurs_in,
    "isbn": ISBN.occurs_in,
}
"""For each type, whether a text that has no label looks like one of its values."""


def people_in(lines: Sequence[Line], texts: Sequence[str]) -> list[str]:
    """The texts of these lines, with a list of linked names parted into its names."""
    found: list[str] = []
    for line, text in zip(lines, texts, strict=True):
        links = dict.fromkeys(p.link for p in line.pieces if p.link is not None)
        linked = [squash("".join(p.text for p in line.pieces if p.link is e)) for e in links]
        linked = [name for name in linked if name and name in text][:20]
        rest = re.sub(any_of(*linked), "", text) if linked else text
        found += linked if linked and _JOINERS.fullmatch(rest) else [text]
    return found


def imprint(text: str, parts: Sequence[str] = ()) -> str | None:
    """The publisher in "London : Faber, 1998" or "Faber / 1998 / Paperback", or in its parts."""
    parts = parts if len(parts) > 1 else _SEPARATOR.split(text)
    at = next((n for n, part in enumerate(parts) if re.fullmatch(r"\W?c?\d{4}\W{0,2}", part)), 0)
    if at and not patterns.known_place(parts[at - 1]):
        return patterns.short_name(patterns.publisher(parts[at - 1]))
    name = patterns.name_before_year(text)
    if not YEAR.occurs_in(text) and (bare := patterns.publisher(text)) != text:
        name = patterns.short_name(bare)
    is_other = not name or patterns.known_place(name) or any(map(str.isdigit, name))
    return None if is_other or dates.lone_date(text) else name


class Surroundings:
    """The lines near a record's title that are neither labelled nor running text."""

    def __init__(
        self,
        lines: Lines,
        free: Sequence[Line],
        title: Title,
        windows: Sequence[str],
        site_names: set[str],
        topic: Topic,
    ) -> None:
        self._lines = lines
        self._title = title
        self._windows = windows
        self._site_names = site_names
        self._topic = topic
        self._main = {each.type: each for each in main_fields(topic)}
        at = title.line.at if title.line else len(lines.all)
        shown = [each for each in free if not each.is_hidden and len(each.text) <= _LONGEST]
        self._after = [line for line in shown if line.at > at and line.text != title.text][:_NEAR]
        self._later = [line for line in shown if line.at > at][_NEAR:]
        if title.line:  # a column with the price may come first
            earlier = (line for line in shown if 0 < at - line.at < _NEAR / 2)
            self._later += (line for line in earlier if re.search("[1-9]", line.text))
        self._before = [line for line in shown if 0 < at - line.at <= 3 and title.line][::-1]
        self._under = [line for line in self._after[:_UNDER] if line.at - at < 3 * _UNDER]

    @property
    def lines(self) -> list[Line]:
        return [*self._before, *self._after]

    def claims(self) -> Iterator[Claim]:
        """The surest first."""
        if person := self._main.get("person"):
            yield from (Claim(person, found) for found in self._bylines())
        yield from self._marked()
        if person:
            yield from (Claim(person, found) for found in self._people())
        texts = [text for line in self._under for text in _texts(line)]
        if (year := self._main.get("year")) and person:
            yield from self._imprints(year)
        elif organisation := self._main.get("organisation"):
            yield from (Claim(organisation, [name]) for name in self._organisations())
        if place := self._main.get("place"):
            bare = map(patterns.bare_place, texts)
            yield from (Claim(place, [text]) for text in bare if _is_place(text))
        if salary := self._main.get("salary"):
            yield from (
                Claim(salary, [text]) for text in texts if _is_pay(text) and text.count(" ") < 9
            )
        if date := self._main.get("date"):
            for line in self._under:
                if not phrases("attributes", "others", "date").find(line.text):
                    found = (text for text in _texts(line) if self._is_posting_day(text))
                    yield from (Claim(date, [text]) for text in found)

    def price(self, pairs: Sequence[Pair]) -> str | None:
        """The current price, among the labelled ones and the first that stand under the title."""
        other = phrases("attributes", "labels", "other_offer")
        found = [
            (pair.lines[0].at, f"{pair.label}: {pair.texts[0]}")
            for pair in pairs
            if pair.texts and not pair.lines[0].is_hidden and not other.find(pair.label)
            if (meaning := meaning_of(pair.label, self._topic)) and meaning.field.type == "price"
        ][:4]
        bare = [line for line in self._after if self._is_price(line, most_words=2)]
        if not (found or bare):
            # Far from the title, only a marked price that has no rival is the record's.
            later = [line for line in self._later if self._is_price(line, most_words=-1)]
            # Beside a link, it may be another shop's.
            is_only = len({line.text for line in later}) == 1
            bare = (
                later
                if is_only
                and not any(e.find(".//a") is not None for e in self._near(later[0].block))
                else []
            )
        if len({line.text for line in bare if line.block.tag == bare[0].block.tag == "td"}) > 3:
            bare = []  # a column of prices
        found += ((e.at, self._with_label(e)) for e in bare if e.at - bare[0].at < 5)
        return amounts.current_price("\n".join(text for _, text in sorted(found)))

    def _with_label(self, line: Line) -> str:
        """A price with the few words that stand over it, such as "RRP" or "You save"."""
        before = self._lines.all[line.at - 1]
        is_label = before.text.count(" ") < 3 and not any(map(str.isdigit, before.text))
        is_beside = before.block.getparent() is line.block.getparent() and not before.is_link
        is_label = is_label and is_beside and before is not self._title.line and not before.rank
        return f"{before.text} {line.text}" if is_label else line.text

    def _is_price(self, line: Line, *, most_words: int) -> bool:
        """Whether a line is about a price: it is marked as one, or has few other words."""
        if not any(map(str.isdigit, line.text)) or not amounts.current_price(line.text):
            return False
        marks = {w for p in line.pieces for e in self._near(p.element) for w in marks_of(e)}
        is_other = (
            any(piece.link is not None for piece in parts_of(line))
            or phrases("attributes", "labels", "other_offer").find(line.text)
            or phrases("attributes", "labels", "other_amount").find(
                " ".join(marks - {"off", "discount"})
            )
        )
        if not marks.isdisjoint(entries("attributes", "marks", "price")):
            most_words = 6
        return (
            not is_other
            and sum(len(word) > 3 and word.isalpha() for word in words(line.text)) <= most_words
        )

    def _bylines(self) -> Iterator[list[str]]:
        rest = self._title.rest
        if name := patterns.responsibility(rest) or names.byline(rest.removeprefix("/ ")):
            yield [name]
        for line in (*self._under, *self._before[:1]):
            if (name := names.byline(line.text)) and SHAPES["person"](name.split(", ")[0]):
                yield people_in([line], [name])

    def _people(self) -> Iterator[list[str]]:
        """A name right under or over the title, or after it in the window's."""
        for line in (*self._under[:2], *self._before[:1]):
            found = people_in([line], [line.text])
            if all(map(patterns.people, found)) and (
                self._in_window(found[0]) or (has_given_name(found[0]) and line.is_link)
            ):
                yield found
        for window in self._windows:
            rest = window.partition(self._title.text)[2].strip(" ,")
            if (
                rest
                and (name := names.byline(re.split(r" ?[(:|]", rest)[0]))
                and patterns.people(name)
            ):
                yield [name]

    def _imprints(self, year: TopicField) -> Iterator[Claim]:
        organisation = self._main.get("organisation")
        for line in self._under:
            name = imprint(line.text)
            found = patterns.published_year(line.text) or (name and dates.lone_year(line.text))
            if found:
                yield Claim(year, [found])
            if found and name and organisation:
                yield Claim(organisation, [name])

    def _organisations(self) -> Iterator[str]:
        """A name by the title that has a legal form, or that the window's title has too."""
        at = re.compile(rf"(?:^| ){any_of(*entries('record_pages', 'page', 'at'))} (.+)")
        rest = self._title.rest.strip(" /–—-|")
        beside = [
            rest,
            *(t for line in (*self._under[:4], *self._before[:2]) for t in _texts(line)),
        ]
        for text in beside:
            name = found[1] if (found := at.match(text)) else text
            is_firm = has_legal_form(name) or (found and name[0].isupper())
            if self._is_name(name) and (is_firm or text == rest or self._in_window(name)):
                yield name
        for window in self._windows:
            for part in segments(window.partition(self._title.text)[2]):
                if (found := at.search(part)) and self._is_name(name := found[1].split(" in ")[0]):
                    yield name
        if (
            self._under
            and len(beside) > 2
            and self._is_name(beside[1])
            and _is_place(beside[2])
            and self._under[0].pieces[0].link is not None
        ):
            yield beside[1]
        yield from (t for t in beside[:3] if self._is_name(t) and names.is_organisation(t))
        # A recruiting service shows the employer's logo, and names it in the window's title.
        images = islice((e for e in self._lines.spans if e.tag == "img"), 5)
        logos = {text_key(e.get("alt", "")[:_LONGEST]).removesuffix(" logo") for e in images}
        for part in (part for window in self._windows for part in segments(window)):
            is_board = site_terms(self._topic).find(part)
            if text_key(part) in logos and self._is_name(part) and not is_board:
                yield part

    def _is_name(self, text: str) -> bool:
        is_site = "".join(text_key(text).split()) in self._site_names
        is_other = is_site or text in self._title.text or patterns.known_place(text)
        is_field = phrases("attributes", "labels", "departments").find(text) == [text_key(text)]
        return bool(patterns.short_name(text)) and not (
            is_other or is_field or meaning_of(text, self._topic)
        )

    def _in_window(self, text: str) -> bool:
        """Whether the window's title has a text beside the record's title."""
        title, windows = self._title.text.casefold(), map(str.casefold, self._windows)
        return any(title[:8] in e and text.casefold() in e.replace(title, "") for e in windows)

    def _is_posting_day(self, text: str) -> bool:
        """Whether a text is only a date or an age, or has a word such as "Posted" before one."""
        if not dates.lone_date(text):
            return False
        meaning = meaning_of(text.partition(" ")[0], self._topic)
        return text[0].isdigit() or bool(meaning and meaning.field is self._main["date"])

    def _near(self, element: HtmlElement) -> list[HtmlElement]:
        return [each for each in lineage(element) if len(self._lines.spans[each]) <= 2][:5]

    def _marked(self) -> Iterator[Claim]:
        """The texts whose classes, links or icons name a field."""
        for line in (*self._after, *self._before):
            found: dict[TopicField, dict[HtmlElement, str]] = {}
            for piece in line.pieces:
                if found and piece.link is not None and piece.link.get("href", "")[:1] == "#":
                    continue  # "About us" after a firm's name
                named = ((self._field_of(each), each) for each in self._near(piece.element))
                field, element = next((each for each in named if each[0]), (None, line.block))
                if field:
                    marked = found.setdefault(field, {})
                    marked[element] = marked.get(element, "") + piece.text
            for field, marked in found.items():
                texts = [e.get("datetime") or squash(text) for e, text in marked.items()]
                texts = [text for text in texts if text and SHAPES[field.type](text)]
                if field.type == "organisation":
                    texts = list(filter(self._is_name, texts))
                is_other = phrases("attributes", "others", field.type).find(line.text)
                if texts and not (is_other and field.type in ("date", "year", "person")):
                    yield Claim(field, texts)

    def _field_of(self, element: HtmlElement) -> TopicField | None:
        namer = namer_for(self._topic)
        for key in _mark_keys(element):
            column = namer.column(("mark", key))
            field = self._topic.field_named(column.name) if column else None
            if field is None or field.type not in SHAPES or field.type == "price":
                continue
            # Any link of a search may carry its place along.
            if (
                field.type == "place"
                and key.startswith("href=")
                and not patterns.known_place(text_of(element))
            ):
                continue
            is_other = phrases("attributes", "others", field.type).find(" ".join(marks_of(element)))
            return None if is_other else field
        return None


def _texts(line: Line) -> list[str]:
    """The values that a line may hold side by side."""
    found: list[str] = []
    for part in parts_of(line):
        for text in re.split(" ?[|·•] ?", part.text):
            found += (
                [text]
                if _is_pay(text)
                else re.split(r"(?<![\dkK]) [/–—-] | [/–—-] (?![\d$£€])", text)
            )
    return list(filter(None, found))


def _mark_keys(element: HtmlElement) -> Iterator[str]:
    yield from (f"{name}={value}" for name in _NAMING if (value := element.get(name)))
    yield from (f"class={name}" for name in element.get("class", "").split()[:6])
    yield from (
        f"href={''.join(word)}" for word in _LINK_WORD.findall(element.get("href", "")[:300])
    )
    if element.get("datetime"):
        yield "class=date"
    for icon in (element.getprevious(), *element[:1]):
        if icon is not None and icon.tag in ("i", "svg") and not (icon.text or "").strip():
            said = (
                f"{icon.get('class', '')} {icon.get('aria-label', '')} {icon.get('data-icon', '')}"
            )
            yield from (f"icon={name}" for name in said.split()[:6] if name_words(name))
