"""A step to the next result page, and the position from which it is taken."""

from dataclasses import dataclass, field

from formhunter.forms import Submission
from formhunter.recipes.calls import Place
from formhunter.results.model import Answer, ResultPage


@dataclass(frozen=True, slots=True)
class Step:
    """The way to the next page: a request to send, values to add to the query, or a button."""

    url: str | None = None
    post: Submission | None = None
    """The request to `url`, if it is not a plain GET."""
    headers: dict[str, str] = field(default_factory=dict)
    """Those that the page's script would send. A site may answer them with bare rows."""
    values: dict[str, str] = field(default_factory=dict)
    at: Place | None = None
    """Where the value goes in an endpoint's request, if that has no slot for it."""
    presses: int = 0
    """How often "load more" must have been pressed, or the list scrolled to its end, in all."""
    is_guess: bool = False
    """The source has not said that there is a next page."""
    first_page: "Step | None" = None
    """Of a guessed parameter: the step that must give the first page, or the guess skips one."""

    @classmethod
    def sending(cls, submission: Submission, headers: dict[str, str] | None = None) -> "Step":
        post = None if submission.method == "GET" else submission
        return cls(submission.url, post, headers or {})


LOST = Step()
"""There is a next page, but no way to it that skips nothing."""


@dataclass(frozen=True, slots=True)
class Position:
    """A result page, and how many pages and records its query has given up to its end."""

    answer: Answer
    result_page: ResultPage
    pages: int
    records: int


@dataclass(frozen=True, slots=True)
class BrowserView(Answer):
    """What a tab shows after a query, a press of "load more", or scrolling to the end."""

    has_button: bool = False
    later: tuple["BrowserView", ...] = ()
    """What the same tab showed afterwards."""
    may_scroll: bool = False
    """Scrolling to its end changed the page."""
