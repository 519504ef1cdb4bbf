"""Pages that need their scripts. Playwright is imported only when the first one is opened."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from formhunter.net.browser.locating import is_available, require_chromium
from formhunter.net.browser.model import Exchange, Refusal
from formhunter.net.session import Session

if TYPE_CHECKING:
    from formhunter.net.browser.tab import Tab


__all__ = ["Exchange", "Refusal", "is_available", "open_tab"]


@asynccontextmanager
async def open_tab(session: Session, url: str) -> AsyncIterator["Tab"]:
    """Load `url` and let it settle. Playwright's errors leave the block as FetchError.

    Tabs wait for a free place, so do not open one inside another's block.
    """
    executable = require_chromium(session.crawler)
    from formhunter.net.browser.opening import opened_tab

    async with opened_tab(session, url, executable) as tab:
        yield tab
