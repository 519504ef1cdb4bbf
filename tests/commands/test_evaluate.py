import json

import pytest

from formhunter.common.errors import InputError
from formhunter.crawl.evaluation import evaluate
from tests.running import formhunter

FOUND = {"a": "deep_web", "b": "deep_web", "c": "unverified", "d": "not_search", "e": "broken"}
TRUTH = {"a": "deep_web", "b": "site_search", "c": "deep_web", "d": "not_search", "z": "deep_web"}
EXPECTED = {
    "prequery": {
        "tp": 3, "fp": 0, "fn": 0, "tn": 1,
        "accuracy": 1, "precision": 1, "recall": 1, "specificity": 1, "f": 1,
    },
    "deep_web": {
        "tp": 1, "fp": 1, "fn": 2, "tn": 1,
        "accuracy": 0.4, "precision": 0.5, "recall": 0.3333, "specificity": 0.5, "f": 0.4,
    },
    "unverified": 1, "unlabelled": 1, "missing": 1, "missing_sources": 1, "search_unknown": 0,
}  # fmt: skip


@pytest.fixture
def files(tmp_path):
    site = "https://s.example/"
    lines = [
        json.dumps({"id": key, "verdict": verdict, "page_url": site, "action": site + key})
        for key, verdict in FOUND.items()
    ]
    (tmp_path / "feed.jsonl").write_text("\n".join(lines))

    def write(labels):
        (tmp_path / "labels").write_bytes(labels.encode())
        return tmp_path / "feed.jsonl", tmp_path / "labels"

    return write


def table(header, row):
    return header + "".join(row % pair for pair in TRUTH.items())


@pytest.mark.parametrize(
    "labels",
    [
        table("id,label\n", "%s,%s\n"),
        table("\ufeffMy labels;\r\n\r\nID; Verdict\r\n", "%s; %s\r\n;\r\n").replace("_", " "),
        table("Action\tlabel\n", "S.example/%s/\t%s\n"),
        table("", '{"url": "https://s.example/%s", "label": "%s"}\n'),
    ],
)
def test_measures(files, labels):
    assert evaluate(*files(labels)) == EXPECTED


def test_no_does_not_say_whether_a_form_is_a_search(files):
    result = evaluate(*files("id,deep web,search\na,Yes,\nb,no,\nd,FALSE,no"))
    assert (result["search_unknown"], result["prequery"]["tn"]) == (1, 1)
    assert result["deep_web"]["fp"] == 1


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ("id,label\na,maybe", "line 2: unknown label"),
        ("id,label\na,yes\na,no", "line 3: an earlier line"),
        ("page,label\nhttps://s.example/,yes", "5 forms match"),
        ("id,label\nz,yes", "no label in"),
        ('[{"id": "a", "label": "yes"}]', "line 1: expected one JSON object a line"),
        ("a,yes", "needs a header"),
        ('{"id": "a"', "line 1"),
    ],
)
def test_faulty_labels(files, labels, message):
    with pytest.raises(InputError, match=message):
        evaluate(*files(labels))


def test_command(files):
    paths = files(table("id,label\n", "%s,%s\n"))
    assert json.loads(formhunter("evaluate", *paths, "--json").stdout) == EXPECTED
    shown = formhunter("evaluate", *paths).stdout
    assert "specificity" in shown
    assert "Unverified: 1, counted as not deep_web" in shown
