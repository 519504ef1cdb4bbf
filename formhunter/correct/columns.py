"""The user's names for a source's columns, and the renames that follow from them and its topic."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from formhunter.catalog import Corrections
from formhunter.common.errors import InputError
from formhunter.common.text import fold, squash
from formhunter.crawl.naming import LONGEST_NAME
from formhunter.recipes import Recipe
from formhunter.recipes.renames import PARTS, Rename, renamed_fields
from formhunter.sources.filter_values import TITLE_KEY
from formhunter.topics import Topic, TopicField


def column_names(recipe: Recipe) -> list[str]:
    """The names under which a source's records are known to have values, as they were learned."""
    listed = (name for sample in recipe.samples for name in sample.filled)
    on_pages = recipe.record_page.usual if recipe.record_page else ()
    return list(dict.fromkeys((*listed, *(each.name for each in recipe.columns), *on_pages)))


def with_columns(
    known: Mapping[str, str],
    asked: Mapping[str, str],
    shown: Mapping[str, str],
    topic: Topic | None,
) -> dict[str, str]:
    """The `known` corrections with those `asked` for. Raises InputError.

    `shown` has the present name of each learned column, which is empty if it is dropped.
    """
    changes = {_learned_name(old, shown): _new_name(new, topic) for old, new in asked.items()}
    names = [new for new in changes.values() if new]
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns cannot both be named {twice[0]}")
    # A column that had the name is not what the user means by it.
    displaced = {old: "" for old, now in shown.items() if now in names}
    return {old: new for old, new in {**known, **displaced, **changes}.items() if old != new}


def renames_for(
    given: Corrections, recipes: Collection[Recipe], topic: Topic | None
) -> list[Rename]:
    """The user's renames with their types, and those that the user's topic implies."""
    renames = []
    for old, new in given.columns.items():
        field = topic.field_named(new) if topic else None
        renames.append(Rename(old=old, new=new, type=field.type if field else "text"))
    if given.topic and topic:
        renames += topic_renames(recipes, topic, {*given.columns, *given.columns.values()})
    return renames


def topic_renames(
    recipes: Collection[Recipe], topic: Topic, spared: Iterable[str] = ()
) -> Iterator[Rename]:
    """A rename for each heading that names a field of the topic, if the samples' values fit it."""
    names = dict.fromkeys(name for recipe in recipes for name in column_names(recipe))
    taken = {*spared, *(column.name for recipe in recipes for column in recipe.columns)}
    samples = [each for recipe in recipes for sample in recipe.samples for each in sample.records]
    for name in names:
        field = topic.field_for(name)
        if not field or field.is_title or name.endswith(PARTS) or {name, field.name} & taken:
            continue
        if field.name != name and field.name in names:
            continue
        rename = Rename(old=name, new=field.name, type=field.type)
        values = [{name: record[name]} for record in samples if name in record]
        if 2 * sum(field.name in renamed_fields(each, [rename]) for each in values) >= len(values):
            taken.add(field.name)
            yield rename


def _learned_name(asked: str, shown: Mapping[str, str]) -> str:
    """The column that is now, or was first, called so. An exact spelling comes first."""
    for spell in (str.strip, lambda name: fold(squash(name))):
        for old, name in (*shown.items(), *((old, old) for old in shown)):
            if name and spell(name) == spell(asked):
                return old
    names = ", ".join(filter(None, shown.values())) or "none besides the title"
    raise InputError(f"the source has no column {asked}; it has {names}")


def _new_name(asked: str, topic: Topic | None) -> str:
    name = squash(asked)
    field: TopicField | None = topic.field_named(name) if topic else None
    if fold(name) == TITLE_KEY or (field and field.is_title):
        raise InputError(f"no column can be named {name}: that is the record's own title")
    if not name.isprintable() or len(name) > LONGEST_NAME:
        raise InputError(f"a column's name is plain text of up to {LONGEST_NAME} characters")
    return field.name if field else name
