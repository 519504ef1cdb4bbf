import gc

from formhunter.net.memory import cheap_collection


def test_crawls_that_overlap_leave_the_collector_as_it_was():
    before = gc.get_threshold(), gc.get_freeze_count() > 5000
    first, second = cheap_collection(), cheap_collection()
    first.__enter__()
    second.__enter__()
    assert gc.get_freeze_count() > 5000
    assert gc.get_threshold()[0] > 5000
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert (gc.get_threshold(), gc.get_freeze_count() > 5000) == before
