import json
import subprocess
import sys

import pytest

from formhunter.common.errors import InputError
from formhunter.prequery.corpus import read_labelled
from tests.prequery.helpers import box, button, form
from tests.running import formhunter, json_lines

PAGE = form(box("Search", "q") + button("Go")) + form(box("Title", "zork") + button("Go"), "/zork")


@pytest.fixture
def folder(tmp_path):
    rows = ["page,form,type"]
    for number in range(30):
        (tmp_path / f"{number}.html").write_text(PAGE)
        rows += [f"{number}.html,0,search", f"{number}.html,1,other"]
    (tmp_path / "labels.csv").write_text("\n".join(rows))
    return tmp_path


def python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


def test_own_labels_give_the_same_bytes_and_change_the_decision(folder):
    first = formhunter("train", ".", "--folds", 2, "--json", cwd=folder)
    assert json.loads(first.stdout)["combined"]["f1"] == 1
    formhunter("train", ".", "--folds", 0, "--output", "again", cwd=folder)
    for name in ("network.json", "combined.json"):
        assert (folder / "models" / name).read_bytes() == (folder / "again" / name).read_bytes()
    for settings, expected in [((), True), (("-s", "FORMHUNTER_MODELS=models"), False)]:
        shown = formhunter("inspect", "0.html", "--json", *settings, cwd=folder)
        assert [line["searchable"] for line in json_lines(shown.stdout)] == [True, expected]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("0.html,2,search", "has 2 forms"),
        ("0.html,,search", "has 2 forms"),
        ("0.html,0,serach", "unknown type"),
        ("gone.html,0,search", "gone.html"),
    ],
)
def test_a_faulty_row_is_named(folder, row, message):
    (folder / "labels.csv").write_text(f"page,form,type\n{row}")
    with pytest.raises(InputError, match=f"line 2: .*{message}"):
        read_labelled(folder)


def test_without_scikit_learn(folder):
    code = "import sys; sys.modules['sklearn'] = None; from formhunter.cli import main; main()"
    done = python(code, "train", folder)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert "formhunter[train]" in line


@pytest.mark.parametrize("arguments", ["inspect 0.html", "crawl book_forms -a probe=false"])
def test_use_needs_no_numerical_library_and_no_pickle(folder, monkeypatch, arguments):
    monkeypatch.chdir(folder)
    code = """if True:
        import atexit, sys
        loaded = []
        sys.addaudithook(lambda event, _: event == "pickle.find_class" and loaded.append(event))
        heavy = {"sklearn", "numpy", "scipy", "joblib"}
        atexit.register(lambda: print("loaded:", [*loaded, *heavy & {*sys.modules}]))
        from formhunter.cli import main
        main()"""
    done = python(code, *arguments.split())
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "loaded: []")
