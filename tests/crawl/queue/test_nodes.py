import threading

from formhunter.catalog import Catalog
from tests.deploying import copy_project, scrapyd, wait_for
from tests.running import read_feed
from tests.servers import PASSWORD
from tests.sites import book_results, catalogue


def test_killing_one_of_two_scrapyd_nodes_loses_nothing(
    tmp_path, monkeypatch, queued, serve, redis_server, postgresql
):
    killed = threading.Event()

    def slow_search(request):
        killed.wait(25)
        return book_results(request)

    quick = [serve(catalogue()) for _ in range(2)]
    slow = [serve(catalogue({"/search": slow_search})) for _ in range(6)]
    queue = queued(*quick, *slow, lease=4)
    monkeypatch.setenv("FORMHUNTER_QUEUE", redis_server.url)
    monkeypatch.setenv("FORMHUNTER_CATALOG", database := postgresql.new_database())
    project = copy_project(tmp_path / "project")
    settings = ["FORMHUNTER_CONCURRENT_SITES=2", "LOG_LEVEL=DEBUG"]
    with scrapyd(tmp_path / "a") as doomed, scrapyd(tmp_path / "b") as survivor:
        for node in (doomed, survivor):
            node.deploy(project)
        doomed.schedule("book_forms", setting=settings)
        wait_for(lambda: queue.progress().done == 2)
        job = survivor.schedule("book_forms", setting=settings)
        wait_for(lambda: list(queue.progress().in_hand.values()) == [2, 2])
        doomed.kill()
        killed.set()
        wait_for(lambda: survivor.finished(job))
    sites = sorted(f"127.0.0.1:{server.port}" for server in (*quick, *slow))
    with Catalog(database) as catalog:
        assert sorted(source.site for source in catalog.sources("Book")) == sites
    feeds = [read_feed(path) for path in sorted(tmp_path.glob("[ab]/items/**/*.jl"))]
    assert [len(feed) for feed in feeds] == [2, 6]
    assert sorted(line["site"] for feed in feeds for line in feed) == sites
    assert queue.progress().outcomes == {"crawled": 8}
    written = [path.read_bytes() for path in tmp_path.glob("[ab]/**/*") if path.is_file()]
    assert b"DEBUG" in b"".join(written)
    assert PASSWORD.encode() not in b"".join(written)
