"""A blog that writes about books. Its search finds pages, not records of a database."""

import random
from collections.abc import Sequence

from formhunter.common.text import words
from formhunter.demo import layouts
from formhunter.demo.layouts import Html, form, hidden, html, labelled, link_list
from formhunter.demo.records import Field, Record, books, demo_data
from formhunter.demo.searchable import Design, SearchableSite, Wording
from formhunter.demo.server import Request, Response
from formhunter.demo.site import Look

LOOK = Look(
    name="The Dog-Eared Page",
    welcome="A blog about old books and slow reading.",
    pages={"/archive": ("Archive", ""), "/about": ("About", "Notes from a small reading group.")},
    newsletter=True,
)


class Blog(SearchableSite):
    """A site whose records are articles."""

    def __init__(self, design: Design, records: Sequence[Record]) -> None:
        super().__init__(design, records)
        self.routes["/archive"] = self._archive
        self.routes["/comment"] = lambda request: self.change(request, "comment", "Thank you")

    def side_bar(self) -> Html:
        return html("<h4>Recent posts</h4>{}", self._links(self.records[:5]))

    def record_content(self, record: Record) -> list[Html]:
        controls = [
            hidden("post", record["id"]),
            labelled("Name", "text", "author"),
            Html('<label>Comment <textarea name="comment"></textarea></label>'),
        ]
        return [
            html("<article><p>{}</p></article><h2>Leave a reply</h2>", record["text"]),
            form("/comment", "post", controls, "Post comment"),
        ]

    def _archive(self, request: Request) -> Response:
        return self.page(request, "Archive", [self._links(self.records)])

    def _links(self, records: Sequence[Record]) -> Html:
        return link_list((self.url_of(post), post["title"]) for post in records)


def posts() -> list[Record]:
    prose, chance = demo_data("prose"), random.Random(1)
    written: dict[str, Record] = {}
    for book in books()[::6]:
        title = chance.choice(prose["post_titles"]).format_map(book)
        sentences = [line.format_map(book) for line in chance.sample(prose["post_sentences"], 5)]
        slug = "-".join(words(title))
        excerpt = f"{' '.join(sentences[:2])} …"
        written[slug] = {"id": slug, "title": title, "text": " ".join(sentences), "start": excerpt}
    return list(written.values())


def design() -> Design:
    return Design(
        look=LOOK,
        fields=(Field("s", "Search this blog", ("title", "text")),),
        columns={"start": "Excerpt"},
        listing=layouts.snippets,
        record_path="/posts/{id}/",
        page_parameter="paged",
        page_size=6,
        wording=Wording(
            count="{total} posts found",
            nothing="Nothing found. Please try again with different words.",
            previous="Newer posts",
            next="Older posts",
        ),
    )


def create() -> Blog:
    return Blog(design(), posts())
