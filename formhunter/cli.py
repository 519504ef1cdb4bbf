"""`formhunter X`: the same as `scrapy X` in a checkout, from any folder."""

import os
import sys

from formhunter import __version__


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "formhunter.settings")
    if sys.argv[1:] == ["--version"]:
        print(f"FormHunter {__version__}")
        return
    from scrapy.cmdline import execute

    execute()
