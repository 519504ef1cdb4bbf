"""`formhunter sources`: what the catalogue holds."""

import argparse
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_json, print_line, print_table

if TYPE_CHECKING:
    from formhunter.search.clustering import Cluster


class Command(command.Command):
    """Prints the sources, or the groups of like sources."""

    usage = "[options]"
    summary = "List the sources in the catalogue"
    example = "sources --topic Book"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--topic", help="only the sources on this topic")
        parser.add_argument("--groups", action="store_true", help="list groups of like sources")
        parser.add_argument("--json", action="store_true", help="print JSON lines")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.catalog.opening import (
            open_catalog,
            searchable_sources,
            topic_name,
            topic_pack,
        )
        from formhunter.search.clustering import cluster

        if args:
            raise InputError(f"sources takes no argument; for one topic, use --topic {args[0]}")
        with open_catalog(self.settings) as catalog:
            sources = catalog.sources(opts.topic and topic_name(catalog, opts.topic))
        if opts.groups and sources:
            packs = map(topic_pack, {opts.topic or each.topic for each in sources})
            _print_groups(
                cluster(searchable_sources(sources), filter(None, packs)), as_json=opts.json
            )
        elif opts.json:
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


def _print_groups(groups: "list[Cluster]", *, as_json: bool) -> None:
    if as_json:
        for group in groups:
            members = [{"id": each.id, "site": each.site} for each in group.members]
            described = {key: getattr(group, key) for key in ("name", "terms", "place", "topic")}
            print_json(described | {"members": members})
    elif groups:
        rows = [
            (
                " > ".join(group.place) or "-",
                group.name,
                len(group.members),
                ", ".join(dict.fromkeys(each.site for each in group.members)),
            )
            for group in groups
        ]
        print_table(("place", "group", "sources", "sites"), rows)
    else:
        print_line("No source can be grouped: each is dead, or has no recipe")
