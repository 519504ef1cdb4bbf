"""`formhunter add`: a source from the address of an answer or a list."""

import argparse
import sys
from contextlib import redirect_stdout

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_line, print_table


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
            self.exitcode = 1
            return
        print_line(added.source.id)
        with redirect_stdout(sys.stderr if opts.json else sys.stdout):
            if not added.is_new:
                print_line("The catalogue had this database already.")
            rows = [
                (each.title, "; ".join(f"{k}: {v}" for k, v in each.fields.items())[:200])
                for each in added.records
            ]
            print_line()
            print_table(("sample record", "fields"), rows)
