"""Correcting a form or a source, for the command, the clients and the web page."""

import asyncio
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any, ClassVar

from scrapy.exceptions import DropItem
from scrapy.settings import Settings

from formhunter.catalog.opening import open_catalog, topic_pack
from formhunter.common.errors import InputError
from formhunter.correct.edit import Edit, Edited, apply, checked, find
from formhunter.correct.visit import FormVisit
from formhunter.crawl.addresses import Address
from formhunter.demo.hosting import practice_site_at
from formhunter.items import FormItem
from formhunter.net.failures import LocalFaultError
from formhunter.net.internals import run_pipelines
from formhunter.net.session import Session
from formhunter.spiders.adding import add_address
from formhunter.spiders.arguments import FormArguments
from formhunter.spiders.engine import guest_crawler
from formhunter.spiders.forms import FormsSpider
from formhunter.topics import known_topics

__all__ = ["Edited", "edit_source"]


async def edit_source(
    settings: Settings,
    form_id: str,
    *,
    name: str | None = None,
    topic: str | None = None,
    verdict: str | None = None,
    columns: Mapping[str, str] | None = None,
    hide: bool | None = None,
    reset: bool = False,
) -> Edited:
    """Correct the form or source whose ID starts with `form_id`, and return it as it then is.

    None leaves a thing alone, and an empty `name`, `topic` or `verdict` takes that correction
    back. `columns` has the new name of each old one, which is empty to drop it. `reset` first
    takes all corrections back. A form that is corrected to `deep_web` is probed for its recipe.
    Raises InputError, and then no correction has changed.
    """
    edit = Edit(name, topic, verdict, columns or None, hide, reset)
    with await asyncio.to_thread(open_catalog, settings) as catalog:
        found = await asyncio.to_thread(find, catalog, form_id)
        if edit == Edit():
            return found
        form_id, source = found.form.id, found.source
        verdict = (await asyncio.to_thread(checked, catalog, edit)).verdict
        if verdict == "deep_web" and not (source and source.recipe and not source.failures):
            form_id = await _probe(settings, found, topic)
        return await asyncio.to_thread(apply, catalog, form_id, edit)


async def _probe(settings: Settings, found: Edited, topic: str | None) -> str:
    """Learn the recipe of a form or an added address, and return its source's ID."""
    if address := Address.in_evidence(found.form.evidence):
        return (await add_address(settings, address, found.form.topic, is_wanted=True)).source.id
    outcome: asyncio.Future[str] = asyncio.get_running_loop().create_future()
    await guest_crawler(_OneFormSpider, settings).crawl_async(
        found=found, topic=topic, outcome=outcome
    )
    if not outcome.done():
        raise InputError(f"the probing of {found.form.id} was stopped")
    return outcome.result()


class _OneFormSpider(FormsSpider):
    """Probes one form and writes no feed. Its class has no name, so `list` leaves it out."""

    name = ""
    custom_settings: ClassVar[dict[Any, Any]] = {"FEEDS": {}}  # type: ignore[misc]

    def __init__(self) -> None:
        super().__init__("edit")

    def prepare(self, arguments: dict[str, Any], resources: ExitStack) -> None:
        self._found: Edited = arguments["found"]
        self._outcome: asyncio.Future[str] = arguments["outcome"]
        self.arguments = FormArguments.parse({"limit": 1, "stop": "never"})
        self.topic = topic_pack(arguments["topic"] or self._found.form.topic)
        self.known_topics, self.contexts = known_topics(), {}

    async def verdict_given(self, item: Mapping[str, Any]) -> str:
        return "deep_web"

    async def work(self) -> None:
        form, source = self._found.form, self._found.source
        try:
            with (
                practice_site_at(form.page_url),
                Session.for_urls(self.crawler, [form.page_url], is_timed=True) as session,
            ):
                own_id = (source and source.form_id) or form.id
                visit = FormVisit(self.crawl_context(), session, form, own_id)
                self._outcome.set_result(await visit.source_id())
        except InputError as error:
            self._outcome.set_exception(error)
        except LocalFaultError as fault:
            self._outcome.set_exception(InputError(f"cannot probe {form.id}: {fault.detail}"))

    async def process_form(self, item: FormItem) -> None:
        with suppress(DropItem):
            await run_pipelines(self.crawler, item)
