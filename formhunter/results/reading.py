"""Reading a probe's response into a result page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from formhunter.page import Page
from formhunter.results.comparison import Comparison
from formhunter.results.failures import (
    failure_of_status,
    failure_of_wording,
    is_script_shell,
    wall_of,
)
from formhunter.results.features import features_of
from formhunter.results.model import Answer, Kind, Probe, ResultPage
from formhunter.results.outline import Outline, outline_of
from formhunter.results.reasons import Reason
from formhunter.results.record_pages import score_record_page, single_hit
from formhunter.results.records.documents import bare_json, is_unreadable, with_header_total
from formhunter.results.records.finder import comparison_with, find_compared
from formhunter.results.rules import MAX_DOMAINS, Rules, apply_rules
from formhunter.results.shown_records import (
    ShownRecord,
    matching_share,
    share,
    shown_records,
    shown_site,
    spread,
)
from formhunter.topics import Topic

_ATTRIBUTE_FEATURES = ("typed_attributes", "named_attributes", "offers", "labels")
# What those features must add for records that link out to count as a database's.
_ATTRIBUTES_NEEDED = 1.8
_ATTRIBUTES_NEEDED_BESIDE_ADDRESSES = 3.5
_LITTLE_PROSE = -0.4
_NO_CONTENT = 204


def read_probe(
    answer: Answer,
    others: Sequence[Page] = (),
    topics: Sequence[Topic] = (),
    *,
    is_control: bool = False,
) -> Probe:
    """The probe that `answer` completes. `others` are the form's responses to other queries."""
    if wall := wall_of(answer):
        return Probe(answer, wall, cause=wall, is_control=is_control)
    if failure := _final_failure(answer):
        return Probe(answer, "error", cause=failure, is_control=is_control)
    comparison = comparison_with(answer.page, others)
    probe = _interpret(answer, _find(answer, comparison), others, topics)
    return replace(probe, is_control=is_control, compared_with=tuple(others), comparison=comparison)


def refine(probe: Probe, others: Sequence[Page], topics: Sequence[Topic]) -> Probe:
    """`probe`, corrected by responses that came after it was read.

    They show more of the site's template, so another region may prove to hold the records.
    Only that choice is made again, if they can change it. Unless it changes, the probe keeps its
    kind and features.
    """
    answer, others = probe.answer, tuple(others)
    is_wall = probe.kind in ("bot_wall", "login_wall")
    if probe.compared_with == others or is_wall or _final_failure(answer):
        return probe
    comparison = comparison_with(answer.page, others)
    shared_address = _shares_address(answer, probe.compared_with)
    if (
        probe.comparison
        and shared_address == _shares_address(answer, others)
        and comparison.agrees_with(probe.comparison)
    ):
        return replace(probe, compared_with=others)
    result_page = _find(answer, comparison)
    if _is_unchanged(probe.result_page, result_page) and not shared_address:
        read = replace(probe, result_page=result_page)
    else:
        read = _interpret(answer, result_page, others, topics)
    return replace(read, is_control=probe.is_control, compared_with=others, comparison=comparison)


def _find(answer: Answer, comparison: Comparison) -> ResultPage:
    found = find_compared(answer.page, answer.query or "", comparison)
    return with_header_total(found, answer.headers)


def _final_failure(answer: Answer) -> str | None:
    """The failure that the status shows, whatever the page says. A 404 may mean "nothing found"."""
    failure = failure_of_status(answer.status)
    return None if failure == "not_found" else failure


def _is_unchanged(old: ResultPage, new: ResultPage) -> bool:
    return old.is_list and (old.rows, old.records, old.total, old.next_url) == (
        new.rows,
        new.records,
        new.total,
        new.next_url,
    )


def _interpret(
    answer: Answer, result_page: ResultPage, others: Sequence[Page], topics: Sequence[Topic]
) -> Probe:
    outline = outline_of(answer.page)
    return (
        _read_failed_or_empty(answer, outline, result_page)
        or _read_record_page(answer, outline, result_page, others)
        or _read_list(answer, outline, result_page, topics)
    )


def _without_records(answer: Answer, kind: Kind, cause: str | None) -> Probe:
    empty = ResultPage(total=0, says_empty=True) if cause == "says_empty" else ResultPage()
    return Probe(answer, kind, empty, cause)


def _read_failed_or_empty(
    answer: Answer, outline: Outline, result_page: ResultPage
) -> Probe | None:
    is_empty = result_page.says_empty or (result_page.total == 0 and not result_page.records)
    if failure := failure_of_status(answer.status):
        # Some sites send their ordinary "nothing found" page with status 404.
        echoes = answer.query and answer.query in outline.text
        if not (is_empty and echoes) or failure_of_wording(answer, outline):
            return _without_records(answer, "error", failure)
    elif not (result_page.total or matching_share(result_page.records, answer.query)) and (
        failure := failure_of_wording(answer, outline)
    ):
        return _without_records(answer, "error", failure)
    if answer.status != _NO_CONTENT and is_unreadable(answer.page, result_page):
        return _without_records(answer, "error", Reason.UNREADABLE.value)
    return _without_records(answer, "no_results", "says_empty") if is_empty else None


def _read_record_page(
    answer: Answer, outline: Outline, result_page: ResultPage, others: Sequence[Page]
) -> Probe | None:
    record = single_hit(answer, outline)
    if not record or result_page.total or _shares_address(answer, others):
        return None
    listed = sum(len(record.text) for record in result_page.records)
    if matching_share(result_page.records, answer.query) > 0.5 and listed > len(outline.text) / 3:
        return None
    score = score_record_page(answer.page)
    kind: Kind = "database" if score > 0 else "site_search"
    record_page = ResultPage((record,), total=1, is_record_page=True)
    return Probe(answer, kind, record_page, features={"own_page": score})


def _shares_address(answer: Answer, others: Sequence[Page]) -> bool:
    return any(other.url == answer.page.url for other in others)


def _read_list(
    answer: Answer, outline: Outline, result_page: ResultPage, topics: Sequence[Topic]
) -> Probe:
    records = shown_records(result_page)
    if not records or _is_menu(answer, result_page, records):
        if records and result_page.source == "json" and bare_json(answer.page) is not None:
            return _without_records(answer, "error", Reason.UNREADABLE.value)
        cause = "script_shell" if is_script_shell(answer, outline) else None
        return _without_records(answer, "no_results", cause)
    rules = apply_rules(records, answer.page.url, in_columns=result_page.is_table)
    features = features_of(spread(records), rules, answer.page, topics)
    kind: Kind = "database" if sum(features.values()) > 0 else "site_search"
    return Probe(
        answer,
        "search_engine" if _lists_other_sites(records, rules, features) else kind,
        result_page,
        features=features,
        rules=rules.evidence(),
    )


def _is_menu(answer: Answer, result_page: ResultPage, records: Sequence[ShownRecord]) -> bool:
    """Whether the records are bare links that nothing ties to the query."""
    if not answer.query or result_page.total or result_page.next_url:
        return False
    is_bare = not any(shown.items for shown in records)
    return is_bare and not matching_share(result_page.records, answer.query)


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
