"""A whole search, for callers that want only its end."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing

from formhunter.crawling.federation import Federation
from formhunter.errors import InputError
from formhunter.integration.model import SearchResult
from formhunter.integration.questions import parse_question


async def search_to_end(
    federation: Federation,
    words: str,
    *,
    topic: str | None,
    fields: Mapping[str, str],
    sources: Sequence[str],
    limit: int | None,
    deadline: float | None,
) -> SearchResult:
    if not (topic or sources):
        raise InputError("name a topic or a source to search: see `formhunter sources`")
    schema = federation.schema(topic or "", sources)
    if not (schema.attributes or sources):
        raise InputError(f"the catalogue has no source on {topic} to search: crawl for some first")
    question = parse_question(topic or "", words, fields, limit, schema, sources)
    async with aclosing(federation.search(question, deadline)) as snapshots:
        result = await anext(snapshots)
        while not result.is_complete:
            result = await anext(snapshots)
    return result
