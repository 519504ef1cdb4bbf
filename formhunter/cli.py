"""`formhunter X`: the same as `scrapy X` in a checkout, from any folder."""

import gc
import os
import sys
from importlib import import_module

from formhunter import __version__

_QUICK_COMMANDS = ("inspect", "extract")


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "formhunter.settings")
    if sys.argv[1:] == ["--version"]:
        print(f"FormHunter {__version__}")
        return
    gc.disable()  # imports make many objects and no garbage
    from scrapy.cmdline import execute

    gc.freeze()
    gc.enable()
    if len(sys.argv) > 1 and sys.argv[1] in _QUICK_COMMANDS:
        _run_alone(sys.argv[1], sys.argv[2:])
    else:
        execute()


def _run_alone(name: str, arguments: list[str]) -> None:
    """As Scrapy runs a command, but without importing all the others first."""
    from scrapy.cmdline import ScrapyArgumentParser, _run_command, _run_print_help
    from scrapy.commands import ScrapyHelpFormatter
    from scrapy.utils.project import get_project_settings

    command = import_module(f"formhunter.commands.{name}").Command()
    command.settings = get_project_settings()
    command.settings.setdict(command.default_settings, priority="command")
    parser = ScrapyArgumentParser(
        formatter_class=ScrapyHelpFormatter,
        usage=f"scrapy {name} {command.syntax()}",
        conflict_handler="resolve",
        description=command.long_desc(),
    )
    command.add_options(parser)
    opts, args = parser.parse_known_args(arguments)
    _run_print_help(parser, command.process_options, args, opts)
    _run_print_help(parser, _run_command, command, args, opts)
    sys.exit(command.exitcode)
