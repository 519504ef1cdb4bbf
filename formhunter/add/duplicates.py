"""Whether a new source is a database that the catalogue has already."""

from formhunter.catalog import Source
from formhunter.common.errors import InputError
from formhunter.common.text import text_key
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recheck.match_redesigned import recipe_of
from formhunter.recipes import Recipe, StaleRecipeError
from formhunter.results.model import ResultPage
from formhunter.sources.client import GLANCE, SourceClient

_TITLES_ASKED = 4


async def is_same_database(session: Session, source: Source, new: Recipe) -> bool:
    """Whether each finds the other's records. A part of a database is not the same as all of it."""
    known = recipe_of(source)
    if known is None or source.status != "active":
        return False
    one, other = (SourceClient(session, each, is_trusted=True) for each in (known, new))
    try:
        if known.is_list or new.is_list:
            return await _list_the_same(one, other)
        return await _finds_samples(one, new) and await _finds_samples(other, known)
    except (FetchError, StaleRecipeError, InputError):
        return False


async def _list_the_same(one: SourceClient, other: SourceClient) -> bool:
    """Whether they have the same count and first records when they are asked for nothing."""
    first, second = await _ask(one, ""), await _ask(other, "")
    if first.total != second.total or not (first.records and second.records):
        return False
    if first.total is None:  # a list without a count might be cut short of the other
        return one.recipe.is_list and other.recipe.is_list and _titles(first) == _titles(second)
    if _titles(first) <= _titles(second) or _titles(second) <= _titles(first):
        return True
    search, listed = sorted((one, other), key=lambda each: each.recipe.is_list)
    return await _finds_samples(search, listed.recipe)


async def _finds_samples(client: SourceClient, other: Recipe) -> bool:
    """Whether the other's sampled records are found, by their queries or else by their titles."""
    for sample in other.samples:
        found = _titles(await _ask(client, sample.words))
        missing = [title for title in sample.titles if text_key(title) not in found]
        for title in missing[:_TITLES_ASKED]:
            if text_key(title) not in _titles(await _ask(client, title)):
                return False
    return True


async def _ask(client: SourceClient, words: str) -> ResultPage:
    return await anext(client.walk(client.recipe.values_for(words), GLANCE))


def _titles(page: ResultPage) -> set[str]:
    return {text_key(record.title) for record in page.records}
