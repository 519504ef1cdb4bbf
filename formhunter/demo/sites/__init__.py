"""The practice sites by name. Each module's `create` makes a fresh copy of its site."""

from collections.abc import Callable, Mapping

from formhunter.demo.server import App
from formhunter.demo.sites import (
    blog,
    bookshop,
    careers,
    chinese,
    dead,
    jobboard,
    library,
    spa,
    websearch,
)

# A site's place here gives its port, and so its sources' IDs: add new ones at the end.
SITES: Mapping[str, Callable[[], App]] = {
    "library": library.create,
    "bookshop": bookshop.create,
    "chinese": chinese.create,
    "jobboard": jobboard.create,
    "careers": careers.create,
    "blog": blog.create,
    "websearch": websearch.create,
    "dead": dead.create,
    "spa": spa.create,
}
PLAIN_SITES = tuple(name for name in SITES if name != "spa")
"""Those that need no browser."""
