"""`formhunter X`: the same as `scrapy X` in a checkout, from any folder."""

import gc
import os
import sys
from importlib import import_module

from formhunter import __version__

_QUICK_COMMANDS = ("inspect", "extract")


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "formhunter.settings")
    arguments = sys.argv[1:]
    wants_profile = any(each.startswith("--profile") for each in arguments)
    if arguments == ["--version"]:
        print(f"FormHunter {__version__}")
    elif arguments and arguments[0] in _QUICK_COMMANDS and not wants_profile:
        _run_alone(arguments[0], arguments[1:])
    else:
        gc.disable()  # imports make many objects and no garbage
        # It inspects the whole stack when imported, which is slow from deep within our imports.
        import_module("scrapy.core.downloader.contextfactory")
        from scrapy.cmdline import execute

        gc.freeze()
        gc.enable()
        execute()


def _run_alone(name: str, arguments: list[str]) -> None:
    """Run a command without importing all the others, which takes longer than reading a page."""
    from scrapy.cmdline import ScrapyArgumentParser
    from scrapy.commands import ScrapyHelpFormatter
    from scrapy.exceptions import UsageError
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
    try:
        command.process_options(args, opts)
    except UsageError as error:
        parser.error(str(error))
    command.run(args, opts)
    sys.exit(command.exitcode)
