"""Why a form or an address that the user has asked for did not become a source."""

from collections.abc import Mapping
from typing import Any

_UNLIKE = "it does not look enough like a search to send"
_CAUSES = {
    "rules": _UNLIKE,
    "classifier": _UNLIKE,
    "non_query_word": _UNLIKE,
    "no_sign_of_search": "nothing in it shows that it is a search, so it is not sent",
    "site_pages": "it lists the site's articles or pages, not the records of a database",
    "site_listing": "it lists the site's own pages, edits or users",
    "many_domains": "it lists the pages of many sites, as a search engine does",
    "ignores_query": "it gives the same records whatever the words are",
    "unrelated_results": "its records have nothing to do with the words",
    "acknowledged": "its first answer said that something was done, so it is not sent again",
    "unexpected_answer": "its first answer was neither records nor “nothing found”",
    "no_results": "it shows no records; `formhunter add` needs an address that has some",
    "needs_browser": "it works only with a script, and no browser ran that",
    "unreadable": "its answer is empty, damaged, or data of an unknown shape",
    "login_required": "it asks for a login, which FORMHUNTER_SITES can give",
    "blocked": "the site refuses FormHunter",
    "unavailable": "the site is unavailable for now",
    "not_probed": "no query could be sent",
}


def cause_of(line: Mapping[str, Any]) -> str:
    """A clause on why a form's line has no recipe."""
    evidence, reason = line["evidence"], line["reason"]
    if reason == "safety_gate":
        objection = evidence["prequery"]["gate"]["cause"]
        return f"the safety gate refuses it, as it may change something ({objection})"
    if "recipe" in evidence:
        return "no recipe reads all its answers alike"
    statuses = [probe["status"] for probe in evidence.get("probes", ()) if probe["status"] >= 300]
    otherwise = f"it answers HTTP {statuses[0]}" if statuses else "no query got a usable answer"
    return str(evidence.get("failure") or _CAUSES.get(reason, otherwise))
