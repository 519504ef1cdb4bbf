"""`formhunter edit`: a correction that lasts."""

import argparse
from typing import TYPE_CHECKING

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_line

if TYPE_CHECKING:
    from formhunter.correct.edit import Edited


class Command(command.Command):
    """Corrects a form or a source, and prints its corrections."""

    usage = "ID [options]"
    summary = "Correct or hide a source, or change a form's verdict"
    example = "edit 3f2a --name 'Town library' --column Writer=author"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--name", help="what to call its database")
        add("--topic", help="the topic of its records, as a name or a file")
        add("--verdict", help="deep_web makes a form a source, and any other stops its use")
        add("--column", metavar="OLD=NEW", action="append", default=[], help="OLD= drops one")
        either = parser.add_mutually_exclusive_group().add_argument
        either("--hide", action="store_const", const=True, help="leave its database out")
        either("--show", action="store_const", const=False, dest="hide", help="undo --hide")
        add("--reset", action="store_true", help="take back the earlier corrections")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.spiders.editing import edit_source
        from formhunter.spiders.engine import run_with_engine

        if len(args) != 1:
            raise InputError("edit takes one ID, or its start: see `formhunter sources --all`")
        asked = {key: getattr(opts, key) for key in ("name", "topic", "verdict", "hide", "reset")}
        settings, columns = self.settings.copy(), command.pairs(opts.column, "--column")
        _report(
            run_with_engine(
                self.settings, lambda _: edit_source(settings, args[0], columns=columns, **asked)
            )
        )


def _report(edited: "Edited") -> None:
    form, source, database = edited.form, edited.source, edited.database
    verdict = source.verdict if source else form.verdict
    print_line(f"{form.id}  {verdict}  {form.method} {form.action}")
    if source and database:
        print_line(f"Name: {database.name}")
        print_line(f"Topic: {source.topic or '-'}")
        print_line(f"Columns: {', '.join(filter(None, edited.columns.values())) or '-'}")
        others = [f"{each.id} ({each.verdict})" for each in database.sources if each.id != form.id]
        if others:
            print_line(
                f"Other forms of its database, each with its own verdict: {', '.join(others)}"
            )
    print_line(f"Your corrections: {'; '.join(edited.corrections.describe()) or 'none'}")
    for other in edited.still_used:
        print_line(f"The site is still asked through {other.id}  {other.method} {other.action}")
