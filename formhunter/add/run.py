"""Adding one address: finding its first page, probing it, and storing it unless it is known."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote_plus

from formhunter.add.duplicates import is_same_database
from formhunter.add.first_page import first_page, glance
from formhunter.catalog import Catalog, Source
from formhunter.catalog.grouping import SourceDatabase, database_of
from formhunter.common.errors import InputError, LimitError
from formhunter.crawl.address_prober import AddressProber
from formhunter.crawl.addresses import Address
from formhunter.crawl.causes import cause_of
from formhunter.crawl.prober import HAS_RECORDS
from formhunter.crawl.seed_urls import safe_to_show
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recheck.changes import with_lasting_parts
from formhunter.recheck.match_redesigned import JudgedForm
from formhunter.recipes import StaleRecipeError
from formhunter.results.model import Record
from formhunter.results.shown_records import matching_share
from formhunter.sources.client import GLANCE, SourceClient
from formhunter.topics import Topic

_SAMPLE_RECORDS = 5
_HINTS = {
    "ignores_query": "; a list takes --query ''",
    "needs_browser": "; add the address that the script asks, or crawl the site",
}


class NotAddedError(InputError):
    """The address was tried, and is no source. The message says why."""

    def __init__(self, address: Address, cause: str, form_id: str | None = None) -> None:
        super().__init__(f"could not add {safe_to_show(address.url)}: {cause}")
        self.form_id = form_id
        """The ID under which it is stored, if the verdict `deep_web` may make it a source."""


@dataclass(frozen=True, slots=True)
class Added:
    """The source that an address stands for."""

    source: Source
    database: SourceDatabase
    records: tuple[Record, ...]
    """The first few that the address gives."""
    is_new: bool
    """False if the catalogue had its database already."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """An address that has proved to be a source, and is not stored yet."""

    form: JudgedForm
    records: tuple[Record, ...]


async def probe_address(
    session: Session,
    catalog: Catalog,
    address: Address,
    topic: str | None,
    topics: Sequence[Topic],
    *,
    is_wanted: bool = False,
) -> Candidate:
    """Probe an address from its first page, and try its recipe. Raises NotAddedError.

    It `is_wanted` if the user is giving it the verdict `deep_web`.
    """
    try:
        if not is_wanted:  # or else it is a stored address, and must keep its ID
            address = await first_page(session, address)
            if address.may_hide_words:
                await _refuse_unnamed_query(session, address)
        prober = AddressProber(session, address, topics, catalog)
        given = await asyncio.to_thread(catalog.verdict_given, prober.context.page_id)
        line = await prober.line(topic, is_wanted=is_wanted or given == "deep_web")
        found = JudgedForm(line, prober.context)
        if found.recipe is None:
            cause = cause_of(line) + _HINTS.get(line["reason"], "")
            raise NotAddedError(address, cause, await _keep_for_correction(catalog, line))
        client = SourceClient(session, found.recipe, is_trusted=True)
        _, page = await client.check_samples(with_paging=True)
        own = await anext(client.walk(found.recipe.values_for(address.words), GLANCE))
    except (FetchError, StaleRecipeError) as error:
        raise NotAddedError(address, error.detail) from None
    except LimitError as error:
        raise NotAddedError(address, str(error)) from None
    if (own.first_row or 1) > 1:
        raise NotAddedError(address, "it is a later page; give the address of the first")
    return Candidate(found, (own.records or page.records)[:_SAMPLE_RECORDS])


async def store(session: Session, catalog: Catalog, candidate: Candidate) -> Added:
    """Store a source, or renew it, unless another of its site stands for its database."""
    line, recipe = candidate.form.line, candidate.form.recipe
    assert recipe is not None
    known = await asyncio.to_thread(catalog.sources_at, line["site"], as_learned=True)
    old = next((source for source in known if source.id == line["id"]), None)
    if old is None and "overruled" not in line["evidence"]:
        old = await anext((s for s in known if await is_same_database(session, s, recipe)), None)
    source_id = old.id if old else line["id"]
    if source_id == line["id"]:
        await asyncio.to_thread(catalog.record, [with_lasting_parts(line, old)])
    source = await asyncio.to_thread(catalog.source_of_form, source_id)
    assert source is not None
    database = await asyncio.to_thread(database_of, catalog, source)
    return Added(source, database, candidate.records, is_new=old is None)


async def _keep_for_correction(catalog: Catalog, line: Mapping[str, Any]) -> str | None:
    """Store an address whose verdict the user can overrule as a form, and return its ID."""
    if line["reason"] not in HAS_RECORDS:
        return None
    await asyncio.to_thread(catalog.record, [line])
    return str(line["id"])


async def _refuse_unnamed_query(session: Session, address: Address) -> None:
    """Raise InputError if what passes for a list looks like the answer to words in its address.

    A value that titles do not show only picks a list, as a category does.
    """
    records = (await glance(session, address)).records
    values = [*address.parameters().values(), unquote_plus(address.url.rpartition("/")[2])]
    for value in (each for each in values if len(each) > 2 and not each.isdecimal()):
        titled = [Record(record.title) for record in records]
        if matching_share(titled, value) > 0.5:
            raise InputError(
                f"if the address searches for “{safe_to_show(value)}”, give that with --query; "
                "to add it as a list, give --query ''"
            )
