"""The records that a page keeps in the data of its scripts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any
from urllib.parse import quote
from weakref import WeakKeyDictionary

from formhunter.common.json_values import Allowance, JsonPath
from formhunter.common.text import text_key
from formhunter.page import Page
from formhunter.page.links import link_targets
from formhunter.page.scripts import script_data
from formhunter.page.visible import text_of
from formhunter.results.model import Record, ResultPage
from formhunter.results.records.documents import read_list, with_lists
from formhunter.results.records.json_fields import key_words, known
from formhunter.results.records.json_lists import (
    Candidate,
    candidates,
    is_furniture_key,
    is_results_key,
    lists_in,
    title_rank,
)
from formhunter.results.records.references import ARGUMENTS, resolved

SCRIPT = "<script>"
"""Stands first in the path of a list that was found in a script."""

_MAX_LISTS = 50
_DOCUMENTS: WeakKeyDictionary[Page, list[Any]] = WeakKeyDictionary()


def embedded_records(page: Page, query: str) -> ResultPage | None:
    """The list in the page's scripts that is most like hits, if any is.

    An empty list there says nothing: it may be the state before a script has fetched the hits.
    """
    found = [(each, doc) for doc in _documents(page) for each in candidates(doc, query)[:5]]
    for candidate, document in sorted(found, key=lambda pair: -pair[0].score)[:5]:
        if candidate.title_key and not (candidate.is_furniture or _is_private(candidate.path)):
            result_page = _read(page, document, candidate)
            if _are_hits(candidate, result_page, query):
                is_stand_in = candidate.matching < 0.5 and states_no_hits(page, query)
                return None if is_stand_in else result_page
    return None


def states_no_hits(page: Page, query: str) -> bool:
    """Whether a script's data holds the query, an empty list of hits and a count of none."""
    return any(
        _read(page, document, Candidate(path, items)).total == 0
        for document in _documents(page)
        if query and query in str(document)
        for path, items in islice(lists_in(document), _MAX_LISTS)
        if not items and path and is_results_key(path[-1])
    )


def embedded_list(page: Page, path: JsonPath, title_key: str) -> ResultPage | None:
    """The list that `embedded_records` found at `path` in another answer; None if it is gone."""
    found = [
        _read(page, document, Candidate(at, items, title_key))
        for document in _documents(page)
        for at, items in lists_in(document)
        if _place(at) == path and not (any(map(is_furniture_key, at)) or _is_private(at))
    ]
    fitting = (each for each in found if each.records or each.says_empty)
    return max(fitting, key=lambda each: len(each.records), default=None)


def _place(path: JsonPath) -> tuple[str, ...]:
    """What stays of a path from answer to answer: its last keys, without indexes or arguments."""
    keys = (ARGUMENTS.sub("", key) for key in path if isinstance(key, str))
    return tuple(key for key in keys if key != "children" and not re.search(r"\d", key))[-2:]


def _is_private(path: JsonPath) -> bool:
    """Whether a list belongs to the visitor, as saved jobs and orders do."""
    names = (ARGUMENTS.sub("", key) for key in path if isinstance(key, str) and "/" not in key)
    said = [set(key_words(name)) for name in names]
    # A shop may well keep its hits under `userSearch`.
    return any(each & known("lists", "private") and "search" not in each for each in said)


def _are_hits(candidate: Candidate, result_page: ResultPage, query: str) -> bool:
    is_named = any(map(is_results_key, _place(candidate.path)[-1:]))
    is_titled = title_rank(candidate.title_key or "") >= 2
    is_counted = result_page.total is not None
    is_long = len(result_page.records) > 2
    if candidate.matching >= 0.5:
        return is_named + is_titled + is_counted + is_long >= 2
    return is_titled and (
        is_named and is_counted if query else is_long and (is_named or is_counted)
    )


def _read(page: Page, document: Any, candidate: Candidate) -> ResultPage:
    result_page = read_list(document, candidate, page.base_url, page.encoding, is_state=True)
    return replace(
        result_page,
        records=_with_links(result_page.records, page),
        json_path=(SCRIPT, *_place(candidate.path)),
    )


def _documents(page: Page) -> list[Any]:
    if (documents := _DOCUMENTS.get(page)) is None:
        allowance = Allowance(page.text)
        documents = [with_lists(resolved(each, allowance)) for each in script_data(page)]
        _DOCUMENTS[page] = documents
    return documents


def _with_links(records: Sequence[Record], page: Page) -> tuple[Record, ...]:
    """The records, with links made from an ID or slug as the page links the titles of some."""
    if len(records) < 2 or any(record.url for record in records):
        return tuple(records)
    urls = {text_key(text_of(element)): url for url, element in link_targets(page, {})}
    linked = [(each, urls[title]) for each in records if (title := text_key(each.title)) in urls]
    if len({url for _, url in linked}) < 2:
        return tuple(records)
    first, url = linked[0]
    for key, value in first.fields.items():
        before, found, after = url.rpartition(quote(str(value)))
        made = [f"{before}{quote(str(each.fields.get(key)))}{after}" for each, _ in linked]
        if found and before.count("/") > 2 and made == [url for _, url in linked]:
            return tuple(
                replace(each, url=f"{before}{quote(str(each.fields[key]))}{after}")
                if key in each.fields
                else each
                for each in records
            )
    return tuple(records)
