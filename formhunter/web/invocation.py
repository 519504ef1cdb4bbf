"""A command that runs this FormHunter on this server's catalogue, from any terminal."""

import os
import shlex
import subprocess
import sys

from scrapy.settings import BaseSettings

from formhunter import defaults
from formhunter.catalog.database import public_name
from formhunter.catalog.opening import catalog_location


def command_line(settings: BaseSettings, *arguments: str) -> str:
    """It names the interpreter, since `formhunter` is on the PATH only in an active environment."""
    words = [sys.executable, "-m", "formhunter", *arguments]
    if (location := catalog_location(settings)) != defaults.FORMHUNTER_CATALOG:
        words += ["-s", f"FORMHUNTER_CATALOG={public_name(location)}"]
    if os.name == "nt":
        return subprocess.list2cmdline(words)
    path = os.environ.get("PYTHONPATH")
    return f"PYTHONPATH={shlex.quote(path)} {shlex.join(words)}" if path else shlex.join(words)
