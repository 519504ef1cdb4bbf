"""Each invariant passes a true answer, and fails one with just its fault."""

from dataclasses import replace

import pytest

from formhunter.results.model import Record
from formhunter.search.model import Hit, Origin
from tests.simulator.cases import Question, case_of
from tests.simulator.invariants import judge_hits, judge_records, true_hits
from tests.simulator.quirks import Quirks

QUESTION = Question("history", least=1990)


def sites_with(**quirks):
    case = case_of(1, Quirks(partner=True, **quirks))
    case.site.url, case.partner.url = "http://127.0.0.1:1", "http://127.0.0.1:2"
    return case.site, case.partner


def link(site, item):
    return f"{site.url}/item/{item.id}" if site.quirks.links else None


def records_of(site):
    return [Record(item.title, link(site, item)) for item in site.items]


def hit(site, item, **changes):
    return replace(Hit(item.title, {}, 1, (Origin(site.url, "", link(site, item)),)), **changes)


def in_records(site, records, *, is_complete=True, answers=lambda item: True):
    return [each.kind for each in judge_records(site, records, answers, is_complete=is_complete)]


def in_hits(sites, hits, question=QUESTION, *, is_whole=True):
    by_id = {site.url: site for site in sites}
    return [each.kind for each in judge_hits(by_id, question, hits, is_whole=is_whole)]


@pytest.mark.parametrize("links", [True, False])
def test_complete_means_all_and_each_once(links):
    site, _ = sites_with(links=links, twins=True)
    records = records_of(site)
    twin = next(Record(item.title, link(site, item)) for item in site.items if item.id >= 400)
    assert in_records(site, records) == []
    assert in_records(site, [*records, twin]) == ["doubled"]
    records.remove(twin)
    assert in_records(site, records) == ["not_all"]
    assert in_records(site, records, is_complete=False) == []


def test_a_record_must_be_the_sources_and_answer_the_query():
    site, _ = sites_with()
    first, *rest = records = records_of(site)
    assert in_records(site, [*records, Record("Loading")]) == ["false_record"]
    assert in_records(site, [replace(first, title="Sponsored"), *rest]) == ["false_record"]
    assert in_records(site, records, answers=site.items[1:].__contains__) == ["false_record"]


def test_tracking_does_not_hide_a_double():
    site, _ = sites_with()
    records = records_of(site)
    assert in_records(site, [*records, replace(records[0], url=f"{records[0].url}?pos=9")]) == [
        "doubled"
    ]


def test_an_item_that_went_meanwhile_may_be_there_or_not():
    site, _ = sites_with()
    del site.database.items[0]
    assert in_records(site, records_of(site)) == in_records(site, records_of(site)[1:]) == []


def test_a_whole_search_has_every_hit_up_to_its_limit():
    site, _ = sites_with()
    hits = [hit(site, item) for item in true_hits([site], QUESTION)]
    assert in_hits([site], hits) == []
    assert in_hits([site], hits[1:]) == ["hits_missing"]
    assert in_hits([site], hits[1:], is_whole=False) == []
    assert in_hits([site], hits[1:], replace(QUESTION, limit=len(hits) - 1)) == []
    assert in_hits([site], [*hits, hits[0]]) == ["doubled"]


def test_a_checked_hit_fits_and_any_hit_answers_the_words():
    site, _ = sites_with()
    early = true_hits([site], Question("history", most=1989))[0]
    other = true_hits([site], Question("life", least=1990))[0]
    assert in_hits([site], [hit(site, early)], is_whole=False) == ["unfit"]
    assert in_hits([site], [hit(site, early, unchecked=("year",))], is_whole=False) == []
    assert in_hits([site], [hit(site, other)], is_whole=False) == ["false_record"]


def test_only_the_same_thing_merges():
    site, partner = sites = sites_with()
    pairs = [(a, b) for a in site.items for b in partner.items if a.title == b.title]

    def merged(is_same):
        ours, theirs = next((a, b) for a, b in pairs if (a.work == b.work) == is_same)
        origins = (*hit(site, ours).sources, *hit(partner, theirs).sources)
        return in_hits(sites, [hit(site, ours, sources=origins)], Question(), is_whole=False)

    assert merged(is_same=True) == []
    assert merged(is_same=False) == ["wrongly_merged"]
