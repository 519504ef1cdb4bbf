"""Single values, links and limits of answers in JSON, XML and scripts."""

import json
import random
import time
from contextlib import suppress

import pytest

from formhunter.common.errors import LimitError
from formhunter.page import Page
from formhunter.recipes.model import JsonLayout
from formhunter.recipes.reading import read_by_layouts
from formhunter.results.records import find_records
from formhunter.results.records.documents import is_unreadable
from formhunter.results.records.json_fields import json_fields
from tests.results.records import answers
from tests.results.records.answers import JOBS, SITE, TOTAL, jobs, next_data, plain_job, state

CASES = answers.JSON_CASES | answers.SCRIPT_CASES | answers.XML_CASES


def read(text):
    return find_records(Page(f"{SITE}/s", text), "river")


def posting(**properties):
    return {"@type": "JobPosting", **properties}


def place(town):
    return {"@type": "Place", "address": {"addressLocality": town, "addressCountry": "GB"}}


def pay(**value):
    return posting(baseSalary={"currency": "GBP", "value": value})


def offered(offers):
    return {"@type": "Product", "offers": offers}


@pytest.mark.parametrize(
    ("item", "key", "value"),
    [
        (posting(jobLocation=[place("Bath"), place("York")]), "location", "Bath, GB; York, GB"),
        (posting(jobLocationType="TELECOMMUTE"), "location", "Remote"),
        (pay(minValue=12.5, maxValue=14, unitText="HOUR"), "salary", "12.50 - 14 GBP per hour"),
        (pay(minValue=30000, unitCode="ANN"), "salary", "from 30000 GBP per year"),
        (pay(value=900, unitText="BIWEEKLY"), "salary", "900 GBP"),
        (pay(value=0, unitText="YEAR"), "salary", None),
        (offered({"lowPrice": "4.5", "highPrice": 9, "priceCurrency": "EUR"}), "price", "4.50 EUR"),
        (offered([{"price": 9, "priceCurrency": "EUR"}, {"price": 2}]), "price", "9.00 EUR"),
        ({"price": {"amount": 1250, "divisor": 100, "currency": "USD"}}, "price", "12.50 USD"),
        (
            {"pay": {"max": 3000, "currency": "EUR", "interval": "monthly"}},
            "pay",
            "up to 3000 EUR per month",
        ),
        ({"authors": [{"name": "A Holt"}, {"name": "T Berg"}]}, "authors", "A Holt; T Berg"),
        (
            {"authors": [{"name": "A Holt"}, {"name": "T Berg", "role": "trl"}]},
            "translator",
            "T Berg",
        ),
    ],
)
def test_inner_objects_become_values(item, key, value):
    assert json_fields(item).get(key) == value


def test_a_translator_in_dublin_core_is_no_author():
    names = ("Holt, M. [Verfasser]", "Quill, A. Edith", "Berg, Tomas (1950-). Traducteur")
    creators = "".join(f"<dc:creator>{name}</dc:creator>" for name in names)
    text = f"<oai:dc xmlns:oai='urn:o' {answers.DC}><dc:title>River</dc:title>{creators}</oai:dc>"
    fields = read(text).records[0].fields
    assert fields["author"] == "Holt, M.; Quill, A. Edith"
    assert fields["translator"] == "Berg, Tomas (1950-)"


def test_opensearchs_short_form_is_a_list_of_records():
    text = json.dumps(["river", jobs(lambda j: j.title), [], jobs(lambda j: j.path)])
    assert [(r.title, r.url) for r in read(text).records] == jobs(
        lambda j: (j.title, SITE + j.path)
    )


@pytest.mark.parametrize(("caption", "is_made"), [("{0.title}", True), ("Save {0.id}", False)])
def test_a_link_is_made_from_an_id_only_as_the_page_links_titles(caption, is_made):
    rows = [{**plain_job(job), "url": None} for job in JOBS]
    links = "".join(f'<a href="/job/{job.id}">{caption.format(job)}</a> ' for job in JOBS[:2])
    text = next_data(state(rows)).replace('<div id="app">', f"<footer>{links}</footer><div>")
    expected = [f"{SITE}/job/{job.id}" if is_made else None for job in JOBS]
    assert [record.url for record in read(text).records] == expected


@pytest.mark.parametrize("name", sorted(answers.SCRIPT_CASES.keys() - {"item_list"}))
def test_a_layout_finds_a_scripts_records_again(name):
    page = Page(f"{SITE}/s", CASES[name].text)
    found = find_records(page, "river")
    layout = JsonLayout(kind="script", path=found.json_path[1:], title_key=found.title_key)
    again = read_by_layouts(page, [layout])
    assert (again.records, again.total) == (found.records, TOTAL)


def test_no_entity_is_expanded(tmp_path):
    (secret := tmp_path / "secret").write_text("hidden")
    entities = f'<!ENTITY file SYSTEM "{secret.as_uri()}"><!ENTITY word "hidden">'
    item = "<item><title>River</title><description>&file;&word;</description></item>"
    (record,) = read(f"<!DOCTYPE rss [{entities}]><rss><channel>{item}</channel></rss>").records
    assert record.title == "River"
    assert "hidden" not in record.text


def test_references_that_double_at_each_step_end():
    cache = {f"N{n}": {key: {"__ref": f"N{n + 1}"} for key in "ab"} for n in range(60)}
    assert not read(next_data({"ROOT_QUERY": {"start": {"__ref": "N0"}}, **cache})).records


def with_odd_values(value, chance):
    if chance.random() < 0.08:
        return chance.choice([None, True, 0, -1, 1e308, 10**400, "", "x", [], {}, [[]], [{}]])
    if isinstance(value, dict):
        return {key: with_odd_values(inner, chance) for key, inner in value.items()}
    return [with_odd_values(each, chance) for each in value] if isinstance(value, list) else value


@pytest.mark.parametrize("name", CASES)
def test_a_damaged_answer_is_read_as_far_as_it_can_be(name):
    chance, text = random.Random(name), CASES[name].text
    cuts = [sorted(chance.sample(range(len(text)), 2)) for _ in range(10)]
    damaged = [text[:start] + text[min(end, start + 30) :] for start, end in cuts]
    with suppress(ValueError):
        damaged += [json.dumps(with_odd_values(json.loads(text), chance)) for _ in range(20)]
    for each in damaged:
        with suppress(LimitError):
            assert all(record.title for record in read(each).records)
    if name not in answers.SCRIPT_CASES:
        page = Page(SITE, text[: len(text) // 3])
        result_page = find_records(page, "river")
        assert result_page.records or is_unreadable(page, result_page)


@pytest.mark.parametrize("piece", ["\\'", '\\"', "a={b:", 'document.write("a"+'])
def test_a_script_that_never_closes_takes_little_time(piece):
    start = time.process_time()
    assert not read(answers.shell(f"<script>x={{a:'{piece * 50_000}</script>")).total
    assert time.process_time() - start < 5
