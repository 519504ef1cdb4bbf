import pytest

from formhunter.common.resources import data_path
from formhunter.common.word_lists import entries, word_lists

FILES = [each.name[:-5] for each in data_path("words").iterdir() if each.name.endswith(".toml")]


def loose_strings(table):
    for value in table.values():
        if isinstance(value, dict):
            yield from loose_strings(value)
        elif isinstance(value, str) and len(value.split()) > 1:
            yield value


@pytest.mark.parametrize("file", FILES)
def test_every_list_is_an_array(file):
    assert not list(loose_strings(word_lists(file)))


def test_a_table_stands_for_all_its_lists():
    parts = [entries("walls", "login", name) for name in word_lists("walls")["login"]]
    assert entries("walls", "login") == sum(parts, ())
