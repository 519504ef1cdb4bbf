"""Knowing a record again that has no ID, or whose ID has changed with a redesign."""

from collections import defaultdict
from collections.abc import Sequence

from formhunter.common.text import text_key
from formhunter.harvest.keys import Keys
from formhunter.sync.store import Stored

_MOST_COMPARED = 200


def pairs_of(
    missing: Sequence[Stored], new: Sequence[Stored], keys: Keys, *, are_ids_new: bool
) -> list[tuple[Stored, Stored]]:
    """Each missing record with the new one that it has become, the most alike first.

    The two have one title, and agree in the values that a record keeps for life. Records with
    different IDs are different, unless most of the source's IDs are new.
    """
    namesakes = defaultdict(list)
    for each in new:
        namesakes[text_key(each.as_listed.title)].append(each)
    rated = []
    for old in missing:
        before = old.as_listed
        lasting = keys.lasting_values(before)
        for other in namesakes[text_key(before.title)][:_MOST_COMPARED]:
            after = other.as_listed
            ids = keys.rule.id_of(before), keys.rule.id_of(after)
            if all(ids) and ids[0] != ids[1] and not are_ids_new:
                continue
            if all(lasting.get(k, v) == v for k, v in keys.lasting_values(after).items()):
                shared = len(before.fields.items() & after.fields.items())
                rated.append(((before.url == after.url, shared), old, other))
    pairs, taken = [], set[int]()
    for _, old, other in sorted(rated, key=lambda each: each[0], reverse=True):
        if taken.isdisjoint((old.id, other.id)):
            taken |= {old.id, other.id}
            pairs.append((old, other))
    return pairs
