"""Asking a source for one record by its title, to learn whether it is still there."""

import re
from contextlib import aclosing

from formhunter.common.errors import InputError
from formhunter.harvest.keys import Keys
from formhunter.harvest.model import scope_of
from formhunter.harvest.run import Harvester
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.results.model import Record, ResultPage
from formhunter.sources.client import GLANCE, SourceClient

_PLAIN_WORDS = re.compile(r"(?<!\S)[^\W_]+(?: [^\W_]+){0,7}(?!\S)")
"""Signs may be operators to a source, and may be spelled otherwise in its index."""
_MOST_REQUESTS = 15
_CONTROLS = 2
_ENDS_RUN = ("blocked", "rate_limited", "outage")


class TitleLookup:
    """Looks for records by their titles. It raises FetchError for what ends a run."""

    def __init__(self, client: SourceClient, keys: Keys) -> None:
        self._client, self._keys = client, keys
        self._finds_titles: bool | None = None

    async def shows(self, record: Record) -> bool:
        """Whether the first page for its title has the record."""
        recipe, name = self._client.recipe, self._keys.name_of(record)
        if not (words := self._words_of(record)):
            return False
        try:
            async with aclosing(self._client.walk(recipe.values_for(words), GLANCE)) as walk:
                page = await anext(walk, ResultPage())
        except (FetchError, StaleRecipeError) as error:
            self._raise_if_lasting(error)
            return False
        return name in map(self._keys.name_of, page.records)

    async def find(self, record: Record) -> tuple[list[Record], bool]:
        """The listed records that may be this one, and whether there are shown to be no more."""
        found, is_all = await self._ask(record)
        return found, is_all and await self._can_find_titles()

    async def _can_find_titles(self) -> bool:
        """Whether records that it has are found in this way."""
        if self._finds_titles is None:
            try:
                _, page = await self._client.check_samples()
            except StaleRecipeError:
                return False
            controls = [each for each in page.records if self._words_of(each)][-_CONTROLS:]
            found = [bool((await self._ask(each))[0]) for each in controls]
            self._finds_titles = bool(found) and all(found)
        return self._finds_titles

    async def _ask(self, record: Record) -> tuple[list[Record], bool]:
        client, name, found = self._client, self._keys.name_of(record), list[Record]()
        if not (words := self._words_of(record)):
            return found, False
        session, limit = client.session, client.session.max_requests
        allowed = min(session.requests + _MOST_REQUESTS, limit or 0)
        harvester = Harvester(client, scope_of(client.recipe, words, ()), allowed, None)
        try:
            async for each in harvester.records():
                if self._keys.name_of(each) == name:
                    found.append(each)
                    if self._keys.rule.id_of(each):
                        break
        except (FetchError, StaleRecipeError) as error:
            session.max_requests = limit
            self._raise_if_lasting(error)
        except InputError:
            return found, False
        finally:
            session.max_requests = limit
        return found, harvester.completeness.is_complete

    def _words_of(self, record: Record) -> str:
        recipe = self._client.recipe
        if not recipe.field_named(recipe.query_field).is_text_box:
            return ""
        return max(_PLAIN_WORDS.findall(record.title), key=len, default="")

    def _raise_if_lasting(self, error: FetchError | StaleRecipeError) -> None:
        is_spent = error.reason == "max_requests" and self._client.session.is_spent
        if is_spent or error.reason in _ENDS_RUN or self._client.fetcher.is_down:
            raise FetchError(error.reason, error.detail) from error
