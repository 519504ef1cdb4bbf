"""Answers that are built to grow, or that hold what no record may show."""

import json
import time

import pytest

from formhunter.common.errors import LimitError
from formhunter.page import Page
from formhunter.page.scripts import script_data
from formhunter.recipes.model import JsonLayout
from formhunter.recipes.reading import read_by_layouts
from formhunter.results.attributes.dates import without_other_years
from formhunter.results.records import find_records
from tests.results.records.answers import JOBS, SITE, jobs, next_data, plain_job, shell, state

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


def with_secrets(job):
    secret = f"hush{job.id}"
    return plain_job(job) | {
        "csrfToken": secret,
        "map": {"apiKey": secret, "zoom": 3},
        "apply": {"headers": {"Authorization": f"Bearer {secret}"}},
        "inputs": [{"name": "_wpnonce", "value": f"{secret}-of-the-form"}],
        "id_annonce": job.id,
    }


@pytest.mark.parametrize("wrap", [json.dumps, next_data])
def test_no_credential_becomes_a_field(wrap):
    records = read(wrap(state(jobs(with_secrets)))).records
    assert [record.fields["id_annonce"] for record in records] == [job.id for job in JOBS]
    assert "hush" not in str(records)


def test_an_older_layout_reads_no_credential_either():
    layout = JsonLayout(title_key="title", unwrap=False)
    records = read_by_layouts(Page(SITE, json.dumps(jobs(with_secrets))), [layout]).records
    assert records[0].fields["map.zoom"] == 3
    assert "hush" not in str([value for key, value in records[0].fields.items() if key != "inputs"])


def test_the_visitors_own_lists_are_no_hits():
    own = {"currentUser": state(jobs(plain_job))}
    assert not read(next_data(own)).json_path
    layout = JsonLayout(kind="script", path=("search", "jobs"), title_key="title")
    page = Page(SITE, next_data(own | state([], 0)))
    assert not read_by_layouts(page, [layout]).records


def test_every_field_can_be_written_as_json():
    row = '{"title": "River %d", "size": 1e999, "\\ud800": "x", "year": 1999}'
    records = read(f"[{row % 1}, {row % 2}]").records
    assert records[0].fields == {"title": "River 1", "year": 1999}
