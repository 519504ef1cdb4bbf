"""The field table of Jou, Chang, Cheng and Shih, filled from the sites' own options and results."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from formhunter.filling import site_words
from formhunter.text import fold, words
from formhunter.topics.learning.attributes import TITLE, Attribute, type_of
from formhunter.topics.learning.examples import Example
from formhunter.topics.learning.wording import by_support, is_storable, listed
from formhunter.topics.learning.wordnet import WordNet
from formhunter.topics.model import TopicField

_MOST_FIELDS = 25
_MOST_VALUES = 8
# No form asks for a "twelvemonth".
_MEASURES = frozenset({"year", "date", "price"})
# Words find more than numbers do, and an identifier finds one record at most.
_FILLING_ORDER = ("person", "text", "organisation", "place", "year", "date", "number")


def learn_fields(
    examples: Sequence[Example],
    attributes: Sequence[Attribute],
    theta: float,
    topic_words: Collection[str],
    wordnet: WordNet,
) -> list[TopicField]:
    def is_shared(sites: set[str]) -> bool:
        return bool(sites) and len(sites) / len(examples) >= theta

    kept = [each for each in attributes if is_shared(each.sites()) or each.sites("results")]
    kept.sort(key=lambda each: (each.name != TITLE, -len(each.sites())))
    taken = {key for each in attributes for key in each.keys}
    fields = {TITLE: TopicField(TITLE)}
    for attribute in (kept := kept[:_MOST_FIELDS]):
        labels = [" ".join(words(each.label)) for each in attribute.mentions]
        kind = type_of(attribute, wordnet)
        worded = () if kind in _MEASURES else attribute.keys
        nouns = [noun for key in worded for noun in wordnet.synonyms(key, topic_words)]
        synonyms = dict.fromkeys((*attribute.keys, *labels, *(n for n in nouns if n not in taken)))
        taken.update(nouns)
        parent, within = _parent(attribute, kept, examples)
        values = tuple(attribute.values)[:_MOST_VALUES]
        fields[attribute.name] = TopicField(
            name=attribute.name,
            type=kind,
            synonyms=tuple(each for each in synonyms if each != attribute.name),
            values=values,
            parent=parent,
            within={value: within[value] for value in values if value in within},
            is_common=is_shared(attribute.sites("form")),
            identifies=kind == "isbn" or attribute.name in listed("learning", "identifiers"),
        )
    asked = tuple(title_words(examples)[:_MOST_VALUES])
    fields[TITLE] = replace(fields[TITLE], is_title=True, values=asked, parent=None, within={})
    ordered = sorted(fields.values(), key=_filling_rank)
    return [replace(each, priority=place) for place, each in enumerate(ordered, 1)]


def title_words(examples: Sequence[Example]) -> list[str]:
    """Those in the titles of most sites first."""
    titles = (
        [row.title for source in example.sources for row in source.rows] for example in examples
    )
    return list(filter(is_storable, by_support(map(site_words, titles))))


def _filling_rank(field: TopicField) -> tuple[bool, bool, bool, int]:
    order = _FILLING_ORDER.index(field.type) if field.type in _FILLING_ORDER else 100
    return not field.is_title, field.identifies, not field.is_common, order


def _parent(
    child: Attribute, attributes: Sequence[Attribute], examples: Sequence[Example]
) -> tuple[str | None, dict[str, str]]:
    """The narrowest choice whose value follows from the child's."""
    size = len(child.values)
    broader = [each for each in attributes if each.options and 1 < len(each.values) < size]
    if child.options:
        for parent in sorted(broader, key=lambda each: -len(each.values)):
            if within := _named_in_options(child, parent) or _shown(child, parent, examples):
                return parent.name, within
    return None, {}


def _named_in_options(child: Attribute, parent: Attribute) -> dict[str, str]:
    """As in "Chicago, Illinois" and "France > Alsace"."""
    parents = {f" {' '.join(words(option))} ": option for option in parent.options}
    within = {
        option: name
        for option in child.options
        for needle, name in parents.items()
        if needle in f" {' '.join(words(option))} " and fold(option) != fold(name)
    }
    return within if 2 * len(within) > len(set(child.options)) else {}


def _shown(child: Attribute, parent: Attribute, examples: Sequence[Example]) -> dict[str, str]:
    inner, outer = ({each.label for each in one.mentions} for one in (child, parent))
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for row in (row for each in examples for source in each.sources for row in source.rows):
        for label in inner & row.cells.keys():
            seen[row.cells[label]].update(row.cells[each] for each in outer & row.cells.keys())
    within = {value: next(iter(found)) for value, found in sorted(seen.items()) if found}
    repeated = sum(found.total() > 2 for found in seen.values())
    follows = all(len(found) <= 1 for found in seen.values()) and len(set(within.values())) > 1
    return {k: v for k, v in within.items() if is_storable(v)} if follows and repeated > 2 else {}
