"""Giving a topic that has just been learned to the stored sources that are on it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from formhunter.catalog import Catalog, Source
from formhunter.catalog.correcting import store_corrections, store_topic
from formhunter.catalog.grouping import databases_of
from formhunter.catalog.model import readable_recipe
from formhunter.common.text import fold
from formhunter.correct.columns import renames_for, topic_renames
from formhunter.filling import Meaning, field_meanings
from formhunter.forms import Form
from formhunter.prequery import Decision
from formhunter.recipes import Recipe, RecipeField
from formhunter.recipes.renames import Rename, renamed_fields
from formhunter.results.attributes import Column
from formhunter.topics import Topic
from formhunter.topics.matching import topic_of


def spread_topic(
    catalog: Catalog, topic: Topic, others: Sequence[Topic], examples: Collection[str]
) -> list[Source]:
    """Give the topic to its sources, and return those. `examples` are the forms that taught it.

    A database that the user has given another topic is left alone.
    """
    others = [each for each in others if fold(each.name) != fold(topic.name)]
    reached = []
    for database in databases_of(catalog.sources(every=True)):
        pairs = [(s, recipe) for s in database.sources if (recipe := readable_recipe(s.recipe))]
        if not any(_is_on(*pair, topic, others, examples) for pair in pairs):
            continue
        given = database.main.corrections
        spared = {*given.columns, *given.columns.values()}
        renames = list(topic_renames([recipe for _, recipe in pairs], topic, spared))
        recipes = [_recipe_for(recipe, topic, renames) for _, recipe in pairs]
        for (source, _), recipe in zip(pairs, recipes, strict=True):
            store_topic(catalog, source, topic.name, recipe, renames)
            reached.append(source)
        own = renames_for(given, recipes, topic)  # the user's columns take the topic's types
        store_corrections(catalog, {s.id: (s.corrections, own) for s, _ in pairs if s.corrections})
    return reached


def _is_on(
    source: Source, recipe: Recipe, topic: Topic, others: Sequence[Topic], examples: Collection[str]
) -> bool:
    if fold(source.topic or "") == fold(topic.name):
        return True
    if source.corrections.topic:
        return False
    if source.topic is None and (source.form_id or source.id) in examples:
        return True
    if source.topic and all(each.name != source.topic for each in others):
        return False  # without its pack, its own topic cannot compete
    keys = (name for sample in recipe.samples for name in sample.filled)
    match = topic_of(
        [topic, *others],
        headings=[*(each.label for each in recipe.fields), *dict.fromkeys(keys)],
        record_texts=[
            " ".join((title, *map(str, values.values())))
            for sample in recipe.samples
            for title, values in zip(sample.titles, sample.records, strict=False)
        ],
        context_texts=[source.name, source.heading or "", *recipe.page_headings],
    )
    return match.name == topic.name


def _recipe_for(recipe: Recipe, topic: Topic, renames: Sequence[Rename]) -> Recipe:
    """The recipe with the topic's meanings and columns, and without proofs of other ones."""
    names = {each.old: each.new for each in renames}
    samples = (
        sample.model_copy(
            update={
                "records": tuple(renamed_fields(each, renames) for each in sample.records),
                "filled": {names.get(name, name): share for name, share in sample.filled.items()},
            }
        )
        for sample in recipe.samples
    )
    columns = (Column(name=each.new, type=each.type, key=each.old) for each in renames)
    keys = recipe.keys
    if keys and keys.field in names:
        keys = keys.model_copy(update={"field": names[keys.field]})
    changes = {
        "fields": _fields_for(recipe, topic),
        "columns": (*recipe.columns, *columns),
        "samples": tuple(samples),
        "keys": keys,
        "filters": (),
        "record_page": None,
    }
    return recipe.model_copy(update=changes)


def _fields_for(recipe: Recipe, topic: Topic) -> tuple[RecipeField, ...]:
    request, names = recipe.request, frozenset(each.name for each in recipe.fields)
    controls = tuple(each.control for each in recipe.fields)
    form = Form(0, request.page_url, request.action, request.method, controls)
    found = field_meanings(
        form, Decision(True, "search", "search_form", 1, recipe.query_field, names), topic
    )

    def meaning(field: RecipeField) -> Meaning:
        old, new = field.meaning, found.get(field.name, Meaning())
        # The whole form showed more of these than its stored fields can.
        if old.kind in ("sort", "page_size", "operator") or (old.kind == "keyword" and not new):
            return old
        return replace(old, field=new.field) if old.kind == "range" else new

    return tuple(each.model_copy(update={"meaning": meaning(each)}) for each in recipe.fields)
