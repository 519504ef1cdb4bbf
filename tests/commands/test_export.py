from pathlib import Path

import pytest

from tests.running import formhunter


def contents():
    return {path: path.read_bytes() for path in Path("output/export").rglob("*.*")}


def test_export_replaces_only_what_it_wrote(practice):
    seeds = ",".join(practice[name].url for name in ("library", "bookshop", "jobboard"))
    formhunter("crawl", "forms", "-a", f"seeds={seeds}")
    assert "left out: it takes a POST" in formhunter("export").stdout
    first = contents()
    job = next(path for path, text in first.items() if b"<Tags>Job" in text)
    copy, engines = job.with_name("mine.xml"), Path("output/export/searxng/engines.yml")
    copy.write_bytes(first[job])

    formhunter("export", "--topic", "book", "--format", "OpenSearch")
    second = contents()
    assert job not in second
    assert (second[copy], second[engines]) == (first[job], first[engines])

    engines.write_bytes(first[engines].replace(b"general", b"books"))
    edited = contents()
    done = formhunter("export")
    assert (done.returncode, contents()) == (2, edited)
    assert "engines.yml is not as an export left it" in done.stderr
    assert "cannot write to" in formhunter("export", "--output", copy).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [((), "crawl first"), (("--format", "rss"), "unknown format"), (("Book",), "--topic Book")],
)
def test_bad_input(arguments, message):
    done = formhunter("export", *arguments)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert message in done.stderr
