"""Reading the record that a page is about."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import islice, pairwise

from propcache import cached_property

from formhunter.common.redaction import names_credential
from formhunter.common.text import name_words, text_key
from formhunter.common.times import age, shows_day_first
from formhunter.common.values import ISBN, PRICE, SALARY
from formhunter.common.word_lists import phrases
from formhunter.page import Page
from formhunter.results.attributes import amounts, names, patterns
from formhunter.results.attributes.cells import Cells
from formhunter.results.attributes.columns import Column, Pattern
from formhunter.results.attributes.dates import cited_year, lone_year
from formhunter.results.attributes.naming import main_fields, named_columns, namer_for
from formhunter.results.attributes.reading import fields_from, read_cells
from formhunter.results.attributes.reference import has_legal_form
from formhunter.results.model import Record, Value
from formhunter.results.own_pages import structured
from formhunter.results.own_pages.description import Description, DescriptionFinder
from formhunter.results.own_pages.documents import document_of, read_document
from formhunter.results.own_pages.identity import contradicts
from formhunter.results.own_pages.labels import (
    Pair,
    meaning_of,
    names_description,
    pairs_in,
    prose_field,
)
from formhunter.results.own_pages.lines import Lines, digest, parts_of, place_keys
from formhunter.results.own_pages.template import Template
from formhunter.results.own_pages.titles import Title, TitleFinder, is_title_of, window_titles
from formhunter.results.own_pages.unlabelled import SHAPES, Claim, Surroundings, imprint, people_in
from formhunter.topics import Topic, TopicField
from formhunter.topics.model import ValueType

NO_TOPIC = Topic("", fields=(TopicField("price", "price"), TopicField("isbn", "isbn")))
"""What is sought with no topic, as on result pages."""

_LONGEST_VALUE = 300
_BESIDE: tuple[ValueType, ...] = ("year", "organisation", "price")
_MOST_LABELS = 60
_BLANK = 300
"""A page with less text leaves it to a script to show its record."""
_EDITION = re.compile(r" ?; .*| / .*| ?\([^()]*\d{4}\).*|, [^,]{0,15}\d{4}\b.*")


def read_record_page(
    page: Page,
    listed: Record | None,
    template: Template | None,
    topic: Topic | None,
    time: datetime | None = None,
) -> Record | None:
    """The title and fields that the page itself states. Ages count from `time`.

    None if the page is about another record than `listed`, or about no record.
    """
    if (document := document_of(page)) is not None:
        return read_document(page, document, listed, topic or NO_TOPIC, time)
    own = OwnPage.of(page, listed, template or Template(), topic or NO_TOPIC)
    return own.record(time) if own else None


class OwnPage:
    """A page whose title is known, and all that it says of its record."""

    @classmethod
    def of(
        cls, page: Page, listed: Record | None, template: Template, topic: Topic
    ) -> "OwnPage | None":
        """None if the page has no title, or neither the title nor an identifier of `listed`."""
        lines = Lines(page.root)
        meta = structured.meta_tags(page)
        declared = [structured.name_of(each) for each in structured.declared_things(page, topic)]
        finder = TitleFinder(page, meta, declared, frozenset(template.fixed), topic)
        title = finder.find(
            lines, pairs_in(lines, lines.own(None), topic), listed.title if listed else None
        )
        if title is None:
            return None
        is_named = listed is None or is_title_of(listed.title, title.text)
        own = cls(page, lines, title, finder.site_names, listed, template, topic)
        return own if is_named or (listed and own.shares_identifier(listed)) else None

    def __init__(
        self,
        page: Page,
        lines: Lines,
        title: Title,
        site_names: set[str],
        listed: Record | None,
        template: Template,
        topic: Topic,
    ) -> None:
        self.page, self.lines, self.title = page, lines, title
        self._listed, self._template, self._topic = listed, template, topic
        self._main = {each.type: each for each in main_fields(topic)}
        self._meta = structured.meta_tags(page)
        self.windows = window_titles(page, self._meta)
        self.own = lines.own(title.line)
        pairs = pairs_in(lines, self.own, topic)
        # A title in a table's cell is not the label of the next cell.
        self._pairs = _without_lists([pair for pair in pairs if pair.label != title.text])
        own = {line.at for line in self.own}
        unread = {
            e for e, span in lines.spans.items() if span and len(span) < 9 and own.isdisjoint(span)
        }
        things = structured.declared_things(page, topic, unread)
        self._things = [t for t in things if is_title_of(structured.name_of(t), title.text)]
        self._is_blank = sum(len(line.text) for line in self.own) < _BLANK
        self.description = self._find_description()
        self._prose = {line.at for line in self.description.lines}
        taken = self._prose | {line.at for pair in self._pairs for line in pair.lines[:4]}
        free = [line for line in self.own if line.at not in taken]
        named = [*self.windows, *self._meta.get("og:description", ())[:1]]
        self._around = Surroundings(lines, free, title, named, site_names, topic)

    def record(self, time: datetime | None = None) -> Record | None:
        """None if the page states too little to be a record's, or contradicts the listing."""
        chosen = self._chosen()
        cells: Cells = {}
        columns = []
        for name, claim in chosen.items():
            columns.append(column := self._column(claim.field, claim.label or name))
            cells["heading", column.key] = list(claim.texts)
        labelled = self._labelled({claim.label for claim in chosen.values()}, chosen)
        for column in named_columns([("heading", label) for label in labelled], self._topic):
            if column.name.endswith(("_min", "_max")):
                columns.append(column)
                cells["heading", column.key] = [str(labelled[column.key])]
        record = read_cells(
            columns, self.page, Record(self.title.text, self.page.url, labelled), cells, time
        )
        fields = dict(record.fields)
        if self.description.text:
            fields[prose_field(self._topic).name] = self.description.text
        record = Record(record.title, record.url, fields)
        if self._listed is not None:
            shown = " ".join((*self.windows, *(line.text for line in self.own)))
            is_shown = bool(self.title.line or self._things or chosen)
            is_own = is_shown and not contradicts(self._listed, record, shown, self._topic)
        else:
            # An article has a date too.
            undated = sum(claim.field.type != "date" for claim in chosen.values())
            signs = (
                undated + (len(chosen) - undated + len(labelled)) // 2 + bool(self.description.text)
            )
            is_own = bool(self._things) or signs > 1
        return record if is_own else None

    def shares_identifier(self, listed: Record) -> bool:
        claims = (claim for claim in self._chosen().values() if claim.field.identifies)
        return any(
            self.value_of(claim.field, list(claim.texts)) == listed.fields.get(claim.field.name)
            for claim in claims
        )

    @cached_property
    def places(self) -> dict[str, str]:
        """The texts that a template may name, by the digests of their labels or their places."""
        found = {key: text for key, _, text in place_keys(self._around.lines)}
        pairs = (pair for pair in reversed(self._pairs) if pair.texts)
        return found | {label_key(pair.label): pair.text for pair in pairs}

    @cached_property
    def labels(self) -> dict[str, str]:
        """The labels among the keys of `places`."""
        return {label_key(pair.label): pair.label for pair in self._pairs}

    @cached_property
    def day_orders(self) -> frozenset[bool]:
        """For each order that the page's dates prove, whether the day comes first."""
        texts = (line.text for line in self.own if len(line.text) < _LONGEST_VALUE)
        return frozenset(order for text in texts if (order := shows_day_first(text)) is not None)

    def value_of(self, field: TopicField, texts: list[str]) -> Value | None:
        return fields_from(self._column(field, field.name), texts).get(field.name)

    def _column(self, field: TopicField, key: str) -> Column:
        pattern: Pattern = "whole"
        if field.type == "date":
            orders = self.day_orders or {self._template.day_first}
            pattern = (
                "day_first" if orders == {True} else "month_first" if orders == {False} else pattern
            )
        return Column(
            name=field.name, type=field.type, key=f"{key} ({field.name})", pattern=pattern
        )

    def _find_description(self) -> Description:
        fixed = frozenset(self._template.fixed)
        finder = DescriptionFinder(
            self.lines, self.own, self.title, self._pairs, fixed, self._topic
        )
        things = self._things or ([self._scripted] if self._is_blank and self._scripted else [])
        previews = [
            text for name in ("og:description", "description") for text in self._meta.get(name, ())
        ]
        return finder.find(
            max(map(structured.description_of, things), key=len, default=""), previews
        )

    @cached_property
    def _scripted(self) -> structured.Thing | None:
        return structured.scripted_thing(self.page, self.title.text)

    def _chosen(self) -> dict[str, Claim]:
        """For each field, the surest claim that gives a value, or else an age or nought."""
        chosen: dict[str, Claim] = {}
        last_resorts: dict[str, Claim] = {}
        for claim in self._claims():
            field = claim.field
            if field.name in chosen or field.is_title or field is prose_field(self._topic):
                continue
            short = (text for text in claim.texts if len(text) <= _LONGEST_VALUE)
            texts = [_bare(field, text) for text in short if "://" not in text]
            value = self.value_of(field, texts)
            if (field.type == "price" and value == 0) or (
                field.type == "date" and value is None and any(map(age, texts))
            ):
                last_resorts.setdefault(field.name, claim)
            elif value is not None:
                chosen[field.name] = claim._replace(texts=texts)
        found = last_resorts | chosen
        return {each.name: found[each.name] for each in self._topic.fields if each.name in found}

    def _claims(self) -> Iterator[Claim]:
        """All that may give a value, the surest first."""
        for name, key in self._template.places.items():
            field, text = self._topic.field_named(name), self.places.get(key)
            if field and text and (key in self.labels or SHAPES.get(field.type, bool)(text)):
                yield Claim(field, [text], self.labels.get(key, ""))
        # A label in the running text may speak of something else, such as a branch of the firm.
        blocks = {line.block for line in self.description.lines if len(self._prose) > 3}
        outside = [
            p
            for p in self._pairs
            if p.lines[0].at not in self._prose and p.lines[0].block not in blocks
        ]
        labelled = list(self._labelled_claims(outside, weak=False))
        # Structured data has codes where the page has words: "FULL_TIME", "en".
        yield from (claim for claim in labelled if claim.field.type == "text")
        isbns = self._isbns()
        for thing in self._things:
            yield from self._declared(structured.values_of(thing, isbns[0] if isbns else None))
        if (field := self._main.get("price")) and (price := self._around.price(self._pairs)):
            yield Claim(field, [price])
        yield from labelled
        yield from self._declared(structured.meta_values(self._meta))
        if (field := self._main.get("isbn")) and len(set(isbns)) == 1:
            yield Claim(field, isbns)
        yield from self._around.claims()
        yield from self._labelled_claims(self._pairs, weak=False)
        yield from self._labelled_claims(outside, weak=True)
        yield from self._cited()
        yield from self._promised()
        if self._is_blank and self._scripted:
            claims = self._declared(structured.values_of(self._scripted))
            # A script's whole number may count in cents.
            yield from (c for c in claims if c.field.type != "price" or not c.texts[0].isdigit())

    def _cited(self) -> Iterator[Claim]:
        """What a description says that is only a citation: "By Ann Lee. Published in 1998."."""
        text = self.description.text
        person, year = self._main.get("person"), self._main.get("year")
        if person and len(text) < _LONGEST_VALUE and names.byline(text):
            yield Claim(person, [(patterns.credit(text) or "").replace("..", ".")])
            yield from [Claim(year, [patterns.published_year(text) or ""])] if year else ()

    def _promised(self) -> Iterator[Claim]:
        """The range in the one sentence of the description that calls it pay."""
        field = self._main.get("salary")
        found = {
            sentence[first.start() :].rstrip(".")
            for sentence in re.split(r"(?<=\w{3}\.) |\n", self.description.text if field else "")
            if len(sentence) < _LONGEST_VALUE and (first := next(PRICE.find(sentence), None))
            if self._topic.field_for(sentence[: first.start()][-60:], loosely=True) is field
            if len(list(PRICE.find(sentence))) == 2
        }
        if field and len(found) == 1 and all(SALARY.parse(text) for text in found):
            yield Claim(field, list(found))

    def _isbns(self) -> list[str]:
        """The ISBNs in the page's names for itself, or else in its own short lines."""
        if "isbn" not in self._main:
            return []
        shown = [
            pair.label + " " + pair.text for pair in self._pairs if len(pair.text) < _LONGEST_VALUE
        ]
        shown += (
            e.text
            for e in self.own
            if len(e.text) < 100 and e.at not in self._prose and not e.is_link
        )
        # A link that is only called "ISBN" has the number in its address.
        linked = [
            f"ISBN {part}"
            for line in self.own
            if "isbn" in line.text[:100].lower()
            for piece in line.pieces
            if piece.link is not None and text_key(piece.text) == "isbn"
            for part in re.split("[/=&?:]", piece.link.get("href", "")[:300])
        ]
        for texts in (self.windows, shown, linked):
            found = [
                isbn for text in texts for each in ISBN.find(text) if (isbn := ISBN.parse(each[0]))
            ]
            if found:
                return found
        return []

    def _declared(self, values: Mapping[str, str]) -> Iterator[Claim]:
        namer = namer_for(self._topic)
        for key in sorted(
            values, key=lambda key: (not self._topic.field_named(key), key.count("."))
        ):
            column = namer.column(("linked_data", key))
            field = self._topic.field_named(column.name if column else None)
            if key.startswith("gtin"):
                field = self._main.get("isbn")
            is_other = field and phrases("attributes", "others", field.type).find(
                " ".join(name_words(key))
            )
            if field and not (is_other and column and column.name != "deadline"):
                yield Claim(
                    field, values[key].split("; ") if field.type == "person" else [values[key]]
                )

    def _labelled_claims(self, pairs: list[Pair], *, weak: bool) -> Iterator[Claim]:
        beside: list[Claim] = []
        for pair in sorted(pairs, key=lambda each: each.lines[0].is_hidden):
            meaning = meaning_of(pair.label, self._topic)
            if weak and not meaning and pair.texts and patterns.known_place(pair.label):
                yield from self._published(pair.texts[0])
            if not meaning or meaning.is_weak != weak or not pair.texts:
                continue
            field, shown = meaning.field, pair.lines[-len(pair.texts) :]
            if weak and field.type == "place" and not patterns.known_place(pair.texts[0]):
                continue
            if field.type == "person":
                yield Claim(field, people_in(shown, pair.texts), pair.label)
            elif field.type == "text":
                yield Claim(field, [pair.text], pair.label)
            elif field.type != "price" or not phrases("attributes", "labels", "other_offer").find(
                pair.label
            ):
                is_figure = field.type in ("isbn", "year")
                yield Claim(field, pair.texts if is_figure else pair.texts[:1], pair.label)
            beside += self._beside(field, pair)
        yield from beside

    def _published(self, text: str) -> Iterator[Claim]:
        """The publisher and the year after the town of "London: Faber, 1998. First edition"."""
        year, organisation = self._main.get("year"), self._main.get("organisation")
        if year and organisation and (found := re.match(r"(\D{2,60}), \[?c?(\d{4})\b", text)):
            yield from (Claim(organisation, [found[1]]), Claim(year, [found[2]]))

    def _beside(self, field: TopicField, pair: Pair) -> Iterator[Claim]:
        """The values that catalogues put with another: an imprint's two, and an ISBN's price."""
        year, organisation, price = (self._main.get(kind) for kind in _BESIDE)
        text = pair.texts[0]
        if year and field is organisation:
            found = patterns.dated_citation(pair.text) or cited_year(pair.text)
            yield Claim(year, [found or lone_year(text.partition(", ")[2]) or ""])
        elif organisation and field is year:
            parts = [p.text for p in parts_of(pair.lines[-len(pair.texts)]) if p.text in text]
            house = names.byline(re.split(r"\d{4},? ", text)[-1])  # "3 May 1998 by Faber"
            yield Claim(organisation, [house or imprint(text, parts) or ""])
        elif price and field.type == "isbn":
            yield Claim(price, [amounts.current_price(re.sub(r"^[\dXx -]{10,}", "", text)) or ""])

    def _labelled(self, used: set[str], chosen: Mapping[str, Claim]) -> dict[str, Value]:
        """The record's other labelled values, under the site's own labels."""
        if self._topic is NO_TOPIC and self._things:
            declared = structured.values_of(self._things[0]).items()
            found: dict[str, Value] = {
                key: text
                for key, text in declared
                if key.isalpha() and len(text) <= _LONGEST_VALUE and "://" not in text
                if key not in ("name", "title", "description", *chosen)
            }
        else:
            found = {}
        region = self._region()
        for pair in self._pairs:
            first, meaning = pair.lines[0], meaning_of(pair.label, self._topic)
            is_read = meaning and (meaning.field.name in chosen or meaning.field.is_title)
            is_read = is_read or ("isbn" in pair.label.lower() and "isbn" in chosen)
            is_own = first.at in region and first.at not in self._prose
            if is_own and not is_read and pair.label not in used and self._is_fact(pair):
                found.setdefault(pair.label, pair.text)
        return dict(islice(found.items(), _MOST_LABELS))

    def _is_fact(self, pair: Pair) -> bool:
        """Whether a pair is neither the site's own matter, a counter, nor about other records."""
        label = " ".join(name_words(pair.label))
        return 0 < len(pair.text) <= _LONGEST_VALUE and not (
            label.count(" ") > 4
            or pair.lines[0] is self.title.line
            or self.title.text.startswith(f"{pair.label}:")
            or phrases("record_pages", "page", "labels").find(label)
            or phrases("record_pages", "sections", "others").find(label)
            or f"{self._topic.name.lower()}s" in label.split()
            or names_credential(pair.label)
            or names_description(pair.label, self._topic)
        )

    def _region(self) -> range:
        """The lines of the smallest element with the title, the description and known labels."""
        known = [p.lines[0].at for p in self._pairs if meaning_of(p.label, self._topic)]
        if len(known) < 2:
            known += (
                a.lines[0].at
                for a, b in pairwise(self._pairs)
                if b.lines[0].at - a.lines[-1].at <= 1
            )
        title = [self.title.line.at] if self.title.line else []
        if not (held := [*title, *known, *self._prose]):
            return range(0)
        first, last = min(held), max(held)
        spans = (s for s in self.lines.spans.values() if first in s and last in s and len(s) > 1)
        span = min(spans, key=len, default=range(0))
        return range(max(span.start, first - 6), span.stop)


def label_key(label: str) -> str:
    return digest(f"label {text_key(label)}")


def _bare(field: TopicField, text: str) -> str:
    """A value without what record pages put around it and listings do not."""
    if field.type == "person":
        return patterns.without_nationality(re.sub(r" ?\(\W*\)", "", text))
    if field.type == "place":
        return (
            ""
            if has_legal_form(text) and not names.is_place(text) and not patterns.known_place(text)
            else text
        )
    if field.type == "organisation" and re.search(r" : |\d{4}", text):
        # "London : Faber, 1998" and "Faber; 2nd edition (3 May 1998)"
        name = re.sub(r"^[^:]{1,80} : ", "", text)
        return patterns.publisher(_EDITION.sub("", name)).strip(" ,[]")
    return text


def _without_lists(pairs: list[Pair]) -> list[Pair]:
    """The pairs, less those of a label that comes again and again, as it does in a list.

    Rows that follow each other with one label are one value.
    """
    merged: list[Pair] = []
    for pair in pairs:
        last = merged[-1] if merged else None
        if (
            last
            and last.label == pair.label
            and 0 < pair.lines[0].at - last.lines[-1].at <= 1
            and len(last.texts) < 20
        ):
            lines = (*last.lines, *pair.lines[len(pair.lines) - len(pair.texts) :])
            merged[-1] = Pair(pair.label, (*last.texts, *pair.texts), lines)
        else:
            merged.append(pair)
    counts = Counter(label for label, _ in {(pair.label, pair.text) for pair in merged})
    return [pair for pair in merged if counts[pair.label] < 3]
