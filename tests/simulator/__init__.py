"""A seeded simulator of sources with known records, and a judge of what FormHunter claims of them.

A seed decides a source's `records` and `quirks`. Its `database` finds hits, and its `site` shows
them as `pages` with `pagers`, over HTTP. `driving` has FormHunter learn the source and then walk,
harvest and search it, and `invariants` compares each claim with the truth. To look at one seed:

    python -m benchmarks.simulator --seed 7

`nights` makes these sources change from night to night, and judges their syncs.

These are left out, as no client could tell them from a healthy source:

- a record that no query finds, or a paid or suggested row that nothing marks as one;
- a list that shrinks while it states no exact count, or loses and gains a record at once: only
  reading every list twice would show it;
- twins without links in a list that changes, comes in a new order each time, or repeats its first
  hit on every page;
- a filter that errs on a value that the records do not show, other than by being ignored.

No browser runs, so there is no source whose request only a script can make, such as a JSON request
with page keys. Quirks of time (outages, changes) begin once the source has been learned.
"""
