import csv
import io
from contextlib import suppress
from itertools import count, islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formhunter.common.errors import InputError
from formhunter.crawl.seed_files import (
    Alias,
    BadLine,
    Seed,
    names_a_file,
    read_seeds,
    seed_file_lines,
    seeds_from_argument,
)

seeded = settings(derandomize=True, database=None, deadline=None)
A, B = "https://a.org/", "https://b.org/"


def read(text):
    return list(read_seeds(text.split("\n"), "list"))


def brief(entries):
    """URLs, and the numbers of bad lines."""
    return [e.url if isinstance(e, Seed) else getattr(e, "number", e) for e in entries]


@pytest.mark.parametrize(
    ("line", "url", "scheme_given"),
    [
        ("a.org", A, False),
        ("HTTPS://A.ORG:443/#top", A, True),
        ("a.org:8443/Books?q=a,b", "https://a.org:8443/Books?q=a,b", False),
        ("gov.uk", "https://gov.uk/", False),
        ("NHS.uk./conditions", "https://nhs.uk/conditions", False),
        ("a.org:80", "http://a.org/", False),
        ("localhost:8000", "http://localhost:8000/", False),
        ("127.0.0.1", "http://127.0.0.1/", False),
        ("[::1]:81", "http://[::1]:81/", False),
        ("http://intranet", "http://intranet/", True),
        ("straße.de/é", "https://xn--strae-oqa.de/%C3%A9", False),
        ("例子。中国", "https://xn--fsqu00a.xn--fiqs8s/", False),
        ('\ufeff "a.org."  # ours, b.org\r', A, False),
        ("- <https://a.org>", A, True),
        ("https://a.org/wiki/X,Y;z=1", "https://a.org/wiki/X,Y;z=1", True),
    ],
)
def test_addresses(line, url, scheme_given):
    assert read(line) == [Seed(url, scheme_given)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# list\n\na.org\rb.org\r\nA.org/\nhttps://a.org#x", [A, B]),
        ("a.org b.org", [A, B]),
        ("a.org,b.org\na.org/?q=1,2", [A, B, A + "?q=1,2"]),
        ("a.org, b.org;", [A, B]),
        ("a.org\nsome words\nb.org", [A, 2, B]),
        ("https://a.org Town library\nb.org", [A, B]),
        ("DEMO\npublic # too\ndemo", [Alias("demo"), Alias("public")]),
        ("a.org,public\nb.org,demo", [A, B]),
        ("URL\na.org\nb.org", [A, B]),
        ("name,Web Site,mail\nc.org,a.org,x@d.org\nB,b.org,", [A, B]),
        ("sep=;\nOur sites;\n;\nName;URL\nA, Inc;a.org\n;\nB;b.org", [A, B]),
        ("site\turl\nA\ta.org\nB\t\nC\tb.org", [A, 3, B]),
        ("domain,url,logo_url\na.org,a.org/x,c.org/i.png", [A + "x"]),
        ("#,name,link\n1,c.org,a.org", [A]),
        ('note,url\n"one\nc.org",a.org\n# gone,d.org\nx,b.org', [A, B]),
        ("url,name\na.org/?q=1,2,A\nb.org,B", [2, B]),
        ("A,a.org/x,me@c.org\nJ.Smith,b.org/y,none", [A + "x", B + "y"]),
        ("a.org/?q=1,2\nb.org/?q=3,4", [A + "?q=1,2", B + "?q=3,4"]),
    ],
)
def test_layouts(text, expected):
    assert brief(read(text)) == expected


@pytest.mark.parametrize(
    ("line", "why"),
    [
        ("ftp://a.org", "only http"),
        ("mailto:me@a.org", "e-mail"),
        ("me@a.org", "e-mail"),
        ("see a.org for more", "not a web address"),
        ("shop", "not a web address"),
        ("3.14", "not a web address"),
        ("a.org:99999", "port"),
        ("https://a.org/my page", "space"),
        ("https://a.org/\x1b[2J", "not a valid"),
        ("https://me:secret@a.org", "password"),
        ("me:secret@a.org", "password"),
        ("https://me:secret,secret@a.org", "password"),
        ("https://me:secret secret@a.org", "password"),
        ("https://me:secret/secret@a.org", "port"),
        ("ftp://me:secret@a.org", "password"),
    ],
)
def test_bad_lines(line, why):
    (bad,) = read(f"\n{line}")
    assert (bad.origin, bad.number) == ("list", 2)
    assert why in bad.why
    assert "secret" not in str(bad)
    assert str(bad).isprintable()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("homepage,link\na.org,b.org", "'homepage' and 'link'"),
        ("a.org/x,One\nb.org/y,Two", "parts columns"),
        ('url,name\na.org,"A\nb.org,B', "list:2: a quotation mark"),
    ],
)
def test_ambiguous_files(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"PK\3\4\0", "not UTF-8"),
        (b"b\xfccher.de", "not UTF-8"),
        (b"a" * 100_001, "over 100,000"),
    ],
    ids=["missing", "binary", "latin-1", "long"],
)
def test_unusable_files(tmp_path, content, cause):
    if content:
        (tmp_path / "f").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        list(seed_file_lines(tmp_path / "f"))


def test_file_lines(tmp_path):
    (tmp_path / "f").write_bytes(b"\xef\xbb\xbfa\r\nb\rc")
    assert list(seed_file_lines(tmp_path / "f")) == ["a", "b", "c"]


def test_lists_are_streamed():
    endless = (f"s{n}.org" for n in count())
    assert brief(islice(read_seeds(endless, ""), 99, 100)) == ["https://s99.org/"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.org/x,b.org,", [A + "x", B]),
        ("a.org/?q=1,c.org,https://b.org", [A + "?q=1,c.org", B]),
        ("a.org/x,demo", [A + "x", Alias("demo")]),
        ("a.org, oops, b.org", [A, 2, B]),
    ],
)
def test_arguments(text, expected):
    assert brief(seeds_from_argument(text)) == expected


@pytest.mark.parametrize(
    "text", ["sites.txt", "lists/books", "seeds.csv", "./a.org", "/a", "~/a", r"C:\a", "a, b.TSV"]
)
def test_files(text):
    assert names_a_file(text)


@pytest.mark.parametrize(
    "text", ["a.org", "a.org/books.txt", "localhost", "demo", "a.org,b", "ftp://a", "a.org:x", ""]
)
def test_not_files(text):
    assert not names_a_file(text)


FRAGMENTS = [*",;|\t\r\n\"' #/?:@[].=\0é\udcff", "url", "a.org", "http://", "80", "demo", "sep="]


@settings(seeded, max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_text_gives_clean_entries_or_a_message(text):
    entries = list(seeds_from_argument(text))
    with suppress(InputError):
        entries += read(text)
    for entry in entries:
        if isinstance(entry, Seed):
            assert entry.url.startswith(("http://", "https://"))
            assert entry.url.isascii()
        elif isinstance(entry, BadLine):
            assert entry.text.isprintable()


@seeded
@given(
    st.dictionaries(
        st.from_regex(r"https://[a-z]{1,5}\.org/([a-z]{1,3}\?q=[a-z],[a-z])?", fullmatch=True),
        st.text("ab ,;\"'\n@", max_size=8),
        min_size=1,
    ),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_written_table_reads_back(rows, delimiter, quoting):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows(
        [("URL", "Note"), *rows.items()]
    )
    assert brief(read(file.getvalue())) == list(rows)


def test_seeds_that_differ_in_the_case_of_path_or_query_are_both_kept():
    lines = ["example.org/a?q=x", "example.org/A?q=x", "example.org/a?q=X", "EXAMPLE.org/a?q=x"]
    assert [seed.url for seed in read_seeds(lines, "seeds")] == [
        f"https://{line}" for line in lines[:3]
    ]
