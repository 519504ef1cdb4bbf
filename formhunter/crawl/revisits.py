"""Which failures earn a site another visit, and how the lines of two visits are merged."""

import json
from collections.abc import Sequence

_MAY_PASS = (
    "connection_",
    "http_408",
    "http_429",
    "http_5",
    "internal_error",
    "local_fault",
    "network_error",
    "outage",
    "proxy_failed",
    "rate_limited",
    "timeout",
    "tls_failed",
    "unavailable",
    "unknown_host",
)


def may_pass(reason: str) -> bool:
    """Whether a later visit may not meet the failure that has this reason."""
    return reason.startswith(_MAY_PASS)


def is_in_doubt(line: str) -> bool:
    """Whether a form's JSON line says `unverified`, for a reason that may pass."""
    form = json.loads(line)
    return form.get("verdict") == "unverified" and may_pass(str(form.get("reason")))


def id_in(line: str) -> str:
    """The ID in a form's JSON line, or the whole line if a pipeline has removed that."""
    return str(json.loads(line).get("id", line))


def merge_visits(earlier: Sequence[str], later: Sequence[str]) -> list[str]:
    """The lines of two visits to a site, each form once. Only one in doubt is replaced."""
    if not earlier:
        return list(later)
    lasting = (line for line in earlier if not is_in_doubt(line))
    return list({id_in(line): line for line in (*earlier, *later, *lasting)}.values())
