"""What kind of page one answer is."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from formhunter.page import Page
from formhunter.results.failures import (
    failure_of_status,
    failure_of_wording,
    is_script_shell,
    wall_of,
)
from formhunter.results.hits import Hit, hits_of, matching_share, share, shown_site, spread
from formhunter.results.model import Answer, Kind, Reading
from formhunter.results.outline import Outline, outline_of
from formhunter.results.record_pages import single_hit, weigh_record_page
from formhunter.results.records import Listing, find_records
from formhunter.results.rules import MAX_DOMAINS, Rules, apply_rules
from formhunter.results.signals import weigh
from formhunter.topics import Topic

_ATTRIBUTE_SIGNALS = ("typed_attributes", "named_attributes", "offers", "labels")


@dataclass(frozen=True, slots=True)
class Study:
    """A reading, with the grounds that a verdict over several answers builds on."""

    answer: Answer
    reading: Reading
    cause: str | None = None
    """Why there are no records, when the page gives a reason."""
    rules: Rules | None = None
    signals: dict[str, float] = field(default_factory=dict)
    listing: Listing | None = None
    """Where the records stand in the answer. A single hit's own page has none."""


def read_answer(
    answer: Answer, others: Sequence[Page] = (), topics: Sequence[Topic] = ()
) -> Reading:
    """`others` are the same form's answers to other queries; they show what is only template."""
    return study_answer(answer, others, topics).reading


def study_answer(answer: Answer, others: Sequence[Page], topics: Sequence[Topic]) -> Study:
    if wall := wall_of(answer):
        return _without_records(answer, wall, wall)
    failure = failure_of_status(answer.status)
    if failure not in (None, "not_found"):
        return _without_records(answer, "error", failure)
    outline = outline_of(answer.page)
    listing = find_records(answer.page, answer.query, others)
    empty = listing.says_empty or (listing.total == 0 and not listing.records)
    if failure:
        # Some sites send their ordinary "nothing found" page with status 404.
        echoes = answer.query and answer.query in outline.text
        if empty and echoes and not failure_of_wording(answer, outline):
            return _without_records(answer, "no_results", "says_empty")
        return _without_records(answer, "error", failure)
    answers = listing.total or matching_share(listing.records, answer.query)
    if not answers and (worded_failure := failure_of_wording(answer, outline)):
        return _without_records(answer, "error", worded_failure)
    if not empty and (single := _study_single_hit(answer, outline, listing, others)):
        return single
    if empty:
        return _without_records(answer, "no_results", "says_empty")
    hits = hits_of(listing)
    if not hits or _is_menu(answer, listing, hits):
        shell = is_script_shell(answer, outline)
        return _without_records(answer, "no_results", "script_shell" if shell else None)
    return _study_listing(answer, listing, hits, topics)


def _without_records(answer: Answer, kind: Kind, cause: str | None) -> Study:
    total = 0 if cause == "says_empty" else None
    evidence = {"cause": cause} if cause else {}
    return Study(answer, Reading(kind, total=total, evidence=evidence), cause)


def _is_menu(answer: Answer, listing: Listing, hits: Sequence[Hit]) -> bool:
    """Bare links that nothing ties to the query."""
    if not answer.query or listing.total or listing.next_url:
        return False
    return not matching_share(listing.records, answer.query) and not any(h.items for h in hits)


def _study_single_hit(
    answer: Answer, outline: Outline, listing: Listing, others: Sequence[Page]
) -> Study | None:
    record = single_hit(answer, outline)
    if not record or listing.total or any(other.url == answer.page.url for other in others):
        return None
    listed = sum(len(record.text) for record in listing.records)
    if matching_share(listing.records, answer.query) > 0.5 and listed > len(outline.text) / 3:
        return None
    weight = weigh_record_page(answer.page)
    signals = {"own_page": weight}
    reading = Reading(
        "database" if weight > 0 else "site_search",
        records=(record,),
        total=1,
        evidence={"single_hit": True, "signals": signals},
    )
    return Study(answer, reading, signals=signals)


def _study_listing(
    answer: Answer, listing: Listing, hits: Sequence[Hit], topics: Sequence[Topic]
) -> Study:
    rules = apply_rules(hits, answer.page.url, in_columns=listing.is_table)
    signals = weigh(spread(hits), rules, answer.page, topics)
    kind: Kind = "database" if sum(signals.values()) > 0 else "site_search"
    if _lists_other_sites(hits, rules, signals):
        kind = "search_engine"
    reading = Reading(
        kind,
        records=tuple(listing.records),
        total=listing.total,
        next_url=listing.next_url,
        evidence={"rules": rules.evidence(), "signals": signals},
    )
    return Study(answer, reading, rules=rules, signals=signals, listing=listing)


def _lists_other_sites(hits: Sequence[Hit], rules: Rules, signals: dict[str, float]) -> bool:
    """Rule 1, less the databases whose records link out, as a job board's do to employers."""
    if rules.domains <= MAX_DOMAINS and rules.domains < max(3, 0.7 * len(hits)):
        return False
    if "table" in signals and signals.get("prose", 0) + signals.get("excerpts", 0) > -0.4:
        return False
    attributes = sum(signals.get(name, 0) for name in _ATTRIBUTE_SIGNALS)
    if share(hits, lambda hit: hit.row and shown_site(hit.record)) >= 0.5:
        return attributes < 3.5
    return attributes < 1.8
