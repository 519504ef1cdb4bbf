"""Answers that are built to grow, or that hold what no record may show."""

import json
import time

import pytest

from formhunter.common.errors import LimitError
from formhunter.page import Page
from formhunter.page.scripts import script_data
from formhunter.results.attributes.dates import without_other_years
from formhunter.results.records import find_records
from tests.results.records.answers import SITE, shell

LONG = "river " * 2000
MANY = 2000
CACHE = {"ROOT_QUERY": {"results": [{"__ref": "a"}] * MANY}, "a": {"title": LONG}}


def read(text):
    return find_records(Page(f"{SITE}/s", text), "river")


def script(data, attributes=""):
    text = data if isinstance(data, str) else json.dumps(data)
    return shell(f"<script {attributes}>{text}</script>")


SHARING = {
    "arguments": script(f'x=(function(a){{return {{results:[{"a," * MANY}a]}}}}("{LONG}"));'),
    "indexes": script([{"results": 1}, [2] * MANY, {"title": 3}, LONG], 'id="__NUXT_DATA__"'),
    "indexes in many scripts": script([[n + 1] * 3 for n in range(30)], 'id="__NUXT_DATA__"') * 20,
    "cache": script(CACHE),
    "graph": script(
        [
            {"@type": "ItemList", "itemListElement": [{"item": {"@id": "a"}}] * MANY},
            {"@id": "a", "name": "River", "description": LONG},
        ],
        'type="application/ld+json"',
    ),
    "entries in entries": f"<rss>{'<item><title>River</title>' * 200}{LONG}{'</item>' * 200}</rss>",
}


@pytest.mark.parametrize("name", SHARING)
def test_shared_values_do_not_outgrow_the_answer(name):
    text = SHARING[name]
    assert len(str(script_data(Page(SITE, text)))) < 60 * len(text)
    assert sum(len(record.text) for record in read(text).records) < 60 * len(text)


def test_a_document_that_outgrows_its_answer_is_refused_and_not_cut_short():
    with pytest.raises(LimitError):
        read(json.dumps(CACHE))


def test_members_inside_members_take_little_time():
    member = '<div itemprop="itemListElement"><b itemprop="name">River</b>'
    start = time.process_time()
    read(f'<div itemtype="ItemList">{member * 200}{"<i>word</i>" * 2000}')
    assert time.process_time() - start < 3


def test_many_lives_take_little_time():
    start = time.process_time()
    assert "1900" not in without_other_years("Lee 1900-1990 " * 20_000)
    assert time.process_time() - start < 3
