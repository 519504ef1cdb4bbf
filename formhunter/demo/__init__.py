"""Practice sites on loopback, for a first crawl and for the tests."""

from formhunter.demo.hosting import practice_sites, practice_urls
from formhunter.demo.sites import PLAIN_SITES, SITES

__all__ = ["PLAIN_SITES", "SITES", "practice_sites", "practice_urls"]
