"""How many pages a discovered site is worth, by what it has shown so far."""

from formhunter.policy.leads import Outlook

MAX_PAGES_FOR_LINKS = 8

_OFF_TOPIC = 0.15
_CLEARLY_ON_TOPIC = 0.5
_ENOUGH_TEXT = 300
_PAGES_IN_DOUBT = 2
_PAGES_ON_TOPIC = 4
_HUB_LINKS = 5


class Allowance:
    def __init__(self) -> None:
        self.relevance = 0.0
        self._length = 0
        self._hub_pages = 0

    def note(self, outlook: Outlook, new_sites: int) -> None:
        self.relevance = max(self.relevance, outlook.relevance)
        self._length += outlook.length
        self._hub_pages += new_sites >= _HUB_LINKS and outlook.relevance >= _CLEARLY_ON_TOPIC

    @property
    def is_off_topic(self) -> bool:
        """A page with little on it but a search box has not shown that."""
        return self.relevance < _OFF_TOPIC and self._length >= _ENOUGH_TEXT

    @property
    def pages(self) -> int:
        """How many may be read with no link that promises a form."""
        if self.is_off_topic:
            return 1
        usual = _PAGES_ON_TOPIC if self.relevance >= _CLEARLY_ON_TOPIC else _PAGES_IN_DOUBT
        return usual + min(self._hub_pages, MAX_PAGES_FOR_LINKS)
