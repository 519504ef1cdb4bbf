import json
import os
import signal
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

from formhunter.crawl.queue.store import RedisQueue
from formhunter.crawl.site_list import SiteReport
from tests.crawl.queue.test_workers import held_catalogue
from tests.running import formhunter, json_lines
from tests.servers import PASSWORD
from tests.sites import catalogue

COMMAND = [sys.executable, "-m", "formhunter"]


def test_a_list_is_queued_once_and_its_progress_shown(workdir, redis_server):
    seeds = (
        "\ufeffName,URL\r\nA,http://127.0.0.1/a\r\nB,http://127.0.0.2\r\nA,http://127.0.0.1/b\r\n"
    )
    (workdir / "sites.csv").write_bytes(seeds.encode())
    env = {"FORMHUNTER_QUEUE": redis_server.url}
    first = formhunter("enqueue", "sites.csv", "--attempts", 1, "--queue", redis_server.url)
    assert ": 2. Known already: 0" in first.stdout
    assert PASSWORD not in first.stdout
    again = formhunter("enqueue", "sites.csv", "http://private.test", env=env)
    assert ": 1. Known already: 2" in again.stdout
    with RedisQueue(redis_server.url) as queue:
        claims, _ = queue.take("w", 3)
        shapes = [(len(each.message.seeds), each.message.loopback_only) for each in claims]
        assert shapes == [(2, True), (1, True), (1, False)]
        queue.finish("w", claims[0], SiteReport("", reason="timeout"))
        queue.finish("w", claims[1], SiteReport(""))
        assert json.loads(formhunter("queue", "--json", env=env).stdout) == {
            "waiting": 0,
            "retrying": 0,
            "in_hand": {"w": 1},
            "done": 1,
            "outcomes": {"crawled": 1},
            "set_aside": 1,
            "unstored": {},
            "causes": {"timeout": 1},
        }
        assert formhunter("queue", "--put-back", "timeout", env=env).stdout.endswith(": 1\n")
        assert queue.take("w", 3)[0][0].message == claims[0].message


def test_ctrl_c_gives_the_sites_back(workdir, queued, serve, redis_server):
    app, asked, release = held_catalogue()
    queue = queued(serve(app))
    command = [*COMMAND, "crawl", "forms", "-a", f"queue={redis_server.url}", "-L", "DEBUG"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as worker:
        was_working = asked.wait(60)
        worker.send_signal(signal.SIGINT)
        log = ""
        while (line := worker.stderr.readline()) and "Closing spider" not in line:
            log += line
        release.set()
        log += worker.stderr.read()
    assert was_working
    assert (worker.returncode, queue.progress().waiting, queue.progress().in_hand) == (130, 1, {})
    assert PASSWORD not in log
    assert "Traceback" not in log


def test_the_commands_work_on_a_postgresql_catalogue(workdir, postgresql, serve):
    url, server = postgresql.new_database(), serve(catalogue())
    env = {"FORMHUNTER_CATALOG": url}

    def run(*arguments):
        done = formhunter(*arguments, "-L", "DEBUG", "-s", f"FORMHUNTER_CATALOG={url}")
        assert done.returncode == 0, done.stderr
        assert PASSWORD not in done.stdout + done.stderr
        return json_lines(done.stdout)

    run("crawl", "book_forms", "-a", f"seeds={server.url}", "-s", "JOBDIR=job")
    (source,) = run("sources", "--json")
    assert len(run("search", "river", "--topic", "Book", "--json")) == 5
    (checked,) = run("crawl", "recheck", "-o", "-:jsonl")
    assert checked["id"] == source["id"]
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True, env=os.environ | env
    ) as web:
        try:
            home = web.stdout.readline().split()[2].rstrip("/")
            for path, wanted in (
                ("/", "Book"),
                ("/api/sources", source["id"]),
                (f"/api/forms/{source['id']}", "deep_web"),
                ("/api/search?topic=Book&q=river", "Essays on river"),
            ):
                with build_opener(ProxyHandler({})).open(home + path) as answer:
                    text = answer.read().decode()
                assert wanted in text
                assert PASSWORD not in text
        finally:
            web.kill()
    written = [path.read_bytes() for path in workdir.rglob("*") if path.is_file()]
    assert PASSWORD.encode() not in b"".join(written)
    assert not (workdir / "output/catalog.db").exists()
