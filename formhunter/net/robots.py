"""The rules of a robots.txt that bind one agent.

Protego matches paths well, but takes `Form` for `FormHunter`, and `FormHunter/1.0` for another
agent. So the groups are chosen here, as RFC 9309 §2.2.1 says, and it is given only those.
"""

import re
from dataclasses import dataclass, field
from typing import Self

from protego import Protego

from formhunter.net.failures import FetchError

_ANY = "*"
# As lenient as Protego, which takes misspellings and does without the colon.
_AGENT_LINE = re.compile(r"user(?:-|\s*)agent(?:\s*:|\s)\s*(.*)", re.IGNORECASE)
_RULE_LINE = re.compile(
    r"(?:allow|di[as]+l+[ao]w|(?P<delay>crawl[-\s]+delay)|request[-\s]+rate|visit[-\s]+time)[\s:]",
    re.IGNORECASE,
)
_TOKEN = re.compile(r"\**([\w-]+)|(\*)", re.ASCII)


@dataclass(frozen=True, slots=True)
class RobotsRules:
    """What a robots.txt asks of one agent."""

    _paths: Protego
    crawl_delay: float
    """The longest that the agent's groups name, or 0."""
    sitemaps: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, agent: str) -> Self:
        """`agent` is a product token, or a User-Agent that starts with one."""
        groups, other_lines = _read_groups(text)
        # "Mozilla/5.0 (compatible; Name/1.0)" is how many crawlers give their name.
        token = _product_token(agent.rpartition("compatible;")[2].strip())
        chosen = [group for group in groups if token and token in group.tokens]
        chosen = chosen or [group for group in groups if _ANY in group.tokens]
        delays = {line for group in chosen for line in group.delays}
        return cls(
            _as_one_group([line for group in chosen for line in group.rules]),
            max((_as_one_group([line]).crawl_delay(_ANY) or 0.0 for line in delays), default=0.0),
            tuple(_as_one_group(other_lines).sitemaps),
        )

    def allows(self, url: str) -> bool:
        return self._paths.can_fetch(url, _ANY)


@dataclass(frozen=True, slots=True)
class Robots:
    """One reading of an origin's robots.txt."""

    rules: RobotsRules
    expires: float
    """By the wall clock, which also runs while the machine sleeps."""
    failure: FetchError | None = None
    """Why nothing may be fetched."""


@dataclass(slots=True)
class _Group:
    tokens: set[str] = field(default_factory=set)
    rules: list[str] = field(default_factory=list)
    delays: list[str] = field(default_factory=list)


def _read_groups(text: str) -> tuple[list[_Group], list[str]]:
    """The groups, and the lines that belong to none."""
    groups = [_Group()]
    other_lines = []
    for raw in text.splitlines():
        line, last = raw.partition("#")[0].strip(), groups[-1]
        if agent := _AGENT_LINE.match(line):
            if last.rules or last.delays:
                groups.append(_Group())
            groups[-1].tokens.add(_product_token(agent[1]))
        elif rule := _RULE_LINE.match(f"{line} "):
            (last.delays if rule["delay"] else last.rules).append(line)
        else:
            other_lines.append(line)
    return groups, other_lines


def _product_token(agent: str) -> str:
    """The name without its version or comment, in lower case."""
    found = _TOKEN.match(agent)
    return (found[1] or found[2]).lower() if found else ""


def _as_one_group(lines: list[str]) -> Protego:
    return Protego.parse("\n".join([f"User-agent: {_ANY}", *lines]))
