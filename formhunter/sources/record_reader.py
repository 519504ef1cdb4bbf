"""Fetching records' own pages, and telling what became of each record."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import urlsplit

from formhunter.common.errors import LimitError
from formhunter.common.urls import site_of
from formhunter.net.answers import conditions_of, is_redirected, validators_of
from formhunter.net.failures import FetchError
from formhunter.page import Page
from formhunter.page.threads import run_in_thread_if_large
from formhunter.prequery import link_acts
from formhunter.recipes import StaleRecipeError
from formhunter.results import wall_of
from formhunter.results.failures import failure_of_wording, is_script_shell
from formhunter.results.model import Answer, Record
from formhunter.results.outline import outline_of
from formhunter.results.own_pages import Template, learn_template, read_record_page, still_fits
from formhunter.sources.client import SourceClient
from formhunter.sources.completing import completed
from formhunter.sources.record_links import shape_of
from formhunter.sources.removal import removal_notices
from formhunter.topics import Topic

__all__ = ["Reading", "RecordReader", "completed"]

EXAMPLES = 6
"""A template is learned from so many pages."""
_FEWEST_EXAMPLES = 4
"""One that is learned from fewer serves its run, but is not stored."""
_CONTROLS = 3
_MOST_SCHEMES = 200
_MOST_FAILURES = 10
_MOST_WALLS = 20
_MISSING = (404, 410)
_ENDS_RUN = ("max_requests", "blocked", "rate_limited", "site_timeout", "outage")
_REFUSALS = ("robots_txt", "offsite", "unsafe_redirect", "address_refused", "bad_url", "not_a_page")
_WALLS = ("login_wall", "needs_browser")
_NUMBERED_SLUG = re.compile(r"\d+[-_][^\W\d]{2}")

Example = tuple[Record, Page]


@dataclass(frozen=True, slots=True)
class Reading:
    """What came of asking for a record's page."""

    state: Literal["read", "unchanged", "gone", "refused", "other_record", "failed"]
    record: Record | None = None
    """For `read`, the listed record completed by its page."""
    validators: Mapping[str, str] = field(default_factory=dict)
    """The page's `etag` and `last-modified`, for the next conditional request."""
    reason: str = ""
    detail: str = ""


_OTHER_RECORD = Reading("other_record", reason="other_record", detail="its page is not about it")
_SENT_AWAY = Reading("other_record", reason="redirected", detail="its link leads to no record")
_NEEDS_BROWSER = Reading("refused", reason="needs_browser", detail="a script draws its page")


class RecordReader:
    """Reads the record pages of one source, one at a time.

    Make it before the listing is read, so that the link gate sees each link on its result page.
    A control is another record, whose page shows whether a fault is one page's or the source's.

    Its methods raise FetchError for what ends a run: a spent budget, a bot wall, a rate limit, an
    outage that lasts, or many failures in a row.
    """

    def __init__(self, client: SourceClient, topic: Topic | None) -> None:
        self._client = client
        self._topic = topic
        self._wait = client.session.crawler.settings.getfloat("FORMHUNTER_OUTAGE_WAIT")
        self._template = client.recipe.record_page
        self._links = client.fetcher.judge_links()
        self._controls: dict[str, deque[Record]] = {}
        """The latest of each scheme of addresses."""
        self._examples: list[Example] = []
        """The pages that the template was learned from, while they are too few."""
        self._unread: dict[str | None, Answer | Reading] = {}
        """What `learn` has fetched, by link."""
        self._usual_notices: set[str] = set()
        """Those that the pages of present records show too."""
        self._odd_markup: dict[frozenset[str] | None, set[str]] = {}
        """Of the pages that did not fit while the controls did, by the fields that they gave."""
        self._has_asked_sample = False
        self._sample_records: Sequence[Record] = ()
        self._has_read = False
        self._failures = 0
        self._walls: list[Reading] = []

    async def learn(self, records: Sequence[Record]) -> None:
        """Learn the template from a few of these records' pages, unless the recipe has a good one.

        The records also serve as controls, so they should be ones that the source lists today.
        """
        for record in records:
            self._note_control(record)
        if not self._wants_examples():
            return
        known = {record.url for record, _ in self._examples} | self._unread.keys()
        unknown = list({each.url: each for each in records if each.url not in known}.values())
        # Neighbours in a listing are often alike, and would pass their values off as the template.
        spread = unknown[:: max(1, len(unknown) // EXAMPLES)]
        found: list[Example] = []
        for record in spread[: EXAMPLES - len(self._examples)]:
            # Pages that are fetched but never read would be lost with a small budget.
            if len(self._unread) >= 2 * EXAMPLES or self._client.session.is_spent:
                break
            answer = self._unread[record.url] = await self._fetch(record)
            if isinstance(answer, Answer) and self._is_example(record, answer):
                found.append((record, answer.page))
        self._learn_from(found)

    async def read(self, record: Record, validators: Mapping[str, str] | None = None) -> Reading:
        """Ask for a record's page. With an earlier reading's `validators`, only if it changed."""
        kept = self._unread.pop(record.url, None)
        answer = kept or await self._fetch(record, validators)
        try:
            reading = answer if isinstance(answer, Reading) else await self._judge(record, answer)
        except LimitError as error:
            reading = Reading("failed", reason="past_limit", detail=str(error))
        if reading.state in ("read", "unchanged"):
            self._note_control(record)
            self._has_read, self._failures = True, self._failures if kept else 0
        elif reading.reason in _WALLS and not self._has_read:
            self._walls = [*self._walls[-_MOST_WALLS:], reading]
        elif reading.state == "failed" and reading.reason != "no_control":
            self._failures += 1
            if self._failures >= _MOST_FAILURES:
                detail = f"{self._failures} record pages in a row failed: {reading.detail}"
                raise FetchError(reading.reason, detail)
        return reading

    async def repair(self) -> Literal["fits", "learned", "unreadable"] | None:
        """Test the template on two sample records' pages, and learn it again if it does not fit.

        None if no such page could be fetched. An `unreadable` source keeps its template.
        """
        await self._ask_sample()
        records = self._sample_records
        if not (examples := await self._examples_of(records[:_CONTROLS], 2)):
            return None
        if self._fits(examples):
            return "fits"
        examples += await self._examples_of(records[_CONTROLS:], EXAMPLES - len(examples))
        if self._fits(examples):
            return "fits"
        return "learned" if self._learn_again(examples) else "unreadable"

    async def _judge(self, record: Record, answer: Answer) -> Reading:
        if answer.status in _MISSING:
            return await self._prove_gone(record, f"http_{answer.status}", set())
        if self._was_sent_away(answer):
            return _SENT_AWAY
        is_new_example = all(record.url != each.url for each, _ in self._examples)
        if self._wants_examples() and is_new_example:
            await run_in_thread_if_large([answer.page], self._learn_if_example, record, answer)
        template = self._template
        own = await run_in_thread_if_large([answer.page], self._own, record, answer)
        if notices := removal_notices(answer.page, record, own) - self._usual_notices:
            reading = await self._prove_gone(record, "says_removed", notices)
            if not notices <= self._usual_notices:
                return reading
        if not (own and own.fields) and is_script_shell(answer, outline_of(answer.page)):
            return _NEEDS_BROWSER
        if not await self._confirm_template(record, answer.page, own):
            return Reading("failed", reason="layout_changed", detail="its pages have changed")
        if self._template is not template:
            own = self._own(record, answer)
        if own is None:
            return _OTHER_RECORD
        whole = completed(record, self._client.fetcher.redacted(own, record), self._topic)
        return Reading("read", whole, validators_of(answer, self._client.session.cookie_values()))

    def _learn_if_example(self, record: Record, answer: Answer) -> None:
        if self._is_example(record, answer):
            self._learn_from([(record, answer.page)])

    def _own(self, record: Record, answer: Answer) -> Record | None:
        return read_record_page(answer.page, record, self._template, self._topic, answer.time)

    def _fits(self, examples: Sequence[Example]) -> bool:
        return not self._template or still_fits(self._template, examples, self._topic)

    async def _prove_gone(self, record: Record, reason: str, notices: set[str]) -> Reading:
        """`gone`, if the page is missing both before and after a control's page is read."""
        controls = await self._controls_for(record, is_alike=True)
        if not controls:
            detail = "its page is missing, but no other record has an address like it"
            return Reading("failed", reason="no_control", detail=detail)
        shared = []
        for control in controls:
            answer = await self._fetch(control)
            if not isinstance(answer, Answer) or answer.status != 200:
                continue
            if self._was_sent_away(answer) or not (own := self._own(control, answer)):
                continue
            if notices and notices <= removal_notices(answer.page, control, own):
                shared.append(control)
                continue
            self._note_control(control)
            again = await self._fetch(record)
            if isinstance(again, Reading):
                return again
            if again.status in _MISSING or notices & removal_notices(again.page, record, None):
                self._failures = 0
                return Reading("gone", reason=reason, detail="its page says that it is gone")
            return Reading("failed", reason=reason, detail="its page was missing for a moment")
        if shared:
            self._usual_notices |= notices
        return Reading("failed", reason=reason, detail="other records' pages are missing too")

    async def _confirm_template(self, record: Record, page: Page, own: Record | None) -> bool:
        """Whether the template can be trusted with this page, if need be after learning it again.

        A page may not fit because its record lacks a value, or because the site was redesigned.
        """
        if self._template is None:
            return True
        examples = [(record, page)]
        if own is not None and await run_in_thread_if_large([page], self._fits, examples):
            return True
        given, markup = frozenset(own.fields) if own else None, _markup(page)
        if given in self._odd_markup and markup <= self._odd_markup[given]:
            return True
        for control in await self._controls_for(record, is_alike=False):
            found = await self._examples_of([control], 1)
            examples += found
            if found and self._fits(examples[1:]):
                self._odd_markup.setdefault(given, set()).update(markup)
                return True
        # With no other page to go by, a page that still gives values is taken as it is.
        if len(examples) == 1:
            return own is None or bool(own.fields)
        return self._learn_again(examples if own else examples[1:])

    def _learn_again(self, examples: Sequence[Example]) -> bool:
        """Replace the template, unless the new one reads nothing from these pages."""
        template = learn_template(examples, self._topic)
        read = (read_record_page(page, record, template, self._topic) for record, page in examples)
        if not any(own and own.fields for own in read):
            return False
        self._adopt(template, examples)
        return True

    def _learn_from(self, found: Sequence[Example]) -> None:
        if found:
            examples = [*self._examples, *found]
            self._adopt(learn_template(examples, self._topic), examples)

    def _adopt(self, template: Template, examples: Sequence[Example]) -> None:
        self._template = template
        self._client.amend(record_page=template if len(examples) >= _FEWEST_EXAMPLES else None)
        self._examples = list(examples) if len(examples) < EXAMPLES else []
        self._odd_markup.clear()

    def _wants_examples(self) -> bool:
        return self._template is None or bool(self._examples)

    def _is_example(self, record: Record, answer: Answer) -> bool:
        """Whether the response may be the record's page, whatever the template makes of it."""
        if answer.status != 200 or self._was_sent_away(answer):
            return False
        try:
            own = self._own(record, answer)
            return bool(own or read_record_page(answer.page, record, None, self._topic))
        except LimitError:
            return False

    async def _examples_of(self, records: Sequence[Record], wanted: int) -> list[Example]:
        found: list[Example] = []
        for record in records[: 2 * wanted]:
            answer = await self._fetch(record)
            if isinstance(answer, Answer) and self._is_example(record, answer):
                found.append((record, answer.page))
            if len(found) == wanted:
                break
        return found

    def _note_control(self, record: Record) -> None:
        if not record.url:
            return
        scheme = _scheme(record.url)
        known = [each for each in self._controls.pop(scheme, ()) if each.url != record.url]
        self._controls[scheme] = deque([*known, record], _CONTROLS + 1)
        if len(self._controls) > _MOST_SCHEMES:
            del self._controls[next(iter(self._controls))]

    async def _controls_for(self, record: Record, *, is_alike: bool) -> list[Record]:
        """Other records, latest first. With `is_alike`, those whose links have the same scheme."""
        scheme = _scheme(record.url or "")
        while True:
            found = [
                control
                for each, controls in self._controls.items()
                for control in controls
                if control.url != record.url and (each == scheme or not is_alike)
            ]
            if found or not await self._ask_sample():
                return found[::-1][:_CONTROLS]

    async def _ask_sample(self) -> bool:
        """Read a sample's result page for its links and records, unless that has been done."""
        if self._has_asked_sample:
            return False
        self._has_asked_sample = True
        with suppress(StaleRecipeError):
            _, page = await self._client.fetcher.patiently(self._client.check_samples, self._wait)
            self._sample_records = page.records
            for record in page.records:
                self._note_control(record)
        return True

    async def _refusal(self, url: str) -> Reading | None:
        """Why a link is not followed, if it is not."""
        request = self._client.recipe.request
        if site_of(url) not in (site_of(request.page_url), site_of(request.action)):
            return Reading("refused", reason="offsite", detail="its link leaves the site")
        if urlsplit(url).fragment.startswith(("/", "!")):
            return _NEEDS_BROWSER
        if len(self._walls) >= _MOST_WALLS:
            return self._walls[-1]
        if link_acts(url) or self._links.allows(url) is False:
            return Reading("refused", reason="unsafe_link", detail="its link may change something")
        if self._links.allows(url) is None and await self._ask_sample():
            return await self._refusal(url)
        if not self._links.allows(url):
            return Reading("refused", reason="unknown_link", detail="no link like it is listed")
        return None

    async def _fetch(
        self, record: Record, validators: Mapping[str, str] | None = None
    ) -> Answer | Reading:
        """The record's page, which may say 404 or 410, or else why there is none to read."""
        if not (url := record.url):
            return Reading("refused", reason="no_link", detail="it has no link")
        if refusal := await self._refusal(url):
            return refusal
        fetcher, conditions = self._client.fetcher, conditions_of(validators or {})
        try:
            answer = await fetcher.patiently(lambda: self._get(record, url, conditions), self._wait)
        except (FetchError, StaleRecipeError) as error:
            if error.reason in _ENDS_RUN:
                raise
            if fetcher.is_down:
                raise FetchError("outage", error.detail) from error
            is_refused = error.reason in (*_REFUSALS, *_WALLS)
            return Reading(
                "refused" if is_refused else "failed", None, {}, error.reason, error.detail
            )
        return Reading("unchanged", None, validators or {}) if answer.status == 304 else answer

    async def _get(self, record: Record, url: str, conditions: Mapping[str, str]) -> Answer:
        referer = self._client.recipe.request.page_url
        answer = await self._client.session.get(
            url, referer=referer, stay_on=site_of(url), headers=conditions
        )
        if answer.status == 304 and conditions:
            # After a redirect, it is another page that has not changed.
            return await self._get(record, url, {}) if is_redirected(answer) else answer
        if answer.status in _MISSING:
            return answer
        if wall_of(answer) == "login_wall":
            raise FetchError("login_wall", "it asks for a login")
        if answer.status != 200:
            raise FetchError(f"http_{answer.status}", f"it answers HTTP {answer.status}")
        if _is_error_page(record, answer) and not self._is_example(record, answer):
            raise FetchError("error_page", "it shows an error")
        return answer

    def _was_sent_away(self, answer: Answer) -> bool:
        """Whether a redirect has led to the front page or the search."""
        request = self._client.recipe.request
        asked, path, *others = (
            urlsplit(url).path.rstrip("/")
            for url in (answer.request_url or "", answer.page.url, request.page_url, request.action)
        )
        is_bare = asked != path or not urlsplit(answer.page.url).query
        return is_redirected(answer) and is_bare and path in ("", *others)


def _is_error_page(record: Record, answer: Answer) -> bool:
    page = answer.page
    if not page.text.strip():
        return True
    failure = failure_of_wording(replace(answer, query=record.title), outline_of(page))
    return failure == "unavailable" or bool(failure and not removal_notices(page, record, None))


def _scheme(url: str) -> str:
    """A link's shape, with the kind of name that it ends in: `12`, `12-emma`, `emma.html`."""
    last = urlsplit(url).path.rstrip("/").rpartition("/")[2]
    name, _, extension = last.partition(".")
    kind = "number" if name.isdigit() else "both" if _NUMBERED_SLUG.match(name) else "name"
    return f"{shape_of(url)} {kind} {extension if extension.isalpha() else ''}"


def _markup(page: Page) -> set[str]:
    """The kinds of element that a page has."""
    named = (f"{each.tag!s}.{each.get('class')}#{each.get('id')}" for each in page.root.iter())
    return {re.sub(r"\d+", "", name) for name in named}
