"""One record from what a listing and the record's own page say of it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from formhunter.common.text import text_key
from formhunter.common.times import age
from formhunter.results.model import Record, Value
from formhunter.topics import Topic

_CUT = re.compile(r"(?:\.\.\.?|…|\bet al\.?)[\])]?$")
_PART = re.compile(r"_(?:min|max|period|text)$")
_SHORTEST_UNMARKED_CUT = 20


def completed(listed: Record, own: Record, topic: Topic | None = None) -> Record:
    """The listed record with what its page adds.

    The listing's values stay, unless they are cut short, a teaser, or an age where the page has
    the date. All sums of money come from one of the two. `topic` tells which fields those are.
    """
    money = {"currency", "price", "salary"}
    money |= {f.name for f in (topic.fields if topic else ()) if f.type in ("price", "salary")}
    sums, own_sums = (
        {name: v for name, v in each.fields.items() if _PART.sub("", name) in money}
        for each in (listed, own)
    )
    fields = dict(listed.fields)
    if _say_more(own_sums, sums):
        fields = {name: v for name, v in fields.items() if name not in sums} | own_sums
    for name, value in own.fields.items():
        if name in own_sums:
            continue
        stem = name.removesuffix("_text")
        if _has_age(own.fields, stem):
            if stem not in listed.fields and not _has_age(listed.fields, stem):
                fields[name] = value
        elif name == stem and _has_age(listed.fields, name):
            fields[name] = value
            del fields[f"{name}_text"]
        elif name not in fields or _is_cut(fields[name], value) or _is_teaser(name, fields, value):
            fields[name] = value
    title = own.title if _is_cut(listed.title, own.title) else listed.title
    return replace(listed, title=title, fields=fields)


def _is_teaser(name: str, fields: Mapping[str, Value], whole: Value) -> bool:
    return name == "description" and len(str(fields[name])) < len(str(whole))


def _has_age(fields: Mapping[str, Value], name: str) -> bool:
    return age(str(fields.get(f"{name}_text", ""))) is not None


def _say_more(own: Mapping[str, Value], listed: Mapping[str, Value]) -> bool:
    """Whether the page's sums are the listing's, with parts that the listing leaves out."""
    if any(_is_cut(value, own.get(name, "")) for name, value in listed.items()):
        return True
    # A salary that has figures may be worded in two ways.
    worded = {name for name in listed if {f"{name}_min", f"{name}_max"} & listed.keys()}
    agree = all(own.get(name) == listed[name] for name in listed.keys() - worded)
    return agree and own.keys() > listed.keys()


def _is_cut(shown: Value, whole: Value) -> bool:
    """Whether `shown` is the start of `whole`, and ends in an ellipsis or within a word."""
    if not (isinstance(shown, str) and isinstance(whole, str)):
        return False
    start, full = text_key(_CUT.sub("", shown)), text_key(whole)
    if len(full) <= len(start) or not full.startswith(start):
        return False
    is_within_word = len(start) >= _SHORTEST_UNMARKED_CUT and full[len(start)] != " "
    return bool(_CUT.search(shown)) or is_within_word
