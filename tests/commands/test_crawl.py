import json
import signal
import subprocess
import sys

import pytest

from tests.deploying import wait_for
from tests.running import ROOT, formhunter, free_port, read_feed
from tests.sites import catalogue, links, paths, site


def test_the_bare_command_works_offline(workdir):
    done = formhunter("crawl", "book_forms", "-a", "topic=book")
    (feed,) = (workdir / "output").glob("*.jsonl")
    lines = read_feed(feed)
    verdicts = {"deep_web", "site_search", "search_engine", "not_search", "broken"}
    assert {line["verdict"] for line in lines} == verdicts
    assert (done.returncode, done.stdout) == (0, "")
    assert "-a seeds=" in done.stderr
    assert feed.name in done.stderr
    assert all(line["id"] in done.stderr for line in lines if line["verdict"] == "deep_web")
    assert len(done.stderr.splitlines()) < 30


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-a", "topic=Cars"], "Book, Job"),
        (["-a", "depth=deep"], "depth=deep"),
        (["-a", "stop=soon"], "'source', 'form' or 'never'"),
        (["-a", "seed=example.org"], "unknown argument seed"),
        (["-a", "seeds="], "seeds is empty"),
        (["-a", "seeds=sites.txt"], "sites.txt"),
        (["-s", "FORMHUNTER_PREQUERY=magic"], "unknown classifier magic"),
        (["-s", "DOWNLOAD_DELAY=slow"], "DOWNLOAD_DELAY"),
        (["-L", "loud"], "unknown log level"),
        (["-s", "LOG_FILE=no/such/folder.log"], "cannot write the log"),
        (["-s", "TWISTED_REACTOR="], "asyncio reactor"),
        (["-s", "TWISTED_REACTOR_ENABLED=False"], "asyncio reactor"),
        (["-s", "ASYNCIO_EVENT_LOOP=no.Such"], "ASYNCIO_EVENT_LOOP"),
        (["-O", "old.jsonl/new.jsonl"], "not a folder"),
    ],
)
def test_bad_input_gets_one_line_and_loses_nothing(workdir, arguments, message):
    (workdir / "old.jsonl").write_text("kept")
    done = formhunter("crawl", "book_forms", "-O", "old.jsonl", *arguments)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert done.returncode == 2
    assert {path.name: path.read_text() for path in workdir.iterdir()} == {"old.jsonl": "kept"}


def test_an_unknown_spider_gets_a_suggestion():
    done = formhunter("crawl", "book_form")
    assert (done.returncode, done.stderr) == (
        2,
        "formhunter: unknown spider book_form; try book_forms\n",
    )


def test_a_seed_file_from_a_spreadsheet(serve, workdir):
    server, closed = serve(catalogue()), f"127.0.0.1:{free_port()}"
    rows = ["Name;URL", f"Ours;{server.url}", "", "Odd;ftp://old", f"Shut;{closed}"]
    (workdir / "sites.csv").write_bytes("\r\n".join(rows).encode("utf-8-sig"))
    done = formhunter("crawl", "forms", "-a", "seeds=sites.csv", "-O", "-:jsonl")
    assert json.loads(done.stdout)["verdict"] == "deep_web"
    assert "sites.csv:4: ftp://old" in done.stderr
    assert f"{closed}: connection refused" in done.stderr
    assert done.returncode == 0


def test_asking_for_a_log_gives_an_ordinary_one(serve, workdir):
    arguments = ["crawl", "forms", "-a", f"seeds={serve(catalogue()).url}"]
    assert "DEBUG: Crawled (200)" in formhunter(*arguments, "-L", "debug").stderr
    assert formhunter(*arguments, "-s", "LOG_FILE=crawl.log").stderr == ""
    assert "formhunter/forms/deep_web" in (workdir / "crawl.log").read_text()
    assert len(list((workdir / "output").glob("*.jsonl"))) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupt_keeps_what_was_found(serve):
    quick, slow = serve(catalogue()), serve(site({"*": links(*(f"/{n}" for n in range(99)))}))
    arguments = ["-a", f"seeds={quick.url},{slow.url}", "-s", "DOWNLOAD_DELAY=0.2", "-O", "f.jsonl"]
    command = [sys.executable, "-m", "formhunter", "crawl", "forms", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "Sources found: 1" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        rest = process.stderr.read()
    assert process.returncode == 130
    assert "Stopped early" in rest
    assert "Traceback" not in rest
    assert [line["verdict"] for line in read_feed("f.jsonl")] == ["deep_web"]
    assert len(slow.requests) < 90


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupt_during_probes_ends_the_crawl(serve):
    server = serve(catalogue())
    arguments = ["-a", f"seeds={server.url}", "-s", "DOWNLOAD_DELAY=1", "-O", "f.jsonl"]
    command = [sys.executable, "-m", "formhunter", "crawl", "forms", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        wait_for(lambda: "/search" in paths(server))
        process.send_signal(signal.SIGINT)
        try:
            assert "Traceback" not in process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, read_feed("f.jsonl")) == (130, [])


def test_scrapy_runs_the_same_commands_in_a_checkout():
    done = subprocess.run([sys.executable, "-m", "scrapy", "list"], cwd=ROOT, capture_output=True)
    assert {b"book_forms", b"job_forms", b"forms"} <= set(done.stdout.split())


def test_a_crawl_that_breaks_fails(workdir):
    (workdir / "theirs.py").write_text("""
from formhunter.settings import *
from formhunter.spiders.forms import FormsSpider
SPIDER_MODULES = ["theirs"]
class Broken(FormsSpider):
    name = "broken"
    async def work(self):
        raise KeyError("oops")
""")
    done = formhunter("crawl", "broken", env={"SCRAPY_SETTINGS_MODULE": "theirs"})
    assert (done.returncode, "oops" in done.stderr) == (1, True)
