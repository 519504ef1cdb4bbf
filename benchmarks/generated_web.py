"""A web of sites on many themes, served by Host under `.localhost`.

Its prose is WordNet's glosses (Princeton University), and its records are the practice sites'.
"""

import random
from dataclasses import dataclass, field
from functools import cache
from html import escape
from pathlib import Path

from formhunter.demo.records import Record, books, vacancies
from formhunter.demo.server import Request, Response

WORDNET = Path("/usr/share/wordnet")
# A theme is all that lies under the first sense of these nouns. Next in line is next of kin.
THEMES = {
    "books": "book literary_composition writer",
    "music": "music musical_instrument musician",
    "film": "movie actor performer",
    "building": "building room",
    "work": "occupation employee",
    "law": "crime lawyer legal_document",
    "health": "disease medication",
    "food": "foodstuff beverage",
    "garden": "flower shrub",
    "birds": "bird",
    "sport": "sport athlete",
    "cars": "vehicle",
}
TOPIC_KINDS = {"source": 0.05, "blog": 0.07, "plain": 0.02, "hub": 0.01}
OTHER_KINDS = {"database": 8, "blog": 35, "plain": 48, "hub": 5, "farm": 3, "dead": 1}
BARE = ("here", "this site", "link", "website", "more", "visit", "a friend of ours")
LINK_PAGES = ("Links", "Elsewhere", "Friends", "Useful sites", "See also", "Favourites", "Misc")
FORM_PAGES = ("Search", "Catalogue", "Our stock", "Holdings", "Browse", "Explore")
SOURCE_NAMES = ("{} Library", "{} Books", "{} & Sons", "{} Press", "The {} Reading Room", "{}")
SYLLABLES = ("al", "bor", "cam", "den", "el", "fen", "gar", "hol", "ing", "mor", "ton", "wick")
BOX = '<form action="/find" role="search"><input type="search" name="q"><button>Search</button></form>'  # noqa: E501


@cache
def _synsets() -> dict[str, tuple[str, str, list[str]]]:
    found = {}
    for line in (WORDNET / "data.noun").read_text().splitlines():
        head, _, gloss = line.partition(" | ")
        if gloss and not line.startswith(" "):
            parts = head.split()
            below = [parts[i + 1] for i, part in enumerate(parts) if part in ("~", "~i")]
            found[parts[0]] = parts[4].replace("_", " "), escape(gloss.strip()), below
    return found


@cache
def _entries(theme: str) -> list[tuple[str, str]]:
    """Nouns with their glosses. Any theme's, for the theme ''."""
    if not theme:
        return [entry[:2] for entry in _synsets().values()]
    rows = map(str.split, (WORDNET / "index.noun").read_text().splitlines())
    offsets = [row[-int(row[2])] for row in rows if row[0] in THEMES[theme].split()]
    for offset in offsets:
        offsets.extend(_synsets()[offset][2])
    return [_synsets()[offset][:2] for offset in dict.fromkeys(offsets)]


@dataclass
class WebSite:
    host: str
    name: str
    theme: str
    kind: str
    fame: float
    pages: dict[str, str] = field(default_factory=dict)


class Web:
    def __init__(self, seed: int, size: int = 1000) -> None:
        self._seed, chance = seed, random.Random(seed)
        plan = [("books", k) for k, share in TOPIC_KINDS.items() for _ in range(int(share * size))]
        kinds = chance.choices(list(OTHER_KINDS), list(OTHER_KINDS.values()), k=size - len(plan))
        plan += [(chance.choice(list(THEMES)[1:]), kind) for kind in kinds]
        chance.shuffle(plan)
        self.sites: dict[str, WebSite] = {}
        for number, (theme, kind) in enumerate(plan):
            word = "".join(chance.sample(SYLLABLES, 2)).title()
            name = f"{word} {chance.choice(_entries(theme))[0]}" if chance.random() < 0.6 else word
            name = chance.choice(SOURCE_NAMES).format(word) if kind == "source" else name
            label = "".join(filter(str.isalpha, name.lower())) if chance.random() < 0.5 else word
            host = f"{label.lower()[:40]}{number}.localhost"
            fame = min(chance.paretovariate(1.5), 20) * (3 if kind == "hub" else 1)
            self.sites[host] = WebSite(host, escape(name), theme, kind, fame)

    def __call__(self, request: Request) -> Response:
        host, _, port = request.headers["Host"].partition(":")
        site = self.sites[host]
        if site.kind == "dead" or request.path in ("/robots.txt", "/sitemap.xml"):
            return Response("Not found", 404)
        site.pages = site.pages or self._pages(site, port)
        chance = random.Random(f"{self._seed}{host}{request.target}")
        if request.path == "/find":
            body = _answer(site, request.query.get("q", "").lower())
        elif request.path == "/events":
            month = int(request.query.get("month", 0))
            body = " ".join(f'<a href="/events?month={month + n}">{n:+}</a>' for n in (-1, 1))
        else:
            body = site.pages.get(request.path) or _prose(chance, site.theme, 3)
        return Response(site.pages["frame"] + f"<main>{body}</main>")

    def _pages(self, site: WebSite, port: str) -> dict[str, str]:
        chance = random.Random(f"{self._seed}{site.host}")

        def away(count: int) -> str:
            return "".join(self._link(chance, site, port) for _ in range(count))

        home = _prose(chance, site.theme, 6) + away(chance.randint(0, 3))
        menu = {"/": "Home", "/about": "About us", "/contact": "Contact"}
        pages = {}
        for number in range(chance.randint(2, 20)):
            home += f'<p><a href="/post/{number}">{_title(chance, site)}</a></p>'
            pages[f"/post/{number}"] = _prose(chance, site.theme, 6) + away(chance.randint(0, 1))
        if chance.random() < 0.2:
            menu["/events"] = "What's on"
        lists = {"hub": chance.randint(2, 4), "farm": 3}.get(site.kind, chance.random() < 0.4)
        for number in range(lists):
            menu[f"/p{number}"] = chance.choice(LINK_PAGES)
            pages[f"/p{number}"] = away({"hub": 15, "farm": 60}.get(site.kind, 6))
        home += away({"hub": 6, "farm": 60}.get(site.kind, 0))
        if site.kind in ("source", "database"):
            if chance.random() < 0.5:
                home += BOX
            else:
                menu["/s"], pages["/s"] = chance.choice(FORM_PAGES), BOX
        frame = f"<title>{site.name}</title><h1>{site.name}</h1><nav>"
        frame += " ".join(f'<a href="{path}">{text}</a>' for path, text in menu.items()) + "</nav>"
        return pages | {"/": home, "frame": frame + (BOX if site.kind == "blog" else "")}

    def _link(self, chance: random.Random, site: WebSite, port: str) -> str:
        """Half stay on the theme, some go to its kin, and the rest go anywhere."""
        themes, luck = list(THEMES), chance.random()
        kin = themes[(themes.index(site.theme) + chance.choice((-1, 1))) % len(themes)]
        theme = site.theme if luck < 0.5 else kin if luck < 0.65 else None
        pool = [each for each in self.sites.values() if theme in (None, each.theme)]
        if site.kind == "farm":
            pool = [each for each in self.sites.values() if each.kind == "farm" or luck < 0.3]
        (target,) = chance.choices(pool, [each.fame for each in pool])
        described = target.theme
        if site.kind == "farm" or chance.random() < 0.1:  # misleading
            described = chance.choice(["books", *themes])
        noun, gloss = chance.choice(_entries(described))
        texts = [chance.choice(BARE), target.name, escape(noun), target.host]
        (text,) = chance.choices(texts, [25, 45, 20, 10])
        around = gloss if chance.random() < 0.6 else ""
        return f'<p><a href="http://{target.host}:{port}/">{text}</a> {around}</p>'


def _title(chance: random.Random, site: WebSite) -> str:
    is_review = site.theme == "books" and chance.random() < 0.5
    noun = chance.choice(_entries(site.theme))[0]
    return escape(chance.choice(books())["title"] if is_review else noun)


def _prose(chance: random.Random, theme: str, count: int) -> str:
    themes = (theme if chance.random() < 0.6 else "" for _ in range(count))
    return "".join("<p>{}: {}.</p>".format(*chance.choice(_entries(each))) for each in themes)


def _records(site: WebSite) -> tuple[list[str], list[Record]]:
    if site.kind == "source":
        return ["title", "author", "year", "isbn"], list(books())
    if site.theme == "work":
        return ["title", "company", "location", "salary"], list(vacancies())
    return ["name", "description", "code", "added"], [
        {"name": noun, "description": gloss, "code": f"X-{n}", "added": f"20{n % 25:02}-03-01"}
        for n, (noun, gloss) in enumerate(_entries(site.theme))
    ]


def _answer(site: WebSite, query: str) -> str:
    if site.kind == "blog":
        posts = [each for each in _entries(site.theme) if query in each[1].lower()][:8]
        hits = "".join(
            f'<article><h2><a href="/post/{noun}">{noun}</a></h2><p>{gloss} …</p></article>'
            for noun, gloss in posts
        )
        return hits or "<p>Nothing found.</p>"
    columns, records = _records(site)
    found = [each for each in records if query in " ".join(each.values()).lower()]
    head = "".join(f"<th>{column.title()}</th>" for column in columns)
    rows = "".join(
        f'<tr><td><a href="/item/{records.index(each)}">{escape(each[columns[0]])}</a></td>'
        + "".join(f"<td>{escape(each[column])}</td>" for column in columns[1:])
        + "</tr>"
        for each in found[:10]
    )
    table = f"<p>{len(found)} results</p><table><tr>{head}</tr>{rows}</table>"
    return BOX + (table if found else "<p>No results.</p>")
