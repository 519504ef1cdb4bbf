"""How much of a page is read as forms."""

from formhunter.errors import LimitError

MAX_FORMS = 1_000
MAX_CONTROLS = 5_000
MAX_OPTIONS = 20_000
MAX_PAGE_OPTIONS = 50_000
MAX_ELEMENTS = 200_000


def too_many(limit: int, what: str) -> LimitError:
    return LimitError(f"the page is past the limit of {limit:,} {what}")
