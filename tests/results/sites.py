"""Small sites in the styles of common software, each searching the same few books."""

from dataclasses import dataclass
from urllib.parse import quote

from formhunter.page import Page
from formhunter.results import ProbeSet
from formhunter.results.model import Answer
from formhunter.results.probe_set import compare
from formhunter.results.reading import read_probe
from formhunter.topics import bundled_topics

HOME = "https://www.example.org"
NONSENSE = "qzxvjkwp"
QUERIES = ("river", "garden", "winter")
MENU = "".join(f'<li><a href="/{name}">{name}</a></li>' for name in ("Home", "About", "Contact"))
SUBJECTS = ("Song", "Keeper", "Almanac", "Letters", "Crossing", "Daughters", "Machine")
AUTHORS = ("Ada Moss", "Ben Okri-Hall", "Chen Wei", "Dara Novak", "Eli Stone", "Fay Ito", "Gus Lee")
TOWNS = ("Leeds, UK", "Austin, TX", "Lyon, France", "Denver, CO", "Remote", "Oslo", "Boston, MA")


@dataclass(frozen=True)
class Item:
    word: str
    place: int

    def values(self):
        number = 100 * len(self.word) + ord(self.word[0]) * 10 + self.place
        title = f"The {self.word.title()} {SUBJECTS[self.place]}"
        return {
            "id": number,
            "title": title,
            "slug": title.lower().replace(" ", "-"),
            "author": AUTHORS[self.place],
            "town": TOWNS[self.place],
            "year": 1990 + number % 30,
            "small": 3 + number % 17,
            "domain": f"{SUBJECTS[self.place].lower()}-{self.word}.com",
            "prose": f"we spent most of the spring thinking about the <b>{self.word}</b> and what "
            f"it means to those who live near it, as {AUTHORS[self.place]} once put it to us",
        }


def document(main, title="Search", head=""):
    return (
        f"<html><head><title>{title}</title>{head}</head><body><nav><ul>{MENU}</ul></nav>"
        f"<main>{main}</main><footer>Example, all rights reserved</footer></body></html>"
    )


def rows(template, word, count=7):
    return "".join(template.format(**Item(word, place).values()) for place in range(count))


def listing(template, frame="<div>{}</div>", title="Search", head=""):
    def site(query):
        if query == NONSENSE:
            return document(f"<p>No results found for {query}.</p>", title, head)
        found = frame.format(rows(template, query))
        return document(f"<h1>{title}</h1><p>Results for {query}</p>{found}", title, head)

    return site


def table(headings, cells, **options):
    top = "".join(f"<th>{heading}</th>" for heading in headings)
    row = "".join(f"<td>{cell}</td>" for cell in cells)
    frame = f"<table><thead><tr>{top}</tr></thead><tbody>{{}}</tbody></table>"
    return listing(f"<tr>{row}</tr>", frame, **options)


def answer_to(site, query):
    """A site gives markup, or the markup with a status and the path that it redirected to."""
    reply = site(query)
    html, status, path = (reply, 200, None) if isinstance(reply, str) else reply
    asked = f"{HOME}/search?q={quote(query)}"
    return Answer(Page(HOME + path if path else asked, html), query, status, request_url=asked)


def probes_of(site, queries=QUERIES, control=True):
    """The site's probes, each read without the others."""
    answers = [answer_to(site, query) for query in (*queries, *[NONSENSE] * control)]
    topics = bundled_topics()
    return [read_probe(each, (), topics, is_control=each.query == NONSENSE) for each in answers]


def probe_set_of(
    site, queries=QUERIES, control=True, labels=("Search",), form_page=None, **options
):
    probes, topics = probes_of(site, queries, control), bundled_topics()
    page = Page(HOME, form_page or document("<form><input name=q></form>", "Example"))
    return ProbeSet(page, labels, compare(probes, topics), topics, **options)
