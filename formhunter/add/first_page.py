"""From the address of any page of a list to that of its first."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from urllib.parse import urlsplit

from formhunter.common.urls import site_of
from formhunter.crawl.addresses import Address, without_parameters
from formhunter.forms.model import WORDS
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recipes.calls import Call, Place
from formhunter.recipes.freshness import titles_of
from formhunter.recipes.paging.parameters import counts_of, is_cursor_name, is_number
from formhunter.results import read_probe
from formhunter.results.model import ResultPage
from formhunter.results.records.json_fields import plain_key

_MOST_TRIED = 4
_ONWARD = ("next", "startrecord")
_PAGE_FOLDER = re.compile(r"/([a-z]{3,})[/_-]?\d{1,8}(?:\.\w+)?(?=/?$)", re.IGNORECASE)


async def first_page(session: Session, address: Address) -> Address:
    """The address without what picks a later page. Raises FetchError."""
    parts = urlsplit(address.url)
    if (folder := _PAGE_FOLDER.search(parts.path)) and counts_of(folder[1]):
        path = parts.path.replace(folder[0], "/").replace("//", "/")
        address = address.at(parts._replace(path=path).geturl()) or address
    for name, value in address.parameters().items():
        if is_cursor_name(name) or plain_key(name) in _ONWARD:
            address = address.at(without_parameters(address.url, {name})) or address
        elif counts_of(name) and is_number(value):
            address = await _rewound(session, address, name)
    # Whatever its name, a value picks a page if the next link of the address without it has one.
    for place, url in islice(_shortened(address), _MOST_TRIED):
        shorter = address.at(url)
        next_url = shorter and await _next_url(session, shorter)
        if shorter and next_url and Call(next_url).values().get(place):
            return await first_page(session, shorter)
    return address


async def glance(session: Session, address: Address) -> ResultPage:
    """What the record finder reads at an address."""
    answer = await session.get(address.url, stay_on=site_of(address.url))
    return read_probe(answer).result_page


async def _next_url(session: Session, address: Address) -> str | None:
    """The link to a second page. If the words find too few records for one, a blank query may."""
    next_url = (await glance(session, address)).next_url
    blank = Address(address.template.replace(WORDS, ""))
    if next_url or not address.words or blank.objection():
        return next_url
    with suppress(FetchError):
        return (await glance(session, blank)).next_url
    return None


async def _rewound(session: Session, address: Address, name: str) -> Address:
    """The address without a page's number, or with the first if no link shows the way on."""
    bare = address.at(without_parameters(address.url, {name}))
    if bare is None:
        return address
    given, first = await glance(session, address), await glance(session, bare)
    if 0 < (given.total or 0) < (first.total or 0):
        return address  # it narrows the list, as `from=1950` does
    if first.next_url:
        return bare
    urls = (Call(address.url).with_values({("query", name): n}).url for n in (0, 1))
    numbered = {
        each: titles_of(await glance(session, each)) for each in filter(None, map(address.at, urls))
    }
    wanted = next(filter(None, (titles_of(first), *numbered.values())), None)
    # A source that counts from 1 may answer 0 with its first page too.
    return next((each for each in reversed(numbered) if numbered[each] == wanted), bare)


def _shortened(address: Address) -> Iterator[tuple[Place, str]]:
    """The place of each value with a figure, and the address without it."""
    for name, value in reversed(address.parameters().items()):
        if any(map(str.isdigit, value)) and not counts_of(name):
            yield ("query", name), without_parameters(address.url, {name})
    parts = urlsplit(address.url)
    folder, _, last = parts.path.rstrip("/").rpartition("/")
    if last.isdecimal():
        path = f"{folder}/" if parts.path.endswith("/") else folder or "/"
        yield ("path", folder.count("/") + 1), parts._replace(path=path).geturl()
