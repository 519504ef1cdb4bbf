from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.common.errors import InputError
from formhunter.recipes import Recipe
from formhunter.recipes.requests import complete, url_template
from tests.recipes.stored import version_1


def changed(path, value):
    data = inner = version_1()
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return data


def places(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


def stored_part(opened, stored):
    """What was opened, less the keys that later releases have added."""
    if isinstance(stored, dict):
        return {key: stored_part(opened[key], value) for key, value in stored.items()}
    if isinstance(stored, list):
        return [stored_part(*pair) for pair in zip(opened, stored, strict=True)]
    return opened


def test_a_stored_recipe_opens_whole():
    opened = stored_part(Recipe.from_json(version_1()).to_json(), version_1())
    assert opened == {**version_1(), "version": 2}


def test_only_a_stateless_source_has_a_url_template():
    assert url_template(Recipe.from_json(version_1())) == "http://127.0.0.1:9/search?q={query}"
    assert url_template(Recipe.from_json(changed(("request", "renew"), "query"))) is None


def test_an_unknown_field_is_refused():
    with pytest.raises(InputError, match="no field 'author'"):
        complete(Recipe.from_json(version_1()), {"author": "x"})


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("version",), 3, "version 3"),
        (("version",), "1", "with a version"),
        (("query_field",), "a\nb", "not among its fields"),
        (("request", "action"), "ftp://127.0.0.1/", "action"),
        (("request", "method"), "DELETE", "method"),
        (("request", "encoding"), "utf 8\0", "encoding"),
        (("layouts", 0, "record"), "//*[//*[//*]]", "record"),
        (("layouts", 0, "record"), "//div//div//div", "record"),
        (("layouts", 0, "titles"), ["./a/@href"], "titles"),
        (("total",), "count(//a)", "total"),
        (("layouts", 0, "kind"), "stream", "a newer FormHunter"),
    ],
)
def test_a_faulty_recipe_gets_one_line(path, value, message):
    with pytest.raises(InputError, match=message) as caught:
        Recipe.from_json(changed(path, value))
    assert "\n" not in str(caught.value)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(
    st.sampled_from(list(places(version_1()))),
    st.none() | st.integers() | st.text() | st.lists(st.text(), max_size=2) | st.just({}),
)
def test_any_change_is_refused_or_survives_storing(path, value):
    with suppress(InputError):
        recipe = Recipe.from_json(changed(path, value))
        assert Recipe.from_json(recipe.to_json()) == recipe
