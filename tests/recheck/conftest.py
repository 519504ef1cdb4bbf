import pytest

from tests.recheck.redesigns import OLD


@pytest.fixture
def shop(serve):
    """A server whose `design` can be replaced."""
    server = serve(lambda request: server.design(request))
    server.design = OLD
    return server
