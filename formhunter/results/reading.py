"""Reading a probe's response into a result page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from formhunter.page import Page
from formhunter.results.failures import (
    failure_of_status,
    failure_of_wording,
    is_script_shell,
    wall_of,
)
from formhunter.results.hits import (
    ShownRecord,
    matching_share,
    share,
    shown_records,
    shown_site,
    spread,
)
from formhunter.results.model import Answer, Kind, Probe, Reading
from formhunter.results.outline import Outline, outline_of
from formhunter.results.record_pages import score_record_page, single_hit
from formhunter.results.records import Listing, find_records
from formhunter.results.rules import MAX_DOMAINS, Rules, apply_rules
from formhunter.results.signals import features_of
from formhunter.topics import Topic

_ATTRIBUTE_FEATURES = ("typed_attributes", "named_attributes", "offers", "labels")
# What those features must add for records that link out to count as a database's.
_ATTRIBUTES_NEEDED = 1.8
_ATTRIBUTES_NEEDED_BESIDE_ADDRESSES = 3.5
_LITTLE_PROSE = -0.4


@dataclass(frozen=True, slots=True)
class Study(Probe):
    """A probe that also knows where its records stand in the page."""

    listing: Listing | None = None
    """None if there are no records, or if the response is a record page."""
    compared_with: tuple[Page, ...] = ()
    """The other responses that showed which lines are only the site's template."""


def read_probe(
    answer: Answer,
    others: Sequence[Page] = (),
    topics: Sequence[Topic] = (),
    *,
    is_control: bool = False,
) -> Study:
    """The probe that `answer` completes. `others` are the form's responses to other queries."""
    if wall := wall_of(answer):
        return Study(answer, _without_records(wall, wall), is_control)
    if failure := _final_failure(answer):
        return Study(answer, _without_records("error", failure), is_control)
    listing = find_records(answer.page, answer.query, others)
    return _interpret(answer, listing, others, topics, is_control=is_control)


def read_answer(
    answer: Answer, others: Sequence[Page] = (), topics: Sequence[Topic] = ()
) -> Reading:
    """The result page alone, as `read_probe` reads it."""
    return read_probe(answer, others, topics).reading


def refine(probe: Probe, others: Sequence[Page], topics: Sequence[Topic]) -> Study:
    """`probe`, corrected by responses that came after it was read.

    They show more of the site's template, so another region may prove to hold the records.
    Only that choice is made again, and the stored reading stays unless the choice changes.
    """
    answer, others = probe.answer, tuple(others)
    if not isinstance(probe, Study):
        return read_probe(answer, others, topics, is_control=probe.is_control)
    is_wall = probe.reading.kind in ("bot_wall", "login_wall")
    if probe.compared_with == others or is_wall or _final_failure(answer):
        return probe
    listing = find_records(answer.page, answer.query, others)
    if _is_unchanged(probe, listing) and not _shares_address(answer, probe.compared_with):
        return replace(probe, listing=listing, compared_with=others)
    return _interpret(answer, listing, others, topics, is_control=probe.is_control)


def _final_failure(answer: Answer) -> str | None:
    """The failure that the status shows, whatever the page says. A 404 may mean "nothing found"."""
    failure = failure_of_status(answer.status)
    return None if failure == "not_found" else failure


def _is_unchanged(probe: Study, listing: Listing) -> bool:
    old = probe.listing
    return old is not None and (old.rows, old.records, old.total, old.next_url) == (
        listing.rows,
        listing.records,
        listing.total,
        listing.next_url,
    )


def _interpret(
    answer: Answer,
    listing: Listing,
    others: Sequence[Page],
    topics: Sequence[Topic],
    *,
    is_control: bool,
) -> Study:
    outline = outline_of(answer.page)
    reading = (
        _read_failed_or_empty(answer, outline, listing)
        or _read_record_page(answer, outline, listing, others)
        or _read_list(answer, outline, listing, topics)
    )
    is_list = reading.records and not reading.is_record_page
    return Study(answer, reading, is_control, listing if is_list else None, tuple(others))


def _without_records(kind: Kind, cause: str | None) -> Reading:
    return Reading(kind, total=0 if cause == "says_empty" else None, cause=cause)


def _read_failed_or_empty(answer: Answer, outline: Outline, listing: Listing) -> Reading | None:
    is_empty = listing.says_empty or (listing.total == 0 and not listing.records)
    if failure := failure_of_status(answer.status):
        # Some sites send their ordinary "nothing found" page with status 404.
        echoes = answer.query and answer.query in outline.text
        if not (is_empty and echoes) or failure_of_wording(answer, outline):
            return _without_records("error", failure)
    elif not (listing.total or matching_share(listing.records, answer.query)) and (
        failure := failure_of_wording(answer, outline)
    ):
        return _without_records("error", failure)
    return _without_records("no_results", "says_empty") if is_empty else None


def _read_record_page(
    answer: Answer, outline: Outline, listing: Listing, others: Sequence[Page]
) -> Reading | None:
    record = single_hit(answer, outline)
    if not record or listing.total or _shares_address(answer, others):
        return None
    listed = sum(len(record.text) for record in listing.records)
    if matching_share(listing.records, answer.query) > 0.5 and listed > len(outline.text) / 3:
        return None
    score = score_record_page(answer.page)
    kind: Kind = "database" if score > 0 else "site_search"
    return Reading(kind, (record,), total=1, features={"own_page": score})


def _shares_address(answer: Answer, others: Sequence[Page]) -> bool:
    return any(other.url == answer.page.url for other in others)


def _read_list(
    answer: Answer, outline: Outline, listing: Listing, topics: Sequence[Topic]
) -> Reading:
    records = shown_records(listing)
    if not records or _is_menu(answer, listing, records):
        cause = "script_shell" if is_script_shell(answer, outline) else None
        return _without_records("no_results", cause)
    rules = apply_rules(records, answer.page.url, in_columns=listing.is_table)
    features = features_of(spread(records), rules, answer.page, topics)
    kind: Kind = "database" if sum(features.values()) > 0 else "site_search"
    return Reading(
        "search_engine" if _lists_other_sites(records, rules, features) else kind,
        tuple(listing.records),
        listing.total,
        listing.next_url,
        features=features,
        rules=rules.evidence(),
    )


def _is_menu(answer: Answer, listing: Listing, records: Sequence[ShownRecord]) -> bool:
    """Whether the records are bare links that nothing ties to the query."""
    if not answer.query or listing.total or listing.next_url:
        return False
    is_bare = not any(shown.items for shown in records)
    return is_bare and not matching_share(listing.records, answer.query)


def _lists_other_sites(
    records: Sequence[ShownRecord], rules: Rules, features: Mapping[str, float]
) -> bool:
    """Whether rule 1 holds, unless the records are a database's that link out, as job ads do."""
    if rules.domains <= MAX_DOMAINS and rules.domains < max(3, 0.7 * len(records)):
        return False
    prose = features.get("prose", 0) + features.get("excerpts", 0)
    if "table" in features and prose > _LITTLE_PROSE:
        return False
    attributes = sum(features.get(name, 0) for name in _ATTRIBUTE_FEATURES)
    if share(records, lambda shown: shown.row and shown_site(shown.record)) >= 0.5:
        return attributes < _ATTRIBUTES_NEEDED_BESIDE_ADDRESSES
    return attributes < _ATTRIBUTES_NEEDED
