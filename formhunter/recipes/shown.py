"""Finding in an endpoint's answer the records that the page showed, and their links."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from pydantic import ValidationError

from formhunter.page import Page
from formhunter.recipes.calls import MAX_DEPTH, Place
from formhunter.recipes.errors import StaleRecipeError
from formhunter.recipes.parts import JsonLayout, LinkTemplate
from formhunter.recipes.reading import read_sheet
from formhunter.results.model import Record
from formhunter.results.records import Listing, find_records
from formhunter.results.records.json_answers import bare_json
from formhunter.results.records.json_records import json_fields
from formhunter.text import words

_ENOUGH = 0.7
_MAX_ROWS = 200


def shown_listing(page: Page, query: str, titles: Sequence[str]) -> Listing | None:
    """The answer's list that has most of these titles. A page may show only the start of it."""
    shown = Counter(map(_plain, titles))
    own = find_records(page, query)
    best, score = own, _share([record.title for record in own.records], shown)
    for path, rows in _lists(bare_json(page)) if score < 1 else ():
        for key in dict.fromkeys(key for row in rows[:5] for key in row):
            if (share := _share([str(row.get(key, "")) for row in rows], shown)) > score:
                try:
                    listing = read_sheet(page, [JsonLayout(path=path, title_key=key)]).listing
                except StaleRecipeError:
                    continue
                best, score = replace(listing, json_path=path, title_key=key), share
    return best if score >= _ENOUGH else None


def learn_link(records: Sequence[Record], links: Mapping[str, str]) -> LinkTemplate | None:
    """How the links that the page showed, by title, are made from the records' values."""
    urls = {_plain(title): url for title, url in links.items()}
    uses = Counter(_plain(title) for title, _ in {(each.title, each.text) for each in records})
    pairs = [(r, urls[t]) for r in records if (t := _plain(r.title)) in urls and uses[t] == 1]
    if len({url for _, url in pairs}) < 2 or all(record.url == url for record, url in pairs):
        return None
    record, url = pairs[0]
    spelled = {key: quote(str(value)) for key, value in record.fields.items()}
    varying = [k for k in spelled if len({each.fields.get(k) for each, _ in pairs}) > 1]
    keys = sorted((k for k in varying if spelled[k] in url), key=lambda k: -len(spelled[k]))[:6]
    for chosen in [*([key] for key in keys), *([a, b] for a in keys for b in keys if a != b)]:
        rest, texts = url, []
        for key in chosen:
            rest, _, text = rest.rpartition(spelled[key])
            texts.append(text)
        try:
            link = LinkTemplate(texts=(rest, *reversed(texts)), keys=tuple(reversed(chosen)))
        except ValidationError:
            continue
        if all(link.fill(each.fields) == target for each, target in pairs):
            return link
    return None


def _share(titles: Sequence[str], shown: Counter[str]) -> float:
    """A title may be shown with more words after it, such as its year: that counts for less."""
    found = Counter(map(_plain, titles[:_MAX_ROWS]))
    starts = tuple(f"{title} " for title in found if title)
    near = sum(count for title, count in (shown - found).items() if title.startswith(starts))
    return ((found & shown).total() + 0.9 * near) / max(min(shown.total(), _MAX_ROWS), 1)


def _lists(document: Any) -> Iterator[tuple[Place, list[dict[str, Any]]]]:
    members: list[tuple[Place, Any]] = [((), document)]
    for place, value in members:
        if isinstance(value, dict) and len(place) < MAX_DEPTH:
            members += (((*place, key), inner) for key, inner in value.items())
        elif isinstance(value, list) and len(place) < MAX_DEPTH:
            yield place, [json_fields(v) for v in value[:_MAX_ROWS] if isinstance(v, dict)]
            members += (((*place, index), inner) for index, inner in enumerate(value[:3]))


def _plain(text: str) -> str:
    return " ".join(words(text))
