"""The links from a page to other sites, and a model that learns which of them lead to sources."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from math import exp, log1p
from urllib.parse import unquote_plus, urlsplit

from lxml.html import HtmlElement

from formhunter.common.text import name_words, words
from formhunter.common.urls import site_of
from formhunter.crawl.link_rating import rate
from formhunter.page import Page
from formhunter.page.links import Link, link_of, link_targets
from formhunter.prequery.gate.links import LinkEvidence, check_link
from formhunter.topics.relevance import Thesaurus

Features = Mapping[str, float]

_MAX_TEXT = 30_000
_AROUND = 200
_MAX_WORD_FEATURES = 6
_SHOWN = "//text()[not(parent::script or parent::style)] | //@placeholder | //@alt"
_DESCRIPTION = "//meta[@name='description']/@content"


MAX_WEIGHTS = 20_000

_BIAS = "bias"
_PRIOR = {
    _BIAS: -3.5,
    "anchor": 2.0,
    "address": 1.5,
    "around": 1.0,
    "page": 2.0,
    "promise": 1.0,
    "crowd": -1.0,
    "hub": 2.0,
}
_RATE = 0.3


@dataclass(frozen=True, slots=True)
class Lead:
    """A link to another site."""

    url: str
    features: Features


@dataclass(frozen=True, slots=True)
class PageLeads:
    """A page's relevance to the topic, and its links to other sites."""

    relevance: float
    length: int
    """In characters, which compare better than words across scripts."""
    leads: Mapping[str, Lead]
    """By site."""


def survey(page: Page, thesaurus: Thesaurus) -> PageLeads:
    """How near the page is to the topic, and its best safe link to each other site."""
    shown = " ".join([*page.root.xpath(_DESCRIPTION), *page.root.xpath(_SHOWN)])
    found = words(" ".join(shown.split())[:_MAX_TEXT])
    relevance, here = thesaurus.relevance(found), site_of(page.url)
    links: dict[str, tuple[str, dict[str, float]]] = {}
    for url, element in link_targets(page, {}):
        link = link_of(url, element)
        site = site_of(link.url)
        if site == here or "@" in urlsplit(link.url).netloc:
            continue
        if check_link(LinkEvidence(url, link.text, element)):
            continue
        features = _features(link, element, thesaurus)
        if features and (
            site not in links or _unlearned_score(features) > _unlearned_score(links[site][1])
        ):
            links[site] = link.url, features
    shared = {"page": relevance, "crowd": log1p(len(links) / 20)}
    leads = {site: Lead(url, features | shared) for site, (url, features) in links.items()}
    return PageLeads(relevance, sum(map(len, found)), leads)


class LinkModel:
    """Predicts what a lead is worth, and learns from each visit.

    It starts from the topic's relevance alone. The words of anchors start at nothing.
    """

    def __init__(self) -> None:
        self.weights = dict(_PRIOR)

    def predict(self, features: Features) -> float:
        total = self.weights[_BIAS]
        total += sum(self.weights.get(name, 0.0) * value for name, value in features.items())
        return 1 / (1 + exp(-max(total, -50)))

    def learn(self, features: Features, reward: float, share: float = 1.0) -> None:
        """A link turned out worth `reward`, 0 to 1. `share` is its part of the credit."""
        step = _RATE * share * (reward - self.predict(features))
        for name, value in {**features, _BIAS: 1.0}.items():
            if name in self.weights or len(self.weights) < MAX_WEIGHTS:
                self.weights[name] = self.weights.get(name, 0.0) + step * value


def _unlearned_score(features: Features) -> float:
    return features["anchor"] + features["address"] + features["promise"]


def _features(link: Link, element: HtmlElement, thesaurus: Thesaurus) -> dict[str, float] | None:
    """None for a link to a file."""
    if (rating := rate(link, None)) is None:
        return None
    parts = urlsplit(link.url)
    anchor, host = words(link.text), words(parts.hostname or "")
    # Host names run their words together, as in "citybooks".
    pieces = [word[cut:] for word in host for cut in range(len(word) - 3)]
    address = [*host, *name_words(unquote_plus(parts.path)), *pieces]
    features = {
        "anchor": thesaurus.nearness(anchor),
        "address": thesaurus.nearness(address),
        "around": thesaurus.nearness(words(_around(element))),
        "promise": rating.score / 8,
    }
    return features | {f"anchor:{word}": 1.0 for word in anchor[:_MAX_WORD_FEATURES]}


def _around(element: HtmlElement) -> str:
    """The text of the link's own entry or, among other links, the text that touches it."""
    parent = element.getparent()
    if parent is not None and parent.tag in ("td", "dt", "b", "strong", "span", "h2", "h3", "h4"):
        element, parent = parent, parent.getparent()
    if parent is None:
        return ""
    previous, following = element.getprevious(), element.getnext()
    before = (parent.text if previous is None else previous.tail) or ""
    after = element.tail or ""
    if following is not None and not any(
        each.tag == "a" for each in islice(following.iter(), _AROUND)
    ):
        after += " ".join(islice(following.itertext(), 10))
    return f"{before[-_AROUND:]} {after[:_AROUND]}"
