import pytest

from formhunter.catalog import Catalog


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    if request.param == "postgresql":
        return request.getfixturevalue("postgresql").new_database()
    return str(tmp_path / "new folder" / "100%.db")


@pytest.fixture
def catalog(location):
    with Catalog(location, create=True) as opened:
        yield opened
