"""Starting the practice sites that seeds ask for."""

from contextlib import ExitStack

from formhunter.common.urls import host_of, origin_of
from formhunter.demo.hosting import HOST, practice_site_at, practice_sites, practice_urls
from formhunter.demo.sites import PLAIN_SITES


class PracticeSiteStarter:
    """Starts practice sites, which run until `resources` closes."""

    def __init__(self, resources: ExitStack) -> None:
        self._resources = resources

    def start_demo(self) -> list[str]:
        servers = self._resources.enter_context(practice_sites(PLAIN_SITES))
        return [f"{server.url}/" for server in servers.values()]

    def start_if_named(self, url: str) -> None:
        # The single-page site needs a browser, so it is not in `demo`: its address starts it.
        if host_of(url) == HOST and origin_of(url) == practice_urls()["spa"]:
            self._resources.enter_context(practice_site_at(url))
