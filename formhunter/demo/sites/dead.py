"""A neglected site, whose search form leads to a script that is gone."""

from formhunter.demo import layouts
from formhunter.demo.layouts import Html, form, labelled
from formhunter.demo.server import Request
from formhunter.demo.site import Look, Site

LOOK = Look(
    name="Old Quay Rare Books",
    welcome="Search our stock of rare and second-hand books.",
    pages={"/visit.html": ("Visit us", "The shop is open on market days.")},
    frame=layouts.TABLE_FRAME,
)


class DeadSite(Site):
    """A site whose search form leads nowhere."""

    def search_box(self, request: Request) -> Html:
        controls = [labelled("Title", "text", "title"), labelled("Author", "text", "author")]
        return form("/cgi-bin/search.pl", "get", controls, "Search")


def create() -> DeadSite:
    return DeadSite(LOOK)
