from contextlib import closing

import pytest

from formhunter.crawl.jobs.feeds import JobFeed
from formhunter.crawl.jobs.store import Job

pytestmark = pytest.mark.usefixtures("windows_files")

A, B, OTHER = b'{"a": 1}\n', b'{"b": 2}\n', b'{"other": 0}\n'


@pytest.fixture
def job(tmp_path):
    with closing(Job(tmp_path / "job")) as job:
        yield job


@pytest.mark.parametrize(
    ("earlier", "left", "expected"),
    [
        (b"", b"", A + B),
        (b"", A + B, A + B),
        (b"", A + B[:4], A + B),
        (b"", A + B[:-1], A + B),
        (b"", A + OTHER, A + OTHER + B),
        (b"", B, B + A),
        (A, A, A + A + B),
        (b"note", b"note", b"note\n" + A + B),
        (OTHER * 3, A, A + B),
    ],
)
def test_lines_are_completed(job, tmp_path, earlier, left, expected):
    path = tmp_path / "feed"
    path.write_bytes(earlier)
    JobFeed(job, path, overwrite=False).open_lines().close()
    path.write_bytes(left)
    with JobFeed(job, path, overwrite=False).open_lines() as file:
        file.write(A)
        file.write(B)
    assert path.read_bytes() == expected


@pytest.mark.parametrize(
    ("left", "kept"),
    [
        (b"old\nhead\n1\n", b"old\n"),
        (b"old\nhe", b"old\n"),
        (b"old\n", b"old\n"),
        (b"old\nhead\n1\nother\n", b"old\nother\n"),
        (b"old\nother\n", b"old\nother\n"),
        (b"", b""),
    ],
)
def test_a_document_replaces_the_jobs_last(job, tmp_path, left, kept):
    def publish(document):
        feed = JobFeed(job, path, overwrite=False)
        with feed.open_document() as draft:
            draft.write(document)
        feed.publish_document()

    path = tmp_path / "feed"
    path.write_bytes(b"old\n")
    publish(b"head\n1\n")
    path.write_bytes(left)
    publish(b"head\n1\n2\n")
    assert path.read_bytes() == kept + b"head\n1\n2\n"
