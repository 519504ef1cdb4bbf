"""`formhunter schema`: a topic's global schema."""

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_json, print_line, print_table

if TYPE_CHECKING:
    from formhunter.search.schema import Attribute, Schema


_SHOWN_OPTIONS = 4


class Command(command.Command):
    """Prints a topic's attributes, and which of them each source searches and shows."""

    usage = "--topic TOPIC [options]"
    summary = "Show a topic's global schema, and what each source offers"
    example = "schema --topic Book"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--topic", help="a topic's name or file")
        parser.add_argument("--json", action="store_true", help="print a JSON line an attribute")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.catalog.grouping import searchable_sources
        from formhunter.catalog.opening import open_catalog, topic_name, topic_pack
        from formhunter.search.schema import global_schema

        if args or not opts.topic:
            raise InputError(f"schema takes its topic as --topic {args[0] if args else 'NAME'}")
        with open_catalog(self.settings) as catalog:
            topic = topic_name(catalog, opts.topic)
            sources = searchable_sources(catalog.sources(topic))
        schema = global_schema(sources, topic_pack(opts.topic))
        if opts.json:
            for attribute in schema.attributes:
                print_json(_line(attribute, schema))
        elif sources:
            headings = ("attribute", "type", "form", "searchable in", "shown in", "options")
            print_table(headings, map(_row, schema.attributes))
            print_line()
            rows = [(each.id, each.site, *_offers(each.id, schema)) for each in sources]
            print_table(("id", "site", "searches by", "shows"), rows)
        else:
            print_line(f"No usable sources on {topic} in {catalog.name}")


def _line(attribute: "Attribute", schema: "Schema") -> dict[str, Any]:
    offers = {
        source: {
            "bindings": [asdict(each) for each in schema.bindings(source, attribute.name)],
            "record_key": schema.record_key(source, attribute.name),
        }
        for source in (*attribute.searchable_in, *attribute.shown_in)
    }
    return asdict(attribute) | {"sources": offers}


def _row(attribute: "Attribute") -> tuple[object, ...]:
    more = ", …" if len(attribute.options) > _SHOWN_OPTIONS else ""
    return (
        attribute.name,
        f"{attribute.type} range" if attribute.is_range else attribute.type,
        "main" if attribute.is_common else "more",
        len(attribute.searchable_in),
        len(attribute.shown_in),
        ", ".join(attribute.options[:_SHOWN_OPTIONS]) + more,
    )


def _offers(source: str, schema: "Schema") -> tuple[str, str]:
    names = [attribute.name for attribute in schema.attributes]
    return (
        ", ".join(name for name in names if schema.bindings(source, name)) or "words alone",
        ", ".join(name for name in names if schema.record_key(source, name)),
    )
