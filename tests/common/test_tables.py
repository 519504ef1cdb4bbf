import pytest

from formhunter.common.errors import InputError
from formhunter.common.tables import read_rows
from formhunter.crawl.seed_files import read_seeds

COLUMNS = {"url": ("url",), "label": ("label",)}


def labels(tmp_path, text):
    (tmp_path / "table.csv").write_text(text, encoding="utf-8")
    return [row for _, row in read_rows(tmp_path / "table.csv", COLUMNS, "label")]


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("above", ["", "sep=~\n", "Our list~~\n\n"])
@pytest.mark.parametrize("name", ["Abbey", '"Abbey~ Old"', '"Abbey\nLibrary"', '"Old" Abbey'])
def test_labels_and_seeds_are_read_from_the_same_tables(tmp_path, delimiter, above, name):
    text = f"{above}Name~URL~Label\n{name}~https://a.org/~yes\n~~\n".replace("~", delimiter)
    assert labels(tmp_path, text) == [{"url": "https://a.org/", "label": "yes"}]
    assert [seed.url for seed in read_seeds([text], "table.csv")] == ["https://a.org/"]


def test_a_quotation_mark_that_would_swallow_rows_is_reported(tmp_path):
    with pytest.raises(InputError, match=r"table\.csv:2: a quotation mark is not closed"):
        labels(tmp_path, 'url,label\n"a.org,yes\nb.org,no\n')
