"""The flat fields of one record in a JSON document."""

import html
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, lru_cache, reduce
from itertools import chain, islice
from typing import Any

from formhunter.common.json_values import object_members, walk_json
from formhunter.common.redaction import names_credential
from formhunter.common.text import name_words, squash
from formhunter.common.word_lists import entries, word_lists
from formhunter.results.model import Value
from formhunter.results.records.schema_org import plain_names, salary_text, stated_amount

Fields = dict[str, Value]

_MAX_DEPTH = 6
_NESTED_DEPTH = 4
_MAX_FIELDS = 300
_MAX_OFFERS = 20
_LONGEST_KEY = 200
_INLINE = re.compile(
    r"</?(?:a|b|em|mark|strong|span|i|u|font|small|sub|sup|img|h|hit|highlight)"
    r"(?:\s[^<>]{0,500})?/?>",
    re.IGNORECASE,
)
_BLOCK = re.compile(
    r"</?(?:p|br|div|li|ul|ol|h\d|tr|table|tbody|hr|dl|dd)(?:\s[^<>]{0,500})?/?>", re.IGNORECASE
)
_CELL = re.compile(r"</?(?:td|th|dt)(?:\s[^<>]{0,500})?>", re.IGNORECASE)
_TAGGED = re.compile(r'<(\w{1,30}) \w+="[^<>]{0,500}>([^<>]{1,500})</\1>')
_ANCHOR = re.compile(r"""\s*<a\s[^<>]{0,200}?href=["']([^"'<>]+)""", re.IGNORECASE)
_SUBFIELD = re.compile(r"(?<=[^$])\$\$[A-Z].*")
_ISBN = re.compile(r"(?:urn:)?isbn[: ] ?([\d-]{9,16}[\dX])", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_CODE = re.compile(r"[a-z\d_-]*")


def json_fields(item: Mapping[str, Any]) -> Fields:
    """An object's values under their keys; those of inner objects under dotted ones.

    A value that is only wrapped is unwrapped, and the members of a list are joined by "; ".
    """
    fields: Fields = {}
    for key, value in islice(_flatten("", {**item, **plain_names(item)}, 0), _MAX_FIELDS):
        fields.setdefault(key, value)
        if isinstance(value, str) and (isbn := _ISBN.fullmatch(value)):
            fields.setdefault("isbn", isbn[1])
    return fields


def nested_fields(item: Mapping[str, Any]) -> Fields:
    """The fields with nothing unwrapped, for a layout whose keys were learned that way."""
    fields: Fields = {}
    for path, value in walk_json(dict(item), object_members, _NESTED_DEPTH):
        if isinstance(value, list):
            named = (v.get("name") if isinstance(v, dict) else v for v in value)
            value = ", ".join(str(v) for v in map(_scalar, named) if v != "")
        if (scalar := _scalar(value)) != "" and all(_may_be_shown(str(key)) for key in path):
            fields.setdefault(reduce(_dotted, map(str, path)), scalar)
    return fields


@lru_cache(maxsize=8192)
def plain_key(key: str | int) -> str:
    """A key in lower case and without separators, as the word lists have it."""
    return re.sub(r"[\W_]", "", str(key).lower())


@lru_cache(maxsize=8192)
def key_words(key: str | int) -> tuple[str, ...]:
    """The words of a key such as `jobTitle`."""
    return tuple(name_words(str(key)[:200]))


@cache
def known(*keys: str) -> frozenset[str]:
    """A list of documents.toml."""
    return frozenset(entries("documents", *keys))


def text_lines(markup: str) -> list[str]:
    """The lines of a text that may hold HTML."""
    if "<" in markup:
        markup = _BLOCK.sub("\0", _CELL.sub(" ", _INLINE.sub("", markup)))
    parts = map(html.unescape, markup.split("\0"))
    return [line for p in parts if (line := squash(_TAGGED.sub(r"\2", p) if "<" in p else p))]


def role_of(term: str) -> str | None:
    """The attribute for a person with this relator code or term, such as "translator"."""
    term = term.rpartition("/")[2].strip(" .,[]()").lower()
    roles = word_lists("documents")["roles"]
    found = [(len(start), r) for r in roles for start in roles[r] if term.startswith(start)]
    return max(found)[1] if found else None


def named_values(items: list[Any]) -> dict[str, Any] | None:
    """The object that a list of names and values, or of typed links, stands for."""
    if not items or not all(isinstance(item, dict) for item in items):
        return None
    if all("href" in item and "rel" in item for item in items):
        return {_relation(item["rel"]): item["href"] for item in reversed(items)}
    held = [key for key in items[0] if plain_key(key) in ("value", "values", "identifier", "data")]
    kinds = {item["type"] for item in items if isinstance(item.get("type"), str)}
    if not held and len(kinds) == len(items) > 1 and len(items[0]) == 2:
        held = [key for key in items[0] if key in ("label", "text", "amount")]
    names = (
        key
        for word in entries("documents", "fields", "pair_names")
        for key in items[0]
        if key not in held and key_words(key)[-1:] == (word,)
        if all(isinstance(i.get(key), str) for i in items)
    )
    if not held or (name := next(names, None)) is None:
        return None
    pairs: dict[str, list[Any]] = {}
    for item in items:
        pairs.setdefault(item[name], []).append(item.get(held[0]))
    return pairs


def _flatten(key: str, value: Any, depth: int) -> Iterator[tuple[str, Value]]:
    value = _unwrapped(value) if depth else value
    if isinstance(value, dict):
        value = (depth and _restated(key, value)) or _in_major_units(value)
    if not isinstance(value, dict | list):
        if (scalar := _scalar(value)) != "":
            yield key, scalar
        if isinstance(value, str) and (anchor := _ANCHOR.match(value)):
            yield f"{key}.href", _scalar(anchor[1])
    elif depth > _MAX_DEPTH:
        return
    elif isinstance(value, list):
        yield from _flatten_list(key, value, depth)
    else:
        if key and _dotted(key, "") and (whole := _person(value) or _place(value)):
            yield key, whole
        for name, inner in value.items():
            is_internal = name.startswith("__") or name in known("fields", "internal")
            if not is_internal and _may_be_shown(name):
                is_main = name in ("primary", "main") and _is_credit(key)
                yield from _flatten(key if is_main else _dotted(key, name), inner, depth + 1)


@lru_cache(maxsize=8192)
def _may_be_shown(key: str) -> bool:
    """Whether a key can be a field's name, and its value is no secret."""
    return len(key) <= _LONGEST_KEY and not (names_credential(key) or _SURROGATE.search(key))


def _restated(key: str, item: dict[str, Any]) -> str | list[str]:
    """The sum of money that an inner object is, or the people that it is keyed by."""
    if _is_credit(key) and item and all(re.search(r"\w[.,]? \w", name) for name in item):
        roles = (_key_by_role(key, v) if isinstance(v, dict) else key for v in item.values())
        return [name for name, role in zip(item, roles, strict=True) if role in (key, "author")]
    by_key = {plain_key(name): _unwrapped(value) for name, value in _in_major_units(item).items()}
    currency = _first_text(by_key, entries("documents", "money", "currencies"))
    if known("pay", "words").intersection(key_words(key)) and (pay := _pay(by_key, currency)):
        return pay
    amounts = [by_key[name] for name in entries("documents", "money", "amounts") if name in by_key]
    if len(item) == 1 and "price" in key.lower() and re.fullmatch("[A-Z]{3}", code := min(item)):
        currency, amounts = code, list(by_key.values())
    rest = by_key.keys() - {currency.lower(), *chain(*word_lists("documents")["money"].values())}
    if currency and amounts and not rest and (amount := stated_amount(amounts[0])):
        return f"{amount:.2f} {currency}"
    return ""


def _pay(by_key: dict[str, Any], currency: str) -> str:
    """Pay with its currency and period, which its bounds would lose by themselves."""
    stated = {
        name: next((by_key[key] for key in keys if key in by_key), None)
        for name, keys in word_lists("documents")["pay"]["properties"].items()
    }
    return salary_text(stated, currency) if currency and stated["unitText"] else ""


def _in_major_units(item: dict[str, Any]) -> dict[str, Any]:
    """An object that says it counts in cents or the like, with its amounts in whole units."""
    scale = next((key for key in item if plain_key(key) in known("money", "scales")), None)
    if scale is None or type(stated := item[scale]) is not int or not 0 <= stated <= 10_000:
        return item
    divisor = stated if plain_key(scale) == "divisor" else 10 ** min(stated, 9)
    return {
        key: round(float(value) / (divisor or 1), 4)
        if re.search("price|amount", key.lower()) and re.fullmatch(r"\d{1,15}", str(value))
        else value
        for key, value in item.items()
        if key != scale
    }


def _is_credit(key: str) -> bool:
    return any(word.startswith(("author", "contrib", "creator")) for word in key_words(key))


def _flatten_list(key: str, items: list[Any], depth: int) -> Iterator[tuple[str, Value]]:
    pairs = named_values(items)
    if pairs and not _are_options(pairs):
        # "next" is only a link, and "sale" a price, under the list's own key.
        keeps_key = "href" in items[0] or "prices" in key_words(key)
        yield from _flatten(key if keeps_key else "", pairs, depth + 1)
        return
    found: dict[str, dict[Value, None]] = {}
    unnamed = 0
    for item in map(_unwrapped, items):
        if isinstance(item, dict) and (name := _name(item)):
            flat: Iterable[tuple[str, Value]] = [(_key_by_role(key, item), name)]
        elif isinstance(item, dict) and (unnamed := unnamed + 1) > _MAX_OFFERS:
            break
        else:
            flat = _flatten(key, item, depth + 1)
        for inner, value in flat:
            found.setdefault(inner, {})[value] = None
    for inner, (first, *others) in found.items():
        is_one = not others or (inner != key and not isinstance(first, str))
        yield inner, first if is_one else "; ".join(map(str, (first, *others)))


def _unwrapped(value: Any) -> Any:
    """What an object holds that only adds a language, a label or a type to it."""
    for _ in range(_MAX_DEPTH):
        if not isinstance(value, dict) or not value:
            break
        keys = [key for key in value if not key.startswith("__")]
        held = [key for key in keys if plain_key(key) not in known("fields", "annotations")]
        languages = {key.lstrip("@").replace("_", "-").partition("-")[0]: key for key in keys}
        if languages and languages.keys() <= known("fields", "languages"):
            preferred = (languages.get("en"), *keys)
            value = next((value[key] for key in preferred if key and value[key]), None)
        elif len(held) == 1 and _is_wrapping(held[0], value):
            value = value[held[0]]
        else:
            break
    return value


def _is_wrapping(key: str, value: dict[str, Any]) -> bool:
    if key in ("attributes", "node"):
        return True
    code = value[key] if "label" in value else None
    is_option = isinstance(code, str) and _CODE.fullmatch(code) and not code.isdecimal()
    return (key == "$" or plain_key(key) in known("fields", "values")) and not is_option


def _are_options(pairs: dict[str, Any]) -> bool:
    """Whether the values are only the codes of their names, as in a select."""
    return all(
        isinstance(held, list)
        and not name.islower()
        and (
            plain_key(str(held[0])) == plain_key(name)
            or (len(str(held[0])) < 10 and _CODE.fullmatch(str(held[0])))
        )
        for name, held in pairs.items()
    )


def _name(item: dict[str, Any], *, may_hold: bool = True) -> str:
    """What a member of a list is called, such as one of the authors or places."""
    by_key = {plain_key(key): value for key, value in item.items()}
    if any("price" in key for key in by_key):
        return ""
    names = entries("documents", "fields", "names")
    if name := _person(item) or _place(item) or _first_text(by_key, names):
        return name
    named = [key for key in item if key_words(key)[-1:] == ("name",)]
    if len(named) == 1:
        return _first_text(item, (named[0],))
    inner = (_unwrapped(value) for value in item.values() if may_hold)
    return next((_name(each, may_hold=False) for each in inner if isinstance(each, dict)), "")


def _key_by_role(key: str, item: dict[str, Any]) -> str:
    """A translator among the authors is set apart, and an author among the contributors."""
    if not _is_credit(key):
        return key
    terms = (str(value) for name, value in item.items() if "role" in name.lower())
    role = role_of(next(terms, "").strip("['"))
    return key if role is None or role in key.lower() else role


def _person(item: dict[str, Any]) -> str:
    by_key = {plain_key(key): value for key, value in item.items()}
    given = _first_text(by_key, entries("documents", "fields", "given_names"))
    family = given and _first_text(by_key, entries("documents", "fields", "family_names"))
    return family and f"{given} {family}"


def _place(item: dict[str, Any]) -> str:
    by_key = {plain_key(key): value for key, value in item.items()}
    town, *wider = word_lists("documents")["fields"]["place"]
    if "title" in by_key or not (first := _first_text(by_key, town)):
        return ""
    name = _first_text(by_key, ("name",))
    if name and first not in name:  # an employer or a branch, with its address
        return ""
    parts = (first, *(_first_text(by_key, keys) for keys in wider))
    return name or ", ".join(dict.fromkeys(filter(None, parts)))


def _first_text(by_key: dict[str, Any], keys: tuple[str, ...]) -> str:
    texts = (_unwrapped(by_key[key]) for key in keys if key in by_key)
    return next((str(_scalar(text)) for text in texts if text and isinstance(text, str)), "")


def _relation(rel: Any) -> str:
    return str(rel[0] if isinstance(rel, list) and rel else rel).rpartition("/")[2]


def _dotted(outer: str, inner: str) -> str:
    is_wrapper = not outer or plain_key(outer) in word_lists("records")["json"]["wrappers"]
    return inner if is_wrapper else f"{outer}.{inner}"


def _scalar(value: object) -> Value:
    if isinstance(value, str):
        if value.startswith(("http://", "https://", "/")):  # "&copy=1" is no entity here
            text = squash(_INLINE.sub("", value)).replace("&amp;", "&")
        else:
            lines = text_lines(_SUBFIELD.sub("", value) if "$$" in value else value)
            ended = (line if line[-1] in ".!?:;,。" else f"{line} |" for line in lines[:-1])
            text = " ".join((*ended, *lines[-1:]))
        return text.encode("utf-8", "replace").decode()  # JSON can spell lone surrogates
    if isinstance(value, bool):
        return str(value).lower()
    # JSON may spell 1e999, but cannot be written with the infinity that it is read as.
    return value if isinstance(value, int | float) and abs(value) < math.inf else ""
