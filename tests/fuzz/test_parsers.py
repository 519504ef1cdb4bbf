"""Damaged input gives a result, an InputError or a LimitError, and nothing else."""

import json
import os
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.common.errors import InputError, LimitError
from formhunter.common.resources import data_path
from formhunter.crawl.seed_files import read_seeds, seed_file_lines, seeds_from_argument
from formhunter.page import xml_root
from formhunter.recipes import Recipe
from formhunter.recipes.requests import complete, stored_submission, url_template
from formhunter.topics import load_topic
from tests.fuzz import readers
from tests.fuzz.mutation import ODD_MARKUP, ODD_VALUES, mutated, with_odd_member
from tests.recipes.stored import version_1

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "15"))

WORDS = ("Rome", "the sea", "salt", "English gardens", "flight")
BOOKS = [
    {"title": f"The history of {word}", "author": "Ann Lee", "year": 1990 + n, "url": f"/book/{n}"}
    | {"price": f"${n + 7}.50", "isbn": "9780261103344", "date": f"2020-03-1{n}"}
    for n, word in enumerate(WORDS)
]
PAGER = '<p>Results 1-5 of 42</p><a href="/search?q=history&page=2" rel="next">Next</a>'
ROW = (
    '<tr><td><a href="{url}">{title}</a></td><td>{author}</td><td>{year}</td><td>{price}</td></tr>'
)
CARD = (
    '<li class="hit"><h3><a href="{url}">{title}</a></h3><p>by {author}</p><b class="price">{price}'
    '</b> ISBN: {isbn} <time datetime="{date}">{date}</time></li>'
)
PAGES = {
    "table": "<table><tr><th>Title</th><th>Author</th><th>Year</th><th>Price</th></tr>"
    + "".join(ROW.format(**book) for book in BOOKS)
    + f"</table>{PAGER}",
    "cards": f"<h1>Books</h1><ul>{''.join(CARD.format(**book) for book in BOOKS)}</ul>{PAGER}",
    "json": json.dumps({"total": 42, "next": "/search?q=history&page=2", "results": BOOKS}),
    "feed": '<rss version="2.0"><channel><link rel="next" href="/search?page=2"/>'
    + "".join("<item><title>{title}</title><link>{url}</link></item>".format(**b) for b in BOOKS)
    + "</channel></rss>",
    "form": '<form action="/find?a=1" accept-charset="utf-8"><label>Title <input name="title" '
    'maxlength="40"></label> Year from <input type="number" name="from" min="1900" step="1"> to '
    '<input type="number" name="to" max="2020"><select name="kind" size="1"><option value="">Any'
    '</option><option value="1">Novels</option></select><input type="hidden" name="t" value="a1">'
    '<button formaction="/find">Search</button></form><script type="application/ld+json">'
    '{"@type": "WebSite", "potentialAction": {"@type": "SearchAction", "target": "/s?q={q}", '
    '"query-input": "required name=q"}}</script>',
}
DESCRIPTION = (
    '<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/"><ShortName>Books'
    '</ShortName><InputEncoding>UTF-8</InputEncoding><Url type="text/html" indexOffset="1" '
    'template="https://books.example/s?q={searchTerms}&amp;n={startIndex}&amp;c={count?}">'
    '<Param name="a" value="{language}"/></Url></OpenSearchDescription>'
)
SEEDS = 'Sites\nname,url\n"A, b",https://a.example.org:8080/x?y=1\nB,b\u00fccher.de # two\n'


def mutants(text):
    return (mutated(text, Random(seed)) for seed in range(ROUNDS))


@pytest.mark.parametrize("name", ["table", "cards", "json"])
def test_undamaged_answers_get_as_far_as_a_recipe(name):
    assert readers.recipe(PAGES[name]).layouts


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize("reader", readers.PAGE_READERS)
def test_damaged_pages(reader, name):
    for text in mutants(PAGES[name]):
        with suppress(LimitError):
            reader(text)


@settings(derandomize=True, database=None, deadline=None, max_examples=ROUNDS)
@given(st.lists(st.sampled_from((*ODD_MARKUP, *ODD_VALUES, *PAGES.values())) | st.text()))
def test_tag_soup(pieces):
    for reader in (*readers.PAGE_READERS, readers.description):
        with suppress(LimitError):
            reader("".join(pieces))


def test_damaged_descriptions():
    for text in mutants(DESCRIPTION):
        readers.description(text)


def test_xml_that_recovers_to_bytes_that_are_not_text_is_not_read():
    assert xml_root('<a b="&#xd800;">&#xd800;</a>') is None
    assert xml_root("<a>x & y<b></a>").tag == "a"


def test_damaged_seeds(tmp_path):
    path = tmp_path / "seeds.csv"
    for text in (*mutants(SEEDS), *ODD_VALUES):
        path.write_text(text, encoding="utf-8")
        with suppress(InputError):
            list(read_seeds(seed_file_lines(path), "seeds"))
        with suppress(InputError):
            list(seeds_from_argument(text))


def test_damaged_topic_files(tmp_path):
    path = tmp_path / "topic.toml"
    whole = (data_path("topics") / "book" / "topic.toml").read_text(encoding="utf-8")
    for text in (*mutants(whole), *(f"format = {odd}" for odd in ODD_VALUES)):
        path.write_text(text, encoding="utf-8")
        with suppress(InputError):
            load_topic(str(path))


@pytest.mark.parametrize("name", ["table", "json"])
def test_damaged_recipes(name):
    for whole in (version_1(), readers.recipe(PAGES[name]).to_json()):
        for seed in range(5 * ROUNDS):
            with suppress(InputError, LimitError):
                recipe = Recipe.from_json(with_odd_member(whole, Random(seed)))
                stored_submission(recipe.request, complete(recipe, recipe.values_for("history")))
                url_template(recipe)
                readers.read_by_recipe(recipe, PAGES[name])
