import pytest

from formhunter.catalog import Catalog


@pytest.fixture
def location(tmp_path):
    return str(tmp_path / "new folder" / "100%.db")


@pytest.fixture
def catalog(location):
    with Catalog(location, create=True) as opened:
        yield opened
