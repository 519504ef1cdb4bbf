"""The Scrapy extensions: the console, feeds and advice on Chromium."""
