"""Sites that find nothing unless their form is filled in with care."""

import re
from html import escape

import pytest
from pytest_twisted import ensureDeferred

from formhunter.demo.server import Response
from tests.filling.forms import box, select
from tests.running import crawl
from tests.sites import site

GENRES = ["Fiction", "History", "Science"]
WORDS = ["Computer", "History", "Love", "Life", "World", "Garden"]
SHAPES = ["{} for beginners", "Essays on {}", "The story of {}", "Rethinking {}", "{} at dusk"]
AUTHORS = ["Peter Vane", "John Okafor", "Mary Lindqvist", "Ada Smith", "Noor Haddad", "Li Wen"]


def isbn(number):
    digits = f"978186197{number:03}"
    return digits + str(-sum(int(d) * (3 if i % 2 else 1) for i, d in enumerate(digits)) % 10)


def books(titles, authors):
    return [
        {
            "Title": title,
            "Author": authors[n * 7 % 11 % len(authors)],
            "Year": str(1950 + n * 7 % 60),
            "Genre": GENRES[n % 3],
            "ISBN": isbn(n),
        }
        for n, title in enumerate(titles)
    ]


BOOKS = books([s.format(w) for n, w in enumerate(WORDS) for s in SHAPES[n % 2 :]], AUTHORS)
CHINESE = books(
    [w + end for w in ("中国", "历史", "文学", "经济") for end in ("概论", "十讲", "研究", "简史")],
    ["王明", "李华", "张伟", "陈静"],
)
CITIES = {"Ohio": ["Dayton", "Akron", "Toledo"], "Illinois": ["Peoria"]}
JOBS = [
    {"Job title": f"{rank} {role}", "Company": f"{city} Works", "Location": city, "Salary": pay}
    for city in ("Dayton", "Akron", "Toledo", "Peoria")
    for role in ("designer", "manager", "engineer")
    for rank, pay in (("Senior", "$90,000"), ("Junior", "$41,000"), ("Lead", "$99,500"))
]
HEADS = {"Title": "书名", "Author": "作者", "Year": "出版年", "Genre": "分类"}


class RefusedError(Exception):
    pass


def demand(condition):
    if not condition:
        raise RefusedError


def having(text, column="Title", records=BOOKS):
    return [record for record in records if text.lower() in record[column].lower()]


def table(records, heads):
    if not records:
        return "<p>没有找到相关结果</p>" if heads else "<p>No results found.</p>"
    head = "".join(f"<th>{heads.get(name, name)}</th>" for name in records[0])
    rows = ""
    for record in records:
        title, *rest = map(escape, record.values())
        address = f"/record/{[*BOOKS, *CHINESE, *JOBS].index(record)}"
        cells = "".join(f"<td>{cell}</td>" for cell in rest)
        rows += f'<tr><td><a href="{address}">{title}</a></td>{cells}</tr>'
    count = f"共 {len(records)} 条结果" if heads else f"{len(records)} results found"
    return f"<p>{count}</p><table><tr>{head}</tr>{rows}</table>"


def required_fields(sent):
    demand(len(sent["title"]) >= 5 and sent["branch"])
    return having(sent["q"], records=having(sent["title"]))


def dependent_selects(sent):
    demand(sent["city"] in CITIES[sent["state"]])
    return having(sent["q"], "Job title", having(sent["city"], "Location", JOBS))


def year_range(sent):
    return [b for b in having(sent["q"]) if int(sent["y1"]) <= int(b["Year"]) <= int(sent["y2"])]


def picker(sent):
    return [] if sent["in"] == "Shelf mark" else having(sent["q"], sent["in"])


def rows(request):
    terms, fields = (
        re.findall(rf"{name}%5B%5D=([^&]*)", request.target) for name in ("term", "field")
    )
    demand(len(terms) == len(fields) == 2)
    found = BOOKS
    for term, field in zip(terms, fields, strict=True):
        found = having(term, field, found)
    return found


def isbn_lookup(sent):
    demand(re.fullmatch(r"\d{13}", sent["isbn"]))
    return having(sent["isbn"], "ISBN")


def by_query(search):
    return lambda request: search(request.query)


SITES = {
    "required fields": (
        box("q", "Keywords")
        + box("title", "Title *", 'minlength="5"')
        + select("branch", "=Choose|n=North|s=South", "Branch", 'aria-required="true"'),
        by_query(required_fields),
    ),
    "dependent selects": (
        box("q", "Job title")
        + select("state", "Ohio|Illinois", "State")
        + select("city", "Dayton|Akron|Toledo", "City"),
        by_query(dependent_selects),
    ),
    "range of selects": (
        box("q", "Title")
        + select("y1", "2030|1990|1940", "Year from")
        + select("y2", "1940|1990|2030", "to"),
        by_query(year_range),
    ),
    "range of boxes": (
        box("q", "Title") + box("y1", "Year", 'value="2030"') + box("y2", "to", 'value="2031"'),
        by_query(year_range),
    ),
    "picker": (box("q") + select("in", "Shelf mark|ISBN|Author|Title"), by_query(picker)),
    "rows with one name": ((box("term[]") + select("field[]", "ISBN|Title|Author")) * 2, rows),
    "prompt in a box": (
        box("title", "Title") + box("by", "", 'value="Who wrote it?"'),
        by_query(lambda sent: having(sent["by"], "Author", having(sent["title"]))),
    ),
    "selects only": (
        select("genre", "=All|" + "|".join(GENRES), "Genre")
        + select("year", "=Any|1950|1957", "Year"),
        by_query(lambda sent: having(sent["year"], "Year", having(sent["genre"], "Genre"))),
    ),
    "isbn only": (box("isbn", "ISBN", r'pattern="\d{13}" required'), by_query(isbn_lookup)),
    "chinese": (
        box("w", "检索词") + select("f", "ISBN|Author=作者|Title=书名"),
        by_query(lambda sent: having(sent["w"], sent["f"], CHINESE)),
    ),
}


@pytest.mark.parametrize("name", SITES)
@ensureDeferred
async def test_a_form_that_is_enforced_is_proved(serve, name):
    controls, search = SITES[name]
    heads, button = (HEADS, "检索") if name == "chinese" else ({}, "Search")
    form = f'<form action="/search">{controls}<button>{button}</button></form>'
    news = "".join(f"<p>Just in: ISBN {book['ISBN']}</p>" for book in BOOKS[:4])
    refused = []

    def answer(request):
        try:
            return form + table(search(request), heads)
        except RefusedError:
            refused.append(request.target)
            return Response("Please complete the form", 400)

    server = serve(site({"/": form + news * (name == "isbn only"), "/search": answer}))
    topic = "Job" if name == "dependent selects" else "Book"
    line = (await crawl(server, spider="forms", topic=topic)).only()
    assert not refused
    assert (line["verdict"], line["topic"]) == ("deep_web", topic), line["evidence"]
