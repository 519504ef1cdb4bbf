"""Changes to how Scrapy keeps cookies."""

from scrapy.downloadermiddlewares import cookies

from formhunter.urls import suffix_list


def use_bundled_suffix_list() -> None:
    """Stop Scrapy from downloading the public suffix list, past the guard, at the first cookie.

    It has no setting for this. A subclass of its middleware would not cover a project's own.
    """
    if not hasattr(cookies, "_split_domain"):
        raise RuntimeError("this Scrapy may download the public suffix list: install a tested one")
    cookies._split_domain = suffix_list()
