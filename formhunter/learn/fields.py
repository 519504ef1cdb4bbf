"""The field table, keyword-field names and non-query words of Jou, Chang, Cheng and Shih."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from formhunter.common.text import fold, name_words, text_key, words
from formhunter.common.word_lists import word_set
from formhunter.filling import site_words
from formhunter.filling.advice import wording_of
from formhunter.forms import Form
from formhunter.learn.attributes import TITLE, LearnedAttribute, type_of
from formhunter.learn.examples import ExampleSite
from formhunter.learn.wording import by_support, is_ordinary, is_storable
from formhunter.learn.wordnet import WordNet
from formhunter.topics.model import TopicField

_MOST_FIELDS = 25
_MOST_VALUES = 8
# No form asks for a "twelvemonth".
_MEASURES = frozenset({"year", "date", "price"})
# Words find more than numbers do, and an identifier finds one record at most.
_FILLING_ORDER = ("person", "text", "organisation", "place", "year", "date", "number")

_BARRED = ("textarea", "checkbox", "button", "password", "reset", "file")
_MOST_WORDS = 40


def learn_fields(
    examples: Sequence[ExampleSite],
    attributes: Sequence[LearnedAttribute],
    theta: float,
    topic_words: Collection[str],
    wordnet: WordNet,
) -> list[TopicField]:
    """The topic's fields, in filling order. Common ones are in a share `theta` of sites' forms."""

    def is_shared(sites: set[str]) -> bool:
        return bool(sites) and len(sites) / len(examples) >= theta

    kept = [each for each in attributes if is_shared(each.sites()) or each.sites("results")]
    kept.sort(key=lambda each: (each.name != TITLE, -len(each.sites())))
    taken = {key for each in attributes for key in each.keys}
    fields = {TITLE: TopicField(TITLE)}
    for attribute in (kept := kept[:_MOST_FIELDS]):
        labels = [text_key(each.label) for each in attribute.uses]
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
            identifies=kind == "isbn" or attribute.name in word_set("learning", "identifiers"),
        )
    asked = tuple(title_words(examples)[:_MOST_VALUES])
    fields[TITLE] = replace(fields[TITLE], is_title=True, values=asked, parent=None, within={})
    ordered = sorted(fields.values(), key=_filling_rank)
    return [replace(each, priority=place) for place, each in enumerate(ordered, 1)]


def title_words(examples: Sequence[ExampleSite]) -> list[str]:
    """The words of the records' titles, those that most sites have first."""
    titles = (
        [record.title for source in example.sources for record in source.records]
        for example in examples
    )
    return list(filter(is_storable, by_support(map(site_words, titles))))


def keyword_field(form: Form) -> str | None:
    """The name of a form's only box, if the form meets the paper's ten conditions."""
    counts = Counter(control.type for control in form.controls)
    boxes = [control for control in form.controls if control.is_text_box]
    buttons = [control for control in form.controls if control.is_submit]
    if any(counts[kind] for kind in _BARRED) or counts["select"] > 1 or counts["radio"] > 1:
        return None
    if len(boxes) != 1 or len(buttons) != 1:
        return None
    size = boxes[0].attributes.get("size", "").strip()[:9]
    is_narrow = size.isdecimal() and 0 < int(size) <= 10  # browsers take any other as 20
    caption = words(buttons[0].label or buttons[0].value)
    says_search = len(caption) == 1 and caption[0] in word_set("filling", "search")
    return boxes[0].name if says_search and not is_narrow and is_storable(boxes[0].name) else None


def keyword_fields(examples: Sequence[ExampleSite]) -> list[str]:
    """The names that the examples give their keyword boxes, the most used first."""
    names = (filter(None, map(keyword_field, example.searches)) for example in examples)
    return list(by_support(names))[:_MOST_WORDS]


def non_query_words(examples: Sequence[ExampleSite], topical: Collection[str]) -> list[str]:
    """Words of rejected forms on several sites, which no search has and the topic does not use."""
    searching = set(_words_of(form for example in examples for form in example.searches))
    searching |= word_set("filling", "search") | word_set("keyword_fields", "names") | set(topical)
    support = by_support(_words_of(example.rejected) for example in examples)
    return [
        word
        for word, sites in support.items()
        if sites >= min(2, len(examples)) and word not in searching
        if word in word_set("non_query", "words") or not is_ordinary(word)
        if len(word) > 3 or not word.isascii()
    ][:_MOST_WORDS]


def _filling_rank(field: TopicField) -> tuple[bool, bool, bool, int]:
    order = _FILLING_ORDER.index(field.type) if field.type in _FILLING_ORDER else 100
    return not field.is_title, field.identifies, not field.is_common, order


def _parent(
    child: LearnedAttribute, attributes: Sequence[LearnedAttribute], examples: Sequence[ExampleSite]
) -> tuple[str | None, dict[str, str]]:
    """The narrowest choice whose value follows from the child's, and that value for each."""
    size = len(child.values)
    broader = [each for each in attributes if each.options and 1 < len(each.values) < size]
    if child.options:
        for parent in sorted(broader, key=lambda each: -len(each.values)):
            if within := _named_in_options(child, parent) or _shown(child, parent, examples):
                return parent.name, within
    return None, {}


def _named_in_options(child: LearnedAttribute, parent: LearnedAttribute) -> dict[str, str]:
    """The parent's option that each of the child's names, as in "Chicago, Illinois"."""
    parents = {f" {' '.join(words(option))} ": option for option in parent.options}
    within = {
        option: name
        for option in child.options
        for needle, name in parents.items()
        if needle in f" {' '.join(words(option))} " and fold(option) != fold(name)
    }
    return within if 2 * len(within) > len(set(child.options)) else {}


def _shown(
    child: LearnedAttribute, parent: LearnedAttribute, examples: Sequence[ExampleSite]
) -> dict[str, str]:
    """The parent's value for each of the child's, if the records always show them together."""
    inner, outer = ({each.label for each in one.uses} for one in (child, parent))
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for record in (
        record for each in examples for source in each.sources for record in source.records
    ):
        for label in inner & record.cells.keys():
            seen[record.cells[label]].update(
                record.cells[each] for each in outer & record.cells.keys()
            )
    within = {value: next(iter(found)) for value, found in sorted(seen.items()) if found}
    repeated = sum(found.total() > 2 for found in seen.values())
    follows = all(len(found) <= 1 for found in seen.values()) and len(set(within.values())) > 1
    return {k: v for k, v in within.items() if is_storable(v)} if follows and repeated > 2 else {}


def _words_of(forms: Iterable[Form]) -> list[str]:
    shown = (control for form in forms for control in form.controls if control.type != "hidden")
    texts = (text for control in shown for text in wording_of(control) if is_storable(text))
    return [word for text in texts for word in name_words(text)]
