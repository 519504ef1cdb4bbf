"""How one simulated source differs from the plainest, and drawing that from a seed."""

from dataclasses import dataclass, field, fields, replace
from random import Random

HTML_PAGERS = (
    *("next", "numbers", "offset", "blocks", "cursor", "button", "postback"),
    *("hx_get", "scroll", "show_more", "none"),
)
JSON_PAGERS = ("next", "numbers", "offset", "cursor", "none")
_SHARE_WITHOUT_FAULTS = 0.2
LATER_SEEDS = 100_000


def _style(plain, chance, *others):
    """A way in which healthy sources differ."""
    return field(default=plain, metadata={"chance": chance, "others": others, "is_fault": False})


def _fault(plain, chance, *others, since=0):
    """Something that may keep a careful client from a proof, or cost it requests.

    No seed below `since` has it, so that those seeds still make the sources that they did.
    """
    metadata = {"chance": chance, "others": others, "is_fault": True, "since": since}
    return field(default=plain, metadata=metadata)


@dataclass(frozen=True)
class Quirks:
    """Each has its plain value, the chance of another, and the others."""

    topic: str = _style("Book", 0.5, "Job")
    markup: str = _style("table", 0.65, "list", "cards", "json")
    method: str = _style("get", 0.15, "post")
    page_size: int = _style(10, 0.6, 5, 6, 8)
    pager: str = _style("next", 0.8, *HTML_PAGERS[1:])
    past_end: str = _style("empty", 0.4, "clamped", "first_page", "not_found")
    count: str = _style("exact", 0.55, "range", "none", "none")
    matching: str = _style("substring", 0.6, "whole_word", "full_text", "any_word")
    blank: str = _style("lists_all", 0.3, "finds_nothing", "refused")
    sorts: bool = _style(False, 0.3, True)
    select: str = _style("none", 0.35, "any", "any", "caption")
    """A select of kinds. A "caption" has the value -1, and means any."""
    boxes: bool = _style(False, 0.4, True)
    """Boxes for the maker, and for both ends of a range."""
    links: bool = _style(True, 0.15, False)
    partner: bool = _style(False, 0.15, True)
    """A second source holds some of the same things, and namesakes of others."""

    miscount: str = _fault("", 0.25, "lower_bound", "about", "running", "inflated")
    cap: str = _fault("", 0.22, "counted", "stated", "silent", "silent")
    """A list's end is withheld, while the count is true, a notice says so, or nothing does."""
    order: str = _fault("", 0.12, "random", "ties")
    change: str = _fault("", 0.12, "grows", "shrinks")
    twins: bool = _fault(False, 0.18, True)
    next_link: str = _fault("", 0.2, "always_on", "always_on", "dead")
    default: str = _fault("", 0.12, "preselected", "forced")
    """The select starts at one kind, with or without an option for any."""
    filters: str = _fault("", 0.25, "ignored", "bind_low", "bind_high")
    """Sound filters take a span that overlaps the range. These test only one end of it."""
    hides_kind: bool = _fault(False, 0.08, True)
    paid: bool = _fault(False, 0.1, True)
    pinned: str = _fault("", 0.1, "first_hit", "featured")
    no_hits: str = _fault("", 0.2, "suggests", "respells")
    tracking: str = _fault("", 0.15, "campaign", "position", "click_id")
    trail: str = _fault("", 0.25, "rank", "echo", "token", "fragment", "all", since=LATER_SEEDS)
    """What a link says of the search in its path or its fragment."""
    isbn: str = _fault("", 0.15, "N/A", "0000000000000", "9780000000002")
    outage: str = _fault("", 0.25, "http_500", "http_503", "maintenance", "no_results")
    lasts: str = _fault("once", 0.67, "a_while", "for_good")

    @property
    def names(self):
        """The quirks that are not plain, each as `name=value`."""
        return [f"{each.name}={getattr(self, each.name)}" for each in self._unusual()]

    @property
    def is_healthy(self):
        return not any(each.metadata["is_fault"] for each in self._unusual())

    def _unusual(self):
        return [each for each in fields(self) if getattr(self, each.name) != each.default]


def draw(seed, without=()):
    """A seed's quirks, less those named. Each has its own dice, so a new one moves no other."""
    has_faults = Random(f"{seed} faults").random() >= _SHARE_WITHOUT_FAULTS
    drawn = {}
    for each in fields(Quirks):
        random = Random(f"{seed} {each.name}")
        is_allowed = each.name not in without and (has_faults or not each.metadata["is_fault"])
        is_allowed &= seed >= each.metadata.get("since", 0)
        if is_allowed and random.random() < each.metadata["chance"]:
            drawn[each.name] = random.choice(each.metadata["others"])
    return _consistent(Quirks(**drawn), Random(f"{seed} pager for JSON"))


def _consistent(quirks, random):
    """The quirks without those that could not show, or that no client could notice."""
    is_json = quirks.markup == "json"
    if is_json and quirks.pager not in JSON_PAGERS:
        quirks = replace(quirks, pager=random.choice(JSON_PAGERS))
    is_counted = quirks.count != "none" and not quirks.miscount and quirks.cap != "silent"
    is_unsteady = quirks.order or quirks.change
    void = {
        "method": is_json,
        "count": quirks.miscount,
        "lasts": not quirks.outage,
        "isbn": quirks.topic != "Book",
        "tracking": not quirks.links,
        "trail": not quirks.links,
        "next_link": quirks.pager == "none",
        "select": quirks.default,
        "filters": not quirks.boxes or (quirks.filters != "ignored" and quirks.topic == "Book"),
        "change": quirks.change == "shrinks" and not is_counted,
        "twins": is_unsteady and not quirks.links,
        "pinned": quirks.twins and not quirks.links and quirks.pinned == "first_hit",
    }
    return replace(quirks, **{name: getattr(Quirks, name) for name in void if void[name]})
