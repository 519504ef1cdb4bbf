"""Records in MARC 21, UNIMARC, MODS and Dublin Core, under plain names such as `author`."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from formhunter.common.text import fold, squash, words
from formhunter.results.records.json_fields import role_of

Element = etree._Element
Entry = dict[str, list[str]]
"""The values of a record, by their names."""

_YEAR = re.compile(r"(?<!\d)(?:1\d|20)\d\d(?!\d)")
_ISBN = re.compile(r"(?<![\d-])(?:97[89]-?)?(?:\d-?){9}[\dX](?![\d-])")
# ISBD's mark before the next element, or a full stop that ends no initial or abbreviation.
_END_MARK = re.compile(r" ?[/:;=,]$|(?<=[\w)\]]{3})(?<!\bInc)(?<!\bLtd)\.$")
_CREDIT = re.compile(r"(.{3,200})(?: \[|(?<=[\w)]{2})\. |(?<=\))\. )([^\W\d][^.\[\]]{2,40})\]?")
_NON_SORTING = re.compile("[\x88\x89\x98\x9c¬]|<<|>>")
_DUBLIN_CORE = {"creator": "author", "issued": "date", "abstract": "description"}


def name_of(element: Element) -> str:
    """An element's tag, without its namespace."""
    return re.split("[}:]", str(element.tag))[-1]


def text_in(element: Element) -> str:
    """All the text in an element, on one line."""
    return squash(" ".join(map(str, element.itertext())) if len(element) else element.text or "")


def entry_of(pairs: Iterable[tuple[str, str]]) -> Entry:
    """The values by their names, without empty ones."""
    entry: Entry = {}
    for name, value in pairs:
        if value:
            entry.setdefault(name, []).append(value)
    return entry


def standard_record(element: Element) -> Entry | None:
    """The record in `element`, or None if it follows none of the standards."""
    if (field := element.find(".//{*}datafield")) is not None:
        record = field.getparent()
        assert record is not None
        tags = {each.get("tag") for each in record}
        if "245" in tags or "200" in tags:
            return entry_of(_marc21(record) if "245" in tags else _unimarc(record))
    if (mods := next(element.iter("{*}mods"), None)) is not None:
        return entry_of(_mods(mods))
    for title in element.iter("{*}title"):
        if "purl.org/dc/" in str(title.tag) and (record := title.getparent()) is not None:
            return entry_of(_dublin_core(record))
    return None


def from_marc_json(value: dict[str, Any]) -> dict[str, Any]:
    """The record that an object in MARC-in-JSON stands for; any other object as it is."""
    if "leader" not in value or not isinstance(value.get("fields"), list):
        return value
    record = etree.Element("record")
    try:
        for tag, held in (pair for field in value["fields"] for pair in field.items()):
            if isinstance(held, str):
                etree.SubElement(record, "controlfield", tag=tag).text = held
                continue
            field = etree.SubElement(record, "datafield", tag=tag, ind2=held.get("ind2", ""))
            for code, text in (pair for each in held["subfields"] for pair in each.items()):
                etree.SubElement(field, "subfield", code=code).text = text
    except (AttributeError, KeyError, TypeError, ValueError):
        return value
    return standard_record(record) or value


def identifiers(element: Element) -> Iterator[tuple[str, str]]:
    """The ISBN that an identifier is, by its own account or by that of its attributes."""
    text = text_in(element)
    if "isbn" in f"{text} {element.values()}".lower() and (isbn := _ISBN.search(text)):
        yield "isbn", isbn[0]


def year_in(text: str) -> str:
    """The first year in a date or an imprint, or ""."""
    return found[0] if (found := _YEAR.search(text)) else ""


def _bare(text: str) -> str:
    text = _END_MARK.sub("", squash(_NON_SORTING.sub("", text)))
    return text[1:-1] if text.startswith("[") and text.find("]") == len(text) - 1 else text


def _fields(record: Element, *tags: str) -> list[Element]:
    return [field for tag in tags for field in record if field.get("tag") == tag]


def _subfields(fields: Iterable[Element], codes: str) -> list[str]:
    return [text_in(each) for field in fields for each in field if each.get("code", "?") in codes]


def _first(fields: Iterable[Element], codes: str) -> str:
    return _bare(next(iter(_subfields(fields, codes)), ""))


def _title(field: Element, codes: str, subtitle: str) -> str:
    """The title's parts, with the colon that some catalogues leave out before a subtitle."""
    title = ""
    for part in field:
        if (code := part.get("code", "?")) in codes:
            mark = " :" if code == subtitle and title[-1:] not in ":=;." else ""
            title += f"{mark} {text_in(part)}"
        elif code == "h" and text_in(part).endswith((":", "=")):  # the medium has the mark
            title += f" {text_in(part)[-1]}"
    return _bare(title)


def _role(terms: Iterable[str], default: str) -> str:
    roles = [role_of(term) or "contributor" for term in terms]
    return "author" if "author" in roles else min(roles, key="contributor".__eq__, default=default)


def _marc21(record: Element) -> Iterator[tuple[str, str]]:
    titles, main = _fields(record, "245"), _fields(record, "100", "110", "111")
    yield "title", _title(titles[0], "abnp", "b")
    # An added entry without a role is an author's if the first statement of responsibility has it.
    statement = words(_first(titles, "c").partition(";")[0])
    for field in (*main, *_fields(record, "700", "710")):
        is_person = field.get("tag", "").endswith("00")
        name = _bare(" ".join(_subfields([field], "a" if is_person else "ab")))
        is_stated = fold(name).partition(",")[0] in statement or not (main or statement)
        default = "author" if field in main or (is_person and is_stated) else "contributor"
        if not _subfields([field], "t"):
            yield _role(_subfields([field], "4e"), default), name
    imprints = [f for f in _fields(record, "264") if f.get("ind2") == "1"] + _fields(record, "260")
    fixed = next((field.text or "" for field in _fields(record, "008")), "")
    dates = (*_subfields(imprints, "c"), fixed[7:11], *_subfields(_fields(record, "264"), "c"))
    yield "year", next(filter(None, map(year_in, dates)), "")
    yield "publisher", _first(imprints, "b")
    yield "isbn", next(iter(_ISBN.findall(" ".join(_subfields(_fields(record, "020"), "a")))), "")
    yield "edition", _first(_fields(record, "250"), "a")
    yield "language", fixed[35:38].strip(" |")
    yield from (("subject", _bare(text)) for text in _subfields(_fields(record, "650"), "a"))
    yield "description", " ".join(_subfields(_fields(record, "520"), "a"))
    yield from (("id", text_in(field)) for field in _fields(record, "001"))
    # The others lead to something related, such as a cover or the table of contents.
    links = [f for f in _fields(record, "856") if f.get("ind2") != "2" and not _first([f], "3")]
    yield "url", next(iter(_subfields(links, "u")), "")


def _unimarc(record: Element) -> Iterator[tuple[str, str]]:
    yield "title", _title(_fields(record, "200")[0], "aehi", "e")
    for field in _fields(record, "700", "701", "702", "710", "711"):
        default = "contributor" if field.get("tag") == "702" else "author"
        name = ", ".join(map(_bare, _subfields([field], "ab")))
        yield _role(_subfields([field], "4"), default), name
    imprints = _fields(record, "214", "210")
    yield "year", year_in(" ".join(_subfields(imprints, "d")))
    yield "publisher", _first(imprints, "c")
    yield "isbn", _first(_fields(record, "010"), "a")
    yield "language", _first(_fields(record, "101"), "a")
    yield from (("subject", _bare(text)) for text in _subfields(_fields(record, "606"), "a"))
    yield from (("id", text_in(field)) for field in _fields(record, "001"))
    yield from (("url", text_in(field)) for field in _fields(record, "003"))


def _mods(record: Element) -> Iterator[tuple[str, str]]:
    def texts(path: str, within: Element = record) -> list[str]:
        return list(map(text_in, within.iterfind("/".join(f"{{*}}{s}" for s in path.split("/")))))

    for info in sorted(record.iterfind("{*}titleInfo"), key=lambda e: "type" in e.attrib)[:1]:
        title = _bare(" ".join((*texts("nonSort", info), *texts("title", info))))
        yield "title", " : ".join((title, *map(_bare, texts("subTitle", info))))
    for name in record.iterfind("{*}name"):
        parts = [e for e in name.iterfind("{*}namePart") if e.get("type") != "date"]
        parts.sort(key=lambda part: part.get("type") != "family")
        whole = ", ".join(_bare(text_in(part)) for part in parts)
        yield _role(texts("role/roleTerm", name), "author"), whole
    dates = (*texts("originInfo/dateIssued"), *texts("originInfo/copyrightDate"))
    yield "year", year_in(" ".join(dates))
    yield from (("publisher", _bare(text)) for text in texts("originInfo/publisher")[:1])
    valid = (e for e in record.iterfind("{*}identifier") if e.get("invalid") != "yes")
    yield next((pair for each in valid for pair in identifiers(each)), ("isbn", ""))
    yield from (("subject", text) for text in texts("subject/topic"))
    yield from (("description", text) for text in texts("abstract"))
    yield from (("id", text) for text in texts("recordInfo/recordIdentifier"))
    yield from (("url", text) for text in texts("location/url")[:1])


def _dublin_core(record: Element) -> Iterator[tuple[str, str]]:
    seen = set()
    for child in record.iterchildren(etree.Element):
        name, text = _DUBLIN_CORE.get(name_of(child), name_of(child)), text_in(child)
        pairs = [(name, text)]
        if name == "title":  # catalogues add the statement of responsibility
            pairs = [(name, _bare(text.partition(" / ")[0]))]
        elif name in ("author", "contributor") and (credit := _CREDIT.fullmatch(text)):
            role = role_of(credit[2])
            pairs = [(role, _bare(credit[1]))] if role else pairs
        elif name == "date":
            pairs = [("year", year_in(text))]
        elif name == "identifier":
            pairs = [*identifiers(child)] or [("url" if text.startswith("http") else name, text)]
        for key, value in pairs:
            if value and (key not in seen or key not in ("title", "year", "url", "isbn")):
                seen.add(key)
                yield key, value
    if "url" not in seen:
        yield from (("url", str(v)) for k, v in record.items() if str(k).endswith("}about"))
