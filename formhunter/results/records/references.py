"""Documents that keep each object once, with the objects put where they are referred to."""

import re
from typing import Any

from formhunter.common.json_values import Allowance

ARGUMENTS = re.compile(r"[({:].*", re.DOTALL)
"""What follows a field's name in the key of a GraphQL cache."""

_MAX_DEPTH = 30
_MAX_ENVELOPES = 5


def resolved(document: Any, allowance: Allowance) -> Any:
    """The document without the references of JSON:API, or of a cache such as Apollo's."""
    return _References(allowance).resolved(document, 0)


class _References:
    """Follows references, as far as the allowance goes."""

    def __init__(self, allowance: Allowance) -> None:
        self._allowance = allowance

    def resolved(self, value: Any, depth: int) -> Any:
        if not isinstance(value, dict) or depth > _MAX_ENVELOPES:
            return value
        if "ROOT_QUERY" in value:
            return self._filled(value["ROOT_QUERY"], value, ())
        if isinstance(value.get("included"), list) and isinstance(value.get("data"), list):
            included = {_identity(e): e for e in value["included"] if isinstance(e, dict)}
            return {**value, "data": [self._related(each, included) for each in value["data"]]}
        return {key: self.resolved(inner, depth + 1) for key, inner in value.items()}

    def _related(self, resource: Any, included: dict[tuple[str, str], Any]) -> Any:
        """A resource with the attributes of each related one under the relationship's name."""
        relationships = resource.get("relationships") if isinstance(resource, dict) else None
        if not isinstance(relationships, dict):
            return resource
        related = {}
        for name, relationship in relationships.items():
            data = relationship.get("data") if isinstance(relationship, dict) else None
            members = data if isinstance(data, list) else [data]
            found = [included.get(_identity(e), {}) for e in members if isinstance(e, dict)]
            attributes = [self._filled(each.get("attributes"), {}, ()) for each in found]
            related[name] = attributes if data is members else next(iter(attributes), None)
        return related | {key: value for key, value in resource.items() if key != "relationships"}

    def _filled(self, value: Any, cache: dict[str, Any], above: tuple[str, ...]) -> Any:
        if not self._allowance.spend(value) or len(above) > _MAX_DEPTH:
            return None
        if isinstance(value, list):
            return [self._filled(inner, cache, (*above, "")) for inner in value]
        if not isinstance(value, dict):
            return value
        name = value.get("id") if value.get("type") == "id" else value.get("__ref")
        if isinstance(name, str):
            return None if name in above else self._filled(cache.get(name), cache, (*above, name))
        filled: dict[str, Any] = {}
        for key, inner in value.items():
            bare = ARGUMENTS.sub("", key)
            filled[key if bare in filled else bare] = self._filled(inner, cache, (*above, ""))
        return filled


def _identity(resource: dict[str, Any]) -> tuple[str, str]:
    return str(resource.get("type")), str(resource.get("id"))
