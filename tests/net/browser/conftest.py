import pytest
from scrapy import Spider
from scrapy.crawler import Crawler

from formhunter.net.browser.locating import find_chromium


@pytest.fixture
def chromium(workdir):
    return find_chromium(Crawler(Spider)) or pytest.skip("Chromium is not installed")
