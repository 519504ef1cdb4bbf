"""Changes to how Scrapy keeps cookies."""

from http.cookiejar import DefaultCookiePolicy
from urllib.request import Request

from scrapy.downloadermiddlewares import cookies

from formhunter.common.urls import host_of, is_public_suffix, suffix_list


class CookiePolicy(DefaultCookiePolicy):
    """Keeps the cookies of a site such as gov.uk from the other sites under its name."""

    def domain_return_ok(self, domain: str, request: Request) -> bool:
        name = domain.strip(".")
        if is_public_suffix(name) and name != host_of(request.full_url):
            return False
        return super().domain_return_ok(domain, request)


def use_bundled_suffix_list() -> None:
    """Stop Scrapy from downloading the public suffix list, past the guard, at the first cookie.

    It has no setting for this. A subclass of its middleware would not cover a project's own.
    """
    if not hasattr(cookies, "_split_domain"):
        raise RuntimeError("this Scrapy may download the public suffix list: install a tested one")
    cookies._split_domain = suffix_list()
