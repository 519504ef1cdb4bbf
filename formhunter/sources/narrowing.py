"""Other queries for the same records: other orders, parts of a query, and queries to compare."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from formhunter.common.text import is_unspaced, words
from formhunter.common.word_lists import word_lists
from formhunter.filling.controls import real_options
from formhunter.recipes import Recipe
from formhunter.recipes.requests import Values, constraints
from formhunter.results.model import Record

_MOST_ORDERS = 6
_MOST_OPTIONS = 60


def other_orders(recipe: Recipe, values: Values) -> list[Values]:
    """The query in each other order that the form offers."""
    sent = {**dict(recipe.request.entries), **values}
    orders = [
        {**values, field.name: option.value}
        for field in recipe.fields
        if field.meaning.kind == "sort"
        for option in field.options
        if option.value != sent.get(field.name, "")
    ]
    return [*orders[:_MOST_ORDERS]]


def parts_by_options(recipe: Recipe, values: Values) -> Iterator[list[Values]]:
    """For each choice that the query leaves open, the query with each of its options."""
    sent = {**dict(recipe.request.entries), **values}
    for field in sorted(recipe.fields, key=lambda each: len(each.options)):
        if field.meaning.kind != "field" or field.type == "checkbox":
            continue
        options = [option.value for option in real_options(field.control)]
        if sent.get(field.name) not in options and 1 < len(options) <= _MOST_OPTIONS:
            yield [{**values, field.name: option} for option in options]


def with_word(recipe: Recipe, values: Values, word: str) -> Values:
    """The query with one more word in its main box."""
    return {**values, recipe.query_field: f"{values.get(recipe.query_field, '')} {word}".strip()}


def common_words(records: Iterable[Record], values: Values) -> list[str]:
    """The words that may divide a list: those that most of its records, but not all, show."""
    shown = [_words_in(" ".join(_texts_of(record).values())) for record in records]
    counts = Counter(word for each in shown for word in each)
    asked = set(words(" ".join(values.values())))
    return [w for w, count in counts.most_common() if 2 * count <= len(shown) and w not in asked]


def covering_words(records: Sequence[Record], values: Values, most: int) -> list[list[str]]:
    """For each field, up to `most` words that all the records show one of there, if they can.

    A record that a list has left out probably shows one too. That is likeliest where few records
    need a word of their own, so those fields come first.
    """
    asked = set(words(" ".join(values.values())))
    holders: dict[str | None, dict[str, set[int]]] = defaultdict(lambda: defaultdict(set))
    for at, record in enumerate(records):
        for name, text in _texts_of(record).items():
            for word in _words_in(text):
                holders[name][word].add(at)
    covers = []
    for field in holders.values():
        usable = {
            w: held for w, held in field.items() if w not in asked and len(held) < len(records)
        }
        left, cover, alone = set(range(len(records))), list[str](), 0
        while usable and len(cover) < most:
            word = max(usable, key=lambda each: len(usable[each] & left))
            if not (gain := usable.pop(word) & left):
                break
            left, cover, alone = left - gain, [*cover, word], alone + (len(gain) == 1)
        covers.append((len(left) + alone, len(cover), cover))
    return [cover for *_, cover in sorted(covers) if cover]


def broad_queries(recipe: Recipe, values: Values, count: int | None) -> list[Values]:
    """Other queries that may list as many records as one that counts `count`, likeliest first."""
    rivals = (each for each in recipe.samples if 2 * (each.total or count or 0) >= (count or 0))
    samples = sorted(rivals, key=lambda s: (s.has_next, s.total or len(s.titles)))
    queries: list[Values] = [{**recipe.base_values, **each.values} for each in samples[::-1][:2]]
    if recipe.field_named(recipe.query_field).is_text_box:
        openers = word_lists("harvest")["openers"]
        texts = (openers["blankets"][0], *openers["common"][:2])
        queries[1:1] = map(recipe.values_for, texts)
    size = {f.name for f in recipe.fields if f.meaning.kind == "page_size"} & values.keys()
    queries = [{**each, **{name: values[name] for name in size}} for each in queries]
    return [each for each in queries if constraints(recipe, each) != constraints(recipe, values)]


def _texts_of(record: Record) -> dict[str | None, str]:
    """The record's title, and its fields that are text by their names."""
    texts = ((name, value) for name, value in record.fields.items() if isinstance(value, str))
    return {None: record.title, **dict(texts)}


def _words_in(text: str) -> dict[str, None]:
    found = (word[:2] if is_unspaced(word) else word for word in words(text))
    return dict.fromkeys(w for w in found if w.isalpha() and (len(w) > 3 or is_unspaced(w)))
