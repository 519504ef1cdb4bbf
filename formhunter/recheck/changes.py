"""How a source's new recipe differs from its old one, and what it takes over."""

from collections.abc import Iterator, Mapping
from typing import Any

from formhunter.catalog import Source
from formhunter.catalog.model import readable_recipe
from formhunter.recipes.model import Recipe, RecipeField, Sample
from formhunter.results.attributes import Column

Change = dict[str, Any]

_GREAT_FACTOR = 2
_GREAT_DIFFERENCE = 5


def change(kind: str, before: object = None, after: object = None, **more: object) -> Change:
    return {"kind": kind, "before": before, "after": after, **more}


def changes_between(old: Recipe, new: Recipe) -> Iterator[Change]:
    for key in ("page_url", "action", "method", "encoding"):
        if (before := getattr(old.request, key)) != (after := getattr(new.request, key)):
            yield change(key, before, after)
    yield from _field_changes(old, new)
    if old.layouts != new.layouts:
        yield change("layout")
    if (shown := shown_fields(old)) != shown_fields(new):
        yield change("record_fields", sorted(shown), sorted(shown_fields(new)))
    if old.record_prefix != new.record_prefix:
        yield change("record_prefix", old.record_prefix, new.record_prefix)
    if without_proofs(old).paging != without_proofs(new).paging:
        yield change("paging")
    totals = {sample.words: sample.total for sample in new.samples}
    for sample in old.samples:
        yield from hit_change(sample, totals.get(sample.words))


def hit_change(sample: Sample, total: int | None) -> Iterator[Change]:
    if sample.total is not None and total is not None:
        low, high = sorted((sample.total, total))
        if high >= max(low * _GREAT_FACTOR, low + _GREAT_DIFFERENCE):
            yield change("hits", sample.total, total, query=sample.words)


def shown_fields(recipe: Recipe) -> set[str]:
    return {name for sample in recipe.samples for name in sample.filled}


def without_proofs(recipe: Recipe) -> Recipe:
    """The recipe without its filters and its depth, so that its next use tests them again."""
    paging = recipe.paging.model_copy(update={"depth": 0})
    return recipe.model_copy(update={"filters": (), "paging": paging})


def with_lost_columns_of(old: Recipe, new: Recipe) -> Recipe:
    """The new recipe with the old one's named columns that it lacks, in case they return."""
    names, places = {c.name for c in new.columns}, {(c.source, c.key) for c in new.columns}
    lost = [
        c for c in named_columns(old) if c.name not in names and (c.source, c.key) not in places
    ]
    return new.model_copy(update={"columns": (*new.columns, *lost)})


def with_lasting_parts(line: Mapping[str, Any], source: Source | None) -> dict[str, Any]:
    """A source's new line, whose recipe keeps what no probe learns: keys and record pages.

    The template is tested when it is next used. Under another topic it would name other fields.
    """
    if not (source and source.recipe and line["recipe"]):
        return dict(line)
    names = ("keys", "record_page") if line["topic"] in (None, source.topic) else ("keys",)
    lasting = {name: source.recipe[name] for name in names if name in source.recipe}
    recipe = {**line["recipe"], **lasting}
    return {**line, "recipe": recipe if readable_recipe(recipe) else line["recipe"]}


def with_meanings_of(old: Recipe, new: Recipe) -> Recipe:
    """The new recipe with the old one's meanings, if it was learned without their topic pack."""
    meanings = {now.name: was.meaning for was, now in _paired_fields(old, new)}
    fields = (f.model_copy(update={"meaning": meanings.get(f.name, f.meaning)}) for f in new.fields)
    return new.model_copy(update={"fields": tuple(fields)})


def named_columns(recipe: Recipe) -> tuple[Column, ...]:
    """The columns that go by a name, and so cannot pick up another's value after a redesign."""
    return tuple(c for c in recipe.columns if c.source in ("heading", "linked_data", "mark"))


def _field_changes(old: Recipe, new: Recipe) -> Iterator[Change]:
    pairs = _paired_fields(old, new)
    for was, now in pairs:
        if was.name != now.name:
            yield change("field_renamed", was.name, now.name)
        elif was.label != now.label:
            yield change("field_label", was.label, now.label, field=now.name)
        if was.options != now.options:
            yield change("field_options", len(was.options), len(now.options), field=now.name)
    kept_old, kept_new = {was.name for was, _ in pairs}, {now.name for _, now in pairs}
    yield from (change("field_gone", f.name) for f in old.fields if f.name not in kept_old)
    yield from (change("field_added", None, f.name) for f in new.fields if f.name not in kept_new)


def _paired_fields(old: Recipe, new: Recipe) -> list[tuple[RecipeField, RecipeField]]:
    """Fields that are the same by name, by label or by meaning, or are both the main one."""
    pairs = []
    waiting, free = list(old.fields), list(new.fields)
    for rank in range(4):
        for was in list(waiting):
            key = _keys(old, was)[rank]
            if key and (now := next((f for f in free if _keys(new, f)[rank] == key), None)):
                pairs.append((was, now))
                waiting.remove(was)
                free.remove(now)
    return pairs


def _keys(recipe: Recipe, field: RecipeField) -> tuple[object, ...]:
    return field.name, field.label, field.meaning, field.name == recipe.query_field
