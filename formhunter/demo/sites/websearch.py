"""A web search engine. Its results lie on `.example` domains, which never resolve."""

from itertools import cycle

from formhunter.common.text import words
from formhunter.demo import layouts
from formhunter.demo.records import Field, Record, books, demo_data, vacancies
from formhunter.demo.searchable import Design, SearchableSite, Wording
from formhunter.demo.site import Look

LOOK = Look(
    name="Seekwright",
    welcome="Search the web.",
    pages={"/privacy": ("Privacy", "We keep no record of what you search for.")},
    frame=layouts.DIV_FRAME,
)


def web_pages() -> list[Record]:
    prose = demo_data("prose")
    texts = {
        title.format_map(record): snippet.format_map(record)
        for records, templates in ((books(), "book_pages"), (vacancies(), "job_pages"))
        for record in records
        for title, snippet in prose[templates]
    }
    return [
        {
            "title": title,
            "snippet": snippet,
            "url": f"https://www.{domain}.example/{'-'.join(words(title))}",
        }
        for (title, snippet), domain in zip(texts.items(), cycle(prose["domains"]))
    ]


def design() -> Design:
    return Design(
        look=LOOK,
        fields=(Field("q", "Search", ("title", "snippet")),),
        columns={"url": "Address", "snippet": "Snippet"},
        listing=layouts.snippets,
        record_path="{url}",
        wording=Wording(count="About {total} results", nothing="Your search matched no pages."),
    )


def create() -> SearchableSite:
    return SearchableSite(design(), web_pages())
