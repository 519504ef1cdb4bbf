"""The settings that the add-on applies to FormHunter's spiders. docs/reference.md explains them."""

from scrapy.settings import default_settings

from formhunter import __version__

FORMHUNTER_CATALOG = "output/catalog.db"
FORMHUNTER_PRACTICE = False
FORMHUNTER_SITES: str | None = None
FORMHUNTER_PREQUERY = "combined"
FORMHUNTER_MODELS: str | None = None
FORMHUNTER_CONCURRENT_SITES = 200
FORMHUNTER_SITE_TIMEOUT = 1800
FORMHUNTER_MAX_FORMS = 200
FORMHUNTER_MAX_PROBED_FORMS = 20
FORMHUNTER_MAX_WAIT = 120
FORMHUNTER_BACK_OFF = 10
FORMHUNTER_OUTAGE_WAIT = 20
FORMHUNTER_ROBOTS_MAX_AGE = 86400
FORMHUNTER_SEARCH_DEADLINE = 15
FORMHUNTER_SUSPENSION = 3600
FORMHUNTER_PRIVATE_HOSTS: list[str] = []
FORMHUNTER_CHROMIUM: str | None = None
FORMHUNTER_BROWSER_TABS = 4
FORMHUNTER_BROWSER_TIMEOUT = 240
FORMHUNTER_CDX_URL: str | None = None

USER_AGENT = f"FormHunter/{__version__} (finds and tests search forms; obeys robots.txt)"
ROBOTSTXT_USER_AGENT = "FormHunter"
ROBOTSTXT_OBEY = True
# Each site has one request in flight, so the number of sites is the only limit needed.
CONCURRENT_REQUESTS = 0
CONCURRENT_REQUESTS_PER_DOMAIN = 1
DOWNLOAD_DELAY = 1.0
DOWNLOAD_DELAY_JITTER = 0

DNS_TIMEOUT = 20
DOWNLOAD_TIMEOUT = 30
DOWNLOAD_MAXSIZE = 8 * 1024 * 1024
DOWNLOAD_WARNSIZE = 0
DOWNLOAD_VERIFY_CERTIFICATES = True
REDIRECT_MAX_TIMES = 10
RETRY_TIMES = 1
RETRY_HTTP_CODES = [408, 429, 502, 503, 504, 522, 524]
RETRY_GIVE_UP_LOG_LEVEL = "INFO"

TELNETCONSOLE_ENABLED = False
REMOTE_CONTROL_ENABLED = False

FEED_EXPORT_ENCODING = "utf-8"
# In the bases, so that a project's own exporters and storages add to ours or replace them.
FEED_EXPORTERS_BASE = {
    **default_settings.FEED_EXPORTERS_BASE,
    "csv": "formhunter.exporters.CsvExporter",
}
FEED_STORAGES_BASE = {
    **default_settings.FEED_STORAGES_BASE,
    **dict.fromkeys(("", "file"), "formhunter.extensions.feeds.LocalFeedStorage"),
}
