"""Lists whose titles each end in their author: "Emma by Jane Austen"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from formhunter.common.text import any_of
from formhunter.common.word_lists import entries, entry_set
from formhunter.results.model import Record

_LEAST_RECORDS = 3
_MOST = 0.7
_LONGEST_TITLE = 500


def are_signed(records: Sequence[Record]) -> bool:
    """Whether all the titles end in a byline. In a few, it may be a part of the title."""
    parts = [found for record in records if (found := _parted(record.title))]
    if len(parts) < max(_LEAST_RECORDS, len(records)):
        return False
    # "Poems by John Keats" is all title if the record names its author again.
    named = sum(
        " " in name
        and _is_name(name)
        and name not in (rest := record.text.replace(record.title, "", 1))
        and not _by().search(f" {rest}")
        for record, (_, name) in zip(records, parts, strict=True)
    )
    return min(named, len({title for title, _ in parts})) >= _MOST * len(records)


def without_byline(record: Record) -> Record:
    """The record with the names that end its title as a field."""
    if not (parts := _parted(record.title)):
        return record
    return replace(record, title=parts[0], fields={**record.fields, "Author": parts[1]})


def before_bylines(title: str) -> str:
    """The title up to its first "by", so the same with its byline and without."""
    return _by().split(title, 1)[0]


def _parted(title: str) -> tuple[str, str] | None:
    """The title and the names. Either may have a "by" or a "von" of its own."""
    marks = _by().finditer(title) if len(title) <= _LONGEST_TITLE else ()
    cuts = [(title[: mark.start()].rstrip(" ,/-–—"), title[mark.end() :]) for mark in marks]
    cuts = [cut for cut in cuts if all(cut)]
    return next((cut for cut in cuts if _is_name(cut[1])), cuts[-1] if cuts else None)


def _is_name(text: str) -> bool:
    particles = entry_set("values", "bylines", "particles") | {"&"}
    return not re.search(r"[\d:(]", text) and all(
        word[0].isupper() or word in particles for word in text.split()
    )


@cache
def _by() -> re.Pattern[str]:
    return re.compile(f" {any_of(*entries('values', 'bylines', 'before'))} ")
