"""Which databases a harvest asks, and by which of their forms."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from formhunter.catalog import Catalog, Source
from formhunter.catalog.grouping import databases_of, searchable_sources
from formhunter.catalog.model import readable_recipe
from formhunter.catalog.opening import topic_name, topic_pack
from formhunter.common.errors import InputError
from formhunter.recipes import Recipe
from formhunter.search.model import Question
from formhunter.search.questions import parse_question
from formhunter.search.run import why_none
from formhunter.search.schema import global_schema
from formhunter.search.translation import Translator
from formhunter.topics import Topic


@dataclass(frozen=True, slots=True)
class Target:
    """One database, and what is wanted of it."""

    source: Source
    """The form by which it is asked."""
    forms: tuple[str, ...]
    """The IDs of all its sources, oldest first."""
    recipe: Recipe | None
    topic: Topic | None
    query: str | None = None
    translator: Translator | None = None
    """Only if fields are asked for."""

    @property
    def name(self) -> str:
        return f"{self.source.site} ({self.source.id})"

    @property
    def advice(self) -> str:
        return f"run `formhunter crawl recheck -a source={self.source.id}`"

    @property
    def is_whole(self) -> bool:
        """Whether all its records are wanted."""
        return not (self.query or self.translator)


def targets_of(
    catalog: Catalog,
    source_id: str | None,
    topic: str | None,
    query: str | None,
    fields: Mapping[str, str],
    in_use: Collection[str] = (),
    *,
    may_switch: bool = False,
) -> list[Target]:
    """The one source, or else each database of the topic. Raises InputError.

    A source that is `in_use` is preferred to its database's other forms, and is kept though dead.
    With `may_switch`, one that fails gives way to a form that is active.
    """
    name = topic and topic_name(catalog, topic)
    if source_id:
        sources = [_usable(catalog.source(source_id), name, query)]
        name = sources[0].topic
    elif not (sources := catalog.sources(name)):
        hint = why_none(catalog, name)
        raise InputError(f"the catalogue has no source on {name}: crawl for some first{hint}")
    pack = topic_pack(topic) or topic_pack(name)
    schema = global_schema(searchable_sources(sources), pack).with_topic_fields()
    question = parse_question(name or "", query or "", fields, None, schema) if fields else None
    translator = Translator(question, schema, pack) if question else None
    chooser = translator or Translator(Question(name or "", query or "any"), schema, pack)
    targets = []
    wanted = {each.id for each in sources}
    # A database's oldest source names its records, even if the user has since left it out.
    everything = (
        catalog.sources_at(sources[0].site) if source_id else catalog.sources(name, every=True)
    )
    for database in databases_of(everything):
        group = database.sources
        forms = [each for each in group if each.id in wanted]
        if forms and (source_id or any(f.status != "dead" or f.id in in_use for f in forms)):
            active = [each for each in forms if each.status == "active" and each.recipe]
            used = [each for each in forms if each.id in in_use]
            best = _best((active if may_switch else used) or forms, chooser, in_use)
            ids = tuple(each.id for each in group)
            targets.append(Target(best, ids, readable_recipe(best.recipe), pack, query, translator))
    if not targets:
        raise InputError(f"every source on {name} is dead: run `formhunter crawl recheck`")
    return targets


def _usable(source: Source, topic: str | None, query: str | None) -> Source:
    if topic and source.topic != topic:
        raise InputError(f"the source {source.id} is not on {topic}")
    if source.recipe is None:
        advice = f"run `formhunter crawl recheck -a source={source.id}`"
        raise InputError(f"the source {source.id} has no recipe: {advice}")
    recipe = Recipe.from_json(source.recipe)
    if query and not recipe.is_list:
        recipe.values_for(query)  # a form of selects refuses other words
    return source


def _best(forms: Sequence[Source], chooser: Translator, in_use: Collection[str]) -> Source:
    usable = searchable_sources(forms)
    order = [each.id for each in (*chooser.best_first(usable), *usable)]
    return min(
        forms,
        key=lambda form: (
            form.id not in order,
            form.id not in in_use,
            form.status != "active",
            order.index(form.id) if form.id in order else 0,
        ),
    )
