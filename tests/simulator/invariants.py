"""What must hold of every answer, whatever the source did. Each breach is a false claim."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from urllib.parse import urljoin

_TRAIL = re.compile(r"(?<=/item/\d{3})[/?#].*|(?<=/item/\d{4})[/?#].*")
"""What a link has after its item's ID."""
KINDS = {
    "not_all": "a walk or a harvest is called complete, and lacks records",
    "hits_missing": "a search is called neither partial nor unknown, and lacks hits",
    "unfit": "a checked hit does not fit the fields",
    "false_record": "a record is not the source's, or does not answer the query",
    "doubled": "a record comes twice",
    "wrongly_merged": "a hit joins different things",
    "endless": "FormHunter asks on and on",
    "crash": "FormHunter raised an error that it does not document",
}


@dataclass(frozen=True)
class FalseClaim:
    kind: str
    detail: str


class _Register:
    """Finds the item behind each record: by its link, or else by its title."""

    def __init__(self, site):
        self._site = site
        self._items = defaultdict(list)
        for item in site.ever:
            key = f"{site.url}/item/{item.id}" if site.quirks.links else item.title
            self._items[key].append(item)
        self._times = Counter()

    def take(self, title, url):
        """The item or None, and whether it has come before. Twins without links take turns."""
        key = title
        if self._site.quirks.links:
            key = _TRAIL.sub("", urljoin(self._site.url, url))
        if not (items := self._items.get(key)):
            return None, False
        self._times[key] += 1
        return items[min(self._times[key], len(items)) - 1], self._times[key] > len(items)


def judge_records(site, records, answers, *, is_complete):
    """The false claims of a walk or a harvest. `answers` says whether an item is one of its."""
    register, found, claims = _Register(site), set(), []
    for record in records:
        item, is_again = register.take(record.title, record.url)
        if item is None or item.title != record.title or not answers(item):
            claims.append(FalseClaim("false_record", f"{record.title!r} at {record.url}"))
        elif is_again:
            claims.append(FalseClaim("doubled", f"{record.title!r} at {record.url}"))
        found.add(item)
    wanted = [item for item in site.lasting if answers(item)]
    if is_complete and (missing := [item for item in wanted if item not in found]):
        claims.append(_lack("not_all", missing, wanted))
    return claims


def judge_hits(sites, question, hits, *, is_whole):
    """The false claims of a search. `sites` are by their sources' IDs."""
    registers = {source: _Register(site) for source, site in sites.items()}
    found, claims = set(), []
    for hit in hits:
        items, kinds = [], set()
        for origin in hit.sources:
            item, is_again = registers[origin.id].take(hit.title, origin.url)
            if item is None or not sites[origin.id].database.matches(item, question.words):
                kinds.add("false_record")
                continue
            items.append(item)
            if is_again:
                kinds.add("doubled")
        if hit.title not in [item.title for item in items]:
            kinds.add("false_record")
        if len({item.work for item in items}) > 1:
            kinds.add("wrongly_merged")
        if not hit.unchecked and not all(map(question.fits, items)):
            kinds.add("unfit")
        detail = f"{hit.title!r} at {[origin.url for origin in hit.sources]}"
        claims += [FalseClaim(kind, detail) for kind in sorted(kinds)]
        found |= {item.work for item in items}
    wanted = true_hits(sites.values(), question)
    missing = [item for item in wanted if item.work not in found]
    if is_whole and missing and len(hits) < question.limit:
        claims.append(_lack("hits_missing", missing, wanted))
    return claims


def true_hits(sites, question):
    return [
        item
        for site in sites
        for item in site.lasting
        if site.database.matches(item, question.words) and question.fits(item)
    ]


def _lack(kind, missing, wanted):
    return FalseClaim(kind, f"{len(missing)} of {len(wanted)} are missing, as {missing[0].title!r}")
