"""The verdicts on a form, and the reasons that probing gives for them."""

from enum import StrEnum


class Verdict(StrEnum):
    """What the probes prove about a form."""

    DEEP_WEB = "deep_web"
    """It searches a database."""
    SITE_SEARCH = "site_search"
    """It searches the site's own pages."""
    SEARCH_ENGINE = "search_engine"
    """It searches the pages of many sites."""
    NOT_SEARCH = "not_search"
    """It does something other than search."""
    BROKEN = "broken"
    """Its target is gone, or always fails."""
    UNVERIFIED = "unverified"
    """We could not find out. This is not a negative verdict."""


class Reason(StrEnum):
    """Why probing gave a verdict. A probe that got no response gives its `FetchError`'s reason."""

    # deep_web
    STRUCTURED_RECORDS = "structured_records"
    """The records have attributes, and depend on the query."""

    # site_search
    SITE_PAGES = "site_pages"
    """The records are the site's articles, posts, threads or documents."""
    SITE_LISTING = "site_listing"
    """The records are the site's list of its own pages, edits or users."""

    # search_engine
    MANY_DOMAINS = "many_domains"
    """The records lead to many sites, directly or through redirects."""

    # not_search
    IGNORES_QUERY = "ignores_query"
    """Every query got the same content."""
    ACKNOWLEDGED = "acknowledged"
    """The first response says that something was done, so no second query was sent."""

    # broken
    NOT_FOUND = "not_found"
    """Every probe failed, most often with status 404 or 410."""
    SERVER_ERROR = "server_error"
    """Every probe failed, most often with a 5xx status."""
    ERROR_PAGE = "error_page"
    """Every probe failed, most often with an error page under status 200."""

    # unverified
    NOT_PROBED = "not_probed"
    """No query was answered."""
    NO_RESULTS = "no_results"
    """No query found records."""
    UNRELATED_RESULTS = "unrelated_results"
    """Nothing ties the records to the query, as in a rotating list."""
    UNEXPECTED_ANSWER = "unexpected_answer"
    """The first response is neither results nor "nothing found", so no second query was sent."""
    BLOCKED = "blocked"
    """The site showed a CAPTCHA or a challenge, or sent status 403, 429 or 451."""
    LOGIN_REQUIRED = "login_required"
    """The site showed a login page, or sent status 401."""
    NEEDS_BROWSER = "needs_browser"
    """The response is an empty shell that a script is to fill."""
    UNAVAILABLE = "unavailable"
    """The site told of maintenance or an expired session, or sent status 408, 503 or 504."""
    QUERY_REJECTED = "query_rejected"
    """The site sent another status from 300 to 499."""
    QUERY_FAILED = "query_failed"
    """Probes failed, but too few to call the form broken."""
    UNREADABLE = "unreadable"
    """The answers are empty, damaged, or data of a shape that is not known."""
    PAST_LIMIT = "past_limit"
    """A page is too large or too deeply nested to read."""


NOTHING_MATCHED = frozenset(
    {Reason.IGNORES_QUERY, Reason.NO_RESULTS, Reason.UNRELATED_RESULTS, Reason.QUERY_REJECTED}
)
"""The form was sent and did no harm, but gave no records for its queries."""
