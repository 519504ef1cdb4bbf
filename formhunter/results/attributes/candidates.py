"""The columns that might hold a name or a year, each with the features that the weights judge."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from statistics import fmean

from formhunter.common.text import is_unspaced, words
from formhunter.common.values import DATE, YEAR_PATTERN
from formhunter.common.word_lists import phrases
from formhunter.results.attributes import names, reference
from formhunter.results.attributes.cells import (
    LABELLED,
    LINKS,
    PICTURES,
    Cells,
    Place,
    packed_values,
)
from formhunter.results.attributes.columns import NAMED_SOURCES, Column, Pattern
from formhunter.results.attributes.naming import Hint, namer_for
from formhunter.results.attributes.patterns import (
    known_place,
    name_before_place,
    name_before_year,
    short_name,
)
from formhunter.results.attributes.reading import fields_from
from formhunter.topics import Topic, TopicField
from formhunter.topics.model import ValueType

# By type and source, the patterns to try. A named place is also tried whole.
PATTERNS: dict[str, dict[str, tuple[Pattern, ...]]] = {
    "place": {
        "heading": ("town", "place_after_name"),
        "piece": ("town", "known_place", "place_after_name"),
        "any_piece": ("known_place",),
        "line": ("known_places",),
    },
    "year": {
        "heading": ("lone_year", "imprint_year", "dated_citation"),
        "piece": ("lone_year", "dated_citation"),
        "any_piece": ("lone_year",),
        "line": ("imprint_year", "dated_citation"),
        "title": ("imprint_year",),
        "text": ("published_year",),
    },
    "person": {
        "heading": ("credit", "people", "responsibility"),
        "line": ("credit", "responsibility", "people", "first_names"),
        "piece": ("credit", "people", "short_name", "main_entry"),
        "any_piece": ("credit", "inverted_name"),
        "title": ("main_entry", "responsibility"),
    },
    "organisation": {
        "heading": ("short_name", "imprint", "name_before_place"),
        "line": ("imprint", "name_before_year"),
        "title": ("imprint",),
        "piece": ("workplace", "short_name", "name_before_place"),
    },
}
TRIMMED: dict[str, Pattern] = {
    "place": "bare_place",
    "organisation": "publisher",
    "year": "dated_citation",
}
"""By type, the pattern that a named place is read by if that mends any of its whole values."""
_TELLING_PATTERNS = frozenset(
    {"credit", "responsibility", "main_entry", "imprint", "imprint_year", "published_year"}
)
_LEAST_SHARE = 0.2
"""Of the records, that a column with no name must give a value."""
_LONGEST_TEXT = 200
_YEAR = re.compile(YEAR_PATTERN)
_TIME = re.compile(r"\d\d:\d\d")
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d[./]\d\d?[./]\d{4}")
_NO_NAME = re.compile(r"https?:|^/\S|_|^(?:true|false)$|^[\W\d]*$")

Values = tuple[str | None, ...]


@dataclass(frozen=True, slots=True)
class Candidate:
    """A column with what it reads from each of the sampled records, and its features."""

    column: Column
    values: Values
    features: Mapping[str, float]

    @property
    def is_plain(self) -> bool:
        """Whether its name or its wording tells what it is, whatever the records are about."""
        shown = {name for name, value in self.features.items() if value > 0.5}
        hints = {n.partition("=")[2] for n in shown if n.startswith(("name=", "markup=", "twin="))}
        if "name=label" in shown:
            return True
        if hints & {"label", "named", "ending"}:
            # Any record has a date, and may have a link whose address only happens to name a field.
            return "day" not in shown and not {"markup=link", "constant"} <= shown
        if "other" in hints:
            return False
        if self.column.type == "place":
            return {"place", "coverage"} <= shown and not shown & {"given_name", "lower_case"}
        is_name = self.column.type != "person" or bool(shown & {"person", "short_unspaced"})
        return is_name and self.column.pattern in _TELLING_PATTERNS


class Sample:
    """Some records of one source, in which candidates are sought."""

    def __init__(self, records: Sequence[Cells], topic: Topic) -> None:
        self._records = records
        self._namer = namer_for(topic)
        self._has_people = any(each.type == "person" for each in topic.fields)
        self._counts = Counter(place for cells in records for place in cells)
        self._shown = {p: [tuple(cells.get(p, ())) for cells in records] for p in self._counts}
        self._hinted: dict[tuple[str, Hint], set[str]] = defaultdict(set)
        """By a field's name and a hint, the texts that stand under a name with that hint."""
        for place in self._counts:
            if place[0] in NAMED_SOURCES:
                for hinted in self._namer.hints(place).items():
                    self._hinted[hinted].update(self._texts(place))
                    if hinted[1] == "other" and place[0] == "heading":
                        self._hinted[hinted].update(*map(packed_values, self._texts(place)))
        self._links = set(self._texts(LINKS))
        self._pictures = "\n".join(self._texts(PICTURES))
        self._pieces = [[key for source, key in cells if source == "piece"] for cells in records]
        self._blocks = [Counter(map(_block, keys)) for keys in self._pieces]

    def _texts(self, place: Place) -> Iterator[str]:
        return chain.from_iterable(self._shown.get(place, ()))

    def candidates(self, field: TopicField) -> Iterator[Candidate]:
        """The columns that give enough of the records a value of the field's type."""
        least = max(_LEAST_SHARE * len(self._records), min(2, len(self._records)))
        for place, count in self._counts.items():
            hints = self._namer.hints(place) if place[0] in NAMED_SOURCES else {}
            hint = hints.get(field.name, "none")
            is_named = hint in ("label", "named", "ending", "mentioned")
            patterns = PATTERNS[field.type].get(place[0], ())
            if is_named:
                patterns = (self._whole(place, field), *patterns)
            elif count < least or not patterns or not self._may_hold(place, field):
                continue
            seen = set()
            for pattern in patterns:
                column, values = self._read(place, field, pattern)
                if sum(map(bool, values)) >= (1 if is_named else least) and values not in seen:
                    seen.add(values)
                    is_whole = is_named and pattern is patterns[0]
                    features = self._features(
                        column, values, hint, "whole" if is_whole else pattern
                    )
                    if hint == "label" or features.get("other_event", 0) <= 0.5:
                        yield Candidate(column, values, features)

    def _read(self, place: Place, field: TopicField, pattern: Pattern) -> tuple[Column, Values]:
        column, shown = _column(field.name, field.type, place, pattern), self._shown[place]
        values = {texts: _value(column, texts) for texts in set(shown)}
        return column, tuple(map(values.__getitem__, shown))

    def _whole(self, place: Place, field: TopicField) -> Pattern:
        if trimmed := TRIMMED.get(field.type):
            whole, cut = (self._read(place, field, each)[1] for each in ("whole", trimmed))
            if whole != cut and cut.count(None) <= whole.count(None):
                return trimmed
        return "whole"

    def _may_hold(self, place: Place, field: TopicField) -> bool:
        """A quick test that spares most places the patterns."""
        if field.type == "year":
            dated = list(filter(_YEAR.search, self._texts(place)))
            return bool(dated) and (place[0] == "text" or not _is_one_day(dated))
        return place[0] == "title" or any(
            len(text) < _LONGEST_TEXT and not _NO_NAME.search(text) for text in self._texts(place)
        )

    def _features(
        self, column: Column, values: Values, hint: Hint, pattern: Pattern
    ) -> dict[str, float]:
        place = column.source, column.key
        read = [(value, cells) for value, cells in zip(values, self._records, strict=True) if value]
        found = [value for value, _ in read]
        texts = [next((t for t in cells[place] if v in t), cells[place][0]) for v, cells in read]
        is_many = len(found) > 2
        features: dict[str, float] = {
            "bias": 1,
            f"source={column.source}": 1,
            f"pattern={pattern}": 1,
            "few": not is_many,
            "beside_people": self._has_people and column.type == "organisation",
            f"{'markup' if column.source == 'mark' else 'name'}={hint}": 1,
            "coverage": len(found) / len(values),
            "misfits": 1 - len(found) / self._counts[place],
            "variety": len(set(found)) / len(found) if is_many else 0.5,
            "constant": is_many and len(set(found)) == 1,
            "in_title": fmean([value in cells["title", ""][0] for value, cells in read])
            * (column.source != "title"),
            "holds_label": fmean([self._starts_with_label(value) for value in found]),
            "linked": fmean([value in self._links for value in found]),
            "pictured": fmean([v in self._pictures for v in found]) * (column.type != "year"),
        }
        for other in ("label", "named", "mentioned", "other"):
            if hint == "none" and (hinted := self._hinted[column.name, other]):
                features[f"twin={other}"] = fmean(
                    text in hinted or value in hinted
                    for text, value in zip(texts, found, strict=True)
                )
        if hint == "none" and not (features.get("twin=label") or features.get("twin=named")):
            named = self._hinted[column.name, "label"] | self._hinted[column.name, "named"]
            features["passes_over_named"] = fmean(self._has_other(named, *each) for each in read)
        labels = [m[1] for text in texts if (m := LABELLED.fullmatch(text))]
        hints = [self._namer.hints(("mark", f"label={each}")).get(column.name) for each in labels]
        features["under_other_label"] = hints.count("other") / len(texts)
        if column.source == "piece":
            features |= self._position(column.key)
        elif column.source == "mark":
            features["markup=link"] = column.key.startswith("href=")
        traits = map(_year_traits, texts) if column.type == "year" else map(_name_traits, found)
        for name, count in Counter(name for each in traits for name in each).items():
            features[name] = count / len(found)
        # A column is of one kind, so a few values that the lists know speak for the others.
        for name in ("firm", "place", "given_name", "department"):
            features[f"some_{name}"] = min(1, 3 * features.get(name, 0))
        if column.type == "place":
            features["passes_over_place"] = any(
                not known_place(value) and any(map(known_place, cells["any_piece", ""]))
                for value, cells in read
            )
        return {name: float(value) for name, value in features.items() if value}

    @staticmethod
    def _has_other(named: set[str], value: str, cells: Cells) -> bool:
        """Whether the record shows one of the `named` texts, and the value is no part of it."""
        own = named.intersection(cells["any_piece", ""])
        return bool(own) and not any(value in text or text in value for text in own)

    def _starts_with_label(self, value: str) -> bool:
        first, _, rest = value.partition(" ")
        return bool(rest) and self._namer.column(("mark", f"label={first}")) is not None

    def _position(self, key: str) -> dict[str, float]:
        """Where a piece stands: how near the title, and whether optional pieces may shift it."""
        side = key.partition(" ")[0]
        distances, before_places = [], []
        for cells, keys in zip(self._records, self._pieces, strict=True):
            if key in keys:
                near = [each for each in keys if each.startswith(side)]
                at = near.index(key)
                between = near[:at] if side == "after" else near[at + 1 :]
                distances.append(sum(_is_plain_name(cells["piece", k][0]) for k in between))
                following = [cells["piece", k][0] for k in keys[keys.index(key) + 1 :][:2]]
                before_places.append(any(map(known_place, following)))
        return {
            "before_title": side == "before",
            "before_place": fmean(before_places),
            "first_name": fmean(distance == 0 for distance in distances),
            "far": fmean(min(distance, 4) / 4 for distance in distances),
            "shifting": len({blocks[_block(key)] for blocks in self._blocks} - {0}) > 1,
        }


def _block(key: str) -> str:
    return key.rpartition(" ")[0]


def _is_one_day(texts: Sequence[str]) -> bool:
    """Whether the records all show the same day: that of an import, and not of publication."""
    days = set(map(DATE.parse, texts))
    return len(texts) > 2 and len(days) == 1 and len(str(days.pop())) == len("2004-02-26")


@lru_cache(maxsize=2048)  # values are kept by column, and equal ones are slow to compare
def _column(name: str, kind: ValueType, place: Place, pattern: Pattern) -> Column:
    return Column(name=name, type=kind, source=place[0], key=place[1], pattern=pattern)


def _value(column: Column, texts: Sequence[str]) -> str | None:
    value = fields_from(column, texts).get(column.name) if texts else None
    return None if value is None else str(value)


@lru_cache(maxsize=2048)
def _is_plain_name(text: str) -> bool:
    is_name = names.is_name(text) and short_name(text) and not known_place(text)
    return bool(is_name) and not phrases("attributes", "labels", "departments").find(text)


@lru_cache(maxsize=2048)
def _name_traits(text: str) -> frozenset[str]:
    first = text.partition(";")[0]
    count = len(words(first))
    share = reference.place_share(first)
    is_firm = names.is_organisation(first) or reference.has_legal_form(first)
    traits = {
        "place": share >= 0.5,
        "name_and_place": share < 1 and name_before_place(first),
        "part_place": 0 < share < 0.5,
        "place_in_parts": share >= 0.5 and count > 1,
        "region": share >= 0.5 and reference.is_region(first),
        "name": names.is_name(first),
        "person": count < 12 and names.is_person(first),
        "inverted": names.is_inverted_name(first) and share < 0.5,
        "given_name": reference.has_given_name(first) and count > 1 and not is_firm,
        "initial": re.search(r"\b[^\W\d]\.", first),
        "firm": is_firm,
        "wording": phrases("attributes", "labels", "not_a_name").find(text)
        or phrases("attributes", "labels", "terms").find(text),
        "department": phrases("attributes", "labels", "departments").find(text),
        "digits": any(map(str.isdigit, text)),
        "code": _NO_NAME.search(text) or (len(text) < 4 and text.isascii()),
        "lower_case": text[0].islower(),
        "phrase": re.search(r" [a-z]{4,}\b", first),
        "one_word": count == 1 and not is_unspaced(first),
        "short_unspaced": is_unspaced(first) and len(first) <= 5,
        "long": count > 6 or len(first) > 60,
    }
    return frozenset(name for name, holds in traits.items() if holds)


@lru_cache(maxsize=2048)
def _year_traits(text: str) -> frozenset[str]:
    traits = {
        "bare_year": _YEAR.fullmatch(text.strip("()[]c©. ")),
        "day": _DAY.search(text),
        "imprint": name_before_year(text),
        "time": _TIME.search(text),
        "several_years": len(set(_YEAR.findall(text))) > 1,
        "code": re.search(r"\d{5}|https?:|\d\.\d{3}|[A-Z] ?\d{1,3}\b", text),
        "published": phrases("attributes", "labels", "published").find(text),
        "other_event": phrases("attributes", "others", "year").find(_YEAR.split(text)[0][-20:]),
        "long": len(text) > 100,
    }
    return frozenset(name for name, holds in traits.items() if holds)
