"""FORMHUNTER_TEST_KILLS=50 makes a longer trial of these."""

import csv
import json
import os
import random
import signal
from pathlib import Path

from pytest_twisted import ensureDeferred

from formhunter.demo.sites import library
from tests.crawl.jobs.killing import Killer
from tests.running import crawl, formhunter, read_feed
from tests.sites import LOGIN_FORM, catalogue, search_form

KILLS = int(os.environ.get("FORMHUNTER_TEST_KILLS", "2"))


def forms(lines):
    return sorted((line["id"], line["verdict"]) for line in lines)


@ensureDeferred
async def test_a_killed_crawl_ends_with_the_forms_of_an_unbroken_one(workdir, serve):
    killer, chance = Killer(), random.Random(7)
    app = killer.watching(catalogue({"/": LOGIN_FORM + search_form()}))
    servers = {server.url: server for server in (serve(app) for _ in range(4 * KILLS + 4))}
    Path("seeds.txt").write_text("\n".join(servers))
    unbroken = await crawl(seeds="seeds.txt", settings={"FORMHUNTER_CATALOG": "other.db"})
    a_site = unbroken.reports[0].requests
    Path("forms.jsonl").write_text('{"note": "earlier"}\n')
    Path("forms.csv").write_text("id,action,verdict\nearlier,,\n")
    command = "crawl", "book_forms", "-a", "seeds=seeds.txt", "-s", "JOBDIR=job"
    command += "-s", "FORMHUNTER_CONCURRENT_SITES=2", "-o", "forms.jsonl", "-o", "forms.csv"

    finished = {}
    for number, how in enumerate([signal.SIGINT] + [signal.SIGKILL] * KILLS):
        after = chance.randint(1, 4 * a_site) if number else 3 * a_site
        assert killer.run(*command, after=after, how=how) in (130, -signal.SIGKILL)
        for line in read_feed("forms.jsonl"):
            if "site" in line:
                server = servers[f"http://{line['site']}"]
                finished.setdefault(server, len(server.requests))
        with Path("forms.jsonl").open("a") as feed:
            feed.write(f'{{"note": {number}}}\n')
    last = formhunter(*command)

    assert last.returncode == 0, last.stderr
    lines = read_feed("forms.jsonl")
    assert [line["note"] for line in lines if "note" in line] == ["earlier", *range(KILLS + 1)]
    assert forms(line for line in lines if "id" in line) == forms(unbroken.lines)
    earlier, *table = csv.DictReader(Path("forms.csv").read_text().splitlines())
    assert (earlier["id"], forms(table)) == ("earlier", forms(unbroken.lines))
    assert finished
    assert finished == {server: len(server.requests) for server in finished}
    count = len(servers)
    assert f"Sites done: {count}/{count}   Sources found: {count} " in last.stderr


@ensureDeferred
async def test_a_killed_harvest_ends_with_the_records_of_an_unbroken_one(workdir, serve):
    killer, chance = Killer(), random.Random(7)
    server = serve(killer.watching(library.create()))
    source = next(line["id"] for line in (await crawl(server)).lines if line["recipe"])
    unbroken = await crawl(spider="harvest", source=source)
    requests = unbroken.stats["formhunter/harvest/requests"]
    command = "crawl", "harvest", "-a", f"source={source}", "-s", "JOBDIR=job", "-O", "books.json"
    command += "-O", "books.jsonl"

    codes = [killer.run(*command, after=chance.randint(3, requests // 2)) for _ in range(KILLS)]
    last = formhunter(*command)

    assert (codes[0], last.returncode) == (-signal.SIGKILL, 0), last.stderr
    assert read_feed("books.jsonl") == unbroken.lines
    assert json.loads(Path("books.json").read_text()) == unbroken.lines
    assert f"Records: {len(unbroken.lines)} " in last.stderr
