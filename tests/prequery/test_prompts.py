"""Prompts that ask to type a query, and those that ask to store one."""

import pytest

from tests.prequery.helpers import form, judge


def is_searchable(prompt, method="get"):
    return judge(form(f'<input name="q" placeholder="{prompt}">', "/shelf", method)).searchable


@pytest.mark.parametrize(
    "prompt",
    [
        "insert query...",
        "Put keywords here",
        "Enter a keyword",
        "Type a query",
        "Add a search term",
        "Inserir palavra-chave",
        "Stichwort einfügen",
        "Wstaw zapytanie",
    ],
)
def test_a_prompt_to_type_is_no_command(prompt):
    assert is_searchable(prompt)


@pytest.mark.parametrize(
    ("prompt", "method"),
    [
        ("Insert keyword", "post"),
        ("Insert row", "get"),
        ("Insert keyword to delete", "get"),
        ("Insert keyword alert", "get"),
        ("Insert keyword into the shared glossary", "get"),
        ("Add a keyword", "get"),
    ],
)
def test_other_commands_stay_refused(prompt, method):
    assert not is_searchable(prompt, method)
