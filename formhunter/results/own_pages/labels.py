"""The labelled values of a page, and the field of a topic that a label names."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise, takewhile
from typing import NamedTuple

from lxml.html import HtmlElement

from formhunter.common.text import legible, name_words, text_key
from formhunter.common.word_lists import entry_set, phrases, word_lists, word_set
from formhunter.page.visible import HEADINGS
from formhunter.results.attributes.reference import english_label
from formhunter.results.own_pages.lines import Line, Lines, Piece, parts_of
from formhunter.results.records.tree import is_title_label
from formhunter.topics import Topic, TopicField

_LONGEST_LABEL = 40
_LABEL = r"(?:\d\. )?[^\W\d][^:：!?|;]{0,39}?"
_LABELLED = re.compile(rf"({_LABEL}) ?[:：](?!//)(?!(?<=\d:)\d) ?(.*)")
_ASIDE = re.compile(r" ?[(（][^()（）]*[)）]")
_BEFORE_FIGURE = re.compile(r"([^\W\d]+(?: [^\W\d]+){0,2}?)(?:-1[03])? (?=\W{0,2}\d|\w{3,9}\.? \d)")
_MARC_ROW = re.compile(r"(\d{3})\b.{0,12}?((?:[|$‡_]|\$\$)[a-z0-9].*)")
_SUBFIELD = re.compile(r"(?:[|‡]|\$\$?|(?<!\w)_)([a-z0-9]) ?")
_FIGURE = re.compile(r"(?i)^(?!\W*(?:isbn|ean|gtin)\W?1[03]\W*$)(?:\d\. )?\D+\d")
_FIGURES = ("year", "date", "isbn", "price", "salary")


class Pair(NamedTuple):
    """A label and its value."""

    label: str
    texts: tuple[str, ...]
    """One for each line of the value."""
    lines: tuple[Line, ...]
    """Those of the label and of the value."""

    @property
    def text(self) -> str:
        return "; ".join(self.texts)


class Meaning(NamedTuple):
    """The field that a label names."""

    field: TopicField
    is_weak: bool
    """Any other label of the field is surer."""


@lru_cache(maxsize=8192)
def meaning_of(label: str, topic: Topic) -> Meaning | None:
    """What a label names. It must be all about the field: "Author's e-mail" names none."""
    # A topic takes a figure beside a label for a filler, but here it is a value.
    if len(label) > _LONGEST_LABEL or _FIGURE.search(label):
        return None
    bare = _ASIDE.sub("", label) or label
    for table in ("weak_labels", "labels"):
        english = _english(table).get(text_key(label)) or _english(table).get(text_key(bare))
        if english and (field := topic.field_for(english)):
            return Meaning(field, table == "weak_labels" and topic.field_named(bare) is None)
    field = topic.field_for(bare) or topic.field_for(english_label(bare) or "")
    if field is None:
        return _by_last_word(bare, topic)
    said = " ".join(name_words(label))
    if text_key(bare) in map(text_key, (field.name, *field.synonyms)):
        return Meaning(field, is_weak=False)
    if phrases("record_pages", "qualifiers", "original").find(said):
        return Meaning(field, is_weak=True) if field.type == "year" else None
    is_other = phrases("record_pages", "qualifiers", "other").find(said)
    if is_other or phrases("attributes", "others", field.type).find(said):
        return None
    # A "Location name" may be that of a building.
    return Meaning(field, is_weak=field.type == "place" and said.endswith(" name"))


def _by_last_word(label: str, topic: Topic) -> Meaning | None:
    """The meaning of "Posting job title", and of a shop's name for its own price."""
    general = word_set("record_pages", "page", "headings")
    rest = [word for word in name_words(label) if word not in general]
    if rest and is_title_label(rest[-1]) and (field := topic.field_for(" ".join(rest))):
        return Meaning(field, is_weak=False)
    field = topic.field_for(rest[-1]) if len(rest) == 2 else None
    is_other = phrases("attributes", "labels", "other_amount").find(label)
    return (
        Meaning(field, is_weak=True) if field and field.type == "price" and not is_other else None
    )


def names_description(label: str, topic: Topic) -> bool:
    if len(label) > _LONGEST_LABEL:
        return False
    return " ".join(name_words(label)) in _description_labels(topic)


def prose_field(topic: Topic) -> TopicField:
    """The field for a record's running text. Any record may have a description."""
    found = next((each for each in topic.fields if each.is_prose), None)
    return found or topic.field_named("description") or TopicField("description")


@lru_cache(maxsize=16)
def _description_labels(topic: Topic) -> frozenset[str]:
    field = prose_field(topic)
    own = map(text_key, (field.name, *field.synonyms))
    return entry_set("record_pages", "description", "headings").union(own)


@cache
def _english(table: str) -> dict[str, str]:
    labels = word_lists("record_pages")[table]
    return {text_key(label): english for english in labels for label in labels[english]}


def pairs_in(lines: Lines, own: list[Line], topic: Topic) -> list[Pair]:
    """The labelled values among the lines `own`, in reading order."""
    return _Reader(lines, own, topic).pairs()


def _labels_control(line: Line) -> bool:
    """Whether a line is the label of a form's control, which has no value to read."""
    label = line.pieces[0].element
    controls = "*[self::select or self::textarea or self::input[not(@type='hidden')]]"
    path = f"boolean((.|following-sibling::*[1])/descendant-or-self::{controls})"
    return label.tag == "label" and bool(label.xpath(path))


def _label_in(line: Line) -> str:
    return re.split("[:：]", line.text[: 2 * _LONGEST_LABEL], maxsplit=1)[0]


def _is_marked_label(element: HtmlElement) -> bool:
    """By its class alone: some frameworks call any text a label in its ID."""
    marks = name_words(element.get("class", "")[:100])
    return not entry_set("record_pages", "markup", "label").isdisjoint(marks[-1:])


def _is_one_of_two(element: HtmlElement) -> bool:
    parent = element.getparent()
    return parent is not None and len(parent) == 2 and parent[0] is element


class _Reader:
    def __init__(self, lines: Lines, own: list[Line], topic: Topic) -> None:
        self._lines = lines
        self._own = {line.at: line for line in own}
        self._topic = topic

    def pairs(self) -> list[Pair]:
        found = [*self._marc(), *self._columns()]
        taken = {line.at for pair in found for line in pair.lines}
        for line in self._own.values():
            if line.at not in taken and line.block.tag != "h1" and not _labels_control(line):
                for pair in self._at(line):
                    found.append(pair)
                    # Any other value may be a section, whose lines have labels of their own.
                    if len(pair.lines) < 5 and meaning_of(pair.label, self._topic):
                        taken.update(each.at for each in pair.lines)
                    else:
                        taken.update(e.at for e in pair.lines if not self._is_known(_label_in(e)))
        return sorted(found, key=lambda pair: pair.lines[0].at)

    def _is_known(self, label: str) -> bool:
        return bool(meaning_of(label, self._topic)) or names_description(label, self._topic)

    def _at(self, line: Line) -> Iterator[Pair]:
        labelled = _LABELLED.fullmatch(line.text)
        if labelled and self._is_narrowed(line, labelled[2]) and (value := self._value_after(line)):
            yield Pair(labelled[2], tuple(each.text for each in value), (line, *value))
        elif labelled and labelled[2] and not self._starts_with_label(line, labelled[1]):
            if labelled[1].count(" ") < 5 and not (
                line.is_link and not self._is_known(labelled[1])
            ):
                yield from (Pair(label, (text,), (line,)) for label, text in self._inline(line))
        elif not line.text.endswith((":", "：")) and (pair := self._side_by_side(line)):
            yield pair
        elif labelled or self._is_label(line):
            label = labelled[1] if labelled else line.text
            if value := self._value_after(line):
                texts = (each.text.lstrip(":： ") for each in value)
                yield Pair(label, tuple(filter(None, texts)), (line, *value))
        elif len(line.text) < 2 * _LONGEST_LABEL and (found := _BEFORE_FIGURE.match(line.text)):
            meaning = meaning_of(found[1], self._topic)
            if meaning and meaning.field.type in _FIGURES and not line.is_link:
                yield Pair(found[1], (line.text[found.end() :],), (line,))

    def _is_narrowed(self, line: Line, rest: str) -> bool:
        """Whether a row's first cell is a label in two steps, such as "Location: City"."""
        is_cell = line.block.tag in ("td", "th") and _is_one_of_two(line.block)
        return is_cell and bool(rest and meaning_of(rest, self._topic))

    def _starts_with_label(self, line: Line, before_colon: str) -> bool:
        """Whether a line's colon is in its value, as in "<b>Published</b> London: Faber"."""
        first = legible(line.pieces[0].text).rstrip(":： ")
        is_apart = line.pieces[0].element is not line.block and len(first) < len(before_colon)
        return is_apart and self._is_known(first) and not self._is_known(before_colon)

    def _inline(self, line: Line) -> Iterator[tuple[str, str]]:
        """The pairs of a line such as "Pages: 320 | Year: 1998"."""
        text = line.text
        starts = {0}
        if text.count(":") + text.count("：") > 1 and len(text) < 600:
            starts |= {gap.end() for gap in re.finditer(r" ?[|·•] ", text)}
            for word in re.finditer(r"(?<=[ ,;])(?=((?:\w+ )?[\w-]+) ?[:：])", text):
                last = max(start for start in starts if start <= word.start())
                is_after_value = re.search(r"[:：] ?\S", text[last : word.start()])
                if is_after_value and word[1][0].isupper() and meaning_of(word[1], self._topic):
                    starts.add(word.start())
        for start, end in pairwise([*sorted(starts), len(text)]):
            if (found := _LABELLED.fullmatch(text[start:end].strip(" |·•,;"))) and found[2]:
                yield found[1], found[2]

    def _side_by_side(self, line: Line) -> Pair | None:
        """The pair in "<b>Publisher</b> Faber", which has no colon."""
        if len(line.pieces) < 2 or line.block.tag in HEADINGS:
            return None
        first, *rest = parts_of(line) or line.pieces[:1]
        if not rest or first.element is line.block or first.link is not None:
            return None
        if len(line.text) > 5 * _LONGEST_LABEL and not names_description(first.text, self._topic):
            return None
        value = line.text.partition(first.text)[2].strip(" –—-")
        is_marked = _is_marked_label(first.element) and re.fullmatch(_LABEL, first.text)
        is_named = self._is_known(first.text) or is_marked or self._is_among_rows(line, first)
        return Pair(first.text, (value,), (line,)) if value and is_named else None

    def _is_among_rows(self, line: Line, first: Piece) -> bool:
        """Whether a line starts in the markup in which a line beside it has a known label."""
        beside = (self._own.get(line.at + step) for step in (-2, -1, 1, 2))
        starts = (each.pieces[0] for each in beside if each and each.block.tag == line.block.tag)
        return bool(re.fullmatch(_LABEL, first.text)) and any(
            (each.element.tag, each.element.get("class"))
            == (first.element.tag, first.element.get("class"))
            and meaning_of(legible(each.text), self._topic)
            for each in starts
        )

    def _is_label(self, line: Line) -> bool:
        """Whether a line without a colon is the name of what follows it."""
        if len(line.text) > _LONGEST_LABEL or not re.fullmatch(_LABEL, line.text):
            return False
        holder = self._lines.holder(line)
        if holder is None:
            is_apart = line.pieces[0].element is not line.block and not line.is_link
            return is_apart and self._is_known(line.text)
        if holder.tag in ("dt", "th"):
            return True
        if holder.tag in ("li", "dd"):
            return False
        if line.is_link:
            after = self._own.get(line.at + 1)
            is_row = _is_one_of_two(holder) and after is not None and not after.is_link
            return is_row and bool(meaning_of(line.text, self._topic))
        if holder.tag == "td":
            is_before_colon = line.at + 1 in self._own and self._own[line.at + 1].text[:1] == ":"
            return self._is_known(line.text) or _is_one_of_two(holder) or is_before_colon
        return self._is_known(line.text) or (_is_marked_label(holder) and _is_one_of_two(holder))

    def _value_after(self, label: Line) -> list[Line]:
        holder = self._lines.holder(label)
        after = self._own.get(label.at + 1)
        if after is None:
            return []
        if holder is None or (holder.tail or "").strip():
            is_near = after.at in self._lines.spans[label.block] or holder is not None
            found = (
                [after] if is_near and not _LABELLED.fullmatch(after.text[:_LONGEST_LABEL]) else []
            )
            if found and after.block.tag == "li" and after.block is not label.block:
                items = (after.block, *after.block.itersiblings("li"))
                found = [e for item in items for e in self._lines.of(item) if e.at in self._own]
        else:
            found = [
                line
                for element in self._value_elements(holder)
                for line in self._lines.of(element)
                if line.at in self._own and line.at > label.at
            ]
            if holder.tag in ("dt", "th", "td") and not (found and found[0].text.endswith(":")):
                return found
        is_label = found and (
            found[0].text.endswith((":", "：")) or self._is_known(_label_in(found[0]))
        )
        return [] if is_label else found

    def _value_elements(self, holder: HtmlElement) -> list[HtmlElement]:
        following = holder.itersiblings()
        if holder.tag == "dt":
            return list(takewhile(lambda each: each.tag == "dd", following))
        value = next((each for each in following if each.tag != "br"), None)
        if value is not None and [line.text for line in self._lines.of(value)] in ([":"], ["："]):
            value = value.getnext()
        if value is None or value.tag in ("th", "dt"):
            return []
        return [value]

    def _columns(self) -> Iterator[Pair]:
        """The cells of a table that has one row under its headings."""
        for table in (e for e in self._lines.spans if e.tag == "table"):
            rows = table.xpath("(tr|*/tr)[position() < 4]")
            if len(rows) != 2 or len(rows[0]) != len(rows[1]) or rows[1].find("th") is not None:
                continue
            heads = [self._lines.of(cell) for cell in rows[0]]
            known = sum(len(head) == 1 and self._is_known(head[0].text) for head in heads)
            if all(cell.tag == "th" for cell in rows[0]) or known > len(heads) / 2:
                for head, cell in zip(heads, rows[1], strict=True):
                    value = [line for line in self._lines.of(cell) if line.at in self._own]
                    if len(head) == 1 and len(head[0].text) <= _LONGEST_LABEL:
                        texts = tuple(line.text for line in value)
                        yield Pair(head[0].text.rstrip(":： "), texts, (*head, *value))

    def _marc(self) -> Iterator[Pair]:
        """The main fields of a record that is shown with its MARC tags."""
        if not any(line.text.startswith("245") for line in self._own.values()):
            return
        for line in self._own.values():
            row = next(line.block.iterancestors("tr"), None) if len(line.text) == 3 else None
            shown = [line] if row is None else self._lines.of(row)
            if found := _MARC_ROW.fullmatch(" ".join(each.text for each in shown)):
                _, *parts = _SUBFIELD.split(found[2])
                subfields = list(zip(parts[::2], parts[1::2], strict=True))
                yield Pair(found[1], (), tuple(shown))
                for key, (label,) in word_lists("record_pages")["marc"].items():
                    if key[:3] == found[1]:
                        text = " ".join(text for code, text in subfields if code in key[3:])
                        yield Pair(label, (legible(text).rstrip(" /:;,"),), tuple(shown))
