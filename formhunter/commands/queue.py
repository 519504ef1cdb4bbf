"""`formhunter queue`."""

import argparse
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_json, print_line, print_table
from formhunter.crawl.queue.connection import URL_VARIABLE, required_url

if TYPE_CHECKING:
    from formhunter.crawl.queue.store import RedisQueue


class Command(command.Command):
    """Shows or changes the state of a queue."""

    usage = "[options]"
    summary = "Show a queue's progress, or put back the sites that were set aside"
    example = "queue --queue redis://localhost"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--queue", metavar="URL", help=f"by default ${URL_VARIABLE}")
        parser.add_argument("--json", action="store_true", help="print JSON lines")
        action = parser.add_mutually_exclusive_group()
        action.add_argument("--set-aside", action="store_true", help="list the sites set aside")
        action.add_argument(
            "--put-back",
            nargs="*",
            metavar="SITE_OR_REASON",
            help="queue those sites again: all, or the ones named",
        )
        action.add_argument("--clear", action="store_true", help="delete the queue")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.crawl.queue.store import RedisQueue

        if args:
            raise InputError("queue takes no argument; name the queue with --queue URL")
        with RedisQueue(required_url(opts.queue, self.settings)) as queue:
            if opts.clear:
                queue.clear()
                _tell({"cleared": queue.name}, f"Deleted {queue.name}", as_json=opts.json)
            elif opts.put_back is not None:
                count = _put_back(queue, {each.lower() for each in opts.put_back})
                _tell({"put_back": count}, f"Sites put back: {count}", as_json=opts.json)
            elif opts.set_aside and opts.json:
                for entry in queue.set_aside():
                    print_json(entry)
            elif opts.set_aside:
                rows = sorted(tuple(entry.values()) for entry in queue.set_aside())
                print_table(("site", "reason", "detail"), rows)
            else:
                _print_progress(queue, as_json=opts.json)


def _tell(value: object, text: str, *, as_json: bool) -> None:
    if as_json:
        print_json(value)
    else:
        print_line(text)


def _put_back(queue: "RedisQueue", wanted: set[str]) -> int:
    chosen = (x for x in queue.set_aside() if not wanted or wanted & {x["site"], x["reason"]})
    return queue.put_back([entry["site"] for entry in chosen])


def _print_progress(queue: "RedisQueue", *, as_json: bool) -> None:
    progress = queue.progress()
    causes = dict(Counter(entry["reason"] for entry in queue.set_aside()).most_common())
    if as_json:
        print_json(asdict(progress) | {"causes": causes})
        return
    for heading, total, parts in (
        ("Waiting", progress.waiting, {}),
        ("To be tried again", progress.retrying, {}),
        ("In hand", sum(progress.in_hand.values()), progress.in_hand),
        ("Done", progress.done, progress.outcomes),
        ("Set aside", progress.set_aside, causes),
        ("In feeds that are not stored yet", sum(progress.unstored.values()), progress.unstored),
    ):
        print_line(f"{heading}: {total}")
        for name, count in parts.items():
            print_line(f"  {name}: {count}")
