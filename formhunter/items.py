"""The lines of the feeds. docs/reference.md describes each key."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from itemadapter import ItemAdapter
from itemadapter.adapter import AdapterInterface

FEED_VERSION = 1


class Item:
    """The base of the items. A pipeline may add keys to one, as to a `dict`."""

    def __getitem__(self, key: str) -> Any:
        return vars(self)[key]

    def __setitem__(self, key: str, value: Any) -> None:
        vars(self)[key] = value

    def __contains__(self, key: str) -> bool:
        return key in vars(self)


class _Adapter(AdapterInterface):
    """Shows Scrapy all of an item's keys. The adapter for dataclasses takes only declared ones."""

    @classmethod
    def is_item_class(cls, item_class: type) -> bool:
        return issubclass(item_class, Item)

    def __getitem__(self, field_name: str) -> Any:
        return self.item[field_name]

    def __setitem__(self, field_name: str, value: Any) -> None:
        self.item[field_name] = value

    def __delitem__(self, field_name: str) -> None:
        del vars(self.item)[field_name]

    def __iter__(self) -> Iterator[str]:
        yield from vars(self.item)

    def __len__(self) -> int:
        return len(vars(self.item))


ItemAdapter.ADAPTER_CLASSES.appendleft(_Adapter)  # type: ignore[attr-defined]


@dataclass
class FormItem(Item):
    """A form and its verdict."""

    id: str
    site: str
    page_url: str
    action: str
    method: str
    verdict: str = "unverified"
    reason: str = "not_probed"
    confidence: float = 0.0
    topic: str | None = None
    on_topic: bool = False
    fields: list[dict[str, Any]] = field(default_factory=list)
    evidence: dict[str, Any] = field(default_factory=dict)
    recipe: dict[str, Any] | None = None
    feed_version: int = FEED_VERSION


@dataclass
class RecheckItem(Item):
    """The outcome of rechecking a source."""

    id: str
    site: str
    page_url: str
    action: str
    method: str
    topic: str | None
    outcome: str
    status: str
    reason: str | None = None
    detail: str | None = None
    changes: list[dict[str, Any]] = field(default_factory=list)
    feed_version: int = FEED_VERSION


@dataclass
class RecordItem(Item):
    """A harvested record."""

    title: str
    url: str | None
    fields: dict[str, Any]
    source: str
    key: str
    feed_version: int = FEED_VERSION


@dataclass
class ChangeItem(Item):
    """A record that a sync has found to be new, changed or gone."""

    change: str
    key: str
    title: str
    url: str | None
    fields: dict[str, Any]
    old: dict[str, Any] | None
    source: str
    time: str
    feed_version: int = FEED_VERSION
