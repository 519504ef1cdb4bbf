from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Query:
    values: Mapping[str, str]
    """What to type or choose, by control name. Other controls keep their defaults."""
    words: str
    """What the records should mention: the text typed, or the label of the option chosen."""
    field: str
    """The control that carries `words`."""
    is_control: bool = False
    """Nonsense, which shows what the site answers when it finds nothing."""
