"""From the requests that a page's script made to a recipe that needs no browser."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

from pydantic import ValidationError

from formhunter.common.errors import LimitError
from formhunter.common.json_values import members_of, walk_json
from formhunter.common.redaction import public_url
from formhunter.common.text import text_key
from formhunter.filling import Meaning, Query
from formhunter.page import Page
from formhunter.prequery.vocabulary import is_exactly
from formhunter.recipes.calls import MAX_DEPTH, Call, Place
from formhunter.recipes.learning import RecipeInput, learn_recipe
from formhunter.recipes.model import (
    HEADERS,
    EndpointRequest,
    JsonLayout,
    LinkTemplate,
    Recipe,
    RecipeField,
    Slot,
    StaleRecipeError,
)
from formhunter.recipes.paging.learning import learn_paging
from formhunter.recipes.paging.model import PAGE, Paging
from formhunter.recipes.reading import read_by_layouts
from formhunter.recipes.requests import acts, endpoint_submission
from formhunter.recipes.slots import blank_slots, differ_only_at, holds_secret, slots_for
from formhunter.results import ProbeSet
from formhunter.results.model import Answer, Kind, Probe, Record, ResultPage
from formhunter.results.records import find_records
from formhunter.results.records.documents import bare_json
from formhunter.results.records.json_fields import json_fields
from formhunter.topics import Topic

_BOX = RecipeField(name="q", type="search", meaning=Meaning("keyword"))
_ENOUGH = 0.7
_MAX_ROWS = 200


class Exchange(Protocol):
    """A request that a page made, and its answer."""

    @property
    def method(self) -> str: ...
    @property
    def url(self) -> str: ...
    @property
    def headers(self) -> Mapping[str, str]: ...
    @property
    def body(self) -> str | bytes | None: ...
    @property
    def status(self) -> int: ...
    @property
    def text(self) -> str | None: ...


@dataclass(frozen=True, slots=True)
class Observation:
    """One query, as it was asked in a browser."""

    words: str
    titles: Sequence[str]
    """Those that the page showed before any "load more"; none if it found nothing."""
    exchanges: Sequence[Exchange]
    """From the typing on, in order. Those of a "load more" teach the paging."""
    links: Mapping[str, str] = field(default_factory=dict)
    """The records' absolute links, by title."""
    values: Mapping[str, str] = field(default_factory=dict)
    """What was chosen in other fields than the main one."""
    is_control: bool = False


@dataclass(frozen=True, slots=True)
class _Heard:
    seen: Observation
    exchange: Exchange
    result_page: ResultPage = field(default_factory=ResultPage)
    following: Exchange | None = None


def learn_endpoint(
    page_url: str,
    observations: Sequence[Observation],
    topic: Topic | None = None,
    *,
    fields: Sequence[RecipeField] = (_BOX,),
    secrets: Collection[str] = (),
) -> tuple[Recipe | None, dict[str, Any]]:
    """The recipe of the request that carries the results, and the evidence of its check.

    Give an observation for each query, the nonsense one included, and press "load more" in at
    least one. `topic` is what the records are about. The first of `fields` took the words; of the
    others, those are kept whose `values` or names show in the requests. `secrets` are the tab's
    cookies.

    With no recipe, `evidence["endpoint"]` says why. Cookies and authorization are never kept, so
    ask a new session whether the endpoint does without them; if not, or with
    no recipe, use `learn_recipe` with a `BrowserRequest` in its input.
    """
    why = "no_request_has_results"
    fruitful = [each for each in observations if each.titles and not each.is_control]
    try:
        for heard in _carriers(fruitful):
            first = heard[0].exchange
            slots = _slots(heard, fields)
            places = [slot.at for each in slots.values() for slot in each]
            if not slots[fields[0].name]:
                why = "query_not_in_request"
                continue
            request = _request(page_url, first, slots, heard)
            if acts(request.call):
                why = "not_safe"
            elif holds_secret(request.call, secrets) or not differ_only_at(
                [_call(each.exchange) for each in heard], places
            ):
                why = "needs_token"
            else:
                heard += _controls(observations, first, slots[fields[0].name])
                return _learn(request, heard, [f for f in fields if f.name in slots], topic)
    except (LimitError, ValidationError, UnicodeError):
        why = "inexpressible"
    return None, {"check": "failed", "endpoint": why}


def shown_result_page(page: Page, query: str, titles: Sequence[str]) -> ResultPage | None:
    """The answer's list that has most of these titles. A page may show only the start of it."""
    shown = Counter(map(text_key, titles))
    own = find_records(page, query)
    best, score = own, _share([record.title for record in own.records], shown)
    for path, rows in _lists(bare_json(page)) if score < 1 else ():
        for key in dict.fromkeys(key for row in rows[:5] for key in row):
            if (share := _share([str(row.get(key, "")) for row in rows], shown)) > score:
                try:
                    result_page = read_by_layouts(page, [JsonLayout(path=path, title_key=key)])
                except StaleRecipeError:
                    continue
                best, score = replace(result_page, json_path=path, title_key=key), share
    return best if score >= _ENOUGH else None


def learn_link(records: Sequence[Record], links: Mapping[str, str]) -> LinkTemplate | None:
    """How the links that the page showed, by title, are made from the records' values."""
    urls = {text_key(title): url for title, url in links.items()}
    uses = Counter(text_key(title) for title, _ in {(each.title, each.text) for each in records})
    pairs = [(r, urls[t]) for r in records if (t := text_key(r.title)) in urls and uses[t] == 1]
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


def _carriers(observations: Sequence[Observation]) -> Iterator[list[_Heard]]:
    """For each endpoint that gave the shown titles to most queries, one answer a query."""
    by_route: dict[object, list[_Heard]] = {}
    for seen in observations:
        best: dict[object, _Heard] = {}
        calls = [e for e in seen.exchanges if e.method in ("GET", "POST") and e.status == 200]
        for index, exchange in enumerate(calls):
            route = _route(exchange, seen.words)
            if route not in best and (
                result_page := shown_result_page(_page(exchange), seen.words, seen.titles)
            ):
                later = (e for e in calls[index + 1 :] if _continues(exchange, e))
                best[route] = _Heard(seen, exchange, result_page, next(later, None))
        for route, heard in best.items():
            by_route.setdefault(route, []).append(heard)
    ranked = sorted(by_route.values(), key=lambda all_: (-len(all_), -_richness(all_)))
    return (heard for heard in ranked if 2 * len(heard) >= len(observations))


def _richness(heard: Sequence[_Heard]) -> int:
    """How much a response says. Suggestions may have the titles of results, but say less."""
    return sum(len(record.text) for each in heard for record in each.result_page.records)


def _route(exchange: Exchange, words: str) -> object:
    call = _call(exchange)
    places = frozenset(slot.at for slot in slots_for([(call, words)]))
    path = [v for at, v in call.values().items() if at[0] == "path" and at not in places]
    return exchange.method, urlsplit(call.url).netloc, tuple(path), places


def _continues(first: Exchange, later: Exchange) -> bool:
    one, other = (urlsplit(e.url).path.rstrip("/0123456789") for e in (first, later))
    return (first.method, one) == (later.method, other) and first.text != later.text


def _slots(heard: Sequence[_Heard], fields: Sequence[RecipeField]) -> dict[str, tuple[Slot, ...]]:
    slots = {fields[0].name: slots_for([(_call(h.exchange), h.seen.words) for h in heard])}
    for name in (each.name for each in fields[1:]):
        asked = [(_call(h.exchange), v) for h in heard if (v := h.seen.values.get(name))]
        found = slots_for(asked) if asked else blank_slots(_call(heard[0].exchange), name)
        # A value may stand elsewhere by chance, but not under one name.
        if len({slot.at[-1] for slot in found}) == 1:
            slots[name] = found
    return slots


def _request(
    page_url: str, first: Exchange, slots: Mapping[str, tuple[Slot, ...]], heard: Sequence[_Heard]
) -> EndpointRequest:
    """The request to store: that of the query that set the fewest fields, with blank slots."""
    plainest = min(heard, key=lambda each: len(each.seen.values))
    headers = {name.lower(): value for name, value in first.headers.items()}
    call = _call(plainest.exchange)
    request = EndpointRequest(
        page_url=public_url(page_url),
        method="GET" if first.method == "GET" else "POST",
        url=call.url,
        body=call.body,
        content_type=None if call.body is None else headers.get("content-type", "text/plain"),
        headers={name: value for name, value in headers.items() if name in HEADERS},
        slots=dict(slots),
    )
    names = [next(iter(slots)), *(name for name in plainest.seen.values if name in slots)]
    blank = endpoint_submission(request, dict.fromkeys(names, ""))
    return request.model_copy(update={"url": blank.url, "body": _text(blank.body)})


def _controls(seen: Sequence[Observation], like: Exchange, slots: Sequence[Slot]) -> list[_Heard]:
    return [
        _Heard(each, exchange)
        for each in seen
        for exchange in each.exchanges
        if each.is_control
        and exchange.status
        and exchange.method == like.method
        and set(slots_for([(_call(exchange), each.words)])).issuperset(slots)
        and _call(exchange).with_values(blank := {slot.at: "" for slot in slots}).url.split("?")[0]
        == _call(like).with_values(blank).url.split("?")[0]
    ][:1]


def _learn(
    request: EndpointRequest,
    heard: Sequence[_Heard],
    fields: Sequence[RecipeField],
    topic: Topic | None,
) -> tuple[Recipe | None, dict[str, Any]]:
    paging, slot = _paging(heard)
    if paging is None and any(map(_has_loaded_more, heard)):
        return None, {"check": "failed", "endpoint": "paging_unknown"}
    if slot:
        request = request.model_copy(update={"slots": {**request.slots, PAGE: (slot,)}})
    probes, queries = [], []
    for each in heard:
        seen, name = each.seen, fields[0].name
        answer = Answer(_page(each.exchange), seen.words, each.exchange.status)
        kind: Kind = "no_results" if seen.is_control else "database"
        probes.append(Probe(answer, kind, each.result_page, is_control=seen.is_control))
        chosen = {key: value for key, value in seen.values.items() if key in request.slots}
        queries.append(Query({**chosen, name: seen.words}, seen.words, name, seen.is_control))
    # The page has shown which records are right, so the probes are not compared.
    probe_set = ProbeSet(Page(request.page_url, ""), (), probes, ())
    recipe_input = RecipeInput(
        None, None, request, probe_set, queries, topic, fields=tuple(fields), paging=paging
    )
    recipe, evidence = learn_recipe(recipe_input)
    if recipe is None:
        return None, {**evidence, "endpoint": "unreadable"}
    link = learn_link(
        [record for each in heard for record in each.result_page.records],
        {title: url for each in heard for title, url in each.seen.links.items()},
    )
    layouts = tuple(
        each.model_copy(update={"link": link}) if isinstance(each, JsonLayout) else each
        for each in recipe.layouts
    )
    return recipe.model_copy(update={"layouts": layouts, "record_prefix": None}), evidence


def _paging(heard: Sequence[_Heard]) -> tuple[Paging | None, Slot | None]:
    for each in sorted(heard, key=lambda each: each.following is None):
        second = _call(each.following) if each.following else None
        if second and _orders(second) != _orders(_call(each.exchange)):
            break  # later pages come from another action, which one stored request cannot be
        paging, slot = learn_paging(
            _call(each.exchange), _page(each.exchange), each.result_page, second
        )
        if paging.by:
            depth = max(len(each.result_page.records) for each in heard)
            return paging.model_copy(update={"depth": depth}), slot
    return None, None


def _orders(call: Call) -> set[object]:
    """The values of the parameters, such as `action`, that choose what the server does."""
    values = call.values().items()
    return {value for place, value in values if value and is_exactly(str(place[-1]), "verb_keys")}


def _has_loaded_more(heard: _Heard) -> bool:
    if heard.following is None:
        return False
    known = {record.title for record in heard.result_page.records}
    return any(each.title not in known for each in find_records(_page(heard.following)).records)


def _call(exchange: Exchange) -> Call:
    body = None if exchange.method == "GET" else _text(exchange.body) or ""
    return Call(exchange.url, body)


def _text(body: str | bytes | None) -> str | None:
    return body.decode(errors="replace") if isinstance(body, bytes) else body


def _page(exchange: Exchange) -> Page:
    return Page(exchange.url, exchange.text or "")


def _share(titles: Sequence[str], shown: Counter[str]) -> float:
    """A title may be shown with more words after it, such as its year: that counts for less."""
    found = Counter(map(text_key, titles[:_MAX_ROWS]))
    starts = tuple(f"{title} " for title in found if title)
    near = sum(count for title, count in (shown - found).items() if title.startswith(starts))
    return ((found & shown).total() + 0.9 * near) / max(min(shown.total(), _MAX_ROWS), 1)


def _lists(document: Any) -> Iterator[tuple[Place, list[dict[str, Any]]]]:
    for place, value in walk_json(document, lambda value: members_of(value, 3), MAX_DEPTH - 1):
        if isinstance(value, list):
            yield place, [json_fields(v) for v in value[:_MAX_ROWS] if isinstance(v, dict)]
