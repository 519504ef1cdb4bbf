import gc

import pytest

from formhunter.net.memory import cheap_collection


@pytest.fixture
def usual_collector():
    """The collector as Python starts it, and not as `conftest.py` has set it."""
    threshold = gc.get_threshold()
    gc.unfreeze()
    gc.set_threshold(700, 10, 10)
    yield
    gc.freeze()
    gc.set_threshold(*threshold)


def test_crawls_that_overlap_leave_the_collector_as_it_was(usual_collector):
    first, second = cheap_collection(), cheap_collection()
    first.__enter__()
    second.__enter__()
    assert gc.get_freeze_count() > 5000
    assert gc.get_threshold()[0] > 5000
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert (gc.get_threshold(), gc.get_freeze_count()) == ((700, 10, 10), 0)
