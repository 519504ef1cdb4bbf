"""Harvesting only the records that have the fields asked for."""

from formhunter.catalog.model import SearchableSource
from formhunter.harvest.model import Choices
from formhunter.harvest.targets import Target
from formhunter.search.proving import proven_translation
from formhunter.search.questions import Condition, has_no_words
from formhunter.search.translation import Translation, Translator
from formhunter.sources.client import SourceClient
from formhunter.sources.filter_prober import FilterProber


def conditions_of(target: Target) -> tuple[Condition, ...]:
    """What is to be checked in each record, if the source is told nothing of it."""
    if target.translator is None:
        return ()
    schema = target.translator.schema
    return tuple(
        Condition(name, attribute.type, wanted, schema.record_key(target.source.id, name))
        for name, wanted in target.translator.question.fields.items()
        if (attribute := schema.attribute(name))
    )


async def exact_queries(
    client: SourceClient, target: Target, translator: Translator
) -> tuple[tuple[Choices, ...], tuple[Condition, ...]] | None:
    """Queries that are shown to find every record wanted, and what to check in their records.

    None if the source has no such queries. It is then harvested without the fields.
    """
    patience = client.session.crawler.settings.getfloat("FORMHUNTER_OUTAGE_WAIT")
    prober, stored = FilterProber(client, patience), target.source
    source = SearchableSource(stored.id, stored.site, stored.topic, client.recipe)
    while not has_no_words(translator.question):
        form = await proven_translation(translator, client, source, prober)
        if form is None or not _is_exact(form):
            break
        (queries,), recipe = form.attempts, client.recipe
        unused = [each for each in recipe.fields if not any(each.name in q for q in queries)]
        if await prober.find_hiding(unused, await prober.known_records()):
            continue
        if await prober.needs_words(queries[0]):
            break
        return tuple(tuple(each.items()) for each in queries), form.conditions
    return None


def _is_exact(form: Translation) -> bool:
    is_sent = any(condition.is_sent for condition in form.conditions)
    return (
        is_sent and len(form.attempts) == 1 and not (form.is_listing or form.caveat or form.doubt)
    )
