"""`formhunter sources`: what the catalogue holds."""

import argparse
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_json, print_line, print_table

if TYPE_CHECKING:
    from formhunter.catalog import Source
    from formhunter.catalog.grouping import SourceDatabase
    from formhunter.search.clustering import Cluster


class Command(command.Command):
    """Prints the databases, their sources, or the groups of like sources."""

    usage = "[options]"
    summary = "List the sources in the catalogue"
    example = "sources --topic Book"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--topic", help="only the sources on this topic")
        parser.add_argument("--all", action="store_true", help="hidden and practice sources too")
        parser.add_argument("--groups", action="store_true", help="list groups of like sources")
        parser.add_argument("--json", action="store_true", help="print JSON lines")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.catalog.grouping import (
            databases_among,
            left_out_note,
            searchable_sources,
            source_line,
        )
        from formhunter.catalog.opening import open_catalog, topic_name, topic_pack
        from formhunter.search.clustering import cluster

        if args:
            raise InputError(f"sources takes no argument; for one topic, use --topic {args[0]}")
        with open_catalog(self.settings) as catalog:
            topic = opts.topic and topic_name(catalog, opts.topic)
            sources, every = (
                catalog.sources(topic, every=opts.all),
                catalog.sources(topic, every=True),
            )
        listed = {each.id for each in sources}
        databases = databases_among(sources, every)
        if opts.groups and sources:
            packs = map(topic_pack, {opts.topic or each.topic for each in sources})
            _print_groups(
                cluster(searchable_sources(sources), filter(None, packs)), as_json=opts.json
            )
        elif opts.json:
            own = {source.id: each for each in databases for source in each.sources}
            for source in sources:
                print_json(source_line(source, own[source.id]))
        elif sources:
            print_databases(databases)
        else:
            print_line(f"No sources{f' on {opts.topic}' if opts.topic else ''} in {catalog.name}")
        if note := left_out_note(each for each in every if each.id not in listed):
            print(note, file=sys.stderr if opts.json else sys.stdout)


def print_databases(databases: "Sequence[SourceDatabase]") -> None:
    """Print a row for each database, and then its other forms and the user's corrections."""
    rows, notes = [], []
    for database in databases:
        main = database.main
        size = "-" if database.size is None else f"{database.size:,}"
        place = f"{main.method} {main.action}"
        status = _status(main) + " (practice)" * main.is_practice
        rows.append(
            (
                main.id,
                database.name,
                main.topic or "-",
                size,
                status,
                main.verified_at.date(),
                place,
            )
        )
        if others := [f"{s.id} ({_status(s)})" for s in database.sources if s is not main]:
            notes.append(f"Other forms of {main.id}: {', '.join(others)}")
        if given := main.corrections.describe():
            notes.append(f"Your corrections of {main.id}: {'; '.join(given)}")
    print_table(("id", "name", "topic", "size", "status", "verified", "source"), rows)
    for note in ["", *notes] if notes else ():
        print_line(note)


def _status(source: "Source") -> str:
    if source.verdict != "deep_web":
        return source.verdict
    return "hidden" if source.is_hidden else source.status if source.recipe else "no recipe"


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
