"""A library catalogue: GET, a table of results, and an advanced search."""

from formhunter.demo import layouts
from formhunter.demo.records import Field, books, values_of, without_every
from formhunter.demo.searchable import Design, SearchableSite
from formhunter.demo.site import Look

LOOK = Look(
    name="Marrowfield Public Library",
    welcome="Find books in our catalogue, and borrow them from any branch.",
    pages={
        "/hours": ("Opening hours", "We are open from nine to six, Monday to Saturday."),
        "/borrowing": ("Borrowing", "Members may borrow twelve books for three weeks."),
    },
    login=True,
)


def design() -> Design:
    return Design(
        look=LOOK,
        fields=(Field("q", "Search the catalogue", ("title", "author", "subject", "isbn")),),
        advanced_fields=(
            Field("ti", "Title", ("title",)),
            Field("au", "Author", ("author",)),
            Field("isbn", "ISBN", ("isbn",)),
            Field("su", "Subject", ("subject",), "equal", values_of(books(), "subject"), "All"),
            Field("from", "Year from", ("year",), "at_least"),
            Field("to", "Year to", ("year",), "at_most"),
        ),
        columns={"author": "Author", "year": "Year", "subject": "Subject", "isbn": "ISBN"},
        details={"publisher": "Publisher"},
        listing=layouts.table,
        browse_by="subject",
    )


def create() -> SearchableSite:
    return SearchableSite(design(), without_every(books(), 5, 4))
