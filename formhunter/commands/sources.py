import argparse
from dataclasses import asdict
from datetime import datetime

from formhunter import command
from formhunter.errors import InputError
from formhunter.terminal import print_json, print_line, print_table


class Command(command.Command):
    usage = "[options]"
    summary = "List the sources in the catalogue"
    example = "sources --topic Book"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--topic", help="only the sources on this topic")
        parser.add_argument("--json", action="store_true", help="print a JSON line a source")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.catalog.opening import open_catalog, topic_name

        if args:
            raise InputError(f"sources takes no argument; for one topic, use --topic {args[0]}")
        with open_catalog(self.settings) as catalog:
            sources = catalog.sources(opts.topic and topic_name(catalog, opts.topic))
        if opts.json:
            for source in sources:
                line = asdict(source)
                times = {k: v.isoformat() for k, v in line.items() if isinstance(v, datetime)}
                print_json(line | times)
        elif sources:
            rows = [
                (
                    each.id,
                    each.topic or "-",
                    each.status if each.recipe else "no recipe",
                    each.verified_at.date(),
                    f"{each.method} {each.action}",
                )
                for each in sources
            ]
            print_table(("id", "topic", "status", "verified", "source"), rows)
        else:
            print_line(f"No sources{f' on {opts.topic}' if opts.topic else ''} in {catalog.name}")
