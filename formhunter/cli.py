"""`formhunter X`: the same as `scrapy X` in a checkout, from any folder."""

import os

from scrapy.cmdline import execute


def main() -> None:
    os.environ.setdefault("SCRAPY_SETTINGS_MODULE", "formhunter.settings")
    execute()
