"""`formhunter add`: a source from the address of an answer or a list."""

import argparse
import sys
from contextlib import redirect_stdout
from typing import TYPE_CHECKING

from formhunter import command
from formhunter.commands.sources import print_databases
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_json, print_line, print_table

if TYPE_CHECKING:
    from formhunter.spiders.adding import Added

_VALUE_SHOWN = 40


class Command(command.Command):
    """Adds a source, and prints its line and some of its records."""

    usage = "URL [options]"
    summary = "Make a source from the address of an answer or a list"
    example = "add 'https://books.example/search?q=dune' --query dune"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--query", metavar="WORDS", help="the words that the address asks for")
        parser.add_argument("--topic", help="the topic of its records, as a name or a file")
        parser.add_argument("--json", action="store_true", help="print the source as a JSON line")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.catalog.grouping import source_line
        from formhunter.spiders.adding import NotAddedError, add_source
        from formhunter.spiders.engine import run_with_engine

        if len(args) != 1:
            raise InputError("add takes one address; put it, and the words of --query, in quotes")
        settings = self.settings.copy()
        try:
            added = run_with_engine(
                self.settings,
                lambda _: add_source(settings, args[0], query=opts.query, topic=opts.topic),
            )
        except NotAddedError as error:
            command.report_error(error)
            if error.form_id:
                remedy = f"formhunter edit {error.form_id} --verdict deep_web"
                with redirect_stdout(sys.stderr):
                    print_line(f"If it is a database: {remedy}")
            self.exitcode = 1
            return
        if opts.json:
            print_json(source_line(added.source, added.database))
        else:
            print_databases([added.database])
        with redirect_stdout(sys.stderr if opts.json else sys.stdout):
            _print_sample(added)


def _print_sample(added: "Added") -> None:
    source = added.source
    rows = [
        (each.title, "; ".join(f"{k}: {_cut(str(v))}" for k, v in each.fields.items()))
        for each in added.records
    ]
    print_line()
    print_table(("sample record", "fields"), rows)
    if not added.is_new:
        print_line("The catalogue had this database already.")
    if source.verdict != "deep_web":
        print_line(f"It is not used until: formhunter edit {source.id} --verdict deep_web")
    if source.is_hidden:
        print_line(f"It is hidden: formhunter edit {source.id} --show")
    if source.topic is None:
        print_line(f"Its topic is unknown: formhunter edit {source.id} --topic TOPIC")


def _cut(text: str) -> str:
    return text if len(text) <= _VALUE_SHOWN else f"{text[: _VALUE_SHOWN - 1]}…"
