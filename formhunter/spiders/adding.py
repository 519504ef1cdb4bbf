"""Adding a source by its address, for the command, the clients and the web page."""

import asyncio
from contextlib import nullcontext

from scrapy.crawler import Crawler
from scrapy.settings import Settings

from formhunter.add.run import Added, NotAddedError, probe_address, store
from formhunter.catalog.opening import open_catalog, topic_name, topic_pack
from formhunter.crawl.addresses import Address
from formhunter.demo.hosting import is_practice_site, practice_site_at
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.spiders.engine import Engine
from formhunter.topics import known_topics

__all__ = ["Added", "NotAddedError", "add_address", "add_source"]


async def add_source(
    settings: Settings, url: str, *, query: str | None = None, topic: str | None = None
) -> Added:
    """Make a source from the address of an answer to `query`, or of a list.

    Raises InputError for bad input, and its subclass NotAddedError if the address is no source.
    """
    return await add_address(settings, Address.parse(url, query), topic)


async def add_address(
    settings: Settings, address: Address, topic: str | None, *, is_wanted: bool = False
) -> Added:
    """`add_source`, for an address that `is_wanted` if the user says that it is `deep_web`."""

    async def add(crawler: Crawler) -> Added:
        with (
            open_catalog(crawler.settings, create=True) as catalog,
            practice_site_at(address.url),
            Session.for_urls(crawler, [address.url], is_timed=True) as session,
        ):
            name = topic_name(catalog, topic) if topic else None
            asked = [pack] if (pack := topic_pack(topic)) else []
            topics = [*asked, *(each for each in known_topics() if each.name != name)]
            candidate = await probe_address(
                session, catalog, address, name, topics, is_wanted=is_wanted
            )
            about = candidate.form.line["evidence"]["source"]
            about["is_practice"] = is_practice_site(address.url, about.get("name"))
            return await store(session, catalog, candidate)

    engine = Engine(asyncio.get_running_loop(), settings, nullcontext)
    try:
        return await engine.call(add)
    except FetchError as error:
        raise NotAddedError(address, error.detail) from None
    finally:
        await engine.stop()
