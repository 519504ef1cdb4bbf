"""Taking session IDs and tokens out of records, while their links keep what names them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote_plus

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

_Key = tuple[str, str]
"""A parameter's host and name. A field's host is empty."""


class Redactor:
    """Redacts the records of one source.

    `ticket=` or `signature=` may hold a secret or a record's ID. A value that differs between the
    records of a page is an ID. One that they share is a secret, and so is a cookie's value.
    A page with one record shows neither, so what earlier pages showed is remembered.
    """

    def __init__(self) -> None:
        self._identifiers: set[_Key] = set()
        self._secrets: set[_Key] = set()

    def learn(self, page: Sequence[Record]) -> None:
        """Note which doubtful values differ between the records of a page."""
        columns: dict[tuple[str | None, _Key], Counter[str]] = defaultdict(Counter)
        for record in page:
            # Two values in one record do not show that the value differs between records.
            values = {(column, key): value for column, key, value in _doubtful_values(record)}
            for place, value in values.items():
                columns[place][value] += 1
        for (_, key), counts in columns.items():
            commonest = max(counts.values())
            if 2 * commonest <= counts.total():
                self._identifiers.add(key)
            elif commonest == counts.total() > 1:
                self._secrets.add(key)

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
            if key not in self._identifiers and looks_random(value) and value not in query
        }
        links = {url: self._link(url, secrets) for each in page for _, url in _addresses(each)}
        links = {url: _without_concealed(link) for url, link in conceal(links, secrets).items()}
        contents = conceal([_with_links(record, links) for record in page], secrets)
        return tuple(
            replace(record, url=links.get(record.url or ""), **content)
            for record, content in zip(page, contents, strict=True)
        )

    def _link(self, url: str, secrets: set[str]) -> str:
        def is_identifier(name: str, value: str) -> bool:
            return (_host(url), name) in self._identifiers and value not in secrets

        return public_link(url, is_identifier)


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
    return {"title": links.get(record.title, record.title), "fields": fields, "text": text}


def _long_enough(cookies: Collection[str]) -> set[str]:
    """The cookie values that may be secrets. A short one, such as "1", equals an ID by chance."""
    return {value for value in cookies if len(value) > 6}


def _addresses(record: Record) -> Iterator[tuple[str | None, str]]:
    """A record's link, and the fields that hold an address, each with its name."""
    if record.url:
        yield None, record.url
    for name, value in record.fields.items():
        if isinstance(value, str) and _ADDRESS.fullmatch(value):
            yield name, value


def _doubtful_values(record: Record) -> Iterator[tuple[str | None, _Key, str]]:
    """The values that may be secrets or IDs, each with the field that it is in, and its key."""
    for column, url in _addresses(record):
        for name, value in doubtful_parameters(url):
            yield column, (_host(url), name), value
    for column, held in record.fields.items():
        if isinstance(held, str) and looks_random(held) and is_secret_name(column):
            yield column, ("", column), held


def _host(url: str) -> str:
    found = _HOST.match(url)
    return (found and found[1]) or ""
