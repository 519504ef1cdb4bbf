"""schema.org: the lists that a page declares, and the attributes of a thing under plain names."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from lxml.html import HtmlElement

from formhunter.common.errors import LimitError
from formhunter.common.json_values import (
    MAX_VALUES,
    Allowance,
    Members,
    as_list,
    first_of,
    members_of,
    walk_json,
)
from formhunter.common.word_lists import entries
from formhunter.page import Page
from formhunter.page.visible import text_of

_LIST_TYPES = ("ItemList", "OfferCatalog")
_MAX_TEXT = 2000
_ADDRESS = ("addressLocality", "addressRegion", "addressCountry")
_PERIODS = {
    spelling: spellings[0]
    for spellings in (
        ("hour", "hur"),
        ("day", "dai"),
        ("week", "wee"),
        ("month", "mon"),
        ("year", "ann", "annum", "annual"),
    )
    for spelling in spellings
}
"""The periods by their names, UN/CEFACT codes and adverbs less "ly"."""


def declared_list(page: Page) -> dict[str, Any] | None:
    """The page's longest schema.org list, as a document with `items` and `numberOfItems`.

    Several things of one type, such as job postings, are a list too.
    """
    has_list = any(name in page.text for name in _LIST_TYPES)
    if not has_list and "ld+json" not in page.text:
        return None
    lists = [*_json_ld_lists(page), *(_microdata_lists(page) if has_list else ())]
    return max(lists, key=lambda each: len(each["items"]), default=None)


def plain_names(thing: Mapping[str, Any]) -> dict[str, str]:
    """The company, location, salary, price and year of a schema.org thing; nothing for others."""
    if "@type" not in thing:
        return {}
    places = _joined(map(_place, as_list(thing.get("jobLocation"))))
    is_remote = "TELECOMMUTE" in as_list(thing.get("jobLocationType"))
    published = _text(thing.get("datePublished"))[:4] if "Book" in str(thing["@type"]) else ""
    names = {
        "company": _joined(map(_text, as_list(thing.get("hiringOrganization")))),
        "location": places or ("Remote" if is_remote else ""),
        "salary": salary_text(
            first_of(thing.get("baseSalary")), _text(thing.get("salaryCurrency"))
        ),
        "price": _lowest_price(as_list(thing.get("offers"))),
        "year": published if published.isdecimal() else "",
    }
    return {name: value for name, value in names.items() if value}


def _text(value: Any) -> str:
    value = first_of(value)
    if isinstance(value, dict):
        value = value.get("name", value.get("@value"))
    return str(value).strip() if isinstance(value, str | int | float) else ""


def _joined(texts: Iterable[str], separator: str = "; ") -> str:
    return separator.join(dict.fromkeys(filter(None, texts)))


def _place(place: Any) -> str:
    address = first_of(place.get("address", place)) if isinstance(place, dict) else place
    if not isinstance(address, dict):
        return _text(address)
    return _joined((_text(address.get(part)) for part in _ADDRESS), ", ") or _text(place)


def stated_amount(value: Any) -> float | None:
    """A number as schema.org writes it: with a point, and no other separator."""
    text = _text(value)
    return float(text) if text.replace(".", "", 1).isdecimal() and len(text) < 20 else None


def _shown(amount: float) -> str:
    return f"{amount:.2f}".removesuffix(".00")


def salary_text(pay: Any, currency: str) -> str:
    """A `MonetaryAmount` in words: "30000 - 40000 GBP per year"."""
    pay = pay if isinstance(pay, dict) else {"value": pay}
    inner = first_of(pay.get("value"))
    stated = {**pay, "value": None, **inner} if isinstance(inner, dict) else pay
    low, high, only = (stated_amount(stated.get(key)) for key in ("minValue", "maxValue", "value"))
    currency = _text(stated.get("currency")) or currency
    if low and high:
        amount = f"{_joined(map(_shown, (low, high)), ' - ')} {currency}"
    elif figure := only or low or high:
        amount = f"{'' if only else 'from ' if low else 'up to '}{_shown(figure)} {currency}"
    elif stated_amount(stated.get("value")) == 0 or not (amount := _text(stated.get("value"))):
        return ""
    unit = _text(stated.get("unitText") or stated.get("unitCode")).lower()
    period = _PERIODS.get(re.sub(r"^(?:per|1)[ _-]?|ly$", "", unit))
    return f"{amount.strip()} per {period}" if period else amount.strip()


def _lowest_price(offers: list[Any]) -> str:
    """The lowest price in the currency of the first offer."""
    offers = [offer for offer in offers if isinstance(offer, dict)]
    prices = []
    for offer in offers:
        inner = (*as_list(offer.get("priceSpecification")), *as_list(offer.get("offers")))
        for each in (offer, *(e for e in inner if isinstance(e, dict) and "priceType" not in e)):
            if (amount := stated_amount(each.get("price", each.get("lowPrice")))) is not None:
                prices.append(
                    (amount, _text(each.get("priceCurrency", offer.get("priceCurrency"))))
                )
    if not prices:
        return ""
    amount, currency = min(price for price in prices if price[1] == prices[0][1])
    return f"{amount:.2f} {currency}".strip()


def _json_ld_lists(page: Page) -> Iterator[dict[str, Any]]:
    values = list(islice(walk_json(page.structured_data), MAX_VALUES + 1))
    if len(values) > MAX_VALUES:
        raise LimitError(f"the answer is past the limit of {MAX_VALUES:,} JSON values")
    things = [value for _, value in values if isinstance(value, dict)]
    by_id = {str(each["@id"]): each for each in things if "@id" in each and len(each) > 2}
    allowance = Allowance(page.text)

    def described(value: Any) -> Any:
        """The node of the graph that a value only refers to."""
        is_reference = isinstance(value, dict) and value.keys() <= {"@id", "@type"}
        node = by_id.get(str(value.get("@id"))) if is_reference else None
        return node if node and all(allowance.spend(v) for _, v in walk_json(node)) else value

    loose: dict[str, list[dict[str, Any]]] = {}
    for _, value in walk_json(page.structured_data, _members_unless_listed):
        if _is_list(value):
            members = value.get("itemListElement")
            if isinstance(members, dict) and all(map(str.isdecimal, members)):
                members = list(members.values())  # how PHP writes an array with gaps
            items = [_item(each, described) for each in as_list(members) if isinstance(each, dict)]
            yield {"items": items, "numberOfItems": value.get("numberOfItems")}
        elif _is_record(value):
            loose.setdefault(str(value["@type"]), []).append(_item(value, described))
    yield from ({"items": items} for items in loose.values() if len(items) > 2)


def _is_list(value: Any) -> bool:
    return isinstance(value, dict) and any(name in str(value.get("@type")) for name in _LIST_TYPES)


def _is_record(value: Any) -> bool:
    types = entries("verdicts", "records", "schema_types")
    return isinstance(value, dict) and _text(value.get("@type")) in types


def _members_unless_listed(value: Any) -> Members:
    return () if _is_list(value) or _is_record(value) else members_of(value)


def _item(member: dict[str, Any], described: Callable[[Any], Any]) -> dict[str, Any]:
    inner = described(member.get("item"))
    item = described(member) | (inner if isinstance(inner, dict) else {})
    item = {
        key: list(map(described, value)) if isinstance(value, list) else described(value)
        for key, value in item.items()
    }
    if inner and isinstance(inner, str):
        item["url"] = inner
    item.setdefault("url", item.get("@id"))
    own = {
        key: value.get("name", value) if isinstance(value, dict) else value
        for key, value in item.items()
        if key not in ("item", "position") and not key.startswith("@")
    }
    return plain_names(item) | own


def _microdata_lists(page: Page) -> Iterator[dict[str, Any]]:
    for scope in page.root.iterfind(".//*[@itemtype]"):
        if _is_list({"@type": scope.get("itemtype")}):
            members = scope.iterfind(".//*[@itemprop='itemListElement']")
            count = scope.find(".//*[@itemprop='numberOfItems']")
            yield {
                "items": list(map(_microdata_item, members)),
                "numberOfItems": None if count is None else _value(count),
            }
            return


def _microdata_item(member: HtmlElement) -> dict[str, str]:
    item: dict[str, str] = {}
    things: dict[HtmlElement, dict[str, Any]] = {member: {"@type": member.get("itemtype")}}
    for element in member.iterfind(".//*[@itemprop]"):
        name = element.get("itemprop", "")
        scope = next((e for e in element.iterancestors() if e in things), member)
        if "itemscope" in element.attrib:
            thing = things[member] if name == "item" else {}
            things[element] = thing
            if name != "item":
                things[scope].setdefault(name, []).append(thing)
        elif name not in ("position", "itemListElement"):
            things[scope].setdefault(name, value := _value(element))
            if name == "name" and things[scope] is not things[member]:
                name = scope.get("itemprop", name)  # the name of its author, say
                if name in item:
                    item[name] += f"; {value}"
            item.setdefault("url" if name == "item" else name, value)
    return item | plain_names(things[member])


def _value(element: HtmlElement) -> str:
    address = element.get("href") if element.get("itemprop") in ("url", "item") else None
    stated = element.get("content") or element.get("datetime") or address
    return stated or text_of(element)[:_MAX_TEXT]
