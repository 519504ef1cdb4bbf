"""Simulated sources that change from night to night, and a judge of their syncs.

A seed's `plan` has its nights, each with edits and perhaps a fault. The `site` makes the edits,
`driving` runs the `sync` spider each night, `endings` stops or kills it, and `invariants` compares
its feeds and its catalogue with the truth. To look at one seed:

    python -m benchmarks.simulator --nights --seed 7

A source *has* a record if it holds it from the start of a run to its end, even where a cap hides it
from every list. A record is its ID. Without links it is its title, so only its price is edited.
"""
