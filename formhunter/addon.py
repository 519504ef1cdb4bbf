"""Switches FormHunter on in a Scrapy project: `ADDONS = {"formhunter.addon.Addon": 0}`."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from formhunter import defaults
from formhunter.net.internals import use_bundled_suffix_list

_SPIDERS = "formhunter.spiders"
_HANDLER = "formhunter.net.handler.GuardedDownloadHandler"

_COMPONENTS: dict[str, dict[str, int | None]] = {
    "DOWNLOADER_MIDDLEWARES": {
        # It has no `allowed_domains` to go by: the next one keeps a session to its hosts.
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware": None,
        "formhunter.middlewares.scope.ScopeMiddleware": 60,
        "formhunter.middlewares.proxies.ProxyMiddleware": 70,
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware": None,
        "formhunter.middlewares.robots.RobotsMiddleware": 100,
        # The download handler adds HTTPAUTH_*, as it does a site's own secrets.
        "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware": None,
        "formhunter.middlewares.postquery.PostQueryMiddleware": 540,
        "formhunter.middlewares.certificates.ChainMiddleware": 555,
        "formhunter.middlewares.walls.WallMiddleware": 560,
        "formhunter.middlewares.politeness.PolitenessMiddleware": 570,
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware": None,
        "formhunter.middlewares.refresh.RefreshMiddleware": 580,
        "formhunter.middlewares.memory.MemoryMiddleware": 585,
        "formhunter.middlewares.sites.SiteMiddleware": 587,
    },
    "ITEM_PIPELINES": {
        "formhunter.pipelines.prequery.PreQueryPipeline": 10,
        "formhunter.pipelines.probe.ProbePipeline": 20,
        "formhunter.pipelines.matching.MatchingPipeline": 25,
        "formhunter.pipelines.privacy.PrivacyPipeline": 30,
        "formhunter.pipelines.catalog.CatalogPipeline": 40,
    },
    "EXTENSIONS": {
        "scrapy.extensions.feedexport.FeedExporter": None,
        "formhunter.extensions.feeds.FeedExporter": 0,
        "formhunter.extensions.console.Console": 0,
        "formhunter.extensions.chromium.ChromiumAdvice": 0,
    },
}


class Addon:
    """Adds FormHunter's spiders to a project. The project's own spiders run as before."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        if _SPIDERS not in (modules := settings.getlist("SPIDER_MODULES")):
            # Of two spiders with one name Scrapy runs the later, which must be the project's.
            priority = settings.getpriority("SPIDER_MODULES") or 0
            settings.set("SPIDER_MODULES", [_SPIDERS, *modules], priority)

    def update_settings(self, settings: BaseSettings) -> None:
        guarded = load_object("formhunter.spiders.base.GuardedSpider")
        if not issubclass(self._crawler.spidercls, guarded):
            return
        use_bundled_suffix_list()
        settings.setmodule(defaults, priority="addon")
        for setting, components in _COMPONENTS.items():
            for path, order in components.items():
                if order is None:
                    settings.set_in_component_priority_dict(setting, load_object(path), None)
                else:
                    settings.setdefault_in_component_priority_dict(
                        setting, load_object(path), order
                    )
        if not settings.getbool("REMOTE_CONTROL_ENABLED"):  # it would import aiohttp to say so
            settings["EXTENSIONS_BASE"].pop("scrapy.extensions.remote_control.RemoteControl", None)
        # A response from a cache shows nothing about the site as it is now.
        settings.set("HTTPCACHE_ENABLED", False, settings.maxpriority())
        # Another handler would bypass the address guard.
        handlers = dict.fromkeys(settings.getwithbase("DOWNLOAD_HANDLERS"))
        settings["DOWNLOAD_HANDLERS"].update(
            handlers | {"http": _HANDLER, "https": _HANDLER}, priority="cmdline"
        )
