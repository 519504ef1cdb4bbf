"""Scrapy signals that FormHunter sends."""

session_closed = object()
"""A site's session has ended, so what was kept for it can go. Argument: `session`."""

site_finished = object()
"""A site's visit has ended. Argument: `report`, a `SiteReport`."""
