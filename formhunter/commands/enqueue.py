"""`formhunter enqueue`."""

import argparse
from contextlib import ExitStack, closing
from dataclasses import asdict
from typing import TYPE_CHECKING

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_line
from formhunter.crawl.queue.connection import URL_VARIABLE, required_url

if TYPE_CHECKING:
    from formhunter.crawl.seed_files import Seed

_RULES = {
    "lease": (float, 1, "seconds of silence after which a worker counts as dead (60)"),
    "attempts": (int, 1, "visits to a failing site before it is set aside (3)"),
    "retry_delay": (float, 0, "seconds before the second visit; it then doubles (60)"),
}
_MOST = 86_400


class Command(command.Command):
    """Adds the sites of seeds to a queue, which it creates if need be."""

    usage = "SEEDS... | --sync [options]"
    summary = "Put sites on a queue that many workers share"
    example = "enqueue sites.txt --queue redis://localhost"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--queue", metavar="URL", help=f"by default ${URL_VARIABLE}")
        parser.add_argument("--topic", help="the topic whose list `public` stands for, or to sync")
        parser.add_argument(
            "--sync", action="store_true", help="queue the sites of the catalogue's sources to sync"
        )
        for name, (kind, _, meaning) in _RULES.items():
            parser.add_argument(_option(name), type=kind, metavar="N", help=meaning)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.crawl.queue.store import Message, QueueRules, RedisQueue
        from formhunter.crawl.seeding import Seeding
        from formhunter.crawl.site_list import SiteList
        from formhunter.spiders.practice import PracticeSiteStarter
        from formhunter.topics import load_topic

        url = required_url(opts.queue, self.settings)
        if bool(args) == opts.sync:
            raise InputError("name a seed file or comma-separated URLs, or else give --sync")
        given = {name: value for name in _RULES if (value := getattr(opts, name)) is not None}
        for name, value in given.items():
            if not (least := _RULES[name][1]) <= value <= _MOST:
                raise InputError(f"{_option(name)} must be from {least} to {_MOST}")
        # All is read first, on disk: a site's seeds may be far apart, and a bad file adds nothing.
        with closing(SiteList()) as sites:
            with ExitStack() as resources:
                topic = load_topic(opts.topic) if opts.topic and args else None
                seeding = Seeding(topic, PracticeSiteStarter(resources))
                for seeds in args:
                    sites.add(seeding.seeds(seeds))
            if opts.sync:
                sites.add(self._seeds_of_sources(opts.topic))
            if not sites.size:
                raise InputError("the seeds name no site to crawl")
            with RedisQueue(url, create=QueueRules(**given, repeats=int(opts.sync))) as queue:
                queue.ensure_kind(for_syncs=opts.sync)
                for name, value in asdict(queue.rules).items():
                    if given.get(name, value) != value:
                        raise InputError(f"{queue.name} was made with {_option(name)} {value:g}")
                added = queue.add(
                    Message(name=site.name, seeds=site.seeds, loopback_only=sites.all_loopback)
                    for site in iter(sites.take, None)
                )
            print_line(f"Sites added to {queue.name}: {added}. Known already: {sites.size - added}")

    def _seeds_of_sources(self, topic: str | None) -> list["Seed"]:
        from formhunter.catalog.opening import open_catalog, topic_name
        from formhunter.crawl.seed_files import Seed

        with open_catalog(self.settings) as catalog:
            sources = catalog.sources(topic and topic_name(catalog, topic))
            if not sources:
                raise InputError(f"{catalog.name} has no such source to sync: crawl first")
        return [Seed(source.page_url, scheme_given=True) for source in sources]


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
