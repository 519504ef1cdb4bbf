"""`extract` reads answers that are not plain HTML."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from scrapy.settings import Settings

from formhunter.commands.extract import Command
from tests.results.records import answers
from tests.results.records.answers import SITE, Case

Extract = Callable[[str], dict[str, Any]]
CASES = answers.JSON_CASES | answers.SCRIPT_CASES | answers.XML_CASES


@pytest.fixture
def extract(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> Extract:
    def run(text: str) -> dict[str, Any]:
        (path := tmp_path / "answer").write_text(text, "utf-8")
        parser, command = argparse.ArgumentParser(), Command()
        command.settings = Settings()
        command.add_options(parser)
        options = parser.parse_args(["--url", f"{SITE}/s?q=river", "--query", "river", "--json"])
        command.execute([str(path)], options)
        return dict(json.loads(capsys.readouterr().out))

    return run


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_records_are_read_with_their_links_and_attributes(case: Case, extract: Extract) -> None:
    found = extract(case.text)
    names = case.attributes.split()
    assert (found["kind"], found["total"]) == ("database", case.total)
    assert [
        (record["title"], record["url"], *map(record["fields"].get, names))
        for record in found["records"]
    ] == [
        (
            each.title,
            SITE + each.path if case.has_links else None,
            *(getattr(each, name.replace("location", "city")) for name in names),
        )
        for each in case.records
    ]
    assert not any("__typename" in key for key in found["records"][0]["fields"])


@pytest.mark.parametrize("name", answers.SITE_SEARCHES)
def test_a_sites_own_pages_are_no_database(name: str, extract: Extract) -> None:
    found = extract(answers.SITE_SEARCHES[name])
    assert found["kind"] == "site_search", found["evidence"]
    assert [each["title"] for each in found["records"]] == [b.title for b in answers.BOOKS]


@pytest.mark.parametrize("name", answers.WITHOUT_HITS)
def test_an_answer_without_hits_has_no_results(name: str, extract: Extract) -> None:
    found = extract(answers.WITHOUT_HITS[name])
    assert (found["kind"], found["records"]) == ("no_results", [])


@pytest.mark.parametrize("name", answers.UNREADABLE)
def test_what_cannot_be_read_is_unreadable(name: str, extract: Extract) -> None:
    found = extract(answers.UNREADABLE[name])
    assert (found["kind"], found["total"], found["records"]) == ("unreadable", None, [])
