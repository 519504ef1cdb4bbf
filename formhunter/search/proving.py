"""Translating a question for a source whose fields may first have to be tested."""

from dataclasses import replace

from formhunter.catalog.model import SearchableSource
from formhunter.search.translation import Translation, Translator
from formhunter.sources.client import SourceClient
from formhunter.sources.filter_prober import FilterProber


async def proven_translation(
    translator: Translator, client: SourceClient, source: SearchableSource, prober: FilterProber
) -> Translation | None:
    """The question as the source's queries, once each field that they use has been tested."""
    while True:
        form = translator.translate(replace(source, recipe=client.recipe))
        if not (form and form.untested):
            return form
        await prober.prove(form.untested[0])
