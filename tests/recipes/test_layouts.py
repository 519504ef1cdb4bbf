import json

import pytest

from formhunter.page import Page
from formhunter.recipes import StaleRecipeError
from formhunter.recipes.layouts import Example, learn_layouts
from formhunter.recipes.reading import read_by_layouts
from formhunter.results.records import find_records

STARTS = ["A short guide to", "Essays on", "The story of", "Rethinking", "Notes on"]
LAYOUTS = {
    "cards": (
        '<div id="list-{word}7" class="hits">{}</div>',
        '<div id="r{n}" class="hit {parity}"><h3>{link}</h3><p>By Ann Lee, 19{n}0</p></div>',
    ),
    "definitions": ("<dl>{}</dl>", "<dt>{link}</dt><dd>By Ann Lee, 19{n}0</dd>"),
    "two rows each": (
        '<table class="hits">{}</table>',
        '<tr class="{parity}"><td>{link}</td></tr><tr><td>By Ann Lee, 19{n}0</td></tr>',
    ),
    "no wrapper": ('<div id="main">{}</div>', "<h3>{link}</h3><p>By Ann Lee, 19{n}0</p>"),
}
BANNER = '<div class="banner"><h3><a href="/sale">Our winter sale has begun</a></h3></div>'


def titles(word, count=5):
    return [f"{start} {word}" for start in STARTS[:count]]


def markup(layout, word, count=5, banner=""):
    frame, row = LAYOUTS[layout]
    rows = "".join(
        row.format(n=n, parity=("odd", "even")[n % 2], link=f'<a href="/b/{word}{n}">{title}</a>')
        for n, title in enumerate(titles(word, count))
    )
    return f"{banner}<p>{count} results found</p>{frame.format(rows, word=word)}"


def page(text):
    return Page("http://127.0.0.1/search", text)


def learned(answer):
    pages = {word: page(answer(word)) for word in ("love", "history")}
    return learn_layouts([Example(p, word, find_records(p, word)) for word, p in pages.items()], [])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("count", [1, 4])
def test_selectors_survive_a_banner_and_other_counts(layout, count):
    layouts = learned(lambda word: markup(layout, word))
    result_page = read_by_layouts(page(markup(layout, "war", count, BANNER)), layouts)
    assert [record.title for record in result_page.records] == titles("war", count)
    assert all(record.text.count("Ann Lee") == 1 for record in result_page.records)
    assert result_page.total == count


def test_markup_inside_json():
    def answer(word):
        return json.dumps({"total": 40, "html": markup("cards", word)})

    result_page = read_by_layouts(page(answer("war")), learned(answer))
    assert ([record.title for record in result_page.records], result_page.total) == (
        titles("war"),
        40,
    )


@pytest.mark.parametrize("keys", [("items", "title"), ("results", "name")])
def test_renamed_json_keys_are_noticed(keys):
    def answer(word, results="results", title="title"):
        return json.dumps({results: [{title: text, "year": 1990} for text in titles(word)]})

    layouts = learned(answer)
    assert len(read_by_layouts(page(answer("war")), layouts).records) == 5
    with pytest.raises(StaleRecipeError):
        read_by_layouts(page(answer("war", *keys)), layouts)
