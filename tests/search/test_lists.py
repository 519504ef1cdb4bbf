import random
from contextlib import suppress

import pytest

from formhunter.common.errors import InputError, LimitError
from formhunter.search.lists import MAX_BYTES, MAX_ROWS, given_rows, read_list
from formhunter.topics import load_topic

EMMA, HUGO = "9780141439587", "0140444300"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (path := tmp_path / "list.csv").write_bytes(text.encode(encoding))
        return read_list(path, load_topic("Book"))[0]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("separator", ",;\t")
def test_a_table_as_spreadsheets_save_it(read, encoding, separator):
    text = 'Books|||\r\n\r\nNo|Titel|Autor|YEAR\r\n1|"Eats, Shoots; Leaves"|Truß|2003.0\r\n|||\r\n'
    (row,) = read(text.replace("|", separator), encoding)
    assert (row.number, row.title, row.author) == (4, "Eats, Shoots; Leaves", "Truß")
    assert row.year == "2003"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Eats, Shoots\nBell, Book\n1984\n1914-1918",
            ["Eats, Shoots", "Bell, Book", "1984", "1914-1918"],
        ),
        ('Title\nEmma\n"Eats, Shoots"\nI, Robot', ["Emma", "Eats, Shoots", "I, Robot"]),
        ("To read\n\nEmma\nBook", ["Emma", "Book"]),
        (f"Emma\r{EMMA}\r", ["Emma", EMMA]),
        (f"My ISBNs\n{EMMA}\n{HUGO}", [EMMA, HUGO]),
        (f"Emma;{EMMA};3\nLes Mis;{HUGO};1", [EMMA, HUGO]),
        ("1,Emma,Jane Austen\n2,Dune,Frank Herbert", ["Emma", "Dune"]),
        (f'Title,ISBN,ISBN13\nA,="",="{EMMA}"\nB,="",=""\nC,n/a,', [EMMA, "B", "C"]),
    ],
)
def test_lists_with_and_without_a_header(read, text, expected):
    assert [row.isbn or row.title for row in read(text)] == expected


def test_a_numbered_list_loses_its_numbers(read):
    assert [row.title for row in read("1. Emma\n2) 1984\n3. Kim")] == ["Emma", "1984", "Kim"]
    assert [row.title for row in read("Emma\n13. Juli\nKim")] == ["Emma", "13. Juli", "Kim"]


def test_isbns_as_people_and_spreadsheets_write_them(read):
    ways = ["978-0-14-143958-7", f'="{EMMA}"', f"'{EMMA}", f"{EMMA}.0", f"ISBN-13: {EMMA} (pbk)"]
    ways += ["9.780141439587E+12", "978 0 14 143958 7", f'"=""{EMMA}"""']
    assert [row.isbn for row in read("\n".join(ways))] == [EMMA] * len(ways)
    assert [row.isbn for row in read("140444300\n0-8044-2957-x")] == [HUGO, "080442957X"]
    for text in ("9.78E+12", "9,78014E+12", "9780140000000"):
        assert ["ruined" in row.fault for row in read(f"{text}\n{text}")] == [True, True]
    assert "check digit" in read("9780141439588")[0].fault


def test_a_row_that_does_not_fit_its_header_is_not_guessed(read):
    assert "more cells" in read("title,author\nEats, Shoots,Truss")[0].fault


def test_files_that_are_refused(read):
    for text, encoding, cause in [
        ("Les Misérables", "cp1252", "UTF-8"),
        ("Emma", "utf-16-le", "UTF-8"),
        ("\n\n", "utf-8", "no ISBN or title"),
        ("ISBN\n", "utf-8", "no ISBN or title"),
    ]:
        with pytest.raises(InputError, match=cause):
            read(text, encoding)
    for text in ("a" * (MAX_BYTES + 1), "a\n" * (MAX_ROWS + 1)):
        with pytest.raises(LimitError, match="split it"):
            read(text)


def test_any_text_gives_rows_in_order_or_a_message(read):
    rng = random.Random(0)
    parts = ["title", "ISBN", EMMA, "9,78E+12", "Emma", *',;\t"\n\n\r =', "٣", "²"]
    for _ in range(300):
        with suppress(InputError):
            numbers = [row.number for row in read("".join(rng.choices(parts, k=12)))]
            assert numbers == sorted(set(numbers))


def test_rows_from_a_program():
    rows = list(given_rows([int(EMMA), "Emma", {"Title": "Dune", "year": 1965, "isbn": None}, ""]))
    assert [(row.isbn, row.title, row.year) for row in rows[:3]] == [
        (EMMA, "", ""),
        ("", "Emma", ""),
        ("", "Dune", "1965"),
    ]
    assert rows[3].fault
