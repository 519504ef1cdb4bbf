"""`formhunter enqueue`."""

import argparse
from contextlib import ExitStack, closing
from dataclasses import asdict

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_line
from formhunter.crawl.queue.connection import URL_VARIABLE, required_url

_RULES = {
    "lease": (float, 1, "seconds of silence after which a worker counts as dead (60)"),
    "attempts": (int, 1, "visits to a failing site before it is set aside (3)"),
    "retry_delay": (float, 0, "seconds before the second visit; it then doubles (60)"),
}
_MOST = 86_400


class Command(command.Command):
    """Adds the sites of seeds to a queue, which it creates if need be."""

    usage = "SEEDS... [options]"
    summary = "Put sites on a queue that many workers share"
    example = "enqueue sites.txt --queue redis://localhost"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--queue", metavar="URL", help=f"by default ${URL_VARIABLE}")
        parser.add_argument("--topic", help="the topic whose list `public` stands for")
        for name, (kind, _, meaning) in _RULES.items():
            parser.add_argument(_option(name), type=kind, metavar="N", help=meaning)

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.crawl.queue.store import Message, QueueRules, RedisQueue
        from formhunter.crawl.seeding import Seeding
        from formhunter.crawl.site_list import SiteList
        from formhunter.spiders.practice import PracticeSiteStarter
        from formhunter.topics import load_topic

        url = required_url(opts.queue, self.settings)
        if not args:
            raise InputError("name a seed file, or comma-separated URLs")
        given = {name: value for name in _RULES if (value := getattr(opts, name)) is not None}
        for name, value in given.items():
            if not (least := _RULES[name][1]) <= value <= _MOST:
                raise InputError(f"{_option(name)} must be from {least} to {_MOST}")
        # All is read first, on disk: a site's seeds may be far apart, and a bad file adds nothing.
        with closing(SiteList()) as sites:
            with ExitStack() as resources:
                topic = load_topic(opts.topic) if opts.topic else None
                seeding = Seeding(topic, PracticeSiteStarter(resources))
                for seeds in args:
                    sites.add(seeding.seeds(seeds))
            if not sites.size:
                raise InputError("the seeds name no site to crawl")
            with RedisQueue(url, create=QueueRules(**given)) as queue:
                for name, value in asdict(queue.rules).items():
                    if given.get(name, value) != value:
                        raise InputError(f"{queue.name} was made with {_option(name)} {value:g}")
                added = queue.add(
                    Message(name=site.name, seeds=site.seeds, loopback_only=sites.all_loopback)
                    for site in iter(sites.take, None)
                )
            print_line(f"Sites added to {queue.name}: {added}. Known already: {sites.size - added}")


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"
