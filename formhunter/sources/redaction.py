"""Taking session IDs and tokens out of records, while their links keep what names them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import parse_qsl, unquote_plus, urlsplit

from formhunter.common.redaction import (
    CONCEALED,
    conceal,
    doubtful_parameters,
    is_secret_name,
    looks_random,
    public_link,
)
from formhunter.results.model import Record

_ADDRESS = re.compile(r"https?://.*|[/?]\S*", re.S)
_HOST = re.compile(r"(?:https?://([^/?#]*))?")
_CONCEALED_PARAMETER = re.compile(rf"(?<=[?&#])[^?&#]*={CONCEALED}(?:&|(?=#)|$)")

_SESSION_NAME = re.compile("token|sess|sid|auth|secret|key", re.IGNORECASE)
MAY_PASS = re.compile(r"(?=.*\d)\S{6,}|\S{12,}")
"""A value that is long enough to be new each time."""
_VALUE = re.compile("=[^&;#]*")

_Key = tuple[str, str]
"""A parameter's host and name. A field's host is empty."""


class Redactor:
    """Redacts the records of one source.

    `ticket=` or `signature=` may hold a secret or a record's ID. A value that differs between the
    records of a page is an ID. One that they share is a secret, and so is a cookie's value.
    A page with one record shows neither, so what earlier pages showed is remembered.

    A site may make a new `token=` or `sid=` for each link. So a random value under such a name
    stays only in links that would be alike without it. The same holds, whatever its name, for a
    parameter that a second response has shown to be new each time.
    """

    def __init__(self) -> None:
        self._identifiers: set[_Key] = set()
        self._secrets: set[_Key] = set()
        self._shared_values: set[str] = set()
        self._nameless_shapes: set[str] = set()
        """The shapes of the links that name no record without their doubtful values."""
        self._passing: set[_Key] = set()
        self._compared: set[_Key] = set()

    def learn(self, page: Sequence[Record]) -> None:
        """Note which doubtful values differ between the records of a page."""
        columns: dict[tuple[str | None, _Key], Counter[str]] = defaultdict(Counter)
        for record in page:
            # Two values in one record do not show that the value differs between records.
            values = {(column, key): value for column, key, value in _doubtful_values(record)}
            for place, value in values.items():
                columns[place][value] += 1
        hosts = Counter(_host(record.url) for record in page if record.url)
        for (column, key), counts in columns.items():
            ((commonest, count),) = counts.most_common(1)
            # A session's ID is in all the links to its site, so one that most of them lack is not.
            is_rare = column is None and 2 * counts.total() <= hosts[key[0]]
            if 2 * count <= counts.total() or (is_rare and count == 1):
                self._identifiers.add(key)
            elif count > 1:
                self._secrets.add(key)
                self._shared_values.add(commonest)
        self._learn_shapes({url for record in page for _, url in _addresses(record)})

    def wants_second_look(self, page: Sequence[Record]) -> bool:
        """Whether the links have a parameter that they do not need, which may be new each time."""
        urls = {record.url for record in page if record.url}
        suspects = {
            (_host(url), name)
            for url in urls
            for name, value in _parameters(url).items()
            if MAY_PASS.fullmatch(value)
        }
        return any(_names_records_without(urls, {key}) for key in suspects - self._compared)

    def compare(self, page: Sequence[Record], again: Sequence[Record]) -> bool:
        """Note the parameters whose values are all new in another response to the same query.

        Returns whether the two have a record in common, without which they show nothing.
        """
        before, after = _values_by_parameter(page), _values_by_parameter(again)
        self._compared |= before.keys()
        passing = {
            key for key in before.keys() & after.keys() if before[key].isdisjoint(after[key])
        }
        urls = {record.url for record in page if record.url}
        is_same_page = not {each.title for each in page}.isdisjoint(each.title for each in again)
        if is_same_page and _names_records_without(urls, passing):
            self._passing |= passing
        return is_same_page

    def _learn_shapes(self, urls: set[str]) -> None:
        bare_links = Counter(public_link(url) for url in urls if doubtful_parameters(url))
        self._nameless_shapes |= {_shape(link) for link, count in bare_links.items() if count > 1}

    def is_unsure(self, page: Sequence[Record], cookies: Collection[str]) -> bool:
        """Whether all records have a doubtful value that no page has shown to be ID or secret."""
        known, secrets = self._identifiers | self._secrets, _long_enough(cookies)
        return all(
            any(
                key not in known and value not in secrets
                for _, key, value in _doubtful_values(each)
            )
            for each in page
        )

    def redact(
        self, page: Sequence[Record], cookies: Collection[str] = (), query: Collection[str] = ()
    ) -> tuple[Record, ...]:
        """The records without secrets. A doubtful value stays only if it is known to be an ID.

        The values of `query` are no secrets, although a site may keep them in a cookie.
        """
        secrets = {value for value in _long_enough(cookies) if unquote_plus(value) not in query}
        secrets |= {
            value
            for record in page
            for _, key, value in _doubtful_values(record)
            if key not in self._identifiers or value in self._shared_values
            if looks_random(value) and value not in query
        }
        links = {url: self._link(url, secrets) for each in page for _, url in _addresses(each)}
        links = {url: _without_concealed(link) for url, link in conceal(links, secrets).items()}
        if not secrets and all(url == link for url, link in links.items()):
            return tuple(page)
        contents = conceal([_with_links(record, links) for record in page], secrets)
        return tuple(
            replace(record, url=links.get(record.url or ""), **content)
            for record, content in zip(page, contents, strict=True)
        )

    def _link(self, url: str, secrets: set[str]) -> str:
        def is_identifier(name: str, value: str) -> bool:
            is_secret = value in secrets or value in self._shared_values
            if is_secret or (_host(url), name) not in self._identifiers:
                return False
            may_be_token = _SESSION_NAME.search(name) and looks_random(value)
            return not may_be_token or _shape(public_link(url)) in self._nameless_shapes

        return _without(public_link(url, is_identifier), self._passing)


def is_link_of(text: str, url: str) -> bool:
    """Whether a field's text is its record's link as the source gave it, which may be relative."""
    return url.endswith(text) and ("/" in text or "?" in text)


def _parameters(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


def _values_by_parameter(page: Sequence[Record]) -> dict[_Key, set[str]]:
    found = defaultdict(set)
    for url in filter(None, (record.url for record in page)):
        for name, value in _parameters(url).items():
            found[_host(url), name].add(value)
    return found


def _names_records_without(urls: Collection[str], keys: Collection[_Key]) -> bool:
    """Whether the links stay apart without these parameters. One link alone must keep an ID."""
    bare = {_without(url, keys) for url in urls}
    is_named = len(urls) > 1 or all(re.search(r"\d", _HOST.sub("", url, count=1)) for url in bare)
    return len(bare) == len(urls) and is_named


def _without(url: str, keys: Collection[_Key]) -> str:
    """The link without these parameters, and otherwise spelled as it was."""
    address, mark, fragment = url.partition("#")
    path, _, query = address.partition("?")
    pairs, host = query.split("&"), _host(url)
    kept = [pair for pair in pairs if (host, unquote_plus(pair.partition("=")[0])) not in keys]
    if kept == pairs:
        return url
    return f"{path}{'?' if kept else ''}{'&'.join(kept)}{mark}{fragment}"


def _without_concealed(link: str) -> str:
    """The link without the parameters and folders that held a secret."""
    if CONCEALED not in link:
        return link
    link = _CONCEALED_PARAMETER.sub("", link).replace(f"/{CONCEALED}", "")
    return re.sub(r"[?&](?=#|$)", "", link).removesuffix("#")


def _with_links(record: Record, links: Mapping[str, str]) -> dict[str, object]:
    """The record's title, fields and text, with each of its addresses replaced from `links`."""
    fields, text = dict(record.fields), record.text
    for name, url in _addresses(record):
        text = text.replace(url, links[url])  # the text of a JSON record holds its addresses
        if name is not None:
            fields[name] = links[url]
    own = record.url or ""
    for name, value in record.fields.items():
        if isinstance(value, str) and is_link_of(value, own):
            fields[name] = relative = links[own].removeprefix(own.removesuffix(value))
            text = text.replace(value, relative)
    return {"title": links.get(record.title, record.title), "fields": fields, "text": text}


def _long_enough(cookies: Collection[str]) -> set[str]:
    """The cookie values that may be secrets. A short one, such as "1", equals an ID by chance."""
    return {value for value in cookies if len(value) > 6}


def _addresses(record: Record) -> Iterator[tuple[str | None, str]]:
    """A record's link, and the fields that hold an address, each with its name."""
    if record.url:
        yield None, record.url
    for name, value in record.fields.items():
        if isinstance(value, str) and value[:1] in "h/?" and _ADDRESS.fullmatch(value):
            yield name, value


def _doubtful_values(record: Record) -> Iterator[tuple[str | None, _Key, str]]:
    """The values that may be secrets or IDs, each with the field that it is in, and its key."""
    for column, url in _addresses(record):
        for name, value in doubtful_parameters(url):
            yield column, (_host(url), name), value
    for column, held in record.fields.items():
        if isinstance(held, str) and is_secret_name(column) and looks_random(held):
            yield column, ("", column), held


def _shape(link: str) -> str:
    """A link without the values of its parameters."""
    return _VALUE.sub("=", link)


def _host(url: str) -> str:
    found = _HOST.match(url)
    return (found and found[1]) or ""
