"""Scrapy imports every command to run any, so each imports what it needs only when it runs."""
