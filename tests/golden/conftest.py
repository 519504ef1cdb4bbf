import pytest

from tests.golden.comparing import crawl_practice_sites


@pytest.fixture(scope="session")
def crawled(tmp_path_factory):
    """A folder with the practice crawl's catalogue, and its feed as forms.jsonl."""
    folder = tmp_path_factory.mktemp("crawled")
    # Sources are ordered by when they were found, and searches and schemas show that order.
    crawl_practice_sites(folder, "-s", "FORMHUNTER_CONCURRENT_SITES=1")
    return folder
