"""The harvest of one database: its records with their keys, and how it ended."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from formhunter.common.errors import InputError
from formhunter.crawl.jobs.store import Job
from formhunter.harvest.filtering import conditions_of, exact_queries
from formhunter.harvest.keys import KeyedRecord, Keys
from formhunter.harvest.model import Scope, scope_of
from formhunter.harvest.run import Harvester
from formhunter.harvest.targets import Target
from formhunter.net.failures import FetchError
from formhunter.recipes import StaleRecipeError
from formhunter.recipes.keys import FEWEST_TO_LEARN, KeyRule, learn_key_rule
from formhunter.recipes.renames import renamed
from formhunter.results.model import Record
from formhunter.results.shown_records import shows_words
from formhunter.search.questions import check
from formhunter.sources.client import SourceClient
from formhunter.sources.completeness import Completeness, partial

_FIRST_RECORDS = 20
"""So many show what names a source's records."""

INTERRUPTED = partial("interrupted", "it was stopped before its end")

Fit = Literal["fits", "fails", "unchecked"]


class DatabaseHarvest:
    """Gets the records that are wanted of one database."""

    def __init__(
        self,
        client: SourceClient,
        target: Target,
        max_requests: int,
        job: Job | None,
        *,
        skips: bool = False,
        was_proven: bool = False,
    ) -> None:
        """`skips` is the harvester's, and `was_proven` its scope's."""
        self.client, self.target = client, target
        self.restored = 0
        """How many of the first records are an earlier run's."""
        self.fresh = 0
        self.stop: Completeness | None = INTERRUPTED
        """Why it ended before nothing was left to ask, if it did."""
        self.keys: Keys | None = None
        self._max_requests, self._job, self._skips = max_requests, job, skips
        self._conditions = conditions_of(target)
        words = target.topic.query_words.values() if target.topic else ()
        self._words = target.query if client.recipe.is_list else None
        """Those that a list cannot be asked for, which its records must show."""
        only = None if self._words else target.query
        scope = scope_of(client.recipe, only, (word for each in words for word in each))
        self._scope = replace(scope, was_proven=was_proven)
        self.harvester = Harvester(client, self._scope, max_requests, job, skips=skips)

    @property
    def completeness(self) -> Completeness:
        if self.stop and self.stop.reason in (INTERRUPTED.reason, "no_records", "stale_recipe"):
            return self.stop
        end = self.harvester.completeness
        return self.stop if self.stop and end.reason == "not_finished" else end

    @property
    def rule(self) -> KeyRule:
        return self.keys.rule if self.keys else self.client.recipe.keys or KeyRule()

    def shown(self, record: Record) -> Record:
        """A record with the user's names for its columns."""
        return renamed(record, self.client.recipe.renames)

    def fit_of(self, record: Record) -> Fit:
        """Whether a record has the fields asked for."""
        if self._words and not shows_words(record, self._words):
            return "fails"
        unchecked, failed = check(self.shown(record), self._conditions)
        return "fails" if failed else "unchecked" if unchecked else "fits"

    def doubt_of(self, unchecked: int, records: int) -> Completeness | None:
        """What follows if so many of its records do not show whether they fit."""
        if not unchecked:
            return None
        names = " or ".join(each.name for each in self._conditions)
        detail = f"{unchecked} records were left out, as they do not show their {names}"
        return Completeness("unknown" if unchecked < records else "partial", "unchecked", detail)

    async def records(self) -> AsyncIterator[KeyedRecord]:
        """The job's earlier records, and then new ones, whether they fit or not.

        A source that fails raises nothing, but sets `stop`.
        """
        first: list[Record] = []
        async for record in self._listed():
            if self.keys:
                yield self.keys.of(record)
            elif len(first := [*first, record]) == _FIRST_RECORDS:
                for each in await self._begin_keys(first):
                    yield each
        if not self.keys:
            for each in await self._begin_keys(first):
                yield each

    async def _listed(self) -> AsyncIterator[Record]:
        try:
            await self._send_fields()
            for record in self.harvester.restore():
                self.restored += 1
                yield record
            async for record in self.harvester.records():
                self.fresh += 1
                yield record
        except FetchError as error:
            self.stop = partial(error.reason, error.detail)
        except StaleRecipeError as error:
            self.stop = partial("stale_recipe", f"{error}; {self.target.advice}")
        except InputError as error:
            self.stop = partial("stale_recipe", str(error))
        else:
            # Only a question of the user's may rightly have no records.
            is_empty = self.target.is_whole and not (self.restored or self.fresh)
            self.stop = partial("no_records", "no query found any") if is_empty else None

    async def _send_fields(self) -> None:
        """Have the source apply the fields, if it can be shown to lose no record by that."""
        target, client, job = self.target, self.client, self._job
        if target.translator is None or (job and job.get("sends_fields") is False):
            return
        client.session.max_requests = self._max_requests
        exact = await exact_queries(client, target, target.translator)
        if job:
            job.set("sends_fields", exact is not None)
        if exact:
            parts, self._conditions = exact
            scope = Scope(only="", samples=self._scope.samples, parts=parts)
            self.harvester = Harvester(client, scope, self._max_requests, job, skips=self._skips)

    async def _begin_keys(self, first: Sequence[Record]) -> list[KeyedRecord]:
        client, rule = self.client, self.client.recipe.keys
        if rule is None or not rule.still_fits(first):
            examples = first
            if 0 < len(first) < FEWEST_TO_LEARN and not self.stop:
                with suppress(FetchError, StaleRecipeError):
                    _, page = await client.check_samples()
                    examples = max(first, page.records, key=len)
            if len(examples) >= FEWEST_TO_LEARN:
                client.amend(keys=(rule := learn_key_rule(examples)))
            rule = rule or (learn_key_rule(examples) if examples else KeyRule())
        self.keys = Keys(self.target.forms[0], rule, self.target.topic)
        return list(map(self.keys.of, first))
