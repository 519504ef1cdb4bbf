import gzip
import json
import subprocess
import sys

import pytest

from formhunter.common.errors import InputError
from formhunter.prequery import CLASSIFIERS
from formhunter.prequery.corpus import read_labelled
from formhunter.prequery.models import bundled_models, load_models
from formhunter.prequery.training import cross_validate, save_models, train
from tests.prequery.helpers import box, button, form


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "pages").mkdir()
    html = form(box("Search", "q") + button("Go")) + form(box("E-mail", "e") + button("Join"))
    forms = [
        {"index": 0, "type": "search", "names": ["q"], "roles": {"q": "search query"}},
        {"index": 1, "type": "join mailing list", "names": ["e"], "roles": {}},
    ]
    with (tmp_path / "truth.jsonl").open("w") as truth:
        for site in "abcd":
            (tmp_path / "pages" / f"{site}.html.gz").write_bytes(gzip.compress(html.encode()))
            page = {"id": site, "url": f"https://{site}.example/", "site": site, "forms": forms}
            print(json.dumps(page), file=truth)
    return tmp_path


def test_training_repeats_and_survives_saving(folder):
    save_models(train(read_labelled(folder)), folder / "models")
    assert load_models(folder / "models") == train(read_labelled(folder))


def test_cross_validation(folder):
    measures = cross_validate(read_labelled(folder), folds=2)
    assert tuple(measures) == CLASSIFIERS
    assert measures["combined"] == {
        "forms": 8, "precision": 1, "recall": 1, "f1": 1, "unsafe": 0, "query_field_accuracy": 1,
    }  # fmt: skip


@pytest.mark.parametrize("line", ["{", "[]", '{"id": "a"}', '{"id": "gone"}'])
def test_a_faulty_line_is_named(folder, line):
    with (folder / "truth.jsonl").open("a") as truth:
        truth.write(line)
    with pytest.raises(InputError, match="line 5"):
        read_labelled(folder)


def test_models_of_another_format_are_refused(tmp_path):
    (tmp_path / "network.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="format"):
        load_models(tmp_path)


def test_bundled_network_is_14_6_1():
    network = bundled_models().network
    assert [len(weights) for weights in network.hidden_weights] == [14] * 6
    assert len(network.output_weights) == 6


def test_judging_needs_no_numerical_library():
    code = "import sys, formhunter.prequery; sys.exit(bool({'numpy', 'sklearn'} & {*sys.modules}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
